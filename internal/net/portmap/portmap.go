// Package portmap asks a home router to forward a port, by NAT-PMP or UPnP.
package portmap

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"time"
)

const (
	// AskTime bounds finding a router and getting its answer.
	AskTime    = 5 * time.Second
	removeTime = time.Second
	// A short lease ends what a killed process leaves behind.
	lease         = 20 * time.Minute
	renewInterval = lease / 4
)

// ErrNoRouter means that nothing answered either protocol.
var ErrNoRouter = errors.New("no router answers UPnP or NAT-PMP")

// A forward is one protocol's port, inside and outside.
type forward struct {
	protocol        string // "udp" or "tcp"
	inside, outside uint16
}

type router interface {
	outsideIP(ctx context.Context) (netip.Addr, error)
	// add makes or renews a forward, and returns the outside port that it got.
	add(ctx context.Context, f forward) (uint16, error)
	remove(ctx context.Context, f forward)
}

// A mapping is what one router has agreed to.
type mapping struct {
	router   router
	udp, tcp forward
}

// Keep has a UDP and TCP port forwarded until ctx ends, and then takes both back.
// It reports the outside address, or why there is none, after each try.
// gateway may be the zero value.
func Keep(ctx context.Context, gateway netip.Addr, port uint16, report func(netip.AddrPort, error)) {
	m := &mapping{udp: forward{"udp", port, port}, tcp: forward{"tcp", port, port}}
	defer m.remove()
	for {
		report(m.ask(ctx, gateway))
		select {
		case <-ctx.Done():
			return
		case <-time.After(renewInterval):
		}
	}
}

func (m *mapping) ask(ctx context.Context, gateway netip.Addr) (netip.AddrPort, error) {
	ctx, cancel := context.WithTimeout(ctx, AskTime)
	defer cancel()
	known := func(context.Context, netip.Addr) router { return m.router }
	failure := ErrNoRouter
	for _, find := range []func(context.Context, netip.Addr) router{known, findPMP, findUPnP} {
		r := find(ctx, gateway)
		if r == nil {
			continue
		}
		at, err := m.add(ctx, r)
		if err == nil {
			return at, nil
		}
		failure = fmt.Errorf("the router refused to forward port %d: %w", m.udp.inside, err)
	}
	return netip.AddrPort{}, failure
}

func (m *mapping) add(ctx context.Context, r router) (netip.AddrPort, error) {
	ip, err := r.outsideIP(ctx)
	if err != nil {
		return netip.AddrPort{}, err
	}
	port, err := r.add(ctx, m.udp)
	if err != nil { // Another machine in the home may have this port.
		const firstDynamicPort = 49152
		port, err = r.add(ctx, forward{"udp", m.udp.inside, firstDynamicPort + rand.N[uint16](1<<16-firstDynamicPort)})
	}
	if err != nil {
		return netip.AddrPort{}, err
	}
	m.router, m.udp.outside, m.tcp.outside = r, port, port
	_, _ = r.add(ctx, m.tcp) // Play needs only UDP.
	return netip.AddrPortFrom(ip, port), nil
}

func (m *mapping) remove() {
	if m.router == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), removeTime)
	defer cancel()
	m.router.remove(ctx, m.udp)
	m.router.remove(ctx, m.tcp)
}
