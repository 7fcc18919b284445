package failover

import (
	"cmp"
	"time"
)

// reporting is the state behind this node's own reports. Its unconfirmed
// inputs wait in its own inbox, like anyone's.
type reporting struct {
	nextSeq    uint32
	reportTick Tick // the last tick reported for
	reportedAt time.Duration
	reportLead time.Duration
	reportNow  bool
	batch      batch // reports to forward with the next
	hurry      hurrying
}

// maxLead bounds how long before its tick a report leaves.
const maxLead = 20 * tick

// Submit queues an input for the next tick that a report can reach, and keeps
// its memory. It returns false if the input is over MaxInputBytes, or
// MaxPending are already waiting.
func (n *Node) Submit(now Now, data []byte) bool {
	n.now = now
	if len(n.self.inbox) >= MaxPending || len(data) > MaxInputBytes {
		return false
	}
	t := n.horizon()
	lag := min(max(t.Due()-now.Room, 0)/time.Millisecond, maxLag)
	n.self.inbox = append(n.self.inbox, Input{Member: n.cfg.Self, Seq: n.nextSeq, Tick: t, Lag: uint32(lag), Data: data})
	n.nextSeq++
	return true
}

func (n *Node) horizon() Tick { return max(n.reportTick, n.log.applied) + 1 }

// lead returns how early a report must leave to reach the coordinator and the
// backup by its tick. Nobody waits on a backup that is much the farther: its
// spare frames then lack some inputs, which costs only a rollback at a takeover.
func (n *Node) lead() time.Duration {
	var oneWay time.Duration
	if r := n.remotes[n.coordinator]; r != nil {
		oneWay = r.RoundTrip / 2
	}
	if r := n.backup; r != nil && r.RoundTrip/2 <= max(oneWay, r.shortest/2)+tick/2 {
		oneWay = max(oneWay, r.RoundTrip/2)
	}
	if n.flagging || n.self.Head != 0 {
		// The way up is as long as the way down, and the forwarder has a lead too.
		oneWay = max(oneWay, n.detector.delay+slack)
	}
	return min(oneWay+2*n.detector.jitter+slack, maxLead)
}

func (n *Node) reportIfDue() time.Duration {
	// Reports are also heartbeats, so they go on if the lead shrinks.
	const heartbeat = 2 * tick
	n.reportLead = n.lead()
	t := TickAt(n.now.Room + n.reportLead)
	if t > n.reportTick || n.reportNow || n.since(n.reportedAt) >= heartbeat {
		n.reportTick, n.reportedAt, n.reportNow = max(t, n.reportTick), n.now.Ran, false
		n.sendReport()
		n.sendBatch()
		n.repeatHurried()
		n.pursueVotes()
	}
	return min((n.reportTick+1).Due()-n.reportLead-n.now.Room, heartbeat-n.since(n.reportedAt))
}

func (n *Node) sendReport() {
	n.fillReport()
	backup := n.backup.member()
	coordinatorIsDeaf := n.since(n.deafAt) < VoterSilence
	hasHead := n.self.Head != 0 && n.role != leading && n.backup != n.self
	switch {
	case n.flagging && n.staysOnRoute():
		n.flagOnRoute()
	case n.flagging:
		n.flagDownTheRoster()
		n.standIfWanted()
	case coordinatorIsDeaf:
		n.report.forward = true
		for _, r := range n.topOfRoster() {
			if r.Member != n.coordinator {
				n.send(r.Member, &n.report)
			}
		}
		n.send(n.coordinator, &n.report)
	case hasHead:
		n.reportToHead()
	case len(n.batch.reports) > 0:
		// Ours goes in the batch, since each datagram costs its receiver an acknowledgement.
		n.batch.reports = append(n.batch.reports, forwarded{n.cfg.Self, n.report})
		n.send(n.self.Deputy, &n.report)
	default:
		data := n.encode(&n.report)
		n.post(n.coordinator, Control, data)
		n.post(backup, Control, data)
		n.post(n.self.Deputy, Control, data)
		if n.coordinator == 0 && n.votedFor != backup {
			n.post(n.votedFor, Control, data)
		}
	}
}

func (n *Node) reportToHead() {
	n.send(cmp.Or(n.self.Deputy, n.backup.member()), &n.report)
	n.report.forward = true
	n.send(n.self.Head, &n.report)
	// No frame has come from our head, so also report to the next peer up.
	if n.self.Head != n.coordinator && n.since(n.headAt) > n.detector.patience() {
		n.send(cmp.Or(n.self.Deputy, n.coordinator), &n.report)
	}
}

// unlogged returns the inputs that the coordinator is not known to hold, as many
// as fit a datagram. If a new epoch loses some, matched falls back and they return.
func (n *Node) unlogged() []Input {
	inputs := n.self.inbox
	for t := n.log.applied + 1; t <= n.matched && len(inputs) > 0; t++ {
		for _, in := range n.log.at(t).Inputs {
			if in.Member == n.cfg.Self && len(inputs) > 0 && in.Seq == inputs[0].Seq {
				inputs = inputs[1:]
			}
		}
	}
	return fitDatagram(inputs)
}

func fitDatagram(inputs []Input) []Input {
	space := MaxFrameBytes
	for i := range inputs {
		space -= len(inputs[i].Data) + pendingOverhead
		if space < 0 {
			return inputs[:i]
		}
	}
	return inputs
}

func (n *Node) fillReport() {
	n.report = report{epoch: n.epoch, held: n.matched, gap: n.gap()}
	// No frame can take inputs until a long stall ends, and in a narrow room they would crowd out the repairs that end it.
	const stalledEvery = 8
	crowded := n.grouped && n.bytesPerTick > 0 && n.since(n.appliedAt) > window*tick
	if !crowded || takesTurn(n.cfg.Self, n.reportTick, stalledEvery) {
		n.report.inputs = n.unlogged()
	}
}

// onReport handles a report that came straight from its member.
func (n *Node) onReport(r *remote, m *report) {
	n.takeReport(r, m)
	// The answer to a poll says nothing of where its sender wants its frames from.
	if answersPoll := m.flag && !m.forward; answersPoll && r.Head != 0 {
		n.takeFlag(r, m, m.choice == n.cfg.Self)
		return
	}
	r.direct, r.wantsHelp = n.now.Ran, m.forward
	serving := n.role == leading
	if m.forward && !serving && n.canForward(r) {
		serving, r.helped = true, n.now.Ran
		n.addToBatch(r, m)
	}
	inEpoch := m.epoch == n.epoch
	// Frames that name no maker would make their sender pass for the coordinator.
	hasFrames := serving && inEpoch && n.coordinator != 0
	canResend := m.ask && hasFrames && n.matched > r.held
	if m.flag || !inEpoch || m.ask && !canResend {
		n.answer(r)
	}
	switch {
	case hasFrames && m.gap > 0:
		n.repair(r, official, r.held, min(m.held+m.gap, n.matched))
	case canResend:
		n.sendNewest(r, Repeat, &frameCache{})
	case m.flag && m.confirmed < n.log.applied:
		n.repair(r, settled, m.confirmed, n.log.applied)
	}
	leftToUs := m.flag && m.choice == 0 && n.choice() == n.cfg.Self
	n.takeFlag(r, m, m.choice == n.cfg.Self || leftToUs)
}

// takeReport keeps a report's inputs and counts its acknowledgement.
func (n *Node) takeReport(r *remote, m *report) {
	n.enter(m.epoch)
	r.reported = n.now.Ran
	if !m.ask {
		r.punctuality.reports++
	}
	n.keepInputs(r, m.inputs)
	// In another epoch the same tick may name a different frame.
	inEpoch := m.epoch == n.epoch
	possible := n.role != leading || m.held <= n.log.last()
	// Reports can overtake one another.
	if inEpoch && possible && m.held > r.held {
		r.held = m.held
		if n.role == leading {
			n.confirmHeld()
		}
	}
}

func (n *Node) keepInputs(r *remote, inputs []Input) {
	if r.keep(inputs, TickAt(n.now.Room+2*maxLead)) && r.Direct {
		n.work.Foreseen = true
	}
}
