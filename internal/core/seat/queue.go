package seat

import "fmt"

// What a queue holds for a reader that has stalled: some minutes of play.
const (
	maxQueuedEvents = 1 << 15
	maxQueuedBytes  = 16 << 20
)

const codeLagged = "lagged"

// A Queue holds events for a reader. When it is full the oldest are dropped,
// and the reader is told how many.
type Queue struct {
	events  []Event
	bytes   int
	skipped int
}

func (e *Event) size() int {
	size := len(e.Data)
	for _, in := range e.Inputs {
		size += len(in.Data)
	}
	return size
}

// Push adds an event.
func (q *Queue) Push(e Event) {
	q.bytes += e.size()
	for len(q.events) > 0 && (len(q.events) >= maxQueuedEvents || q.bytes > maxQueuedBytes) {
		q.dropOldest()
		q.skipped++
	}
	q.events = append(q.events, e)
}

// Pop takes the oldest event, if there is one.
func (q *Queue) Pop() (e Event, ok bool) {
	switch {
	case q.skipped > 0:
		e = Event{Kind: KindError, Code: codeLagged, Message: fmt.Sprintf("%d events were skipped because they were not read in time", q.skipped)}
		q.skipped = 0
	case len(q.events) > 0:
		e = q.events[0]
		q.dropOldest()
	default:
		return e, false
	}
	return e, true
}

func (q *Queue) dropOldest() {
	q.bytes -= q.events[0].size()
	q.events[0], q.events = Event{}, q.events[1:]
}
