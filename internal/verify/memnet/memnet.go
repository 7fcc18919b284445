// Package memnet is a network with no sockets, for tests. It delays, loses, blocks
// and holds packets on request, and waits only on channels and timers, so it
// works inside testing/synctest.
package memnet

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"github.com/understudy/understudy/internal/core/channel"
	"github.com/understudy/understudy/internal/net/transport"
	"github.com/understudy/understudy/node"
)

// A Network joins ports. The zero value is ready, and has no delay.
type Network struct {
	// Delay is added to every packet. Set it before the first port opens.
	Delay time.Duration

	mu    sync.RWMutex
	ports map[string]*Port // by key and by address
	made  int
	tap   func(from, to string, packet []byte)
}

// Listen is Open as a node's configuration wants it.
func (n *Network) Listen(cfg transport.Config) (node.Transport, error) { return n.Open(cfg), nil }

// Open adds a port at cfg.Listen or, if that names no port number, at a new address.
func (n *Network) Open(cfg transport.Config) *Port {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.made++; n.ports == nil {
		n.ports = map[string]*Port{}
	}
	p := &Port{
		net: n, key: channel.KeyOf(cfg.Identity.PrivateKey()), addr: cfg.Listen,
		random: rand.New(rand.NewPCG(uint64(n.made), 0)), inbox: newInbox(),
	}
	if p.addr == "" || strings.HasSuffix(p.addr, ":0") {
		p.addr = fmt.Sprint("127.0.0.1:", n.made)
	}
	n.ports[p.key], n.ports[p.addr] = p, p
	go p.inbox.deliver(cfg.OnDatagram)
	return p
}

// Tap shows see every packet that is sent from now on, by key and before any
// fault. It is called on the sender's goroutine, and may keep the packet.
func (n *Network) Tap(see func(from, to string, packet []byte)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.tap = see
}

// Unplug cuts off the node at an address for good.
func (n *Network) Unplug(addr string) { _ = n.find(addr).Close() }

func (n *Network) find(name string) *Port {
	n.mu.RLock()
	defer n.mu.RUnlock()
	return n.ports[name]
}

func (n *Network) show(from, to string, packet []byte) {
	n.mu.RLock()
	see := n.tap
	n.mu.RUnlock()
	if see != nil {
		see(from, to, packet)
	}
}

// remove leaves alone a later port that has the same key or address.
func (n *Network) remove(p *Port) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, name := range []string{p.key, p.addr} {
		if n.ports[name] == p {
			delete(n.ports, name)
		}
	}
}
