package failover

import (
	"cmp"
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/wire"
)

// outgoing is the state behind this node's own reports. Its unconfirmed
// inputs wait in its own inbox, like anyone's.
type outgoing struct {
	nextSeq    uint32
	reportTick wire.Tick // the last tick reported for
	reportedAt time.Duration
	reportNow  bool
	batch      wire.Batch // reports to forward with the next
}

// Submit queues an input for the next tick that a report can reach. It returns
// false if MaxPending inputs are already waiting.
func (n *Node) Submit(now Now, data []byte) bool {
	n.now = now
	if len(n.self.inbox) >= MaxPending {
		return false
	}
	t := n.Horizon()
	lag := min(max(t.Due()-now.Room, 0)/time.Millisecond, wire.MaxLag)
	n.self.inbox = append(n.self.inbox, wire.Pending{Seq: n.nextSeq, Tick: t, Lag: uint32(lag), Data: data})
	n.nextSeq++
	return true
}

// Pending returns this node's unconfirmed inputs. Do not change them.
func (n *Node) Pending() []wire.Pending { return n.self.inbox }

// Horizon returns the tick that an input made now asks for.
func (n *Node) Horizon() wire.Tick { return max(n.reportTick, n.log.applied) + 1 }

// Lead returns how long before its tick a report leaves.
func (n *Node) Lead() time.Duration {
	var farthest time.Duration
	for _, m := range [...]wire.Member{n.coordinator, n.Backup()} {
		if r := n.remotes[m]; r != nil {
			farthest = max(farthest, r.rtt/2)
		}
	}
	if n.flagging || n.self.Head != 0 {
		// The way up is as long as the way down, and the forwarder has a lead too.
		farthest = max(farthest, n.transit+slack)
	}
	return min(farthest+2*n.jitter+slack, Window/2*tick)
}

func (n *Node) reportIfDue() time.Duration {
	lead := n.Lead()
	t := wire.TickAt(n.now.Room + lead)
	// Reports are also heartbeats, so they go on if the lead shrinks.
	if t > n.reportTick || n.reportNow || n.since(n.reportedAt) >= 2*tick {
		n.reportTick, n.reportedAt, n.reportNow = max(t, n.reportTick), n.now.Ran, false
		n.sendReport()
	}
	return min((n.reportTick+1).Due()-lead-n.now.Room, 2*tick-n.since(n.reportedAt))
}

func (n *Node) sendReport() {
	n.fillReport()
	backup := n.Backup()
	switch {
	case n.flagging && n.sheltered():
		n.flagInGroup()
	case n.flagging:
		n.sendFlags()
		n.campaignIfWanted()
	case n.since(n.deafAt) < VoterSilence:
		n.report.Forward = true
		for _, r := range n.ranked[:min(forwarders, len(n.ranked))] {
			if r.Member != n.coordinator {
				n.sendTo(r.Member, &n.report)
			}
		}
		n.sendTo(n.coordinator, &n.report)
	case n.self.Head != 0 && !n.Leading() && backup != n.Self:
		n.sendTo(cmp.Or(n.self.Deputy, backup), &n.report)
		n.report.Forward = true
		n.sendTo(n.self.Head, &n.report)
		if n.self.Head != n.coordinator && n.since(n.headAt) > n.flagAfter() {
			n.sendTo(n.pastHead(), &n.report) // The head is new, or gone.
		}
	case len(n.batch.Reports) > 0:
		// One datagram, since each costs its receiver an acknowledgement.
		n.batch.Reports = append(n.batch.Reports, wire.Forwarded{Member: n.Self, Report: n.report})
		n.sendTo(n.self.Deputy, &n.report)
	default:
		n.sendTo(n.coordinator, &n.report)
		n.sendTo(backup, &n.report)
		n.sendTo(n.self.Deputy, &n.report)
		if n.coordinator == 0 && n.votedFor != backup {
			n.sendTo(n.votedFor, &n.report)
		}
	}
	n.sendBatch(backup)
	n.pursueVotes()
}

func (n *Node) sendTo(m wire.Member, msg wire.Message) {
	if m != 0 && m != n.Self {
		n.out.Send(m, msg)
	}
}

// fillReport leaves out the inputs that the coordinator is known to hold. If
// a new epoch loses them, matched falls back and they are sent again.
func (n *Node) fillReport() {
	inputs := n.self.inbox
	for t := n.log.applied + 1; t <= n.matched && len(inputs) > 0; t++ {
		for _, in := range n.log.at(t).Inputs {
			if in.Member == n.Self && len(inputs) > 0 && in.Seq == inputs[0].Seq {
				inputs = inputs[1:]
			}
		}
	}
	size := 0
	for i := range inputs {
		if size += inputs[i].Size(); size > wire.MaxFrameBytes {
			inputs = inputs[:i]
			break
		}
	}
	n.report = wire.Report{Epoch: n.epoch, Held: n.matched, Gap: n.newest > n.matched, Inputs: inputs}
}

// onReport handles a report that came straight from its member.
func (n *Node) onReport(r *remote, m *wire.Report) {
	if polled := m.Flag && !m.Forward; polled && n.narrow {
		n.takeReport(r, m)
		n.takeFlag(r, m, m.Choice == n.Self)
		return
	}
	r.direct, r.forwarding = n.now.Ran, m.Forward
	n.takeReport(r, m)
	if m.Flag || m.Epoch < n.epoch {
		n.answer(r)
	}
	serving := n.Leading()
	if m.Forward && !serving && n.canForward(r) {
		serving = true
		r.forwardedAt = n.now.Ran
		n.addToBatch(r.Member, m)
	}
	switch {
	case serving && m.Gap && m.Epoch == n.epoch:
		n.repair(r, wire.Official, r.held, n.matched)
	case m.Flag && m.Confirmed < n.log.applied:
		n.repair(r, wire.Settled, m.Confirmed, n.log.applied)
	}
	n.takeFlag(r, m, m.Choice == n.Self || n.narrow && m.Choice == 0)
}

// takeFlag counts a flag toward this node's candidacy, if it is for this node.
func (n *Node) takeFlag(r *remote, m *wire.Report, named bool) {
	r.flagged = never
	if m.Flag && named && m.Epoch == n.epoch {
		r.flagged = n.now.Ran
		n.campaignIfWanted()
	}
}

// takeReport keeps a report's inputs and counts its acknowledgement.
func (n *Node) takeReport(r *remote, m *wire.Report) {
	n.enter(m.Epoch)
	r.reported = n.now.Ran
	for _, in := range m.Inputs {
		if in.Seq < r.next || in.Seq-r.next >= MaxPending {
			continue
		}
		i, found := slices.BinarySearchFunc(r.inbox, in.Seq, func(p wire.Pending, seq uint32) int {
			return cmp.Compare(p.Seq, seq)
		})
		if !found {
			// A wrong clock must not park an input, and all after it, for long.
			in.Tick = min(in.Tick, wire.TickAt(n.now.Room)+Window)
			r.inbox = slices.Insert(r.inbox, i, in)
		}
	}
	if m.Epoch != n.epoch {
		return // In another epoch the same tick may name a different frame.
	}
	if n.Leading() && m.Held > n.log.last() {
		return
	}
	if m.Held > r.held { // Reports can overtake one another.
		r.held = m.Held
		if n.Leading() {
			n.confirmHeld()
		}
	}
}
