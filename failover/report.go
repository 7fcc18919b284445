package failover

import "time"

// reporting is the state behind this node's own reports. Its unconfirmed
// inputs wait in its own inbox, like anyone's.
type reporting struct {
	nextSeq    uint32
	reportTick Tick // the last tick reported for
	reportedAt time.Duration
	reportLead time.Duration
	reportNow  bool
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
	if r := n.leader; r != nil {
		oneWay = r.RoundTrip / 2
	}
	if r := n.backup; r != nil && r.RoundTrip/2 <= max(oneWay, r.shortest/2)+tick/2 {
		oneWay = max(oneWay, r.RoundTrip/2)
	}
	if n.flagging || n.delivery.Via(n.cfg.Self) != 0 {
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
		n.delivery.Flush(Carrier{n})
		n.repeatHurried()
		n.pursueVotes()
	}
	return min((n.reportTick+1).Due()-n.reportLead-n.now.Room, heartbeat-n.since(n.reportedAt))
}

func (n *Node) sendReport() {
	n.fillReport()
	if n.flagging {
		n.report.Flag, n.report.Forward, n.report.Choice, n.report.Confirmed = true, true, n.choice(), n.log.confirmed
	}
	switch {
	case n.delivery.Up(Carrier{n}, &n.report):
	case n.flagging:
		n.flagDownTheRoster()
		n.standIfWanted()
	default:
		data, backup := n.encode(&n.report), n.backup.member()
		n.post(n.coordinator, Control, data)
		const restingEvery = 8
		if !n.resting || len(n.report.Inputs) > 0 || n.reportTick%restingEvery == 0 {
			n.post(backup, Control, data)
		}
		if n.coordinator == 0 && n.votedFor != backup {
			n.post(n.votedFor, Control, data)
		}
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
		space -= inputs[i].ReportedSize()
		if space < 0 {
			return inputs[:i]
		}
	}
	return inputs
}

func (n *Node) fillReport() {
	n.report = Report{Epoch: n.epoch, Held: n.matched, Gap: n.gap(), Inputs: n.unlogged()}
}

// onReport handles a report that came straight from its member.
func (n *Node) onReport(r *remote, m *Report) {
	n.takeReport(r, m)
	r.direct, r.wantsHelp = n.now.Ran, m.Forward
	serving := n.role == leading || m.Forward && n.delivery.Take(Carrier{n}, r.Member, m)
	r.declined = m.Forward && !serving
	n.serve(r, m, serving)
	leftToUs := m.Flag && m.Choice == 0 && n.choice() == n.cfg.Self
	n.takeFlag(r, m, m.Choice == n.cfg.Self || leftToUs)
}

// serve sends a member the frames that its report shows it to lack, or word of where the room stands.
func (n *Node) serve(r *remote, m *Report, serving bool) {
	inEpoch := m.Epoch == n.epoch
	// Frames that name no maker would make their sender pass for the coordinator.
	hasFrames := serving && inEpoch && n.coordinator != 0
	canResend := m.Ask && hasFrames && n.matched > r.held
	if m.Flag || !inEpoch || m.Ask && !canResend {
		n.answer(r)
	}
	switch {
	case hasFrames && m.Gap > 0:
		n.repair(r, official, r.held, min(m.Held+m.Gap, n.matched))
	case canResend:
		n.sendNewest(r, Repeat, &frameCache{})
	case m.Flag && m.Confirmed < n.log.applied:
		n.repair(r, settled, m.Confirmed, n.log.applied)
	}
}

// takeReport keeps a report's inputs and counts its acknowledgement.
func (n *Node) takeReport(r *remote, m *Report) {
	n.enter(m.Epoch)
	r.reported = n.now.Ran
	if !m.Ask {
		r.punctuality.reports++
	}
	n.keepInputs(r, m.Inputs)
	// In another epoch the same tick may name a different frame.
	inEpoch := m.Epoch == n.epoch
	possible := n.role != leading || m.Held <= n.log.last()
	// Reports can overtake one another.
	if inEpoch && possible && m.Held > r.held {
		r.held = m.Held
		if n.role == leading {
			n.noteAcknowledgement(m.Held)
		}
	}
}

func (n *Node) keepInputs(r *remote, inputs []Input) {
	if r.keep(inputs, TickAt(n.now.Room+2*maxLead)) && r.Direct {
		n.work.Foreseen = true
	}
}
