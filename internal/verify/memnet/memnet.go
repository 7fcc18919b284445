// Package memnet is a live.Transport with no sockets, for tests. It blocks only on
// channels, so it works inside testing/synctest.
package memnet

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/understudy/understudy/internal/live"
	"github.com/understudy/understudy/internal/net/transport"
)

// A Network joins nodes with no sockets. As with a socket, each has one queue and one reader.
type Network struct {
	mu    sync.RWMutex
	ports map[string]*port // by key and by address
	made  int
}

type port struct {
	net       *Network
	key, addr string
	queue     chan packet
	closed    chan struct{}
	unplug    sync.Once
}

type packet struct {
	from string
	data []byte
}

// Listen is for live.Config.
func (n *Network) Listen(cfg transport.Config) (live.Transport, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	size := 256
	if n.made++; n.ports == nil {
		n.ports, size = map[string]*port{}, 16384 // The server comes first.
	}
	p := &port{
		net: n, key: string(cfg.Identity.PrivateKey().Public().(ed25519.PublicKey)), addr: fmt.Sprint("127.0.0.1:", n.made),
		queue: make(chan packet, size), closed: make(chan struct{}),
	}
	n.ports[p.key], n.ports[p.addr] = p, p
	go func() {
		for {
			select {
			case in := <-p.queue:
				cfg.OnDatagram(in.from, in.data)
			case <-p.closed:
				return
			}
		}
	}()
	return p, nil
}

// Unplug cuts off the node at an address.
func (n *Network) Unplug(addr string) { _ = n.find(addr).Close() }

func (n *Network) find(name string) *port {
	n.mu.RLock()
	defer n.mu.RUnlock()
	return n.ports[name]
}

func (p *port) SendMessage(key string, data []byte) bool {
	if to := p.net.find(key); to != nil && p.net.find(p.key) != nil {
		select {
		case to.queue <- packet{p.key, bytes.Clone(data)}:
			return true
		default:
		}
	}
	return false
}

func (p *port) Probe(_ context.Context, addr string) (string, error) {
	if to := p.net.find(addr); to != nil {
		return to.key, nil
	}
	return "", errors.New("nobody is there")
}

func (p *port) Close() error {
	p.unplug.Do(func() {
		p.net.mu.Lock()
		defer p.net.mu.Unlock()
		delete(p.net.ports, p.key)
		delete(p.net.ports, p.addr)
		close(p.closed)
	})
	return nil
}

func (p *port) Link(key string) transport.LinkInfo {
	return transport.LinkInfo{Connected: p.net.find(key) != nil, Nearby: true}
}

func (p *port) SendDatagram(key string, data []byte) { p.SendMessage(key, data) }
func (p *port) Key() string                          { return p.key }
func (p *port) Addr() string                         { return p.addr }
func (*port) Addrs() []string                        { return nil }
func (*port) Learn(string, []string)                 {}
func (*port) Forget(string)                          {}
func (*port) Discover(func(string)) error            { return nil }
func (*port) AddRelay(string) error                  { return errors.ErrUnsupported }
func (*port) Relays() []transport.RelayStatus        { return nil }

func (*port) AwaitRelays(context.Context, time.Duration) []transport.RelayStatus { return nil }
