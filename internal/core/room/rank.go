package room

import (
	"slices"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/topology"
)

// Table returns the members as the rank table sees them, in rank order.
func (s *Roster) Table() []topology.Peer {
	seated := make(map[wire.Member]bool, len(s.Members))
	for _, x := range s.Sessions {
		seated[x.Carrier] = seated[x.Carrier] || x.Seat >= 0
	}
	table := make([]topology.Peer, len(s.Members))
	for i, m := range s.Members {
		table[i] = topology.Peer{
			ID: uint32(m.ID), Absent: !m.Present(), Stalled: m.StalledUntil != 0 || m.Resting, Fragile: m.MayFreeze(),
			Priority: m.Priority, Seated: seated[m.ID], Measures: m.Measures,
		}
	}
	return table
}

func (s *Roster) reviewMeasures() {
	if s.outrankedSince != 0 && s.Tick-s.outrankedSince >= ticks(measureDwell) {
		s.unsorted = true
	}
}

// rank brings the order, votes and groups into line with the facts.
func (s *Roster) rank() {
	table := s.Table()
	lasted := s.outrankedSince != 0 && s.Tick-s.outrankedSince >= ticks(measureDwell)
	reordered := topology.Rank(table, lasted)
	if lasted || !topology.Rank(slices.Clone(table), true) {
		s.outrankedSince = 0
	} else if s.outrankedSince == 0 {
		s.outrankedSince = s.Tick
	}

	able := func(p topology.Peer) bool { return !p.Absent && !s.byMember[wire.Member(p.ID)].Resting }
	// A laptop that only shows the game still outranks the phones, and so must vote.
	entitled := func(p topology.Peer) bool {
		return able(p) && (p.Seated && !s.Stewarded || p.Priority > 0) || !p.Absent && p.ID == table[0].ID && s.someMayFreeze()
	}
	spare := minVoters - count(table, entitled)
	// With no fork to fall back on, two voters would stop when either died, and one stops only when it does.
	lone := s.Stewarded && count(table, able) < minVoters
	for i, p := range table {
		m, voting := s.byMember[wire.Member(p.ID)], entitled(p)
		if !voting && able(p) && spare > 0 {
			voting = true
			spare--
		}
		voting = voting && (i == 0 || !lone)
		reordered = reordered || voting != m.Voting
		s.Members[i], m.Voting = m, voting
	}

	grouping := topology.Arrange(topology.Grouping{Groups: s.Grouping, Count: s.groupCount}, table, s.needs())
	reordered = reordered || !slices.EqualFunc(grouping.Groups, s.Grouping, slices.Equal)
	s.Grouping, s.groupCount = grouping.Groups, grouping.Count

	before := s.routes
	s.route(table)
	rerouted := s.routes.HotBackup != before.HotBackup || s.routes.FrameBytes != before.FrameBytes
	s.applied.Reordered = s.applied.Reordered || reordered || rerouted
	s.unsorted, s.changed = false, true
}

func (s *Roster) needs() topology.Needs { return topology.Needs{Players: s.Seated(), Groups: s.Groups} }

func (s *Roster) route(table []topology.Peer) {
	s.routes = topology.Grouping{Groups: s.Grouping}.Routes(table, s.needs())
}

// Running returns the strategy in force. A hot backup sends as much as the
// coordinator does, so one whose uplink cannot bear that stands by.
func (s *Roster) Running() failover.Strategy {
	if s.Strategy == failover.Hot && !s.routes.HotBackup {
		return failover.Standby
	}
	return s.Strategy
}

// Places returns what the log needs to know.
func (s *Roster) Places() failover.Roster {
	roster := failover.Roster{Strategy: s.Running(), Places: make([]failover.Place, len(s.Members)), FrameBytes: s.routes.FrameBytes, Brisk: s.Stewarded}
	for i, m := range s.Members {
		roster.Places[i] = failover.Place{Member: m.ID, Voting: m.Voting}
	}
	return roster
}

// Routes returns how frames travel.
func (s *Roster) Routes() topology.Routes { return s.routes }

// Leads reports whether a member is near the top of the rank, or is a group's head or deputy.
func (s *Roster) Leads(id wire.Member) bool {
	route := s.routes.ByMember[uint32(id)]
	return route.Head == 0 || route.Deputy == 0
}
