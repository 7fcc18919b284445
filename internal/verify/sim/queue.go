package sim

import "time"

// An event is a function, a packet for a machine, or else its timer.
type event struct {
	at       time.Duration
	do       func()
	from, to *Machine
	packet   []byte
}

// queue is a binary heap of small keys over a pool of events. It is written out
// because container/heap would allocate for every event.
type queue struct {
	heap   []key
	events []event
	free   []uint32
	pushed uint32
}

type key struct {
	at    time.Duration
	order uint32 // events of one instant happen in the order scheduled
	slot  uint32
}

func (k key) before(other key) bool {
	return k.at < other.at || k.at == other.at && k.order < other.order
}

func (q *queue) due(end time.Duration) bool { return len(q.heap) > 0 && q.heap[0].at <= end }

func (q *queue) push(e event) {
	q.pushed++
	k := key{at: e.at, order: q.pushed, slot: uint32(len(q.events))}
	if n := len(q.free); n > 0 {
		k.slot, q.free = q.free[n-1], q.free[:n-1]
		q.events[k.slot] = e
	} else {
		q.events = append(q.events, e)
	}
	i := len(q.heap)
	q.heap = append(q.heap, k)
	for ; i > 0 && k.before(q.heap[(i-1)/2]); i = (i - 1) / 2 {
		q.heap[i] = q.heap[(i-1)/2]
	}
	q.heap[i] = k
}

func (q *queue) pop() event {
	top, last := q.heap[0], q.heap[len(q.heap)-1]
	q.heap = q.heap[:len(q.heap)-1]
	i := 0
	for child := 1; child < len(q.heap); child = 2*i + 1 {
		if child+1 < len(q.heap) && q.heap[child+1].before(q.heap[child]) {
			child++
		}
		if !q.heap[child].before(last) {
			break
		}
		q.heap[i], i = q.heap[child], child
	}
	if i < len(q.heap) {
		q.heap[i] = last
	}
	q.free = append(q.free, top.slot)
	return q.events[top.slot]
}
