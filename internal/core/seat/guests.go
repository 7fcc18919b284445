package seat

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base32"
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// Guest asks the room to bring in a browser guest or, if it knows the token, to
// move its seat to this peer. That is done once the seat is Present. The room
// learns only a hash of the token.
func (c *Carrier) Guest(local time.Duration, token, name string, watch bool) (*Seat, error) {
	state := c.peer.State()
	s := &Seat{carrier: c, kind: room.Guest, owner: tokenHash(token), name: plain.Cut(name, room.MaxNameBytes), watch: watch}
	sameToken := func(other *Seat) bool { return other.owner == s.owner }
	full := len(c.guests) >= room.MaxGuests || len(state.Sessions) >= room.MaxSessions
	switch {
	case slices.Contains(state.Banned, s.owner):
		return nil, errorf("removed", "the room's owner removed you")
	case full && !slices.ContainsFunc(c.guests, sameToken):
		return nil, errorf("full", "this peer has no space for more guests; use another member's address")
	}
	if err := s.claim(local); err != nil {
		return nil, err
	}
	c.guests = append(slices.DeleteFunc(c.guests, sameToken), s)
	return s, nil
}

func (s *Seat) claim(local time.Duration) error {
	return s.carrier.peer.Submit(local, room.GuestInput(s.owner, s.name, s.watch))
}

func tokenHash(token string) string {
	hash := sha256.Sum256([]byte(token))
	return string(hash[:])
}

// HasGuest reports whether a token holds a place in the room, at any member.
func (c *Carrier) HasGuest(token string) bool {
	return c.peer.State().SessionOf(room.Guest, tokenHash(token)) != nil
}

// Release ends a guest's connection to this peer. Its seat is kept, unless
// forGood. It does nothing if a later call of Guest has taken the token over.
func (s *Seat) Release(local time.Duration, forGood bool) {
	c := s.carrier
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
		if givenUp && !slices.Contains(state.Banned, s.owner) && c.peer.Unconfirmed() < room.MaxGuests {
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
