package member

import (
	"time"

	"github.com/understudy/understudy/failover"
)

const (
	// slowGraces is how many graces a member waits for a majority that it hears, but that may not hear it.
	slowGraces = 4
	// hostSilence is how long, besides a round trip, the other of two waits before it takes over the host's live objects.
	hostSilence = 6 * tick
	// turnTime is how long it leaves a fork to a better-ranked survivor.
	turnTime = 2 * time.Second
	// dozeAfter is a stall that no election explains.
	dozeAfter = 900 * time.Millisecond
	// nativeSilence is longer than the pings between two members are apart.
	nativeSilence = 3 * time.Second
	// dozeSlowing is how many times slower room time runs in a doze, so that few
	// ticks are owed on waking. It cannot stop, since members report once a tick.
	dozeSlowing = 10
	// returnPatience is how long one who comes back waits for the others to wake too. A newcomer does not wait.
	returnPatience = 3 * time.Second
	// mendTime is how long a browser that has been frozen may need to make its links again.
	mendTime = 20 * time.Second
)

// A stall is how a room that confirms nothing looks to one member.
type stall struct {
	lasted, grace time.Duration
	// outOfSpares: screens have stopped. hopeless: too many voters have gone for good to elect.
	outOfSpares, hopeless bool
	hearsMajority         bool
	// soleHeir: the host of two is silent, and its live objects stand still until this member owns them.
	soleHeir     bool
	bestSurvivor bool
	// onlyAsleep: no match is on, all who are missing may just be locked phones, and nobody awake is ready to play.
	onlyAsleep bool
}

// patience decides whether a stalled member waits, dozes or forks. To doze is to wait with a slow clock.
type patience struct {
	dozing  bool
	dozedAt time.Duration
	// knockedAt is when someone last asked to join, and goOnAt when that is to end a doze.
	knockedAt, goOnAt time.Duration
	// mendedAt is when this member, if it has been frozen, will have had mendTime.
	mendedAt time.Duration
}

func (w *patience) noteThaw(now time.Duration) { w.mendedAt = now + mendTime }

func (w *patience) noteKnock(now time.Duration, returning bool) {
	if !returning {
		w.goOnAt = now
	} else if !w.knocking(now) {
		w.goOnAt = now + returnPatience
	}
	w.knockedAt = now
}

func (w *patience) knocking(now time.Duration) bool {
	return w.knockedAt != 0 && now-w.knockedAt < failover.VoterSilence
}

// isOver reports whether to fork now. Ask about once a tick, since it also starts and ends a doze.
func (w *patience) isOver(now time.Duration, s stall) bool {
	awaited := w.knocking(now) && now >= w.goOnAt
	if w.dozing = s.onlyAsleep && s.lasted > dozeAfter && !awaited; w.dozing {
		w.dozedAt = now
	}
	// A phone that has just woken hears nobody, though they are all there.
	if w.dozing || now < w.mendedAt {
		return false
	}
	// Once screens have stopped, the last of the grace is not waited for.
	graceIsOver := s.lasted >= s.grace || s.outOfSpares && s.lasted >= s.grace-time.Second/2
	// A majority that is alive on a bad network will get through in the end.
	// One that has just woken has had no time to, however long the room dozed.
	justWoken := w.dozedAt != 0 && now-w.dozedAt < slowGraces*s.grace
	onlySlow := s.hearsMajority && (s.lasted < slowGraces*s.grace || justWoken)
	myTurn := s.bestSurvivor || s.lasted >= s.grace+turnTime && now-w.dozedAt > turnTime
	return myTurn && (graceIsOver && !onlySlow || s.hopeless) || s.soleHeir
}
