// Package node hosts and joins peer-to-peer game rooms that outlive their host.
//
// Every peer of a room runs the same [games.Game] on the same inputs. Start a
// [Node], then [Node.Host] or [Node.Join] a [Room]. On each frame of your
// screen, take its events with [Room.Poll], send the player's inputs with
// [Room.Send], and draw the game that [Room.PredictedAt] lends you. For a lobby,
// [Node.Browse] has the LAN's rooms and [Room.Status] has the roster.
//
// The terminal client and --json are built on this package alone. Structs may
// gain fields, so name those that you set.
package node

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/live"
	"github.com/understudy/understudy/internal/live/bridge"
	"github.com/understudy/understudy/internal/module/wasm"
)

// Config says how a node starts. Name the fields that you set: more may come.
type Config struct {
	// Games are those that the node can host or join.
	Games []*games.Type
	// Listen is the UDP address, as IP:PORT; port 0 picks a free one. On
	// loopback nothing leaves the machine. Default: every interface, on 4747 or
	// the next free port.
	Listen string
	// DataDir keeps the node's identity, with which it gets its seat back after
	// a restart. Default: a new identity, and nothing stored.
	DataDir string
	// Relays are relays, as HOST:PORT, through which peers behind NATs can
	// reach this one. Default: none.
	Relays []string
	// Internet makes the node reachable from anywhere, by way of the public libp2p
	// network, whose nodes then learn its address. Beyond the LAN its rooms take
	// only their invite or password. Default: off.
	Internet bool
	// Bootstrap are the multiaddrs by which to enter that network. Default: those that IPFS uses.
	Bootstrap []string
	// Log is where the node logs. Default: nowhere.
	Log zerolog.Logger
	// Modules lets the node play WebAssembly games: it hosts one by its path, and
	// fetches a room's from the members. DataDir keeps them. Default: only Games.
	Modules bool
	// Frames adds a Frame event for each tick, for measuring the network.
	Frames bool
}

// A Node owns a socket and holds any number of rooms. It is safe for concurrent use.
type Node struct {
	live  *live.Node
	kinds seat.Kind

	// A pointer, since programs may compare Nodes.
	*wrapped
}

type wrapped struct {
	mu    sync.Mutex
	rooms map[*live.Room]*Room
}

func init() {
	bridge.WrapNode = func(n *live.Node) any { return newNode(n, false) }
	bridge.WrapRoom = func(r *live.Room, frames bool) any { return newNode(r.Node(), frames).wrap(r) }
	bridge.UnwrapNode = func(n any) *live.Node { return n.(*Node).live }
}

func newNode(n *live.Node, frames bool) *Node {
	kinds := seat.AllKinds
	if !frames {
		kinds &^= seat.KindFrame
	}
	return &Node{live: n, kinds: kinds, wrapped: &wrapped{rooms: map[*live.Room]*Room{}}}
}

// New starts a node. Close it to hand over its rooms.
func New(cfg Config) (*Node, error) {
	inner := live.Config{Games: slices.Clone(cfg.Games), Listen: cfg.Listen, DataDir: cfg.DataDir, Relays: cfg.Relays, Log: cfg.Log}
	inner.Internet, inner.Bootstrap = cfg.Internet, cfg.Bootstrap
	if cfg.Modules {
		inner.Modules = wasm.NewLibrary(cfg.DataDir)
	}
	n, err := live.Open(inner)
	if err != nil {
		return nil, err
	}
	return newNode(n, cfg.Frames), nil
}

// ID returns the node's peer id.
func (n *Node) ID() string { return n.live.ID() }

// Addr returns the IP:PORT by which others can join the node's room.
func (n *Node) Addr() string { return n.live.Addr() }

// Reach reports whether anyone can use the node's invites, or only its own
// network. The text says so to a player, with what would widen it.
func (n *Node) Reach() (anyone bool, text string) { return n.live.Reach() }

// Close leaves every room and frees the socket. It blocks while roles are handed over.
func (n *Node) Close() error { return n.live.Close() }

// Player is who a node is in a room.
type Player struct {
	Name string
	// Bot lets the game's own AI play the seat.
	Bot bool
	// Watch takes no seat.
	Watch bool
	// Priority ranks this peer ahead of all with less, and lets it vote with no seat.
	Priority int
	// Password is the room's: Host sets it and Join gives it.
	Password string
}

func (p Player) live() live.Player {
	return live.Player{Name: p.Name, Bot: p.Bot, Watch: p.Watch, Priority: p.Priority, Password: p.Password}
}

// RoomConfig describes a new room.
type RoomConfig struct {
	// Game is the name of one of Config.Games, StateGame, or a module's path.
	Game string
	// Options are the game's, and "seed". Default: the game's defaults.
	Options map[string]string
	// Name is shown to others on the LAN. Default: the player's.
	Name string
	// Players is the number of seats. Default: the game's most.
	Players int
	// Bots is how many seats the game's own AI takes.
	Bots int
	// Failover is Hot, Standby or Reelect. Default: Hot.
	Failover string
	// Grace is how long peers with no majority wait before they fork. Default: 5 s.
	Grace time.Duration
	// Hold is how long a lost player's seat is kept. Default: 90 s.
	Hold time.Duration
	// Private hides the room from the LAN, and lets in only those with its invite or password.
	Private bool
	// Public lets anyone who reaches a member's port join. Default: from beyond
	// this network, only those with the room's invite or password.
	Public bool
	// Internet turns on Config.Internet, for as long as the node runs.
	Internet bool
	// MaxMembers limits the peers, watchers included. Default: 300.
	MaxMembers int
}

// The strategies of RoomConfig.Failover.
const (
	// Hot has a backup send every frame too, so a takeover costs no frame.
	Hot = "hot"
	// Standby has the backup send a frame only when the coordinator's is overdue.
	Standby = "standby"
	// Reelect has no backup, so frames stop until an election is won.
	Reelect = "reelect"
)

func (c RoomConfig) live() live.HostOptions {
	return live.HostOptions{
		Choice: live.Choice{Game: c.Game, Options: c.Options, Players: c.Players, Bots: c.Bots},
		Room:   c.Name, Failover: c.Failover, Grace: c.Grace, Hold: c.Hold, Private: c.Private, MaxMembers: c.MaxMembers,
		Public: c.Public, Internet: c.Internet,
	}
}

// Host opens a room, with this node as its first coordinator. It may block to
// compile a module, for a tick or two in a state room, and for up to 12 s to
// enter the public network.
func (n *Node) Host(cfg RoomConfig, player Player) (*Room, error) {
	r, err := n.live.Host(cfg.live(), player.live())
	return n.entered(context.Background(), r, err)
}

// Join blocks until this node is in a room. target is an invite, the HOST:PORT
// of any member, the name of a room on the LAN, or "" for the only one there.
func (n *Node) Join(ctx context.Context, target string, player Player) (*Room, error) {
	r, err := n.live.Join(ctx, target, player.live())
	return n.entered(ctx, r, err)
}

// PlayBots opens a room in which bots fill all the seats but one, so that its
// match starts at once. It ignores the options, players and bots of cfg.
func (n *Node) PlayBots(cfg RoomConfig, player Player) (*Room, error) {
	r, err := n.live.PlayBots(cfg.Game, cfg.live(), player.live())
	return n.entered(context.Background(), r, err)
}

// Rooms returns the rooms that the node is in.
func (n *Node) Rooms() []*Room {
	var rooms []*Room
	for _, r := range n.live.Rooms() {
		if r.Entered() {
			rooms = append(rooms, n.wrap(r))
		}
	}
	return rooms
}

func (n *Node) entered(ctx context.Context, r *live.Room, err error) (*Room, error) {
	if err != nil {
		return nil, err
	}
	room := n.wrap(r)
	room.awaitStateRoom(ctx)
	return room, nil
}

// wrap returns the one Room for r, since each has a queue of events.
func (n *Node) wrap(r *live.Room) *Room {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.rooms[r] == nil {
		n.rooms[r] = &Room{node: n, live: r, events: r.Subscribe(n.kinds), onlooker: r.NewBystander()}
		go func() {
			<-r.Done()
			n.mu.Lock()
			defer n.mu.Unlock()
			delete(n.rooms, r)
		}()
	}
	return n.rooms[r]
}
