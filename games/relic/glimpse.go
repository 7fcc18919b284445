package relic

import (
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/internal/state"
	"github.com/understudy/understudy/games/internal/walk"
	"github.com/understudy/understudy/games/world"
)

// foresight is how many tiles before a region comes in sight its state is fetched.
const foresight = 4

// A glimpse is what a player sees of other regions.
type glimpse struct {
	things, claimed []world.Entity
	figures         []figure
}

// A figure is a player there.
type figure struct {
	player
	walk.Walker
}

func (g *game) glimpseFields(c *state.Codec, seen *glimpse) {
	for _, list := range []*[]world.Entity{&seen.things, &seen.claimed} {
		state.Length(c, list, 4*sightTiles)
		for i := range *list {
			g.entityFields(c, &(*list)[i])
		}
	}
	state.Length(c, &seen.figures, maxSeats)
	for i := range seen.figures {
		g.playerFields(c, &seen.figures[i].player)
		seen.figures[i].Fields(c, g.width, g.height)
	}
}

// Near implements games.Borderer.
func (g *game) Near(seat int) (x, y int, regions []int) {
	a := g.sight(g.followed(seat))
	if x, y = a.X+sightX, a.Y+sightY; g.region == nil {
		return x, y, nil
	}
	all := world.Area{Width: g.width, Height: g.height}
	for _, corner := range [...][2]int{{-1, -1}, {1, -1}, {-1, 1}, {1, 1}} {
		region := g.regionAt(all.Nearest(x+corner[0]*(sightX+foresight), y+corner[1]*(sightY+foresight)))
		if region != g.region.number && !slices.Contains(regions, region) {
			regions = append(regions, region)
		}
	}
	return x, y, regions
}

// Glimpse implements games.Borderer.
func (g *game) Glimpse(x, y int) []byte {
	if g.region == nil {
		return nil
	}
	a := sightFrom(x, y)
	g.region.beyond = glimpse{}
	seen := glimpse{things: g.thingsIn(a), claimed: g.claimedIn(a)}
	for _, seat := range g.seatsIn(a) {
		seen.figures = append(seen.figures, figure{g.players[seat], g.referee.Walkers[seat]})
	}
	return state.Encode(func(c *state.Codec) { g.glimpseFields(c, &seen) })
}

// Overlay implements games.Borderer.
func (g *game) Overlay(glimpses [][]byte) {
	if g.region == nil {
		return
	}
	all := glimpse{}
	for _, data := range glimpses {
		if seen := (glimpse{}); state.Decode(data, func(c *state.Codec) { g.glimpseFields(c, &seen) }) {
			all = glimpse{append(all.things, seen.things...), append(all.claimed, seen.claimed...), append(all.figures, seen.figures...)}
		}
	}
	g.region.beyond = all
}

// addBeyond adds the things of other regions, and those on their way there, each once.
func (g *game) addBeyond(things []world.Entity, a world.Area) []world.Entity {
	add := func(e world.Entity) {
		if a.Contains(e.X, e.Y) && (e.GUID.Kind() != world.NPC || !slices.ContainsFunc(things, func(o world.Entity) bool { return o.GUID == e.GUID })) {
			things = append(things, e)
		}
	}
	for _, e := range g.region.beyond.things {
		add(e)
	}
	for _, s := range g.region.shades {
		add(s.Entity)
	}
	return things
}

// claimedIn returns the treasures in an area that await a verdict.
func (g *game) claimedIn(a world.Area) (claimed []world.Entity) {
	for _, r := range g.referee.Races {
		claimed = append(claimed, world.Entity{X: r.X, Y: r.Y})
	}
	if g.region != nil {
		claimed = append(claimed, g.region.beyond.claimed...)
		for _, r := range g.region.races {
			if r.decidedAt == 0 {
				claimed = append(claimed, r.Entity)
			}
		}
	}
	return slices.DeleteFunc(claimed, func(e world.Entity) bool { return !a.Contains(e.X, e.Y) })
}

// company returns the seats in an area, and the players of other regions there. One who is
// crossing may be in both, and is then shown as its owner has it, but to itself as it is here.
func (g *game) company(a world.Area, viewer int) (seats []int, strangers []figure) {
	if seats = g.seatsIn(a); g.region == nil {
		return seats, nil
	}
	for _, f := range g.region.beyond.figures {
		twin := slices.IndexFunc(seats, func(seat int) bool { return g.players[seat].id == f.id })
		switch {
		case !a.Contains(f.Cell()) || slices.ContainsFunc(strangers, func(other figure) bool { return other.id == f.id }):
		case twin < 0:
			strangers = append(strangers, f)
		case seats[twin] != viewer && g.players[seats[twin]].shadow > 0 && f.shadow == 0:
			seats, strangers = slices.Delete(seats, twin, twin+1), append(strangers, f)
		}
	}
	return seats, strangers[:min(len(strangers), maxSeats-len(seats))]
}

// sprite looks the same in every region.
func (f *figure) sprite(own bool) games.Sprite {
	look, viewer := int(number(f.id)>>40), games.Watcher
	if own {
		viewer = look
	}
	s := f.Sprite(look, viewer, f.name)
	s.ID = 1<<52 | number(f.id)>>12
	return s
}
