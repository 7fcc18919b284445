package gomoku

import (
	"errors"
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gomoku/rules"
)

const (
	ticksPerSecond = 1000 / games.TickMillis
	nobody         = -1
	deserted       = "opponent left"
	foul           = "illegal move"
	maxReason      = 100
)

type player struct {
	used    int // Ticks on the match clock.
	away    bool
	refusal string // Why the last input was refused, until the next move.
}

type game struct {
	names                 []string
	size, moveLimit       int
	rule                  rules.Rule
	turnTicks, matchTicks int
	foulLoses             bool

	board    *rules.Board
	players  [2]player
	begun    bool
	phase    phase
	black    int // A seat. Until Swap2 has settled the colours, the opener's.
	mover    int
	turnUsed int
	ending   string // Why the match is over, or "".
	winner   int
}

func newGame(setup games.Setup) (games.Game, error) {
	if len(setup.Players) != 2 {
		return nil, errors.New("gomoku needs exactly 2 seats")
	}
	o := setup.Options
	g := &game{
		names:      slices.Clone(setup.Players),
		size:       o.Int("size"),
		moveLimit:  o.Int("moves"),
		rule:       rules.Rule(slices.Index(ruleNames(), o["rule"])),
		turnTicks:  o.Int("turn") * ticksPerSecond,
		matchTicks: o.Int("match") * ticksPerSecond,
		foulLoses:  o["foul"] == "lose",
		black:      setup.Match & 1,
		mover:      setup.Match & 1,
		winner:     nobody,
	}
	if g.moveLimit == 0 || g.moveLimit > g.size*g.size {
		g.moveLimit = g.size * g.size
	}
	if o["opening"] == "swap2" {
		g.phase = opening
	}
	g.board = rules.NewBoard(g.size, g.rule)
	return g, nil
}

func (g *game) over() bool { return g.ending != "" }

func (g *game) Step(inputs []games.Input, out *games.Output) {
	if !g.begun {
		g.begun = true
		g.announce(out)
		out.Send(g.mover, g.turnPacket())
	} else if !g.over() && !g.players[g.mover].away {
		g.runClocks()
	}
	for _, in := range inputs {
		if !g.over() && (in.Seat == 0 || in.Seat == 1) {
			g.handle(in, out)
		}
	}
	if !g.over() && g.timeLeft(g.mover) == 0 {
		g.finish(1-g.mover, "out of time", out)
	}
}

func (g *game) runClocks() {
	if g.turnTicks > 0 {
		g.turnUsed++
	}
	if g.matchTicks > 0 {
		g.players[g.mover].used++
	}
}

func (g *game) matchLeft(seat int) int {
	if g.matchTicks == 0 {
		return unlimited
	}
	return max(0, g.matchTicks-g.players[seat].used) * games.TickMillis
}

// timeLeft is the milliseconds until either of a seat's clocks runs out.
func (g *game) timeLeft(seat int) int {
	if g.turnTicks == 0 || seat != g.mover {
		return g.matchLeft(seat)
	}
	return min(g.matchLeft(seat), max(0, g.turnTicks-g.turnUsed)*games.TickMillis)
}

func (g *game) handle(in games.Input, out *games.Output) {
	switch in.Op {
	case games.OpAway, games.OpBack:
		g.players[in.Seat].away = in.Op == games.OpAway
	case games.OpLeft:
		g.finish(1-in.Seat, deserted, out)
	case opResign:
		g.finish(1-in.Seat, "resignation", out)
	case opPlace, opSwap, opOffer:
		if in.Seat != g.mover {
			g.refuse(in.Seat, "not your turn", out) // Never a foul: it may be a repeat that crossed the reply.
		} else if err := g.move(in.Packet, out); err == nil {
			g.refundDelay(in)
		} else {
			g.refuse(in.Seat, err.Error(), out)
			if g.foulLoses {
				g.finish(1-in.Seat, foul+", "+err.Error(), out)
			}
		}
	}
}

// refundDelay takes the network's share of a turn off the match clock: the
// move's lag, and as much again for the news of the last move.
func (g *game) refundDelay(in games.Input) {
	if p := &g.players[in.Seat]; g.mover != in.Seat && in.Lag > 0 {
		p.used = max(0, p.used-2*((in.Lag+games.TickMillis-1)/games.TickMillis))
	}
}

func (g *game) refuse(seat int, reason string, out *games.Output) {
	g.players[seat].refusal = reason
	var w games.Writer
	w.Text(reason)
	out.Send(seat, games.Packet{Op: opIllegal, Data: w.Data})
}

func (g *game) move(p games.Packet, out *games.Output) error {
	seat := g.mover
	switch {
	case p.Op == opPlace:
		r := games.Reader{Data: p.Data}
		at := rules.Point{X: r.Int(), Y: r.Int()}
		if r.End() != nil {
			return errors.New("a move needs x and y")
		}
		if err := g.place(at, out); err != nil {
			return err
		}
	case p.Op == opSwap && g.hasChoice():
		g.settleColours(seat, out)
		g.mover = 1 - seat
	case p.Op == opOffer && g.phase == choosing:
		g.phase = offering
	default:
		return errors.New("there is no such choice now")
	}
	g.players[0].refusal, g.players[1].refusal = "", ""
	if g.mover != seat {
		g.turnUsed = 0
	}
	if !g.over() {
		out.Send(g.mover, g.turnPacket())
	}
	return nil
}

func (g *game) hasChoice() bool { return g.phase == choosing || g.phase == choosingAgain }

func (g *game) settleColours(black int, out *games.Output) {
	g.black, g.phase = black, playing
	g.announce(out)
}

func (g *game) place(at rules.Point, out *games.Output) error {
	if err := g.board.Check(at); err != nil {
		return err
	}
	seat := g.mover
	if g.hasChoice() {
		g.settleColours(1-seat, out)
	}
	if err := g.board.Play(at); err != nil {
		return err
	}
	played := games.NewPacket(opPlayed, at.X, at.Y)
	out.Send(1-seat, played)
	out.Send(games.Watcher, played)

	stones := len(g.board.Moves())
	switch {
	case g.phase == playing:
		g.mover = 1 - seat
	case g.phase == opening && stones == 3:
		g.phase, g.mover = choosing, 1-seat
	case g.phase == offering && stones == 5:
		g.phase, g.mover = choosingAgain, 1-seat
	}
	switch {
	case g.board.Five() != nil:
		g.finish(seat, "five in a row", out)
	case stones == g.size*g.size:
		g.finish(nobody, "full board", out)
	case stones >= g.moveLimit:
		g.finish(nobody, "move limit", out)
	case !g.hasLegalMove():
		g.finish(nobody, "no legal move", out)
	}
	return nil
}

func (g *game) hasLegalMove() bool {
	for i := range g.size * g.size {
		if g.board.Check(rules.Point{X: i % g.size, Y: i / g.size}) == nil {
			return true
		}
	}
	return false
}

func (g *game) finish(winner int, reason string, out *games.Output) {
	g.winner, g.ending = winner, reason
	out.Result = &games.Result{Places: []int{1, 1}, Reason: reason}
	if winner != nobody {
		out.Result.Places[1-winner] = 2
	}
	for seat := range g.players {
		out.Send(seat, g.endPacket(seat))
	}
}
