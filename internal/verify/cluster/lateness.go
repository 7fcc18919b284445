package cluster

import (
	"slices"
	"time"

	"github.com/understudy/understudy/games"
)

const (
	tickPeriod = games.TickMillis * time.Millisecond
	// A timer of pulsePeriod that is stallAbove late shows that the machine itself stalled.
	pulsePeriod = 5 * time.Millisecond
	stallAbove  = 15 * time.Millisecond
)

// An arrival is when a tick first reached a peer: as a frame, a confirmation or a snapshot.
type arrival struct {
	tick uint32
	at   time.Time
}

// A span is a stretch of time.
type span struct{ from, to time.Time }

// reach notes that a peer now has every tick up to this one.
func (r *record) reach(tick uint32, at time.Time) {
	if len(r.arrivals) == 0 {
		r.arrivals = append(r.arrivals, arrival{tick, at})
	}
	for next := r.arrivals[len(r.arrivals)-1].tick + 1; next <= tick; next++ {
		r.arrivals = append(r.arrivals, arrival{next, at})
	}
}

// late returns the ticks that came over a tick later than is usual for the
// peer, each with the time for which it was awaited. Usual is the median delay.
func (r *record) late() map[uint32]span {
	if len(r.arrivals) == 0 {
		return nil
	}
	first := r.arrivals[0]
	delays := make([]time.Duration, len(r.arrivals))
	for i, a := range r.arrivals {
		delays[i] = a.at.Sub(first.at) - time.Duration(i)*tickPeriod
	}
	usual := slices.Sorted(slices.Values(delays))[(len(delays)-1)/2]
	late := map[uint32]span{}
	for i, a := range r.arrivals {
		due := a.at.Add(usual - delays[i])
		// A joiner catches up on ticks that were due before it came.
		if a.at.Sub(due) > tickPeriod && !due.Before(first.at) {
			late[a.tick] = span{due, a.at}
		}
	}
	return late
}

// missed counts the ticks that were late at any of the peers, and those among
// them that were late only where a stall of the machine may be the cause.
func (j *judge) missed(peers []*record) (all, inStalls int) {
	excused := map[uint32]bool{}
	for _, r := range peers {
		for tick, wait := range r.late() {
			stalled := slices.ContainsFunc(j.stalls, func(s span) bool { return s.from.Before(wait.to) && s.to.After(wait.from.Add(-tickPeriod)) })
			soFar, seen := excused[tick]
			excused[tick] = stalled && (soFar || !seen)
		}
	}
	for _, is := range excused {
		if is {
			inStalls++
		}
	}
	return len(excused), inStalls
}

// Missed returns the verdict's TicksMissed and MissedInStalls as they stand.
func (n *Net) Missed() (all, inStalls int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.judge.missed(n.judge.survivors())
}

// watchMachine notes when this process could not run, until the net closes.
func (n *Net) watchMachine() {
	for closed := false; !closed; {
		from := time.Now()
		time.Sleep(pulsePeriod)
		to := time.Now()
		n.mu.Lock()
		if to.Sub(from) > pulsePeriod+stallAbove {
			n.judge.stalls = append(n.judge.stalls, span{from, to})
		}
		closed = n.closed
		n.mu.Unlock()
	}
}
