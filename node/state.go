package node

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/core/stateroom"
	"github.com/understudy/understudy/internal/live"
)

// StateGame, as RoomConfig.Game, opens a room with no game logic, for up to 32
// seats. Nothing need be deterministic: see Room.World.
const StateGame = stateroom.Name

// openingTime bounds the wait for a state room to open, which usually takes two ticks.
const openingTime = 5 * time.Second

// awaitStateRoom waits for a state room's match, which starts by itself, since
// the room would drop what was posted before.
func (r *Room) awaitStateRoom(ctx context.Context) {
	if status := r.Status(); status.Game != StateGame || status.Match > 0 || status.Me().Seat < 0 || r.live.Summary().Digest != "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, openingTime)
	defer cancel()
	// If it fails, Next says why the room ended or a Problem why a message was dropped.
	_ = r.live.Await(ctx, func() bool { return r.live.Summary().Playing })
}

func checkSize(what string, data []byte, limit int) error {
	if len(data) > limit {
		return &live.Error{Code: CodeTooLarge, Message: fmt.Sprintf("%s of %d bytes is over the limit of %d", what, len(data), limit)}
	}
	return nil
}

// Publish sets this seat's state in a state room, of at most 256 bytes. It never
// blocks. Call it as often as you like: the latest is sent, once a tick.
//
// Publish, Share and Post go through the log, whose tick carries 1,000 bytes for
// the whole room. Past that, updates come less often. World has no such limit.
func (r *Room) Publish(state []byte) error {
	err := checkSize("a seat's state", state, stateroom.MaxSeatState)
	if err == nil {
		r.live.Offer(seat.SeatSlot, stateroom.Publish(state))
	}
	return err
}

// Share is Publish for the shared state, of at most 4,096 bytes. It has an
// effect only while this peer is coordinator.
func (r *Room) Share(state []byte) error {
	err := checkSize("the shared state", state, stateroom.MaxShared)
	if err == nil {
		r.live.Offer(seat.SharedSlot, stateroom.Share(state)...)
	}
	return err
}

// Post sends a reliable message of at most 500 bytes from this seat of a state
// room. Every peer gets it once and in order, as a Confirmed input named "POST".
func (r *Room) Post(message []byte) error {
	if err := checkSize("a message", message, stateroom.MaxPost); err != nil {
		return err
	}
	return r.Send(games.Packet{Op: stateroom.OpPost, Data: bytes.Clone(message)})
}

// Latest returns each seat's state, nil for none, and the shared state.
func (r *Room) Latest() (seats [][]byte, shared []byte) {
	r.Predicted(func(game games.Game, _ int) {
		if g, ok := game.(*stateroom.Game); ok {
			seats, shared = g.Latest()
		}
	})
	return seats, shared
}
