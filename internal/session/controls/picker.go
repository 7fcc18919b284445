package controls

import "time"

// doubleClick outlasts a slow double click, and the wait before a held key repeats.
const doubleClick = 700 * time.Millisecond

// A Picker tells a second pick from the second half of a double click, which in
// a game of turns would be a move on a taken point, and perhaps a foul.
type Picker struct {
	x, y  int
	until time.Duration
}

// Repeats reports whether a pick follows hard on one of the same cell.
func (p *Picker) Repeats(now time.Duration, x, y int) bool {
	repeats := now < p.until && x == p.x && y == p.y
	*p = Picker{x, y, now + doubleClick}
	return repeats
}
