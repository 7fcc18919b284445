// Package live drives peers on real sockets and real time: it has the lock, the
// timer and the sockets. What a peer does, and what its seats are told, is
// decided in internal/core. Package node is its public face.
package live

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/machine"
	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/net/identity"
	"github.com/understudy/understudy/internal/net/rtc"
	"github.com/understudy/understudy/internal/net/transport"
)

// MaxRooms limits the rooms of one node.
const MaxRooms = wire.MaxListings

// Config says how a node starts.
type Config struct {
	// Listen is IP:PORT. Default: every interface, on 4747 or the next free port.
	Listen string
	// DataDir holds the identity. Default: nothing is stored.
	DataDir string
	// Games are those linked in.
	Games []*games.Type
	// Modules, unless nil, adds games that are loaded at run time.
	Modules Modules
	Log     zerolog.Logger

	Relays       []string
	RelayService bool
	UPnP         bool
	// Internet enters the public network, by way of Bootstrap if that is set.
	Internet  bool
	Bootstrap []string
	// UplinkKbps is for the rank table. Default: the interface's speed, if known.
	UplinkKbps int
	// FlagTicks is for experiments. Default: three.
	FlagTicks int

	// Bookmarks keeps a file in DataDir for each room, by which Rejoin finds it after a restart.
	Bookmarks bool
	// PartyBookmarks does so only for rooms with browser peers, which may draw this one back.
	PartyBookmarks bool
	// Journal, unless nil, gives each room a recorder of confirmed play.
	Journal func(*Room) Journal
	// Pool, unless nil, opens rooms for joiners who ask for a game.
	Pool Pool
	// OnTick, unless nil, is told how late each frame that this node makes was sent. It must not block.
	OnTick func(late time.Duration)
	// Transport, unless nil, replaces the sockets.
	Transport func(transport.Config) (Transport, error)
}

// A Pool finds or opens a room with a free seat.
type Pool interface {
	Games() []string
	// Place returns the room for a key that asks for a game, or nil.
	Place(game, key string) *Room
}

// Error is a refusal with a code that programs can test.
type Error = member.Error

func errorf(code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// A Node owns the socket and holds rooms. It is safe for concurrent use.
type Node struct {
	Catalog
	cfg Config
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

// Open starts a node. It waits briefly for its relays, so that its first invite works.
func Open(cfg Config) (*Node, error) {
	n, err := listen(cfg)
	if err != nil {
		return nil, err
	}
	if cfg.PartyBookmarks {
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
	if cfg.Transport == nil {
		cfg.Transport = sockets
	}
	n := &Node{
		Catalog: NewCatalog(cfg.Games, cfg.Modules), cfg: cfg, started: time.Now(),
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
	endpoint, err := cfg.Transport(transport.Config{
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

// Close leaves every room cleanly and frees the socket.
func (n *Node) Close() error {
	n.mu.Lock()
	already := n.closed
	n.closed = true
	n.mu.Unlock()
	if already {
		return nil
	}
	var leaving sync.WaitGroup
	for _, r := range n.Rooms() {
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

// Endpoint returns the sockets, for faults and diagnosis, or nil if they were replaced.
func (n *Node) Endpoint() *transport.Endpoint {
	endpoint, _ := n.endpoint().(*transport.Endpoint)
	return endpoint
}

// Rooms returns the rooms that the node is in or joining.
func (n *Node) Rooms() []*Room {
	n.mu.RLock()
	defer n.mu.RUnlock()
	rooms := make([]*Room, 0, len(n.rooms))
	for _, tag := range slices.Sorted(maps.Keys(n.rooms)) {
		rooms = append(rooms, n.rooms[tag])
	}
	return rooms
}

func (n *Node) local() time.Duration { return time.Since(n.started) }

// Fetching returns the progress of a module that is on its way, or zero.
func (n *Node) Fetching() (progress Progress) {
	for _, r := range n.Rooms() {
		r.mu.Lock()
		progress = cmp.Or(progress, r.progress)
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
	if n.cfg.Modules == nil {
		return nil
	}
	return n.cfg.Modules.Bytes(digest)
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
