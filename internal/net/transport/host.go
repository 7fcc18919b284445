package transport

import (
	"context"
	"errors"
	"time"

	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/protocol"
	circuit "github.com/libp2p/go-libp2p/p2p/protocol/circuitv2/proto"
	"github.com/multiformats/go-multistream"
)

const serviceNegotiateTime = 1500 * time.Millisecond

// serviceHost is the host that libp2p's relay, hole punching and AutoNAT see.
// It opens their streams on a path that answers, where the swarm would pick
// the busiest connection, dead or not.
type serviceHost struct {
	host.Host
	e *Endpoint
}

func (h serviceHost) NewStream(ctx context.Context, id peer.ID, protocols ...protocol.ID) (network.Stream, error) {
	r := h.e.service(string(id))
	if r == nil {
		return nil, network.ErrNoConn
	}
	if noDial, _ := network.GetNoDial(ctx); !noDial {
		r.learn(multiAddrs(h.Peerstore().Addrs(id)))
		if _, err := r.connect(ctx); err != nil {
			return nil, err
		}
	}
	r.mu.Lock()
	r.lastUsed, r.lastSent = h.e.now(), h.e.now()
	p := r.current
	r.mu.Unlock()
	if p == nil {
		return nil, network.ErrNoConn
	}
	stream, err := p.open(ctx, protocols...)
	if err == nil && (stream.Protocol() == circuit.ProtoIDv2Hop || stream.Protocol() == circuit.ProtoIDv2Stop) {
		return impatientStream{stream}, nil
	}
	return stream, err
}

// open starts a stream in the first of the protocols that the peer speaks.
func (p *path) open(ctx context.Context, protocols ...protocol.ID) (network.Stream, error) {
	p.r.mu.Lock()
	p.pingAfter(p.r.e.now(), 0)
	p.r.mu.Unlock()
	stream, err := p.conn.NewStream(ctx)
	if err != nil {
		return nil, err
	}
	_ = stream.SetDeadline(time.Now().Add(serviceNegotiateTime))
	name, err := multistream.SelectOneOf(protocols, stream)
	if err = errors.Join(err, stream.SetDeadline(time.Time{})); err != nil {
		return nil, errors.Join(err, stream.Reset())
	}
	_ = stream.SetProtocol(name)
	return stream, nil
}

// connect dials if need be, and waits for a path that answers.
func (r *remote) connect(ctx context.Context) (*path, error) {
	for {
		r.mu.Lock()
		r.want(r.e.now())
		r.mu.Unlock()
		if p, _ := r.livePath(); p != nil {
			return p, nil
		}
		if !r.e.sleep(10*time.Millisecond) || ctx.Err() != nil {
			return nil, errors.Join(network.ErrNoConn, ctx.Err())
		}
	}
}

// impatientStream shortens libp2p's minute for setting up a circuit, during
// which it starts no other to the same peer.
type impatientStream struct{ network.Stream }

func (s impatientStream) SetDeadline(t time.Time) error {
	if limit := time.Now().Add(dialTime); t.After(limit) {
		t = limit
	}
	return s.Stream.SetDeadline(t)
}
