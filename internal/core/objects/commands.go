package objects

import (
	"maps"
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/stateroom"
	"github.com/understudy/understudy/internal/core/wire"
)

const (
	// maxCommands lets a whole world be spawned at once, each object with a priority.
	maxCommands = 2 * stateroom.MaxObjects
	// resendAfter is how many ticks a room confirms none of them before they count as dropped.
	resendAfter = 50
)

// commands are what an engine asks of the log. Each is kept until the directory has carried it out.
type commands struct {
	queue []stateroom.Command
	// sent is how many of the queue have ever been sent, and next is the one to send now.
	sent, next int
	done       int // how many have left the queue
	// first is the directory's number for the head of the queue, once numbered.
	first    uint64
	numbered bool
	movedAt  wire.Tick // when one was last carried out, or none was waiting

	// tickBytes have been sent for the tick sentFor.
	sentFor   wire.Tick
	tickBytes int
	// attendedBy counts the commands up to the first Attend since the engine began afresh, or is 0.
	attendedBy int
	// reviewedBy counts them up to the last Attend, Stock or Rest.
	reviewedBy int
	// asked has the number of the latest Take, Resize, MarkBlank and Prioritise of each object, while it waits.
	asked map[question]int64
}

type question struct {
	verb stateroom.Verb
	id   string
}

func (e *Engine) mayEnqueue() error {
	if len(e.queue) >= maxCommands {
		return errorf("rate", "%d spawns, removals, grabs and messages are already waiting to be confirmed", len(e.queue))
	}
	return nil
}

// askOnce enqueues a command unless the same waits, or none does and it is needless. Engines may call on every frame.
func (e *Engine) askOnce(c stateroom.Command, needless bool) error {
	if e.asked == nil {
		e.asked = map[question]int64{}
	}
	if number, waits := e.asked[question{c.Verb, c.ID}]; waits && number == c.Number || !waits && needless {
		return nil
	}
	if err := e.mayEnqueue(); err != nil {
		return err
	}
	e.asked[question{c.Verb, c.ID}] = c.Number
	e.enqueue(c)
	return nil
}

// enqueue returns how many commands there have been, with this one.
func (e *Engine) enqueue(c stateroom.Command) int {
	e.queue = append(e.queue, c)
	e.noteWrite()
	return e.done + len(e.queue)
}

// attended reports whether the grants of this seat's objects are this engine's, and no earlier one's.
func (e *Engine) attended() bool { return e.attendedBy != 0 && e.attendedBy <= e.done }

// startAfresh follows a change of seat, member or branch.
func (e *Engine) startAfresh() {
	e.attendedBy, e.reviewedBy, e.numbered = 0, 0, false
	for _, id := range slices.Sorted(maps.Keys(e.known)) {
		e.touch(id)
	}
}

// reviewAttendance tells the room when the engine has started or stopped.
func (e *Engine) reviewAttendance() {
	r, x, seat := e.replica, e.session(), games.Watcher
	if x != nil && (r.directory != nil || r.awaitsFirstMatch()) {
		seat = x.Seat
	}
	if seat != e.seat {
		if e.seat >= 0 {
			e.publishFirstStates()
			e.dropRequests()
		}
		e.seat = seat
		e.startAfresh()
	}
	if seat < 0 || e.reviewedBy > e.done {
		return
	}
	alive := !e.idle && r.peer.Now().Ran-e.calledAt < Patience
	attending := r.directory != nil && r.directory.Seat(seat).Attending
	switch {
	case e.attendedBy == 0 && (alive || len(e.draftList) > 0):
		e.attendedBy = e.enqueue(stateroom.Command{Verb: stateroom.Attend})
		e.reviewedBy = e.attendedBy
	case alive && !attending && !x.Away:
		e.reviewedBy = e.enqueue(stateroom.Command{Verb: stateroom.Attend})
	case alive && attending && r.directory.Seat(seat).Holds != r.tenths:
		e.reviewedBy = e.enqueue(stateroom.Command{Verb: stateroom.Stock, Number: int64(r.tenths)})
	case !alive && attending:
		e.reviewedBy = e.enqueue(stateroom.Command{Verb: stateroom.Rest})
	}
}

func (r *Replica) awaitsFirstMatch() bool {
	return r.peer.State().Played == 0 && r.peer.State().HasObjects()
}

// settle drops the commands that the confirmed state has carried out.
func (e *Engine) settle() {
	e.reviewAttendance()
	if e.replica.directory == nil || e.seat < 0 {
		return
	}
	first, now := e.replica.directory.Seat(e.seat).Done, e.replica.peer.State().Tick
	switch carriedOut := first - e.first; {
	case carriedOut > uint64(e.sent):
		e.sent, e.next = 0, 0 // Another engine, or another branch, has counted differently.
	case carriedOut > 0:
		count := int(carriedOut)
		for _, c := range e.queue[:count] {
			if e.asked[question{c.Verb, c.ID}] == c.Number {
				delete(e.asked, question{c.Verb, c.ID})
			}
		}
		e.queue = e.queue[count:]
		e.sent, e.next, e.done, e.movedAt = e.sent-count, max(e.next-count, 0), e.done+count, now
		e.resolveDrafts(false)
		e.unpublished = len(e.draftList) > 0
	}
	if !e.numbered || e.next == 0 || now > e.movedAt+resendAfter {
		e.next, e.movedAt = 0, now
	}
	e.first, e.numbered = first, true
}

// sendCommands fills a frame at most, and only while frames have space.
func (e *Engine) sendCommands() {
	peer := e.replica.peer
	if e.next == len(e.queue) || !e.numbered || !peer.State().Match.Running() || peer.Backlogged() {
		return
	}
	if horizon := peer.Node().Status().Horizon; horizon != e.sentFor {
		e.sentFor, e.tickBytes = horizon, 0
	}
	for e.next < len(e.queue) && e.tickBytes <= stateroom.HalfFrame {
		packet, count := stateroom.Batch(e.first+uint64(e.next), e.queue[e.next:])
		if !peer.SubmitFor(e.session().ID, packet) {
			return
		}
		e.next, e.tickBytes = e.next+count, e.tickBytes+len(packet.Data)
		e.sent = max(e.sent, e.next)
	}
}
