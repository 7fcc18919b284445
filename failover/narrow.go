package failover

import (
	"time"

	"github.com/understudy/understudy/internal/core/wire"
)

// In a narrow room, members that all turned to the coordinator at once would
// fill its uplink, lose more frames, and never turn back. So they stay behind
// their head and deputy for as long as either answers, and their flags go up in
// batches. What must reach every voter is repeated slowly.

const (
	maxRounds = 8
	// shelterTime is how long a member with no frames trusts its group alone.
	shelterTime = 15 * tick
)

// sheltered reports whether this node should keep its flag within its group.
func (n *Node) sheltered() bool {
	if !n.narrow || n.self.Head == 0 || n.Backup() == n.Self {
		return false
	}
	// A head may answer and yet be of no use, so in the end members take turns to go past it.
	if n.since(max(n.flagAt, n.appliedAt)) > shelterTime && (n.reportTick+wire.Tick(n.Self))%n.rounds == 0 {
		return false
	}
	return n.answers(n.self.Head, 8*tick) || n.answers(n.self.Deputy, 8*tick)
}

// answers reports whether a member has had its say since this node flagged, or may yet.
func (n *Node) answers(m wire.Member, patience time.Duration) bool {
	r := n.remotes[m]
	return r != nil && n.since(max(n.flagAt, r.heard)) < n.transit+patience
}

// flagInGroup names no choice, which leaves it to whoever forwards the flag.
func (n *Node) flagInGroup() {
	n.fillFlag(0)
	n.sendTo(n.self.Head, &n.report)
	if n.answers(n.self.Head, 3*tick) {
		n.report.Flag, n.report.Forward = false, false // Two forwarders would double the load.
	}
	n.sendTo(n.self.Deputy, &n.report)
}

// served reports whether a member has asked lately enough to get frames directly.
func (n *Node) served(r *remote) bool {
	if n.narrow && r.Head != 0 {
		return n.since(r.direct) <= 3*tick
	}
	return n.since(r.direct) <= VoterSilence
}

// mayAskAll reports whether this tick is one for a message to every voter.
func (n *Node) mayAskAll(began time.Duration) bool {
	return !n.narrow || wire.TickAt(n.since(began))%n.rounds == n.rounds-1
}

// pastHead returns whom to ask for frames while the head sends none.
func (n *Node) pastHead() wire.Member {
	if n.narrow && n.self.Deputy != 0 {
		return n.self.Deputy
	}
	return n.coordinator
}

// Narrow reports whether the room has no uplink to spare.
func (n *Node) Narrow() bool { return n.narrow }
