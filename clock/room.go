// Package clock keeps room time: one clock that all the members of a room
// share. It is the first coordinator's monotonic clock, as carried on by its
// successors. It may step forward, but never goes back, and the system's time of
// day plays no part.
//
// A member measures its offset with [Query], the coordinator replies with
// [Answer], and a [Clock] turns the samples into a smooth time. Only Query
// blocks; the rest is pure.
package clock

import (
	"slices"
	"time"
)

const (
	keptSamples = 16
	// stepAbove is the lag past which the clock steps forward at once.
	stepAbove = 5 * time.Millisecond
	// A clock that is ahead loses one part in gentleSlew, or in steepSlew
	// while it is more than steepAbove ahead.
	gentleSlew, steepSlew = 20, 2
	steepAbove            = 20 * time.Millisecond
	// driftDivisor allows for two clocks that differ by 200 parts per million.
	driftDivisor = 5000
)

// A Sample is one measurement of room time less local time.
type Sample struct {
	Offset, RoundTrip time.Duration
}

type datedSample struct {
	Sample
	at time.Duration
}

// margin bounds the sample's error, however lopsided the path was.
func (s datedSample) margin(local time.Duration) time.Duration {
	return s.RoundTrip/2 + (local-s.at)/driftDivisor
}

// A Clock turns a local monotonic time into room time. It is not safe for concurrent use.
type Clock struct {
	offset, target time.Duration
	slewedAt       time.Duration
	samples        []datedSample
}

// Start returns a clock that reads room at local.
func Start(local, room time.Duration) Clock {
	return Clock{offset: room - local, target: room - local, slewedAt: local}
}

// Now returns the room time. local must not go back between calls.
func (c *Clock) Now(local time.Duration) time.Duration {
	if behind := c.target - c.offset; behind != 0 {
		most := (local - c.slewedAt) / gentleSlew
		if behind < -steepAbove {
			most = (local - c.slewedAt) / steepSlew
		}
		c.offset += min(max(behind, -most), most)
	}
	c.slewedAt = local
	return local + c.offset
}

// Add takes a sample, and aims at the one with the smallest margin of error.
func (c *Clock) Add(local time.Duration, sample Sample) {
	c.Now(local)
	best := datedSample{sample, local}
	// Samples that contradict the newest are from before a step or a sleep.
	c.samples = slices.DeleteFunc(c.samples, func(old datedSample) bool {
		return (old.Offset - sample.Offset).Abs() > old.margin(local)+best.margin(local)+time.Millisecond
	})
	if len(c.samples) == keptSamples {
		c.samples = slices.Delete(c.samples, 0, 1)
	}
	c.samples = append(c.samples, best)
	for _, s := range c.samples {
		if s.margin(local) < best.margin(local) {
			best = s
		}
	}
	c.target = best.Offset
	if c.target-c.offset > stepAbove {
		c.offset = c.target
	}
}

// AtLeast steps forward to a time that is known to have passed.
func (c *Clock) AtLeast(local, room time.Duration) {
	if behind := room - c.Now(local); behind > 0 {
		c.offset += behind
		c.target = max(c.target, c.offset)
		if behind > stepAbove {
			c.samples = c.samples[:0]
		}
	}
}

// Skip leaves out a span in which this process did not run, as sleep does on
// most systems. Call it before Now is given a time after the span.
func (c *Clock) Skip(span time.Duration) {
	c.offset -= span
	c.slewedAt += span
	c.Lead()
}

// Lead makes this clock the reference, as it reads now.
func (c *Clock) Lead() { c.target, c.samples = c.offset, c.samples[:0] }

// Status is how well a clock is set.
type Status struct {
	// Samples is how many measurements the estimate rests on.
	Samples int
	// Ahead is how far the clock is ahead of that estimate, and has yet to slew.
	Ahead time.Duration
}

// Status returns how well the clock is set.
func (c *Clock) Status() Status { return Status{Samples: len(c.samples), Ahead: c.offset - c.target} }
