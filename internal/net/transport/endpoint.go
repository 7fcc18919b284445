// Package transport carries datagrams and messages between peers named by
// their keys. It knows nothing of rooms.
//
// A peer may be reached over several paths at once: QUIC, TCP, or a circuit
// through a relay. Each sender uses the best path that still answers, and
// dials new ones while none does. libp2p provides identity, encryption, streams,
// relays and hole punching; when to dial, and which path to use, is decided here.
package transport

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/rs/zerolog"
	"golang.org/x/time/rate"

	"github.com/understudy/understudy/internal/net/identity"
)

const (
	// DefaultPort is tried first when no port is named.
	DefaultPort = 4747
	// MaxDatagram is the largest datagram, in bytes.
	MaxDatagram = 1100
	// MaxMessageSize is the largest message, in bytes.
	MaxMessageSize = 64 << 20

	maxPeers     = 4096
	tickInterval = 50 * time.Millisecond
	flushTime    = 300 * time.Millisecond
)

// Config says how an Endpoint listens and where it delivers.
type Config struct {
	// Identity is this peer's key. Default: a throw-away one.
	Identity *identity.Identity
	// Listen is "IP:PORT", where port 0 picks a free one. Default: every
	// interface, on DefaultPort or the next free port.
	Listen string
	// Log gets debug lines. Default: none.
	Log zerolog.Logger

	// OnDatagram and OnMessage run on reader goroutines, several at once, and
	// own b. One peer's messages arrive one at a time, in order. Nothing else is
	// read from the UDP port while OnDatagram runs, so it must be brief.
	OnDatagram func(from string, b []byte)
	OnMessage  func(from string, b []byte)
	// MaxMessage is the largest message to accept from a peer; larger ones are
	// skipped. Default: 64 KiB.
	MaxMessage func(from string) int

	// MulticastOnly has Discover ask for no unicast answers, so that it tests multicast.
	MulticastOnly bool

	// Relays are the relays at which to keep a slot, each a multiaddr or
	// "HOST[:PORT]". Default: none.
	Relays []string
	// RelayService makes this endpoint a relay for anyone who reaches it.
	RelayService bool
	// UPnP asks the router to forward the port.
	UPnP bool
	// Bootstrap are the multiaddrs by which EnterInternet enters the public
	// network. Default: those that IPFS uses.
	Bootstrap []string
	// DataDir, if set, remembers peers of that network for when those do not answer.
	DataDir string
}

// Endpoint is one peer's end of the network. It is safe for concurrent use.
type Endpoint struct {
	cfg      Config
	stack    *stack
	key      string
	instance uint64 // tells this run from an earlier one with the same key
	start    time.Time
	ctx      context.Context
	stop     context.CancelFunc
	close    sync.Once

	faults faultInjector
	local  atomic.Pointer[localAddrs]
	nat    traversal
	public publicNetwork
	lan    discovery

	callBacks *rate.Limiter
	carried   atomic.Int32 // connections that we carry for others

	batches atomic.Int32 // calls of Batch under way

	mu       sync.RWMutex // never taken while a remote's mu is held
	peers    map[string]*remote
	paths    map[network.Conn]*path
	lanes    map[uint16]*path // by our link number
	lastLink uint16
}

// Listen opens the sockets and starts to accept peers.
func Listen(cfg Config) (*Endpoint, error) {
	if err := CheckBootstrap(cfg.Bootstrap); err != nil {
		return nil, err
	}
	if cfg.Identity == nil {
		id, err := identity.Open("")
		if err != nil {
			return nil, err
		}
		cfg.Identity = id
	}
	if cfg.MaxMessage == nil {
		cfg.MaxMessage = func(string) int { return 64 << 10 }
	}
	e := &Endpoint{
		cfg:       cfg,
		instance:  rand.Uint64() | 1,
		start:     time.Now(),
		callBacks: rate.NewLimiter(callBacksPerSecond, callBacksPerSecond),
		public:    publicNetwork{searched: make(chan struct{}), looks: rate.NewLimiter(rate.Every(lookInterval), 1)},
		peers:     map[string]*remote{},
		paths:     map[network.Conn]*path{},
		lanes:     map[uint16]*path{},
	}
	e.faults.reaches = e.reaches
	socks, err := bind(cfg.Listen)
	if err != nil {
		return nil, err
	}
	if e.stack, err = newStack(cfg.Identity.PrivateKey(), socks, &e.faults, e.receiveSealed); err != nil {
		return nil, err
	}
	e.ctx, e.stop = context.WithCancel(context.Background())
	e.key = string(e.stack.host.ID())
	e.refreshAddrs()
	e.stack.host.SetStreamHandler(linkProtocol, e.readLink)
	e.stack.host.SetStreamHandler(messageProtocol, e.readMessages)
	e.stack.host.SetStreamHandler(callBackProtocol, e.callBack)
	e.stack.host.SetStreamHandler(carryProtocol, e.carry)
	e.stack.host.SetStreamHandler(carriedProtocol, e.acceptCarried)
	e.stack.swarm.Notify(&network.NotifyBundle{ConnectedF: e.connected, DisconnectedF: e.disconnected})
	if err := e.stack.listen(); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	if err := e.startTraversal(); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	go e.every(tickInterval, e.tick)
	go e.every(addrsInterval, e.refreshAddrs)
	return e, nil
}

// Key names this endpoint to others: the raw bytes of its libp2p peer id.
func (e *Endpoint) Key() string { return e.key }

// KeyText is the printable form of a key.
func KeyText(key string) string { return peer.ID(key).String() }

// Learn adds addresses at which key may be found, and keeps them until Forget.
// It dials nothing, and ignores addresses that it cannot use.
func (e *Endpoint) Learn(key string, addrs []string) {
	parsed := parseAddrs(addrs)
	if r := e.lockRemote(key); r != nil {
		defer r.mu.Unlock()
		r.keep = keepForever
		r.naturalise()
		r.addAddrs(parsed...)
	}
}

// Forget lets go of a peer. What is queued for it is still sent, and its
// connections close once neither side has used them for two seconds.
func (e *Endpoint) Forget(key string) {
	if r := e.known(key); r != nil {
		r.mu.Lock()
		r.keep, r.lastUsed = keepBriefly, e.now()
		r.mu.Unlock()
	}
}

// LinkInfo describes the path now used to send to a peer.
type LinkInfo struct {
	// Connected is true while there is a path and it answers.
	Connected    bool
	Relayed, TCP bool
	// Via is the key of the relay or member that carries a relayed path.
	Via string
	// Nearby is true of a direct path within this machine's own network.
	Nearby bool
	// Addr is the remote end, as a multiaddr.
	Addr string
	// BytesSent and BytesReceived cover every path so far. For QUIC they include
	// all headers, from IP up, and acknowledgements; otherwise only our framing.
	BytesSent, BytesReceived uint64
}

// Link describes the link to a peer; an unknown peer gives the zero value.
func (e *Endpoint) Link(key string) LinkInfo {
	r := e.known(key)
	if r == nil {
		return LinkInfo{}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	info := LinkInfo{BytesSent: r.pastSent, BytesReceived: r.pastReceived}
	for _, p := range r.paths {
		sent, received := p.bytes()
		info.BytesSent += sent
		info.BytesReceived += received
	}
	if p := r.current; p != nil && p.kind != viaPublicRelay {
		info.Via, info.Nearby = p.addr.relay, !p.kind.relayed() && e.IsNearby(p.addr.at.Addr())
		info.Connected = !p.silent(e.now())
		info.Relayed, info.TCP, info.Addr = p.kind == viaRelay, p.kind == viaTCP, p.addr.text
	}
	return info
}

// Close gives queued data up to 300 ms to leave, then closes every connection.
// It does not wait for handlers that are running.
func (e *Endpoint) Close() error {
	var err error
	e.close.Do(func() {
		for deadline := e.now() + flushTime; e.now() < deadline && !e.flushed(); {
			time.Sleep(2 * time.Millisecond)
		}
		e.stop()
		e.lan.awaitGoodbye()
		e.nat.close()
		err = e.stack.close()
	})
	return err
}

func (e *Endpoint) flushed() bool {
	for _, r := range e.remotes(nil) {
		if !r.flushed(e.now()) {
			return false
		}
	}
	return true
}

// now is monotonic, and starts far from zero so that zero means "long ago".
func (e *Endpoint) now() time.Duration { return time.Since(e.start) + 24*time.Hour }

func (e *Endpoint) every(interval time.Duration, f func()) {
	for e.sleep(interval) {
		f()
	}
}

// sleep reports whether the endpoint is still open after d.
func (e *Endpoint) sleep(d time.Duration) bool {
	select {
	case <-e.ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

func (e *Endpoint) tick() {
	var buf [64]*remote
	for _, r := range e.remotes(buf[:0]) {
		if unused := r.maintain(e.now()); unused {
			e.drop(r)
		}
	}
	e.flush()
}

func (e *Endpoint) remotes(list []*remote) []*remote {
	e.mu.RLock()
	defer e.mu.RUnlock()
	for _, r := range e.peers {
		list = append(list, r)
	}
	return list
}

func (e *Endpoint) known(key string) *remote {
	e.mu.RLock()
	defer e.mu.RUnlock()
	return e.peers[key]
}

// remote finds or makes a peer's state. It is nil for our own key, for a
// malformed one, and past maxPeers.
func (e *Endpoint) remote(key string) *remote {
	if r := e.known(key); r != nil {
		return r
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.remoteLocked(key)
}

// lockRemote is remote with its mu held, and sure not to have been dropped meanwhile.
func (e *Endpoint) lockRemote(key string) *remote {
	for r := e.remote(key); r != nil; r = e.remote(key) {
		if r.mu.Lock(); !r.dropped {
			return r
		}
		r.mu.Unlock()
	}
	return nil
}

func (e *Endpoint) remoteLocked(key string) *remote {
	if r := e.peers[key]; r != nil {
		return r
	}
	if _, err := peer.IDFromBytes([]byte(key)); err != nil || key == e.key || len(e.peers) >= maxPeers {
		return nil
	}
	r := newRemote(e, key)
	e.peers[key] = r
	return r
}

// drop removes a peer, unless it has come into use since the caller looked.
func (e *Endpoint) drop(r *remote) {
	e.mu.Lock()
	defer e.mu.Unlock()
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.unused(e.now()) {
		return
	}
	delete(e.peers, r.key)
	r.dropped = true
	r.dialer.settle()
	for _, p := range r.paths {
		p.close()
	}
}
