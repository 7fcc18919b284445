package transport

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"time"

	"github.com/libp2p/go-libp2p/core/event"
	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/protocol"
	"github.com/libp2p/go-libp2p/p2p/protocol/autonatv2"

	"github.com/understudy/understudy/internal/net/identity"
)

// Reachability says whether a stranger can dial this endpoint.
type Reachability uint8

const (
	// ReachUnknown means that no relay has been asked, as on a LAN.
	ReachUnknown Reachability = iota
	// ReachPrivate means that others need a relay or a hole punch.
	ReachPrivate
	// ReachPublic means that a relay has dialled us from a port that we never sent to.
	ReachPublic
)

// Reachability is the verdict of AutoNAT, asked of a relay whenever our outside address changes.
func (e *Endpoint) Reachability() Reachability {
	e.nat.mu.Lock()
	defer e.nat.mu.Unlock()
	return e.nat.reach
}

func (e *Endpoint) startAutoNAT(h serviceHost) error {
	var dialer host.Host = idleHost{h}
	if e.cfg.RelayService {
		s, err := e.newDialBackStack()
		if err != nil {
			return err
		}
		e.nat.closers = append(e.nat.closers, func() { _ = s.close() })
		dialer = dialBackHost{s.host, s, e}
	}
	service, err := autonatv2.New(dialer, autonatv2.AllowPrivateAddrs, autonatv2.WithServerRateLimit(600, 12, 12, 2))
	if err != nil {
		return err
	}
	if err := service.Start(askingHost{h}); err != nil {
		return err
	}
	e.nat.autoNAT = service
	e.nat.closers = append(e.nat.closers, service.Close)
	return nil
}

func (e *Endpoint) newDialBackStack() (*stack, error) {
	id, err := identity.Open("")
	if err != nil {
		return nil, err
	}
	socks, err := bind(netip.AddrPortFrom(e.stack.ip, 0).String())
	if err != nil {
		return nil, err
	}
	for _, l := range socks.tcp {
		_ = l.Close()
	}
	socks.tcp = nil
	s, err := newStack(id.PrivateKey(), socks, &faultInjector{}, func(arrival) {})
	if err != nil {
		return nil, err
	}
	if err := s.swarm.Listen(s.inlet.Multiaddr()); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

// askingHost serves dial-backs only on a relay.
type askingHost struct{ serviceHost }

func (h askingHost) SetStreamHandler(name protocol.ID, handle network.StreamHandler) {
	if name != autonatv2.DialProtocol || h.e.cfg.RelayService {
		h.Host.SetStreamHandler(name, handle)
	}
}

// idleHost stands in for the dialler of a server that is never asked.
type idleHost struct{ host.Host }

func (idleHost) Close() error { return nil }

// dialBackHost dials from a port of its own, and only the IP that the request came from.
type dialBackHost struct {
	host.Host
	stack *stack
	e     *Endpoint
}

func (h dialBackHost) Connect(ctx context.Context, to peer.AddrInfo) error {
	ctx, cancel := context.WithTimeout(ctx, dialTime/2)
	defer cancel()
	r, addrs := h.e.known(string(to.ID)), multiAddrs(h.Peerstore().Addrs(to.ID))
	if r == nil || len(addrs) != 1 || addrs[0].relay != "" || !r.connectedFrom(addrs[0].at.Addr()) {
		return errors.New("not the asker's address")
	}
	conn, err := h.stack.dial(ctx, to.ID, addrs[0], false)
	if err != nil {
		return err
	}
	h.stack.inlet.add(conn)
	for len(h.Network().ConnsToPeer(to.ID)) == 0 && ctx.Err() == nil {
		time.Sleep(time.Millisecond)
	}
	return ctx.Err()
}

func (r *remote) connectedFrom(ip netip.Addr) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.paths, func(p *path) bool { return !p.kind.relayed() && p.addr.at.Addr() == ip })
}

// checkReachability asks a relay to dial the address at which it sees us.
func (e *Endpoint) checkReachability(relay *remote, seenAs netip.AddrPort) {
	t, h, id := &e.nat, e.stack.host, peer.ID(relay.key)
	// We run no identify, which is how AutoNAT would hear of a server.
	emitter, err := h.EventBus().Emitter(new(event.EvtPeerProtocolsUpdated))
	if err != nil {
		return
	}
	defer emitter.Close()
	e.setReach(ReachUnknown, netip.AddrPort{})

	// AutoNAT asks one server only every two minutes, and refuses meanwhile without sending.
	for wait := tickInterval; ; wait = min(2*wait, 10*time.Second) {
		_ = h.Peerstore().AddProtocols(id, autonatv2.DialProtocol)
		_ = emitter.Emit(event.EvtPeerProtocolsUpdated{Peer: id})
		if !e.sleep(wait) {
			return
		}
		if _, latest := relay.livePath(); latest != seenAs {
			return
		}
		t.mu.Lock()
		at := seenAs
		if t.mapped.Addr() == at.Addr() {
			at = t.mapped
		}
		t.mu.Unlock()
		result, _ := t.autoNAT.GetReachability(e.ctx, []autonatv2.Request{{Addr: directAddress(at).multi}})
		switch result.Reachability {
		case network.ReachabilityPublic:
			e.setReach(ReachPublic, at)
			return
		case network.ReachabilityPrivate:
			e.setReach(ReachPrivate, netip.AddrPort{})
			return
		}
	}
}

func (e *Endpoint) setReach(reach Reachability, verified netip.AddrPort) {
	e.nat.mu.Lock()
	e.nat.reach, e.nat.verified = reach, verified
	e.nat.mu.Unlock()
	e.refreshAddrs()
}
