package live

import (
	"time"

	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/room"
)

// Loading and compiling a module may block, so both run beside the tick.

// findModule readies a stored module, or else has the peer fetch it.
func (r *Room) findModule(game room.GameRef) {
	stored, err := r.node.cfg.Modules.Load(game.Digest)
	r.moduleReadied(err, func() {
		if !stored {
			r.peer.Fetch(game)
		}
	})
}

func (r *Room) addModule(module member.Module) {
	r.moduleReadied(r.node.cfg.Modules.Add(module.Game.Digest, module.Bytes), func() {})
}

func (r *Room) moduleReadied(err error, then func()) {
	if err != nil {
		r.abort(errorf("game", "the room's game cannot be loaded: %v", err))
		return
	}
	r.drive(func(time.Duration) { then() })
}

// noteProgress tells the player how a fetch is going. The lock is held.
func (r *Room) noteProgress() {
	progress := Progress(r.peer.Progress())
	if progress != r.progress && progress.Total > 0 && r.player.OnProgress != nil {
		r.player.OnProgress(progress)
	}
	r.progress = progress
}
