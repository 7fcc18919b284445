package rollback

import (
	"time"

	"github.com/understudy/understudy/games"
)

const (
	tickPeriod     = games.TickMillis * time.Millisecond
	ticksPerSecond = 1000 / games.TickMillis
	// MaxSteps is the most that one tick holds.
	MaxSteps = (games.MaxRate + ticksPerSecond - 1) / ticksPerSecond
)

// A Rate is a game's steps in a second. Ticks come 25 times a second whatever
// it is, so they may hold unequal numbers of steps: at 60, they hold 2, 2, 3, 2, 3.
type Rate int

// OneStepATick is the rate of a game that names none.
const OneStepATick Rate = ticksPerSecond

// RateOf returns a game's rate.
func RateOf(t *games.Type) Rate { return min(max(Rate(t.Rate), OneStepATick), games.MaxRate) }

// Before returns how many steps a match has taken after some ticks.
func (r Rate) Before(tick int) int64 { return int64(tick) * int64(r) / ticksPerSecond }

// In returns how many steps a match's tick holds. Ticks count from 0.
func (r Rate) In(tick int) int { return int(r.Before(tick+1) - r.Before(tick)) }

// Period returns how long a step lasts.
func (r Rate) Period() time.Duration { return time.Second / time.Duration(r) }

// Shown returns how many of a tick's steps a screen shows when the tick has been
// the newest for some time, and how far it is from the last of them to the next.
//
// Steps appear at an even pace, and as early as they can without any appearing
// before its tick. So a tick that starts in mid-step shows none at first.
func (r Rate) Shown(tick int, elapsed time.Duration) (steps int, fraction float64) {
	// Positions are in 25ths of a step. Ticks end only on multiples of headStart.
	headStart := int64(ticksPerSecond)
	for int64(r)%headStart != 0 {
		headStart /= 5
	}
	const wholeStep = ticksPerSecond * int64(tickPeriod)
	start := int64(tick)*int64(r)%ticksPerSecond + headStart
	position := start*int64(tickPeriod) + int64(min(max(elapsed, 0), tickPeriod))*int64(r)
	steps = min(int(position/wholeStep), r.In(tick))
	return steps, float64(position-int64(steps)*wholeStep) / float64(wholeStep)
}

// A dealer shares out a tick's inputs among its steps.
type dealer struct {
	latest map[int]int // by seat, the step of its last input
	hand   []games.Input
}

// deal returns the inputs of one of a tick's steps. None overtakes an earlier one of its seat.
func (d *dealer) deal(inputs []games.Input, step, steps int) []games.Input {
	if steps == 1 {
		return inputs
	}
	if d.latest == nil {
		d.latest = map[int]int{}
	}
	clear(d.latest)
	d.hand = d.hand[:0]
	for _, in := range inputs {
		due := min(max(in.Step, d.latest[in.Seat]), steps-1)
		d.latest[in.Seat] = due
		if due == step {
			in.Step = 0 // A module is not told it, so neither is a linked game.
			d.hand = append(d.hand, in)
		}
	}
	return d.hand
}
