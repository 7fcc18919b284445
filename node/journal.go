package node

import (
	"time"

	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/objects"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// A Journal is called on the tick, so it must not block.
type Journal interface {
	member.Listener
	// Leaving comes before this peer gives up its seats of its own accord.
	Leaving(*room.State)
	// Close is called once, off the tick, when the room has ended here.
	Close()
}

type noJournal struct{}

func (noJournal) Loaded(*room.State)                              {}
func (noJournal) Applied(*room.State, *wire.Frame, *room.Applied) {}
func (noJournal) Leaving(*room.State)                             {}
func (noJournal) Close()                                          {}

// Key returns this peer's.
func (r *Room) Key() string { return r.node.endpoint().Key() }

// Objects returns the live objects, and whether all have arrived. Only a Journal may call it, on the tick.
func (r *Room) Objects() ([]objects.Saved, bool) { return r.peer.Objects().Saved() }

// ReportEnded tells the room that the match which it has resumed had ended before.
func (r *Room) ReportEnded(match uint64, outcome string) {
	r.drive(func(local time.Duration) {
		_ = r.peer.Submit(local, room.EndedBeforeInput(match, outcome)) // It fails only if this peer has left.
	})
}
