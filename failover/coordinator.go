package failover

import "time"

// coordinating is the state of the leading role.
type coordinating struct {
	sentTick Tick // the tick that was due at the last broadcast
	announce bool // the epoch's first confirmation should not wait for a tick
	// busyTick is that of the last frame with anything in it. resting: the last broadcast said that the next may skip a tick.
	busyTick Tick
	resting  bool
	heldBack Tick // frames made since that broadcast
	// urgent: the frame that takes the last of this node's inputs should be acknowledged at once.
	urgent bool
	// lacking is how many more acknowledgements, at least, the next confirmation needs.
	lacking int
	// idleFrom and idleThrough bound the ticks of a stall that lasted too long to count as play.
	idleFrom, idleThrough Tick
}

// becomeCoordinator starts this node's epoch, and tells the others.
func (n *Node) becomeCoordinator() {
	n.takeCharge()
	n.voidStalePlay()
	shownThrough := n.log.last()
	for n.early.find(shownThrough+1) != nil && shownThrough+1 != n.idleFrom {
		shownThrough++
	}
	n.appendDue()
	// Members have fallen back to what they confirmed, which is about what we did.
	const fallback = 4
	n.fillFrames(official, max(n.log.base, n.log.applied-min(n.log.applied, fallback)), n.matched, 0, maxRepairBytes)
	data := n.encode(&n.frames)
	// An echo costs a round trip where it fails, so it is used only where bytes are short.
	if len(data) > n.frameBytes {
		n.echoed, n.frames.echoThrough = shownThrough, shownThrough
		data = n.encode(&n.frames)
	}
	for _, r := range n.ranked {
		if _, served := n.delivery.Down(Carrier{n}, r.Member, OwnFrame); served {
			n.post(r.Member, Control, data)
		}
	}
}

// Expedite has a coordinator's waiting inputs confirmed a round trip after their
// frame, and not with the next tick's reports. It costs a report from every voter.
func (n *Node) Expedite() { n.urgent = n.role == leading }

// Rush moves a coordinator's waiting inputs up to its next frame. The backup's spare frame may lack them, which costs a rollback.
func (n *Node) Rush() {
	for i := range n.self.inbox {
		if in, next := &n.self.inbox[i], n.log.last()+1; in.Tick > next && n.role == leading {
			in.Tick, in.Lag = next, in.Lag-min(in.Lag, uint32((in.Tick-next).Due()/time.Millisecond))
		}
	}
}

// Announce has a coordinator tell its members what is confirmed now, and not with the next frame.
func (n *Node) Announce() { n.announce = n.role == leading }

func (n *Node) takeCharge() {
	n.role, n.coordinator, n.flagging = leading, n.cfg.Self, false
	n.election, n.coordinating = election{}, coordinating{sentTick: TickAt(n.now.Room)}
	n.matched = n.log.last()
	n.chooseBackup()
	for _, r := range n.ranked {
		r.punctuality = punctuality{}
		if r.Member == n.deposed {
			continue
		}
		r.reported = n.now.Ran
		if n.delivery.Via(r.Member) == 0 {
			r.direct = n.now.Ran
		}
	}
}

// voidStalePlay makes idle the ticks that were played, or are due, long after
// the last confirmation. To confirm them would be to confirm seconds of play
// against opponents who could not answer.
func (n *Node) voidStalePlay() {
	if last := n.log.confirmed + staleTicks; TickAt(n.now.Room) > last {
		n.idleFrom, n.idleThrough = last+1, TickAt(n.now.Room)
	}
}

func (n *Node) makeFrames() time.Duration {
	due := TickAt(n.now.Room)
	if made := n.appendDue(); made > 0 || due > n.sentTick || n.announce {
		n.broadcast(due, made)
	}
	if n.log.last() < due && !n.windowFull() {
		return 0
	}
	return (due + 1).Due() - n.now.Room
}

func (n *Node) windowFull() bool { return n.log.last()-n.log.confirmed >= window }

// appendDue logs the frames whose time has come, and returns how many.
func (n *Node) appendDue() Tick {
	due, before := TickAt(n.now.Room), n.log.last()
	for n.log.last() < due && n.log.last()-before < window {
		toggle := n.nextToggle()
		// A frame that might end a stall gets past the window.
		opensEpoch := n.log.end().epoch != n.epoch
		mendsMajority := toggle != 0 && n.log.last()-n.log.confirmed < 2*window
		if n.windowFull() && !opensEpoch && !mendsMajority {
			n.voidStalePlay()
			break
		}
		next := n.log.last() + 1
		inStall := next >= n.idleFrom && next <= n.idleThrough
		// This process stood still. The game resumes where it stopped, and does not fast-forward.
		overslept := due-next >= staleTicks && n.early.find(next) == nil
		n.appendFrame(toggle, inStall || overslept)
	}
	return n.log.last() - before
}

// appendFrame logs the next frame. A spare frame for its tick is already on
// screens, so that is what is proposed, if there is one.
func (n *Node) appendFrame(toggle Member, idle bool) {
	f := Frame{Tick: n.log.last() + 1, Epoch: n.epoch, Toggle: toggle, Idle: idle}
	if shown := n.early.find(f.Tick); shown != nil && !idle {
		f.Inputs, f.Idle = shown.Inputs, shown.Idle
	} else {
		if !idle || n.endsBurst(f.Tick) {
			f.Inputs = n.gather(f.Tick)
		}
		n.show(&f, n.cfg.Self)
	}
	if n.log.end().epoch != n.epoch {
		f.Leader = n.cfg.Self
	}
	if len(f.Inputs) > 0 || f.Toggle != 0 || f.Leader != 0 {
		n.busyTick = f.Tick
	}
	n.log.append(f)
	n.matched = f.Tick
	n.early.dropThrough(f.Tick)
	n.confirmHeld()
}

// endsBurst reports whether a frame is the last that can be logged for now. After a stall
// a whole window of idle frames leaves at once, and only its last takes inputs. If all
// did, members would need a window's time to receive them, and would flag meanwhile.
func (n *Node) endsBurst(t Tick) bool { return t >= TickAt(n.now.Room) || t >= n.log.confirmed+window }

// noteAcknowledgement counts the voters only when that could confirm, since counting at every report costs their square.
func (n *Node) noteAcknowledgement(held Tick) {
	if held <= n.log.confirmed {
		return
	}
	if n.lacking--; n.lacking <= 0 {
		n.confirmHeld()
	}
}

// confirmHeld confirms what a majority holds.
func (n *Node) confirmHeld() {
	for t := n.log.confirmed + 1; t <= n.log.last(); t++ {
		n.lacking = n.log.voters.quorum() - n.log.voters.count(func(m Member) bool {
			r := n.remotes[m]
			return m == n.cfg.Self || r != nil && r.held >= t
		})
		if n.lacking > 0 {
			return
		}
		// Counting proves nothing about a frame of an earlier epoch (Raft, figure
		// 3.7). Those are confirmed with the first of this one.
		if ownEpoch := n.log.epochAt(t) == n.epoch; ownEpoch {
			n.announce = n.announce || n.log.epochAt(n.log.confirmed) != n.epoch
			n.log.confirmed = t
		}
	}
}

func (n *Node) broadcast(due, made Tick) {
	// A silent member is called slowly, so that stale packets do not pile up on a dead path.
	const callEvery = 8
	onTick := due > n.sentTick
	n.sentTick, n.announce = due, false
	if n.skipsTick(made) {
		for _, r := range n.ranked {
			r.punctuality.tick(n.farBehind(r))
		}
		return
	}
	made, n.heldBack, n.resting = made+n.heldBack, 0, n.mayRest()
	urges := n.urgent && made > 0 && len(n.unlogged()) == 0
	n.urgent = n.urgent && !urges
	cache := frameCache{fresh: made, urges: urges || n.brisk && made > 0, echo: made == 0 && n.windowFull() && n.pace.RepairBytes > 0}
	for _, r := range n.ranked {
		switch urgency, served := n.delivery.Down(Carrier{n}, r.Member, OwnFrame); {
		case r == n.self:
			continue
		case served:
			n.sendNewest(r, urgency, &cache)
		case onTick && n.since(r.reported) > VoterSilence && takesTurn(r.Member, due, callEvery):
			n.answer(r)
		}
		if onTick {
			r.punctuality.tick(n.farBehind(r))
		}
	}
	if onTick {
		n.handOverIfOutranked()
	}
}

// mayRest reports whether all that has happened was confirmed a while ago.
func (n *Node) mayRest() bool {
	const calm = 12
	return n.restful && n.log.applied > n.busyTick+calm && n.log.last()-n.log.applied < calm
}

// skipsTick holds a frame back for the next, if members have been told to expect that.
func (n *Node) skipsTick(made Tick) bool {
	skips := n.resting && made == 1 && n.heldBack == 0 && n.mayRest()
	if skips {
		n.heldBack = made
	}
	return skips
}

// farBehind reports whether a member's acknowledgements are much older than its
// path explains, as when they wait in a queue, while a majority's are not.
func (n *Node) farBehind(r *remote) bool {
	const allowance = 5
	return r.held > 0 && r.held+TickAt(r.shortest)+allowance < n.log.confirmed && n.delivery.Via(r.Member) == 0
}

func (n *Node) handOverIfOutranked() {
	best := n.ranked[0]
	settledVoters := n.steady() && n.log.pendingToggle() == 0
	if best != n.self && settledVoters && n.log.voters.has(best.Member) && n.caughtUp(best) {
		n.send(best.Member, &handover{epoch: n.epoch})
	}
}
