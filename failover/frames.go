package failover

import (
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/wire"
)

const (
	// repeats is how many unacknowledged frames ride along with the newest.
	repeats = 2
	// groupedRepeatBytes stops repeats early in a room short of uplink.
	groupedRepeatBytes = 128
	maxRepairBytes     = 48 << 10
	// framesOverhead bounds a Frames packet less its frames.
	framesOverhead = 40
)

// fillFrames prepares the frames after one tick and up to another, or as many
// of the first as fit.
func (n *Node) fillFrames(source wire.Source, after, through wire.Tick, limit int) {
	run := n.log.run(after+1, through)
	for i := range run {
		if limit -= run[i].Size(); limit < 0 && i > 0 || i == wire.MaxFrames {
			run = run[:i]
			break
		}
	}
	n.frames = wire.Frames{Source: source, Epoch: n.epoch, Confirmed: n.log.applied, Hash: n.hash, Run: run}
	if !n.Leading() && source == wire.Official {
		n.frames.Maker = n.coordinator
	}
}

// frameCache lets members that need the same frames share one encoding.
type frameCache struct {
	fresh wire.Tick // how many frames have never been sent
	after wire.Tick
	deaf  bool
	data  []byte
}

// sendNewest sends one datagram that ends with the newest frame.
func (n *Node) sendNewest(r *remote, cache *frameCache) {
	if n.matched == n.log.base {
		return
	}
	room := wire.MaxDatagram - framesOverhead
	if n.grouped {
		room = groupedRepeatBytes
	}
	after := n.matched - 1
	room -= n.log.at(n.matched).Size()
	for after > max(r.held, n.log.base) && n.matched-after < max(cache.fresh, 1)+repeats {
		if room -= n.log.at(after).Size(); room < 0 {
			break
		}
		after--
	}
	deaf := n.Leading() && n.since(r.reported) > 8*tick+r.rtt
	if cache.data == nil || cache.after != after || cache.deaf != deaf {
		n.fillFrames(wire.Official, after, n.matched, maxRepairBytes)
		n.frames.Deaf = deaf
		cache.after, cache.deaf, cache.data = after, deaf, n.out.Encode(&n.frames)
	}
	n.out.SendEncoded(r.Member, cache.data)
}

// repair fills a member's hole, at most once a round trip.
func (n *Node) repair(r *remote, source wire.Source, after, through wire.Tick) {
	switch {
	case after >= through:
	case after < n.log.base:
		n.answer(r) // It will see that it needs a snapshot.
	case after >= r.repairedTo || n.now.Ran >= r.repairAt:
		n.fillFrames(source, after, through, maxRepairBytes)
		data := n.out.Encode(&n.frames)
		r.repairedTo = after + wire.Tick(len(n.frames.Run))
		r.repairAt = n.now.Ran + r.rtt + tick + n.rounds.Due()
		if len(data) > wire.MaxDatagram {
			r.repairAt += 10 * tick // The stream does its own resending.
		}
		n.out.SendEncoded(r.Member, data)
	}
}

func (n *Node) onFrames(from *remote, m *wire.Frames) {
	maker := from.Member
	if m.Maker != 0 {
		if !n.mayForward(from.Member, n.self) {
			return
		}
		maker = m.Maker
	}
	switch m.Source {
	case wire.Spare:
		n.onSpare(from, maker, m)
	case wire.Settled:
		n.enter(m.Epoch)
		n.settle(from.Member, m.Run, m.Confirmed)
	case wire.Official:
		n.onOfficial(from, maker, m)
	}
}

func (n *Node) onOfficial(from *remote, maker wire.Member, m *wire.Frames) {
	if m.Epoch < n.epoch {
		n.answer(from)
		return
	}
	n.enter(m.Epoch)
	n.follow(maker)
	if n.coordinator != maker || n.Leading() || len(m.Run) == 0 {
		return
	}
	before, last := n.matched, m.Run[len(m.Run)-1].Tick
	for _, f := range m.Run {
		if f.Tick > n.matched && f.Tick <= n.log.last()+maxEarly {
			n.show(&f, maker)
			n.early.put(earlyFrame{Frame: f, official: true})
			n.extendLog()
		}
	}
	n.told = max(n.told, m.Confirmed)
	n.extendLog()
	if m.Confirmed > n.out.Claim.Tick {
		n.out.Claim = Claim{m.Confirmed, m.Hash}
	}
	if m.Deaf {
		n.deafAt = n.now.Ran
	}
	// An epoch's first frames, a new hole and a repair are each answered at once.
	newHole := last > n.matched && n.newest <= before
	n.reportNow = n.reportNow || n.newest == 0 || newHole || n.matched > before+repeats+1
	n.noteFrame(from, last)
	n.newest = max(n.newest, last)
	if n.matched > before {
		n.repeatOfficial()
	}
}

// show notes that screens now have this frame for its tick.
func (n *Node) show(f *wire.Frame, maker wire.Member) {
	shown := n.Speculative(f.Tick)
	if e := n.early.find(f.Tick); e != nil {
		shown = &e.Frame
	}
	if shown == nil {
		n.out.Arrivals = append(n.out.Arrivals, Arrival{f.Tick, maker})
	} else if !shown.SameInputs(f) {
		n.out.Rollbacks++
	}
}

// extendLog moves official frames into the log for as long as they are unbroken.
func (n *Node) extendLog() {
	for n.matched < n.log.applied+History {
		e := n.early.find(n.matched + 1)
		if e == nil || !e.official {
			break
		}
		n.overwrite(e.Frame)
		n.matched++
	}
	n.early.dropThrough(n.matched)
	n.log.confirmed = max(n.log.confirmed, min(n.told, n.matched))
}

// overwrite puts a frame in the log at or before its end. Frames are dropped
// only on a conflict: an acknowledged one may be confirmed without our knowing.
func (n *Node) overwrite(f wire.Frame) {
	if f.Tick <= n.log.last() {
		if n.log.epochAt(f.Tick) == f.Epoch {
			return
		}
		for _, dropped := range slices.Backward(n.log.run(f.Tick+1, n.log.last())) {
			if n.early.find(dropped.Tick) == nil {
				n.early.put(earlyFrame{Frame: dropped}) // Still the best guess for screens.
			}
		}
		n.log.truncate(f.Tick - 1)
	}
	n.log.append(f)
}

// settle takes frames that another member knows to be confirmed.
func (n *Node) settle(from wire.Member, run []wire.Frame, confirmed wire.Tick) {
	if n.Leading() {
		return
	}
	for _, f := range run {
		if f.Tick == n.log.confirmed+1 && f.Tick <= confirmed && f.Tick <= n.log.applied+wire.MaxFrames {
			n.show(&f, from)
			n.overwrite(f)
			n.log.confirmed = f.Tick
		}
	}
	n.matched = max(min(n.matched, n.log.last()), n.log.confirmed)
	n.extendLog()
}

// answer tells a member where the room stands, at most about once a tick.
func (n *Node) answer(r *remote) {
	if since := n.since(r.answered); since < tick/2 || n.narrow && since < 3*tick/2 {
		return
	}
	r.answered = n.now.Ran
	n.out.Send(r.Member, &wire.Status{
		Epoch: n.epoch, Coordinator: n.coordinator, Oldest: n.log.base + 1,
		Live: !n.flagging && n.Stalled() < time.Second,
	})
}

func (n *Node) onStatus(from *remote, m *wire.Status) {
	n.enter(m.Epoch)
	if m.Epoch == n.epoch {
		n.follow(m.Coordinator)
	} else {
		n.answer(from)
	}
	if m.Live && !n.Leading() {
		n.liveAt = n.now.Ran
	}
	if m.Oldest > n.log.confirmed+1 && m.Oldest > n.matched+1 && !n.Leading() {
		n.out.SnapshotFrom = from.Member
	}
}
