// Package relay carries a log's reports and frames along the routes of package topology.
//
// In a large room a group's head passes its members' reports up in batches, and repeats
// the coordinator's frames down. Its deputy repeats the backup's. In any room, a
// well-ranked member does the same for one that cannot reach the coordinator.
//
// It is pure. Give a [Relay] to failover.Config, and keep its routes and uplink current.
package relay

import (
	"slices"
	"time"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/topology"
)

type member = failover.Member

const (
	tick = failover.TickPeriod
	// forwarders is how many members, from the top of the rank, may forward for
	// anyone. They could be coordinator, so they are trusted no further for it.
	forwarders = 3
	// helpTime is how long one request to forward is served.
	helpTime = 8 * tick
)

// A Relay is one member's failover.Delivery.
type Relay struct {
	self   member
	top    []member
	routes map[member]route
	// bytesPerTick is what the uplink carries, or 0 if that is plenty.
	bytesPerTick int

	helpedAt map[member]time.Duration // when this member last agreed to forward for another
	batch    batch                    // to go up with the next report
}

type route struct{ head, deputy member }

func (r route) leadsThrough(m member) bool { return m == r.head || m == r.deputy }

// New returns a relay that knows no routes yet.
func New(self member) *Relay { return &Relay{self: self, helpedAt: map[member]time.Duration{}} }

// SetRoutes goes with each SetRoster. The coordinator has no route, whatever its rank.
func (r *Relay) SetRoutes(roster failover.Roster, routes topology.Routes, coordinator member) {
	r.top, r.routes = r.top[:0], map[member]route{}
	helpedAt := map[member]time.Duration{}
	for _, place := range roster.Places {
		m := place.Member
		if len(r.top) < forwarders {
			r.top = append(r.top, m)
		}
		if way, routed := routes.ByMember[uint32(m)]; routed && m != coordinator {
			r.routes[m] = route{member(way.Head), member(way.Deputy)}
		}
		if at, helped := r.helpedAt[m]; helped {
			helpedAt[m] = at
		}
	}
	r.helpedAt = helpedAt
}

// SetUplink takes how many kbit/s this member can send, or 0 for plenty, and returns the pace for its log.
func (r *Relay) SetUplink(kbps int) failover.Pace {
	const questionBytes = 70 // with every header
	if r.bytesPerTick = kbps * int(tick/time.Millisecond) / 8; r.bytesPerTick == 0 {
		return failover.Pace{}
	}
	return failover.Pace{Asking: questionBytes * tick / time.Duration(r.bytesPerTick), RepairBytes: max(r.bytesPerTick/2, 1)}
}

// Via implements failover.Delivery.
func (r *Relay) Via(m member) member { return r.routes[m].head }

// Tends implements failover.Delivery.
func (r *Relay) Tends(m member) bool { return r.routes[m].leadsThrough(r.self) }

// Trusts implements failover.Delivery.
func (r *Relay) Trusts(via, m member) bool {
	return r.routes[m].leadsThrough(via) || slices.Contains(r.top, via)
}

// Down implements failover.Delivery.
func (r *Relay) Down(c failover.Carrier, to member, kind failover.Passing) (failover.Urgency, bool) {
	way := r.routes[to]
	if kind == failover.PassedSpare && way.deputy != r.self || kind == failover.PassedFrame && len(r.helpedAt) == 0 {
		return failover.Newest, false
	}
	ago, wantsHelp := c.Asked(to)
	reporting, goesRound := ago <= failover.VoterSilence, way.head != 0 && wantsHelp
	switch kind {
	case failover.OwnSpare:
		return failover.Newest, reporting && (way.deputy == 0 || goesRound)
	case failover.PassedSpare: // It keeps a group's screens moving when that loses its head or the coordinator.
		return failover.Newest, reporting
	}
	// One that has gone round its head gets only what the uplink can spare. Serving
	// all such in full would delay the heads, and bring more of them.
	urgency := failover.Newest
	if way.head != 0 && !way.leadsThrough(r.self) {
		urgency = failover.Repeat
	}
	switch at, helped := r.helpedAt[to]; {
	case kind == failover.PassedFrame:
		return urgency, helped && c.Situation().Now-at <= helpTime
	case way.head != 0:
		return urgency, goesRound && ago <= 3*tick
	}
	return urgency, reporting
}
