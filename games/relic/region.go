package relic

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/contest"
	"github.com/understudy/understudy/games/internal/state"
	"github.com/understudy/understudy/games/internal/walk"
	"github.com/understudy/understudy/games/world"
)

// In a world, each region is a square of the land, with a relic of its own. Players and NPCs cross its borders.

const (
	usualRegion, minRegion, maxRegion = 96, 48, 256
	// usualLand is the tiles over which the option objects is spread.
	usualLand = 256 * 256
	// overstep is how far past the line a player is handed over, so that one who walks along it stays put.
	overstep = 2
	// shadowTicks is how long a shadow walks on, and so the most that its player catches up on arriving.
	shadowTicks = 20
	// maxShades bounds the NPCs that are drawn on their way to another region.
	maxShades = 16
)

// The parcels between regions.
const (
	parcelNPC games.Opcode = 0x300 + iota
	parcelClaim
	parcelVerdict
)

// A region is what a match has besides, as part of a world.
type region struct {
	shape  games.Regions
	number int
	// now is the world's time at the start of the step, in milliseconds.
	now   int64
	races []race
	// allowance is how long after its date a claim from another region may still come.
	allowance int
	shades    []shade
	beyond    glimpse `understudy:"cache"`
}

// A shade is the picture of an NPC that has just left.
type shade struct {
	world.Entity
	until int
}

// A wayfarer is what a player has besides, in a world.
type wayfarer struct {
	// shadow counts the ticks since it was handed over, from 1, or is 0.
	shadow int
	// notice tells of its last race, for noticeTicks more.
	notice      string
	noticeTicks int
}

func (w *wayfarer) wayFields(c *state.Codec) {
	c.Int(&w.shadow, 0, shadowTicks+1)
	c.Name(&w.notice)
	c.Int(&w.noticeTicks, 0, 2*ticksPerSecond)
}

func newRegion(setup games.Setup) (games.Game, error) {
	shape, number, _ := setup.Region()
	size, objects := cmp.Or(setup.Options.Int("size"), usualRegion), setup.Options.Int("objects")
	most := min(maxRegion, maxSize/max(shape.Columns, shape.Rows)/world.CellSize*world.CellSize)
	size = (size + world.CellSize - 1) / world.CellSize * world.CellSize
	switch {
	case size > most:
		return nil, fmt.Errorf("in this world, option size is a region's, and cannot be over %d", most)
	case 4*objects > usualLand:
		return nil, fmt.Errorf("in a world, option objects is for each 256 by 256 tiles, and cannot be over %d", usualLand/4)
	case setup.Options.Int("time") != 0 && setup.Options["time"] != usualTime:
		return nil, errors.New("a world never ends; leave option time out")
	case setup.Options["arbiter"] != contest.Methods()[contest.Reach]:
		return nil, fmt.Errorf("in a world, races are judged by %s; leave option arbiter out", contest.Methods()[contest.Reach])
	}
	size = max(size, minRegion)
	column, row := shape.Place(number)
	home := world.Area{X: column * size, Y: row * size, Width: size, Height: size}
	g := newLand(setup, land{shape.Columns * size, shape.Rows * size, setup.Seed}, home, number, objects*size*size/usualLand)
	g.absentees, g.region = &absentees{}, &region{shape: shape, number: number, allowance: firstAllowance}
	return g, nil
}

func (g *game) regionFields(c *state.Codec) {
	r := g.region
	c.Time(&r.now)
	c.Int(&r.allowance, 0, maxAllowance)
	state.Length(c, &r.races, maxRaces)
	for i := range r.races {
		g.raceFields(c, &r.races[i])
	}
	state.Length(c, &r.shades, maxShades)
	for i := range r.shades {
		g.entityFields(c, &r.shades[i].Entity)
		c.Counter(&r.shades[i].until)
	}
}

func (g *game) entityFields(c *state.Codec, e *world.Entity) {
	c.Uint64((*uint64)(&e.GUID))
	c.Int(&e.X, 0, g.width-1)
	c.Int(&e.Y, 0, g.height-1)
	c.Uint64(&e.State)
}

// regionAt returns the region that has a tile of the land.
func (g *game) regionAt(x, y int) int { return y/g.size*g.region.shape.Columns + x/g.size }

// takeInRegion reports whether an input is one that only a region gets. id is of whoever is about to be seated.
func (g *game) takeInRegion(in *games.Input, id string, out *games.Output) bool {
	switch in.Op {
	case games.OpClock:
		r := games.Reader{Data: in.Data}
		// All regions count the same ticks, so an NPC keeps its pace as it crosses.
		g.region.now, g.tick = max(r.Int64(), 0), 0
		state.Increment(&g.tick, int(min(g.region.now/games.TickMillis, 1<<30)))
	case games.OpParcel, games.OpReturned:
		g.takeParcel(in.Seat, games.ReadParcel(in.Data), in.Op == games.OpReturned, out)
	case games.OpArrived:
		if in.Seat >= 0 && in.Seat < len(g.players) && !g.seated(in.Seat) {
			g.receive(in.Seat, id, games.ReadParcel(in.Data), out)
		}
	case games.OpHandedOver:
		if g.seated(in.Seat) {
			g.leave(in.Seat, false)
		}
	default:
		return false
	}
	return true
}

func (g *game) takeParcel(seat int, p games.Parcel, returned bool, out *games.Output) {
	var (
		npc world.Entity
		c   claim
		v   verdict
	)
	switch {
	case p.Op == parcelNPC && g.readNPC(p.Data, &npc):
		if npc.X, npc.Y = g.home.Nearest(npc.X, npc.Y); returned {
			npc.State = uint64(walk.Stop)
		}
		g.World.Add(npc)
	case p.Op == parcelClaim && !returned && state.Decode(p.Data, func(codec *state.Codec) { g.claimFields(codec, &c) }):
		g.takeClaim(p.Region, c, out)
	case p.Op == parcelVerdict && state.Decode(p.Data, v.fields):
		g.hearVerdict(seat, p.Player, v, out)
	}
}

func (g *game) readNPC(data []byte, npc *world.Entity) bool {
	return state.Decode(data, func(c *state.Codec) { g.entityFields(c, npc) }) && npc.GUID.Kind() == world.NPC
}

// export sends an NPC over the border, if a player sees it go: it must not wake a region for nobody.
func (g *game) export(e, next world.Entity, out *games.Output) bool {
	if len(g.World.AppendIn(nil, world.Player, sightFrom(e.X, e.Y))) == 0 || len(g.region.shades) == maxShades {
		return false
	}
	g.World.Remove(e)
	g.region.shades = append(g.region.shades, shade{next, g.tick + npcPace})
	out.Post(g.regionAt(next.X, next.Y), games.Packet{Op: parcelNPC, Data: state.Encode(func(c *state.Codec) { g.entityFields(c, &next) })})
	return true
}

// baggage visits all that a player takes to another region, which is as it stands at a time.
func (g *game) baggage(c *state.Codec, p *player, w *walk.Walker, at *int64) {
	c.Time(at)
	g.playerFields(c, p)
	w.Fields(c, g.width, g.height)
}

func (g *game) endRegionStep(out *games.Output) {
	r := g.region
	r.now += games.TickMillis
	g.judge(out)
	r.shades = slices.DeleteFunc(r.shades, func(s shade) bool { return g.tick >= s.until || g.tick < s.until-npcPace })
	for seat := range g.players {
		if !g.seated(seat) {
			continue
		}
		p, w := &g.players[seat], &g.referee.Walkers[seat]
		p.noticeTicks = max(p.noticeTicks-1, 0)
		x, y := w.Cell()
		if nearX, nearY := g.home.Nearest(x, y); p.shadow == 0 && max(x-nearX, nearX-x, y-nearY, nearY-y) >= overstep {
			carried := *p
			carried.name, carried.id, carried.wayfarer = "", "", wayfarer{} // The world brings the first two.
			out.HandOver(seat, g.regionAt(x, y), state.Encode(func(c *state.Codec) { g.baggage(c, &carried, w, &r.now) }))
			p.shadow = 1
		}
	}
}

// receive seats a player from another region, and walks it on through the time that it was on the way, as its shadow has.
func (g *game) receive(seat int, id string, from games.Parcel, out *games.Output) {
	p, w := &g.players[seat], &g.referee.Walkers[seat]
	var leftAt int64
	if !state.Decode(from.Data, func(c *state.Codec) { g.baggage(c, p, w, &leftAt) }) || !w.Active {
		g.vacate(seat)
		g.enter(seat, from.Player, id)
		return
	}
	p.name, p.id, p.wayfarer = from.Player, id, wayfarer{}
	w.Handle(&games.Input{Packet: games.Packet{Op: games.OpBack}}) // The world says so again, if it is still away.
	if x, y := w.Cell(); !g.home.Contains(x, y) {                  // It has been turned back.
		x, y = g.home.Nearest(x, y)
		w.Place(x, y, w.Speed)
		p.notice, p.noticeTicks, leftAt = "The next region is full, or frozen", 2*ticksPerSecond, g.region.now
	}
	g.World.Add(g.body(seat))
	for late := int(min((g.region.now-leftAt+games.TickMillis/2)/games.TickMillis, shadowTicks)); late > 0; late-- {
		g.move(seat, late, out)
	}
}

// Objects implements games.Counter.
func (g *game) Objects(coming []games.Packet) (ids []uint64) {
	for _, kind := range [...]world.Kind{world.Object, world.Unit, world.NPC} {
		for _, e := range g.World.AppendIn(nil, kind, g.home) {
			ids = append(ids, uint64(e.GUID))
		}
	}
	for _, p := range coming {
		if npc := (world.Entity{}); p.Op == parcelNPC && g.readNPC(p.Data, &npc) {
			ids = append(ids, uint64(npc.GUID))
		}
	}
	if g.region != nil {
		for _, r := range g.region.races {
			if r.decidedAt == 0 {
				ids = append(ids, uint64(r.GUID))
			}
		}
	}
	return ids
}
