package seat

import (
	"crypto/sha256"
	"encoding/base32"
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// A Device is a browser that has, or wants, a guest's place.
type Device struct {
	// Key is the secret that its page has made. The room learns only a hash, which opens nothing.
	Key string
	// Address is its IP address, which others may share.
	Address string
	Name    string
	// Claims is the Player.ID of an absent guest whose place it asks for, or 0.
	Claims uint32
	Watch  bool
}

// What a guest may be told.
var (
	ErrRemoved    = errorf("removed", "the room's owner removed you")
	ErrTurnedAway = errorf("turned_away", "the room's owner did not let you in")
)

// Guest asks the room to bring in a browser guest or, if it knows the key, to move its seat
// to this peer. That is done once the seat is Present. It may have to knock first.
func (c *Carrier) Guest(local time.Duration, v Device) (*Seat, error) {
	state := c.peer.State()
	caller := room.Caller{Owner: GuestID(v.Key), Name: plain.Cut(v.Name, room.MaxNameBytes), Claims: room.SessionID(v.Claims), Watch: v.Watch}
	if v.Address != "" {
		caller.Address = GuestID(state.Kinship + v.Address)[:8]
	}
	s := &Seat{carrier: c, kind: room.Guest, owner: caller.Owner, caller: caller}
	sameKey := func(other *Seat) bool { return other.owner == s.owner }
	switch {
	case state.Bars(s.owner):
		return nil, ErrRemoved
	case v.Claims != 0 && !c.HasGuest(v.Key) && !state.Claimable(caller.Claims):
		return nil, errorf("lost", "that seat is in use, or has lapsed")
	case len(c.guests) >= room.MaxGuests && !slices.ContainsFunc(c.guests, sameKey), !state.HasSpaceFor(c.peer.Self(), caller):
		return nil, errorf("full", "this peer has no space for more guests; use another member's address")
	}
	if err := s.claim(local); err != nil {
		return nil, err
	}
	c.peer.Confide(s.owner, v.Key)
	if i := slices.IndexFunc(c.guests, sameKey); i >= 0 {
		c.guests[i].closeEngine()
	}
	c.guests = append(slices.DeleteFunc(c.guests, sameKey), s)
	return s, nil
}

func (s *Seat) claim(local time.Duration) error {
	return s.carrier.peer.Submit(local, room.GuestInput(s.caller))
}

// Reclaim asks again for a guest's place, unless an answer may still come.
func (s *Seat) Reclaim(local time.Duration) {
	if p := s.carrier.peer; p.Unconfirmed() == 0 && p.State().KnockOf(s.owner) == nil {
		_ = s.claim(local) // The caller asks again.
	}
}

// Knocking reports whether a guest waits for the owner, or has been turned away.
func (s *Seat) Knocking() (waits bool, err error) {
	knock := s.carrier.peer.State().KnockOf(s.owner)
	if knock != nil && knock.Refused {
		return false, ErrTurnedAway
	}
	return knock != nil, nil
}

// Released reports whether a guest has been let go, or a later call of Guest has taken its key over.
func (s *Seat) Released() bool { return s.IsGuest() && !slices.Contains(s.carrier.guests, s) }

// Displaced reports whether a guest's place is at another peer, or has lapsed.
func (s *Seat) Displaced() bool {
	x := s.carrier.peer.State().SessionOf(s.kind, s.owner)
	return x == nil && !s.carrier.isCutOff() || x != nil && !x.Away && s.session() == nil
}

// Removed reports whether the owner keeps a guest out.
func (s *Seat) Removed() bool { return s.carrier.peer.State().Bars(s.owner) }

// GuestID returns what rooms and results know a guest's key by.
func GuestID(key string) string {
	hash := sha256.Sum256([]byte(key))
	return string(hash[:])
}

// HasGuest reports whether a key holds a place in the room, at any member.
func (c *Carrier) HasGuest(key string) bool { return c.Recall(key).Player != 0 }

// A Recollection is what the room remembers of a guest's key.
type Recollection struct {
	Removed bool `json:"removed"`
	// Player is the ID of its place, or 0.
	Player uint32 `json:"player"`
}

// Recall looks a guest's key up.
func (c *Carrier) Recall(key string) Recollection {
	state, id := c.peer.State(), GuestID(key)
	known := Recollection{Removed: state.Bars(id)}
	if x := state.SessionOf(room.Guest, id); x != nil && key != "" {
		known.Player = uint32(x.ID)
	}
	return known
}

const keptMatches = 64

// Matches returns the ids of the room's latest matches, whose results its guests may see.
func (c *Carrier) Matches() []uint64 {
	ids := slices.Clone(c.ended)
	for _, record := range c.peer.State().Records {
		ids = append(ids, record.Match)
	}
	return ids
}

// Release ends a guest's connection to this peer. Its seat is kept, unless
// forGood. It does nothing if a later call of Guest has taken the key over.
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
		givenUp := x == nil && state.KnockOf(s.owner) == nil || x != nil && x.Away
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
	// Key is for the guests' link, and every member derives the same one. It is
	// "" for a moment after a removal, and then another.
	Key string
	// A guest needs Key if the room is Locked, or it is on another network and the room is not Public.
	Locked, Public bool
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
	if doors.Locked, doors.Public = state.Locked(), state.Public; state.Invitation != "" {
		doors.Key = base32.StdEncoding.EncodeToString(room.Pass(state.Invitation, "the guests' link")[:10])
	}
	return doors
}
