package transport

import (
	"bytes"
	"context"
	"encoding/binary"
	"math/rand/v2"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	circuitpb "github.com/libp2p/go-libp2p/p2p/protocol/circuitv2/pb"
	circuit "github.com/libp2p/go-libp2p/p2p/protocol/circuitv2/proto"
	"github.com/libp2p/go-msgio/pbio"

	"github.com/understudy/understudy/internal/net/identity"
)

const patience = 30 * time.Second

type testPeer struct {
	*Endpoint
	datagrams, messages chan []byte
}

func start(t testing.TB, cfg Config) *testPeer {
	t.Helper()
	p := &testPeer{datagrams: make(chan []byte, 8192), messages: make(chan []byte, 8192)}
	if cfg.Listen == "" {
		cfg.Listen = "127.0.0.1:0"
	}
	if cfg.OnDatagram == nil {
		cfg.OnDatagram = func(_ string, b []byte) {
			select {
			case p.datagrams <- b:
			default:
			}
		}
	}
	cfg.OnMessage = func(_ string, b []byte) { p.messages <- b }
	var err error
	if p.Endpoint, err = Listen(cfg); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Close() })
	return p
}

func pair(t testing.TB) (a, b *testPeer) {
	a, b = start(t, Config{}), start(t, Config{})
	a.Learn(b.Key(), b.Addrs())
	b.Learn(a.Key(), a.Addrs())
	return a, b
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func receive(t testing.TB, from <-chan []byte) []byte {
	t.Helper()
	select {
	case b := <-from:
		return b
	case <-time.After(patience):
		t.Fatal("nothing arrived")
		return nil
	}
}

// deliver repeats a datagram, as a game would, until it arrives.
func deliver(t testing.TB, from, to *testPeer, text string) {
	t.Helper()
	eventually(t, "a datagram arrives", func() bool {
		from.SendDatagram(to.Key(), []byte(text))
		for len(to.datagrams) > 0 {
			if string(<-to.datagrams) == text {
				return true
			}
		}
		return false
	})
}

func numbered(n int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }

func expectNumbered(t *testing.T, p *testPeer, count int) {
	t.Helper()
	for n := range count {
		if got := receive(t, p.messages); !bytes.Equal(got, numbered(n)) {
			t.Fatalf("message %d is %x", n, got)
		}
	}
}

func TestProbeThenTalkBothWays(t *testing.T) {
	for _, listen := range []string{"127.0.0.1:0", "[::1]:0"} {
		t.Run(listen, func(t *testing.T) {
			if c, err := net.ListenPacket("udp", listen); err != nil {
				t.Skip("no such loopback address:", err)
			} else {
				c.Close()
			}
			a, b := start(t, Config{Listen: listen}), start(t, Config{Listen: listen})
			key, err := a.Probe(t.Context(), b.Addr())
			if err != nil || key != b.Key() {
				t.Fatalf("Probe = %s, %v", KeyText(key), err)
			}
			deliver(t, a, b, strings.Repeat("x", MaxDatagram))
			deliver(t, b, a, "b was told no address")
			if link := a.Link(key); !link.Connected || link.TCP || link.Relayed || link.Addr != b.Addrs()[0] || link.BytesSent < MaxDatagram {
				t.Errorf("Link = %+v", link)
			}
		})
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	t.Parallel()
	a := start(t, Config{})
	for listen, want := range map[string]string{a.Addr(): "port in use", "4747": "IP:PORT", "127.0.0.1:70000": "IP:PORT"} {
		if _, err := Listen(Config{Listen: listen}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Listen(%q) = %v, want %q", listen, err, want)
		}
	}
	mute, err := bind("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer mute.close()
	for target, want := range map[string]string{
		mute.udp[0].LocalAddr().String(): "no answer from", a.Addr(): "own address",
		"": "bad address", "a b": "bad address", "127.0.0.1:0": "bad address",
	} {
		if _, err := a.Probe(context.Background(), target); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("Probe(%q) = %v, want %q", target, err, want)
		}
	}
}

func TestSimultaneousDialsSettleOnOnePath(t *testing.T) {
	t.Parallel()
	a, b := pair(t)
	a.SetFaults(Faults{Delay: 20 * time.Millisecond})
	b.SetFaults(Faults{Delay: 20 * time.Millisecond})
	for n := range 200 {
		a.SendMessage(b.Key(), numbered(n))
		b.SendMessage(a.Key(), numbered(n))
	}
	expectNumbered(t, a, 200)
	expectNumbered(t, b, 200)
	order := func(from, to *testPeer) uint64 {
		deliver(t, from, to, "tick")
		r := from.known(to.Key())
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.current.order
	}
	eventually(t, "both use the same path", func() bool { n := order(a, b); return n != 0 && n == order(b, a) })
}

func TestMessagesSurviveLossAndBrokenPaths(t *testing.T) {
	t.Parallel()
	a, b := pair(t)
	a.SetFaults(Faults{Delay: 2 * time.Millisecond, Jitter: 2 * time.Millisecond, Loss: 0.1})
	for n := range 300 {
		a.SendMessage(b.Key(), numbered(n))
		if n%100 == 50 {
			eventually(t, "some arrive", func() bool { return len(b.messages) > n-50 })
			_ = b.stack.swarm.ClosePeer(a.stack.host.ID())
		}
	}
	expectNumbered(t, b, 300)
}

func TestLargeMessageArrivesAndOversizedIsSkipped(t *testing.T) {
	const limit = 4 << 20
	a, b := start(t, Config{}), start(t, Config{MaxMessage: func(string) int { return limit }})
	a.Learn(b.Key(), b.Addrs())
	big := make([]byte, limit+1)
	_, _ = rand.NewChaCha8([32]byte{}).Read(big)
	if a.SendMessage(b.Key(), make([]byte, MaxMessageSize+1)) {
		t.Error("queued a message past the limit")
	}
	a.SendMessage(b.Key(), big)
	a.SendMessage(b.Key(), big[:limit])
	a.SendMessage(b.Key(), nil)
	if got := receive(t, b.messages); !bytes.Equal(got, big[:limit]) {
		t.Errorf("got %d bytes, want the %d allowed", len(got), limit)
	}
	if got := receive(t, b.messages); len(got) != 0 {
		t.Errorf("got %d bytes, want the empty message", len(got))
	}
}

// Not parallel: the lab tests fork, and a child holds our sockets until it execs.
func TestRestartedPeerIsReached(t *testing.T) {
	for _, sameAddr := range []bool{true, false} {
		id, _ := identity.Open("")
		a, b := start(t, Config{}), start(t, Config{Identity: id})
		a.Learn(b.Key(), b.Addrs())
		deliver(t, a, b, "before")
		b.SetFaults(Faults{Loss: 1}) // It dies without a goodbye.
		_ = b.Close()
		if sameAddr {
			b = start(t, Config{Identity: id, Listen: b.Addr()})
		} else {
			b = start(t, Config{Identity: id})
			b.Learn(a.Key(), a.Addrs())
			deliver(t, b, a, "back")
		}
		deliver(t, a, b, "after")
		a.SendMessage(b.Key(), numbered(0))
		expectNumbered(t, b, 1)
	}
}

func TestPartitionHeals(t *testing.T) {
	t.Parallel()
	a, b := pair(t)
	deliver(t, a, b, "before")
	a.SetFaults(Faults{Block: []string{b.Key()}})
	b.SetFaults(Faults{Block: []string{a.Key()}})
	a.SendMessage(b.Key(), numbered(0))
	eventually(t, "the silence is noticed", func() bool { return !a.Link(b.Key()).Connected })
	if len(b.messages) > 0 {
		t.Fatal("a message crossed the partition")
	}
	a.SetFaults(Faults{})
	b.SetFaults(Faults{})
	deliver(t, a, b, "after")
	expectNumbered(t, b, 1)
}

func TestExtraDelayHoldsPacketsBack(t *testing.T) {
	t.Parallel()
	a, b := pair(t)
	deliver(t, a, b, "connect")
	a.SetFaults(Faults{Delay: 30 * time.Millisecond, ExtraDelay: map[string]time.Duration{b.Key(): 70 * time.Millisecond}})
	began := time.Now()
	deliver(t, a, b, "late")
	if took := time.Since(began); took < 100*time.Millisecond {
		t.Errorf("arrived after %v", took)
	}
}

func TestForgetSendsWhatIsQueuedThenLetsGo(t *testing.T) {
	t.Parallel()
	a, b := pair(t)
	a.SendMessage(b.Key(), numbered(0))
	a.Forget(b.Key())
	expectNumbered(t, b, 1)
	eventually(t, "the peer is dropped", func() bool { return a.known(b.Key()) == nil && !b.Link(a.Key()).Connected })
}

func TestFloodIsThrottled(t *testing.T) {
	var handled atomic.Int64
	a, b := start(t, Config{}), start(t, Config{OnDatagram: func(string, []byte) { handled.Add(1) }})
	began, r := time.Now(), b.remote(a.Key())
	for range 100_000 {
		r.deliver([]byte{1})
	}
	allowed := int64(datagramsPerSecond * (0.5 + time.Since(began).Seconds()))
	if n := handled.Load(); n < datagramsPerSecond/2 || n > allowed+1 {
		t.Errorf("handled %d, allowed %d", n, allowed)
	}
}

func TestRelayCarriesAPeerWithNoOtherAddress(t *testing.T) {
	t.Parallel()
	relay := start(t, Config{RelayService: true})
	a, b := start(t, Config{}), start(t, Config{Relays: []string{relay.Addr()}})
	eventually(t, "b has a slot", func() bool { return len(b.Addrs()) == 2 })
	a.Learn(b.Key(), b.Addrs()[1:])
	for n := range 100 {
		a.SendMessage(b.Key(), numbered(n))
	}
	expectNumbered(t, b, 100)
	eventually(t, "the path is direct", func() bool {
		deliver(t, a, b, "tick")
		return !a.Link(b.Key()).Relayed
	})
	eventually(t, "AutoNAT has a verdict", func() bool { return b.Reachability() == ReachPublic })
}

func TestAForgottenPeerIsDialledNoMore(t *testing.T) {
	t.Parallel()
	a, b := pair(t)
	_ = b.Close()
	a.SendDatagram(b.Key(), []byte("anyone?"))
	r := a.known(b.Key())
	a.Forget(b.Key())
	eventually(t, "it is dropped", func() bool { return a.known(b.Key()) == nil })
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.dialer.ctx != nil {
		t.Error("its dials' context lives as long as the endpoint")
	}
}

func TestSlotIsTakenWhateverTheClocksSay(t *testing.T) {
	relay := start(t, Config{})
	relay.stack.host.SetStreamHandler(circuit.ProtoIDv2Hop, func(s network.Stream) {
		defer s.Close()
		longAgo := uint64(time.Now().Add(-time.Hour).Unix())
		answer := circuitpb.HopMessage{Type: circuitpb.HopMessage_STATUS.Enum(), Status: circuitpb.Status_OK.Enum(), Reservation: &circuitpb.Reservation{Expire: &longAgo}}
		_ = pbio.NewDelimitedReader(s, 1024).ReadMsg(new(circuitpb.HopMessage))
		_ = pbio.NewDelimitedWriter(s).WriteMsg(&answer)
	})
	if slot := start(t, Config{Relays: []string{relay.Addr()}}).AwaitRelays(t.Context(), patience)[0]; !slot.Reserved {
		t.Error(slot.Err)
	}
}
