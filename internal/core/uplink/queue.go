package uplink

import "time"

const (
	// standingQueue is the wait on the way out that counts as a full uplink.
	standingQueue = 60 * time.Millisecond
	// sampleLife is how long a sample says anything about the present.
	sampleLife = 3 * time.Second
	// baseLife is how long a path's least delay is remembered, at least.
	baseLife = 30 * time.Second
)

// A Path separates the time that packets to one peer queue on the way out from the rest of their trip.
type Path struct {
	outward, roundTrip leastSeen
}

// leastSeen is a minimum that forgets, since routes change and clocks drift.
type leastSeen struct {
	current, previous time.Duration
	since             time.Duration
	known             bool
}

// excess adds a value, and returns how far it is over the least.
func (l *leastSeen) excess(now, value time.Duration) time.Duration {
	if !l.known {
		*l = leastSeen{value, value, now, true}
	}
	if now-l.since > baseLife {
		l.previous, l.current, l.since = l.current, value, now
	}
	l.current = min(l.current, value)
	return value - min(l.current, l.previous)
}

// Queueing takes a ping's times and returns how long it queued on the way out.
// arrived is on the receiver's clock, whose offset cancels out. A jump of that
// clock does not show in the round trip, so the lesser of the two is believed.
func (p *Path) Queueing(sent, arrived, now time.Duration) time.Duration {
	return min(p.outward.excess(now, arrived-sent), p.roundTrip.excess(now, now-sent))
}

// A Sample is how long one packet queued on the way out.
type Sample struct {
	SentAt   time.Duration
	Sent     int64 // Budget.Sent at that time
	Queueing time.Duration
}

// queueWatch holds the latest samples, oldest first. They are of several paths,
// so what they have in common is this peer's own uplink.
type queueWatch [4]Sample

func (q *queueWatch) standing(now time.Duration) bool { return q.atLeast(now, standingQueue) }

func (q *queueWatch) atLeast(now, queueing time.Duration) bool {
	for _, s := range q {
		if s.Queueing < queueing {
			return false
		}
	}
	return now-q[len(q)-1].SentAt < sampleLife
}

// drainKbps returns the rate at which a growing queue was being served, or 0.
// One that merely stands may be a longer route, and says nothing of the rate.
func (q *queueWatch) drainKbps() int {
	for i := 1; i < len(q); i++ {
		if q[i].Queueing <= q[i-1].Queueing {
			return 0
		}
	}
	first, last := q[0], q[len(q)-1]
	growth := last.Queueing - first.Queueing
	if growth < 2*standingQueue {
		return 0
	}
	return max(int((last.Sent-first.Sent)*8/int64((last.SentAt-first.SentAt+growth)/time.Millisecond)), leastKbps)
}

// Observe takes a sample, and lowers the estimate if the uplink is falling behind.
func (b *Budget) Observe(now time.Duration, s Sample) {
	if s.SentAt <= b.queue[len(b.queue)-1].SentAt {
		return
	}
	copy(b.queue[:], b.queue[1:])
	b.queue[len(b.queue)-1] = s
	if !b.queue.standing(now) {
		return
	}
	if kbps := b.queue.drainKbps(); kbps != 0 {
		b.limitKbps = kbps
		b.probe = probe{dueAt: now + time.Second} // It shows when the uplink is free again.
	}
}

// Congested reports whether all that this peer sends is waiting in a queue, whoever has filled it.
func (b *Budget) Congested(now time.Duration) bool { return b.queue.standing(now) }

// Choked reports whether that queue is longer than any frame is worth waiting.
func (b *Budget) Choked(now time.Duration) bool { return b.queue.atLeast(now, longestWait[Newest]) }
