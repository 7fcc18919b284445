package browser

import (
	"encoding/json"

	"github.com/understudy/understudy/internal/session"
)

// Kind says what crosses between the page and its core. The page's side is static/peer in internal/ui/web.
type Kind uint32

// Datagram and Piece are a link's bytes. Control is JSON: news inward, an order outward.
// Events are the lines of the guest's session. Rules answers an order for them, and is empty if there are none to be had.
const (
	Timer Kind = iota
	Datagram
	Piece
	Control
	Events
	Rules
)

// A Page carries out what the core asks. link is 0 where none is concerned. It must not keep data.
type Page func(kind Kind, link int, data []byte)

// news is from the page. One field is set.
type news struct {
	Start   *start          `json:"start"`
	Reply   *session.Reply  `json:"reply"`
	Command json.RawMessage `json:"command"`
	Hidden  *bool           `json:"hidden"`

	// These are of a link. Described is the page's own end of it.
	Described string `json:"described"`
	Opened    bool   `json:"opened"`
	Closed    bool   `json:"closed"`
}

// start names the guest whose page this is.
type start struct {
	Guest  string `json:"guest"`
	Name   string `json:"name"`
	Room   string `json:"room"`
	Origin string `json:"origin"`
	// Hand is a secret that the browser keeps, and that no server is told. Hidden hands are read with it.
	Hand string `json:"hand"`
}

// An order is for the page. One field is set.
type order struct {
	// Call is to be posted to the page's origin.
	Call *session.Call `json:"call,omitempty"`
	// Rules is the digest of a game whose rules are to be fetched from there.
	Rules string `json:"rules,omitempty"`
	// Claiming says that the seat is moving here, so commands should too.
	Claiming bool `json:"claiming,omitempty"`

	// Open makes a link, which answers the offer given or, if that is "", makes one.
	Open *string `json:"open,omitempty"`
	// ToOrigin says that the other end needs no addresses of this one's.
	ToOrigin bool   `json:"to_origin,omitempty"`
	Accept   string `json:"accept,omitempty"`
	Close    bool   `json:"close,omitempty"`
}

func (p Page) order(link int, o order) {
	data, _ := json.Marshal(o) // It holds nothing that JSON lacks.
	p(Control, link, data)
}
