package objects

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/wire"
)

// What one link's inbox holds. A packet that does not fit is not acknowledged, and so comes again.
const (
	maxWaitingChanges = 16 // of one object
	maxInboxBytes     = maxParcels * MaxWorldBytes
)

const (
	// mostHeld allows for seats that each filled the world before hearing of the other.
	mostHeld = 2 * MaxWorldBytes
	// farFuture is how many milliseconds ahead a state may be dated. A later one could not be superseded.
	farFuture = 24 * 60 * 60 * 1000
)

// An inbox has the changes that cannot be applied yet: some pieces are missing,
// or the state that they patch, or the frame that spawns or grants their object.
type inbox struct {
	byHandle map[uint32][]*assembly // oldest first
	bytes    int
}

type assembly struct {
	change
	parts   [][]byte
	missing int
}

// cost is the most memory that a change takes.
func (c change) cost() int { return c.pieces * pieceBytes }

// Receive takes the body of a packet from a member. It keeps its memory.
func (r *Replica) Receive(from wire.Member, body []byte) {
	reader := games.Reader{Data: body}
	h := readHeader(&reader)
	if reader.Err() != nil || r.directory == nil || h.to != r.peer.Self() || h.match != uint32(r.peer.State().Match.Number) {
		return
	}
	r.route()
	l, now := r.linkTo(from), r.peer.Now().Ran
	if h.life < l.life {
		return
	}
	if h.life > l.life {
		r.meet(l, h.life)
	}
	if h.yourLife == r.life {
		l.greeted = true
		l.window.acknowledge(now, h.acks, l.landed)
	} else if h.yourLife != 0 {
		return // It patches what an earlier life held.
	}
	allKept := h.number != 0
	var c record
	for c.at = h.at; len(reader.Data) > 0; {
		if c = readRecord(&reader, &c); reader.Err() != nil {
			return
		}
		allKept = r.take(l, c) && allKept
	}
	if allKept {
		l.noteReceipt(now, h.number, len(body))
	}
}

// meet starts afresh with a member that has.
func (r *Replica) meet(l *link, life uint32) {
	if l.life != 0 {
		fresh, scope := newLink(l.member), l.scope
		fresh.window.numbered = l.window.numbered
		*l = *fresh
		r.setScope(l, scope)
	}
	l.life = life
}

// take applies a record or keeps it for later, and reports whether there was room.
func (r *Replica) take(l *link, c record) bool {
	if o := r.byHandle[c.handle]; o != nil && !o.held() {
		r.fillingAt = r.peer.Now().Ran
	} else if o != nil && !c.after(o.version) {
		l.flowOf(o).holds(c.version)
	}
	switch r.judge(l.member, c.change) {
	case obsolete:
		return true
	case applicable:
		if c.pieces == 1 {
			r.apply(l, c.change, bytes.Clone(c.data))
			return true
		}
	}
	o := r.byHandle[c.handle]
	inherits := c.baseGrant != 0
	if inherits && (o == nil || !o.isBaseOf(c.change) || !r.isHub(l.member)) || !l.inbox.keep(c) {
		return false
	}
	if inherits {
		o.nextGrant = max(o.nextGrant, c.grant)
	}
	r.retry(l, c.handle)
	return true
}

type verdict uint8

const (
	applicable verdict = iota
	obsolete
	premature
)

func (r *Replica) judge(from wire.Member, c change) verdict {
	o := r.byHandle[c.handle]
	switch {
	case o == nil && c.handle <= r.directory.LastHandle(), o != nil && !c.after(o.version), c.at > r.stamp()+farFuture:
		return obsolete
	case o != nil && c.grant < o.nextGrant:
		return obsolete
	case o == nil || c.grant > o.Grant:
		return premature
	}
	// A sender that seems to have no right may know of a frame or an election that this peer does not.
	entitled := r.isHub(from) || r.carries(from, o.Seat)
	// An earlier owner's state counts only if it is what was given, or all that there is.
	switch {
	case c.grant == o.Grant:
	case c.grant+1 == o.Grant && c.at <= o.Handed:
		entitled = entitled || r.carries(from, o.Giver)
	case o.held():
		return obsolete
	default:
		entitled = entitled || o.Grant > 1
	}
	fits := o.held() || r.bytes+c.cost() <= mostHeld
	if entitled && o.isBaseOf(c) && fits {
		return applicable
	}
	return premature
}

// isBaseOf reports whether a change can be applied to the state.
func (s *state) isBaseOf(c change) bool {
	return c.base == 0 || c.grant == s.grant && c.base <= s.at || c.baseGrant != 0 && s.version == version{c.baseGrant, c.base}
}

func (r *Replica) apply(l *link, c change, body []byte) {
	o := r.byHandle[c.handle]
	size := len(body)
	if c.base != 0 {
		size = (&games.Reader{Data: body}).Int()
	}
	if growth := size - len(o.data); size > MaxObjectBytes || growth > 0 && r.bytes+growth > mostHeld {
		return
	}
	l.flowOf(o).holds(c.version)
	r.update(o, func(s *state) {
		if c.base != 0 {
			s.applyPatch(c.version, body)
		} else {
			s.replace(c.version, body)
		}
	})
}

func (in *inbox) keep(c record) bool {
	waiting := in.byHandle[c.handle]
	i := slices.IndexFunc(waiting, func(a *assembly) bool { return a.change == c.change })
	if i < 0 {
		if len(waiting) >= maxWaitingChanges || in.bytes+c.cost() > maxInboxBytes {
			return false
		}
		if in.byHandle == nil {
			in.byHandle = map[uint32][]*assembly{}
		}
		i, _ = slices.BinarySearchFunc(waiting, c.version, func(a *assembly, v version) int {
			return cmp.Or(cmp.Compare(a.grant, v.grant), cmp.Compare(a.at, v.at))
		})
		waiting = slices.Insert(waiting, i, &assembly{c.change, make([][]byte, c.pieces), c.pieces})
		in.byHandle[c.handle], in.bytes = waiting, in.bytes+c.cost()
	}
	if a := waiting[i]; a.parts[c.index] == nil {
		a.parts[c.index], a.missing = append([]byte{}, c.data...), a.missing-1
	}
	return true
}

// retry applies what it can of one object's changes, and drops what is obsolete.
func (r *Replica) retry(l *link, handle uint32) {
	in := &l.inbox
	in.byHandle[handle] = slices.DeleteFunc(in.byHandle[handle], func(a *assembly) bool {
		switch r.judge(l.member, a.change) {
		case premature:
			return false
		case applicable:
			if a.missing > 0 {
				return false
			}
			r.apply(l, a.change, slices.Concat(a.parts...))
		}
		in.bytes -= a.cost()
		return true
	})
	if len(in.byHandle[handle]) == 0 {
		delete(in.byHandle, handle)
	}
}

func (r *Replica) retryInbox(l *link) {
	if len(l.inbox.byHandle) > 0 {
		for _, handle := range slices.Sorted(maps.Keys(l.inbox.byHandle)) {
			r.retry(l, handle)
		}
	}
}
