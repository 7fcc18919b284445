package failover

import "github.com/understudy/understudy/internal/core/wire"

// mayToggle holds Raft's rules for a change of voters: one at a time, and none
// before a frame of this epoch is confirmed. The pending change may be taken
// back, because that adds no third set whose majority could miss the others'.
func (n *Node) mayToggle(m wire.Member) bool {
	pending := n.log.pendingToggle()
	ownVote := m == n.Self && n.log.voters.has(m)
	return !ownVote && n.log.epochAt(n.log.confirmed) == n.epoch && (pending == 0 || pending == m)
}

// nextToggle returns the member whose vote the next frame should give or take.
func (n *Node) nextToggle() wire.Member {
	voters := n.log.voters
	responsive := func(m wire.Member) bool { return n.remotes[m] != nil && n.Unreported(m) <= VoterSilence }
	lively := func(m wire.Member) bool { return n.remotes[m] != nil && n.Unreported(m) <= 8*tick+n.remotes[m].rtt }
	// A change that cannot be confirmed would only block a better one.
	workable := func(m wire.Member) bool { return n.mayToggle(m) && voters.toggled(m).majority(lively) }

	if pending := n.log.pendingToggle(); pending != 0 {
		if !voters.majority(lively) && workable(pending) {
			return pending
		}
		return 0
	}
	for _, m := range voters {
		if !responsive(m) && workable(m) {
			return m
		}
	}
	for _, r := range n.ranked {
		if r.Voting && !voters.has(r.Member) && n.caughtUp(r) && workable(r.Member) {
			return r.Member
		}
	}
	for _, r := range n.ranked {
		if !r.Voting && voters.has(r.Member) && workable(r.Member) {
			return r.Member
		}
	}
	return 0
}

func (n *Node) caughtUp(r *remote) bool {
	return r == n.self || n.since(r.reported) <= 4*tick && r.held > 0 && r.held+Window/2 >= n.log.last()
}
