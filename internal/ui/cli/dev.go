package cli

import (
	"context"
	"errors"

	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/module/workshop"
	"github.com/understudy/understudy/node"
)

// develop has a room play each version of a folder that is saved, until ctx ends.
// A failure goes in the chat, which every screen shows, and the last good version plays on.
func develop(ctx context.Context, folder *workshop.Folder, r *node.Room, choice node.Choice) {
	folder.Watch(ctx, func(err error) {
		if err == nil {
			err = reload(r, choice)
		}
		if err != nil && ctx.Err() == nil {
			_ = r.Chat(plain.Cut(err.Error(), node.MaxChatBytes)) // It fails only if the room has gone.
		}
	})
}

func reload(r *node.Room, choice node.Choice) error {
	_, game, err := r.Node().Catalog().Game(choice.Game)
	if err == nil {
		_, err = r.Node().Catalog().Plan(choice, 0) // The match under way is ended only for one that can start.
	}
	now := r.Summary()
	if err != nil || game.Digest == now.Digest {
		return err
	}
	if now.Playing {
		err = r.End()
	}
	if err = errors.Join(err, r.Choose(choice)); err == nil && r.Status().Me().Seat >= 0 {
		err = r.Ready()
	}
	return err
}
