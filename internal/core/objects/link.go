package objects

import (
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/wire"
)

const (
	// ackDelay is how long one small packet waits for its acknowledgement to have company.
	ackDelay = 10 * time.Millisecond
	// burst is the most packets that a link sends in a millisecond. Frames share the queues on the way.
	burst = 8
	// mostWholes is how many large states are sent side by side, and so wait half-made at the receiver.
	mostWholes = 8
)

// A link is all that passes between this peer and one member.
type link struct {
	member wire.Member
	scope  scope
	// life is the other end's. greeted: it knows ours.
	life    uint32
	greeted bool

	flows map[*object]*flow
	line  line
	// wholes are the flows that are part of the way through a whole state, and parked those that wait to be.
	wholes []*flow
	parked line
	window window
	nextAt time.Duration // for the next packet
	burst  int           // packets sent without a pause

	received acks
	ackAt    time.Duration // when an acknowledgement is due, or 0
	inbox    inbox
}

func newLink(m wire.Member) *link {
	return &link{member: m, flows: map[*object]*flow{}, window: window{size: leastWindow, roundTrip: unknownRoundTrip}}
}

func (l *link) flowOf(o *object) *flow {
	if l.flows[o] == nil {
		l.flows[o] = &flow{object: o}
	}
	return l.flows[o]
}

func (l *link) enqueue(f *flow) {
	if !f.queued && !f.object.removed && f.behind() {
		l.line.join(f)
	}
}

func (l *link) landed(f flight, arrived bool) {
	for _, d := range f.deliveries {
		if arrived {
			d.arrive()
		} else {
			d.lose()
		}
		l.enqueue(d.flow)
	}
}

// wantsToSend is also true of a link that has yet to say that this replica is a new one.
func (l *link) wantsToSend() bool {
	mustGreet := !l.greeted && l.window.used == 0
	return l.scope != nothing && l.window.open() && (l.line.Len()+l.parked.Len() > 0 || mustGreet)
}

// fill adds records to a packet, the front of the line first, and reports whether more wait.
func (l *link) fill(w *games.Writer, at int64, wanted func(*object) bool) (deliveries []delivery, more bool) {
	var last record
	last.at = at
	for l.unpark(); l.line.Len() > 0; l.unpark() {
		f := l.line.flows[0]
		if f.object.removed || !f.behind() || !wanted(f.object) {
			l.line.leave()
			continue
		}
		if f.startsWhole() && !slices.Contains(l.wholes, f) {
			if len(l.wholes) >= mostWholes {
				l.line.leave()
				l.parked.join(f)
				continue
			}
			l.wholes = append(l.wholes, f)
		}
		c, parcel := f.next()
		before := len(w.Data)
		if c.write(w, &last); len(w.Data) > packetBytes {
			w.Data = w.Data[:before]
			return deliveries, true
		}
		deliveries, last = append(deliveries, f.depart(c, parcel)), c
		l.line.leave()
		l.enqueue(f)
	}
	return deliveries, false
}

func (l *link) unpark() {
	l.wholes = slices.DeleteFunc(l.wholes, func(f *flow) bool { return !f.queued || !f.hasUnsent() && !f.startsWhole() })
	for len(l.wholes) < mostWholes && l.parked.Len() > 0 {
		f := l.parked.flows[0]
		l.parked.leave()
		l.line.join(f)
		l.wholes = append(l.wholes, f)
	}
}

// noteReceipt has a packet acknowledged: at once if the sender's window may be waiting for that.
func (l *link) noteReceipt(now time.Duration, number uint64, size int) {
	l.received.add(number)
	if l.ackAt == 0 && size < packetBytes/2 {
		l.ackAt = now + ackDelay
	} else if l.ackAt == 0 {
		l.ackAt = now + time.Millisecond
	} else {
		l.ackAt = max(now, 1)
	}
}
