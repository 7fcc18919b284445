package objects

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/stateroom"
)

// Patience is how long an engine may make no call before it counts as gone.
const Patience = 2 * time.Second

// An Error is a refusal with a code that programs can test.
type Error = room.Error

func errorf(code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// An Engine is one seat's view of the objects. What it writes shows to it at
// once, and leaves with the next tick's changes.
type Engine struct {
	replica *Replica
	session func() *room.Session
	seat    int
	idle    bool
	// calledAt is when it last showed life, and wroteAt when it last asked for a change.
	calledAt, wroteAt time.Duration
	// burstAt is when the latest run of changes began. They all bear burstStamp.
	burstAt    time.Duration
	burstStamp int64

	drafts
	commands
	unread
}

// Engine returns a new one, for a session that may come and go.
func (r *Replica) Engine(session func() *room.Session) *Engine {
	e := &Engine{replica: r, session: session, seat: games.Watcher, calledAt: r.peer.Now().Ran}
	e.draftByID, e.known = map[string]*draft{}, map[string]*knowledge{}
	r.engines = append(r.engines, e)
	e.Reread()
	return e
}

// Close ends the engine. Its objects pass on when the room finds its seat away.
func (e *Engine) Close() {
	e.replica.engines = slices.DeleteFunc(e.replica.engines, func(other *Engine) bool { return other == e })
}

// SetIdle has the seat's objects pass to others, and it inherit none, though it goes on reading.
// It never fails, and returns an error only to be like the other calls.
func (e *Engine) SetIdle(idle bool) error {
	e.idle = idle
	e.pulse()
	return nil
}

// pulse notes a sign of life.
func (e *Engine) pulse() {
	e.calledAt = e.replica.peer.Now().Ran
	e.reviewAttendance()
}

// mayWrite returns why the seat cannot ask for a change now, if it cannot.
func (e *Engine) mayWrite() error {
	e.pulse()
	confirmed := e.replica.peer.State()
	switch {
	case !confirmed.HasObjects():
		return errorf("game", "only a state room has objects, and this one plays %s", plain.Text(confirmed.Game.Name))
	case confirmed.Match.Over && confirmed.Played > 0:
		return errorf("refused", "the match is over; send READY to start another")
	case e.seat < 0:
		return errorf("lost_seat", "only a player with a seat can change objects or send messages")
	}
	return nil
}

// mayChange is mayWrite for an object that must be this seat's.
func (e *Engine) mayChange(id string) error {
	if err := e.mayWrite(); err != nil {
		return err
	}
	switch owner, exists := e.ownerOf(id); {
	case !exists:
		return errNoObject(id)
	case owner != e.seat:
		return errorf("not_owner", "object %q belongs to seat %d; take it first", id, owner)
	}
	return nil
}

func errNoObject(id string) error {
	return errorf("no_object", "there is no object %q", plain.Cut(id, stateroom.MaxIDBytes))
}

// Set changes an object of this seat's, or spawns it if there is none.
func (e *Engine) Set(id string, data []byte) error {
	if err := e.mayWrite(); err != nil {
		return err
	}
	r := e.replica
	before, _ := e.view(id)
	_, exists := e.ownerOf(id)
	switch {
	case len(data) > MaxObjectBytes:
		return errorf("too_large", "an object of %d bytes is over the limit of %d", len(data), MaxObjectBytes)
	case len(data) > len(before.Data) && r.bytes+e.growth+len(data)-len(before.Data) > MaxWorldBytes:
		return errorf("too_large", "the objects would have over %d bytes in all, which is the limit", MaxWorldBytes)
	case exists:
		if err := e.mayChange(id); err != nil {
			return err
		}
		if err := e.tellSize(id, len(data)); err != nil {
			return err
		}
	case !stateroom.ValidID(id):
		return errorf("too_large", "an object's id must be text of 1 to %d bytes, with no control character", stateroom.MaxIDBytes)
	case len(r.byID)+e.spawning >= stateroom.MaxObjects:
		return errorf("full", "the room has %d objects, which is the limit", stateroom.MaxObjects)
	default:
		if err := e.mayEnqueue(); err != nil {
			return err
		}
		e.spawn(id, len(data))
		e.knowledgeOf(id).owned = true // It need not be told.
	}
	e.write(id, append([]byte{}, data...), len(data)-len(before.Data))
	return nil
}

// Remove ends an object of this seat's.
func (e *Engine) Remove(id string) error {
	err := cmp.Or(e.mayChange(id), e.mayEnqueue())
	if err == nil {
		e.part(stateroom.Command{Verb: stateroom.Remove, ID: id})
	}
	return err
}

// Give passes an object of this seat's, as it is now, to another seat.
func (e *Engine) Give(id string, seat int) error {
	if err := cmp.Or(e.mayChange(id), e.mayEnqueue()); err != nil || seat == e.seat {
		return err
	}
	if directory := e.replica.directory; directory == nil || !directory.Seat(seat).Attending {
		return errorf("refused", "seat %d cannot be given an object: no engine runs there", seat)
	}
	e.part(stateroom.Command{Verb: stateroom.Give, ID: id, Seat: seat, Number: e.newestStamp(id)})
	return nil
}

// Take asks for an object. It is then gained, or denied if another asked first.
func (e *Engine) Take(id string) error {
	if err := e.mayWrite(); err != nil {
		return err
	}
	o := e.replica.byID[id]
	switch owner, exists := e.ownerOf(id); {
	case exists && owner == e.seat:
	case !exists || o == nil:
		return errNoObject(id)
	default:
		return e.askOnce(stateroom.Command{Verb: stateroom.Take, ID: id, Number: int64(o.Grant)}, false)
	}
	return nil
}

// SetPriority sets how many times as often as the least an object is sent, when not all fit.
func (e *Engine) SetPriority(id string, priority int) error {
	if err := e.mayChange(id); err != nil {
		return err
	}
	if priority < 1 || priority > stateroom.MaxPriority {
		return errorf("option", "a priority must be from 1 to %d", stateroom.MaxPriority)
	}
	now, _ := e.view(id)
	return e.askOnce(stateroom.Command{Verb: stateroom.Prioritise, ID: id, Number: int64(priority)}, now.Priority == priority)
}

// Finish ends the match. Of several seats that do, the first counts.
func (e *Engine) Finish(scores []int) error {
	c, err := stateroom.Finishing(scores)
	if err != nil {
		return errorf("too_large", "%v", err)
	}
	if err := e.mayWrite(); err != nil || !e.replica.peer.State().Match.Running() {
		return err // It must not wait for the next match.
	}
	return e.askOnce(c, false)
}

// Tell sends a message to a seat, or to games.Everyone.
func (e *Engine) Tell(seat int, data []byte) error {
	switch err := cmp.Or(e.mayWrite(), e.mayEnqueue()); {
	case err != nil:
		return err
	case len(data) > stateroom.MaxMessageBytes:
		return errorf("too_large", "a message of %d bytes is over the limit of %d", len(data), stateroom.MaxMessageBytes)
	case seat != games.Everyone && (seat < 0 || e.replica.sessionAt(seat) == nil):
		return errorf("refused", "nobody has seat %d", seat)
	}
	e.enqueue(stateroom.Command{Verb: stateroom.Tell, Seat: seat, Data: bytes.Clone(data)})
	return nil
}

const (
	// An engine makes a frame's changes one call at a time. They leave together
	// once it has been quiet for a moment, or has gone on for longestBurst.
	quietTime    = time.Millisecond
	longestBurst = 8 * time.Millisecond
)

// advance sends what is due, and returns how long until more is.
func (e *Engine) advance() time.Duration {
	e.reviewAttendance()
	if e.replica.directory == nil {
		return tick
	}
	now := e.replica.peer.Now().Ran
	if rest := min(e.wroteAt+quietTime, e.burstAt+longestBurst) - now; rest > 0 {
		return rest
	}
	e.sendCommands()
	e.adopt()
	return e.publishOnceATick()
}

func (e *Engine) noteWrite() {
	now := e.replica.peer.Now().Ran
	if now-e.wroteAt >= quietTime || now-e.burstAt > 2*longestBurst || e.burstStamp == 0 {
		e.burstAt, e.burstStamp = now, e.replica.stamp()
	}
	e.wroteAt = now
}

// restart follows the replica's. What was meant for a match that has ended is dropped.
func (e *Engine) restart(matchEnded bool) {
	if matchEnded {
		e.dropRequests()
	}
	e.startAfresh()
}

func (e *Engine) dropRequests() {
	for _, d := range e.draftList {
		e.touch(d.id)
	}
	e.drafts, e.commands = drafts{draftByID: map[string]*draft{}}, commands{}
}
