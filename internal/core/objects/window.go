package objects

import (
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/uplink"
)

const (
	leastWindow = packetBytes / 2
	mostWindow  = 32 * packetBytes
	// mostQueueing is how much objects may add to a round trip.
	mostQueueing = 30 * time.Millisecond
	// reordering is how many later packets must be acknowledged for one to count as lost.
	reordering = 3
	// unknownRoundTrip is assumed until one has been measured.
	unknownRoundTrip = 100 * time.Millisecond
)

// A flight is a packet that has not been acknowledged.
type flight struct {
	number     uint64
	sentAt     time.Duration
	bytes      int
	deliveries []delivery
}

// A window bounds the bytes on their way over one link. The uplink's budget
// cannot: it knows nothing before its probe, nor of a slow receiver. The window
// narrows when round trips grow, and not on loss, since a lossy link is not a full one.
type window struct {
	size, used int
	flights    []flight
	numbered   uint64

	path       uplink.Path
	queueing   [4]time.Duration // the latest samples
	samples    int
	roundTrip  time.Duration
	narrowedAt time.Duration
	filled     bool // since it last narrowed or was idle
	timeouts   int  // in a row
}

func (w *window) open() bool { return w.used < w.size }

func (w *window) launch(now time.Duration, bytes int, deliveries []delivery) {
	w.numbered++
	w.flights = append(w.flights, flight{w.numbered, now, bytes, deliveries})
	w.used += bytes
	w.filled = w.filled || !w.open()
}

// acknowledge calls landed for each packet that has arrived or is lost.
func (w *window) acknowledge(now time.Duration, a acks, landed func(f flight, arrived bool)) {
	w.flights = slices.DeleteFunc(w.flights, func(f flight) bool {
		arrived := a.has(f.number)
		if !arrived && f.number+reordering > a.newest {
			return false
		}
		if w.used -= f.bytes; arrived {
			w.measure(now, f)
		}
		landed(f, arrived)
		return true
	})
	w.filled = w.filled && w.used > 0
}

func (w *window) measure(now time.Duration, f flight) {
	if w.samples == 0 {
		w.roundTrip = now - f.sentAt
	}
	w.roundTrip += (now - f.sentAt - w.roundTrip) / 8
	w.queueing[w.samples%len(w.queueing)] = w.path.Queueing(f.sentAt, now, now)
	w.samples, w.timeouts = w.samples+1, 0
	switch queueing := slices.Min(w.queueing[:]); {
	case queueing > mostQueueing && f.sentAt > w.narrowedAt:
		w.size, w.narrowedAt, w.filled = max(w.size*2/3, leastWindow), now, false
	case w.filled && queueing < mostQueueing/2:
		w.size = min(w.size+f.bytes/2, mostWindow)
	}
}

// expire gives up on overdue packets, and returns how long until the next would be.
func (w *window) expire(now time.Duration, landed func(f flight, arrived bool)) time.Duration {
	patience := min((2*w.roundTrip+2*ackDelay)<<min(w.timeouts, 8), 2*time.Second)
	overdue := 0
	for ; overdue < len(w.flights) && now-w.flights[overdue].sentAt >= patience; overdue++ {
		w.used -= w.flights[overdue].bytes
		landed(w.flights[overdue], false)
	}
	if w.flights = slices.Delete(w.flights, 0, overdue); overdue > 0 {
		if w.timeouts++; w.timeouts > 2 {
			w.size = leastWindow
		}
	}
	if len(w.flights) == 0 {
		return tick
	}
	return w.flights[0].sentAt + patience - now
}
