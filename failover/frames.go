package failover

import (
	"slices"
	"time"
)

const (
	// repeats is how many unacknowledged frames ride along with the newest.
	repeats        = 2
	maxRepairBytes = 48 << 10
	// deafAfter is how long a coordinator misses a member's reports before it says so.
	deafAfter = 8 * tick
)

// fillFrames prepares the frames after one tick and up to another, or as many
// of the first as fit.
func (n *Node) fillFrames(source source, after, through, echoThrough Tick, space int) {
	run := n.log.run(after+1, through)
	for i := range run {
		space -= run[i].size(echoThrough)
		if space < 0 && i > 0 || i == maxRun {
			run = run[:i]
			break
		}
	}
	n.frames = frames{source: source, epoch: n.epoch, confirmed: n.log.applied, hash: n.hash, run: run, echoThrough: echoThrough}
	if n.role != leading && source == official {
		n.frames.maker = n.coordinator
	}
}

// frameCache lets members that need the same frames share one encoding.
type frameCache struct {
	fresh Tick // how many frames have never been sent
	echo  bool // all have been, again and again, so their inputs are left out
	urges bool
	after Tick
	deaf  bool
	data  []byte
}

// sendNewest sends one datagram that ends with the newest frame. Repeats ride
// along only while the whole stays within the roster's size for a frame.
func (n *Node) sendNewest(r *remote, urgency Urgency, cache *frameCache) {
	if n.matched == n.log.base {
		return
	}
	after, size := n.matched-1, n.log.at(n.matched).size(n.echoed)
	for after > max(r.held, n.log.base) {
		size += n.log.at(after).size(n.echoed)
		count := n.matched - after + 1
		isFresh := count <= cache.fresh
		mayRepeat := count <= max(cache.fresh, 1)+repeats && size <= n.frameBytes/2+3*frameOverhead
		if size > maxDatagram-framesOverhead || !isFresh && !mayRepeat {
			break
		}
		after--
	}
	deaf := n.role == leading && n.since(r.reported) > deafAfter+r.RoundTrip
	if cache.data == nil || cache.after != after || cache.deaf != deaf {
		n.fillFrames(official, after, n.matched, n.echoed, maxRepairBytes)
		n.frames.deaf, n.frames.rests, n.frames.urges = deaf, n.resting, cache.urges
		if cache.echo {
			n.frames.echoThrough = n.matched
		}
		cache.after, cache.deaf, cache.data = after, deaf, n.encode(&n.frames)
	}
	n.post(r.Member, urgency, cache.data)
}

// repair fills a member's hole, at most once a round trip.
func (n *Node) repair(r *remote, source source, after, through Tick) {
	// A stream does its own resending.
	const streamPatience = 10 * tick
	switch {
	case after >= through:
	case after < n.log.base:
		n.answer(r) // It will see that it needs a snapshot.
	case after >= r.repairedTo || n.now.Ran >= r.repairAt:
		space := maxRepairBytes
		if n.pace.RepairBytes > 0 {
			space = min(max(n.pace.RepairBytes, maxDatagram-framesOverhead), space)
		}
		n.fillFrames(source, after, through, 0, space)
		data := n.encode(&n.frames)
		r.repairedTo, r.repairAt = after+Tick(len(n.frames.run)), n.now.Ran+r.RoundTrip+tick
		if len(data) > maxDatagram {
			r.repairAt += streamPatience
		}
		urgency := Repeat
		if n.stalled() > time.Second {
			urgency, _ = n.delivery.Down(Carrier{n}, r.Member, OwnFrame) // Only repairs can end a stall this long.
		}
		n.post(r.Member, urgency, data)
	}
}

func (n *Node) onFrames(from *remote, m *frames) {
	maker := from.Member
	if m.maker != 0 {
		if !n.delivery.Trusts(from.Member, n.cfg.Self) {
			return
		}
		maker = m.maker
	}
	switch m.source {
	case spare:
		n.onSpare(from, maker, m)
	case settled:
		n.enter(m.epoch)
		n.settle(from.Member, m.run, m.confirmed)
	case official:
		n.onOfficial(from, maker, m)
	}
}

func (n *Node) onOfficial(from *remote, maker Member, m *frames) {
	if m.epoch < n.epoch {
		n.answer(from)
		return
	}
	n.enter(m.epoch)
	n.follow(maker)
	if n.coordinator != maker || n.role == leading || len(m.run) == 0 {
		return
	}
	before, last := n.matched, m.run[len(m.run)-1].Tick
	n.takeOfficial(maker, m)
	if m.confirmed > max(n.told, n.log.confirmed) {
		n.told, n.liveAt = m.confirmed, n.now.Ran // The room lives, even if this node must wait for a repair.
	}
	n.extendLog()
	if m.confirmed > n.work.HashTick {
		n.work.HashTick, n.work.Hash = m.confirmed, m.hash
	}
	if from.Member == maker {
		n.work.Reached = max(n.work.Reached, last)
	}
	if m.deaf {
		n.deafAt = n.now.Ran
	}
	opensEpoch := n.newest == 0
	showsNewHole := last > n.matched && n.newest <= before
	wasRepair := n.matched > before+repeats+1 || n.matched > before && last < n.newest
	n.reportNow = n.reportNow || opensEpoch || showsNewHole || wasRepair || m.urges && n.matched > before && n.log.voters.has(n.cfg.Self)
	n.noteFrame(from, last, n.matched > before, m.rests)
	n.newest = max(n.newest, last)
	if n.matched > before {
		n.passOn(n.matched - before)
	}
}

// passOn sends fresh frames of the coordinator's to those who get them from this node.
func (n *Node) passOn(fresh Tick) {
	cache := frameCache{fresh: fresh}
	for _, r := range n.ranked {
		if urgency, served := n.delivery.Down(Carrier{n}, r.Member, PassedFrame); served {
			n.sendNewest(r, urgency, &cache)
		}
	}
}

// takeOfficial files the frames of a message. An echo of inputs that this node
// was never shown leaves a hole, which a repair fills.
func (n *Node) takeOfficial(maker Member, m *frames) {
	echoes := m.echoes
	for i, f := range m.run {
		wanted := f.Tick > n.matched && f.Tick <= n.log.last()+maxEarly
		if len(echoes) > 0 && echoes[0].index == i {
			shown := n.echoedFrame(f.Tick, echoes[0].digest)
			wanted = wanted && shown != nil
			if wanted {
				f.Inputs, n.echoed = shown.Inputs, max(n.echoed, f.Tick)
			}
			echoes = echoes[1:]
		}
		if wanted {
			n.show(&f, maker)
			n.early.put(earlyFrame{Frame: f, official: true})
			n.extendLog()
		}
	}
}

func (n *Node) echoedFrame(t Tick, digest uint64) *Frame {
	for _, f := range [...]*Frame{n.shown(t), n.Frame(t)} {
		if f != nil && f.digest() == digest {
			return f
		}
	}
	return nil
}

// shown returns the frame that screens last got for a tick, or nil.
func (n *Node) shown(t Tick) *Frame {
	if e := n.early.find(t); e != nil {
		return &e.Frame
	}
	return n.Frame(t)
}

// show notes that screens now have this frame for its tick.
func (n *Node) show(f *Frame, maker Member) {
	if shown := n.shown(f.Tick); shown == nil {
		n.arrived(f.Tick, maker)
	} else if !shown.playsLike(f) {
		n.rollbacks++
	}
}

// extendLog moves official frames into the log for as long as they are unbroken.
func (n *Node) extendLog() {
	for n.matched < n.log.applied+history {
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
func (n *Node) overwrite(f Frame) {
	if f.Tick <= n.log.last() && n.log.epochAt(f.Tick) == f.Epoch {
		return
	}
	n.dropFrom(f.Tick)
	n.log.append(f)
}

// dropFrom cuts the log before a tick. What it held there is still the best guess for screens.
func (n *Node) dropFrom(t Tick) {
	for _, dropped := range slices.Backward(n.log.run(t, n.log.last())) {
		if n.early.find(dropped.Tick) == nil {
			n.early.put(earlyFrame{Frame: dropped})
		}
	}
	n.log.truncate(t - 1)
}

// settle takes frames that another member knows to be confirmed.
func (n *Node) settle(from Member, run []Frame, confirmed Tick) {
	if n.role == leading {
		return
	}
	for _, f := range run {
		if f.Tick == n.log.confirmed+1 && f.Tick <= confirmed && f.Tick <= n.log.applied+maxRun {
			n.show(&f, from)
			n.overwrite(f)
			n.log.confirmed = f.Tick
		}
	}
	n.matched = max(min(n.matched, n.log.last()), n.log.confirmed)
	n.extendLog()
}

// gap returns how many frames after the matched one this node knows that it lacks.
func (n *Node) gap() Tick {
	if n.newest <= n.matched {
		return 0
	}
	for _, e := range n.early {
		if e.official {
			return e.Tick - n.matched - 1
		}
	}
	return n.newest - n.matched
}
