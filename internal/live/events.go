package live

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/understudy/understudy/games"
)

// Kind says what an event is. Kinds are bits, so a subscription can name several.
type Kind uint8

// The kinds of event, as the --json events of the same names.
const (
	KindRoles Kind = 1 << iota
	KindFrame
	KindConfirmed
	KindGame
	KindReset
	KindError
	AllKinds = KindError<<1 - 1
)

// An Event is one thing that happened. Its slices are shared: do not change them.
type Event struct {
	Kind Kind
	Tick uint32
	// From is the peer id of a frame's maker.
	From string
	// Hash and Inputs are of a confirmed tick.
	Hash   uint64
	Inputs []Input
	Roles  *Roles
	// Packet is what the game sent the seat.
	Packet
	// Code and Message are of an error.
	Code, Message string
}

// A Packet comes with its description. That of an unknown opcode has only a name.
type Packet struct {
	Op   *games.Op
	Data []byte
}

// An Input is what a player did.
type Input struct {
	Peer   string // the id of the peer that carried it
	Player uint32 // Status.Players has its name
	Seat   int
	Packet
}

// Roles says who does what, by peer id.
type Roles struct {
	Epoch       uint32     `json:"epoch"`
	Coordinator string     `json:"coordinator"`
	Backup      string     `json:"backup"`
	Members     []string   `json:"members"`
	Voters      []string   `json:"voters"`
	Groups      [][]string `json:"groups"`
	Fork        bool       `json:"fork"`
}

func (a *Roles) equal(b *Roles) bool {
	return a.Epoch == b.Epoch && a.Coordinator == b.Coordinator && a.Backup == b.Backup && a.Fork == b.Fork &&
		slices.Equal(a.Members, b.Members) && slices.Equal(a.Voters, b.Voters) && slices.EqualFunc(a.Groups, b.Groups, slices.Equal)
}

// What a subscription holds for a reader that has stalled: some minutes of play.
const (
	maxQueuedEvents = 1 << 15
	maxQueuedBytes  = 16 << 20
)

// A Subscription queues a seat's events, so that a slow reader delays no tick.
type Subscription struct {
	seat  *Seat
	kinds Kind
	// These are guarded by the room's lock.
	place int // the seat number at the last briefing
	match int // the match that was under way at the last tick, or 0

	mu       sync.Mutex
	queue    []Event
	bytes    int
	skipped  int
	finished bool
	wake     chan struct{}
}

func (e *Event) size() int {
	size := len(e.Data)
	for _, in := range e.Inputs {
		size += len(in.Data)
	}
	return size
}

func (s *Subscription) push(e Event) {
	if s.kinds&e.Kind == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.bytes += e.size(); len(s.queue) > 0 && (len(s.queue) >= maxQueuedEvents || s.bytes > maxQueuedBytes); s.skipped++ {
		s.pop()
	}
	s.queue = append(s.queue, e)
	s.signal()
}

func (s *Subscription) pop() Event {
	e := s.queue[0]
	s.queue[0], s.queue = Event{}, s.queue[1:]
	s.bytes -= e.size()
	return e
}

func (s *Subscription) signal() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *Subscription) finish() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.finished = true
	s.signal()
}

// Next blocks for the next event. After the last it returns io.EOF, and the
// room's Err says why. One goroutine may call it at a time.
func (s *Subscription) Next(ctx context.Context) (Event, error) {
	for {
		if e, ok, finished := s.take(); ok {
			return e, nil
		} else if finished {
			return Event{}, io.EOF
		}
		select {
		case <-s.wake:
		case <-ctx.Done():
			return Event{}, ctx.Err()
		}
	}
}

func (s *Subscription) take() (e Event, ok, finished bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.skipped > 0 {
		e = Event{Kind: KindError, Code: "lagged", Message: fmt.Sprintf("%d events were skipped because they were not read in time", s.skipped)}
		s.skipped = 0
		return e, true, false
	}
	if len(s.queue) > 0 {
		return s.pop(), true, false
	}
	return Event{}, false, s.finished
}

// Close ends the subscription.
func (s *Subscription) Close() {
	r := s.seat.room
	r.mu.Lock()
	defer r.mu.Unlock()
	r.subscriptions = slices.DeleteFunc(r.subscriptions, func(other *Subscription) bool { return other == s })
	s.finish()
}
