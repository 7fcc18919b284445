package sim

import (
	"cmp"
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/results"
	"github.com/understudy/understudy/internal/core/uplink"
	"github.com/understudy/understudy/internal/core/wire"
)

// Network is the weather on every link. It may change at any time.
type Network struct {
	// Jitter varies each packet's delay by up to this much, either way.
	Jitter time.Duration
	// Loss is the share of datagrams lost, in bursts of Burst on average.
	Loss  float64
	Burst int
	// Duplicate and Reorder are the shares that arrive twice, and that are held
	// back for up to three ticks.
	Duplicate, Reorder float64

	arena []byte
}

const (
	// WireOverhead is what a datagram costs besides its payload.
	WireOverhead = uplink.HeaderBytes
	// maxQueueing is how much a capped uplink buffers before it drops, unless its machine says.
	maxQueueing = 200 * time.Millisecond
	resendAfter = 100 * time.Millisecond
	// streamPatience is how long a reliable message outlives a dead link.
	streamPatience = 30 * time.Second
	// socketBuffer is how many packets wait for a paused process.
	socketBuffer = 256
)

// A Machine is a key, a link to the centre of a star, and at most one process.
type Machine struct {
	isPhone bool
	// Results are those that it has stored.
	Results []results.Result
	Name    string
	// Delay is that of its link, one way. Extra is added on the way up only.
	Delay, Extra time.Duration
	// Network tells apart machines that are not on one LAN, for a room's door alone.
	Network string
	// Machines with the same Site, unless 0, are a millisecond apart.
	Site int
	// UplinkKbps caps what it sends; 0 is no cap.
	UplinkKbps int
	// Queue is how much its capped uplink buffers. Default: maxQueueing.
	Queue time.Duration
	// Drift is how fast its clock runs, in parts per million.
	Drift int
	// CoarseTimers rounds its timers up to 16 ms.
	CoarseTimers bool
	// SentBytes counts what it sent, with all headers, and ReceivedBytes what has reached it.
	SentBytes, ReceivedBytes int64

	Process *Process
	// Settler takes its place in a world of regions.
	Settler *Settler
	world   *World
	index   int
	links   []link // to each of the first machines, by index
	far     map[int]*link
	busy    time.Duration
	modules map[string][]byte // by digest
}

// link is one direction of a path.
type link struct {
	cut      bool
	mendedAt time.Duration
	bursting bool
	streamAt time.Duration // when the last reliable message arrives
}

// Add makes a machine.
func (w *World) Add(name string, delay time.Duration) *Machine {
	m := &Machine{Name: name, Delay: delay, world: w, index: len(w.Machines)}
	w.Machines, w.byKey[name] = append(w.Machines, m), m
	return m
}

// Named returns a machine, or nil.
func (w *World) Named(name string) *Machine { return w.byKey[name] }

func (m *Machine) linkTo(to *Machine) *link {
	if to.index >= wire.MaxMembers { // A world has thousands, each of which meets few.
		if m.far == nil {
			m.far = map[int]*link{}
		}
		if m.far[to.index] == nil {
			m.far[to.index] = &link{}
		}
		return m.far[to.index]
	}
	for len(m.links) <= to.index {
		m.links = append(m.links, link{})
	}
	return &m.links[to.index]
}

// Cut drops everything from one machine to another, and not the other way.
func (w *World) Cut(from, to *Machine) { from.linkTo(to).cut = true }

// Mend undoes Cut.
func (w *World) Mend(from, to *Machine) {
	if l := from.linkTo(to); l.cut {
		l.cut, l.mendedAt = false, w.Now
	}
}

// Partition cuts some machines off from the rest, both ways.
func (w *World) Partition(side ...*Machine) {
	for _, a := range side {
		for _, b := range w.Machines {
			if !slices.Contains(side, b) {
				w.Cut(a, b)
				w.Cut(b, a)
			}
		}
	}
}

// Heal mends every link.
func (w *World) Heal() {
	for _, a := range w.Machines {
		for _, b := range w.Machines {
			w.Mend(a, b)
		}
	}
}

// OneWay returns the delay from one machine to another, without jitter.
func (m *Machine) OneWay(to *Machine) time.Duration {
	if m.Site != 0 && m.Site == to.Site {
		return time.Millisecond
	}
	return m.Delay + m.Extra + to.Delay
}

// keep copies a packet, from large blocks since there are millions.
func (w *World) keep(packet []byte) []byte {
	if len(w.arena)+len(packet) > cap(w.arena) {
		w.arena = make([]byte, 0, max(len(packet), 8<<10))
	}
	start := len(w.arena)
	w.arena = append(w.arena, packet...)
	return w.arena[start:len(w.arena):len(w.arena)]
}

// travel returns how long a datagram takes, or false if it is lost.
func (w *World) travel(from, to *Machine, size int) (time.Duration, bool) {
	from.SentBytes += int64(size + WireOverhead)
	l, delay := from.linkTo(to), from.OneWay(to)
	if from.UplinkKbps > 0 {
		queueing := max(from.busy-w.Now, 0)
		if queueing > from.queue() {
			return 0, false
		}
		from.busy = w.Now + queueing + from.timeToSend(size+WireOverhead)
		delay += from.busy - w.Now
	}
	if w.Loss > 0 {
		// Gilbert's model: every packet of a burst is lost.
		ends := 1 / float64(max(w.Burst, 1))
		if w.Burst <= 1 {
			l.bursting = w.Chance(w.Loss)
		} else if l.bursting {
			l.bursting = !w.Chance(ends)
		} else {
			l.bursting = w.Chance(ends * w.Loss / (1 - w.Loss))
		}
	}
	if l.cut || w.Loss > 0 && l.bursting {
		return 0, false
	}
	if w.Jitter > 0 {
		delay = max(delay+w.Between(-w.Jitter, w.Jitter), 0)
	}
	if w.Chance(w.Reorder) {
		delay += w.Between(0, 3*wire.TickPeriod)
	}
	return delay, true
}

func (m *Machine) queue() time.Duration { return cmp.Or(m.Queue, maxQueueing) }

// Upload has another program keep the capped uplink's queue all but full for a while, as TCP would.
func (m *Machine) Upload(lasting time.Duration) {
	const step = 10 * time.Millisecond
	if w := m.world; lasting > 0 {
		m.busy = max(m.busy, min(max(m.busy, w.Now)+2*step, w.Now+m.queue()*9/10))
		w.After(step, func() { m.Upload(lasting - step) })
	}
}

func (m *Machine) timeToSend(size int) time.Duration {
	return time.Duration(size) * 8 * time.Millisecond / time.Duration(m.UplinkKbps)
}

func (w *World) send(from, to *Machine, packet []byte) {
	if w.OnSend != nil {
		w.OnSend(from, to, packet)
	}
	if len(packet) > wire.MaxDatagram {
		w.stream(from, to, from.Process, to.Process, packet, w.Now)
		return
	}
	delay, ok := w.travel(from, to, len(packet))
	if !ok {
		return
	}
	w.queue.push(event{at: w.Now + delay, from: from, to: to, packet: packet})
	if w.Chance(w.Duplicate) {
		w.queue.push(event{at: w.Now + delay + w.Between(0, 2*wire.TickPeriod), from: from, to: to, packet: packet})
	}
}

// stream resends a large message until it gets through, or either process ends.
func (w *World) stream(from, to *Machine, sender, receiver *Process, packet []byte, since time.Duration) {
	if from.Process != sender || to.Process != receiver || w.Now-since > streamPatience {
		return
	}
	delay, ok := w.travel(from, to, len(packet))
	if !ok {
		w.After(resendAfter+2*from.OneWay(to), func() { w.stream(from, to, sender, receiver, packet, since) })
		return
	}
	l := from.linkTo(to)
	l.streamAt = max(l.streamAt, w.Now+delay)
	w.queue.push(event{at: l.streamAt, from: from, to: to, packet: packet})
}
