package failover

import (
	"cmp"
	"time"
)

// watching is what a member knows of the coordinator's health. Its upstream is
// whoever should send it frames: the coordinator, or one that passes them on.
type watching struct {
	detector detector

	liveAt    time.Duration // the last confirmation known of
	appliedAt time.Duration // the last confirmation here
	usualAt   time.Duration // the last frame from the member that should pass them on
	openedAt  time.Duration // the first frame of this epoch
	deafAt    time.Duration // the coordinator said that it does not hear us

	// flagging: this node has given up on its upstream, and says so with the departure flag.
	flagging         bool
	flagAt, polledAt time.Duration
}

func (n *Node) upstream() *remote {
	if via := n.delivery.Via(n.cfg.Self); via != 0 {
		return n.remotes[via]
	}
	return n.leader
}

// noteFrame tells the detector of the last frame of an official message.
func (n *Node) noteFrame(from *remote, t Tick, fillsHole, rests bool) {
	if t > n.newest {
		n.detector.noteDelay(n.now.Room - t.Due())
	}
	via := n.delivery.Via(n.cfg.Self)
	if from.Member == via {
		n.usualAt = n.now.Ran
	}
	if n.newest == 0 {
		n.openedAt = n.now.Ran
	}
	fromUpstream := from.Member == n.coordinator || from.Member == via
	switch {
	case !fromUpstream:
	case n.detector.noteFrame(n.now.Ran, t, n.newest == 0):
		n.flagging, n.detector.skipping = false, 0
		if rests {
			n.detector.skipping = 1
		}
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
	if n.report.Ask = true; !n.delivery.Up(Carrier{n}, &n.report) {
		n.send(n.coordinator, &n.report)
	}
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
	speaksEveryTick := n.strategy == Hot && r == n.backup && r.spared != never && r.spared <= r.heard
	switch {
	case r == n.self:
		return true
	case speaksEveryTick:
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

// flagDownTheRoster reports to one member after another, until three may have
// heard. Those given up on are still told now and then, in case they return.
func (n *Node) flagDownTheRoster() {
	const enough, retryEvery = 3, 4
	data := n.encode(&n.report)
	hearers := 0
	for _, r := range n.ranked {
		onRoute := r.Member == n.coordinator || n.delivery.Trusts(r.Member, n.cfg.Self)
		concerned := onRoute || r.Member == n.report.Choice
		if r == n.self || hearers >= enough && !concerned {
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
func (n *Node) takeFlag(r *remote, m *Report, namesUs bool) {
	r.flaggedUs = never
	if m.Flag && namesUs && m.Epoch == n.epoch {
		r.flaggedUs = n.now.Ran
		n.standIfWanted()
	}
}

// answer tells a member where the room stands, at most about once a tick, and
// less often if answering everyone takes longer.
func (n *Node) answer(r *remote) {
	if n.since(r.answered) < max(tick/2, n.answerEvery(r)) {
		return
	}
	r.answered = n.now.Ran
	n.send(r.Member, &status{
		epoch: n.epoch, coordinator: n.coordinator, oldest: n.log.base + 1,
		live:     !n.flagging && n.stalled() < time.Second,
		declines: r.declined,
	})
}

// answerEvery keeps a node quick to answer the few that it tends, who go round it otherwise.
func (n *Node) answerEvery(r *remote) time.Duration {
	if n.delivery.Tends(r.Member) {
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
