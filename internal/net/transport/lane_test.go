package transport

import (
	"encoding/binary"
	"net"
	"net/netip"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/libp2p/go-libp2p/core/network"
)

// onPath calls look with the path in use toward a peer, if there is one.
func onPath(from, to *testPeer, look func(*path)) {
	r := from.remote(to.Key())
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.current != nil {
		look(r.current)
	}
}

func awaitLanes(t testing.TB, a, b *testPeer) {
	t.Helper()
	eventually(t, "both lanes are open", func() bool {
		deliver(t, a, b, "connect")
		deliver(t, b, a, "connect")
		open := 0
		count := func(p *path) {
			if p.laneIsOpen() {
				open++
			}
		}
		onPath(a, b, count)
		onPath(b, a, count)
		return open == 2
	})
}

// sealedBy returns the next packet of a connection, unsent.
func sealedBy(from, to *testPeer, text string) (packet []byte) {
	onPath(from, to, func(p *path) { packet = p.lane.seal(nil, p.lane.peerLink, false, []byte(text)) })
	return packet
}

func loopbackSocket(t *testing.T) *net.UDPConn {
	conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func TestOnlyAGenuinePacketHasAnEffect(t *testing.T) {
	t.Parallel()
	a, b := pair(t)
	awaitLanes(t, a, b)
	var earlier sealer
	onPath(a, b, func(p *path) { earlier = sealer{out: p.lane.out, next: 300} })
	oldAtA, oldAtB := a.stack.swarm.Conns(), b.stack.swarm.Conns()
	_ = a.stack.swarm.ClosePeer(b.stack.host.ID())
	eventually(t, "it has closed", func() bool {
		return !slices.ContainsFunc(append(oldAtA, oldAtB...), func(c network.Conn) bool { return a.pathOf(c) != nil || b.pathOf(c) != nil })
	})
	awaitLanes(t, a, b)

	// The counter of each bad packet is one that b would take, and its link is b's.
	onPath(a, b, func(p *path) { p.lane.next += 100 })
	used, genuine := sealedBy(a, b, "once"), sealedBy(a, b, "genuine")
	onPath(b, a, func(p *path) { p.lane.next += 200 })
	var reflected []byte
	onPath(b, a, func(p *path) { reflected = p.lane.seal(nil, p.lane.ownLink, false, []byte("reflected")) })
	bad := [][]byte{used, reflected, earlier.seal(nil, linkOf(genuine), false, []byte("earlier")), append(slices.Clone(genuine), 0)}
	for i := range genuine {
		forged := slices.Clone(genuine)
		forged[i] ^= 1
		bad = append(bad, forged, genuine[:i])
	}

	to, stranger := netip.MustParseAddrPort(b.Addr()), loopbackSocket(t)
	expect := func(packet []byte, want string) {
		t.Helper()
		_, _ = a.stack.udp[0].WriteToUDPAddrPort(packet, to)
		got := "connect"
		for got == "connect" {
			got = string(receive(t, b.datagrams))
		}
		if got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	expect(used, "once")
	for _, packet := range bad {
		_, _ = stranger.WriteToUDPAddrPort(packet, to)
	}
	expect(genuine, "genuine")
	if b.reaches(a.Key(), addrPort(stranger.LocalAddr())) {
		t.Error("the stranger's address was taken for the peer's")
	}
}

// A router is a NAT on loopback, between a peer that dials it and one other.
type router struct {
	t             *testing.T
	inside        *net.UDPConn
	outside       atomic.Pointer[net.UDPConn]
	client        atomic.Pointer[netip.AddrPort]
	onlyQUIC      atomic.Bool
	sealed, other atomic.Int64 // packets passed
}

func routedPair(t *testing.T, onlyQUIC bool) (a, b *testPeer, via *router) {
	a, b, via = start(t, Config{}), start(t, Config{}), &router{t: t, inside: loopbackSocket(t)}
	via.onlyQUIC.Store(onlyQUIC)
	via.rebind()
	go via.pass(via.inside, func(packet []byte, from netip.AddrPort) {
		via.client.Store(&from)
		_, _ = via.outside.Load().WriteToUDPAddrPort(packet, netip.MustParseAddrPort(b.Addr()))
	})
	a.Learn(b.Key(), []string{quicText(addrPort(via.inside.LocalAddr()))})
	return a, b, via
}

// rebind takes a new outside port, and returns it.
func (r *router) rebind() netip.AddrPort {
	outside := loopbackSocket(r.t)
	if old := r.outside.Swap(outside); old != nil {
		_ = old.Close()
	}
	go r.pass(outside, func(packet []byte, _ netip.AddrPort) { _, _ = r.inside.WriteToUDPAddrPort(packet, *r.client.Load()) })
	return addrPort(outside.LocalAddr())
}

func (r *router) pass(conn *net.UDPConn, send func([]byte, netip.AddrPort)) {
	buf := make([]byte, 1500)
	for n, from, err := conn.ReadFromUDPAddrPort(buf); err == nil; n, from, err = conn.ReadFromUDPAddrPort(buf) {
		switch {
		case !isSealed(buf[:n]):
			r.other.Add(1)
		case r.onlyQUIC.Load():
			continue
		default:
			r.sealed.Add(1)
		}
		send(buf[:n], from)
	}
}

func TestDatagramsGoBesideQUIC(t *testing.T) {
	a, b, via := routedPair(t, false)
	awaitLanes(t, a, b)
	const count = 200
	sealed, other := via.sealed.Load(), via.other.Load()
	for n := range count {
		a.Batch(func() { a.SendDatagram(b.Key(), numbered(n)) })
		for got := receive(t, b.datagrams); len(got) != 4 || binary.BigEndian.Uint32(got) != uint32(n); {
			got = receive(t, b.datagrams)
		}
	}
	if sealed, other = via.sealed.Load()-sealed, via.other.Load()-other; sealed < count/2 || other > count/2 {
		t.Errorf("%d sealed packets passed, and %d of QUIC's", sealed, other)
	}
}

func TestAFirewallThatPassesOnlyQUICStillCarriesPlay(t *testing.T) {
	t.Parallel()
	a, b, _ := routedPair(t, true)
	for n := range 3 * windowSize {
		deliver(t, a, b, string(numbered(n)))
	}
	deliver(t, b, a, "back")
}

func TestANewAddressIsValidatedAndThenUsed(t *testing.T) {
	t.Parallel()
	a, b, via := routedPair(t, false)
	awaitLanes(t, a, b)
	moved := via.rebind()
	deliver(t, a, b, "from elsewhere")
	if !b.reaches(a.Key(), moved) {
		t.Error("the packet's address was not noted")
	}
	deliver(t, b, a, "found")
	awaitLanes(t, a, b)
}

func TestACopyFromElsewhereDrawsNoPlayThere(t *testing.T) {
	t.Parallel()
	a, b := pair(t)
	awaitLanes(t, a, b)
	elsewhere := loopbackSocket(t)
	_, _ = elsewhere.WriteToUDPAddrPort(sealedBy(a, b, "raced"), netip.MustParseAddrPort(b.Addr()))
	for string(receive(t, b.datagrams)) != "raced" {
	}
	b.SendDatagram(a.Key(), []byte("play"))
	awaitLanes(t, a, b)
	const end = "\x00"
	_, _ = elsewhere.WriteTo([]byte(end), elsewhere.LocalAddr())
	buf := make([]byte, 1500)
	for n, _ := elsewhere.Read(buf); n > 0 && string(buf[:n]) != end; n, _ = elsewhere.Read(buf) {
		if isSealed(buf[:n]) {
			t.Fatal("a sealed packet went there")
		}
	}
}

func TestAWornPathIsReplaced(t *testing.T) {
	t.Parallel()
	for _, counter := range []uint32{wornCounter, lastCounter} {
		a, b := pair(t)
		awaitLanes(t, a, b)
		onPath(a, b, func(p *path) { p.lane.next = counter })
		eventually(t, "both use a fresh one", func() bool {
			awaitLanes(t, a, b)
			worn := false
			onPath(a, b, func(p *path) { worn = p.worn() })
			onPath(b, a, func(p *path) { worn = worn || p.worn() })
			return !worn
		})
	}
}

func TestAPeerOfVersionTwoIsHeard(t *testing.T) {
	t.Parallel()
	a, b := pair(t)
	awaitLanes(t, a, b)
	onPath(a, b, func(p *path) { _ = p.quic.SendDatagram([]byte("old")) })
	got := "connect"
	for got == "connect" {
		got = string(receive(t, b.datagrams))
	}
	if got != "old" {
		t.Errorf("got %q", got)
	}
}
