package live

import (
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

// Subscribe starts a queue of the seat's events. It opens with the roles, and
// with what the seat needs to know of a match under way.
func (s *Seat) Subscribe(kinds Kind) *Subscription {
	r := s.room
	sub := &Subscription{room: r, wake: make(chan struct{}, 1)}
	if !r.read(func(time.Duration) {
		sub.feed = s.seat.Follow(kinds, sub.push)
		r.subscriptions = append(r.subscriptions, sub)
	}) {
		sub.finish()
	}
	return sub
}

func (s *Subscription) push(e Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queue.Push(e)
	s.signal()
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
		if e, ok, finished := s.Poll(); ok {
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

// Poll is Next without the wait. finished says that no event will follow.
func (s *Subscription) Poll() (e Event, ok, finished bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	e, ok = s.queue.Pop()
	return e, ok, !ok && s.finished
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
