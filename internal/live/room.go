package live

import (
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/understudy/understudy/internal/core/peer"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// A Room is this node's part in one room. It is safe for concurrent use.
//
// Packets and timers are handled on whichever goroutine brings them, under one
// lock, so a report costs no hand-over between goroutines.
type Room struct {
	// Seat is this peer's own.
	*Seat
	node    *Node
	id      uint64
	player  Player
	log     zerolog.Logger
	entered chan struct{} // closed on first being in the room
	done    chan struct{}

	mu      sync.Mutex
	peer    *peer.Peer
	journal Journal
	timer   *time.Timer
	wakeAt  time.Duration
	ended   bool
	err     error

	subscriptions []*Subscription
	roles         Roles
	rolesStale    bool
	takeover      Takeover
	guests        map[string]*Seat  // by token hash
	learnt        map[string]bool   // keys whose addresses the transport keeps for us
	peerIDs       map[string]string // by key
	progress      Progress

	offers
	timeQuery
	upkeep
}

func newRoom(n *Node, id uint64, player Player) *Room {
	r := &Room{
		node: n, id: id, player: player, entered: make(chan struct{}), done: make(chan struct{}),
		log:    n.cfg.Log.With().Str("component", "room").Uint16("room", room.Tag(id)).Logger(),
		guests: map[string]*Seat{}, learnt: map[string]bool{},
	}
	r.Seat = &Seat{room: r, kind: room.Player, owner: n.endpoint.Key()}
	return r
}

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

// Leave hands over this peer's roles, and returns once it is out.
func (r *Room) Leave() {
	r.drive(func(local time.Duration) {
		if state := r.peer.State(); state != nil && r.journal != nil {
			r.journal.Leaving(state)
		}
		r.peer.Leave(local)
	})
	<-r.done
}

// Inspect lends out the peer, for reading, if it is in the room. The tick waits
// meanwhile, so be quick and keep nothing.
func (r *Room) Inspect(read func(*peer.Peer)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.contain()
	if !r.ended && r.peer.State() != nil {
		read(r.peer)
	}
}

func (r *Room) receive(from string, packet []byte) {
	r.drive(func(local time.Duration) { r.peer.Receive(local, from, packet) })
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
	r.flush()
	if r.ended {
		return
	}
	if thoughts := r.peer.Thoughts(); len(thoughts) > 0 {
		go r.think(thoughts)
	}
	r.keepUp(local)
	r.sendOffers(local)
	if at := local + wait; r.wakeAt == 0 || at < r.wakeAt {
		r.wakeAt = at
		r.timer.Reset(at - r.node.local())
	}
}

// contain ends the room, and not the process, when a game panics or traps.
func (r *Room) contain() {
	if fault := recover(); fault != nil {
		r.end(r.faultError(fault))
	}
}

func (r *Room) faultError(fault any) error {
	r.log.Debug().Bytes("stack", debug.Stack()).Msg("the game failed")
	return errorf("game", "the game failed, so this peer left the room: %s", plain.Cut(plain.Text(fmt.Sprint(fault)), 300))
}

func (r *Room) abort(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.end(err)
}

func (r *Room) think(thoughts []peer.Thought) {
	defer func() {
		if fault := recover(); fault != nil {
			r.abort(r.faultError(fault))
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
		if !r.learnt[c.Key] {
			r.learnt[c.Key] = true
			r.node.use(c.Key, +1)
		}
		r.node.endpoint.Learn(c.Key, c.Addrs)
	}
	for _, packet := range out.Packets {
		if wire.Kind(packet.Data[0]) == wire.KindJoin {
			r.node.expect(packet.Key)
		}
		r.node.send(packet.Key, packet.Data)
	}
	r.publishArrivals()
	if out.TimeFrom != "" {
		r.queryTime(out.TimeFrom)
	}
	if out.Fetch.Digest != "" {
		go r.node.fetch(r, out.Fetch, out.FetchFrom)
	}
	r.publishEvents()
	r.peer.Done()
}

func (r *Room) setProgress(progress Progress) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.progress = progress; r.player.OnProgress != nil && progress.Total > 0 {
		r.player.OnProgress(progress)
	}
}

// end runs once, with the lock held.
func (r *Room) end(err error) {
	if r.ended {
		return
	}
	r.ended, r.err = true, err
	if r.timer != nil {
		r.timer.Stop()
	}
	for _, s := range r.subscriptions {
		s.finish()
	}
	r.subscriptions = nil
	for key := range r.learnt {
		r.node.use(key, -1)
	}
	r.node.mu.Lock()
	delete(r.node.rooms, room.Tag(r.id))
	r.node.mu.Unlock()
	go func() {
		if r.journal != nil {
			r.journal.Close()
		}
		close(r.done)
	}()
}
