package transport

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestBacklogTakesABurstOnlyOnAFreePath(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, p := &backlog{}, &path{work: make(chan struct{}, 1)}
		fill := func() (taken int) {
			for free, _ := b.room(p); free; free, _ = b.room(p) {
				b.add()
				taken++
			}
			return taken
		}
		const longestProbe = 14
		burst := fill()
		if burst < longestProbe {
			t.Fatalf("a free path took %d", burst)
		}
		time.Sleep(2 * backedUpAfter)
		for range burst {
			b.remove()
		}
		if woken, taken := len(p.work) > 0, fill(); !woken || taken != 1 {
			t.Fatalf("after a wait: woken %v, took %d", woken, taken)
		}
		b.remove()
		time.Sleep(backedUpFor)
		if taken := fill(); taken != burst {
			t.Errorf("a path that is free again took %d", taken)
		}
	})
}
