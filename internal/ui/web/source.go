package web

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/seat"
)

// A Source is what one page follows: a seat in a room, a replay, a topology.
// Frame and State are called on one goroutine, and Do on another.
type Source interface {
	// Frame returns the view to draw, unless it is still that of tick shown.
	// It is polled every few milliseconds. shown is -1 to ask in any case.
	Frame(shown int64) (frame Frame, ok bool)
	// State returns all else that the page shows, for JSON, a few times a
	// second. Nil is nothing yet. An error ends the stream and is told to the page.
	State() (any, error)
	// Do carries out one of the page's commands, in order, and may answer it.
	Do(ctx context.Context, command string, args json.RawMessage) (answer any, err error)
	Close()
}

// A Frame is a view at a tick.
type Frame struct {
	games.View
	Tick int64
	// Run tells one match from the next. Sounds and sprites do not carry over.
	Run int
	// Encoded, unless nil, is a view from Follow or a client's scene, sent in place of View and Run.
	Encoded json.RawMessage
}

// An Opener starts a source for a page. It may block. ctx ends with the stream.
type Opener func(ctx context.Context, hello Hello) (Source, error)

// Hello is a page's first message.
type Hello struct {
	Source string `json:"source"`
	// Token is that of the server's URL. Read Owner instead.
	Token string `json:"token"`
	// Guest is the secret key that the page has made, which holds its seat.
	Guest string `json:"guest"`
	Name  string `json:"name"`
	// Device is the key that this browser keeps for all its tabs.
	Device string `json:"device"`
	// Claims is the id of an absent guest whose seat Guest asks for, or 0.
	Claims uint32 `json:"claims"`
	// Room is the id of the room in which Guest has been, or "" if it is new.
	Room string `json:"room"`
	// Key is from the guests' link.
	Key string `json:"key"`
	// Screen says that the page is a shared screen, which runs a game's client even as a visitor.
	Screen bool `json:"screen"`
	// Args are for added sources, such as a replay's name.
	Args json.RawMessage `json:"args"`

	// Owner: the page has the token, and may control this peer.
	Owner bool `json:"-"`
	// Local: the browser is on this machine.
	Local bool `json:"-"`
	// Far: it is beyond this network.
	Far bool `json:"-"`
	// Address is the browser's IP address.
	Address string `json:"-"`
}

func (h *Hello) visitor() seat.Visitor {
	return seat.Visitor{Key: h.Guest, Address: h.Address, Claims: h.Claims, Name: cmp.Or(strings.TrimSpace(h.Name), "guest")}
}
