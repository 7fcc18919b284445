//go:build linux

package main

import (
	"sync"
	"time"

	"github.com/understudy/understudy/node"
)

// waits are one peer's worst, since its log began.
type waits struct {
	frame, confirm time.Duration
	confirmed      int
	missed         int // ticks whose first frame came over a tick later than is usual
}

// arrivals notes when frames and confirmations reach one peer.
type arrivals struct {
	mu                     sync.Mutex
	waits                  waits
	lastFrame, lastConfirm time.Time
	// tickZero is when tick 0 would have come, by the most punctual frame so far.
	tickZero time.Time
}

func newArrivals() *arrivals {
	return &arrivals{lastFrame: time.Now(), lastConfirm: time.Now()}
}

func (a *arrivals) follow(m member) {
	m.watch(node.KindFrame|node.KindConfirmed, func(e node.Event) {
		if frame, ok := e.(node.Frame); ok {
			a.frame(frame.Tick)
		} else {
			a.confirm()
		}
	})
}

// frame takes a tick's first frame, or with 0 an entry that has no tick.
func (a *arrivals) frame(number uint32) {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	a.waits.frame, a.lastFrame = max(a.waits.frame, now.Sub(a.lastFrame)), now
	if number == 0 {
		return
	}
	zero := now.Add(-time.Duration(number) * tick)
	if a.tickZero.IsZero() || zero.Before(a.tickZero) {
		a.tickZero = zero
	}
	if zero.Sub(a.tickZero) > tick {
		a.waits.missed++
	}
}

func (a *arrivals) confirm() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.waits.confirm, a.lastConfirm = max(a.waits.confirm, time.Since(a.lastConfirm)), time.Now()
	a.waits.confirmed++
}

// begin forgets the waits that have ended.
func (a *arrivals) begin() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.waits = waits{}
}

// worst is over all the logs: the longest waits, the fewest confirmations and all missed ticks.
func worst(logs []*arrivals) (w waits) {
	for i, a := range logs {
		a.mu.Lock()
		w.frame, w.confirm, w.missed = max(w.frame, a.waits.frame, time.Since(a.lastFrame)), max(w.confirm, a.waits.confirm), w.missed+a.waits.missed
		if i == 0 || a.waits.confirmed < w.confirmed {
			w.confirmed = a.waits.confirmed
		}
		a.mu.Unlock()
	}
	return w
}
