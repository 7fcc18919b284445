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
	score  int
	spell  int // Ticks until the speed is usual again.
	spells int // So far, to name their sounds.
	finds  int
	glee   int // Ticks for which the last find still sounds.
}

const timeUp = "time is up"

type game struct {
	state.Keeper
	land
	matchTicks int

	referee        walk.Referee
	players        []player
	cues           state.Cues
	random         games.Rand
	tick           int
	relicX, relicY int

	found []world.Entity `understudy:"cache"`
}

func newGame(setup games.Setup) (games.Game, error) {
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
	g := &game{
		land:       land{size: size, seed: setup.Seed},
		matchTicks: setup.Options.Int("time") * ticksPerSecond,
		referee:    walk.NewReferee(setup, topSpeed),
		players:    make([]player, len(setup.Players)),
		random:     games.Rand(setup.Seed),
		relicX:     size / 2,
		relicY:     size / 2,
	}
	g.Keeper = state.Keeper{World: world.New(size, size), Fields: g.fields}
	g.populate(objects)
	g.hide(relic)
	for seat, name := range setup.Players {
		if name != "" {
			g.enter(seat, name)
		}
	}
	return g, nil
}

func (g *game) fields(c *state.Codec) {
	c.Uint64((*uint64)(&g.random))
	c.Counter(&g.tick)
	c.Int(&g.relicX, 0, g.size-1)
	c.Int(&g.relicY, 0, g.size-1)
	for seat := range g.players {
		p, taken := &g.players[seat], g.seated(seat)
		if c.Bool(&taken); taken {
			c.Name(&p.name)
			c.Counter(&p.score)
			c.Int(&p.spell, 0, fastTicks)
			c.Counter(&p.spells)
			c.Counter(&p.finds)
			c.Int(&p.glee, 0, ticksPerSecond)
			g.referee.SeatFields(c, seat, g.size, g.size)
		} else if c.Loading() {
			g.vacate(seat)
		}
	}
	g.referee.Fields(c, g.size, g.size, relic)
	g.cues.Fields(c, len(soundNames))
}

func (g *game) seated(seat int) bool {
	return seat >= 0 && seat < len(g.players) && g.referee.Walkers[seat].Active
}

// body is the entity that keeps the cells around a player active.
func (g *game) body(seat int) world.Entity {
	x, y := g.referee.Walkers[seat].Cell()
	return world.Entity{GUID: world.NewGUID(world.Player, uint32(seat)), X: x, Y: y}
}

func (g *game) enter(seat int, name string) {
	g.players[seat] = player{name: name}
	x, y := g.grassNear(g.relicX, g.relicY, entryRadius)
	g.referee.Walkers[seat].Place(x, y, usualSpeed)
	g.World.Add(g.body(seat))
}

func (g *game) vacate(seat int) {
	g.players[seat] = player{}
	g.referee.Vacate(seat)
}

// hide puts a treasure back on the map, so that there are always as many.
func (g *game) hide(treasure int) {
	x, y := g.grassNear(0, 0, g.size)
	if treasure == relic {
		x, y = g.grassNear(g.relicX, g.relicY, relicHop)
		g.relicX, g.relicY = x, y
	}
	g.World.Spawn(world.Object, x, y, uint64(treasure))
}

func (g *game) Step(inputs []games.Input, out *games.Output) {
	for i := range inputs {
		switch in := &inputs[i]; {
		case g.seated(in.Seat) && in.Op == games.OpLeft:
			g.World.Remove(g.body(in.Seat))
			g.vacate(in.Seat)
		case g.seated(in.Seat):
			g.referee.Walkers[in.Seat].Handle(in)
		case in.Op == games.OpSeated && in.Seat >= 0 && in.Seat < len(g.players):
			r := games.Reader{Data: in.Data}
			g.enter(in.Seat, r.Text(state.MaxName))
		}
	}
	g.wander()
	for seat := range g.players {
		if g.seated(seat) {
			g.move(seat, out)
		}
	}
	g.award(out)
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
func (g *game) wander() {
	g.found = g.World.AppendActive(g.found[:0], world.NPC)
	for _, e := range g.found {
		if npcPhase(e, g.tick+1) != 0 {
			continue
		}
		dir := walk.Dir(min(e.State, uint64(walk.Stop)))
		if roll := g.random.Below(3 * walk.Stop); roll <= walk.Stop {
			dir = roll
		}
		if !g.Open(e.X+walk.DX[dir], e.Y+walk.DY[dir]) {
			dir = walk.Stop
		}
		g.World.Update(e, e.X+walk.DX[dir], e.Y+walk.DY[dir], uint64(dir))
	}
}

func (g *game) move(seat int, out *games.Output) {
	p, walker := &g.players[seat], &g.referee.Walkers[seat]
	p.glee = max(p.glee-1, 0)
	if p.spell = max(p.spell-1, 0); p.spell == 0 {
		walker.Speed = usualSpeed
	}
	before := g.body(seat)
	at, arrived := walker.Advance(&g.land)
	x, y := walker.Cell()
	if x != before.X || y != before.Y {
		g.World.Update(before, x, y, 0)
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

func (g *game) award(out *games.Output) {
	for {
		race, winner, ok := g.referee.Verdict(g.tick, out)
		if !ok {
			return
		}
		if g.seated(winner) {
			p := &g.players[winner]
			state.Increment(&p.score, points[race.Prize])
			state.Increment(&p.finds, 1)
			p.glee = ticksPerSecond
		}
		if race.Prize == relic {
			g.cues.Add(g.tick, soundRelic, uint64(race.X*maxSize+race.Y))
		}
		g.hide(race.Prize)
	}
}
