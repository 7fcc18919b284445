package transport

import (
	"net"
	"net/netip"
	"time"
)

const (
	// askAfter is how long datagrams go unanswered before they ask for an answer. Play mostly goes both ways, and needs none.
	askAfter = 120 * time.Millisecond
	// answerEvery is the least time between a packet and an answer that has nothing else to say.
	answerEvery = 10 * time.Millisecond
)

// A lane is the way of a QUIC path's sealed packets. Until they are seen to get
// through, and whenever they stop, the path uses its link stream as TCP does.
// It is guarded by r.mu.
type lane struct {
	*sealer
	port *gamePort
	// The link numbers that each end has given the path. The peer's is 0 until it says.
	ownLink, peerLink uint16
	told              bool

	to     *net.UDPAddr // as validated by QUIC
	source []byte       // a control message that makes packets leave from the address that was dialled
	// firstFrom is where the peer's first packet came from. On a machine with several addresses, it may differ from to.
	firstFrom netip.AddrPort

	arriving bool
	moved    bool // the peer's newest packet came from an address that QUIC has not validated

	packetsSent, bytesSent, packetsReceived, bytesReceived uint64
}

// newLane returns nil if the connection gives no keys.
func (e *Endpoint) newLane(p *path) *lane {
	tls := p.quic.ConnectionState().TLS
	sealer, err := newSealer(tls.ExportKeyingMaterial, e.key, string(p.conn.RemotePeer()))
	to, isUDP := p.quic.RemoteAddr().(*net.UDPAddr)
	if err != nil || !isUDP {
		return nil
	}
	port := e.stack.ports[0]
	if to.IP.To4() == nil {
		port = e.stack.ports[len(e.stack.ports)-1]
	}
	return &lane{sealer: sealer, port: port, to: to}
}

// numberLane gives a path a link number that no other has. e.mu is held.
func (e *Endpoint) numberLane(p *path) {
	for e.lastLink++; e.lastLink == 0 || e.lanes[e.lastLink] != nil; {
		e.lastLink++
	}
	p.lane.ownLink, e.lanes[e.lastLink] = e.lastLink, p
}

func (p *path) laneIsOpen() bool { return p.lane != nil && p.lane.peerLink != 0 && p.lane.arriving }

func (p *path) worn() bool { return p.lane != nil && p.lane.worn() }

// sendSealed leaves a packet at the port, for Endpoint.flush.
func (p *path) sendSealed(now time.Duration, asks bool, datagram []byte) {
	switch l := p.lane; {
	case l == nil || l.peerLink == 0:
	case l.exhausted():
		p.close()
	default:
		l.port.add(l, asks, datagram)
		if p.wrote = now; asks {
			p.expectAnswer(now)
		}
	}
}

// drain sends what is due on an open lane.
func (p *path) drain(now time.Duration) {
	for datagram := p.nextDatagram(now); datagram != nil; datagram = p.nextDatagram(now) {
		if p.unansweredSince == 0 {
			p.unansweredSince = now
		}
		p.sendSealed(now, p.waitingSince != 0 || now-p.unansweredSince >= askAfter, datagram)
	}
}

// knock tries a lane that is not open. The answer opens it.
func (p *path) knock() {
	if l := p.lane; l != nil && l.peerLink != 0 && !l.exhausted() {
		l.port.add(l, true, nil)
	}
}

// receiveSealed takes a packet from anyone at all.
func (e *Endpoint) receiveSealed(a arrival) {
	e.mu.RLock()
	p := e.lanes[linkOf(a.packet)]
	e.mu.RUnlock()
	if p == nil {
		return
	}
	if datagram, ok := p.onSealed(a); ok {
		e.flush()
		p.r.deliver(datagram)
	}
}

func (p *path) onSealed(a arrival) ([]byte, bool) {
	r, l, now, from := p.r, p.lane, p.r.e.now(), a.from
	r.mu.Lock()
	defer r.mu.Unlock()
	got, ok := l.open(a.packet)
	if !ok {
		return nil, false
	}
	l.packetsReceived, l.bytesReceived = l.packetsReceived+1, l.bytesReceived+uint64(len(a.packet))
	if !l.firstFrom.IsValid() {
		// Only a connection that was accepted knows its own address. One that dialled follows the route.
		if l.firstFrom = from; !addrPort(p.quic.LocalAddr()).Addr().IsUnspecified() {
			l.source = replyingTo(a)
		}
	}
	switch {
	case from == l.firstFrom || from == p.addr.at:
		l.arriving, l.moved = true, l.moved && !got.newest
		p.hear(now)
		if p.laneIsOpen() {
			p.drain(now)
		}
		if got.asks && now-p.wrote >= answerEvery {
			p.sendSealed(now, false, nil)
		}
	case got.newest && !l.moved && dialable(from):
		// Anyone on the way can change a source address, so only a handshake goes there.
		l.arriving, l.moved = false, true
		r.addAddrs(directAddress(from))
		r.redial(now)
	}
	return got.datagram, true
}
