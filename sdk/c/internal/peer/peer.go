// Package peer is what libunderstudy does, in plain Go: a node with at most one
// room, behind calls that never block. understudy.h says what each call means.
package peer

import (
	"context"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/builtin"
	"github.com/understudy/understudy/internal/session"
	"github.com/understudy/understudy/node"
)

// A Peer takes one call at a time.
type Peer struct {
	// opened is closed once node or openErr is set.
	opened  chan struct{}
	node    *node.Node
	openErr error
	// visit is the latest, or nil before the first.
	visit *visit
}

// Open starts a peer, whose node opens in the background.
func Open(config string) (*Peer, error) {
	var given struct {
		Listen   string   `json:"listen"`
		DataDir  *string  `json:"data_dir"`
		Relays   []string `json:"relays"`
		Internet bool     `json:"internet"`
	}
	if err := decodeOptions(config, &given); err != nil {
		return nil, err
	}
	p := &Peer{opened: make(chan struct{})}
	go func() {
		defer close(p.opened)
		if given.DataDir == nil {
			given.DataDir = new(programFolder())
		}
		p.node, p.openErr = node.New(node.Config{
			Games: builtin.Games(), Modules: true, NoQueue: true,
			Listen: given.Listen, DataDir: *given.DataDir, Relays: given.Relays, Internet: given.Internet,
		})
	}()
	return p, nil
}

// Close ends the peer. The channel is closed once it has handed over.
func (p *Peer) Close() <-chan struct{} {
	p.Leave()
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		<-p.opened
		if p.openErr == nil {
			_ = p.node.Close() // There is nobody left to tell.
		}
	}()
	return closed
}

// player has the fields of node.Player.
type player struct {
	Name     string `json:"name"`
	Bot      bool   `json:"bot"`
	Watch    bool   `json:"watch"`
	Priority int    `json:"priority"`
	Password string `json:"password"`
}

func (p player) toNode() node.Player {
	return node.Player{Name: p.Name, Bot: p.Bot, Watch: p.Watch, Priority: p.Priority, Password: p.Password}
}

// Host begins to open a room.
func (p *Peer) Host(options string) error {
	given := struct {
		player
		Game    string           `json:"game"`
		Set     session.Settings `json:"set"`
		Room    string           `json:"room"`
		Players int              `json:"players"`
		Bots    int              `json:"bots"`
		Private bool             `json:"private"`
	}{Game: node.StateGame}
	if err := decodeOptions(options, &given); err != nil {
		return err
	}
	config := node.RoomConfig{
		Game: given.Game, Options: given.Set, Name: given.Room, Players: given.Players, Bots: given.Bots, Private: given.Private,
	}
	return p.enter(func(context.Context) (*node.Room, error) { return p.node.Host(config, given.toNode()) })
}

// Join begins to join one.
func (p *Peer) Join(target, options string) error {
	var given player
	if err := decodeOptions(options, &given); err != nil {
		return err
	}
	return p.enter(func(ctx context.Context) (*node.Room, error) { return p.node.Join(ctx, target, given.toNode()) })
}

func (p *Peer) enter(open func(context.Context) (*node.Room, error)) error {
	if p.State() != Outside {
		return Errorf(CodeBusy, "this peer has a room already; leave it, and wait until the peer is outside")
	}
	p.visit = startVisit(func(ctx context.Context) (*node.Room, error) {
		<-p.opened
		if p.openErr != nil {
			return nil, p.openErr
		}
		return open(ctx)
	})
	return nil
}

// Leave begins to leave the room, if there is one.
func (p *Peer) Leave() {
	if p.visit != nil {
		p.visit.leave()
	}
}

// State says where the peer is.
func (p *Peer) State() State {
	if p.visit == nil {
		return Outside
	}
	return p.visit.state()
}

// room returns the one that the peer is in, or why there is none.
func (p *Peer) room() (*node.Room, error) {
	switch state := p.State(); {
	case state == Inside:
		return p.visit.room, nil
	case state == Entering:
		return nil, Errorf(node.CodeClosed, "this peer is not in the room yet")
	case state == Outside && p.visit != nil && p.visit.err != nil:
		return nil, p.visit.err
	}
	return nil, Errorf(node.CodeClosed, "this peer is not in a room")
}

// World lends the room's live objects.
func (p *Peer) World(use func(*node.World) error) error {
	room, err := p.room()
	if err != nil {
		return err
	}
	return use(room.World())
}

// Poll returns the news of the live objects. It fails only once the peer is outside.
func (p *Peer) Poll() (node.News, error) {
	state := p.State()
	if state == Outside {
		_, err := p.room()
		return node.News{}, err
	}
	if state == Inside {
		// If the room has just ended, a later call has the reason.
		if news, err := p.visit.room.World().Poll(); err == nil {
			return news, nil
		}
	}
	return node.News{Seat: games.Watcher}, nil
}

// Send submits one of the game's packets.
func (p *Peer) Send(packet games.Packet) error {
	room, err := p.room()
	if err != nil {
		return err
	}
	return room.Send(packet)
}
