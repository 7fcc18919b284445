package replay

import "slices"

// A match is in several files if it was resumed, if its peer lost touch, or if it is long.

// A seam is where a later file takes over, from its own state. The ticks after
// from and before tick were not recorded.
type seam struct {
	from, tick int
	state      []byte
}

// Prepend puts the earlier play of the same match before r's own.
func (r *Replay) Prepend(earlier *Replay) {
	at := r.FirstTick
	r.seams = slices.Insert(r.seams, 0, seam{min(earlier.LastTick, at), at, r.State})
	r.Steps = append(slices.DeleteFunc(earlier.Steps, func(s Step) bool { return s.Tick > at }), r.Steps...)
	r.checks = append(slices.DeleteFunc(earlier.checks, func(c check) bool { return c.tick >= at }), r.checks...)
	arrivals := slices.DeleteFunc(earlier.arrivals, func(a arrival) bool { return a.tick > at })
	for seat, name := range r.Seated[:min(len(r.Seated), len(r.Players))] {
		arrivals = append(arrivals, arrival{at, seat, name})
	}
	r.arrivals = append(arrivals, r.arrivals...)
	r.FirstTick, r.State, r.Seated = earlier.FirstTick, earlier.State, earlier.Seated
}

// Missing counts the ticks of the match, before the last, that the replay lacks.
func (r *Replay) Missing() int {
	missing := r.FirstTick
	for _, s := range r.seams {
		missing += s.tick - s.from
	}
	return missing
}

// seamOver returns the seam that stands for a tick, or nil if the tick is played.
func (r *Replay) seamOver(tick int) *seam {
	for i, s := range r.seams {
		if tick == s.tick || tick > s.from && tick < s.tick {
			return &r.seams[i]
		}
	}
	return nil
}
