// Package uplink keeps one estimate of what a peer can send, and decides what
// to drop when that is short. It is pure.
package uplink

import (
	"cmp"
	"time"
)

// Class orders what is sent, the most urgent first. The first four are those of failover.Urgency.
type Class uint8

const (
	// Control is acknowledgements, flags, votes and pings.
	Control Class = iota
	// Newest is a tick's frame.
	Newest
	// Repeat is repeats and repairs.
	Repeat
	// Early is direct inputs.
	Early
	// Live is the bytes of live objects.
	Live
	// Bulk is snapshots and modules.
	Bulk
)

const (
	// HeaderBytes is what a datagram costs besides its payload: IPv4, UDP and the seal.
	HeaderBytes = 46
	// Plenty stands for an uplink in which a probe found no limit, in kbit/s.
	Plenty = 10_000
	// leastKbps bounds an estimate, since no room works on less.
	leastKbps = 64
	// sureShare is the part of the uplink that repairs, objects and bulk each get however busy it is.
	sureShare = 5
	// bulkHeadroom is the part of a chunk's time that the uplink is left idle after it,
	// so that an estimate which is a little high builds no queue.
	bulkHeadroom = 10
)

// longestWait is how long a packet of each class may expect to queue and still be sent.
// Bulk may follow a few small packets: where timers are coarse, those go out at every waking.
var longestWait = [...]time.Duration{
	Control: 400 * time.Millisecond, Newest: 250 * time.Millisecond, Repeat: 60 * time.Millisecond,
	Early: 20 * time.Millisecond, Live: 5 * time.Millisecond, Bulk: 4 * time.Millisecond,
}

// A Budget models the uplink as a queue that drains at the estimate.
type Budget struct {
	// CapKbps, unless 0, is the most that the user or the interface allows.
	CapKbps int

	limitKbps int // measured, or 0 if no limit has been found
	probed    bool
	sent      int64         // bytes on the wire so far
	drainedAt time.Duration // when all that has been sent will have left
	bulkAt    time.Duration // the end of the pause after a chunk
	// shareAt is, by class, when its sure share is next free.
	shareAt [Bulk + 1]time.Duration

	load  load
	queue queueWatch
	probe probe
}

// Kbps returns the estimate, or 0 if nothing limits it.
func (b *Budget) Kbps() int {
	if b.CapKbps == 0 || b.limitKbps == 0 {
		return b.CapKbps + b.limitKbps
	}
	return min(b.CapKbps, b.limitKbps)
}

// Rated returns what to tell the rank table, or 0 while that is unknown.
func (b *Budget) Rated() int {
	if b.probed {
		return cmp.Or(b.Kbps(), Plenty)
	}
	return b.Kbps()
}

func (b *Budget) timeToSend(bytes int) time.Duration {
	return time.Duration(bytes) * 8 * time.Millisecond / time.Duration(b.Kbps())
}

// Wait returns how long until a packet of a class could be sent.
func (b *Budget) Wait(now time.Duration, class Class) time.Duration {
	// Play is held back only by a limit that was measured, never by one that was stated.
	if b.Kbps() == 0 || class <= Newest && b.limitKbps == 0 {
		return 0
	}
	wait := b.drainedAt - now - longestWait[class]
	if class == Bulk {
		wait = max(wait, b.bulkAt-now)
	}
	if class == Repeat || class >= Live {
		wait = min(wait, b.shareAt[class]-now)
	}
	return max(wait, 0)
}

// WaitForChunk is Wait for bulk, given how long until play next sends. A chunk
// that would hold that up for most of its own length goes after it instead.
func (b *Budget) WaitForChunk(now, untilPlay time.Duration) time.Duration {
	const chunkBytes = 1100
	wait := b.Wait(now, Bulk)
	if wait == 0 && b.Kbps() != 0 && untilPlay < min(b.timeToSend(chunkBytes)/2, 10*time.Millisecond) {
		return untilPlay + time.Microsecond
	}
	return wait
}

// Take reports whether to send a packet, and if so charges for it. What is
// refused should be dropped, since it would be stale by the time it left.
func (b *Budget) Take(now time.Duration, class Class, size int) bool {
	if b.Wait(now, class) > 0 || class == Early && b.queue.standing(now) {
		return false
	}
	if b.Kbps() != 0 {
		b.shareAt[class] = now + sureShare*b.timeToSend(size+HeaderBytes)
	}
	if b.charge(now, size+HeaderBytes); class <= Repeat {
		b.load.add(now, size+HeaderBytes)
	}
	if class == Bulk && b.Kbps() != 0 {
		b.bulkAt = b.drainedAt + b.timeToSend(size)/bulkHeadroom
	}
	return true
}

func (b *Budget) charge(now time.Duration, bytes int) {
	b.sent += int64(bytes)
	if b.Kbps() == 0 {
		return
	}
	// A stated limit that is exceeded all the time must not run up a debt for ever.
	mostBacklog := longestWait[Control]
	if b.limitKbps == 0 {
		mostBacklog = longestWait[Newest] / 2
	}
	b.drainedAt = min(max(b.drainedAt, now), now+mostBacklog) + b.timeToSend(bytes)
}

// Sent returns the bytes charged so far, for a later Sample.
func (b *Budget) Sent() int64 { return b.sent }
