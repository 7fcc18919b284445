package gomoku

import (
	"fmt"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gomoku/rules"
)

// The planes of a Percept.
const (
	planeOwn = iota
	planeOpponent
	planeIsBlack
	planes
)

// spaces has an action for each point, row by row, and then Swap2's two choices.
func spaces(options games.Options, _ int) games.Spaces {
	size := options.Int("size")
	s := games.Spaces{Shape: []int{planes, size, size}}
	for y := range size {
		for x := range size {
			s.Actions = append(s.Actions, games.Action{Name: fmt.Sprintf("%d,%d", x, y), Inputs: []games.Packet{games.NewPacket(opPlace, x, y)}})
		}
	}
	if options["opening"] == "swap2" {
		s.Actions = append(s.Actions,
			games.Action{Name: "swap", Inputs: []games.Packet{{Op: opSwap}}},
			games.Action{Name: "offer", Inputs: []games.Packet{{Op: opOffer}}})
	}
	return s
}

func (g *game) Perceive(seat int, p *games.Percept) {
	points, own := g.size*g.size, g.colour(seat)
	toMove := seat == g.mover && !g.over()
	for i := range points {
		at := rules.Point{X: i % g.size, Y: i / g.size}
		switch stone := g.board.At(at); {
		case stone == own:
			p.Array[planeOwn*points+i] = 1
		case stone != rules.Empty:
			p.Array[planeOpponent*points+i] = 1
		case toMove && g.board.Check(at) == nil:
			p.Mask[i] = 1
		}
		if own == rules.Black {
			p.Array[planeIsBlack*points+i] = 1
		}
	}
	if choices := p.Mask[points:]; toMove && g.hasChoice() && len(choices) == 2 {
		choices[0] = 1
		if g.phase == choosing {
			choices[1] = 1
		}
	}
	switch g.winner {
	case seat:
		p.Return = 1
	case 1 - seat:
		p.Return = -1
	}
}
