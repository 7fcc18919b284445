package node

import (
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/seat"
)

// Once the room has ended here, these return zero values or an error with CodeClosed.

// Send submits one of the game's packets. It never blocks. The packet is
// confirmed exactly once and in order, or a Problem says that it was dropped.
func (r *Room) Send(packet games.Packet) error {
	return r.request(func(local time.Duration) error { return r.own.Send(local, packet) })
}

// Inputs describes the packets that Send takes now: the room's, then the game's.
func (r *Room) Inputs() []games.Op { return get(r, r.own.Ops) }

// Type returns the game of the current or last match, or nil before the first. It is shared: do not change it.
func (r *Room) Type() *games.Type {
	return get(r, func() *games.Type { scene, _ := r.own.Confirmed(); return scene.Type })
}

// Outputs describes the packets of that game's messages and observations.
func (r *Room) Outputs() []games.Op {
	if t := r.Type(); t != nil {
		return t.Outputs
	}
	return nil
}

// Status describes the room as it stands. It copies the roster and the chat, so
// in a large room call it a few times a second rather than on every frame.
func (r *Room) Status() Status { return get(r, r.own.Status) }

// Summary returns the room in a few numbers.
func (r *Room) Summary() (summary Summary) {
	r.read(func(local time.Duration) { summary = r.carrier.Summary(local) })
	return summary
}

// Situation returns what a program that plays the seat needs to know. spaces, unless nil, asks for a Percept.
func (r *Room) Situation(spaces *games.Spaces) seat.Situation {
	return get(r, func() seat.Situation { return r.own.Situation(spaces) })
}

// Warn gives this peer's player a Problem.
func (r *Room) Warn(code, message string) {
	r.read(func(time.Duration) { r.carrier.Warn(code, message) })
}

// View returns the predicted game's own description of this player's screen.
// ok is false before the first match. If the game panics, the room ends here.
func (r *Room) View() (view games.View, ok bool) {
	r.read(func(local time.Duration) {
		if scene, found := r.own.Predicted(local); found {
			view, ok = scene.View(), true
		}
	})
	return view, ok
}

// A Moment says when a predicted game is.
type Moment struct {
	// Tick is the one that the game has been run to.
	Tick uint32
	// Fraction grows from 0 to 1 until the next step is predicted, and stays at 1
	// while the game stands still. To move smoothly, keep the positions of the
	// step before, and draw that far from them to this step's.
	Fraction float64
	// Step counts the match's steps. A game with a Rate takes several in a tick.
	Step int64
}

// PredictedAt calls read with the game as a screen should show it: ahead of the
// confirmed state, with this player's pending inputs applied. seat is the
// player's, or games.Watcher. The room's tick waits for read, which must not
// change or keep the game, or call the Room. Before the first match read is
// not called, and the result is false. A panic in read is the caller's, even if
// read was calling the game: it passes through, and the room goes on.
func (r *Room) PredictedAt(read func(game games.Game, seat int, at Moment)) bool {
	return r.lend(true, r.own.Predicted, func(s seat.Scene) { read(s.Game, s.Seat, Moment{s.Tick, s.Fraction, s.Step}) })
}

// Confirmed is PredictedAt for the state that no failure can undo.
func (r *Room) Confirmed(read func(game games.Game, seat int)) bool {
	return r.lend(false, func(time.Duration) (seat.Scene, bool) { return r.own.Confirmed() }, func(s seat.Scene) { read(s.Game, s.Seat) })
}

func (r *Room) lend(predicted bool, find func(local time.Duration) (seat.Scene, bool), read func(seat.Scene)) (ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var scene seat.Scene
	r.readLocked(func(local time.Duration) {
		if scene, ok = find(local); ok && r.foyer.Peer() != nil {
			ok = r.foyer.Lend(scene.Seat, predicted, func(game games.Game, seat int) { scene.Game, scene.Seat = game, seat })
		}
	})
	if ok {
		read(scene)
	}
	return ok
}
