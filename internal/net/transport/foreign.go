package transport

// A foreign peer is a node of the public libp2p network. It speaks none of our
// protocols, so it gets no hello and no pings, and only QUIC's own keep-alive
// tells whether it is there. Any peer that we dial just for a service counts as
// foreign until it opens a link.

import (
	"context"
	"net/netip"
	"slices"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/protocol"
	"github.com/libp2p/go-libp2p/p2p/protocol/identify"
	identifypb "github.com/libp2p/go-libp2p/p2p/protocol/identify/pb"
	"github.com/libp2p/go-msgio/pbio"
	ma "github.com/multiformats/go-multiaddr"
	"google.golang.org/protobuf/proto"
)

const (
	maxForeignMessage = 128 << 10
	// lookInterval is the least time between new connections to a public relay,
	// and how long the old one is kept for the circuits on it.
	lookInterval = 10 * time.Second
)

// service is remote for a peer that we dial only to ask something of it.
func (e *Endpoint) service(key string) *remote {
	e.mu.Lock()
	defer e.mu.Unlock()
	r := e.peers[key]
	if r == nil {
		if r = e.remoteLocked(key); r != nil {
			r.foreign.Store(true)
		}
	}
	return r
}

// naturalise notes that the peer is one of ours after all. r.mu is held.
func (r *remote) naturalise() {
	if r.foreign.Load() {
		r.foreign.Store(false)
		for _, p := range r.paths {
			p.wake()
		}
	}
}

// exchange sends a request, unless that is nil, and reads one answer. It sets its own time limits.
func (p *path) exchange(ctx context.Context, name protocol.ID, request, answer proto.Message) error {
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	stream, err := p.open(ctx, name)
	if err != nil {
		return err
	}
	defer stream.Close()
	_ = stream.SetDeadline(time.Now().Add(probeTime))
	if request != nil {
		if err := pbio.NewDelimitedWriter(stream).WriteMsg(request); err != nil {
			return err
		}
	}
	return pbio.NewDelimitedReader(stream, maxForeignMessage).ReadMsg(answer)
}

// identify asks a foreign peer at which address it sees us, as a hello would tell.
func (p *path) identify() {
	var answer identifypb.Identify
	if p.exchange(p.ctx, identify.ID, nil, &answer) != nil {
		return
	}
	p.r.stranger.Store(true) // None of ours answers that.
	p.r.e.public.exposed.Store(true)
	observed, err := ma.NewMultiaddrBytes(answer.GetObservedAddr())
	if err != nil || p.kind != viaQUIC {
		return
	}
	if at, _, ok := splitAddr(observed.String()); ok {
		p.r.mu.Lock()
		defer p.r.mu.Unlock()
		p.seenAs = at
	}
}

// lookAgain connects anew to each public relay, since one tells only the address
// from which a connection began.
func (e *Endpoint) lookAgain() {
	if !e.Exposed() || !e.public.looks.Allow() {
		return
	}
	for _, r := range e.remotes(nil) {
		r.mu.Lock()
		if r.isRelay && r.foreign.Load() {
			go r.dialDirect(e.ctx, slices.Clone(r.addrs))
		}
		r.mu.Unlock()
	}
}

// seenFromOutside lists the addresses at which relays and members now see our UDP port, if those
// are public or a router's. A campus gives its routers private ones.
func (e *Endpoint) seenFromOutside() []netip.AddrPort {
	var list []netip.AddrPort
	for _, r := range e.remotes(nil) {
		r.mu.Lock()
		trusted := r.isRelay || r.foreign.Load() || r.isMember()
		r.mu.Unlock()
		if _, at := r.livePath(); trusted && e.isOutside(at.Addr()) && !slices.Contains(list, at) {
			list = append(list, at)
		}
	}
	slices.SortFunc(list, netip.AddrPort.Compare)
	return list
}

func (e *Endpoint) isOutside(ip netip.Addr) bool {
	own := slices.ContainsFunc(e.local.Load().interfaces, func(i Interface) bool { return i.Prefix.Addr() == ip })
	return isPublic(ip) || ip.IsGlobalUnicast() && !own
}

func allowLimited(ctx context.Context) context.Context {
	return network.WithAllowLimitedConn(ctx, "to punch a hole")
}
