package walk

import "github.com/understudy/understudy/games"

// patience is how many observations an input gets to show its effect.
const patience = 12

// Steering sends a bot's directions: only changes, and one at a time, so that
// the bot never plans from a state that its own input is about to alter.
type Steering struct {
	sent    Dir
	waiting int
}

// Ready reports whether the last direction sent is the one now held, or has
// been given up for lost. Call it once for each observation.
func (s *Steering) Ready(held Dir) bool {
	if held == s.sent {
		s.waiting = 0
	}
	s.waiting = max(s.waiting-1, 0)
	return s.waiting == 0
}

// Turn appends the input, if any, that changes held to want.
func (s *Steering) Turn(inputs []games.Packet, held, want Dir) []games.Packet {
	if held == want {
		return inputs
	}
	s.sent, s.waiting = want, patience
	return append(inputs, games.NewPacket(OpMove, want))
}

// Next returns the first cell from which an input sent now can still choose
// the way, for a walker that may be about to leave a centre.
func (w *Walker) Next(ground Ground) (x, y int) {
	x, y = w.Target()
	if w.Centred() && ground.Open(x+DX[w.Held], y+DY[w.Held]) {
		return x + DX[w.Held], y + DY[w.Held]
	}
	return x, y
}
