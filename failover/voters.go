package failover

// livelySilence is how long a voter may go unheard and still be expected to confirm a change.
const livelySilence = 8 * tick

// mayToggle holds Raft's rules for a change of voters. The pending change may be
// taken back, because that adds no third set whose majority could miss the others'.
func (n *Node) mayToggle(m Member) bool {
	pending := n.log.pendingToggle()
	oneAtATime := pending == 0 || pending == m
	epochIsConfirmed := n.log.epochAt(n.log.confirmed) == n.epoch
	dropsOwnVote := m == n.cfg.Self && n.log.voters.has(m)
	return oneAtATime && epochIsConfirmed && !dropsOwnVote
}

// nextToggle returns the member whose vote the next frame should give or take.
func (n *Node) nextToggle() Member {
	voters := n.log.voters
	responsive := func(m Member) bool {
		r := n.remotes[m]
		return r == n.self || r != nil && n.since(r.reported) <= VoterSilence
	}
	lively := func(m Member) bool {
		r := n.remotes[m]
		return r == n.self || r != nil && n.since(r.reported) <= livelySilence+r.RoundTrip
	}
	// A change that cannot be confirmed would only block a better one.
	workable := func(m Member) bool { return n.mayToggle(m) && voters.toggled(m).majority(lively) }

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

// caughtUp reports whether a member could confirm frames without holding them up.
func (n *Node) caughtUp(r *remote) bool {
	reporting := n.since(r.reported) <= 4*tick
	near := r.held > 0 && r.held+window >= n.log.last()
	return r == n.self || reporting && near
}
