package gomoku

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gomoku/rules"
)

const (
	// botPositions bounds the search for one move.
	botPositions = 4000
	// botPatience is how many observations an answer gets to take effect.
	botPatience = 50
)

type bot struct {
	random        games.Rand
	answered      string // The MSG_GAMEBEGIN data of the last position answered.
	answeredPhase phase
	waited        int
}

func newBot(seat int, seed uint64) games.Bot { return &bot{random: games.Rand(seed + uint64(seat))} }

func (b *bot) Act(observation []games.Packet) []games.Packet {
	if len(observation) != 2 || observation[0].Op != opGameBegin || observation[1].Op != opTurn {
		b.answered = ""
		return nil
	}
	turn := games.Reader{Data: observation[1].Data}
	turn.Int()
	turn.Int()
	asked := phase(turn.Int())
	if b.answered == string(observation[0].Data) && b.answeredPhase == asked && b.waited < botPatience {
		b.waited++
		return nil
	}
	b.answered, b.answeredPhase, b.waited = string(observation[0].Data), asked, 0

	r := games.Reader{Data: observation[0].Data}
	size, rule, _ := r.IntIn(minSize, maxSize), rules.Rule(r.IntIn(0, int(rules.CaroExact))), r.Int()
	board := readMoves(&r, size, rule)
	if r.Err() != nil {
		return nil
	}
	move, score, ok := board.Best(b.random.Uint64(), botPositions)
	switch {
	case !ok:
		return []games.Packet{{Op: opResign}}
	case (asked == choosing || asked == choosingAgain) && score < 0:
		return []games.Packet{{Op: opSwap}}
	case asked == opening || asked == offering:
		move = b.scatter(board, size, move, 3) // Strong stones would only go to the opponent.
	case len(board.Moves()) < 2:
		move = b.scatter(board, size, move, 1)
	}
	return []games.Packet{games.NewPacket(opPlace, move.X, move.Y)}
}

// scatter returns a random legal point near another.
func (b *bot) scatter(board *rules.Board, size int, near rules.Point, radius int) rules.Point {
	if moves := board.Moves(); len(moves) > 0 {
		near = moves[0]
	}
	for {
		p := rules.Point{X: near.X - radius + b.random.Below(2*radius+1), Y: near.Y - radius + b.random.Below(2*radius+1)}
		if board.Check(p) == nil {
			return p
		}
		radius = min(radius+b.random.Below(2), size)
	}
}
