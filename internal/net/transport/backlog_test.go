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

func TestABackedUpPathDropsWhatIsStale(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := &path{r: &remote{}, backlog: &backlog{}, work: make(chan struct{}, 1)}
		p.r.current = p
		oldestSent := func() time.Duration {
			const now = 10 * time.Second
			for _, age := range []time.Duration{400, 200, 100, 40} {
				p.r.queue.push(now-age*time.Millisecond, []byte{byte(age / 10)})
			}
			defer func() { p.r.queue = datagramQueue{} }()
			return time.Duration(p.nextDatagram(now)[0]) * 10 * time.Millisecond
		}
		if age := oldestSent(); age != 200*time.Millisecond {
			t.Errorf("a free path sent one that was %v old", age)
		}
		p.backlog.add()
		time.Sleep(2 * backedUpAfter)
		p.backlog.remove()
		if age := oldestSent(); age != 40*time.Millisecond {
			t.Errorf("a path that had backed up sent one that was %v old", age)
		}
	})
}
