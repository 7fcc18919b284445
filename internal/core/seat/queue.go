package seat

import "fmt"

// What a queue holds for a reader that has stalled: some minutes of play.
const (
	maxQueuedEvents = 1 << 15
	maxQueuedBytes  = 16 << 20
)

// A Queue holds events for a reader. When it is full the oldest are dropped,
// and the reader is told how many.
type Queue struct {
	events  []Event
	bytes   int
	skipped int
}

func sizeOf(event Event) (size int) {
	switch e := event.(type) {
	case Message:
		size = len(e.Data)
	case Confirmed:
		for _, in := range e.Inputs {
			size += len(in.Data)
		}
	}
	return size
}

// Empty reports whether Pop has nothing.
func (q *Queue) Empty() bool { return len(q.events) == 0 }

// Push adds an event.
func (q *Queue) Push(e Event) {
	q.bytes += sizeOf(e)
	for len(q.events) > 0 && (len(q.events) >= maxQueuedEvents || q.bytes > maxQueuedBytes) {
		q.dropOldest()
		q.skipped++
	}
	q.events = append(q.events, e)
}

// Pop takes the oldest event, or returns nil.
func (q *Queue) Pop() (e Event) {
	switch {
	case q.skipped > 0:
		e = Problem{"lagged", fmt.Sprintf("%d events were skipped because they were not read in time", q.skipped)}
		q.skipped = 0
	case len(q.events) > 0:
		e = q.events[0]
		q.dropOldest()
	}
	return e
}

func (q *Queue) dropOldest() {
	q.bytes -= sizeOf(q.events[0])
	q.events[0], q.events = nil, q.events[1:]
}
