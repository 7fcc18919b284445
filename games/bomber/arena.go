package bomber

import "github.com/understudy/understudy/games/world"

// An arena is the shape of one round's map: a lattice of starting places, with
// a wall around it.
type arena struct {
	players       int
	columns, rows int // Of starting places.
	width, height int
}

// arenaFor never shrinks in either direction as players are added.
func arenaFor(players int) arena {
	a := arena{players: players, columns: 2, rows: 2}
	for a.places() < players {
		if a.columns == a.rows {
			a.columns++
		} else {
			a.rows++
		}
	}
	a.width, a.height = max(12, (a.columns-1)*10)+3, max(10, (a.rows-1)*8)+3
	return a
}

func (a arena) area() world.Area { return world.Area{Width: a.width, Height: a.height} }
func (a arena) places() int      { return a.columns * a.rows }

// start returns the nth starting place. Each pair lies on opposite sides, and
// the pairs move round from round to round.
func (a arena) start(n, round int) (x, y int) {
	places := a.places()
	place := places / 2
	if pairs := places / 2; n/2 < pairs {
		place = (n/2 + round) % pairs
		if (n+round/pairs)&1 == 1 {
			place = places - 1 - place
		}
	}
	return 1 + place%a.columns*(a.width-3)/(a.columns-1), 1 + place/a.columns*(a.height-3)/(a.rows-1)
}

// fallen returns how many cells sudden death has filled after so many ticks of it.
func (a arena) fallen(ticks int) int {
	return min(max(ticks, 0), closingTicks) * (a.width - 2) * (a.height - 2) / closingTicks
}

// spiral returns the nth cell that sudden death fills, clockwise and inwards.
func (a arena) spiral(n int) (x, y int) {
	for ring, w, h := 1, a.width-2, a.height-2; ; ring, w, h = ring+1, w-2, h-2 {
		switch {
		case n < w || h <= 1:
			return ring + n, ring
		case n < w+h-1 || w <= 1:
			return ring + w - 1, ring + n - (w - 1)
		case n < 2*w+h-2:
			return ring + 2*w + h - 3 - n, ring + h - 1
		case n < 2*w+2*h-4:
			return ring, ring + 2*w + 2*h - 4 - n
		}
		n -= 2*w + 2*h - 4
	}
}
