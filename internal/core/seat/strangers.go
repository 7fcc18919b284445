package seat

import (
	"maps"
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// What a peer offers those who are not in its room yet.

const (
	// invitedBy is the most other members that an invite names.
	invitedBy = 7
	// ReserveTime is how long a seat waits for the key that it was promised to.
	ReserveTime = 10 * time.Second
)

// Listing returns what a stranger may know of the room. A room with no password lets in
// whoever knows its whole id, so that too is kept from those beyond this network.
func (c *Carrier) Listing(nearby bool) wire.Listing {
	s := c.peer.State()
	listing := wire.Listing{ID: s.ID, Locked: s.Locked()}
	switch far := !nearby && !s.Public; {
	case far && !listing.Locked:
		listing = wire.Listing{ID: uint64(room.Tag(s.ID)), Locked: true}
	case !far && !s.Private:
		listing.Name, listing.Game, listing.Playing = s.Name, s.Game.Name, !s.Match.Over
		listing.Members, listing.Seated, listing.Seats = s.Present(), s.Seated(), s.Seats
	}
	return listing
}

// Invitation returns the other members that an invite names, and the secret
// that lets its holder in. A room that is not private still asks for its password.
func (c *Carrier) Invitation() (others []wire.Contact, secret []byte) {
	state := c.peer.State()
	if state.InviteAdmits() && len(state.Invitation) == room.InvitationSize {
		secret = []byte(state.Invitation)
	}
	for _, m := range state.Members {
		if m.Present() && m.Dialable() && m.Key != c.own.owner && len(others) < invitedBy {
			others = append(others, m.Contact)
		}
	}
	if c.World != nil {
		others = c.World.Others()
	}
	return others, secret
}

// Uninviting reports whether an invite would lack its secret, as for a moment after a removal.
func (c *Carrier) Uninviting() bool {
	return c.peer.State().InviteAdmits() && c.peer.State().Invitation == ""
}

// AddrsOf returns where the present member with a key can be reached, or nil.
func (c *Carrier) AddrsOf(key string) []string {
	if m := c.peer.State().MemberByKey(key); m != nil && m.Present() {
		return m.Addrs
	}
	return nil
}

// A promise of a seat is taken up when its key joins as a member later than after.
type promise struct {
	asked time.Duration
	after wire.Member
}

// Reserve keeps a seat for a key that is on its way, for a while.
func (c *Carrier) Reserve(local time.Duration, key string) {
	if c.promises == nil {
		c.promises = map[string]promise{}
	}
	c.promises[key] = promise{local, memberOf(c.peer.State(), key)}
}

// Vacancy reports whether a key that wants a game belongs here already, and
// whether a newcomer would get a seat.
func (c *Carrier) Vacancy(local time.Duration, game, key string) (known, free bool) {
	s := c.peer.State()
	if s.Game.Name != game || s.Bars(key) {
		return false, false
	}
	c.settlePromises(local)
	_, known = c.promises[key]
	known = known || s.SessionOf(room.Player, key) != nil
	wanted := len(c.promises)
	for _, x := range s.Sessions {
		if _, returning := c.promises[x.Owner]; !returning && x.Kind != room.HouseBot && (x.Seat >= 0 || x.Queued != 0) {
			wanted++
		}
	}
	// A room that is cut off admits nobody, and a fork may yield to a room that has no space.
	sound := !s.Forked() && c.peer.Stalled() < cutOffAfter
	free = sound && (s.Match.Over || s.DropIn) && wanted < s.Seats-s.Bots && !s.Full(key)
	return known, free || c.World != nil
}

// InUse reports whether anyone but this peer is in the room, or is expected.
func (c *Carrier) InUse(local time.Duration) bool {
	s := c.peer.State()
	c.settlePromises(local)
	isOther := func(x *room.Session) bool {
		return x.Kind == room.Guest || x.Kind == room.Player && x.Carrier != c.peer.Self()
	}
	// A leaver is still owed the confirmation that lets it go.
	return len(c.promises) > 0 || len(s.Voters) > 1 || slices.ContainsFunc(s.Sessions, isOther) || c.World != nil && len(c.World.Others()) > 0
}

// settlePromises ends those that have been taken up, or have run out.
func (c *Carrier) settlePromises(local time.Duration) {
	s := c.peer.State()
	maps.DeleteFunc(c.promises, func(key string, p promise) bool {
		x := s.SessionOf(room.Player, key)
		takenUp := x != nil && !x.Away || memberOf(s, key) > p.after
		return takenUp || local-p.asked > ReserveTime
	})
}

func memberOf(s *room.State, key string) wire.Member {
	if m := s.MemberByKey(key); m != nil {
		return m.ID
	}
	return 0
}
