package relic

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/internal/walk"
	"github.com/understudy/understudy/games/world"
)

const sightTiles = sightWidth * sightHeight

// lure is how many steps out of its way a bot goes for each kind of thing.
var lure = [npc + 1]int{coin: 14, gem: 24, relic: 60}

type step struct {
	x, y, distance int
	first          walk.Dir
}

// A bot makes for the relic, and for treasure that lies near its way.
type bot struct {
	random   games.Rand
	steering walk.Steering
	greed    int // Bots differ in how far they stray.

	me             walk.Walker
	sight          world.Area
	tiles          []byte
	relicX, relicY int
	lastX, lastY   int
	// In a world it roams from goal to goal, and has been after this one for so many plans.
	goalX, goalY, plans int
	// hurrying: it passes treasure by on the way to its first goal, or a short run would see no crossing.
	hurrying bool
	steps    []step
}

func newBot(seat int, seed uint64) games.Bot {
	b := &bot{random: games.Rand(seed + uint64(seat))}
	b.greed = b.random.Below(12)
	return b
}

func (b *bot) index(x, y int) int { return (y-b.sight.Y)*sightWidth + x - b.sight.X }

// Open implements walk.Ground.
func (b *bot) Open(x, y int) bool { return b.sight.Contains(x, y) && b.tiles[b.index(x, y)] == grass }

func (b *bot) Act(observation []games.Packet) []games.Packet {
	if len(observation) == 0 || observation[0].Op != opUpdate {
		return nil
	}
	r := games.Reader{Data: observation[0].Data}
	if !b.read(&r) || !b.steering.Ready(b.me.Held) {
		return nil
	}
	x, y := b.me.Next(b)
	// On a centre, an input may act here or at the next cell. Once it has left, there is no doubt.
	targetX, targetY := b.me.Target()
	leaving := x != targetX || y != targetY
	planned := x == b.lastX && y == b.lastY && b.me.Heading != walk.Stop
	if leaving || planned || !b.sight.Contains(x, y) {
		return nil
	}
	if b.lastX, b.lastY = x, y; len(observation) > 1 && observation[1].Op == opWorld {
		b.roam(x, y, &games.Reader{Data: observation[1].Data})
	}
	return b.steering.Turn(nil, b.me.Held, b.plan(x, y, &r))
}

// roam puts a goal in the relic's place, so that bots spread over a world and cross its borders. The first is over the nearest.
func (b *bot) roam(x, y int, r *games.Reader) {
	land := world.Area{Width: r.IntIn(1, maxSize), Height: r.IntIn(1, maxSize)}
	side := r.IntIn(1, maxSize)
	if r.Err() != nil {
		return
	}
	const near, over = 3, 8
	switch {
	case b.plans == 0:
		home, least := world.Area{X: x / side * side, Y: y / side * side, Width: side, Height: side}, 2*maxSize
		for dir := range walk.Stop {
			goalX, goalY := home.Nearest(x+walk.DX[dir]*side, y+walk.DY[dir]*side)
			goalX, goalY = goalX+walk.DX[dir]*over, goalY+walk.DY[dir]*over
			if d := walk.Distance(x, y, goalX, goalY); d < least && land.Contains(goalX, goalY) {
				b.goalX, b.goalY, b.hurrying, least = goalX, goalY, true, d
			}
		}
	case walk.Distance(x, y, b.goalX, b.goalY) < near || b.plans > 4*side:
		b.goalX, b.goalY = land.Nearest(x-side+b.random.Below(2*side), y-side+b.random.Below(2*side))
		b.plans, b.hurrying = 0, false
	}
	b.relicX, b.relicY, b.plans = b.goalX, b.goalY, b.plans+1
}

// read takes SMSG_UPDATE up to its things, and reports whether the bot is in it.
func (b *bot) read(r *games.Reader) bool {
	seat, _, _ := r.Int(), r.Int(), r.Int()
	b.relicX, b.relicY = r.Int(), r.Int()
	b.sight = world.Area{
		X: r.IntIn(-sightX, maxSize), Y: r.IntIn(-sightY, maxSize),
		Width: r.IntIn(sightWidth, sightWidth), Height: r.IntIn(sightHeight, sightHeight),
	}
	b.tiles, b.me.Active = r.Bytes(sightTiles), false
	for range r.Count(maxSeats) {
		if s, walker, _ := r.Int(), walk.Read(r, 0, maxSize, maxSize), r.Int(); s == seat {
			b.me = walker
		}
	}
	return r.Err() == nil && len(b.tiles) == sightTiles && b.me.Active
}

func (b *bot) plan(x, y int, things *games.Reader) walk.Dir {
	var worth [sightTiles]int
	var closed [sightTiles]bool
	for range things.Count(len(things.Data)) {
		if kind, x, y := things.IntIn(0, npc), things.Int(), things.Int(); b.sight.Contains(x, y) {
			at := b.index(x, y)
			closed[at] = closed[at] || kind == npc
			if lure[kind] > 0 {
				worth[at] = lure[kind] + b.greed
			}
		}
	}
	// Trying the present heading first makes for straight runs, and few inputs.
	first := b.me.Held
	if first == walk.Stop {
		first = b.random.Below(walk.Stop)
	}
	b.steps, closed[b.index(x, y)] = append(b.steps[:0], step{x, y, 0, walk.Stop}), true
	towards, nearest, treasure, best := walk.Stop, 2*maxSize, walk.Stop, 0
	for i := 0; i < len(b.steps); i++ {
		s := b.steps[i]
		left := walk.Distance(s.x, s.y, b.relicX, b.relicY)
		if i > 0 && left < nearest {
			towards, nearest = s.first, left
		}
		detour := s.distance + left - walk.Distance(x, y, b.relicX, b.relicY)
		if value := worth[b.index(s.x, s.y)] - detour - s.distance; i > 0 && value > best {
			treasure, best = s.first, value
		}
		for _, dir := range [...]walk.Dir{first, first ^ 2, first ^ 3, first ^ 1} {
			next := step{s.x + walk.DX[dir], s.y + walk.DY[dir], s.distance + 1, s.first}
			if !b.Open(next.x, next.y) || closed[b.index(next.x, next.y)] {
				continue
			}
			if i == 0 {
				next.first = dir
			}
			closed[b.index(next.x, next.y)] = true
			b.steps = append(b.steps, next)
		}
	}
	if best > 0 && !b.hurrying {
		towards = treasure
	}
	if worth[b.index(x, y)] > 0 && towards == b.me.Held^1 {
		return walk.Stop // Turning back would take effect short of the treasure.
	}
	return towards
}
