package store

import (
	"math"
	"testing"
)

func TestTeamsAreRatedByTheirMeans(t *testing.T) {
	players := []Player{{Team: 1, Place: 1}, {Team: 2, Place: 2}, {Team: 1, Place: 1}, {Team: 2, Place: 2}}
	before := []Standing{{Rating: 1900}, {Rating: 1400}, {Rating: 1100}, {Rating: 1600}}
	for i, want := range []float64{16, -16, 16, -16} {
		if got := ratingChange(players, before, i); math.Abs(got-want) > 1e-9 {
			t.Errorf("seat %d of two even teams gains %v, want %v", i, got, want)
		}
	}
	if got := ratingChange(players[:1], before, 0); got != 0 {
		t.Errorf("a player with no opponent gains %v", got)
	}
}
