package arena

import (
	"fmt"
	"slices"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/ai/contestant"
)

func TestTeammatesDoNotMeetAndChangeEachRound(t *testing.T) {
	tournament := &Tournament{Rules: Rules{Players: make([]contestant.Spec, 4), Seats: 4}, Type: &games.Type{Teams: []string{"Red", "Blue"}}}
	tally := newTally(4)
	for round := range 3 {
		var set []Outcome
		for shift := range 4 {
			f, result := tournament.fixture(4*round+shift), &games.Result{Places: []int{1, 2, 1, 2}}
			if slices.Index(f.players, 0)%2 == 1 { // Whoever has the first player wins.
				slices.Reverse(result.Places)
			}
			o := judge(f, result, tournament.Type, make([]string, 4))
			if !slices.Equal(o.Places, result.Places) {
				t.Fatalf("the places %v became %v", result.Places, o.Places)
			}
			tally.addGame(o)
			set = append(set, o)
		}
		tally.addSet(set)
	}
	if got := fmt.Sprint(tally.players[0].against, tally.players[1].against); got != "[{0 0 0} {8 0 0} {8 0 0} {8 0 0}] [{0 0 8} {0 0 0} {4 0 4} {4 0 4}]" {
		t.Errorf("the first two players' scores are %s", got)
	}
	if got := tally.players[1].standing("").eloText(); got[:4] != "-120" {
		t.Errorf("a third of the points is rated %s", got)
	}
}

func TestRivalsWhoShareFirstPlaceHaveDrawn(t *testing.T) {
	names := []string{"a", "b", "c", "d"}
	for want, o := range map[string]Outcome{
		"a draw between a and b and c": {Places: []int{1, 1, 1, 4}},
		"a and c won":                  {Places: []int{1, 2, 1, 2}, Teams: []int{1, 2, 1, 2}},
	} {
		if got := o.Verdict(names); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
