package live

import "github.com/understudy/understudy/internal/core/peer"

// Warn shows this peer's user an error event.
func (r *Room) Warn(code, message string) {
	r.Inspect(func(p *peer.Peer) {
		r.publishProblem(peer.Event{Tick: p.State().Tick, Code: code, Message: message})
	})
}
