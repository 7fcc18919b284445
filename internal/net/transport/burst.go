package transport

import (
	"time"

	"golang.org/x/time/rate"
)

const (
	// A burst is at least burstPackets, each within burstGap of the last, as a crowd's reports are.
	burstPackets, burstGap = 8, 600 * time.Microsecond
	// napTime is how long the reader lets a burst gather. Naps take a tenth of its time at most.
	napTime       = 300 * time.Microsecond
	napsAtOneTime = 16
)

// A burstWatch decides when a reader should nap, since waking for each packet costs more than handling it.
type burstWatch struct {
	readAt  time.Time
	packets int
	naps    *rate.Limiter
}

func newBurstWatch() burstWatch {
	return burstWatch{naps: rate.NewLimiter(rate.Every(10*napTime), napsAtOneTime)}
}

// note takes a read, and reports whether to nap once its packets are handled.
func (w *burstWatch) note(now time.Time, packets int, moreWait bool) bool {
	if now.Sub(w.readAt) > burstGap {
		w.packets = 0
	}
	w.readAt, w.packets = now, w.packets+packets
	return w.packets >= burstPackets && !moreWait && w.naps.AllowN(now, 1)
}
