package cli

import (
	"context"
	"errors"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/live"
	"github.com/understudy/understudy/internal/module/workshop"
)

// develop has a room play each version of a folder that is saved, until ctx ends.
// A failure goes in the chat, which every screen shows, and the last good version plays on.
func develop(ctx context.Context, folder *workshop.Folder, r *live.Room, choice live.Choice) {
	folder.Watch(ctx, func(err error) {
		if err == nil {
			err = reload(r, choice)
		}
		if err != nil && ctx.Err() == nil {
			_ = r.Send(seat.ChatPacket(plain.Cut(err.Error(), room.MaxChatBytes))) // It fails only if the room has gone.
		}
	})
}

func reload(r *live.Room, choice live.Choice) error {
	plan, err := r.Node().Plan(choice)
	now := r.Summary()
	if err != nil || plan.Game.Digest == now.Digest {
		return err
	}
	if now.Playing {
		err = r.Send(games.Packet{Op: room.OpEnd})
	}
	err = errors.Join(err, r.Send(seat.ChoosePacket(plan)))
	if status := r.Status(); err == nil && status.Me().Seat >= 0 {
		err = r.Send(games.Packet{Op: room.OpReady})
	}
	return err
}
