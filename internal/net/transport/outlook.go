package transport

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"time"
)

const (
	// answerTime is for a peer to answer through a relay, and punchTime for a few rounds of punching.
	answerTime = 5 * time.Second
	punchTime  = 12 * time.Second
)

// The ways in which AwaitPath fails.
var (
	ErrNoAnswer     = errors.New("no answer")
	ErrNoDirectPath = errors.New("an answer through a public relay, but no direct path")
)

// An Outlook says how a peer beyond the LAN could reach this endpoint.
type Outlook struct {
	// Direct: it has a public IPv4 address, or its router forwards the port.
	Direct bool
	// OwnRelay and PublicRelay: it has a slot at one. A public one only serves to punch holes.
	OwnRelay, PublicRelay bool
	// ChangesPorts: its router has been seen to, which defeats most punches.
	ChangesPorts bool
	// Port is the one to forward.
	Port uint16
	// MappingErr is why the router was asked for the port in vain.
	MappingErr error
}

// Outlook does not block.
func (e *Endpoint) Outlook() Outlook {
	o := Outlook{Port: e.stack.port}
	for _, slot := range e.Relays() {
		o.OwnRelay = o.OwnRelay || slot.Reserved && !slot.Public
		o.PublicRelay = o.PublicRelay || slot.Reserved && slot.Public
	}
	seen := e.seenFromOutside()
	for i := 1; i < len(seen); i++ {
		o.ChangesPorts = o.ChangesPorts || seen[i].Addr() == seen[i-1].Addr()
	}
	o.Direct = slices.ContainsFunc(e.local.Load().interfaces, func(i Interface) bool { return isPublicIPv4(i.Prefix.Addr()) })
	e.nat.mu.Lock()
	defer e.nat.mu.Unlock()
	o.Direct = o.Direct || e.nat.mapped.IsValid() || e.nat.verified.IsValid()
	o.MappingErr = e.nat.mappingErr
	return o
}

// AwaitPath dials peers whose addresses it has learnt, until it can send to one.
// It blocks for at most 12 s.
func (e *Endpoint) AwaitPath(ctx context.Context, keys []string) error {
	began, limit, failure := e.now(), answerTime, ErrNoAnswer
	for e.now()-began < limit && ctx.Err() == nil && e.sleep(tickInterval/5) {
		for _, key := range keys {
			r := e.lockRemote(key)
			if r == nil {
				continue
			}
			r.want(e.now())
			r.mu.Unlock()
			if p, _ := r.livePath(); p != nil && p.kind == viaPublicRelay {
				limit, failure = punchTime, ErrNoDirectPath
			} else if p != nil {
				return nil
			}
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return failure
}

// LeadsBeyondLAN reports whether an address could be of use from another network.
func LeadsBeyondLAN(addr string) bool {
	a, ok := parseAddr(addr)
	return ok && (a.relay != "" || isPublic(a.at.Addr()))
}

// sharedSpace is for providers' NATs and mesh VPNs (RFC 6598).
var sharedSpace = netip.MustParsePrefix("100.64.0.0/10")

func isPublic(ip netip.Addr) bool {
	return ip.IsGlobalUnicast() && !ip.IsPrivate() && !sharedSpace.Contains(ip)
}

func isPublicIPv4(ip netip.Addr) bool { return ip.Is4() && isPublic(ip) }
func isPublicIPv6(ip netip.Addr) bool { return ip.Is6() && isPublic(ip) }

// IsNearby reports whether a packet from ip has come from this machine's own network.
func (e *Endpoint) IsNearby(ip netip.Addr) bool {
	return isNearby(ip.Unmap(), e.local.Load().interfaces)
}

func isNearby(ip netip.Addr, own []Interface) bool {
	if ip.IsPrivate() || ip.IsLoopback() || ip.IsLinkLocalUnicast() {
		return true
	}
	// A public IPv4 subnet is shared with strangers, and so is a provider's NAT.
	// An IPv6 subnet is a home's own, and so is a mesh VPN.
	return slices.ContainsFunc(own, func(i Interface) bool {
		return ip.Is6() && i.Prefix.Contains(ip) || i.Tunnel && sharedSpace.Contains(i.Prefix.Addr()) && sharedSpace.Contains(ip)
	})
}
