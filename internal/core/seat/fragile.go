package seat

import (
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
)

// punchTime is how long two members who have met through a third get to find a path of their own.
const punchTime = 4 * time.Second

// noteDependence tells the others whether this peer has for a while reached some member only through the coordinator.
func (c *Carrier) noteDependence(local time.Duration) {
	state := c.peer.State()
	coordinator := state.Member(state.Coordinator)
	depends := coordinator != nil && slices.ContainsFunc(state.Members, func(m *room.Member) bool {
		return m.Present() && m != coordinator && (c.driver.Via(m.Key) == coordinator.Key || c.peer.Unreached(m.ID))
	})
	if !depends {
		c.independentAt = local
	}
	c.peer.SetDependent(local-c.independentAt > punchTime)
}

// fragility is the warning for a room in which nobody but the coordinator reaches everyone, or "".
func (c *Carrier) fragility(state *room.State) string {
	others := 0
	for _, m := range state.Members {
		if m.ID == state.Coordinator || !m.Present() {
			continue
		}
		if !c.peer.Vitals(m.ID).Dependent && !c.peer.Unreached(m.ID) {
			return "" // This one could take over, or carry for the rest.
		}
		others++
	}
	coordinator := state.Member(state.Coordinator)
	if others < 2 || coordinator == nil {
		return ""
	}
	return plain.Text("This room would not outlive its host: some meet only through " + coordinator.Name)
}
