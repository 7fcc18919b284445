package member

import (
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// What package seat and the drivers may know of the log. All but Key and
// AddListener need the member to be in the room.

// Key returns this member's own.
func (p *Member) Key() string { return p.cfg.Key }

// AddListener has one more listener told of each change, after those before it.
func (p *Member) AddListener(l Listener) { p.listener = listeners{p.listener, l} }

type listeners []Listener

func (all listeners) Loaded(state *room.State) {
	for _, l := range all {
		l.Loaded(state)
	}
}

func (all listeners) Applied(state *room.State, frame *wire.Frame, applied *room.Applied) {
	for _, l := range all {
		l.Applied(state, frame, applied)
	}
}

// Leading reports whether this member is the coordinator.
func (p *Member) Leading() bool { return p.node.Status().Leading }

// Steady reports whether no election or handover is under way.
func (p *Member) Steady() bool { return p.node.Status().Steady }

// Backup returns the backup, or 0.
func (p *Member) Backup() wire.Member { return p.node.Status().Backup }

// ElectionUnconfirmed reports whether the confirmed state has yet to show the latest election.
func (p *Member) ElectionUnconfirmed() bool {
	log := p.node.Status()
	return log.Epoch != p.state.Epoch || log.Coordinator != p.state.Coordinator
}

// Stalled returns how long nothing has been confirmed.
func (p *Member) Stalled() time.Duration { return p.node.Status().Stalled }

// Lead returns how long before its tick a report leaves.
func (p *Member) Lead() time.Duration { return p.node.Status().Lead }

// Horizon returns the tick in which an input made now takes effect.
func (p *Member) Horizon() wire.Tick { return p.node.Status().Horizon }

// Unconfirmed counts this member's inputs that are not confirmed yet.
func (p *Member) Unconfirmed() int { return len(p.node.Status().Pending) }

// Backlogged reports whether one of them has missed its tick.
func (p *Member) Backlogged() bool {
	pending := p.node.Status().Pending
	return len(pending) > 0 && pending[0].Tick <= p.state.Tick
}

// MoveUnconfirmed reports whether one of them is a move in the game.
func (p *Member) MoveUnconfirmed() bool {
	for _, in := range p.node.Status().Pending {
		if _, packet := room.Split(in.Data); packet.Op >= games.FirstOpcode {
			return true
		}
	}
	return false
}
