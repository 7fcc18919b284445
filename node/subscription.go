package node

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/understudy/understudy/internal/core/seat"
)

// A Subscription queues a seat's events, so that a slow reader delays no tick.
type Subscription struct {
	room *Room
	feed *seat.Feed // nil if the room had ended
	wake chan struct{}

	mu       sync.Mutex
	queue    seat.Queue
	finished bool
}

// Poll is Next for a game loop: it never blocks, and returns nil and no error
// when no event is waiting.
func (r *Room) Poll() (Event, error) { return r.queue.Poll() }

// Next blocks for the next event. Unread events wait, for some minutes of
// play, and never delay the room. After Leave the error is io.EOF; if the room
// ended otherwise, it says why. One goroutine may call Next at a time.
func (r *Room) Next(ctx context.Context) (Event, error) { return r.queue.Next(ctx) }

// Subscribe starts another queue of events, for a second reader. It opens with
// the roles, and with what the player needs to know of a match under way.
func (r *Room) Subscribe(kinds Kind) *Subscription {
	s := r.newSubscription()
	if !r.read(func(time.Duration) { s.follow(kinds) }) {
		s.finish()
	}
	return s
}

func (r *Room) newSubscription() *Subscription {
	return &Subscription{room: r, wake: make(chan struct{}, 1)}
}

// follow needs the room's lock.
func (s *Subscription) follow(kinds Kind) {
	s.feed = s.room.own.Follow(kinds, s.push)
	s.room.subscriptions = append(s.room.subscriptions, s)
}

func (s *Subscription) push(e Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queue.Push(e)
	signal(s.wake)
}

func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

func (s *Subscription) finish() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.finished = true
	signal(s.wake)
}

// Next is Room.Next for this queue.
func (s *Subscription) Next(ctx context.Context) (Event, error) {
	for {
		if e, err := s.Poll(); e != nil || err != nil {
			return e, err
		}
		select {
		case <-s.wake:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Poll is Room.Poll for this queue.
func (s *Subscription) Poll() (Event, error) {
	s.mu.Lock()
	e, finished := s.queue.Pop(), s.finished
	s.mu.Unlock()
	if e == nil && finished {
		return nil, cmp.Or(s.room.Err(), io.EOF)
	}
	return e, nil
}

// Close ends the subscription.
func (s *Subscription) Close() {
	r := s.room
	r.mu.Lock()
	defer r.mu.Unlock()
	r.subscriptions = slices.DeleteFunc(r.subscriptions, func(other *Subscription) bool { return other == s })
	if s.feed != nil {
		s.feed.Close()
	}
	s.finish()
}
