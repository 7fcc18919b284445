package node

import (
	"time"

	"github.com/understudy/understudy/internal/core/seat"
)

// These are for a server of the browser client. A guest plays through a Session.

// HasGuest reports whether a guest's key holds a place in the room.
func (r *Room) HasGuest(key string) bool {
	return get(r, func() bool { return r.carrier.HasGuest(key) })
}

// Matches returns the ids of the room's latest matches.
func (r *Room) Matches() []uint64 { return get(r, r.carrier.Matches) }

// GuestDoors returns where guests can come in.
func (r *Room) GuestDoors() seat.GuestDoors { return get(r, r.carrier.GuestDoors) }

// ServeGuests tells the room where this peer serves guests.
func (r *Room) ServeGuests(url string) error {
	return r.request(func(local time.Duration) error { return r.carrier.ServeGuests(local, url) })
}

// IsLedBy reports whether a guest's key runs the room, in place of this peer's own player.
func (r *Room) IsLedBy(key string) bool {
	return get(r, func() bool {
		state := r.peer.State()
		leader := state.Session(state.Runner)
		return leader != nil && key != "" && uint32(leader.ID) == r.carrier.Recall(key).Player
	})
}
