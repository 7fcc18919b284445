package node

import (
	"context"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/live"
)

// A Room is a node's part in one room. It is safe for concurrent use.
type Room struct {
	live   *live.Room
	events *live.Subscription
}

func wrap(r *live.Room, err error) (*Room, error) {
	if err != nil {
		return nil, err
	}
	wrapped := &Room{live: r, events: r.Subscribe(live.AllKinds &^ live.KindFrame)}
	if status := r.Status(); status.Game == StateGame && !status.Playing {
		_ = wrapped.Ready() // If the room has ended already, Next says why.
	}
	return wrapped, nil
}

// Send submits one of the game's packets. It never blocks. The packet is
// confirmed exactly once and in order, or a Problem says that it was dropped.
func (r *Room) Send(packet games.Packet) error { return r.live.Send(packet) }

// Chat sends a line of at most 500 bytes, as Send does.
func (r *Room) Chat(text string) error { return r.live.Chat(text) }

// Ready asks for the next match to start.
func (r *Room) Ready() error { return r.Send(games.Packet{Op: room.OpReady}) }

// Predicted calls read with the game as a screen should show it: ahead of the
// confirmed state, with this player's pending inputs applied. seat is the
// player's, or games.Watcher. The room's tick waits for read, which must not
// change or keep the game, or call the Room. Before the first match read is
// not called, and the result is false.
func (r *Room) Predicted(read func(game games.Game, seat int)) bool {
	return r.live.Predicted(func(game games.Game, seat int, _ uint32) { read(game, seat) })
}

// Confirmed is Predicted for the state that no failure can undo.
func (r *Room) Confirmed(read func(game games.Game, seat int)) bool {
	return r.live.Confirmed(func(game games.Game, seat int, _ uint32) { read(game, seat) })
}

// Invite returns text with which others can join, even after this peer has left.
func (r *Room) Invite() string { return r.live.Invite() }

// Leave blocks until this peer has handed over its roles and is out.
func (r *Room) Leave() { r.live.Leave() }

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
