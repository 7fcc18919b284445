// Package ratelimit throttles rates on a clock that the caller supplies.
package ratelimit

import "time"

// A Rate allows Burst events at once, and one more each Every.
type Rate struct {
	Every time.Duration
	Burst int
}

// A Bucket is the state of one throttle: the time at which it is full again.
// The zero value is full.
type Bucket time.Duration

// Take reports whether an event is allowed now, and if so counts it.
func (b *Bucket) Take(now time.Duration, rate Rate) bool {
	full := max(time.Duration(*b), now) + rate.Every
	if full-now > time.Duration(rate.Burst)*rate.Every {
		return false
	}
	*b = Bucket(full)
	return true
}
