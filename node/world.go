package node

import (
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/objects"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/core/stateroom"
)

// Limits on live objects.
const (
	MaxObjects       = stateroom.MaxObjects
	MaxObjectBytes   = objects.MaxObjectBytes
	MaxObjectIDBytes = stateroom.MaxIDBytes
	// MaxWorldBytes is for all the objects of a room together.
	MaxWorldBytes = objects.MaxWorldBytes
	MaxNoteBytes  = stateroom.MaxMessageBytes
	MaxPriority   = stateroom.MaxPriority
	// EnginePatience is how long a World may go without a call before its seat counts as gone.
	EnginePatience = objects.Patience
)

// Everyone, given to World.Tell, is all who are in the room, the sender too.
const Everyone = games.Everyone

// A World is the live objects of a state room, as this player's seat sees them.
// An object is bytes with an id, and one owner who alone may change them.
//
// Call Poll on every frame. When a player dies, leaves or makes no call for
// EnginePatience, one other seat gains all its objects, with their newest states.
// No method blocks, and all are safe for concurrent use.
type World struct {
	room *Room
	seat *seat.Seat
}

// World returns the room's live objects.
func (r *Room) World() *World { return &World{r, r.own} }

// Visitor returns them as a watcher sees them. It has news of its own, so it
// can be polled beside World, and it is no sign that this seat has an engine.
func (r *Room) Visitor() *World { return &World{r, r.visitor} }

func (w *World) use(call func(*objects.Engine) error) error {
	return w.room.inRoom(func(local time.Duration) error { return call(w.seat.World(local)) })
}

type (
	// An Object is one thing in a World. Its bytes are shared: do not change them.
	Object = objects.Object
	// A Note is a message that World.Tell sent.
	Note = objects.Message
	// News is what has happened in a World since the last Poll. The first has every object.
	News = objects.News
)

// Poll returns the news. It fails only once the room has ended here.
func (w *World) Poll() (news News, err error) {
	err = w.use(func(e *objects.Engine) error { news = e.Poll(); return nil })
	return news, err
}

// Get returns an object. ok is false if there is none, or its first state has yet to arrive.
func (w *World) Get(id string) (o Object, ok bool) {
	_ = w.use(func(e *objects.Engine) error { o, ok = e.Get(id); return nil })
	return o, ok
}

// All returns every object, in the order of their ids.
func (w *World) All() (all []Object) {
	_ = w.use(func(e *objects.Engine) error { all = e.All(); return nil })
	return all
}

// Set changes an object of this seat's, or spawns it if there is none. Call it
// as often as you like: the latest is sent once a tick, and only if it differs.
func (w *World) Set(id string, data []byte) error {
	return w.use(func(e *objects.Engine) error { return e.Set(id, data) })
}

// Remove ends an object of this seat's.
func (w *World) Remove(id string) error {
	return w.use(func(e *objects.Engine) error { return e.Remove(id) })
}

// Give passes an object of this seat's, as it is now, to another seat. If that
// one has gone meanwhile, this one gains it back.
func (w *World) Give(id string, seat int) error {
	return w.use(func(e *objects.Engine) error { return e.Give(id, seat) })
}

// Take asks for an object, whoever has it. Of several who ask at about the same
// time, the one who asked first gains it, however far away. The others are denied.
func (w *World) Take(id string) error {
	return w.use(func(e *objects.Engine) error { return e.Take(id) })
}

// SetPriority matters when an uplink cannot carry every change: an object of
// priority 10 is then sent ten times as often as one of 1, the default.
func (w *World) SetPriority(id string, priority int) error {
	return w.use(func(e *objects.Engine) error { return e.SetPriority(id, priority) })
}

// Tell sends a message to a seat or to Everyone, once and in order. It is no secret from the other peers.
func (w *World) Tell(seat int, message []byte) error {
	return w.use(func(e *objects.Engine) error { return e.Tell(seat, message) })
}

// Finish ends the match, with a score for each seat. The highest wins, and with none it is a draw.
// Of several seats that finish, the first counts.
func (w *World) Finish(scores []int) error {
	return w.use(func(e *objects.Engine) error { return e.Finish(scores) })
}

// SetIdle, given true, has this seat's objects pass to another, and it inherit none,
// though it goes on polling. Use it for a menu, or before a long load.
func (w *World) SetIdle(idle bool) error {
	return w.use(func(e *objects.Engine) error { return e.SetIdle(idle) })
}
