package relic

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/world"
)

// followed returns whose surroundings a seat sees: its own, or else the
// leader's. It is negative if nobody plays.
func (g *game) followed(seat int) int {
	if g.seated(seat) {
		return seat
	}
	if order := g.standings(); len(order) > 0 {
		return order[0]
	}
	return games.Watcher
}

func (g *game) sight(followed int) world.Area {
	x, y := g.relicX, g.relicY
	if followed != games.Watcher {
		x, y = g.referee.Walkers[followed].Cell()
	}
	return sightFrom(x, y)
}

func sightFrom(x, y int) world.Area {
	return world.Area{X: x - sightX, Y: y - sightY, Width: sightWidth, Height: sightHeight}
}

// seatsIn returns the players in an area.
func (g *game) seatsIn(a world.Area) []int {
	var seats []int
	if g.region != nil { // A body stays at the border while its walker oversteps it.
		for seat := range g.players {
			if g.seated(seat) && a.Contains(g.referee.Walkers[seat].Cell()) {
				seats = append(seats, seat)
			}
		}
		return seats
	}
	g.found = g.World.AppendIn(g.found[:0], world.Player, a)
	for _, e := range g.found {
		if seat := int(e.GUID.Serial()); g.seated(seat) {
			seats = append(seats, seat)
		}
	}
	return seats
}

// thingsIn returns all else in an area. It is valid until the next query.
func (g *game) thingsIn(a world.Area) []world.Entity {
	g.found = g.found[:0]
	for _, kind := range [...]world.Kind{world.Object, world.Unit, world.NPC} {
		g.found = g.World.AppendIn(g.found, kind, a)
	}
	if g.region != nil {
		g.found = g.addBeyond(g.found, a)
	}
	return g.found
}

func kindOf(e world.Entity) int {
	switch e.GUID.Kind() {
	case world.NPC:
		return npc
	case world.Unit:
		return shrine
	}
	return int(min(e.State, relic))
}

// ticksLeft is -1 in an endless match.
func (g *game) ticksLeft() int {
	if g.matchTicks == 0 {
		return -1
	}
	return g.matchTicks - g.tick
}

func (g *game) Observe(seat int) []games.Packet {
	a := g.sight(g.followed(seat))
	w := games.Writer{Data: make([]byte, 0, 1024)}
	for _, n := range [...]int{seat, g.ticksLeft(), max(g.width, g.height), g.relicX, g.relicY, a.X, a.Y, a.Width, a.Height} {
		w.Int(n)
	}
	w.Count(a.Width * a.Height)
	for y := range a.Height {
		for x := range a.Width {
			w.Byte(g.tile(a.X+x, a.Y+y))
		}
	}
	seats, strangers := g.company(a, seat)
	w.Count(len(seats) + len(strangers))
	for _, f := range strangers {
		w.Int(games.Watcher)
		f.Describe(&w)
		w.Int(f.score)
	}
	for _, s := range seats {
		w.Int(s)
		g.referee.Walkers[s].Describe(&w)
		w.Int(g.players[s].score)
	}
	things := g.thingsIn(a)
	w.Count(len(things))
	for _, e := range things {
		w.Int(kindOf(e))
		w.Int(e.X)
		w.Int(e.Y)
	}
	if r := g.region; r != nil {
		column, row := r.shape.Place(r.number)
		return []games.Packet{{Op: opUpdate, Data: w.Data}, games.NewPacket(opWorld, g.width, g.height, g.size, column, row)}
	}
	return []games.Packet{{Op: opUpdate, Data: w.Data}}
}
