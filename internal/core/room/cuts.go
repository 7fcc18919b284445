package room

import (
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/wire"
)

// When two peers lose each other, neither can know whose link failed. The
// coordinator goes on alone, but a match that this decides is rated on neither.

const (
	decidedByCut = "a link was cut, and no third peer could say whose"
	// shortestCut outlasts the reload of a guest's page. A member has been silent as long when it is called away.
	shortestCut = time.Second
	// longestReload is how long a slow phone may take to load its page again.
	longestReload = 10 * time.Second
	// oneCut is the time within which those who go away are taken to have gone together.
	oneCut = 3 * time.Second
)

// noteCuts marks the players who have just gone away, unless a majority was left to see it.
func (s *Play) noteCuts() {
	if s.Match.Over {
		return
	}
	lately := func(since wire.Tick) bool { return s.Tick < since+ticks(oneCut) }
	for _, x := range s.Sessions {
		if x.Seat < 0 || !x.Away || x.notBack() || !lately(x.Since) {
			continue
		}
		carrier := s.byMember[x.Carrier]
		silent := carrier != nil && carrier.Away || s.Tick >= x.Since+ticks(shortestCut)
		gone := count(s.Members, func(m *Member) bool { return m.Away && lately(m.Since) })
		if silent && s.Present() <= max(gone, 1) {
			s.Match.Entrants[x.Seat].cutOff, s.changed = true, true
		}
	}
}

// noteReturn forgives a cut in a game of turns, which has waited.
func (s *Play) noteReturn(x *Session) {
	if e := &s.Match.Entrants[x.Seat]; !s.gameType.RealTime {
		e.cutOff = false
	} else if e.cutOff {
		s.Unrate(decidedByCut)
	}
}

// noteReload forgives a guest that is soon back on a new page: it was the page that went, and no link.
func (s *Play) noteReload(x *Session) {
	if x.Seat >= 0 && x.Away && !s.Match.Over && s.Tick < x.Since+ticks(longestReload) {
		s.Match.Entrants[x.Seat].cutOff = false
	}
}

// cutUnderWay reports whether a real-time match has lost a player to a cut.
func (s *Play) cutUnderWay() bool {
	return !s.Match.Over && s.gameType.RealTime && slices.ContainsFunc(s.Match.Entrants, func(e Entrant) bool { return e.cutOff })
}

// cutDecided reports whether a cut had a part in a result. In a game of turns it had none if its victim won.
func (s *Play) cutDecided(placings []Placing) bool {
	winners := count(placings, func(p Placing) bool { return p.Place == 1 })
	return slices.ContainsFunc(placings, func(p Placing) bool {
		won := p.Place == 1 && winners < len(placings)
		return p.cutOff && p.Place > 0 && (s.gameType.RealTime || !won)
	})
}
