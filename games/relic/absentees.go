package relic

import (
	"slices"

	"github.com/understudy/understudy/games/internal/state"
)

// maxAbsentees is how many a match, or a region, remembers. The one with fewest points is forgotten first.
const maxAbsentees = 1024

// An absentee has left, and keeps its place and score.
type absentee struct {
	id          string
	x, y, score int
}

// absentees may be nil, and then remember nobody.
type absentees []absentee

func (all *absentees) find(id string) *absentee {
	if all == nil {
		return nil
	}
	if i := slices.IndexFunc(*all, func(a absentee) bool { return a.id == id }); i >= 0 {
		return &(*all)[i]
	}
	return nil
}

func (all *absentees) take(id string) (was absentee, known bool) {
	if a := all.find(id); a != nil {
		was, known = *a, true
		*all = slices.DeleteFunc(*all, func(a absentee) bool { return a.id == id })
	}
	return was, known
}

func (all *absentees) add(a absentee) {
	if all == nil || a.id == "" {
		return
	}
	if all.take(a.id); len(*all) == maxAbsentees {
		all.take(slices.MinFunc(*all, func(a, b absentee) int { return a.score - b.score }).id)
	}
	*all = append(*all, a)
}

func (all *absentees) fields(c *state.Codec, width, height int) {
	state.Length(c, (*[]absentee)(all), maxAbsentees)
	for i := range *all {
		a := &(*all)[i]
		c.Name(&a.id)
		c.Int(&a.x, 0, width-1)
		c.Int(&a.y, 0, height-1)
		c.Counter(&a.score)
	}
}
