package replay

import (
	"slices"

	"github.com/understudy/understudy/games"
)

// Header.Players are those who began a match. Others may have dropped in since.

// SeatedAt returns the latest player of each seat by a tick, or "" where there has been none.
func (r *Replay) SeatedAt(tick int) []string {
	seats := r.firstSeated()
	for _, a := range r.arrivals {
		if a.tick <= tick {
			seats[a.seat] = a.name
		}
	}
	return seats
}

// Everyone returns all who played, in the order in which they came.
func (r *Replay) Everyone() []string {
	names := append(slices.Clone(r.Players), r.Seated...)
	for _, a := range r.arrivals {
		names = append(names, a.name)
	}
	seen := map[string]bool{"": true}
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}

func (r *Replay) firstSeated() []string {
	seats := slices.Clone(r.Players)
	copy(seats, r.Seated)
	return seats
}

// An arrival is a player's dropping in.
type arrival struct {
	tick, seat int
	name       string
}

func (r *Replay) noteArrivals(step Step) {
	for _, in := range step.Inputs {
		if in.Op == games.OpSeated && in.Seat >= 0 {
			name := games.Reader{Data: in.Data}
			r.arrivals = append(r.arrivals, arrival{step.Tick, in.Seat, name.Text(len(in.Data))})
		}
	}
}
