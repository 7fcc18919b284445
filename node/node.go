// Package node hosts and joins peer-to-peer game rooms that outlive their host.
//
// Every peer of a room runs the same [games.Game] on the same inputs. Start a
// [Node], then [Node.Host] or [Node.Join] a [Room]; send it inputs, and read its
// events and its game.
package node

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/stateroom"
	"github.com/understudy/understudy/internal/live"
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
	// Log is where the node logs. Default: nowhere.
	Log zerolog.Logger
}

// A Node owns a socket and holds any number of rooms. It is safe for concurrent use.
type Node struct {
	live *live.Node
}

// New starts a node. Close it to hand over its rooms.
func New(cfg Config) (*Node, error) {
	n, err := live.Open(live.Config{Games: append(slices.Clone(cfg.Games), stateroom.Type()), Listen: cfg.Listen, DataDir: cfg.DataDir, Relays: cfg.Relays, Log: cfg.Log})
	if err != nil {
		return nil, err
	}
	return &Node{n}, nil
}

// ID returns the node's peer id.
func (n *Node) ID() string { return n.live.ID() }

// Addr returns the IP:PORT by which others can join the node's room.
func (n *Node) Addr() string { return n.live.Addr() }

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
	// Game is the name of one of Config.Games, or StateGame.
	Game string
	// Options are the game's, and "seed". Default: the game's defaults.
	Options map[string]string
	// Name is shown to others on the LAN. Default: the player's.
	Name string
	// Players is the number of seats. Default: the game's most.
	Players int
	// Bots is how many seats the game's own AI takes.
	Bots int
	// Failover is "hot", "standby" or "reelect". Default: hot.
	Failover string
	// Grace is how long peers with no majority wait before they fork. Default: 5 s.
	Grace time.Duration
	// Hold is how long a lost player's seat is kept. Default: 90 s.
	Hold time.Duration
}

// Host opens a room, with this node as its first coordinator.
func (n *Node) Host(cfg RoomConfig, player Player) (*Room, error) {
	return wrap(n.live.Host(live.HostOptions{
		Choice: live.Choice{Game: cfg.Game, Options: cfg.Options, Players: cfg.Players, Bots: cfg.Bots},
		Room:   cfg.Name, Failover: cfg.Failover, Grace: cfg.Grace, Hold: cfg.Hold,
	}, player.live()))
}

// Join blocks until this node is in a room. target is an invite, the HOST:PORT
// of any member, the name of a room on the LAN, or "" for the only one there.
func (n *Node) Join(ctx context.Context, target string, player Player) (*Room, error) {
	return wrap(n.live.Join(ctx, target, player.live()))
}

// Code returns the kind of an error from this package, such as "password",
// "full", "unreachable", "version", "game" or "rate"; or "" if it has none.
func Code(err error) string {
	if coded := (*live.Error)(nil); errors.As(err, &coded) {
		return coded.Code
	}
	return ""
}
