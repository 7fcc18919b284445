package failover

import (
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/wire"
)

// election is the state of an epoch that has no coordinator yet.
type election struct {
	votes      []wire.Member // not nil while this node is a candidate
	best       []wire.Frame  // the end of the best log offered, if better than ours
	votedAt    time.Duration // when this node gave its vote, to itself or another
	succeeding bool          // the coordinator asked this node to stand
}

// electionTime is long enough for a round of votes, with some resending.
func (n *Node) electionTime() time.Duration {
	var farthest time.Duration
	for _, m := range n.log.voters {
		if r := n.remotes[m]; r != nil {
			farthest = max(farthest, r.rtt)
		}
	}
	return 2*min(farthest, time.Second) + 4*n.jitter + 5*tick + n.rounds.Due()
}

// awaitingResult reports whether the election that this node voted in may still succeed.
func (n *Node) awaitingResult() bool {
	return n.votedFor != 0 && n.coordinator == 0 && n.since(n.votedAt) < n.electionTime()
}

// campaignIfWanted is the pre-vote: an epoch opens only when a majority has
// lost the coordinator, so a member with a bad link deposes no one.
func (n *Node) campaignIfWanted() {
	if !n.flagging || n.awaitingResult() {
		return
	}
	wanted := n.log.voters.majority(func(m wire.Member) bool {
		r := n.remotes[m]
		return m == n.Self || r != nil && n.since(r.flagged) <= 2*tick+4*n.jitter
	})
	if wanted {
		n.campaign()
	}
}

// pollIfStuck asks all voters for their flags when they have not agreed on a
// choice, as under a partial partition. The better ranked ask first.
func (n *Node) pollIfStuck() {
	if !n.flagging || !n.narrow && (uint32(n.reportTick)+uint32(n.Self))%2 != 0 || !n.mayAskAll(n.flagAt) {
		return
	}
	turn := n.electionTime() + time.Duration(slices.Index(n.ranked, n.self))*2*tick
	if n.since(max(n.flagAt, n.votedAt, n.liveAt)) < turn {
		return
	}
	for _, m := range n.log.voters {
		n.sendTo(m, &wire.Poll{})
	}
}

func (n *Node) onPoll(from *remote) {
	if !n.flagging || n.awaitingResult() {
		n.answer(from)
		return
	}
	n.fillReport()
	n.fillFlag(from.Member)
	n.report.Forward = false
	n.out.Send(from.Member, &n.report)
}

func (n *Node) onHandover(from *remote, m *wire.Handover) {
	if m.Epoch == n.epoch && from.Member == n.coordinator {
		n.campaign()
		n.succeeding = !n.Leading()
	}
}

func (n *Node) campaign() {
	n.enter(n.epoch + 1)
	n.votedFor, n.votedAt, n.votes = n.Self, n.now.Ran, []wire.Member{n.Self}
	n.requestVotes()
	n.winIfElected()
}

// pursueVotes runs once a tick.
func (n *Node) pursueVotes() {
	if n.votes != nil && n.since(n.votedAt) >= tick/2 && n.since(n.votedAt) < n.electionTime() && n.mayAskAll(n.votedAt) {
		n.requestVotes()
	}
	n.pollIfStuck()
}

// requestVotes asks every member that is a voter or is meant to be one, since
// the best log may have voters that ours does not.
func (n *Node) requestVotes() {
	end, voters := n.log.end(), n.bestVoters()
	data := n.out.Encode(&wire.VoteRequest{Epoch: n.epoch, Confirmed: n.log.confirmed, LastEpoch: end.epoch, LastTick: end.tick})
	for _, r := range n.ranked {
		if (r.Voting || voters.has(r.Member) || r.Member == n.deposed) && !slices.Contains(n.votes, r.Member) {
			n.out.SendEncoded(r.Member, data)
		}
	}
}

func (n *Node) onVoteRequest(from *remote, m *wire.VoteRequest) {
	n.enter(m.Epoch)
	better := n.log.end().betterThan(position{m.LastEpoch, m.LastTick})
	tooFarBehind := better && (m.Confirmed < n.log.base || m.Confirmed >= n.log.last() || n.log.last()-m.Confirmed > wire.MaxFrames)
	if m.Epoch == n.epoch && n.votes != nil && from.Member < n.Self && !tooFarBehind {
		// Two candidates could split the vote for ever. Only this node counts its
		// vote for itself, so it may give up the epoch and vote again.
		n.votedFor, n.election = 0, election{}
	}
	if m.Epoch < n.epoch || n.coordinator != 0 || n.votedFor != 0 && n.votedFor != from.Member || tooFarBehind {
		n.answer(from)
		return
	}
	if n.votedFor == 0 {
		n.votedFor, n.votedAt = from.Member, n.now.Ran
	}
	vote := wire.Vote{Epoch: n.epoch, Confirmed: n.log.confirmed}
	if better {
		vote.Run = n.log.run(m.Confirmed+1, n.log.last())
	}
	n.out.Send(from.Member, &vote)
}

func (n *Node) onVote(from *remote, m *wire.Vote) {
	if m.Epoch != n.epoch || n.votes == nil || slices.Contains(n.votes, from.Member) {
		return
	}
	if len(m.Run) > 0 {
		if m.Run[0].Tick > n.log.confirmed+1 {
			return
		}
		n.settle(from.Member, m.Run, m.Confirmed)
		if endOf(m.Run).betterThan(n.bestEnd()) {
			n.best = slices.Clone(m.Run)
		}
	}
	n.votes = append(n.votes, from.Member)
	n.winIfElected()
}

func endOf(run []wire.Frame) position { return position{run[len(run)-1].Epoch, run[len(run)-1].Tick} }

// adoptable returns the frames that winning would put after the confirmed
// ones, or nil if this node's own log is the best.
func (n *Node) adoptable() []wire.Frame {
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

func (n *Node) bestVoters() voterSet {
	voters := n.log.voters
	if run := n.adoptable(); run != nil {
		for _, f := range n.log.run(n.log.confirmed+1, n.log.last()) {
			voters = voters.toggled(f.Toggle)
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
	if !n.bestVoters().majority(func(m wire.Member) bool { return slices.Contains(n.votes, m) }) {
		return
	}
	for _, f := range n.adoptable() {
		n.show(&f, n.deposed)
		n.overwrite(f)
	}
	n.early.dropThrough(n.log.last())
	n.lead()
}
