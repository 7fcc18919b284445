package relic

import (
	"cmp"
	"fmt"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/internal/standing"
	"github.com/understudy/understudy/games/internal/state"
	"github.com/understudy/understudy/games/internal/walk"
	"github.com/understudy/understudy/games/world"
)

const (
	minSize = 32
	// relicHop and entryRadius keep the players near enough to meet.
	relicHop, entryRadius = 48, 20
)

const soundRelic = 0

var soundNames = []string{soundRelic: "relic"}

// A player's seat is taken while its walker is active.
type player struct {
	name   string
	id     string
	score  int
	spell  int // Ticks until the speed is usual again.
	spells int // So far, to name their sounds.
	finds  int
	glee   int // Ticks for which the last find still sounds.
	wayfarer
}

const timeUp, usualTime = "time is up", "600"

type game struct {
	state.Keeper
	land
	// home is the part of the land that this match holds, of size by size tiles. That is all of it, but in a region.
	home       world.Area
	size       int
	matchTicks int
	region     *region    // nil in an ordinary room
	absentees  *absentees // nil under the first rules

	referee        walk.Referee
	players        []player
	cues           state.Cues
	random         games.Rand
	tick           int
	relicX, relicY int

	found []world.Entity `understudy:"cache"`
}

func newGame(setup games.Setup, remembered *absentees) (games.Game, error) {
	if _, _, ok := setup.Region(); ok && remembered != nil {
		return newRegion(setup)
	}
	size, objects := setup.Options.Int("size"), setup.Options.Int("objects")
	sideFor := func(tiles int) int {
		side := minSize
		for side*side < tiles {
			side += world.CellSize
		}
		return side
	}
	size = cmp.Or(size, sideFor(16*objects))
	switch {
	case len(setup.Players) < 1 || len(setup.Players) > maxSeats:
		return nil, fmt.Errorf("relic needs 1 to %d seats", maxSeats)
	case size < minSize || size*size < 4*objects:
		return nil, fmt.Errorf("option size cannot be %d with %d objects; use %d or more, or 0", size, objects, sideFor(4*objects))
	}
	g := newLand(setup, land{size, size, setup.Seed}, world.Area{Width: size, Height: size}, 0, objects)
	g.matchTicks, g.absentees = setup.Options.Int("time")*ticksPerSecond, remembered
	for seat, name := range setup.Players {
		if name != "" {
			g.enter(seat, name, "")
		}
	}
	return g, nil
}

// newLand returns a match with its objects, and with no players yet.
func newLand(setup games.Setup, l land, home world.Area, region, objects int) *game {
	g := &game{
		land: l, home: home, size: home.Width,
		referee: walk.NewReferee(setup, topSpeed),
		players: make([]player, len(setup.Players)),
		random:  games.Rand(setup.Seed + uint64(region)<<40),
		relicX:  home.X + home.Width/2,
		relicY:  home.Y + home.Height/2,
	}
	g.Keeper = state.Keeper{World: world.NewRegion(home, region), Fields: g.fields}
	g.populate(objects)
	g.hide(relic)
	return g
}

func (g *game) fields(c *state.Codec) {
	c.Uint64((*uint64)(&g.random))
	c.Counter(&g.tick)
	g.homeTile(c, &g.relicX, &g.relicY)
	for seat := range g.players {
		p, taken := &g.players[seat], g.seated(seat)
		if c.Bool(&taken); taken {
			g.playerFields(c, p)
			g.referee.SeatFields(c, seat, g.width, g.height)
		} else if c.Loading() {
			g.vacate(seat)
		}
	}
	g.referee.Fields(c, g.width, g.height, relic)
	g.cues.Fields(c, len(soundNames))
	if g.absentees != nil {
		g.absentees.fields(c, g.width, g.height)
	}
	if g.region != nil {
		g.regionFields(c)
	}
}

func (g *game) homeTile(c *state.Codec, x, y *int) {
	c.Int(x, g.home.X, g.home.X+g.size-1)
	c.Int(y, g.home.Y, g.home.Y+g.size-1)
}

func (g *game) playerFields(c *state.Codec, p *player) {
	c.Name(&p.name)
	c.Counter(&p.score)
	c.Int(&p.spell, 0, fastTicks)
	c.Counter(&p.spells)
	c.Counter(&p.finds)
	c.Int(&p.glee, 0, ticksPerSecond)
	if g.absentees != nil {
		c.Name(&p.id)
	}
	if g.region != nil {
		p.wayFields(c)
	}
}

func (g *game) seated(seat int) bool {
	return seat >= 0 && seat < len(g.players) && g.referee.Walkers[seat].Active
}

// body is the entity that keeps the cells around a player active.
func (g *game) body(seat int) world.Entity {
	x, y := g.home.Nearest(g.referee.Walkers[seat].Cell())
	return world.Entity{GUID: world.NewGUID(world.Player, uint32(seat)), X: x, Y: y}
}

// enter puts a player where it was when it left, or else near the relic, or anywhere in a region.
func (g *game) enter(seat int, name, id string) {
	was, known := g.absentees.take(id)
	if !known && g.region != nil {
		was.x, was.y = g.grassNear(g.home.X, g.home.Y, g.size)
	} else if !known {
		was.x, was.y = g.grassNear(g.relicX, g.relicY, entryRadius)
	}
	g.players[seat] = player{name: name, id: id, score: was.score}
	g.referee.Walkers[seat].Place(was.x, was.y, usualSpeed)
	g.World.Add(g.body(seat))
}

func (g *game) leave(seat int, remembered bool) {
	if p := &g.players[seat]; remembered {
		x, y := g.referee.Walkers[seat].Cell()
		g.absentees.add(absentee{p.id, x, y, p.score})
	}
	g.World.Remove(g.body(seat))
	g.vacate(seat)
}

func (g *game) vacate(seat int) {
	g.players[seat] = player{}
	g.referee.Vacate(seat)
}

// hide puts a treasure back on the map, so that there are always as many.
func (g *game) hide(treasure int) {
	x, y := g.hidingPlace(treasure)
	g.World.Spawn(world.Object, x, y, uint64(treasure))
}

func (g *game) hidingPlace(treasure int) (x, y int) {
	x, y = g.grassNear(g.home.X, g.home.Y, g.size)
	if treasure == relic {
		x, y = g.grassNear(g.relicX, g.relicY, relicHop)
		g.relicX, g.relicY = x, y
	}
	return x, y
}

func (g *game) take(inputs []games.Input, out *games.Output) {
	id := "" // of whoever is about to be seated
	for i := range inputs {
		switch in := &inputs[i]; {
		case in.Op == games.OpIdentity && g.absentees != nil:
			if id = games.ReadIdentity(in.Data).ID; g.seated(in.Seat) {
				g.players[in.Seat].id, id = id, ""
			}
		case g.region != nil && g.takeInRegion(in, id, out):
		case g.seated(in.Seat) && in.Op == games.OpLeft:
			g.leave(in.Seat, true)
		case g.seated(in.Seat):
			g.referee.Walkers[in.Seat].Handle(in)
		case in.Op == games.OpSeated && in.Seat >= 0 && in.Seat < len(g.players):
			r := games.Reader{Data: in.Data}
			g.enter(in.Seat, r.Text(state.MaxName), id)
			id = ""
		}
	}
}

func (g *game) Step(inputs []games.Input, out *games.Output) {
	g.take(inputs, out)
	g.wander(out)
	for seat := range g.players {
		if g.seated(seat) {
			g.move(seat, 0, out)
		}
	}
	if g.award(out); g.region != nil {
		g.endRegionStep(out)
	}
	state.Increment(&g.tick, 1)
	g.cues.Expire(g.tick)
	if g.matchTicks > 0 && g.tick >= g.matchTicks {
		score := func(seat int) int { return g.players[seat].score }
		out.Result = standing.Result(len(g.players), g.standings(), g.compare, score, timeUp)
	}
}

func (g *game) compare(a, b int) int { return cmp.Compare(g.players[b].score, g.players[a].score) }
func (g *game) standings() []int     { return standing.Order(len(g.players), g.seated, g.compare) }

// npcPhase is the ticks since an NPC's last step. NPCs take turns, to spread the work.
func npcPhase(e world.Entity, tick int) int { return int((e.GUID.Serial() + uint32(tick)) % npcPace) }

// wander moves the NPCs of active cells. An NPC's State is its last step.
func (g *game) wander(out *games.Output) {
	g.found = g.World.AppendActive(g.found[:0], world.NPC)
	for _, e := range g.found {
		if npcPhase(e, g.tick+1) != 0 {
			continue
		}
		dir := walk.Dir(min(e.State, uint64(walk.Stop)))
		if roll := g.random.Below(3 * walk.Stop); roll <= walk.Stop {
			dir = roll
		}
		if x, y := e.X+walk.DX[dir], e.Y+walk.DY[dir]; !g.Open(x, y) {
			dir = walk.Stop
		} else if !g.home.Contains(x, y) {
			if g.export(e, world.Entity{GUID: e.GUID, X: x, Y: y, State: uint64(dir)}, out) {
				continue
			}
			dir = walk.Stop
		}
		g.World.Update(e, e.X+walk.DX[dir], e.Y+walk.DY[dir], uint64(dir))
	}
}

// move takes a player through this tick or, if it has just come from another region, through one that many before.
func (g *game) move(seat, ticksAgo int, out *games.Output) {
	p, walker := &g.players[seat], &g.referee.Walkers[seat]
	if p.shadow > shadowTicks {
		return
	}
	p.glee = max(p.glee-1, 0)
	if p.spell = max(p.spell-1, 0); p.spell == 0 {
		walker.Speed = usualSpeed
	}
	before := g.body(seat)
	at, arrived := walker.Advance(&g.land)
	x, y := walker.Cell()
	if now := g.body(seat); now != before {
		g.World.Update(before, now.X, now.Y, 0)
	}
	if p.shadow > 0 {
		p.shadow++
		return
	}
	if _, met := g.World.At(world.NPC, x, y); met {
		g.enchant(seat, slowSpeed, slowTicks)
	}
	if !arrived {
		return
	}
	if _, met := g.World.At(world.Unit, at.X, at.Y); met {
		g.enchant(seat, topSpeed, fastTicks)
	}
	if g.region != nil {
		g.arriveInRegion(seat, at, ticksAgo, out)
		return
	}
	g.found = g.World.AppendIn(g.found[:0], world.Object, world.Area{X: at.X, Y: at.Y, Width: 1, Height: 1})
	for _, e := range g.found {
		if e.State >= coin && e.State <= relic {
			g.World.Remove(e)
			g.referee.Offer(at.X, at.Y, int(e.State))
		}
	}
	g.referee.Arrive(g.tick, seat, at, out)
}

func (g *game) enchant(seat, speed, ticks int) {
	p, walker := &g.players[seat], &g.referee.Walkers[seat]
	if walker.Speed != speed {
		state.Increment(&p.spells, 1)
	}
	walker.Speed, p.spell = speed, ticks
}

func (p *player) reward(points int) {
	state.Increment(&p.score, points)
	state.Increment(&p.finds, 1)
	p.glee = ticksPerSecond
}

func (g *game) award(out *games.Output) {
	for {
		race, winner, ok := g.referee.Verdict(g.tick, out)
		if !ok {
			return
		}
		if g.seated(winner) {
			g.players[winner].reward(points[race.Prize])
		}
		if race.Prize == relic {
			g.cues.Add(g.tick, soundRelic, uint64(race.X*maxSize+race.Y))
		}
		g.hide(race.Prize)
	}
}
