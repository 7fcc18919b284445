package transport

import (
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"
)

// maxBatch is how many packets may wait for the end of a Batch.
const maxBatch = 256

// A gamePort is a UDP socket as quic-go is given it. It takes the sealed packets
// out of what quic-go reads, and sends ours in batches.
type gamePort struct {
	*faultyConn
	batched batchConn
	receive func(arrival)
	burst   burstWatch // the reader's

	count   atomic.Int32 // of waiting
	mu      sync.Mutex
	waiting *departures
}

// An arrival is a packet that looks sealed, in memory that is reused.
type arrival struct {
	packet, control []byte
	from            netip.AddrPort
}

// departures are sealed packets, in memory that is reused.
type departures struct {
	messages []ipv4.Message
	buffers  [][]byte
	bytes    []byte
}

var spareDepartures = sync.Pool{New: func() any { return new(departures) }}

func newGamePort(udp *net.UDPConn, faults *faultInjector, receive func(arrival)) *gamePort {
	return &gamePort{faultyConn: &faultyConn{udp, faults}, batched: newBatchConn(udp), receive: receive, burst: newBurstWatch(), waiting: new(departures)}
}

// ReadBatch is how quic-go reads on Linux and macOS.
func (g *gamePort) ReadBatch(messages []ipv4.Message, flags int) (int, error) {
	for {
		n, err := g.batched.ReadBatch(messages, flags)
		if err != nil {
			return 0, err
		}
		kept, gathers := 0, g.burst.note(time.Now(), n, n == len(messages))
		for _, m := range messages[:n] {
			packet := m.Buffers[0][:m.N]
			if isSealed(packet) {
				g.receive(arrival{packet, m.OOB[:m.NN], addrPort(m.Addr)})
				continue
			}
			// quic-go knows its buffers by their places, so the bytes move instead.
			to := &messages[kept]
			to.N, to.NN, to.Addr, to.Flags = copy(to.Buffers[0], packet), copy(to.OOB, m.OOB[:m.NN]), m.Addr, m.Flags
			kept++
		}
		if kept > 0 {
			return kept, nil
		}
		if gathers {
			nap()
		}
	}
}

// ReadFrom is how it reads elsewhere.
func (g *gamePort) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		n, from, err := g.UDPConn.ReadFrom(b)
		if err != nil || !isSealed(b[:n]) {
			return n, from, err
		}
		g.receive(arrival{packet: b[:n], from: addrPort(from)})
	}
}

// replyingTo returns the control message that sends from the address and interface at which a packet
// arrived, as quic-go does. A firewall lets in only packets from the address that was dialled.
func replyingTo(a arrival) []byte {
	var v4 ipv4.ControlMessage
	var v6 ipv6.ControlMessage
	switch {
	case a.from.Addr().Is4() && v4.Parse(a.control) == nil && v4.Dst != nil:
		return (&ipv4.ControlMessage{Src: v4.Dst, IfIndex: v4.IfIndex}).Marshal()
	case a.from.Addr().Is6() && v6.Parse(a.control) == nil && v6.Dst != nil:
		return (&ipv6.ControlMessage{Src: v6.Dst, IfIndex: v6.IfIndex}).Marshal()
	}
	return nil
}

func (g *gamePort) add(l *lane, asks bool, datagram []byte) {
	g.mu.Lock()
	defer g.mu.Unlock()
	d := g.waiting
	start := len(d.bytes)
	d.bytes = l.seal(slices.Grow(d.bytes, sealedOverhead+len(datagram)), l.peerLink, asks, datagram)
	d.buffers = append(d.buffers, d.bytes[start:])
	d.messages = append(d.messages, ipv4.Message{Buffers: d.buffers[len(d.buffers)-1:], OOB: l.source, Addr: l.to})
	l.packetsSent, l.bytesSent = l.packetsSent+1, l.bytesSent+uint64(len(d.bytes)-start)
	g.count.Add(1)
}

// flush sends what waits. A packet that the system refuses is lost.
func (g *gamePort) flush() {
	g.mu.Lock()
	d := g.waiting
	g.waiting = spareDepartures.Get().(*departures)
	g.count.Store(0)
	g.mu.Unlock()
	messages := d.messages
	if g.faults.active() {
		messages = slices.DeleteFunc(messages, func(m ipv4.Message) bool {
			return g.faults.intercept(g.UDPConn, m.Buffers[0], m.OOB, m.Addr.(*net.UDPAddr))
		})
	}
	for len(messages) > 0 {
		messages = messages[max(g.batched.writeSome(messages), 1):]
	}
	d.messages, d.buffers, d.bytes = d.messages[:0], d.buffers[:0], d.bytes[:0]
	spareDepartures.Put(d)
}

// Batch calls send, and lets the datagrams that it sends leave together.
func (e *Endpoint) Batch(send func()) {
	e.batches.Add(1)
	defer func() {
		e.batches.Add(-1)
		e.flushFrom(1)
	}()
	send()
}

// flush sends the sealed packets, unless a Batch is about to. No remote's mu may be held.
func (e *Endpoint) flush() {
	if e.batches.Load() > 0 {
		e.flushFrom(maxBatch)
	} else {
		e.flushFrom(1)
	}
}

func (e *Endpoint) flushFrom(least int32) {
	for _, port := range e.stack.ports {
		if port.count.Load() >= least {
			port.flush()
		}
	}
}
