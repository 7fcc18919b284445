// Package objects carries the bytes of a state room's live objects. The latest
// wins, outside the log. An owner sends its changes to the coordinator and the
// backup, the two hubs, and both pass them on; so the death of either delays nothing.
// Package stateroom says which objects exist and who owns them.
//
// It is pure. A [Replica] is one peer's copy of all the objects, and an [Engine]
// is what one seat reads and writes through.
package objects

import (
	"maps"
	"slices"
	"time"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/stateroom"
	"github.com/understudy/understudy/internal/core/uplink"
	"github.com/understudy/understudy/internal/core/wire"
)

// Limits on the objects' bytes.
const (
	MaxObjectBytes = stateroom.MaxObjectBytes
	MaxWorldBytes  = stateroom.MaxWorldBytes
)

const tick = wire.TickPeriod

// A Peer is what a Replica runs in.
type Peer interface {
	State() *room.State
	Self() wire.Member
	Node() *failover.Node
	Now() failover.Now
	// SubmitFor puts a session's packet in the log, and reports whether it could.
	SubmitFor(room.SessionID, games.Packet) bool
	// Backlogged reports whether an input has missed its tick.
	Backlogged() bool
	// Warn tells a session that something which it asked for has not happened.
	Warn(session room.SessionID, code, message string)
	// UplinkWait returns how long until the uplink has room for objects.
	UplinkWait() time.Duration
	SendObjects(to wire.Member, class uplink.Class, body []byte)
}

// An object is its entry, and the newest state that has come.
type object struct {
	stateroom.Entry
	state
	listedAt time.Duration
	// nextGrant, unless 0, is that of a waiting patch that needs the present state, so no earlier grant may replace it.
	nextGrant uint32
	removed   bool
}

func (o *object) awaited() bool { return !o.held() && !o.Blank }

// A Replica holds a peer's copy of the objects, and keeps the others' up to date.
type Replica struct {
	peer      Peer
	directory *stateroom.Directory // nil unless a state room's match is under way
	setting   setting
	// life counts this replica's fresh starts, so that others know when it has forgotten what they sent.
	life uint32

	byID     map[string]*object
	byHandle map[uint32]*object
	awaited  int // objects whose first state should be on its way
	bytes    int
	stock
	doubt
	// fillingAt is when something last came for an object that had no state.
	fillingAt time.Duration

	engines []*Engine
	routes
	succession
}

// A setting is all that handles, grants and links are relative to.
type setting struct {
	match  uint64
	branch uint32
	self   wire.Member
}

// NewReplica returns one that does nothing until it is told of a state room's match.
func NewReplica(peer Peer) *Replica {
	return &Replica{peer: peer, byID: map[string]*object{}, byHandle: map[uint32]*object{}}
}

// Follow catches up with the confirmed state, after a frame or a snapshot.
// applied is nil for a snapshot.
func (r *Replica) Follow(applied *room.Applied) {
	confirmed, before := r.peer.State(), r.directory
	r.directory = nil
	if timeline := confirmed.Timeline(); timeline != nil && !confirmed.Match.Over {
		if game, ok := timeline.Predicted().(*stateroom.Game); ok {
			r.directory = game.Directory
		}
	}
	if r.directory == nil && before == nil {
		return
	}
	r.rerouted = r.rerouted || applied == nil || applied.Reordered
	switch now := (setting{confirmed.Match.ID, confirmed.Branch, r.peer.Self()}); {
	case now != r.setting || r.directory == nil:
		r.restart(now, before != nil)
	case applied == nil:
		r.reconcileAll()
	case applied.Stepped:
		for _, id := range r.directory.Touched {
			r.reconcile(id)
		}
		for _, e := range r.engines {
			e.hear(&r.directory.Report)
		}
	}
	for _, e := range r.engines {
		e.settle()
	}
	for _, l := range r.links {
		r.retryInbox(l)
	}
}

// restart forgets all that was relative to the last setting. Within one match the
// states stay on show, under no grant, until their owners send them again.
func (r *Replica) restart(now setting, hadMatch bool) {
	sameMatch := now.match == r.setting.match && r.directory != nil
	r.setting, r.life, r.routes = now, r.life+1, routes{rerouted: true}
	clear(r.byHandle)
	for _, id := range slices.Sorted(maps.Keys(r.byID)) {
		o := r.byID[id]
		if !sameMatch || r.directory.Find(id) == nil {
			r.remove(o)
			continue
		}
		r.count(o, -1)
		o.Entry, o.written = *r.directory.Find(id), false
		o.grant, o.nextGrant, o.heirOf = 0, 0, version{}
		r.count(o, +1)
	}
	for _, e := range r.engines {
		e.restart(hadMatch && !sameMatch)
	}
	if r.directory != nil {
		r.reconcileAll()
	}
}

func (r *Replica) reconcileAll() {
	for _, id := range slices.Sorted(maps.Keys(r.byID)) {
		if r.directory.Find(id) == nil {
			r.remove(r.byID[id])
		}
	}
	for _, id := range r.directory.IDs() {
		r.reconcile(id)
	}
	r.stock = stock{firstNew: r.directory.LastHandle() + 1}
	r.takeStock()
}

// reconcile brings one object into line with its entry.
func (r *Replica) reconcile(id string) {
	o, entry := r.byID[id], r.directory.Find(id)
	if o != nil && (entry == nil || entry.Handle != o.Handle) {
		r.remove(o)
		o = nil
	}
	if entry == nil {
		return
	}
	if o == nil {
		o = &object{listedAt: r.peer.Now().Ran}
	} else {
		r.count(o, -1)
	}
	o.Entry, r.byID[id], r.byHandle[entry.Handle] = *entry, o, o
	r.count(o, +1)
	r.changed(o)
}

func (r *Replica) remove(o *object) {
	r.count(o, -1)
	o.removed = true
	delete(r.byID, o.ID)
	delete(r.byHandle, o.Handle)
	for _, l := range r.links {
		delete(l.flows, o)
	}
	for _, e := range r.engines {
		e.notice(o)
	}
}

// update changes an object's state, and passes it on.
func (r *Replica) update(o *object, change func(*state)) {
	r.count(o, -1)
	change(&o.state)
	r.count(o, +1)
	r.changed(o)
}

func (r *Replica) count(o *object, sign int) {
	r.bytes += sign * len(o.data)
	if o.awaited() {
		r.awaited += sign
	}
}

func (r *Replica) changed(o *object) {
	for _, l := range r.links {
		r.offer(l, o)
	}
	for _, e := range r.engines {
		e.notice(o)
	}
}

// Advance does what is due, and returns how long the peer may wait.
func (r *Replica) Advance() time.Duration {
	wait := tick
	for _, e := range r.engines {
		wait = min(wait, e.advance())
	}
	if r.directory == nil {
		return wait
	}
	r.route()
	r.passOrphans()
	r.takeStock()
	r.noteDoubt()
	return min(wait, r.send())
}

// stamp returns the room time as states are dated: in milliseconds, from 1.
func (r *Replica) stamp() int64 { return int64(r.peer.Now().Room/time.Millisecond) + 1 }

// sessionAt returns who has a seat, or nil.
func (r *Replica) sessionAt(seat int) *room.Session {
	for _, x := range r.peer.State().Sessions {
		if x.Seat == seat {
			return x
		}
	}
	return nil
}

func (r *Replica) carries(m wire.Member, seat int) bool {
	x := r.sessionAt(seat)
	return x != nil && x.Carrier == m
}
