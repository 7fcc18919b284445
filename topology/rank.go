// Package topology decides who should lead a room, and by which routes its
// frames should travel, from what the members have measured.
//
// [Rank] puts the members in order, and [Arrange] gives each a route that the
// uplinks can carry. Both are pure and use integers only, so every member that
// has the same measures gets the same answer, with no message exchanged.
package topology

import (
	"cmp"
	"fmt"
	"slices"
)

// Measures are what a member says of itself. Zero is unknown.
type Measures struct {
	Power      int // processing power, in units of about one slow core
	UplinkKbps int
	Distance   int  // midway between its mean and worst round trip, in milliseconds
	Spread     int  // how far its round trips stray either way, in milliseconds
	Relayed    bool // most members reach it only by relay
	// Site is the lowest-numbered member within a few milliseconds of it.
	Site uint32
}

// Steadied returns m with the distance and spread that were last told, unless
// they have moved enough to matter. A quiet room then has nothing to tell.
func (m Measures) Steadied(told Measures) Measures {
	moved := func(a, b int) int { return max(a-b, b-a) }
	sameDistance := moved(m.Distance, told.Distance) < max(margin/4, told.Distance/8, m.Spread/2)
	sameSpread := moved(m.Spread, told.Spread) < max(margin/2, told.Spread/2)
	if told.Distance != 0 && sameDistance && sameSpread {
		m.Distance, m.Spread = told.Distance, told.Spread
	}
	if moved(m.UplinkKbps, told.UplinkKbps) < told.UplinkKbps/8 {
		m.UplinkKbps = told.UplinkKbps
	}
	return m
}

// A Peer is a member as the rank table sees it.
type Peer struct {
	ID       uint32
	Absent   bool // away or leaving
	Stalled  bool // it went silent lately
	Fragile  bool // it may stop at any moment, as a phone does
	Priority int
	Seated   bool
	Measures
}

// margin is the cost, in milliseconds of distance, by which a rival must beat
// an incumbent, if that is also a quarter of the incumbent's. Their spread is added.
const margin = 20

// standing packs the facts that decide rank at once, the weightiest highest.
func (p *Peer) standing() int64 {
	bit := func(b bool, place int) int64 {
		if b {
			return 1 << place
		}
		return 0
	}
	return bit(!p.Absent, 40) + bit(!p.Stalled, 38) + bit(!p.Fragile, 36) + int64(p.Priority)<<2 + bit(p.Seated, 1) + bit(!p.Relayed, 0)
}

// advantage is how many milliseconds of distance p's hardware is worth over
// q's. Only a large ratio counts: these are noisy, and most machines suffice.
func advantage(p, q Measures) int {
	worth := func(a, b, plenty int) int {
		a, b = min(a, plenty), min(b, plenty)
		switch {
		case a == 0 || b == 0:
			return 0
		case a >= 4*b:
			return 2 * margin
		case b >= 4*a:
			return -2 * margin
		}
		return 0
	}
	return worth(p.Power, q.Power, 16) + worth(p.UplinkKbps, q.UplinkKbps, 20_000)
}

func (p *Peer) clearlyBetter(q *Peer) bool {
	return p.Distance != 0 && q.Distance != 0 && p.standing() == q.standing() &&
		q.Distance-p.Distance+advantage(p.Measures, q.Measures) >= max(margin, q.Distance/4)+max(p.Spread, q.Spread)
}

// contested is how many places are decided by measures. No role depends on the rest.
const contested = 3

// Rank reorders peers in place, and reports whether any moved. A peer passes
// another only when it is clearly better, so equals never swap. Measures count
// only if measured is set; the caller waits until they have lasted.
func Rank(peers []Peer, measured bool) bool {
	byStanding := func(p, q Peer) int { return cmp.Compare(q.standing(), p.standing()) }
	moved := !slices.IsSortedFunc(peers, byStanding)
	if moved {
		slices.SortStableFunc(peers, byStanding)
	}
	for place := 0; measured && place < min(contested, len(peers)); place++ {
		best := place
		for i := place + 1; i < len(peers); i++ {
			if peers[i].clearlyBetter(&peers[place]) && (best == place || peers[i].clearlyBetter(&peers[best])) {
				best = i
			}
		}
		winner := peers[best]
		copy(peers[place+1:best+1], peers[place:best])
		peers[place], moved = winner, moved || best != place
	}
	return moved
}

// Reason says in a few words what decides the peer's place.
func (p Peer) Reason() string {
	switch {
	case p.Absent:
		return "away"
	case p.Stalled:
		return "stalled lately"
	case p.Fragile:
		return "a browser"
	case p.Priority != 0:
		return fmt.Sprintf("priority %d", p.Priority)
	case !p.Seated:
		return "watching"
	case p.Relayed:
		return "reached by relay"
	case p.Distance == 0:
		return "not measured yet"
	case p.UplinkKbps == 0:
		return fmt.Sprintf("distance %d ms, power %d", p.Distance, p.Power)
	}
	return fmt.Sprintf("distance %d ms, power %d, uplink %d kbit/s", p.Distance, p.Power, p.UplinkKbps)
}
