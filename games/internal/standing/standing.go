// Package standing turns scores into an order of seats, and into a result.
package standing

import (
	"slices"

	"github.com/understudy/understudy/games"
)

// Order returns the seats that are taken, best first.
func Order(seats int, taken func(seat int) bool, compare func(a, b int) int) []int {
	var order []int
	for seat := range seats {
		if taken(seat) {
			order = append(order, seat)
		}
	}
	slices.SortStableFunc(order, compare)
	return order
}

// Result places the seats of an Order. Those that compare equal share a place.
func Result(seats int, order []int, compare func(a, b int) int, score func(seat int) int, reason string) *games.Result {
	r := &games.Result{Places: make([]int, seats), Scores: make([]int, seats), Reason: reason}
	for i, seat := range order {
		r.Places[seat], r.Scores[seat] = i+1, score(seat)
		if i > 0 && compare(order[i-1], seat) == 0 {
			r.Places[seat] = r.Places[order[i-1]]
		}
	}
	return r
}
