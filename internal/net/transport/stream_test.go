package transport

import (
	"bytes"
	"testing"
)

// overTCP connects two peers by TCP alone.
func overTCP(t *testing.T, b *testPeer) *testPeer {
	t.Helper()
	a := start(t, Config{})
	r := a.remote(b.Key())
	r.dial(t.Context(), parseAddrs(b.Addrs())[0], true, func() {})
	eventually(t, "TCP connects", func() bool { return a.Link(b.Key()).TCP && b.Link(a.Key()).TCP })
	b.SetFaults(Faults{Loss: 1}) // No other path can open now.
	return a
}

func TestStalledStreamDropsStaleDatagrams(t *testing.T) {
	t.Parallel()
	resume, got := make(chan struct{}), make(chan []byte, 4096)
	b := start(t, Config{OnDatagram: func(_ string, b []byte) {
		<-resume
		got <- b
	}})
	a := overTCP(t, b)
	sent := 0
	eventually(t, "the stall is noticed", func() bool {
		for range 10 {
			a.SendDatagram(b.Key(), numbered(sent))
			sent++
		}
		return !a.Link(b.Key()).Connected && sent > 4*windowSize
	})
	close(resume)
	stale := 0
	eventually(t, "a fresh datagram arrives", func() bool {
		a.SendDatagram(b.Key(), []byte("fresh"))
		for len(got) > 0 {
			if bytes.Equal(<-got, []byte("fresh")) {
				return true
			}
			stale++
		}
		return false
	})
	if stale > windowSize+queuedDatagrams+1 {
		t.Errorf("%d of %d old datagrams came first", stale, sent)
	}
}

func TestCloseSendsWhatIsQueued(t *testing.T) {
	a, b := pair(t)
	deliver(t, a, b, "connect")
	a.SendMessage(b.Key(), numbered(0))
	_ = a.Close()
	expectNumbered(t, b, 1)
	if a.SendMessage(b.Key(), numbered(1)) {
		t.Error("a closed endpoint took a message")
	}
}
