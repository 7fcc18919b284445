package bomber

import (
	"fmt"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/internal/state"
	"github.com/understudy/understudy/games/internal/walk"
	"github.com/understudy/understudy/games/world"
)

const (
	soundStart = iota
	soundPlant
	soundBlast
	soundPickUp
	soundDeath
	soundAlarm
	soundWin
)

var soundNames = []string{"start", "plant", "blast", "pickup", "death", "alarm", "win"}

type player struct {
	seated      bool
	name        string
	wins, kills int
	// The rest lasts a round.
	bombs   int // In hand.
	owned   int // In hand or planted.
	blast   int
	planted int // So far, to name their sounds.
	killer  int
	diedAt  int // The round's clock, or 0.
}

// A game keeps tiles, bombs and flames in its world, and players beside it.
type game struct {
	state.Keeper
	rounds, roundTicks int
	largest            arena
	// scoredByWins is version 1 of the rules, whose scores leave out the kills that break ties.
	scoredByWins bool

	referee walk.Referee
	players []player
	cues    state.Cues
	random  games.Rand
	tick    int
	nextDue int // No bomb or flame is due before this tick.

	arena   arena
	round   int
	clock   int // Ticks into the round.
	entered int // Players who have entered it.
	endedAt int // The clock when it was decided, or 0.
	winner  int

	things, chain []world.Entity `understudy:"cache"`
}

func newGameScoredByWins(setup games.Setup) (games.Game, error) {
	g, err := newGame(setup)
	if err == nil {
		g.(*game).scoredByWins = true
	}
	return g, err
}

func newGame(setup games.Setup) (games.Game, error) {
	seats := len(setup.Players)
	if seats < 2 || seats > maxSeats {
		return nil, fmt.Errorf("bomber needs 2 to %d seats", maxSeats)
	}
	g := &game{
		rounds:     setup.Options.Int("rounds"),
		roundTicks: countdownTicks + setup.Options.Int("time")*ticksPerSecond,
		largest:    arenaFor(seats),
		referee:    walk.NewReferee(setup, topSpeed),
		players:    make([]player, seats),
		random:     games.Rand(setup.Seed),
		round:      1,
	}
	g.Keeper = state.Keeper{World: world.New(g.largest.width, g.largest.height), Fields: g.fields}
	for seat, name := range setup.Players {
		g.players[seat] = player{seated: name != "", name: name}
	}
	g.startRound()
	return g, nil
}

func (g *game) fields(c *state.Codec) {
	c.Uint64((*uint64)(&g.random))
	c.Counter(&g.tick)
	c.Counter(&g.nextDue)
	c.Int(&g.arena.players, 0, len(g.players))
	if c.Loading() {
		g.arena = arenaFor(g.arena.players)
	}
	c.Counter(&g.round)
	c.Counter(&g.clock)
	c.Counter(&g.entered)
	c.Counter(&g.endedAt)
	c.Int(&g.winner, nobody, len(g.players)-1)
	for seat := range g.players {
		p := &g.players[seat]
		if c.Bool(&p.seated); !p.seated {
			if c.Loading() {
				g.vacate(seat)
			}
			continue
		}
		c.Name(&p.name)
		c.Counter(&p.wins)
		c.Counter(&p.kills)
		c.Int(&p.owned, 0, maxBombs)
		c.Int(&p.bombs, 0, p.owned)
		c.Int(&p.blast, 0, maxRange)
		c.Counter(&p.planted)
		c.Int(&p.killer, nobody, len(g.players)-1)
		c.Counter(&p.diedAt)
		g.referee.SeatFields(c, seat, g.largest.width, g.largest.height)
	}
	g.referee.Fields(c, g.largest.width, g.largest.height, moreSpeed)
	g.cues.Fields(c, len(soundNames))
}

// Open implements walk.Ground.
func (g *game) Open(x, y int) bool { return isOpen(g.World.Tile(x, y)) }

func (g *game) playing() bool { return g.clock >= countdownTicks && g.endedAt == 0 }

// cue notes a sound, named by the round and by two small numbers.
func (g *game) cue(sound, a, b int) {
	g.cues.Add(g.tick, sound, uint64(g.round)<<24|uint64(a)<<16|uint64(b&0xffff))
}

func (g *game) Step(inputs []games.Input, out *games.Output) {
	for i := range inputs {
		if in := &inputs[i]; in.Seat >= 0 && in.Seat < len(g.players) {
			g.handle(in)
		}
	}
	if g.tick >= g.nextDue {
		g.burn()
	}
	if g.playing() {
		g.moveAll(out)
		g.closeIn()
		g.judge(out)
	}
	state.Increment(&g.tick, 1)
	state.Increment(&g.clock, 1)
	g.cues.Expire(g.tick)
	if g.clock == countdownTicks {
		g.cue(soundStart, 0, 0)
	}
	if g.endedAt > 0 && g.clock >= g.endedAt+intervalTicks {
		g.nextRound(out)
	}
}

func (g *game) handle(in *games.Input) {
	p, body := &g.players[in.Seat], &g.referee.Walkers[in.Seat]
	switch {
	case in.Op == games.OpSeated && !p.seated:
		r := games.Reader{Data: in.Data}
		*p = player{seated: true, name: r.Text(state.MaxName)}
		g.admit(in.Seat)
	case !p.seated:
	case in.Op == games.OpLeft:
		g.vacate(in.Seat)
		g.disown(in.Seat)
	case in.Op == opPlant:
		if body.Active && !body.Away && g.playing() && len(in.Data) == 0 {
			g.plant(in.Seat)
		}
	default:
		body.Handle(in)
	}
}

func (g *game) vacate(seat int) {
	g.players[seat] = player{}
	g.referee.Vacate(seat)
}

func (g *game) moveAll(out *games.Output) {
	for seat := range g.referee.Walkers {
		body := &g.referee.Walkers[seat]
		if !body.Active {
			continue
		}
		if at, arrived := body.Advance(g); arrived {
			if tile := g.World.Tile(at.X, at.Y); isPowerUp(tile) {
				g.World.SetTile(at.X, at.Y, floor)
				g.referee.Offer(at.X, at.Y, int(tile))
			}
			g.referee.Arrive(g.tick, seat, at, out)
		}
	}
	for len(g.referee.Races) > 0 {
		race, winner, ok := g.referee.Verdict(g.tick, out)
		if !ok {
			break
		}
		if winner != nobody && g.players[winner].seated {
			g.powerUp(winner, race.Prize)
			g.cue(soundPickUp, race.X, race.Y)
		}
	}
}

func (g *game) powerUp(seat, prize int) {
	p, body := &g.players[seat], &g.referee.Walkers[seat]
	switch {
	case prize == moreBombs && p.owned < maxBombs:
		p.owned++
		p.bombs++
	case prize == moreRange:
		p.blast = min(p.blast+1, maxRange)
	case prize == moreSpeed:
		body.Speed = min(body.Speed+speedUp, topSpeed)
	}
}

// judge kills those in a flame or under a wall, and ends a round that is decided.
func (g *game) judge(out *games.Output) {
	alive, last := 0, nobody
	for seat := range g.referee.Walkers {
		body := &g.referee.Walkers[seat]
		if !body.Active {
			continue
		}
		switch x, y := body.Cell(); g.World.Tile(x, y) {
		case flame:
			e, _ := g.World.At(world.Object, x, y)
			g.kill(seat, g.ownerOf(unpack(e)), out)
		case wall:
			g.kill(seat, nobody, out)
		default:
			alive, last = alive+1, seat
		}
	}
	// A player who is alone may practise until someone comes.
	if alive == 0 || alive == 1 && g.entered > 1 {
		g.endRound(last, out)
	}
}

func (g *game) kill(seat, killer int, out *games.Output) {
	g.referee.Walkers[seat].Active = false
	g.players[seat].killer, g.players[seat].diedAt = killer, g.clock
	g.cue(soundDeath, seat, 0)
	out.Send(seat, g.about(opDie, killer))
	if killer != nobody && killer != seat {
		state.Increment(&g.players[killer].kills, 1)
		out.Send(killer, g.about(opKill, seat))
	}
}

func (g *game) name(seat int) string {
	if seat == nobody {
		return ""
	}
	return g.players[seat].name
}

func (g *game) about(op games.Opcode, seat int) games.Packet {
	var w games.Writer
	w.Int(seat)
	w.Text(g.name(seat))
	return games.Packet{Op: op, Data: w.Data}
}
