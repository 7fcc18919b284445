package failover

import (
	"time"

	"github.com/understudy/understudy/internal/core/wire"
)

// idleTicks is how late a frame may be made and still move the game. Past it,
// a room that stalled resumes where it stopped, and does not fast-forward.
const idleTicks = 25

// leading is the coordinator's state.
type leading struct {
	sentTick wire.Tick // the tick that was due at the last broadcast
	announce bool      // the epoch's first confirmation should not wait for a tick
}

// lead starts this node's epoch as coordinator.
func (n *Node) lead() {
	n.coordinator, n.election, n.flagging = n.Self, election{}, false
	n.matched = n.log.last()
	for _, r := range n.ranked {
		if r.Member != n.deposed {
			r.reported = n.now.Ran
		}
		if r.Head == 0 && r.Member != n.deposed {
			r.direct = n.now.Ran
		}
	}
	n.appendDue()
	n.sentTick = wire.TickAt(n.now.Room)
	// Members have fallen back to what they confirmed, which is about what we did.
	n.fillFrames(wire.Official, max(n.log.base, n.log.applied-min(n.log.applied, 4)), n.matched, maxRepairBytes)
	data := n.out.Encode(&n.frames)
	for _, r := range n.ranked {
		if r != n.self && n.served(r) {
			n.out.SendEncoded(r.Member, data)
		}
	}
}

func (n *Node) makeFrames() time.Duration {
	due := wire.TickAt(n.now.Room)
	if made := n.appendDue(); made > 0 || due > n.sentTick || n.announce {
		n.broadcast(due, made)
	}
	if n.log.last() < due && n.log.last()-n.log.confirmed < Window {
		return 0
	}
	return (due + 1).Due() - n.now.Room
}

// appendDue logs the frames whose time has come, and returns how many.
func (n *Node) appendDue() wire.Tick {
	due, before := wire.TickAt(n.now.Room), n.log.last()
	for n.log.last() < due && n.log.last()-before < Window {
		toggle := n.nextToggle()
		// A frame that might end a stall gets past the window.
		rescue := n.log.end().epoch != n.epoch || toggle != 0 && n.log.last()-n.log.confirmed < 2*Window
		if n.log.last()-n.log.confirmed >= Window && !rescue {
			break
		}
		n.appendFrame(toggle, due-n.log.last() > idleTicks)
	}
	return n.log.last() - before
}

// appendFrame logs the next frame. A spare frame for its tick is already on
// screens, so that is what is proposed, if there is one.
func (n *Node) appendFrame(toggle wire.Member, late bool) {
	f := wire.Frame{Tick: n.log.last() + 1, Epoch: n.epoch, Toggle: toggle}
	if spare := n.early.find(f.Tick); spare != nil {
		f.Inputs = spare.Inputs
	} else {
		f.Inputs = n.gather(f.Tick)
		f.Idle = late && len(f.Inputs) == 0
		n.out.Arrivals = append(n.out.Arrivals, Arrival{f.Tick, n.Self})
	}
	if n.log.end().epoch != n.epoch {
		f.Leader = n.Self
	}
	n.log.append(f)
	n.matched = f.Tick
	n.early.dropThrough(f.Tick)
	n.confirmHeld()
}

// gather picks the inputs for a tick. Coordinator and backup pick alike from
// the same reports: members take turns, one input each, until the frame is full.
func (n *Node) gather(t wire.Tick) []wire.Input {
	waiting := false
	for _, r := range n.ranked {
		r.cursor = r.next
		waiting = waiting || len(r.inbox) > 0
	}
	if !waiting {
		return nil
	}
	for earlier := n.log.applied + 1; earlier < t; earlier++ {
		f := n.Speculative(earlier)
		if f == nil {
			continue
		}
		for _, in := range f.Inputs {
			if r := n.remotes[in.Member]; r != nil && in.Seq == r.cursor {
				r.cursor++
			}
		}
	}
	var inputs []wire.Input
	room, first := n.frameBytes, int(t%wire.Tick(len(n.ranked)))
	for took := true; took; {
		took = false
		for i := range n.ranked {
			r := n.ranked[(first+i)%len(n.ranked)]
			// One input always fits, however small a narrow room's frames are.
			if in, ok := r.inputFor(t); ok && (in.Size() <= room || inputs == nil) {
				inputs = append(inputs, in)
				room -= in.Size()
				r.cursor++
				took = true
			}
		}
	}
	return inputs
}

// inputFor returns the input at the cursor, if it has come and its tick has.
func (r *remote) inputFor(t wire.Tick) (wire.Input, bool) {
	for _, p := range r.inbox {
		if p.Seq == r.cursor && p.Tick <= t {
			lag := min(p.Lag+uint32(min(t-p.Tick, Window).Due()/time.Millisecond), wire.MaxLag)
			return wire.Input{Member: r.Member, Seq: p.Seq, Lag: lag, Data: p.Data}, true
		}
		if p.Seq >= r.cursor {
			break
		}
	}
	return wire.Input{}, false
}

// confirmHeld confirms what a majority holds. Counting proves nothing about a
// frame of an earlier epoch (Raft, figure 3.7); those follow from a later one.
func (n *Node) confirmHeld() {
	for t := n.log.confirmed + 1; t <= n.log.last(); t++ {
		held := n.log.voters.majority(func(m wire.Member) bool {
			r := n.remotes[m]
			return m == n.Self || r != nil && r.held >= t
		})
		if !held {
			return
		}
		if n.log.epochAt(t) == n.epoch {
			n.announce = n.announce || n.log.epochAt(n.log.confirmed) != n.epoch
			n.log.confirmed = t
		}
	}
}

func (n *Node) broadcast(due, made wire.Tick) {
	onTick := due > n.sentTick
	n.sentTick, n.announce = due, false
	cache := frameCache{fresh: made}
	for _, r := range n.ranked {
		switch {
		case r == n.self:
		case n.served(r):
			n.sendNewest(r, &cache)
		case onTick && n.since(r.reported) > VoterSilence && (uint32(due)+uint32(r.Member))%8 == 0:
			n.answer(r) // Slowly, so that stale packets do not pile up on a dead path.
		}
	}
	if onTick {
		n.handOverIfOutranked()
	}
}

func (n *Node) handOverIfOutranked() {
	best := n.ranked[0]
	if best != n.self && n.Steady() && n.log.pendingToggle() == 0 && n.log.voters.has(best.Member) && n.caughtUp(best) {
		n.out.Send(best.Member, &wire.Handover{Epoch: n.epoch})
	}
}
