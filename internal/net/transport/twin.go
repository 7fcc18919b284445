package transport

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"syscall"
	"time"
)

// ErrTwin says that another endpoint has this one's key.
var ErrTwin = errors.New("another running peer has this peer's key")

// twinTime is how long a twin has to answer. A peer that has restarted at a new
// address waits this long for its old self, unless that was on this machine.
const twinTime = 500 * time.Millisecond

// FindTwin reports whether another endpoint answers with this one's key at any of the addresses.
func (e *Endpoint) FindTwin(ctx context.Context, addrs []string) bool {
	ctx, cancel := context.WithTimeout(ctx, twinTime)
	defer cancel()
	answers, asked := make(chan bool, len(addrs)), 0
	for _, text := range addrs {
		if at, relay, ok := splitAddr(text); ok && relay == "" && e.stack.canReach(at.Addr()) && !e.isOwn(at) {
			asked++
			go func() {
				knocking, giveUp := context.WithCancel(ctx)
				defer giveUp()
				if e.onThisMachine(at.Addr()) {
					go whenRefused(knocking, at, giveUp)
				}
				key, _ := e.Knock(knocking, at, false)
				answers <- key == e.key
			}()
		}
	}
	for range asked {
		if <-answers {
			return true
		}
	}
	return false
}

// whenRefused calls back if the system says that nothing listens at an address.
// Only a connected socket is told that, and the endpoint's own is not one.
func whenRefused(ctx context.Context, at netip.AddrPort, refused func()) {
	conn, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(at))
	if err != nil {
		return
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	var noPacket [1]byte
	if _, err = conn.Write(noPacket[:]); err == nil {
		_, err = conn.Read(noPacket[:])
	}
	if errors.Is(err, syscall.ECONNREFUSED) {
		refused()
	}
}

// isOwn reports whether an address leads to this endpoint.
func (e *Endpoint) isOwn(at netip.AddrPort) bool {
	local := e.local.Load()
	return e.onThisMachine(at.Addr()) && at.Port() == local.best.Port() || slices.Contains(local.texts, quicText(at))
}

func (e *Endpoint) onThisMachine(ip netip.Addr) bool {
	ip = ip.Unmap()
	return ip.IsLoopback() || ip.IsUnspecified() || slices.ContainsFunc(e.local.Load().interfaces, func(i Interface) bool { return i.Prefix.Addr() == ip })
}
