package transport

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"time"
)

// ErrTwin says that another endpoint has this one's key.
var ErrTwin = errors.New("another running peer has this peer's key")

// twinTime is how long a twin has to answer. A peer that has restarted at a new
// address waits this long for its old self.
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
				key, _ := e.Knock(ctx, at, false)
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

// isOwn reports whether an address leads to this endpoint.
func (e *Endpoint) isOwn(at netip.AddrPort) bool {
	local := e.local.Load()
	ip := at.Addr().Unmap()
	thisMachine := ip.IsLoopback() || ip.IsUnspecified() || slices.ContainsFunc(local.interfaces, func(i Interface) bool { return i.Prefix.Addr() == ip })
	return thisMachine && at.Port() == local.best.Port() || slices.Contains(local.texts, quicText(at))
}
