package room

import (
	"slices"
	"time"
)

// A browser peer is a member that carries one guest, its own. Until it has
// loaded the room and claimed that, it has no Session.

func (s *Roster) someMayFreeze() bool {
	return slices.ContainsFunc(s.Members, (*Member).MayFreeze)
}

// holdFor keeps a browser for as long as its guest's seat.
func (s *Roster) holdFor(m *Member) time.Duration {
	if m.IsItsGuest() && m.Session != 0 {
		return max(s.Hold, guestHold)
	}
	return s.Hold
}

// abandoned reports whether a browser's guest has moved on, as it does when its page is reloaded.
func (s *Roster) abandoned(m *Member) bool {
	return m.IsItsGuest() && m.Session != 0 && !slices.ContainsFunc(s.Sessions, func(x *Session) bool { return x.Carrier == m.ID })
}
