package transport

import (
	"maps"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
	"time"
)

const maxDelayedPackets = 16384

// Faults spoil the UDP packets that an endpoint sends, handshakes and
// acknowledgements included. While any is set, new TCP paths are refused.
type Faults struct {
	// Delay is added to every packet, give or take up to Jitter.
	Delay, Jitter time.Duration
	// Loss is the share of packets dropped, from 0 to 1.
	Loss float64
	// Block lists the keys to which nothing is sent.
	Block []string
	// ExtraDelay is added for packets to these keys.
	ExtraDelay map[string]time.Duration
}

// SetFaults replaces the faults; the zero value clears them.
func (e *Endpoint) SetFaults(f Faults) {
	if f.Delay == 0 && f.Jitter == 0 && f.Loss == 0 && len(f.Block) == 0 && len(f.ExtraDelay) == 0 {
		e.faults.set.Store(nil)
		return
	}
	f.Block, f.ExtraDelay = slices.Clone(f.Block), maps.Clone(f.ExtraDelay)
	e.faults.set.Store(&f)
}

type faultInjector struct {
	set     atomic.Pointer[Faults]
	reaches func(key string, at netip.AddrPort) bool

	mu      sync.Mutex
	delayed []delayedPacket // by due time
	timer   *time.Timer
}

type delayedPacket struct {
	due       time.Time
	conn      *net.UDPConn
	data, oob []byte
	to        *net.UDPAddr
}

func (in *faultInjector) active() bool { return in.set.Load() != nil }

func (in *faultInjector) blocks(key string) bool {
	f := in.set.Load()
	return f != nil && slices.Contains(f.Block, key)
}

// intercept reports whether it has dropped the packet or will send it later.
func (in *faultInjector) intercept(conn *net.UDPConn, data, oob []byte, to *net.UDPAddr) bool {
	f := in.set.Load()
	if f == nil {
		return false
	}
	at := addrPort(to)
	if rand.Float64() < f.Loss || slices.ContainsFunc(f.Block, func(key string) bool { return in.reaches(key, at) }) {
		return true
	}
	delay := f.Delay
	if f.Jitter > 0 {
		delay += rand.N(2*f.Jitter) - f.Jitter
	}
	for key, extra := range f.ExtraDelay {
		if in.reaches(key, at) {
			delay += extra
		}
	}
	if delay <= 0 {
		return false
	}
	packet := delayedPacket{time.Now().Add(delay), conn, slices.Clone(data), slices.Clone(oob), to}

	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.delayed) >= maxDelayedPackets {
		return true
	}
	i := sort.Search(len(in.delayed), func(i int) bool { return in.delayed[i].due.After(packet.due) })
	in.delayed = slices.Insert(in.delayed, i, packet)
	if in.timer == nil {
		in.timer = time.AfterFunc(delay, in.sendDue)
	} else if i == 0 {
		in.timer.Reset(delay)
	}
	return true
}

func (in *faultInjector) sendDue() {
	in.mu.Lock()
	defer in.mu.Unlock()
	for len(in.delayed) > 0 {
		p := in.delayed[0]
		if wait := time.Until(p.due); wait > 0 {
			in.timer.Reset(wait)
			return
		}
		_, _, _ = p.conn.WriteMsgUDP(p.data, p.oob, p.to)
		in.delayed[0] = delayedPacket{}
		in.delayed = in.delayed[1:]
	}
}

// drain waits for the delayed packets: on a real link they would have left already.
func (in *faultInjector) drain(limit time.Duration) {
	in.mu.Lock()
	var wait time.Duration
	if n := len(in.delayed); n > 0 {
		wait = time.Until(in.delayed[n-1].due)
	}
	in.mu.Unlock()
	time.Sleep(min(wait, limit))
	in.sendDue()
}

// faultyConn keeps every method of the socket, so quic-go keeps its fast paths.
type faultyConn struct {
	*net.UDPConn
	faults *faultInjector
}

func (c *faultyConn) WriteMsgUDP(b, oob []byte, to *net.UDPAddr) (int, int, error) {
	if c.faults.intercept(c.UDPConn, b, oob, to) {
		return len(b), len(oob), nil
	}
	n, oobn, err := c.UDPConn.WriteMsgUDP(b, oob, to)
	if err != nil && isLoss(err, b) {
		return len(b), len(oob), nil
	}
	return n, oobn, err
}

func (c *faultyConn) WriteTo(b []byte, to net.Addr) (int, error) {
	if udp, ok := to.(*net.UDPAddr); ok && c.faults.intercept(c.UDPConn, b, nil, udp) {
		return len(b), nil
	}
	n, err := c.UDPConn.WriteTo(b, to)
	if err != nil && isLoss(err, b) {
		return len(b), nil
	}
	return n, err
}
