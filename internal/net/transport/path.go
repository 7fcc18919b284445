package transport

import (
	"context"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"sync/atomic"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/quic-go/quic-go"
)

const (
	maxConns      = 4096
	maxConnsPerIP = 1024

	silentAfter = 250 * time.Millisecond // plus two round trips
)

// pathKind orders paths, best first.
type pathKind uint8

const (
	viaQUIC pathKind = iota
	viaTCP
	viaRelay // or by way of a member
	// viaPublicRelay ends after a few minutes or kilobytes. It carries no play, and serves to punch a hole.
	viaPublicRelay
)

func (k pathKind) relayed() bool { return k >= viaRelay }

// path is one connection to a peer.
type path struct {
	r      *remote
	conn   network.Conn
	quic   *quic.Conn // nil unless kind is viaQUIC
	lane   *lane      // likewise
	kind   pathKind
	ip     netip.Addr // as first seen
	born   time.Duration
	nonce  uint64
	work   chan struct{}
	ctx    context.Context
	cancel context.CancelFunc

	hasLink                    atomic.Bool
	messageStreams             atomic.Int32
	streamSent, streamReceived atomic.Uint64

	// The rest is guarded by r.mu.
	addr       address
	instance   uint64         // the peer's run; 0 until its hello
	order      uint64         // both ends' nonces, so that both prefer the same of two equal paths
	seenAs     netip.AddrPort // our address, as the peer sees it
	advertised *localAddrs    // what our last hello said

	heard time.Duration
	wrote time.Duration
	// Each is of the first since we last heard, or 0: a write that a live peer answers, and a sealed datagram.
	waitingSince, unansweredSince time.Duration
	packets                       uint64
	pingDue                       bool
	window                        window
}

func (e *Endpoint) connected(_ network.Network, c network.Conn) {
	now := e.now()
	p := &path{conn: c, kind: viaTCP, born: now, heard: now, nonce: rand.Uint64(), work: make(chan struct{}, 1)}
	p.ctx, p.cancel = context.WithCancel(e.ctx)
	p.addr, _ = parseAddr(c.RemoteMultiaddr().String())
	p.addr.text, p.ip = c.RemoteMultiaddr().String(), p.addr.at.Addr()
	if relay := e.known(p.addr.relay); c.Stat().Limited || relay != nil && relay.stranger.Load() {
		p.kind = viaPublicRelay
	} else if c.ConnState().Transport == "p2p-circuit" || p.addr.relay != "" {
		p.kind = viaRelay
	} else if p.quic = quicOf(c); p.quic != nil {
		p.kind, p.lane = viaQUIC, e.newLane(p)
	}
	if !e.admit(p) {
		p.close()
		return
	}
	go p.write()
	if p.r.foreign.Load() {
		go p.identify()
	}
	if p.quic != nil {
		go p.readQUICDatagrams()
	}
}

func (e *Endpoint) admit(p *path) bool {
	// Faults act on UDP, so TCP would be a way round them.
	if p.kind == viaTCP && e.faults.active() {
		return false
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	sameIP := 0
	for _, other := range e.paths {
		if other.ip == p.ip {
			sameIP++
		}
	}
	if len(e.paths) >= maxConns || sameIP >= maxConnsPerIP {
		return false
	}
	r := e.remoteLocked(string(p.conn.RemotePeer()))
	if r == nil {
		return false
	}
	p.r, e.paths[p.conn] = r, p
	if p.lane != nil {
		e.numberLane(p)
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.paths) >= maxPeerPaths {
		stalest := r.paths[0]
		for _, other := range r.paths {
			if stalest == r.current || other != r.current && other.heard < stalest.heard {
				stalest = other
			}
		}
		r.remove(stalest)
	}
	r.paths = append(r.paths, p)
	r.lastUsed = p.born
	if p.kind == viaQUIC && p.addr.multi != nil {
		r.addAddrs(p.addr)
	}
	r.choose(p.born)
	return true
}

func (e *Endpoint) disconnected(_ network.Network, c network.Conn) {
	e.mu.Lock()
	p := e.paths[c]
	delete(e.paths, c)
	if p != nil && p.lane != nil {
		delete(e.lanes, p.lane.ownLink)
	}
	e.mu.Unlock()
	if p == nil {
		return
	}
	p.r.mu.Lock()
	p.r.remove(p)
	last := len(p.r.paths) == 0
	p.r.mu.Unlock()
	if last {
		e.stack.host.Peerstore().RemovePeer(c.RemotePeer())
	}
}

func (e *Endpoint) pathOf(c network.Conn) *path {
	e.mu.RLock()
	defer e.mu.RUnlock()
	return e.paths[c]
}

// remove closes a path and moves traffic to another.
func (r *remote) remove(p *path) {
	i := slices.Index(r.paths, p)
	if i < 0 {
		return
	}
	p.close()
	sent, received := p.bytes()
	r.pastSent, r.pastReceived = r.pastSent+sent, r.pastReceived+received
	r.paths = slices.Delete(r.paths, i, i+1)
	if r.current == p {
		r.current = nil
		r.outbox.stopSender()
		r.choose(r.e.now())
	}
}

// close does not block.
func (p *path) close() {
	if p.ctx.Err() == nil {
		p.cancel()
		go func() { _ = p.conn.Close() }()
	}
}

func (p *path) wake() {
	select {
	case p.work <- struct{}{}:
	default:
	}
}

func (p *path) betterThan(other *path) bool {
	if p.kind != other.kind {
		return p.kind < other.kind
	}
	if p.worn() != other.worn() {
		return other.worn()
	}
	if p.kind == viaQUIC && isPublic(p.ip) && isPublic(other.ip) && p.ip.Is6() != other.ip.Is6() {
		return p.ip.Is6() // It crosses no NAT.
	}
	return p.order > other.order
}

// observe takes any QUIC packet, even a bare acknowledgement, as a sign of life.
func (p *path) observe(now time.Duration) {
	if p.quic == nil {
		return
	}
	if n := p.quic.ConnectionStats().PacketsReceived; n != p.packets {
		p.packets = n
		p.hear(now)
	}
}

// followRemoteAddr notices that QUIC has followed the peer to a new address.
func (p *path) followRemoteAddr() {
	if p.quic == nil {
		return
	}
	if at := addrPort(p.quic.RemoteAddr()); at != p.addr.at && dialable(at) {
		p.addr, p.advertised = directAddress(at), nil
		p.r.addAddrs(p.addr)
		if p.lane != nil {
			p.lane.to, p.lane.moved = net.UDPAddrFromAddrPort(at), false
		}
	}
}

func (p *path) hear(now time.Duration) { p.heard, p.waitingSince, p.unansweredSince = now, 0, 0 }

// expectAnswer notes a write that a live peer answers.
func (p *path) expectAnswer(now time.Duration) {
	p.wrote = now
	if p.waitingSince == 0 {
		p.waitingSince = now
	}
}

func (p *path) silent(now time.Duration) bool {
	return p.lane != nil && p.lane.moved || p.overdue(now, silentAfter, 2)
}

// overdue reports whether an answer has been awaited for a time and so many round trips.
func (p *path) overdue(now, wait, roundTrips time.Duration) bool {
	if p.waitingSince == 0 || now-p.waitingSince < wait {
		return false
	}
	roundTrip := 200 * time.Millisecond // Unknown on a stream, so assume a long way.
	if p.quic != nil {
		roundTrip = p.quic.ConnectionStats().SmoothedRTT
	}
	return now-p.waitingSince > wait+roundTrips*roundTrip
}

func (p *path) pingAfter(now, idle time.Duration) {
	if now-p.wrote >= idle && !p.r.foreign.Load() {
		p.pingDue = true
		p.expectAnswer(now) // Even if the writer is stuck.
	}
}

// proceed sends what is due, or has the writer do so.
func (p *path) proceed(now time.Duration, wanted bool) {
	if p.laneIsOpen() && p.silent(now) {
		p.lane.arriving = false // QUIC may yet get through, or find that the peer has moved or restarted.
	}
	if p.laneIsOpen() {
		p.drain(now)
	} else if wanted && (p.pingDue || p == p.r.current) {
		p.knock()
	}
	if p.pingDue || p.window.ackDue || p.helloDue() || p.carriesPlay() && p.r.queue.count > 0 {
		p.wake()
	}
}

func (p *path) helloDue() bool { return p.advertised != p.r.e.local.Load() }

func (p *path) carriesPlay() bool { return p == p.r.current && p.kind != viaPublicRelay }

func (p *path) bytes() (sent, received uint64) {
	if p.quic == nil {
		return p.streamSent.Load(), p.streamReceived.Load()
	}
	headers := uint64(40 + 8)
	if p.ip.Is4() {
		headers = 20 + 8
	}
	stats := p.quic.ConnectionStats()
	if l := p.lane; l != nil {
		sent, received = l.bytesSent+headers*l.packetsSent, l.bytesReceived+headers*l.packetsReceived
	}
	return sent + stats.BytesSent + headers*stats.PacketsSent, received + stats.BytesReceived + headers*stats.PacketsReceived
}
