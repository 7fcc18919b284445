package seat

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base32"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// A Visitor is a browser that has, or wants, a guest's place.
type Visitor struct {
	// Token is its secret, or a KeptSeat's Ticket. The room learns only a hash of it.
	Token string
	// Earlier is the token that the same browser used last, if any.
	Earlier string
	// Address is its IP address. Shared says that other people's browsers may have it too.
	Address string
	Shared  bool
	Name    string
	Watch   bool
}

// ErrRemoved is what a guest is told, as a peer is.
var ErrRemoved = errorf("removed", "the room's owner removed you")

// Guest asks the room to bring in a browser guest or, if it knows the token, to
// move its seat to this peer. That is done once the seat is Present.
func (c *Carrier) Guest(local time.Duration, v Visitor) (*Seat, error) {
	s := &Seat{carrier: c, kind: room.Guest, owner: TokenHash(v.Token), device: c.device(v), name: plain.Cut(v.Name, room.MaxNameBytes), watch: v.Watch}
	sameToken := func(other *Seat) bool { return other.owner == s.owner }
	full := len(c.guests) >= room.MaxGuests || len(c.peer.State().Sessions) >= room.MaxSessions
	switch {
	case !c.HasGuest(v.Token) && c.Recall(v).Removed:
		return nil, ErrRemoved
	case full && !slices.ContainsFunc(c.guests, sameToken):
		return nil, errorf("full", "this peer has no space for more guests; use another member's address")
	}
	if err := s.claim(local); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(c.guests, sameToken); i >= 0 {
		c.guests[i].closeEngine()
	}
	c.guests = append(slices.DeleteFunc(c.guests, sameToken), s)
	return s, nil
}

func (s *Seat) claim(local time.Duration) error {
	return s.carrier.peer.Submit(local, room.GuestInput(s.owner, s.device, s.name, s.watch))
}

// A ticket is a token's hash in hex, after this. Only members know the hash.
const ticketPrefix = "seat-"

// TokenHash returns what the room knows a guest by. A token and its ticket have the same.
func TokenHash(token string) string {
	if digits, isTicket := strings.CutPrefix(token, ticketPrefix); isTicket {
		if hash, err := hex.DecodeString(digits); err == nil && len(hash) == sha256.Size {
			return string(hash)
		}
	}
	hash := sha256.Sum256([]byte(token))
	return string(hash[:])
}

func (c *Carrier) device(v Visitor) string {
	if v.Address == "" {
		return ""
	}
	hash := sha256.Sum256([]byte(c.peer.State().Kinship + v.Address))
	return string(hash[:8])
}

// HasGuest reports whether a token holds a place in the room, at any member.
func (c *Carrier) HasGuest(token string) bool {
	return c.peer.State().SessionOf(room.Guest, TokenHash(token)) != nil
}

// A Recollection is what the room remembers of a visitor.
type Recollection struct {
	Removed bool       `json:"removed"`
	Kept    []KeptSeat `json:"kept"`
}

// A KeptSeat is a place that a visitor may take back, with Ticket as its token.
type KeptSeat struct {
	Name   string `json:"name"`
	Ticket string `json:"ticket"`
}

// Recall knows a visitor by its tokens or, since a browser keeps those apart
// for each member's page, by its address. That finds only a guest who is away.
func (c *Carrier) Recall(v Visitor) Recollection {
	state, device := c.peer.State(), c.device(v)
	own := []string{TokenHash(v.Token), TokenHash(v.Earlier)}
	known := Recollection{Kept: []KeptSeat{}}
	known.Removed = slices.ContainsFunc(state.Banned, func(b room.Ban) bool {
		return slices.Contains(own, b.Owner) || device != "" && b.Device == device && !v.Shared
	})
	for _, x := range state.Sessions {
		if x.Kind == room.Guest && (slices.Contains(own, x.Owner) || x.Away && device != "" && x.Device == device) {
			known.Kept = append(known.Kept, KeptSeat{plain.Text(x.Name), ticketPrefix + hex.EncodeToString([]byte(x.Owner))})
		}
	}
	return known
}

// Release ends a guest's connection to this peer. Its seat is kept, unless
// forGood. It does nothing if a later call of Guest has taken the token over.
func (s *Seat) Release(local time.Duration, forGood bool) {
	c := s.carrier
	s.closeEngine()
	if i := slices.Index(c.guests, s); i >= 0 {
		c.guests = slices.Delete(c.guests, i, i+1)
		_ = c.peer.Submit(local, room.GuestGoneInput(s.owner, forGood)) // The hold ends it otherwise.
	}
}

// reclaimGuests brings back guests that the room gave up on while this peer
// was cut off, and that have not moved elsewhere.
func (c *Carrier) reclaimGuests(local time.Duration) {
	state := c.peer.State()
	for _, s := range c.guests {
		x := state.SessionOf(room.Guest, s.owner)
		givenUp := x == nil || x.Away
		if givenUp && !state.Bars(s.owner) && c.peer.Unconfirmed() < room.MaxGuests {
			_ = s.claim(local) // Tried again in a second.
		}
	}
}

// ServeGuests tells the room where this peer serves guests, or with "" that it has stopped.
func (c *Carrier) ServeGuests(local time.Duration, url string) error {
	if len(url) > wire.MaxAddr {
		return errorf("too_large", "the guests' address has more than %d bytes", wire.MaxAddr)
	}
	return c.peer.Submit(local, room.GuestURLInput(url))
}

// PageOpened tells the room, if it waits for that, that this peer's player has opened the page.
func (c *Carrier) PageOpened(local time.Duration) {
	if me := c.peer.State().Member(c.peer.Self()); me != nil && me.AwaitsPage {
		_ = c.peer.Submit(local, room.PageOpenInput()) // The player can still say ready.
	}
}

// GuestDoors is where a room's guests can come in.
type GuestDoors struct {
	// Own is the address at which the room thinks that this peer serves them, or "".
	Own    string
	Others []string
	// Key stands in for the password in the guests' link. Every member derives
	// the same one. It is "" for an open room.
	Key string
}

// GuestDoors returns them as the room has confirmed them.
func (c *Carrier) GuestDoors() (doors GuestDoors) {
	state := c.peer.State()
	for _, m := range state.Members {
		if m.ID == c.peer.Self() {
			doors.Own = m.GuestURL
		} else if m.GuestURL != "" {
			doors.Others = append(doors.Others, m.GuestURL)
		}
	}
	if state.Secret != "" {
		mac := hmac.New(sha256.New, []byte(state.Secret))
		mac.Write([]byte("understudy guests"))
		doors.Key = base32.StdEncoding.EncodeToString(mac.Sum(nil)[:10])
	}
	return doors
}
