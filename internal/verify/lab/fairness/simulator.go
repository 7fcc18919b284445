package fairness

import (
	"cmp"
	"slices"
)

// An event is a message reaching a server.
type event struct {
	at   int64
	race int // Tells apart the races that share sockets.
	to   int
	message
}

// A queue holds events in order of time, and equal times in the order added.
type queue struct {
	events []event
	taken  int
}

func (q *queue) empty() bool { return q.taken == len(q.events) }
func (q *queue) next() event { return q.events[q.taken] }

func (q *queue) take() event {
	q.taken++
	return q.events[q.taken-1]
}

// add is quick for an event later than most.
func (q *queue) add(e event) {
	i := len(q.events)
	for i > q.taken && q.events[i-1].at > e.at {
		i--
	}
	q.events = slices.Insert(q.events, i, e)
}

func byTime(a, b event) int { return cmp.Compare(a.at, b.at) }

// A simulator carries messages on a virtual clock.
type simulator struct {
	pending queue
	out     []event
}

func (sim *simulator) play(r *race) [servers]verdict {
	slices.SortFunc(r.arrivals, byTime)
	arrivals := queue{events: r.arrivals}
	sim.pending = queue{events: sim.pending.events[:0]}
	pair := [servers]server{newServer(0, r), newServer(1, r)}
	for !pair[0].verdict.decided || !pair[1].verdict.decided {
		from := &arrivals
		if arrivals.empty() || !sim.pending.empty() && sim.pending.next().at < arrivals.next().at {
			from = &sim.pending
		}
		if from.empty() {
			break
		}
		e := from.take()
		sim.out = pair[e.to].handle(e.at, e.message, sim.out[:0])
		for _, caused := range sim.out {
			sim.pending.add(caused)
		}
	}
	return [servers]verdict{pair[0].verdict, pair[1].verdict}
}
