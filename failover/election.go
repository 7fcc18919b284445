package failover

import (
	"slices"
	"time"
)

// election is the state of an epoch that has no coordinator yet.
type election struct {
	votedAt time.Duration // when this node gave its vote, to itself or another

	// The rest is the state of the standing role.
	votes      []Member
	best       []Frame       // the end of the best log offered, if better than ours
	askedAt    time.Duration // when votes were last requested
	succeeding bool          // the coordinator asked this node to stand
}

// electionTime is long enough for a round of votes, with some resending.
func (n *Node) electionTime() time.Duration {
	var farthest time.Duration
	for _, m := range n.log.voters {
		if r := n.remotes[m]; r != nil {
			farthest = max(farthest, r.RoundTrip)
		}
	}
	return 2*min(farthest, time.Second) + 4*n.detector.jitter + 5*tick + 2*n.timeToAskAll()
}

// awaitingResult reports whether the election that this node voted in may still succeed.
func (n *Node) awaitingResult() bool {
	return n.votedFor != 0 && n.coordinator == 0 && n.since(n.votedAt) < n.electionTime()
}

// flagIsFresh reports whether a member's flag still names this node.
func (n *Node) flagIsFresh(r *remote) bool {
	return r != nil && n.since(r.flaggedUs) <= 2*tick+4*n.detector.jitter
}

// standIfWanted is the pre-vote: an epoch opens only when a majority has lost
// the coordinator, so a member with a bad link deposes no one.
func (n *Node) standIfWanted() {
	if !n.flagging || n.awaitingResult() {
		return
	}
	if n.log.voters.majority(func(m Member) bool { return m == n.cfg.Self || n.flagIsFresh(n.remotes[m]) }) {
		n.becomeCandidate()
	}
}

// pollIfStuck asks all voters for their flags when they have not agreed on a
// choice, as under a partial partition. The better ranked ask first.
func (n *Node) pollIfStuck() {
	if !n.flagging {
		return
	}
	interval := 2*tick + 2*n.timeToAskAll()
	myTurn := n.electionTime() + time.Duration(slices.Index(n.ranked, n.self))*interval
	stuckFor := n.since(max(n.flagAt, n.votedAt, n.liveAt))
	if stuckFor < myTurn || n.since(n.polledAt) < interval-slack {
		return
	}
	n.polledAt = n.now.Ran
	data := n.encode(&poll{})
	for _, m := range n.log.voters {
		n.post(m, Repeat, data)
	}
}

func (n *Node) onPoll(from *remote) {
	if !n.flagging || n.awaitingResult() {
		n.answer(from)
		return
	}
	n.send(from.Member, &pledge{epoch: n.epoch})
}

func (n *Node) onPledge(from *remote, m *pledge) {
	if n.enter(m.epoch); m.epoch < n.epoch {
		n.answer(from)
		return
	}
	from.flaggedUs = n.now.Ran
	n.standIfWanted()
}

func (n *Node) onHandover(from *remote, m *handover) {
	if m.epoch == n.epoch && from.Member == n.coordinator {
		n.becomeCandidate()
		n.succeeding = n.role == standing
	}
}

func (n *Node) becomeCandidate() {
	n.enter(n.epoch + 1)
	n.role, n.votedFor = standing, n.cfg.Self
	n.election = election{votedAt: n.now.Ran, votes: []Member{n.cfg.Self}}
	n.requestVotes(Control)
	n.winIfElected()
}

// pursueVotes runs once a tick.
func (n *Node) pursueVotes() {
	answersAreDue := n.since(n.askedAt) >= tick/2+n.timeToAskAll()
	if n.role == standing && answersAreDue && n.awaitingResult() {
		n.requestVotes(Repeat)
	}
	n.pollIfStuck()
}

// requestVotes asks every member that is a voter or is meant to be one, since
// the best log may have voters that ours does not.
func (n *Node) requestVotes(urgency Urgency) {
	n.askedAt = n.now.Ran
	voters := n.bestVoters()
	data := n.encode(&voteRequest{epoch: n.epoch, confirmed: n.log.confirmed, end: n.log.end()})
	for _, r := range n.ranked {
		mayCount := r.Voting || voters.has(r.Member) || r.Member == n.deposed
		if mayCount && !slices.Contains(n.votes, r.Member) {
			n.post(r.Member, urgency, data)
		}
	}
}

func (n *Node) onVoteRequest(from *remote, m *voteRequest) {
	n.enter(m.epoch)
	oursIsBetter := n.log.end().betterThan(m.end)
	canCarryOurs := m.confirmed >= n.log.base && m.confirmed < n.log.last() && n.log.last()-m.confirmed <= maxRun
	tooFarBehind := oursIsBetter && !canCarryOurs
	if m.epoch == n.epoch && n.role == standing && from.Member < n.cfg.Self && !tooFarBehind {
		// Two candidates could split the vote for ever. Only this node counts its
		// vote for itself, so it may give up the epoch and vote again.
		n.becomeFollower(0)
		n.votedFor = 0
	}
	decided := m.epoch < n.epoch || n.coordinator != 0
	votedForAnother := n.votedFor != 0 && n.votedFor != from.Member
	if decided || votedForAnother || tooFarBehind {
		n.answer(from)
		return
	}
	if n.votedFor == 0 {
		n.votedAt = n.now.Ran
	}
	n.votedFor = from.Member
	granted := vote{epoch: n.epoch, confirmed: n.log.confirmed}
	if oursIsBetter {
		granted.run = n.log.run(m.confirmed+1, n.log.last())
	}
	n.send(from.Member, &granted)
}

func (n *Node) onVote(from *remote, m *vote) {
	if m.epoch != n.epoch || n.role != standing || slices.Contains(n.votes, from.Member) {
		return
	}
	if len(m.run) > 0 {
		if m.run[0].Tick > n.log.confirmed+1 {
			return
		}
		n.settle(from.Member, m.run, m.confirmed)
		if endOf(m.run).betterThan(n.bestEnd()) {
			n.best = slices.Clone(m.run)
		}
	}
	n.votes = append(n.votes, from.Member)
	n.winIfElected()
}

func endOf(run []Frame) position { return position{run[len(run)-1].Epoch, run[len(run)-1].Tick} }

// adoptable returns the frames that winning would put after the confirmed
// ones, or nil if this node's own log is the best.
func (n *Node) adoptable() []Frame {
	if len(n.best) == 0 || !endOf(n.best).betterThan(n.log.end()) || endOf(n.best).tick <= n.log.confirmed {
		return nil
	}
	return n.best[n.log.confirmed+1-n.best[0].Tick:]
}

func (n *Node) bestEnd() position {
	if run := n.adoptable(); run != nil {
		return endOf(run)
	}
	return n.log.end()
}

// bestVoters returns the voters at the end of the best log offered.
func (n *Node) bestVoters() voterSet {
	voters := n.log.voters
	if run := n.adoptable(); run != nil {
		for _, undone := range n.log.run(n.log.confirmed+1, n.log.last()) {
			voters = voters.toggled(undone.Toggle)
		}
		for _, f := range run {
			voters = voters.toggled(f.Toggle)
		}
	}
	return voters
}

// winIfElected needs a majority of the voters of the best log offered. That is
// the election which the holder of that log would have won under Raft.
func (n *Node) winIfElected() {
	if !n.bestVoters().majority(func(m Member) bool { return slices.Contains(n.votes, m) }) {
		return
	}
	for _, f := range n.adoptable() {
		n.show(&f, n.deposed)
		n.overwrite(f)
	}
	n.early.dropThrough(n.log.last())
	n.becomeCoordinator()
}
