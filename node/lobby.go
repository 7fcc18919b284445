package node

import (
	"context"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/live"
)

// Limits on text, in bytes.
const (
	MaxNameBytes = room.MaxNameBytes
	MaxChatBytes = room.MaxChatBytes
)

// Found is a room on the LAN. Its text is free of control characters.
type Found struct {
	// ID stays the same whoever coordinates the room.
	ID         uint64
	Name, Game string
	// Addr is the IP:PORT of a member.
	Addr                   string
	Members, Seated, Seats int
	// Locked rooms need a password.
	Locked, Playing bool

	live live.Found
}

// Browse returns the rooms found on the LAN so far, by name, and asks for news.
// It never blocks: call it a few times a second for as long as the list is
// shown. Private rooms are not listed.
func (n *Node) Browse() []Found {
	var rooms []Found
	for _, f := range n.live.Browse() {
		rooms = append(rooms, Found{f.ID, f.Name, f.Game, f.Addr, f.Members, f.Seated, f.Seats, f.Locked, f.Playing, f})
	}
	return rooms
}

// JoinFound is Join for a room that Browse gave.
func (n *Node) JoinFound(ctx context.Context, found Found, player Player) (*Room, error) {
	r, err := n.live.JoinFound(ctx, found.live, player.live())
	return n.entered(ctx, r, err)
}

// GameInfo names a game for a menu.
type GameInfo struct {
	Name, Summary string
}

// Games lists what the node can host by name: Config.Games, then stored modules.
func (n *Node) Games() []GameInfo {
	var list []GameInfo
	for _, name := range n.live.Games() {
		list = append(list, GameInfo{name, n.live.Summary(name)})
	}
	return list
}

// Game describes a game, by its name or its module's path. It may block to compile a module.
func (n *Node) Game(name string) (*games.Type, error) {
	t, _, err := n.live.Game(name)
	return t, err
}

// Progress is how many bytes of a module have arrived. Have equals Total while it compiles.
type Progress struct {
	Game  string `json:"game"`
	Have  int    `json:"have"`
	Total int    `json:"total"`
}

// Fetching returns the progress of the module that a Join or a room waits for,
// or zero if there is none.
func (n *Node) Fetching() Progress { return Progress(n.live.Fetching()) }
