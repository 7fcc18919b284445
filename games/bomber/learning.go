package bomber

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/internal/walk"
)

// The planes of a Percept.
const (
	planeTiles  = iota // A tileNumber.
	planeFuse          // Ticks until a bomb explodes or a flame goes out, plus 1.
	planeRange         // Of a bomb, or of the next that a player standing there plants.
	planeSelf          // Bombs in hand, plus 1.
	planeOthers        // Likewise.
	planes
)

var tileNumber = [256]byte{floor: 0, wall: 1, block: 2, burningBlock: 3, bomb: 4, flame: 5, moreBombs: 6, moreRange: 7, moreSpeed: 8}

const actionPlant = walk.Stop + 1

func spaces(_ games.Options, seats int) games.Spaces {
	a := arenaFor(seats)
	plant := games.Action{Name: "plant", Inputs: []games.Packet{games.NewPacket(walk.OpMove, walk.Stop), {Op: opPlant}}}
	return games.Spaces{Actions: append(walk.Actions(), plant), Shape: []int{planes, a.height, a.width}}
}

// Perceive makes an episode of each round: winning it is worth 1, and dying -1.
func (g *game) Perceive(seat int, p *games.Percept) {
	width, cells := g.largest.width, g.largest.width*g.largest.height
	tiles := g.World.AppendTiles(p.Array[:0], g.largest.area())
	for i, tile := range tiles {
		tiles[i] = tileNumber[tile]
	}
	for i := range g.referee.Walkers {
		if body := &g.referee.Walkers[i]; body.Active {
			x, y := body.Cell()
			plane := planeOthers
			if i == seat {
				plane = planeSelf
			}
			p.Array[plane*cells+y*width+x] = byte(g.players[i].bombs + 1)
			p.Array[planeRange*cells+y*width+x] = byte(g.players[i].blast)
		}
	}
	for _, e := range g.allThings() {
		t, at := unpack(e), e.Y*width+e.X
		p.Array[planeFuse*cells+at] = byte(t.due - g.tick + 1)
		p.Array[planeRange*cells+at] = byte(t.blast)
	}

	me, body := &g.players[seat], &g.referee.Walkers[seat]
	roundsDecided := g.round
	p.Done = !body.Active || g.endedAt > 0
	if !p.Done {
		roundsDecided--
		walk.AllowMoves(p.Mask)
		if g.playing() && me.bombs > 0 && g.World.Tile(body.Cell()) == floor {
			p.Mask[actionPlant] = 1
		}
	}
	p.Return = me.wins - (roundsDecided - me.wins)
}
