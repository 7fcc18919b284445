package failover

import (
	"cmp"
	"time"
)

// watching is what a member knows of the coordinator's health. Its upstream is
// whoever should send it frames: the coordinator, or its group's head.
type watching struct {
	detector detector

	liveAt    time.Duration // the last confirmation known of
	appliedAt time.Duration // the last confirmation here
	headAt    time.Duration // the last frame from the group's head
	openedAt  time.Duration // the first frame of this epoch
	deafAt    time.Duration // the coordinator said that it does not hear us

	// flagging: this node has given up on its upstream, and says so with the departure flag.
	flagging         bool
	flagAt, polledAt time.Duration
}

// shelterTime is how long a member with no frames trusts its group alone.
const shelterTime = 15 * tick

func (n *Node) upstream() *remote { return n.remotes[cmp.Or(n.self.Head, n.coordinator)] }

// noteFrame tells the detector of the last frame of an official message.
func (n *Node) noteFrame(from *remote, t Tick, fillsHole bool) {
	if t > n.newest {
		n.detector.noteDelay(n.now.Room - t.Due())
	}
	if from.Member == n.self.Head {
		n.headAt = n.now.Ran
	}
	if n.newest == 0 {
		n.openedAt = n.now.Ran
	}
	fromUpstream := from.Member == n.coordinator || from.Member == n.self.Head
	switch {
	case !fromUpstream:
	case n.detector.noteFrame(n.now.Ran, t, n.newest == 0):
		n.flagging = false
	case fillsHole || n.epochDeservesTime():
		n.detector.noteRepair(n.now.Ran)
		n.flagging = false
	}
}

// epochDeservesTime reports whether to bear with a new coordinator that sends only
// its last frame again. After a long stall it can make no more until a majority has
// caught up, and another election would start that afresh. Each that fails earns the next longer.
func (n *Node) epochDeservesTime() bool {
	const each, mostElections = 15 * tick, 4
	elections := min(n.epoch-n.log.epochAt(n.log.confirmed), mostElections)
	hearsUs := n.deafAt < n.openedAt
	return hearsUs && n.since(n.openedAt) < time.Duration(elections)*each
}

func (n *Node) watchCoordinator() time.Duration {
	if n.flagging {
		return tick
	}
	var roundTrip time.Duration
	if r := n.upstream(); r != nil {
		roundTrip = r.RoundTrip
	}
	verdict, wait := n.detector.judge(n.now.Ran, roundTrip)
	switch verdict {
	case askUpstream:
		n.askForFrame()
	case upstreamGone:
		n.flagging, n.flagAt, n.reportNow = true, n.now.Ran, true
		for _, r := range n.ranked {
			r.flagSent, r.declines = never, false
		}
	}
	return wait
}

// askForFrame draws an overdue frame again, or at least a sign of life.
func (n *Node) askForFrame() {
	n.fillReport()
	n.report.ask, n.report.forward = true, n.self.Head != 0
	n.send(n.upstream().member(), &n.report)
}

// eligible reports whether a member could succeed the coordinator.
func (n *Node) eligible(r *remote) bool {
	return r.Member != cmp.Or(n.coordinator, n.deposed) && n.log.voters.has(r.Member)
}

// heardLately reports whether a member has spoken since the frames stopped.
func (n *Node) heardLately(r *remote) bool {
	return r != nil && n.since(max(r.heard, r.spared)) < max(n.detector.patience()-tick, tick+slack)
}

// mayBeAlive is true until a member has had its chance to answer our flag.
func (n *Node) mayBeAlive(r *remote) bool {
	speaksEveryTick := n.strategy == Hot && r == n.backup && r.spared != never
	switch {
	case r == n.self:
		return true
	case speaksEveryTick && n.self.Deputy == 0:
		return n.heardLately(r)
	case r.flagSent == never:
		return true
	}
	return n.since(max(r.flagSent, r.heard, r.spared)) < r.RoundTrip+4*n.detector.jitter+tick+tick/2+n.timeToAskAll()
}

// choice returns the best-ranked member that could succeed and may be alive.
func (n *Node) choice() Member {
	for _, r := range n.ranked {
		if n.eligible(r) && n.mayBeAlive(r) {
			return r.Member
		}
	}
	return 0
}

func (n *Node) fillFlag(choice Member) {
	n.report.flag, n.report.forward, n.report.choice, n.report.confirmed = true, true, choice, n.log.confirmed
}

// staysOnRoute reports whether this node's flag should go up by way of its head
// or deputy. If every member of a large room turned to the top at once, the
// acknowledgements alone would fill the uplinks there.
func (n *Node) staysOnRoute() bool {
	if n.self.Head == 0 || n.backup == n.self {
		return false
	}
	// A head may answer and yet be of no use, so in the end members take turns to go past it.
	const turns = 8
	waitedLong := n.since(max(n.flagAt, n.appliedAt)) > shelterTime+2*n.timeToAskAll()
	if waitedLong && takesTurn(n.cfg.Self, n.reportTick, turns) {
		return false
	}
	head := n.remotes[n.self.Head]
	// One that will not forward goes by another roster than ours. One that only lacks frames is asking for them.
	disowned := head != nil && head.declines
	return !disowned && (n.heardLately(head) || n.heardLately(n.remotes[n.self.Deputy]))
}

// flagOnRoute names no choice, which leaves that to whoever forwards the flag.
func (n *Node) flagOnRoute() {
	n.fillFlag(0)
	n.send(n.self.Head, &n.report)
	if n.heardLately(n.remotes[n.self.Head]) {
		n.report.flag, n.report.forward = false, false // Two forwarders would double the load.
	}
	n.send(cmp.Or(n.self.Deputy, n.backup.member()), &n.report)
}

// flagDownTheRoster reports to one member after another, until three may have
// heard. Those given up on are still told now and then, in case they return.
func (n *Node) flagDownTheRoster() {
	const retryEvery = 4
	n.fillFlag(n.choice())
	data := n.encode(&n.report)
	hearers := 0
	for _, r := range n.ranked {
		onRoute := r.Member == n.coordinator || r.Member == n.self.Head || r.Member == n.self.Deputy
		concerned := onRoute || r.Member == n.report.choice
		if r == n.self || hearers >= forwarders && !concerned {
			continue
		}
		alive := n.mayBeAlive(r)
		if alive {
			hearers++
		}
		if r.flagSent == never {
			r.flagSent = n.now.Ran
		}
		if alive || n.since(r.flagSent) < VoterSilence || takesTurn(r.Member, n.reportTick, retryEvery) {
			n.post(r.Member, Control, data)
		}
	}
}

// takeFlag counts a flag toward this node's candidacy, if it names this node.
func (n *Node) takeFlag(r *remote, m *report, namesUs bool) {
	r.flaggedUs = never
	if m.flag && namesUs && m.epoch == n.epoch {
		r.flaggedUs = n.now.Ran
		n.standIfWanted()
	}
}

// answer tells a member where the room stands, at most about once a tick, and
// less often if the uplink could not answer everyone so.
func (n *Node) answer(r *remote) {
	if n.since(r.answered) < max(tick/2, n.answerEvery(r)) {
		return
	}
	r.answered = n.now.Ran
	n.send(r.Member, &status{
		epoch: n.epoch, coordinator: n.coordinator, oldest: n.log.base + 1,
		live:     !n.flagging && n.stalled() < time.Second,
		declines: n.grouped && r.wantsHelp && !n.canForward(r),
	})
}

// answerEvery keeps a head quick to answer its own few, who go round it otherwise.
func (n *Node) answerEvery(r *remote) time.Duration {
	if r.routesVia(n.cfg.Self) {
		return 0
	}
	return n.timeToAskAll()
}

func (n *Node) onStatus(from *remote, m *status) {
	n.enter(m.epoch)
	if m.epoch == n.epoch {
		n.follow(m.coordinator)
	} else {
		n.answer(from)
	}
	if n.role == leading {
		return
	}
	if from == n.upstream() {
		n.detector.noteAnswer()
	}
	from.declines = m.declines
	if m.live {
		n.liveAt = n.now.Ran
	}
	if m.oldest > n.matched+1 {
		n.work.SnapshotFrom = from.Member
	}
}
