package node

import (
	"cmp"
	"context"
	"io"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/live"
)

// A Room is a node's part in one room. It is safe for concurrent use.
type Room struct {
	node     *Node
	live     *live.Room
	events   *live.Subscription
	onlooker *live.Seat
}

// Node returns the node that holds the room.
func (r *Room) Node() *Node { return r.node }

// Send submits one of the game's packets. It never blocks. The packet is
// confirmed exactly once and in order, or a Problem says that it was dropped.
func (r *Room) Send(packet games.Packet) error { return r.live.Send(packet) }

// Inputs describes the packets that Send takes now: the room's, then the game's.
func (r *Room) Inputs() []games.Op { return r.live.Ops() }

// Outputs describes the packets of the game's messages and observations. It is
// nil before the first match, and shared: do not change it.
func (r *Room) Outputs() (ops []games.Op) {
	r.live.Draw(func(s seat.Scene) { ops = s.Type.Outputs })
	return ops
}

// Predicted calls read with the game as a screen should show it: ahead of the
// confirmed state, with this player's pending inputs applied. seat is the
// player's, or games.Watcher. The room's tick waits for read, which must not
// change or keep the game, or call the Room. Before the first match read is
// not called, and the result is false. A panic in read is the caller's, even if
// read was calling the game: it passes through, and the room goes on.
func (r *Room) Predicted(read func(game games.Game, seat int)) bool {
	return r.live.Predicted(func(s seat.Scene) { read(s.Game, s.Seat) })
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

// PredictedAt is Predicted for a screen that is faster than the tick.
func (r *Room) PredictedAt(read func(game games.Game, seat int, at Moment)) bool {
	return r.live.Predicted(func(s seat.Scene) { read(s.Game, s.Seat, Moment{s.Tick, s.Fraction, s.Step}) })
}

// View returns the predicted game's own description of this player's screen.
// ok is false before the first match. If the game panics, the room ends here.
func (r *Room) View() (view games.View, ok bool) {
	view, _, ok = r.live.View()
	return view, ok
}

// Confirmed is Predicted for the state that no failure can undo.
func (r *Room) Confirmed(read func(game games.Game, seat int)) bool {
	return r.live.Confirmed(func(s seat.Scene) { read(s.Game, s.Seat) })
}

// Invite returns text with which others can join, even after this peer has left.
func (r *Room) Invite() string { return r.live.Invite() }

// Leave blocks until this peer has handed over its roles and is out.
func (r *Room) Leave() { r.live.Leave() }

// Done is closed when this peer is no longer in the room.
func (r *Room) Done() <-chan struct{} { return r.live.Done() }

// Err returns why the room ended here, or nil if it has not or was left.
func (r *Room) Err() error { return r.live.Err() }

// Poll is Next for a game loop: it never blocks, and returns nil and no error
// when no event is waiting.
func (r *Room) Poll() (Event, error) {
	switch e, ok, finished := r.events.Poll(); {
	case ok:
		return convert(e), nil
	case finished:
		return nil, cmp.Or(r.Err(), io.EOF)
	}
	return nil, nil
}

// Next blocks for the next event. Unread events wait, for some minutes of
// play, and never delay the room. After Leave the error is io.EOF; if the room
// ended otherwise, it says why. One goroutine may call Next at a time.
func (r *Room) Next(ctx context.Context) (Event, error) {
	e, err := r.events.Next(ctx)
	if err != nil {
		if cause := r.live.Err(); cause != nil && ctx.Err() == nil {
			err = cause
		}
		return nil, err
	}
	return convert(e), nil
}
