package room

import (
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/wire"
)

// A browser peer is a member that carries one guest, its own. Until it has
// loaded the room and claimed that, it has no Session.

func (s *State) hasBrowsers() bool {
	return slices.ContainsFunc(s.Members, func(m *Member) bool { return m.Browser })
}

// holdFor keeps a browser for as long as its guest's seat.
func (s *State) holdFor(m *Member) time.Duration {
	if m.Browser && m.Session != 0 {
		return max(s.Hold, guestHold)
	}
	return s.Hold
}

// abandoned reports whether a browser's guest has moved on, as it does when its page is reloaded.
func (s *State) abandoned(m *Member) bool {
	return m.Browser && m.Session != 0 && !slices.ContainsFunc(s.Sessions, func(x *Session) bool { return x.Carrier == m.ID })
}

// WouldGoOn reports whether unconfirmed inputs would bring in a new guest or,
// with only some members left, start a match.
func (s *State) WouldGoOn(left []*Member, pending []wire.Input) bool {
	var readied []SessionID
	for _, in := range pending {
		m := s.byMember[in.Member]
		if m == nil {
			continue
		}
		id, p := m.split(in.Data)
		r := games.Reader{Data: p.Data}
		switch {
		case p.Op == OpStart, p.Op == opGuest && s.SessionOf(Guest, r.Text(wire.MaxKey)) == nil:
			return true
		case p.Op == OpReady:
			readied = append(readied, id)
		}
	}
	players := 0
	for _, x := range s.Sessions {
		if x.Seat < 0 || x.Away || x.Kind != HouseBot && !slices.Contains(left, s.byMember[x.Carrier]) {
			continue
		}
		if !x.willing() && !slices.Contains(readied, x.ID) {
			return false
		}
		players++
	}
	return len(readied) > 0 && players >= s.MinSeats
}
