package bomber

import (
	"bytes"
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/internal/walk"
)

const (
	// slack is the ticks that a bot allows for its inputs to take effect.
	slack = 4
	// rethinkEvery is the observations between plans, while nothing changes.
	rethinkEvery = 4
	// horizon bounds the cells that one search visits.
	horizon = 120
	// wallWarning is how many ticks ahead a bot leaves the path of sudden death.
	wallWarning = 75
	forever     = 1 << 14
)

// A danger is the ticks from now between which a cell kills. The zero value is safe.
type danger struct{ from, until int16 }

// A step is a cell that a search has reached.
type step struct {
	at, distance int
	first        walk.Dir
}

type bot struct {
	update
	random   games.Rand
	steering walk.Steering
	strides  [walk.Stop]int

	lastStart, lastBombs, idle int
	lastResting                bool

	dangers      []danger
	seen         []bool
	fuses        []seenBomb
	steps, trial []step
}

func newBot(seat int, seed uint64) games.Bot { return &bot{random: games.Rand(seed + uint64(seat))} }

func (b *bot) Act(observation []games.Packet) []games.Packet {
	if len(observation) == 0 || observation[0].Op != opUpdate || !b.read(observation[0].Data) || !b.steering.Ready(b.me.Held) {
		return nil
	}
	if !b.playing {
		return b.steering.Turn(nil, b.me.Held, walk.Stop)
	}
	width := b.arena.width
	x, y := b.me.Next(&b.update)
	start, resting := y*width+x, b.me.Heading == walk.Stop
	if b.idle++; start == b.lastStart && len(b.bombs) == b.lastBombs && resting == b.lastResting && b.idle < rethinkEvery {
		return nil
	}
	b.lastStart, b.lastBombs, b.lastResting, b.idle = start, len(b.bombs), resting, 0
	b.strides = [...]int{walk.Up: -width, walk.Down: width, walk.Left: -1, walk.Right: 1}

	b.foresee()
	if b.dangers[start].until > 0 {
		dir, _ := b.escape(start, walk.Distance(b.me.X, b.me.Y, x*games.SubCells, y*games.SubCells)/b.me.Speed)
		return b.steering.Turn(nil, b.me.Held, dir)
	}
	dir, plant := b.pursue(start)
	if !plant {
		return b.steering.Turn(nil, b.me.Held, dir)
	}
	// Only at rest is it sure on which cell a late input plants.
	if !resting || b.me.Held != walk.Stop {
		return b.steering.Turn(nil, b.me.Held, walk.Stop)
	}
	return b.steering.Turn([]games.Packet{{Op: opPlant}}, walk.Stop, dir)
}

func (b *bot) endanger(at, from, until int) {
	d := &b.dangers[at]
	if d.until == 0 || int16(from) < d.from {
		d.from = int16(from)
	}
	d.until = max(d.until, int16(until))
}

// foresee works out when each cell kills, chain reactions included.
func (b *bot) foresee() {
	b.dangers = append(b.dangers[:0], make([]danger, len(b.tiles))...)
	for at := 0; ; at++ {
		skip := bytes.IndexByte(b.tiles[at:], flame)
		if skip < 0 {
			break
		}
		at += skip
		b.endanger(at, 0, flameTicks)
	}
	b.fuses = append(b.fuses[:0], b.bombs...)
	for left := b.fuses; len(left) > 0; left = left[1:] {
		for i := range left {
			if d := b.dangers[left[i].at]; d.until > 0 {
				left[i].fuse = min(left[i].fuse, int(d.from))
			}
			if left[i].fuse < left[0].fuse {
				left[0], left[i] = left[i], left[0]
			}
		}
		fire := left[0]
		b.endanger(fire.at, fire.fuse, fire.fuse+flameTicks)
		for _, stride := range b.strides {
			for n, at := 0, fire.at+stride; n < fire.blast && b.tile(at) != wall; n, at = n+1, at+stride {
				b.endanger(at, fire.fuse, fire.fuse+flameTicks)
				if b.tiles[at] == block {
					break
				}
			}
		}
	}
	for n, late := b.arena.fallen(-b.ticksLeft), -b.ticksLeft; n < b.arena.fallen(late+wallWarning); n++ {
		x, y := b.arena.spiral(n)
		falls := n * closingTicks / b.arena.fallen(closingTicks)
		b.endanger(y*b.arena.width+x, max(falls-late, 0), forever)
	}
}

// search visits cells by distance from start, which the bot leaves after delay
// ticks. It crosses a dangerous cell only if bold, and outside its time.
func (b *bot) search(steps []step, start, delay int, bold bool) []step {
	b.seen = append(b.seen[:0], make([]bool, len(b.tiles))...)
	b.seen[start] = true
	pace := (games.SubCells + b.me.Speed - 1) / b.me.Speed
	steps = append(steps[:0], step{at: start, first: walk.Stop})
	for i := 0; i < len(steps) && len(steps) < horizon; i++ {
		from := steps[i]
		if bold && b.dangers[from.at].until == 0 {
			break
		}
		for dir, stride := range b.strides {
			next := step{from.at + stride, from.distance + 1, from.first}
			if !isOpen(b.tile(next.at)) || b.seen[next.at] {
				continue
			}
			d, when := b.dangers[next.at], delay+next.distance*pace
			if d.until > 0 && (!bold || when+pace/2+slack >= int(d.from) && when-pace <= int(d.until)) {
				continue
			}
			if i == 0 {
				next.first = dir
			}
			b.seen[next.at] = true
			steps = append(steps, next)
		}
	}
	return steps
}

// escape returns the way to the nearest safe cell, or else to the last to burn.
func (b *bot) escape(start, delay int) (dir walk.Dir, safe bool) {
	b.trial = b.search(b.trial, start, delay, true)
	best := b.trial[0]
	for _, s := range b.trial {
		if b.dangers[s.at].until == 0 {
			return s.first, true
		}
		if b.dangers[s.at].from > b.dangers[best.at].from {
			best = s
		}
	}
	return best.first, false
}

// pursue returns the way to the best power-up or place for a bomb, or else
// towards the nearest enemy. If that place is start, it returns the way out.
func (b *bot) pursue(start int) (dir walk.Dir, plant bool) {
	b.steps = b.search(b.steps, start, 0, false)
	width := b.arena.width
	preyX, preyY := b.nearestEnemy()
	toPrey := func(s step) int { return walk.Distance(s.at%width, s.at/width, preyX, preyY) }

	var refused [4]int
	for try := range refused {
		best, bestValue := step{}, -forever
		for _, s := range b.steps {
			if worth := b.worth(s.at, preyX, preyY); worth > 0 && !slices.Contains(refused[:try], s.at) {
				if value := worth - 3*s.distance - toPrey(s); value > bestValue {
					best, bestValue = s, value
				}
			}
		}
		if bestValue == -forever {
			break
		}
		if isPowerUp(b.tiles[best.at]) {
			return best.first, false
		}
		if out, safe := b.tryBomb(best.at); safe && best.at != start {
			return best.first, false
		} else if safe && b.random.Below(4) > 0 {
			return out, true
		} else if safe {
			return walk.Stop, false // A moment's doubt keeps two bots from mirroring each other.
		}
		refused[try] = best.at
	}
	if b.me.bombs == 0 {
		return walk.Stop, false
	}
	return slices.MinFunc(b.steps, func(s, t step) int { return toPrey(s) - toPrey(t) }).first, false
}

func (b *bot) nearestEnemy() (x, y int) {
	x, y = b.arena.width/2, b.arena.height/2
	nearest := -1
	for i := range b.others {
		other := &b.others[i]
		if d := walk.Distance(b.me.X, b.me.Y, other.X, other.Y); nearest < 0 || d < nearest {
			nearest = d
			x, y = other.Cell()
		}
	}
	return x, y
}

// worth values going to a cell, to collect what is there or to plant.
func (b *bot) worth(at, preyX, preyY int) int {
	if isPowerUp(b.tiles[at]) {
		return 45
	}
	if b.me.bombs == 0 {
		return 0
	}
	prey, worth := preyY*b.arena.width+preyX, 0
	hunted := walk.Distance(at%b.arena.width, at/b.arena.width, preyX, preyY) <= 2
	for _, stride := range b.strides {
		for n, hit := 0, at+stride; n < b.me.blast; n, hit = n+1, hit+stride {
			hunted = hunted || hit == prey
			tile := b.tile(hit)
			if tile == block && b.dangers[hit].until == 0 {
				worth += 5
			}
			if tile != floor {
				break
			}
		}
	}
	if hunted && len(b.others) > 0 {
		worth += 25
	}
	return worth
}

// tryBomb returns the way out from a bomb planted on a cell.
func (b *bot) tryBomb(at int) (dir walk.Dir, safe bool) {
	// A short fuse makes the bot want a refuge that is near.
	b.bombs = append(b.bombs, seenBomb{at: at, fuse: fuseTicks * 2 / 3, blast: b.me.blast})
	b.foresee()
	dir, safe = b.escape(at, slack)
	b.bombs = b.bombs[:len(b.bombs)-1]
	if !safe {
		b.foresee()
	}
	return dir, safe
}
