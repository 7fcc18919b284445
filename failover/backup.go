package failover

import (
	"slices"
	"time"
)

// makeSpares sends spare frames, if that falls to this node.
func (n *Node) makeSpares() time.Duration {
	var wait time.Duration
	catchUp := Tick(repeats + 1)
	switch {
	case n.isLastResort():
		catchUp = MaxSpares // A fork must find every tick as screens have shown it.
	case n.succeeding: // Under any strategy, so that a planned handover costs no frame.
	case n.backup != n.self:
		return tick
	case n.strategy == Standby:
		wait = n.detector.usualDelay()
	}
	due := TickAt(n.now.Room - wait)
	n.spareTick = max(n.spareTick, due-min(due, catchUp), n.log.applied)
	for n.spareTick < min(due, n.log.applied+MaxSpares) {
		n.spareTick++
		logged := n.role == leading && n.spareTick <= n.log.last()
		cameInTime := wait > 0 && n.spareTick <= n.newest
		if !logged && !cameInTime {
			urgency := Newest
			if n.spareTick+repeats < due {
				urgency = Repeat
			}
			n.sendSpare(n.spareTick, urgency)
		}
	}
	return (due + 1).Due() + wait - n.now.Room
}

// isLastResort reports whether no election is coming, and this node is the
// best-ranked that is left. It then keeps screens moving until the room
// reunites or the driver calls Fork.
func (n *Node) isLastResort() bool {
	if n.role == leading {
		return n.log.last()-n.log.confirmed >= window
	}
	if !n.flagging || n.stalled() < staleTicks*tick {
		return false
	}
	best := slices.IndexFunc(n.ranked, func(r *remote) bool { return r == n.self || n.since(r.heard) < staleTicks/2*tick })
	return best >= 0 && n.ranked[best] == n.self
}

func (n *Node) sendSpare(t Tick, urgency Urgency) {
	f := Frame{Tick: t, Epoch: n.epoch}
	if known := n.Frame(t); known != nil {
		f.Inputs = known.Inputs
	} else {
		f.Inputs = n.gather(t)
		n.early.put(earlyFrame{Frame: f})
		n.arrived(t, n.cfg.Self)
	}
	n.frames = frames{source: spare, epoch: n.epoch, confirmed: n.log.applied, run: append(n.spareRun[:0], f)}
	n.postSpare(OwnSpare, urgency)
}

func (n *Node) postSpare(kind Passing, urgency Urgency) {
	var data []byte
	for _, r := range n.ranked {
		_, listens := n.delivery.Down(Carrier{n}, r.Member, kind)
		// Nobody reports yet to a successor that was no backup.
		listens = listens || kind == OwnSpare && n.succeeding && n.delivery.Via(r.Member) == 0
		if listens && r.Member != n.coordinator {
			if data == nil {
				data = n.encode(&n.frames)
			}
			n.post(r.Member, urgency, data)
		}
	}
}

// onSpare shows a spare frame, of whatever epoch: it binds no one.
func (n *Node) onSpare(from *remote, maker Member, m *frames) {
	trusted := from == n.backup || n.delivery.Trusts(from.Member, n.cfg.Self) || n.flagging
	if n.role == leading || !trusted {
		return
	}
	if r := n.remotes[maker]; r != nil {
		r.spared = n.now.Ran
	}
	for _, f := range m.run {
		if f.Tick > n.log.last() && f.Tick <= n.log.last()+maxEarly && n.early.find(f.Tick) == nil {
			n.show(&f, maker)
			n.early.put(earlyFrame{Frame: f})
		}
	}
	if m.maker == 0 && m.epoch <= n.epoch {
		n.frames = frames{source: spare, epoch: n.epoch, maker: maker, confirmed: n.log.applied, run: m.run}
		n.postSpare(PassedSpare, Newest)
	}
}

// Fork gives up on a majority: this node goes on as the only voter, in the next
// epoch, and first proposes every frame that its screen has shown. What it
// confirms from now on may differ from what the others do, so the driver must
// keep the two apart, as by a new prefix. It returns the room time to go on from.
func (n *Node) Fork(now Now, prefix []byte) time.Duration {
	n.now, n.prefix = now, prefix
	n.enter(n.epoch + 1)
	n.dropFrom(n.log.applied + 1)
	n.log.confirmed = n.log.applied
	n.log.voters, n.log.appliedVoters = voterSet{n.cfg.Self}, voterSet{n.cfg.Self}
	n.now.Room = min(now.Room, (n.log.applied + MaxSpares).Due())
	n.liveAt = now.Ran
	for _, r := range n.ranked {
		if r != n.self {
			r.inbox = nil // They join the fork afresh, and may number their inputs anew.
		}
	}
	for i := range n.self.inbox {
		n.self.inbox[i].Tick = min(n.self.inbox[i].Tick, TickAt(n.now.Room)+1)
	}
	n.spareTick, n.reportTick = 0, TickAt(n.now.Room)
	n.takeCharge()
	for n.log.last() < TickAt(n.now.Room) {
		n.appendFrame(0, false)
	}
	return n.now.Room
}
