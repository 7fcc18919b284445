package memnet

import (
	"slices"
	"sort"
	"sync"
	"time"
)

const maxQueued = 16384

type arrival struct {
	due  time.Time
	from string
	data []byte
}

// An inbox has the packets on their way to one port. As with a socket, it has one reader.
type inbox struct {
	changed chan struct{}

	mu             sync.Mutex
	queue          []arrival // by due time, and then as sent
	paused, closed bool
}

func newInbox() *inbox { return &inbox{changed: make(chan struct{}, 1)} }

func (in *inbox) change(update func()) {
	in.mu.Lock()
	defer in.mu.Unlock()
	update()
	select {
	case in.changed <- struct{}{}:
	default:
	}
}

func (in *inbox) add(a arrival) {
	in.change(func() {
		if len(in.queue) < maxQueued {
			at := sort.Search(len(in.queue), func(i int) bool { return in.queue[i].due.After(a.due) })
			in.queue = slices.Insert(in.queue, at, a)
		}
	})
}

func (in *inbox) pause(paused bool) { in.change(func() { in.paused = paused }) }
func (in *inbox) close()            { in.change(func() { in.closed, in.queue = true, nil }) }

// deliver hands over each packet when it is due, until the inbox closes.
func (in *inbox) deliver(take func(from string, data []byte)) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		in.mu.Lock()
		closed, due := in.closed, in.popDue(timer)
		in.mu.Unlock()
		if closed {
			return
		}
		if due.from != "" {
			take(due.from, due.data)
			continue
		}
		select {
		case <-in.changed:
		case <-timer.C:
		}
	}
}

// popDue returns the zero arrival if none is due, and then sets the timer for the next.
func (in *inbox) popDue(timer *time.Timer) (due arrival) {
	if in.paused || len(in.queue) == 0 {
		return due
	}
	if wait := time.Until(in.queue[0].due); wait > 0 {
		timer.Reset(wait)
		return due
	}
	due, in.queue[0] = in.queue[0], arrival{}
	in.queue = in.queue[1:]
	return due
}
