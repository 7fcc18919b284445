package room

import (
	"slices"
	"strings"
)

// Seats are dealt to the teams in turn, so a team is known from a seat's number.

// TeamOf returns the name of a seat's team, or "".
func (p *Plan) TeamOf(seat int) string {
	if len(p.Teams) == 0 || seat < 0 {
		return ""
	}
	return p.Teams[seat%len(p.Teams)]
}

// teammates counts those seated in a seat's team. With no teams it is 0.
func (s *Play) teammates(seating []*Session, seat int) int {
	n := 0
	for other, x := range seating {
		if x != nil && len(s.Teams) > 0 && (other-seat)%len(s.Teams) == 0 {
			n++
		}
	}
	return n
}

// freeSeat returns the first free seat of the smallest team that has one, or -1.
func (s *Play) freeSeat(seating []*Session) int {
	best := slices.Index(seating, nil)
	for seat, x := range seating {
		if x == nil && len(s.Teams) > 0 && s.teammates(seating, seat) < s.teammates(seating, best) {
			best = seat
		}
	}
	return best
}

// evenTeams moves players, from the last seat up, until no team has two more than another.
func (s *Play) evenTeams() {
	seating := s.Seating()
	for seat := len(seating) - 1; seat >= 0 && len(s.Teams) > 0; seat-- {
		x, free := seating[seat], s.freeSeat(seating)
		if x != nil && free >= 0 && s.teammates(seating, seat) > s.teammates(seating, free)+1 {
			x.Seat, seating[free], seating[seat] = free, x, nil
			s.notice("%s moves to %s, to even the teams", x.Name, s.TeamOf(free))
		}
	}
}

// teamNumber counts from 1, and is 0 in a game with no teams.
func (m *Match) teamNumber(seat int) int {
	if m.teams == 0 {
		return 0
	}
	return 1 + seat%m.teams
}

// sharePlaces gives each player the best place in its team.
func sharePlaces(placings []Placing) {
	for i := range placings {
		for _, other := range placings {
			if p := &placings[i]; p.Team != 0 && p.Team == other.Team {
				p.Place = min(p.Place, other.Place)
			}
		}
	}
}

// nameWinners returns "ann and bo", or "Red (ann and bo)" if they are one team.
func (s *Play) nameWinners(winners []Placing) string {
	var names []string
	team := s.TeamOf(winners[0].Seat)
	for _, p := range winners {
		names = append(names, p.Name)
		if p.Team != winners[0].Team {
			team = ""
		}
	}
	if team == "" {
		return strings.Join(names, " and ")
	}
	return team + " (" + strings.Join(names, " and ") + ")"
}
