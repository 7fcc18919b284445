package node

import (
	"context"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/regions"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/seat"
)

// A Room is this node's part in one room. It is safe for concurrent use.
//
// Packets and timers are handled on whichever goroutine brings them, under one
// lock, so a report costs no hand-over between goroutines.
type Room struct {
	node   *Node
	id     uint64
	player Player
	// password is setup.Secret of the one that this peer has shown, or "".
	password string
	log      zerolog.Logger
	// marker is nil unless the node keeps bookmarks, and rejoining unless the room is from one.
	marker    *marker
	rejoining *rejoining
	entered   chan struct{} // closed on first being in the room
	done      chan struct{}
	inbox     inbox

	mu      sync.Mutex
	peer    *member.Member
	carrier *seat.Carrier
	foyer   *regions.Foyer
	leaving bool
	// own and visitor are for World and Visitor, and for all that this peer's player does.
	own, visitor *seat.Seat
	journal      Journal
	timer        *time.Timer
	wakeAt       time.Duration
	// fault is set once the game has panicked, while the peer hands over.
	fault *seat.Fault
	ended bool
	err   error

	// queue is what Poll and Next read.
	queue         *Subscription
	subscriptions []*Subscription
	sessions      []*Session
	learnt        map[string]bool // keys whose addresses the transport keeps for us
	forgotAt      time.Duration

	timeQuery
}

func newRoom(n *Node, id uint64, player Player, password string) *Room {
	r := &Room{
		marker: n.newMarker(id, password), node: n, id: id, player: player, password: password, entered: make(chan struct{}), done: make(chan struct{}),
		log:     n.cfg.Log.With().Str("component", "room").Uint16("room", room.Tag(id)).Logger(),
		journal: noJournal{}, learnt: map[string]bool{},
	}
	r.queue = r.newSubscription()
	return r
}

// ID tells the room from every other.
func (r *Room) ID() uint64 { return r.id }

// Node returns the node that holds the room.
func (r *Room) Node() *Node { return r.node }

// Done is closed when this peer is no longer in the room.
func (r *Room) Done() <-chan struct{} { return r.done }

// Err returns why the room ended here, or nil if it has not or was left.
func (r *Room) Err() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.err
}

// Leave blocks until this peer has handed over its roles and is out.
func (r *Room) Leave() {
	r.drive(func(local time.Duration) {
		if r.foyer.Leave(local); r.foyer.Left() || r.fault != nil {
			r.leaveRoom(local)
		}
	})
	<-r.done
}

func (r *Room) leaveRoom(local time.Duration) {
	if state := r.peer.State(); state != nil && r.fault == nil {
		r.journal.Leaving(state)
	}
	r.leaving = true
	r.peer.Leave(local)
}

// Entered reports whether the peer has got into the room, rather than still asking.
func (r *Room) Entered() bool {
	select {
	case <-r.entered:
		return true
	default:
		return false
	}
}

func (r *Room) noteEntry() {
	if !r.carrier.Entered() || r.Entered() {
		return
	}
	kinds := AllKinds &^ KindFrame
	if r.node.cfg.Frames {
		kinds = AllKinds
	}
	if r.node.cfg.NoQueue {
		kinds = 0
	}
	r.queue.follow(kinds)
	close(r.entered)
}

// Await blocks until done holds, which it tests after each confirmed tick.
func (r *Room) Await(ctx context.Context, done func() bool) error {
	ticks := r.Subscribe(KindConfirmed)
	defer ticks.Close()
	for !done() {
		if _, err := ticks.Next(ctx); err != nil {
			return err
		}
	}
	return nil
}

// read calls look under the lock, if this peer is in the room, and reports
// whether it ran to its end.
func (r *Room) read(look func(local time.Duration)) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.readLocked(look)
}

func (r *Room) readLocked(look func(local time.Duration)) (ok bool) {
	defer r.contain()
	if r.ended || r.fault != nil || !r.carrier.Entered() {
		return false
	}
	look(r.node.local())
	return true
}

// get is read for one value.
func get[T any](r *Room, look func() T) (value T) {
	r.read(func(time.Duration) { value = look() })
	return value
}

// request is drive for an event that may be refused.
func (r *Room) request(event func(local time.Duration) error) error {
	err := errClosed
	r.drive(func(local time.Duration) { err = event(local) })
	return err
}

func (r *Room) receive(from string, packet []byte) {
	if r.rejoining != nil && !r.Entered() {
		r.receiveWhileRejoining(from, packet)
	}
	r.drive(func(local time.Duration) {
		if !r.foyer.Receive(local, from, packet) {
			r.peer.Receive(local, from, packet)
		}
	})
}

func (r *Room) onTimer() { r.drive(func(time.Duration) { r.wakeAt = 0 }) }

// drive gives the peer an event and the time, and carries out what it asks.
func (r *Room) drive(event func(local time.Duration)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.contain()
	if r.ended {
		return
	}
	local := r.node.local()
	event(local)
	wait := r.peer.Advance(local)
	wait = min(wait, r.advanceWorld(local))
	r.carrier.Advance(local)
	r.noteEntry()
	r.flush()
	if r.ended {
		return
	}
	if thoughts := r.peer.Thoughts(); len(thoughts) > 0 {
		go r.think(thoughts)
	}
	r.wakeSessions(local)
	r.forgetStrangers(local)
	if at := local + wait; r.wakeAt == 0 || at < r.wakeAt {
		r.wakeAt = at
		r.timer.Reset(at - r.node.local())
	}
}

// contain ends the room, and not the process, when a game panics or traps.
func (r *Room) contain() {
	if recovered := recover(); recovered != nil {
		r.withdraw(seat.NewFault(recovered))
	}
}

// withdraw has the peer hand over without the game's help. The lock is held.
func (r *Room) withdraw(fault *seat.Fault) {
	switch {
	case r.ended:
	case r.fault != nil:
		r.end(r.fault) // Even that has failed.
	default:
		r.log.Info().Bytes("stack", fault.Stack).Msg("the game failed")
		r.fault = fault
		r.peer.Withdraw(r.node.local())
		r.timer.Reset(0)
	}
}

func (r *Room) abort(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.end(err)
}

func (r *Room) think(thoughts []member.Thought) {
	defer func() {
		if recovered := recover(); recovered != nil {
			fault := seat.NewFault(recovered)
			r.drive(func(time.Duration) { r.withdraw(fault) })
		}
	}()
	for i := range thoughts {
		thoughts[i].Think()
	}
	r.drive(func(local time.Duration) {
		for _, t := range thoughts {
			r.peer.Act(local, t)
		}
	})
}

func (r *Room) flush() {
	out := r.peer.Output()
	for _, c := range out.Contacts {
		(*driver)(r).Learn(c)
	}
	r.node.sendAll(out.Packets)
	for _, a := range out.Arrivals {
		if onTick := r.node.cfg.Hooks.OnTick; onTick != nil && a.From == r.peer.Self() {
			onTick(r.peer.RoomTime(r.node.local()) - a.Tick.Due())
		}
	}
	if out.TimeFrom != "" {
		r.queryTime(out.TimeFrom)
	}
	if out.Needs.Digest != "" {
		go r.findModule(out.Needs)
	}
	if out.Fetched.Bytes != nil {
		go r.addModule(out.Fetched)
	}
	for _, e := range out.Events {
		r.onEvent(e)
	}
	r.peer.Done()
}

func (r *Room) onEvent(e member.Event) {
	switch e.Kind {
	case member.Desync:
		r.log.Warn().Uint32("tick", uint32(e.Tick)).Msg("desync")
		go r.saveState(e.Tick, "ours", e.State)
	case member.Healed:
		go r.saveState(e.Tick, "coordinator", e.State)
	case member.Failed:
		r.end(&member.Error{Code: e.Code, Message: e.Message})
	case member.Left:
		r.end(nil)
	}
}

// forgetStrangers lets the transport drop, once a second, the keys that the peer has no more use for.
func (r *Room) forgetStrangers(local time.Duration) {
	state := r.peer.State()
	if local-r.forgotAt < time.Second || state == nil {
		return
	}
	r.forgotAt = local
	r.markWorld()
	for key := range r.learnt {
		if world := r.foyer.Peer(); state.MemberByKey(key) == nil && !r.peer.Knows(key) && (world == nil || !world.Knows(key)) {
			delete(r.learnt, key)
			r.node.use(key, -1)
		}
	}
}

// end runs once, with the lock held.
func (r *Room) end(err error) {
	if r.ended {
		return
	}
	r.ended, r.err = true, err
	if r.fault != nil {
		r.err = r.fault
	}
	if r.timer != nil {
		r.timer.Stop()
	}
	for _, s := range r.subscriptions {
		s.finish()
	}
	r.queue.finish()
	for _, s := range r.sessions {
		signal(s.wake)
	}
	r.subscriptions, r.sessions = nil, nil
	for key := range r.learnt {
		r.node.use(key, -1)
	}
	r.node.mu.Lock()
	delete(r.node.rooms, room.Tag(r.id))
	forget := r.forgetsBookmark()
	r.node.mu.Unlock()
	go func() {
		if forget {
			r.marker.set(nil)
		}
		if r.marker != nil {
			r.marker.write()
		}
		r.journal.Close()
		close(r.done)
	}()
}
