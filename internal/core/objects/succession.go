package objects

import (
	"slices"
	"time"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/internal/core/stateroom"
	"github.com/understudy/understudy/internal/core/wire"
)

const (
	// deadSilence is how long a coordinator that has been replaced goes unheard before
	// its objects pass on. Any other member's wait until the room calls it away.
	deadSilence = 6 * tick
	passAgain   = 10 * tick
)

// succession is the state of a coordinator's search for heirs.
type succession struct {
	coordinator, former wire.Member
	replacedAt          time.Duration
	nextPassAt          time.Duration
}

// passOrphans has a coordinator give all objects whose owners have gone to the engine that holds
// most of the world, and among those to the best-ranked. That is usually its own, which has their newest states.
func (r *Replica) passOrphans() {
	confirmed, log, now := r.peer.State(), r.peer.Node(), r.peer.Now().Ran
	if confirmed.Coordinator != r.coordinator {
		r.coordinator, r.former, r.replacedAt = confirmed.Coordinator, r.coordinator, now
	}
	me := confirmed.Member(r.peer.Self())
	if me == nil || me.ID != r.coordinator || now < r.nextPassAt || !confirmed.Match.Running() {
		return
	}
	isSilent := func(m wire.Member) bool { return log.Member(m).Unheard > deadSilence }
	var silent uint32
	if now-r.replacedAt < failover.VoterSilence && isSilent(r.former) {
		for _, x := range confirmed.Sessions {
			if x.Carrier == r.former && r.directory.Seat(x.Seat).Attending {
				silent |= 1 << x.Seat
			}
		}
	}
	if silent == 0 && !r.directory.HasOrphans() {
		return
	}
	heir := -1
	for _, m := range confirmed.Members {
		for _, x := range confirmed.Sessions {
			seat := r.directory.Seat(x.Seat)
			better := heir < 0 || seat.Holds > r.directory.Seat(heir).Holds
			if x.Carrier == m.ID && seat.Attending && !isSilent(m.ID) && better {
				heir = x.Seat
			}
		}
	}
	if heir >= 0 {
		r.peer.SubmitFor(me.Session, stateroom.Pass(heir, silent))
		r.nextPassAt = now + passAgain
	}
}

// WouldInheritFrom reports whether an engine runs here, and a member's seats own objects.
func (r *Replica) WouldInheritFrom(m wire.Member) bool {
	if r.directory == nil || !slices.ContainsFunc(r.engines, func(e *Engine) bool { return e.seat >= 0 && r.directory.Seat(e.seat).Attending }) {
		return false
	}
	for _, o := range r.byID {
		if r.carries(m, o.Seat) {
			return true
		}
	}
	return false
}
