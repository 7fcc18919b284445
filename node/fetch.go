package node

import (
	"time"

	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/room"
)

// Loading and compiling a module may block, so both run beside the tick.

// findModule readies a stored module, or else has the peer fetch it.
func (r *Room) findModule(game room.GameRef) {
	stored, err := r.node.catalog.Modules.Load(game.Digest)
	r.moduleReadied(err, func() {
		if !stored {
			r.peer.Fetch(game)
		}
	})
}

func (r *Room) addModule(module member.Module) {
	r.moduleReadied(r.node.catalog.Modules.Add(module.Game.Digest, module.Bytes), func() {})
}

func (r *Room) moduleReadied(err error, then func()) {
	if err != nil {
		r.abort(errorf("game", "the room's game cannot be loaded: %v", err))
		return
	}
	r.drive(func(time.Duration) { then() })
}
