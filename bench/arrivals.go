//go:build linux

package main

import (
	"sync"
	"time"

	"github.com/understudy/understudy/internal/live"
)

// waits are one peer's worst, since its log began.
type waits struct {
	frame, confirm time.Duration
	confirmed      int
	missed         int // ticks confirmed with no frame of their own
}

// arrivals notes when frames and confirmations reach one peer.
type arrivals struct {
	mu                     sync.Mutex
	waits                  waits
	lastFrame, lastConfirm time.Time
	framed                 map[uint32]bool
}

func newArrivals() *arrivals {
	return &arrivals{lastFrame: time.Now(), lastConfirm: time.Now(), framed: map[uint32]bool{}}
}

func (a *arrivals) follow(m member) {
	m.watch(live.KindFrame|live.KindConfirmed, func(e live.Event) {
		switch e.Kind {
		case live.KindFrame:
			a.frame(e.Tick)
		case live.KindConfirmed:
			a.confirm(e.Tick)
		}
	})
}

func (a *arrivals) frame(tick uint32) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.waits.frame, a.lastFrame, a.framed[tick] = max(a.waits.frame, time.Since(a.lastFrame)), time.Now(), true
}

func (a *arrivals) confirm(tick uint32) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.waits.confirm, a.lastConfirm = max(a.waits.confirm, time.Since(a.lastConfirm)), time.Now()
	a.waits.confirmed++
	if !a.framed[tick] {
		a.waits.missed++
	}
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
