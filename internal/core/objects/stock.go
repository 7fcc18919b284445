package objects

import (
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/stateroom"
)

const (
	// overdueAfter is how long a new object's first state may take before this peer counts as lacking it.
	overdueAfter = time.Second
	stockEvery   = 5 * tick
)

// stock is how much of the world a replica holds.
type stock struct {
	// firstNew is the first handle that was spawned after this peer loaded the room.
	firstNew  uint32
	countedAt time.Duration
	// tenths is stateroom.WholeWorld only while nothing is overdue.
	tenths   int
	wasWhole bool
}

func (r *Replica) takeStock() {
	now, overdue := r.peer.Now().Ran, 0
	if r.awaited > 0 {
		if r.countedAt != 0 && now-r.countedAt < stockEvery {
			return
		}
		for _, o := range r.byID {
			if o.awaited() && (o.Handle < r.firstNew || now-o.listedAt > overdueAfter) {
				overdue++
			}
		}
	}
	all := max(len(r.byID), 1)
	r.countedAt, r.tenths, r.wasWhole = now, stateroom.WholeWorld*(all-overdue)/all, r.wasWhole || overdue == 0
}

// doubt keeps an object with no state from being given up while someone who may have one cannot send it.
type doubt struct {
	// stalledAt is when this peer was last out of touch, and doubtAt when any member was.
	stalledAt, doubtAt time.Duration
}

func (r *Replica) noteDoubt() {
	now := r.peer.Now().Ran
	if r.peer.Node().Status().Stalled > time.Second {
		r.stalledAt = now
	}
	unsound := func(m *room.Member) bool { return m.Leaving == room.Staying && (m.Away || m.StalledUntil != 0) }
	if r.stalledAt == now || slices.ContainsFunc(r.peer.State().Members, unsound) {
		r.doubtAt = now
	}
}
