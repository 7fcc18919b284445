package relic

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/internal/walk"
)

// The planes of a Percept, which covers what a player sees.
const (
	planeBlocked  = iota
	planeTreasure // Its points.
	planeShrine
	planeNPC
	planeOthers
	planeBearing // The tile in sight that is nearest to the relic.
	planes
)

func spaces(games.Options, int) games.Spaces {
	return games.Spaces{Actions: walk.Actions(), Shape: []int{planes, sightHeight, sightWidth}}
}

func (g *game) Perceive(seat int, p *games.Percept) {
	if p.Done = !g.seated(seat); p.Done {
		return
	}
	a := g.sight(seat)
	at := func(plane, x, y int) *byte { return &p.Array[plane*sightTiles+(y-a.Y)*sightWidth+x-a.X] }
	for y := a.Y; y < a.Y+a.Height; y++ {
		for x := a.X; x < a.X+a.Width; x++ {
			if !g.Open(x, y) {
				*at(planeBlocked, x, y) = 1
			}
		}
	}
	for _, e := range g.thingsIn(a) {
		switch kind := kindOf(e); kind {
		case shrine:
			*at(planeShrine, e.X, e.Y) = 1
		case npc:
			*at(planeNPC, e.X, e.Y) = 1
		default:
			*at(planeTreasure, e.X, e.Y) += byte(points[kind])
		}
	}
	for _, other := range g.seatsIn(a) {
		if x, y := g.referee.Walkers[other].Cell(); other != seat && a.Contains(x, y) {
			*at(planeOthers, x, y) = 1
		}
	}
	*at(planeBearing, min(max(g.relicX, a.X), a.X+a.Width-1), min(max(g.relicY, a.Y), a.Y+a.Height-1)) = 1
	walk.AllowMoves(p.Mask)
	p.Return = g.players[seat].score
}
