package memnet

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/understudy/understudy/internal/net/identity"
	"github.com/understudy/understudy/internal/net/transport"
)

// withPair gives a test two ports 10 ms apart. heard lets a second pass, and
// returns what has reached b since it was last called, as "TEXT@TIME".
func withPair(t *testing.T, test func(t *testing.T, a, b *Port, heard func() []string)) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		var got []string
		network, began := Network{Delay: 10 * time.Millisecond}, time.Now()
		open := func() *Port {
			id, err := identity.Open("")
			if err != nil {
				t.Fatal(err)
			}
			p := network.Open(transport.Config{Identity: id, OnDatagram: func(_ string, data []byte) {
				mu.Lock()
				defer mu.Unlock()
				got = append(got, fmt.Sprintf("%s@%v", data, time.Since(began)))
			}})
			t.Cleanup(func() { _ = p.Close() })
			return p
		}
		test(t, open(), open(), func() (all []string) {
			time.Sleep(time.Second)
			mu.Lock()
			defer mu.Unlock()
			all, got = got, nil
			return all
		})
	})
}

func TestEachFault(t *testing.T) {
	for name, c := range map[string]struct {
		spoil         func(a, b *Port)
		during, after string
	}{
		"none":            {func(_, _ *Port) {}, "[d@10ms m@10ms]", "[]"},
		"delay":           {func(a, _ *Port) { a.SetFaults(transport.Faults{Delay: time.Second / 2}) }, "[d@510ms m@510ms]", "[]"},
		"total loss":      {func(a, _ *Port) { a.SetFaults(transport.Faults{Loss: 1}) }, "[]", "[m@1.01s]"},
		"partition":       {func(a, b *Port) { a.SetFaults(transport.Faults{Block: []string{b.Key()}}) }, "[]", "[m@1.01s]"},
		"sender paused":   {func(a, _ *Port) { a.SetPaused(true) }, "[]", "[d@1.01s m@1.01s]"},
		"receiver paused": {func(_, b *Port) { b.SetPaused(true) }, "[]", "[d@1s m@1s]"},
		"sender killed":   {func(a, _ *Port) { _ = a.Close() }, "[]", "[]"},
		"receiver killed": {func(_, b *Port) { _ = b.Close() }, "[]", "[]"},
	} {
		withPair(t, func(t *testing.T, a, b *Port, heard func() []string) {
			c.spoil(a, b)
			a.SendDatagram(b.Key(), []byte("d"))
			a.SendMessage(b.Key(), []byte("m"))
			during := fmt.Sprint(heard())
			a.SetFaults(transport.Faults{})
			a.SetPaused(false)
			b.SetPaused(false)
			if after := fmt.Sprint(heard()); during != c.during || after != c.after {
				t.Errorf("%s: %s came meanwhile, and %s afterwards", name, during, after)
			}
		})
	}
}

func TestLossAndJitterSpareMessages(t *testing.T) {
	withPair(t, func(t *testing.T, a, b *Port, heard func() []string) {
		a.SetFaults(transport.Faults{Loss: 0.3, Jitter: 5 * time.Millisecond})
		for n := range 1000 {
			a.SendDatagram(b.Key(), fmt.Appendf(nil, "%03d", n))
		}
		if got := heard(); len(got) < 650 || len(got) > 750 || slices.IsSorted(got) {
			t.Errorf("%d datagrams came; in order: %v", len(got), slices.IsSorted(got))
		}
		for n := range 1000 {
			a.SendMessage(b.Key(), fmt.Appendf(nil, "%03d", n))
		}
		if got := heard(); len(got) != 1000 || !slices.IsSorted(got) {
			t.Errorf("%d messages came; in order: %v", len(got), slices.IsSorted(got))
		}
	})
}
