package room

import (
	"cmp"
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/secrets"
)

// Rating belongs to a match. The rules here see to it that nobody is rated
// against an opponent who may be playing the same match, or another, elsewhere.

const notAllBack = "not everyone is back since it was resumed"

// Unrated returns why the current or last match is not rated, or "" if it is.
func (s *Play) Unrated() string {
	if !s.Match.Over && slices.ContainsFunc(s.Sessions, (*Session).notBack) {
		return cmp.Or(s.UnratedForGood(), notAllBack)
	}
	return s.UnratedForGood()
}

// UnratedForGood is Unrated without the reason that a player's return would end.
func (s *Play) UnratedForGood() string {
	if s.cutUnderWay() {
		return cmp.Or(s.Match.unrated, decidedByCut)
	}
	return s.Match.unrated
}

// Unrate takes the rating from the match under way, if there is one. The first reason stands.
func (s *Play) Unrate(why string) {
	if !s.Match.Over && s.Match.unrated == "" {
		s.Match.unrated, s.changed = plain.Cut(why, MaxChatBytes), true
	}
}

// notBack reports whether a seat of a resumed match still waits for its player.
func (x *Session) notBack() bool { return x.Seat >= 0 && x.Kind != HouseBot && x.Carrier == 0 }

// missesAnEntrant reports whether this is a fork, and a seat's player may be on another branch.
func (s *Play) missesAnEntrant() bool {
	return s.Branch != 0 && slices.ContainsFunc(s.Sessions, func(x *Session) bool {
		m := s.byMember[x.Carrier]
		return x.Seat >= 0 && (x.Away || m != nil && m.Apart)
	})
}

// A Placing is an entrant's line in a result. Place is 0 if there is no result.
type Placing struct {
	Entrant
	Seat, Place, Score int
	// Team counts from 1, and is 0 in a game with no teams.
	Team int
}

func (e Entrant) is(other Entrant) bool {
	return e.Kind == other.Kind && e.Owner == other.Owner && (e.Kind != HouseBot || e.Name == other.Name)
}

// Placings returns who is in a match's result, which is nil if it was stopped.
// Those who started it and quit share the last place. If another took the seat
// of one, that one is given a number past the last seat.
func (m *Match) Placings(result *games.Result) []Placing {
	var placings []Placing
	given := cmp.Or(result, &games.Result{})
	for seat, e := range m.Entrants {
		if p := (Placing{e, seat, at(given.Places, seat), at(given.Scores, seat), m.teamNumber(seat)}); e.Name != "" && (p.Place > 0 || result == nil) {
			placings = append(placings, p)
		}
	}
	sharePlaces(placings)
	last := 0
	if result != nil && len(placings) > 0 {
		last = 1 + max(len(placings), slices.MaxFunc(placings, func(a, b Placing) int { return a.Place - b.Place }).Place)
	}
	spareSeat := len(m.Entrants)
	for _, q := range m.quitters {
		if slices.ContainsFunc(placings, func(p Placing) bool { return p.is(q.Entrant) }) {
			continue
		}
		q.Team = m.teamNumber(q.Seat)
		if slices.ContainsFunc(placings, func(p Placing) bool { return p.Seat == q.Seat }) {
			q.Seat = spareSeat
			spareSeat++
		}
		q.Place = last
		placings = append(placings, q)
	}
	return placings
}

func at(numbers []int, i int) int {
	if i < len(numbers) {
		return int(int32(numbers[i]))
	}
	return 0
}

// noteQuit is told of a seat that is given up in a match under way.
func (s *Play) noteQuit(x *Session) {
	if x.notBack() {
		s.Unrate(notAllBack)
	}
	if s.gameType.RealTime && s.Match.Entrants[x.Seat].cutOff {
		s.Unrate(decidedByCut)
	}
	if e := &s.Match.Entrants[x.Seat]; e.started {
		e.started = false
		s.Match.quitters = append(s.Match.quitters, Placing{Entrant: *e, Seat: x.Seat})
	}
}

// score counts a result, and returns it in words.
func (s *Play) score(result *games.Result) string {
	placings := s.Match.Placings(result)
	var winners []Placing
	for _, p := range placings {
		if p.Place == 1 {
			winners = append(winners, p)
		}
	}
	drawn := len(winners) == 0 || len(winners) == len(placings) && len(placings) > 1
	s.Scoreboard.add(placings, drawn)
	verdict := "a draw"
	if !drawn {
		verdict = s.nameWinners(winners) + " won"
	}
	if result.Reason != "" {
		verdict += ": " + result.Reason
	}
	return verdict
}

func (s *Play) noteRemoval(x *Session) {
	if x.Seat >= 0 || s.carriesASeat(x) {
		s.Unrate("a player was removed")
	}
	if x.Kind == HouseBot {
		s.Bots = max(s.Bots-1, 0)
	}
}

// rekey hands a guest's place, and its part in the match under way, to another key.
func (s *Play) rekey(x *Session, owner string) {
	for i, e := range s.Match.Entrants {
		if !s.Match.Over && e.is(x.entrant()) {
			s.Match.Entrants[i].Owner = owner
		}
	}
	tally := s.Scoreboard.Of(x.Identity())
	if x.Owner = owner; tally != nil && s.Scoreboard.Of(x.Identity()) == nil {
		tally.Identity = x.Identity()
	}
	if x.Seat >= 0 && !s.Match.Over && s.HasSecrets() {
		s.tell(secrets.Claimed(x.Seat))
	}
}

// namesBesides returns the others in the match under way. One who has left is still in its result.
func (s *Play) namesBesides(x *Session) (names []string) {
	for _, e := range s.Match.Entrants {
		if !s.Match.Over && !e.is(x.entrant()) {
			names = append(names, e.Name)
		}
	}
	return names
}
