package transport

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/libp2p/go-libp2p/core/crypto"
	"github.com/libp2p/go-libp2p/core/peer"
	"golang.org/x/time/rate"
)

const (
	// publicRelays is how many slots to hold, so that an invite outlives one relay.
	publicRelays = 2
	// enterTime bounds the wait for the first, and secondRelayTime the further wait for the second.
	enterTime       = 12 * time.Second
	secondRelayTime = 2 * time.Second

	// strangerDialTime is for a handshake alone. Each request after it has a time of its own.
	strangerDialTime = 7 * time.Second
	// bootstrapHeadStart is how long the bootstrap peers may be silent before remembered ones are tried.
	bootstrapHeadStart = 1500 * time.Millisecond

	visitsAtOnce   = 16
	visitsInSearch = 96
	searchTime     = 45 * time.Second
	minSearchWait  = 5 * time.Second
	maxSearchWait  = 5 * time.Minute
)

var (
	errNoPublicNetwork = errors.New("no peer of the public network answers. If this machine is online, its bootstrap list may be dead: " +
		"name a peer that lives with --bootstrap, or use a --relay of your own")
	errNoPublicRelay = errors.New("no public relay has given a slot yet")
)

// publicNetwork is the state of our use of the public libp2p network.
type publicNetwork struct {
	enter    sync.Once
	began    time.Duration
	searched chan struct{} // closed after the first search
	exposed  atomic.Bool
	looks    *rate.Limiter
}

// Exposed reports whether strangers on the public network have been, or are
// being, shown this endpoint's address.
func (e *Endpoint) Exposed() bool { return e.public.exposed.Load() }

// EnterInternet starts to keep slots at public relays, and a port at the router,
// until Close. It waits for them until 12 s after its first call. After an error it goes on trying.
func (e *Endpoint) EnterInternet(ctx context.Context) error {
	if e.stack.ip.IsLoopback() && len(e.cfg.Bootstrap) == 0 {
		return errors.New("the public network cannot be reached from a loopback address; listen on every interface")
	}
	e.public.enter.Do(func() {
		e.public.began = e.now()
		e.public.exposed.Store(true)
		e.startPortMapping()
		go e.keepPublicRelays()
	})
	ctx, cancel := context.WithTimeout(ctx, e.public.began+enterTime-e.now())
	defer cancel()
	for waited := time.Duration(0); !isClosed(e.public.searched) && waited < secondRelayTime && ctx.Err() == nil && e.sleep(tickInterval); {
		if e.publicSlots() > 0 {
			waited += tickInterval
		}
	}
	e.AwaitRelays(ctx, probeTime)
	switch {
	case e.publicSlots() > 0:
		return nil
	case len(e.seenFromOutside()) == 0:
		return errNoPublicNetwork
	}
	return errNoPublicRelay
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func (e *Endpoint) publicSlots() int {
	return len(slices.DeleteFunc(e.Relays(), func(s RelayStatus) bool { return !s.Public || s.Err != nil }))
}

func (e *Endpoint) keepPublicRelays() {
	e.searchForRelays()
	close(e.public.searched)
	for wait := minSearchWait; e.sleep(wait); {
		if e.publicSlots() < publicRelays {
			e.searchForRelays()
		}
		if wait = min(2*wait, maxSearchWait); e.publicSlots() >= publicRelays {
			wait = minSearchWait
		}
	}
}

// A finding is what a visit to a node gave.
type finding struct {
	// node has the address at which it answered, if it did.
	node     publicNode
	gaveSlot bool
	named    []publicNode
}

// searchForRelays goes from node to node, asking each for a slot and for more nodes.
func (e *Endpoint) searchForRelays() {
	ctx, cancel := context.WithTimeout(e.ctx, searchTime)
	defer cancel()
	findings := make(chan finding, visitsAtOnce)
	go func() { findings <- finding{named: e.bootstrapNodes(ctx)} }()
	var queue []publicNode
	seen, underWay := map[string]bool{}, 1
	remembered, headStart := recallNodes(e.cfg.DataDir), time.After(bootstrapHeadStart)
	for e.publicSlots() < publicRelays {
		if underWay == 0 && len(queue) == 0 {
			queue, remembered = remembered, nil
		}
		for len(queue) > 0 && underWay < visitsAtOnce && len(seen) < visitsInSearch && ctx.Err() == nil {
			node := queue[0]
			if queue = queue[1:]; seen[node.key] {
				continue
			}
			seen[node.key] = true
			underWay++
			go func() { findings <- e.visit(ctx, node) }()
		}
		if underWay == 0 && (len(remembered) == 0 || len(queue) > 0) {
			return
		} else if underWay == 0 {
			continue
		}
		select {
		case <-headStart:
			queue, remembered = append(queue, remembered...), nil
		case found := <-findings:
			underWay--
			queue = append(queue, found.named...)
			if len(found.node.addrs) > 0 && (found.gaveSlot || len(found.named) > 0) {
				headStart = nil
				rememberNodes(e.cfg.DataDir, found.node)
			}
			if found.gaveSlot {
				_ = e.addRelay(found.node.multiaddr(), true) // With no room for it, the search runs its course.
			}
		}
	}
}

func (e *Endpoint) visit(ctx context.Context, node publicNode) (found finding) {
	r := e.service(node.key)
	if r == nil {
		return found
	}
	r.learn(e.ofOneFamily(node.addrs))
	defer r.release()
	p, err := r.connectWithin(ctx, strangerDialTime)
	if err != nil {
		return found
	}
	r.stranger.Store(true)
	if at, _, ok := splitAddr(p.conn.RemoteMultiaddr().String()); ok {
		found.node = publicNode{node.key, []address{directAddress(at)}}
	}
	var asking sync.WaitGroup
	asking.Go(func() { found.named = p.someNodes(ctx) })
	found.gaveSlot = len(found.node.addrs) > 0 && fitsInvite(node.key) && p.reserve(ctx) == nil
	asking.Wait()
	for i, named := range found.named {
		// A stranger may not point us at the LAN.
		found.named[i].addrs = slices.DeleteFunc(named.addrs, func(a address) bool { return isPublic(p.ip) && !isPublic(a.at.Addr()) })
	}
	found.named = slices.DeleteFunc(found.named, func(n publicNode) bool { return len(n.addrs) == 0 })
	return found
}

func (r *remote) connectWithin(ctx context.Context, limit time.Duration) (*path, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return r.connect(ctx)
}

// ofOneFamily prefers IPv4, which every friend has, and in which a relay sees our NAT.
func (e *Endpoint) ofOneFamily(addrs []address) []address {
	interfaces := e.local.Load().interfaces
	onlyIPv6 := len(interfaces) > 0 && !slices.ContainsFunc(interfaces, func(i Interface) bool { return i.Prefix.Addr().Is4() })
	addrs = slices.DeleteFunc(addrs, func(a address) bool { return a.at.Addr().Is6() != onlyIPv6 })
	return addrs[:min(len(addrs), eagerAddrs)]
}

// release lets a visited node's connection close soon, unless it becomes a relay of ours.
func (r *remote) release() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.foreign.Load() {
		r.keep, r.lastUsed, r.lastSent = lookInterval, r.e.now(), 0
	}
}

func fitsInvite(key string) bool {
	public, err := peer.ID(key).ExtractPublicKey()
	return err == nil && public.Type() == crypto.Ed25519
}
