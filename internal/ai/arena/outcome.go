package arena

import (
	"cmp"
	"slices"
	"strings"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/ai/runner"
)

// An Outcome is how one game ended.
type Outcome struct {
	// Number counts from 0.
	Number int `json:"game"`
	// First and Second are the first two of Players.
	First  int `json:"first"`
	Second int `json:"second"`
	// Winner is first, second or none, in a game for two.
	Winner  string `json:"winner,omitempty"`
	Reason  string `json:"reason"`
	Forfeit bool   `json:"forfeit"`
	// Moves counts the moves of a game's own record or, if it has none, ticks.
	Moves int `json:"moves"`
	// Course is a hash of how the game went.
	Course string `json:"course,omitempty"`

	// The rest are by seat. Players are indexes into the tournament's.
	Players []int `json:"players"`
	Places  []int `json:"places"`
	Scores  []int `json:"scores,omitempty"`
	// Faults, unless nil, has why each seat forfeited, or "".
	Faults []string `json:"faults,omitempty"`
	// Teams count from 1, and are nil in a game with none.
	Teams []int `json:"teams,omitempty"`
}

// placesOfTwo gives the Places that each Winner means.
var placesOfTwo = map[string][]int{"first": {1, 2}, "second": {2, 1}, "none": {1, 1}}

// judge places those who forfeited last, and the rest by the result. With none, they are level.
func judge(f fixture, result *games.Result, t *games.Type, faults []string) Outcome {
	o := Outcome{Number: f.number, First: f.players[0], Second: f.players[1], Players: f.players, Reason: "tick limit"}
	var places []int
	if result != nil {
		places, o.Scores, o.Reason = result.Places, result.Scores, tidy(result.Reason)
	}
	ahead := func(a, b int) bool {
		if faults[a] != "" || faults[b] != "" {
			return faults[a] == ""
		}
		return runner.Compare(places, a, b) > 0
	}
	for seat := range faults {
		if len(t.Teams) > 0 {
			o.Teams = append(o.Teams, 1+seat%len(t.Teams))
		}
	}
	for seat := range faults {
		sidesAhead := map[int]bool{}
		for other := range faults {
			if ahead(other, seat) {
				sidesAhead[o.side(other)] = true
			}
		}
		o.Places = append(o.Places, 1+len(sidesAhead))
	}
	if result != nil && t.Declared().IsForfeit(result) {
		o.blameLast(faults)
	}
	if first := cmp.Or(faults...); first != "" {
		o.Forfeit, o.Faults = true, faults
		if winners := len(slices.DeleteFunc(slices.Clone(faults), func(fault string) bool { return fault != "" })); result == nil && winners < 2 {
			o.Reason = first
		}
	}
	for winner, places := range placesOfTwo {
		if slices.Equal(places, o.Places) {
			o.Winner = winner
		}
	}
	return o
}

// blameLast gives the game's Reason as the fault of whoever lost, unless all are level.
func (o *Outcome) blameLast(faults []string) {
	last := slices.Max(o.Places)
	for seat, place := range o.Places {
		if place == last && last > 1 {
			faults[seat] = cmp.Or(faults[seat], o.Reason)
		}
	}
}

// complete fills in what the first release did not write, and reports whether the outcome is sound.
func (o *Outcome) complete() bool {
	if o.Players == nil {
		o.Players, o.Places = []int{o.First, o.Second}, placesOfTwo[o.Winner]
		if o.Forfeit && o.Places != nil {
			o.Faults = make([]string, 2)
			o.blameLast(o.Faults)
		}
	}
	seats := len(o.Players)
	return len(o.Places) == seats && (o.Faults == nil || len(o.Faults) == seats) && (o.Teams == nil || len(o.Teams) == seats)
}

// Verdict puts the outcome into words, given a name for each seat.
func (o Outcome) Verdict(names []string) string {
	var winners []string
	sides := map[int]bool{}
	for seat, place := range o.Places {
		if place == 1 {
			winners, sides[o.side(seat)] = append(winners, names[seat]), true
		}
	}
	verdict := strings.Join(winners, " and ") + " won"
	if len(winners) == len(names) {
		verdict = "a draw"
	} else if len(sides) > 1 {
		verdict = "a draw between " + strings.Join(winners, " and ")
	}
	if o.Reason != "" {
		verdict += ": " + o.Reason
	}
	return verdict
}

// side is the same for teammates, and differs between all others.
func (o Outcome) side(seat int) int {
	if o.Teams == nil {
		return seat
	}
	return o.Teams[seat]
}

// halfPoints returns what one seat took from another: 2 for finishing ahead, and 1 for level.
func (o Outcome) halfPoints(seat, other int) int { return 1 + runner.Compare(o.Places, seat, other) }
