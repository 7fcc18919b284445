package doctor

import (
	"context"
	"net/netip"
	"sync"
	"time"

	"github.com/understudy/understudy/internal/net/transport"
)

const searchTime = 3 * time.Second

// search listens on the LAN for other peers, and for a second endpoint of our
// own, whose silence puts the blame on this machine.
type search struct {
	echo  *transport.Endpoint
	began time.Time
	err   error

	mu    sync.Mutex
	heard map[string]bool
}

func (c *checkup) startSearch() *search {
	s := &search{heard: map[string]bool{}, began: time.Now()}
	if c.own().Addr().IsLoopback() {
		return s
	}
	s.err = c.endpoint.Discover(func(key string) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.heard[key] = true
	})
	if s.err == nil {
		s.echo, s.err = transport.Listen(transport.Config{Listen: netip.AddrPortFrom(c.own().Addr(), 0).String(), MulticastOnly: true})
	}
	if s.err == nil {
		s.err = s.echo.Discover(nil)
	}
	return s
}

func (s *search) close() {
	if s.echo != nil {
		_ = s.echo.Close()
	}
}

func (s *search) has(key string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.heard[key]
}

func (s *search) others() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.heard[s.echo.Key()] {
		return len(s.heard) - 1
	}
	return len(s.heard)
}

func (c *checkup) checkMulticast(ctx context.Context, s *search, t *contact) finding {
	if s.err != nil {
		return found(fail, "%v.", s.err)
	}
	if s.echo == nil {
		return found(skipped, "There is no LAN to search.")
	}
	neighbour := t != nil && t.onLAN && t.key != ""
	await(ctx, searchTime-time.Since(s.began), func() bool {
		return neighbour && s.has(t.key) || !neighbour && s.others() > 0
	})
	switch {
	case neighbour && s.has(t.key):
		return found(ok, "%s is found with no address typed.", t.at.Addr())
	case !neighbour && s.others() > 0:
		return found(ok, "Other peers are found with no address typed.")
	case !s.has(s.echo.Key()):
		return found(fail, "This machine blocks multicast, so rooms will not be listed. Allow UDP port 5353 in its firewall, or join by address.%s", permissionHint())
	case neighbour:
		return found(fail, "The network or the other machine blocks multicast, so its room will not be listed. Run \"understudy join %s\" instead.", t.at)
	}
	return found(warn, "No other peer was heard. If a room is open on this LAN, give its address to learn why.%s", permissionHint())
}
