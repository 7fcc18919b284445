package transport

import (
	"context"
	"errors"
	"net"
	"sync"

	"github.com/libp2p/go-libp2p/core/peer"
	p2ptransport "github.com/libp2p/go-libp2p/core/transport"
	ma "github.com/multiformats/go-multiaddr"
)

// inlet hands libp2p's swarm the connections that we make, by posing as a
// listener. The swarm's own dialler backs off for seconds, and never dials a
// peer to which it has a connection, even a dead one.
type inlet struct {
	conns  chan p2ptransport.CapableConn
	closed chan struct{}
	once   sync.Once
}

func newInlet() *inlet {
	return &inlet{conns: make(chan p2ptransport.CapableConn), closed: make(chan struct{})}
}

func (in *inlet) add(c p2ptransport.CapableConn) {
	select {
	case in.conns <- c:
	case <-in.closed:
		_ = c.Close()
	}
}

func (in *inlet) Accept() (p2ptransport.CapableConn, error) {
	select {
	case c := <-in.conns:
		return c, nil
	case <-in.closed:
		return nil, p2ptransport.ErrListenerClosed
	}
}

func (in *inlet) Close() error {
	in.once.Do(func() { close(in.closed) })
	return nil
}

func (in *inlet) Dial(context.Context, ma.Multiaddr, peer.ID) (p2ptransport.CapableConn, error) {
	return nil, errors.ErrUnsupported
}

func (in *inlet) Listen(ma.Multiaddr) (p2ptransport.Listener, error) { return in, nil }
func (in *inlet) CanDial(ma.Multiaddr) bool                          { return false }
func (in *inlet) Protocols() []int                                   { return []int{ma.P_TCP} }
func (in *inlet) Proxy() bool                                        { return false }
func (in *inlet) Addr() net.Addr                                     { return &net.TCPAddr{} }
func (in *inlet) Multiaddr() ma.Multiaddr                            { return ma.StringCast("/ip4/127.0.0.1/tcp/0") }
