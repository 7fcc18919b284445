package seat

import (
	"slices"

	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
)

// shownTallies is how much of the scoreboard a status has.
const shownTallies = 32

// A Tally is a line of the evening's scoreboard.
type Tally struct {
	// Place is shared by equal points.
	Place    int    `json:"place"`
	Identity string `json:"identity"`
	Name     string `json:"name"`
	Points   int    `json:"points"`
	// Gained is the points from the latest result.
	Gained int `json:"gained"`
	Wins   int `json:"wins"`
}

func scoreboard(state *room.State) []Tally {
	all := state.Scoreboard.Tallies
	shown := make([]Tally, min(len(all), shownTallies))
	for i := range shown {
		t := all[i]
		place := 1 + slices.IndexFunc(all, func(other room.Tally) bool { return other.Points == t.Points })
		shown[i] = Tally{place, plain.Text(t.Identity), plain.Text(t.Name), t.Points, t.Gained, t.Wins}
	}
	return shown
}
