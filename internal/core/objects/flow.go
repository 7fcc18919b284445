package objects

import (
	"container/heap"
	"slices"
)

const (
	// maxParcels is how many changes of one object may be under way in pieces, on one link.
	maxParcels = 3
	// mostNamedLosses ends the naming of a state that the receiver may not have. One that has not does not acknowledge it.
	mostNamedLosses = 3
)

// A flow is one object on one link.
type flow struct {
	object *object
	// has is what the other end is known to hold. sent is the newest that is not known to be lost.
	has, sent version
	parcels   []*parcel // oldest first
	// guessedAt dates a state that was at rest when the hubs changed.
	guessedAt int64

	losses uint8 // since has last changed
	queued bool
	turn   uint64
}

// A parcel is a change too large for one record. Unlike a small one, which a newer
// replaces, its lost pieces are sent again: else loss would let none through whole.
type parcel struct {
	change
	body    []byte
	unsent  []int
	unacked int
}

// behind reports whether there is something to send now.
func (f *flow) behind() bool {
	hasNews := f.object.after(f.sent) && len(f.parcels) < maxParcels
	return hasNews || f.hasUnsent()
}

func (f *flow) patchable(from version) bool {
	return f.object.patchable(from) && (from.grant == f.object.grant || f.losses < mostNamedLosses)
}

// guessing reports whether to name the state in place of sending it, since the other end most likely has it.
func (f *flow) guessing() bool {
	return f.guessedAt == f.object.at && f.object.grant != 0 && f.has == version{} && f.losses < mostNamedLosses
}

// startsWhole reports whether the flow's next record is the first of many, of a whole state.
func (f *flow) startsWhole() bool {
	return len(f.parcels) == 0 && len(f.object.data) > pieceBytes && !f.patchable(f.has) && !f.guessing()
}

func (f *flow) hasUnsent() bool {
	return slices.ContainsFunc(f.parcels, func(p *parcel) bool { return len(p.unsent) > 0 })
}

// changeFrom returns the shorter of a patch and the whole state.
func (f *flow) changeFrom(from version) (change, []byte) {
	o := f.object
	c, body := change{handle: o.Handle, version: o.version}, o.data
	if f.guessing() {
		if from = o.version; o.heirOf.at == o.at {
			from = o.heirOf
		}
		c.base, c.baseGrant, body = from.at, from.grant, o.patch(from)
	} else if f.patchable(from) {
		switch patch := o.patch(from); {
		case len(patch) >= len(body):
		case from.grant == o.grant:
			c.base, body = from.at, patch
		case len(patch) <= pieceBytes:
			c.base, c.baseGrant, body = from.at, from.grant, patch
		}
	}
	c.pieces = max(1, (len(body)+pieceBytes-1)/pieceBytes)
	return c, body
}

// next returns the record to send, and its parcel if it has one. The flow must be behind.
func (f *flow) next() (record, *parcel) {
	for _, p := range f.parcels {
		if len(p.unsent) > 0 {
			start := p.unsent[0] * pieceBytes
			return record{p.change, p.unsent[0], p.body[start:min(start+pieceBytes, len(p.body))]}, p
		}
	}
	c, body := f.changeFrom(f.has)
	if c.pieces == 1 {
		return record{change: c, data: body}, nil
	}
	if len(f.parcels) > 0 && f.sent.grant == f.object.grant {
		c, body = f.changeFrom(f.sent) // That parcel is sure to arrive.
	}
	p := &parcel{change: c, body: body, unacked: c.pieces}
	for i := range c.pieces {
		p.unsent = append(p.unsent, i)
	}
	f.parcels, f.sent = append(f.parcels, p), c.version
	return f.next()
}

// A delivery is a record on its way.
type delivery struct {
	flow    *flow
	version version
	parcel  *parcel
	index   int
}

// depart notes that what next returned has been sent.
func (f *flow) depart(c record, p *parcel) delivery {
	if p == nil {
		f.sent, f.parcels = c.version, nil
	} else {
		p.unsent = p.unsent[1:]
	}
	return delivery{f, c.version, p, c.index}
}

func (d delivery) arrive() {
	f := d.flow
	if d.parcel == nil {
		f.holds(d.version)
		return
	}
	d.parcel.unacked--
	for len(f.parcels) > 0 && f.parcels[0].unacked == 0 {
		f.holds(f.parcels[0].version)
	}
}

func (d delivery) lose() {
	if f := d.flow; d.parcel != nil {
		d.parcel.unsent = append(d.parcel.unsent, d.index)
	} else if f.sent == d.version {
		f.sent, f.losses = f.has, min(f.losses+1, mostNamedLosses)
	}
}

// holds notes that the other end has a version.
func (f *flow) holds(v version) {
	if v.after(f.has) {
		f.has, f.losses = v, 0
	}
	if v.after(f.sent) {
		f.sent = v
	}
	f.parcels = slices.DeleteFunc(f.parcels, func(p *parcel) bool { return !p.after(v) })
}

// A line is the flows that wait for a link. Each joins it a step behind the front
// that is shorter the higher its priority. So a link that is too narrow is shared
// in proportion to priority, and the longest-waiting always moves up.
type line struct {
	flows []*flow
	front uint64
	joins uint32
}

func (l *line) join(f *flow) {
	// Steps vary evenly by half either way, or all of one priority would come up
	// together and hold up the more important.
	const meanStep, goldenRatio = 1 << 16, 40503
	l.joins++
	step := meanStep/2 + uint64(l.joins*goldenRatio%meanStep)
	f.queued, f.turn = true, l.front+step/uint64(f.object.Priority)
	heap.Push(l, f)
}

func (l *line) leave() {
	f := heap.Pop(l).(*flow)
	f.queued, l.front = false, f.turn
}

func (l *line) Len() int           { return len(l.flows) }
func (l *line) Less(i, j int) bool { return l.flows[i].turn < l.flows[j].turn }
func (l *line) Swap(i, j int)      { l.flows[i], l.flows[j] = l.flows[j], l.flows[i] }
func (l *line) Push(f any)         { l.flows = append(l.flows, f.(*flow)) }

func (l *line) Pop() any {
	last := len(l.flows) - 1
	f := l.flows[last]
	l.flows[last], l.flows = nil, l.flows[:last]
	return f
}
