// Package node hosts and joins peer-to-peer game rooms that outlive their host.
//
// Every peer of a room runs the same [games.Game] on the same inputs. Start a
// [Node], then [Node.Host] or [Node.Join] a [Room]. On each frame of your
// screen, take its events with [Room.Poll], send the player's inputs with
// [Room.Send], and draw the game that [Room.PredictedAt] lends you. For a lobby,
// [Node.Browse] has the LAN's rooms and [Room.Status] has the roster.
//
// The understudy program reaches rooms through this package alone. It has the
// lock, the timer and the sockets; the rules of a room are in internal/core.
// Structs may gain fields, so name those that you set.
package node

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/machine"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/module/wasm"
	"github.com/understudy/understudy/internal/net/identity"
	"github.com/understudy/understudy/internal/net/rtc"
	"github.com/understudy/understudy/internal/net/transport"
	"github.com/understudy/understudy/internal/session"
)

// MaxRooms limits the rooms of one node.
const MaxRooms = wire.MaxListings

// A Node owns a socket and holds any number of rooms. It is safe for concurrent use.
type Node struct {
	cfg     Config
	catalog setup.Catalog
	// current is replaced only while the node is in no room.
	current  atomic.Pointer[Transport]
	browsers atomic.Pointer[rtc.Links]
	keyring
	started time.Time
	// machine changes with the key, under keyMu.
	machine *machine.Machine
	// ctx ends when the node closes.
	ctx    context.Context
	cancel context.CancelFunc

	mu     sync.RWMutex
	rooms  map[uint16]*Room
	closed bool
	users  map[string]int // by key: how many rooms have learnt its address

	inbox inbox // for what is no room's

	directory
	internet
}

// New starts a node. It waits briefly for its relays, so that its first invite
// works. Close it to hand over its rooms.
func New(cfg Config) (*Node, error) {
	n, err := listen(cfg)
	if err != nil {
		return nil, err
	}
	if cfg.Hooks.PartyBookmarks {
		n.forgetOldParties()
	}
	for _, relay := range n.endpoint().AwaitRelays(n.ctx, relayTime) {
		if !relay.Reserved {
			cfg.Log.Warn().Err(relay.Err).Msg("the relay at " + relay.Target + " has given no slot yet; check it with understudy doctor")
		}
	}
	return n, nil
}

func listen(cfg Config) (*Node, error) {
	id, err := identity.Open(cfg.DataDir)
	if err != nil {
		return nil, err
	}
	if cfg.UplinkKbps == 0 {
		cfg.UplinkKbps = interfaceKbps(cfg.Listen)
	}
	if cfg.Hooks.Transport == nil {
		cfg.Hooks.Transport = sockets
	}
	if cfg.Hooks.Library == nil && cfg.Modules {
		cfg.Hooks.Library = wasm.NewLibrary(cfg.DataDir)
	}
	n := &Node{
		cfg: cfg, catalog: setup.Catalog{Linked: slices.Clone(cfg.Games), Modules: cfg.Hooks.Library}, started: time.Now(),
		rooms: map[uint16]*Room{}, users: map[string]int{},
	}
	n.ctx, n.cancel = context.WithCancel(context.Background())
	if err := n.listenAs(id); err != nil {
		n.cancel()
		_ = id.Close()
		return nil, err
	}
	return n, nil
}

func (n *Node) listenAs(id *identity.Identity) error {
	// Packets can arrive before Listen returns, and their handlers take this lock.
	n.mu.Lock()
	defer n.mu.Unlock()
	cfg := &n.cfg
	endpoint, err := cfg.Hooks.Transport(transport.Config{
		Identity: id, Listen: cfg.Listen, Log: cfg.Log.With().Str("component", "transport").Logger(),
		OnDatagram: n.receiveDatagram, OnMessage: n.receive, MaxMessage: n.maxMessage,
		Relays: cfg.Relays, RelayService: cfg.RelayService, UPnP: cfg.UPnP, Bootstrap: cfg.Bootstrap, DataDir: cfg.DataDir,
	})
	if err == nil {
		n.current.Store(&endpoint)
		n.machine = machine.New(machine.Config{
			Key: endpoint.Key(), Power: measurePower(), UplinkKbps: min(max(cfg.UplinkKbps, 0), room.MaxMeasure), Guard: new(sync.Mutex),
		})
		n.linkBrowsersAs(id)
		n.identities = append(n.identities, id)
	}
	if err == nil && cfg.Internet {
		go n.EnterInternet(n.ctx)
	}
	return err
}

func (n *Node) endpoint() Transport { return *n.current.Load() }

// Close leaves every room and frees the socket. It blocks while roles are handed over.
func (n *Node) Close() error {
	n.mu.Lock()
	already := n.closed
	n.closed = true
	n.mu.Unlock()
	if already {
		return nil
	}
	var leaving sync.WaitGroup
	for _, r := range n.allRooms() {
		leaving.Go(r.Leave)
	}
	leaving.Wait()
	n.cancel()
	n.keyMu.Lock()
	defer n.keyMu.Unlock()
	n.browsers.Load().Close()
	err := n.endpoint().Close()
	for _, id := range n.identities {
		err = cmp.Or(err, id.Close())
	}
	return err
}

// ID returns the peer id, which outlasts restarts.
func (n *Node) ID() string { return PeerID(n.endpoint().Key()) }

// PeerID returns the printable form of a key, or "" for none.
func PeerID(key string) string {
	if key == "" {
		return ""
	}
	return transport.KeyText(key)
}

// Addr returns the IP:PORT to tell others.
func (n *Node) Addr() string { return n.endpoint().Addr() }

// Faults are what Endpoint can do to its packets: delay, jitter and loss.
type Faults = transport.Faults

// Endpoint returns the sockets, for faults and diagnosis, or nil if they were replaced.
func (n *Node) Endpoint() *transport.Endpoint {
	endpoint, _ := n.endpoint().(*transport.Endpoint)
	return endpoint
}

// Rooms returns the rooms that the node is in.
func (n *Node) Rooms() []*Room {
	return slices.DeleteFunc(n.allRooms(), func(r *Room) bool { return !r.Entered() })
}

// allRooms has those that it is still joining too.
func (n *Node) allRooms() []*Room {
	n.mu.RLock()
	defer n.mu.RUnlock()
	rooms := make([]*Room, 0, len(n.rooms))
	for _, tag := range slices.Sorted(maps.Keys(n.rooms)) {
		rooms = append(rooms, n.rooms[tag])
	}
	return rooms
}

func (n *Node) local() time.Duration { return time.Since(n.started) }

// Catalog returns the games that the node can play.
func (n *Node) Catalog() setup.Catalog { return n.catalog }

// GameInfo names a game for a menu.
type GameInfo = session.Game

// Games lists what the node can host by name: Config.Games, then stored modules.
func (n *Node) Games() []GameInfo { return session.Games(n.catalog) }

// Game describes a game, by its name or its module's path. It may block to compile a module.
func (n *Node) Game(name string) (*games.Type, error) {
	catalog := n.catalog
	if rooms := n.Rooms(); len(rooms) == 1 {
		catalog = catalog.Playing(rooms[0].Summary().Digest)
	}
	t, _, err := catalog.Game(name)
	return t, err
}

// Fetching returns the progress of the module that a Join or a room waits for, or zero.
func (n *Node) Fetching() (progress Progress) {
	for _, r := range n.allRooms() {
		r.mu.Lock()
		if !r.ended {
			progress = cmp.Or(progress, r.peer.Progress())
		}
		r.mu.Unlock()
	}
	return progress
}

func (n *Node) receive(from string, packet []byte) {
	header, body, err := wire.Split(packet)
	if err != nil {
		return
	}
	n.mu.RLock()
	r := n.rooms[header.Room]
	n.mu.RUnlock()
	switch header.Kind {
	case wire.KindSignal:
		n.onSignal(from, packet)
	case wire.KindProbe, wire.KindInfo, wire.KindTimeAnswer:
		var decoder wire.Decoder
		if msg, err := decoder.Decode(header.Kind, body); err == nil {
			n.serve(from, r, msg)
		}
	default:
		if r != nil {
			r.receive(from, packet)
		}
	}
}

// serve handles the messages that are the driver's and not the peer's.
func (n *Node) serve(from string, r *Room, msg wire.Message) {
	switch m := msg.(type) {
	case *wire.Probe:
		n.onProbe(from, m)
	case *wire.Info:
		n.onInfo(from, m)
	case *wire.TimeAnswer:
		if r != nil {
			r.onTimeAnswer(from, m)
		}
	}
}

func (n *Node) send(key string, packet []byte) {
	if n.browsers.Load().Send(key, packet) {
		return
	}
	if len(packet) > wire.MaxDatagram {
		n.endpoint().SendMessage(key, packet)
	} else {
		n.endpoint().SendDatagram(key, packet)
	}
}

// maxMessage lets only members, and those whom a room has asked, send large messages.
func (n *Node) maxMessage(from string) int {
	const mostFromStranger = 128 << 10 // a listing of every room
	n.mu.RLock()
	defer n.mu.RUnlock()
	if n.users[from] > 0 {
		return wire.MaxPacket
	}
	return mostFromStranger
}

// moduleBytes returns a module that is ready, or nil.
func (n *Node) moduleBytes(digest string) []byte {
	if n.catalog.Modules == nil {
		return nil
	}
	return n.catalog.Modules.Bytes(digest)
}

// use counts a room's interest in a key, and lets the transport drop it at none.
func (n *Node) use(key string, change int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.users[key] += change; n.users[key] == 0 {
		delete(n.users, key)
		n.endpoint().Forget(key)
	}
}

func random64() uint64 {
	var b [8]byte
	_, _ = rand.Read(b[:]) // It never fails.
	return binary.BigEndian.Uint64(b[:])
}
