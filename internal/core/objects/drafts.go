package objects

import (
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/stateroom"
)

const (
	// handoverPatience is how long a new owner waits for the state that it was given.
	handoverPatience = time.Second
	// blankPatience is how long it waits for any state at all, once no first states are arriving.
	blankPatience = 10 * time.Second
	// sizeSlack is how far an object may be from the size that the log has, so that small changes stay out of the log.
	sizeSlack = 1024
	// publishEvery is a little under a tick. So an engine that writes once a tick,
	// and is held up once, works the delay off and does not keep it for ever.
	publishEvery = tick - 2*time.Millisecond
)

// drafts is what an engine has done that the replica does not show yet.
type drafts struct {
	draftByID map[string]*draft
	draftList []*draft
	// growth is the bytes that they add to the world, and spawning the objects.
	growth, spawning int
	// unpublished: one has been written since publishedAt.
	unpublished bool
	publishedAt time.Duration
	heirlooms   []heirloom
}

type draft struct {
	id string
	// data is nil if there is none to publish.
	data   []byte
	at     int64
	growth int
	// spawnedBy and partedBy, unless 0, count the commands up to its spawn, and up to parting.
	spawnedBy, partedBy int
	// size is the latest that the log has been told, by the command that sizedBy counts.
	size, sizedBy int
	parting       stateroom.Command
}

// An heirloom is an object that has become this seat's, and whose state is still its last owner's.
type heirloom struct {
	object *object
	since  time.Duration
}

func (e *Engine) draftOf(id string) *draft {
	d := e.draftByID[id]
	if d == nil {
		d = &draft{id: id}
		e.draftByID[id], e.draftList = d, append(e.draftList, d)
	}
	return d
}

// ownerOf answers as if the engine's commands had been carried out.
func (e *Engine) ownerOf(id string) (seat int, exists bool) {
	switch d, o := e.draftByID[id], e.replica.byID[id]; {
	case d != nil && d.partedBy != 0:
		return d.parting.Seat, d.parting.Verb == stateroom.Give
	case d != nil && d.spawnedBy != 0:
		return e.seat, true
	case o != nil:
		return o.Seat, true
	}
	return 0, false
}

func (e *Engine) newestStamp(id string) int64 {
	if d := e.draftByID[id]; d != nil && d.data != nil {
		return d.at
	} else if o := e.replica.byID[id]; o != nil {
		return o.at
	}
	return 0
}

func (e *Engine) spawn(id string, size int) {
	d := e.draftOf(id)
	delete(e.asked, question{stateroom.Prioritise, id})
	if d.spawnedBy == 0 {
		e.spawning++
	}
	d.spawnedBy, d.partedBy = e.enqueue(stateroom.Command{Verb: stateroom.Spawn, ID: id, Number: int64(size)}), 0
	d.size, d.sizedBy = size, d.spawnedBy
}

// tellSize asks the log for an object's space, since only there can all seats' be counted.
func (e *Engine) tellSize(id string, size int) error {
	var told int
	if d := e.draftByID[id]; d != nil && d.sizedBy > e.done {
		told = d.size
	} else if o := e.replica.byID[id]; o != nil {
		told = o.Size
	}
	if size <= told+sizeSlack && size >= told-sizeSlack {
		return nil
	}
	err := e.mayEnqueue()
	if err == nil {
		d := e.draftOf(id)
		d.size, d.sizedBy = size, e.enqueue(stateroom.Command{Verb: stateroom.Resize, ID: id, Number: int64(size)})
	}
	return err
}

// fits reports whether the log has given a draft the space that it needs.
func (e *Engine) fits(d *draft) bool {
	o := e.replica.byID[d.id]
	return o != nil && len(d.data) <= o.Size+sizeSlack
}

func (e *Engine) write(id string, data []byte, growth int) {
	if o := e.replica.byID[id]; o != nil && e.draftByID[id] == nil && o.grant == o.Grant && o.equals(data) {
		return
	}
	e.noteWrite()
	at := e.burstStamp
	if o := e.replica.byID[id]; o != nil {
		at = max(at, o.at+1)
	}
	d := e.draftOf(id)
	d.data, d.at, d.growth = data, at, d.growth+growth
	e.growth, e.unpublished = e.growth+growth, true
}

// part removes an object or gives it away.
func (e *Engine) part(c stateroom.Command) {
	d := e.draftOf(c.ID)
	d.parting, d.partedBy = c, e.enqueue(c)
	if c.Verb == stateroom.Remove {
		e.discard(d)
	}
	e.knowledgeOf(c.ID).owned = false
	e.touch(c.ID)
}

func (e *Engine) discard(d *draft) {
	e.growth -= d.growth
	d.data, d.growth = nil, 0
}

// publishOnceATick returns how long until it has more to publish.
func (e *Engine) publishOnceATick() time.Duration {
	now := e.replica.peer.Now().Ran
	if wait := e.publishedAt + publishEvery - now; e.unpublished && wait > 0 {
		return wait
	} else if e.unpublished {
		e.unpublished, e.publishedAt = false, now
		e.resolveDrafts(true)
	}
	return tick
}

// resolveDrafts publishes those whose commands have just been carried out, or all that it can.
func (e *Engine) resolveDrafts(all bool) {
	if !e.attended() {
		return
	}
	e.draftList = slices.DeleteFunc(e.draftList, func(d *draft) bool {
		spawned, parted := d.spawnedBy != 0 && d.spawnedBy <= e.done, d.partedBy != 0 && d.partedBy <= e.done
		if spawned {
			d.spawnedBy, e.spawning = 0, e.spawning-1
		}
		if parted {
			d.partedBy = 0
		}
		if d.data != nil && d.spawnedBy == 0 && (all || spawned || parted) && (d.sizedBy <= e.done || e.fits(d)) {
			e.publish(d)
		}
		if spawned || parted {
			e.touch(d.id)
		}
		resolved := d.data == nil && d.spawnedBy == 0 && d.partedBy == 0 && d.sizedBy <= e.done
		if resolved {
			delete(e.draftByID, d.id)
		}
		return resolved
	})
}

func (e *Engine) publish(d *draft) {
	data, o, fits := d.data, e.replica.byID[d.id], e.fits(d)
	e.discard(d)
	e.touch(d.id)
	if !fits {
		return // It has been removed, or refused.
	}
	v := version{o.Grant, d.at}
	if o.Seat != e.seat {
		given, onlyCopy := o.Handed == d.at && o.Giver == e.seat, !o.held() && o.Grant > 1
		if v.grant--; !given && !onlyCopy {
			return // It was lost meanwhile.
		}
	} else if o.grant == v.grant {
		v.at = max(v.at, o.at+1)
	}
	if v.after(o.version) && v.grant >= o.nextGrant {
		e.replica.update(o, func(s *state) { s.write(v, data) })
	}
}

// publishFirstStates saves, of an engine that has lost its seat, the bytes that nobody else has.
func (e *Engine) publishFirstStates() {
	for _, d := range e.draftList {
		if o := e.replica.byID[d.id]; o != nil && !o.held() && d.data != nil {
			e.publish(d)
		}
	}
}

// adopt sends the states of new heirlooms again under this seat's grant. That
// ends any difference in what the peers had heard from their last owner.
func (e *Engine) adopt() {
	if len(e.heirlooms) == 0 || !e.attended() {
		return
	}
	r, now, heirlooms := e.replica, e.replica.peer.Now().Ran, e.heirlooms
	e.heirlooms = nil
	for _, h := range heirlooms {
		switch o := h.object; {
		case !e.mustAdopt(o):
		case e.draftByID[o.ID] != nil:
			e.heirlooms = append(e.heirlooms, h) // The draft will most likely settle it.
		case o.held() && o.at < o.Handed && now-h.since < handoverPatience:
			e.heirlooms = append(e.heirlooms, h)
		case !o.held() && now-max(h.since, r.fillingAt, r.doubtAt) >= blankPatience:
			e.part(stateroom.Command{Verb: stateroom.Remove, ID: o.ID}) // Its only state died with its owner.
		case !o.held():
			if now-max(h.since, r.fillingAt, r.stalledAt) >= blankPatience {
				_ = e.askOnce(stateroom.Command{Verb: stateroom.MarkBlank, ID: o.ID, Number: 1}, o.Blank) // It is asked again.
			}
			e.heirlooms = append(e.heirlooms, h)
		default:
			_ = e.askOnce(stateroom.Command{Verb: stateroom.MarkBlank, ID: o.ID}, !o.Blank) // A stale mark does little harm.
			r.update(o, func(s *state) {
				if s.resting(r.stamp()) {
					s.inherit(o.Grant)
				} else {
					s.replace(version{o.Grant, s.at}, s.data)
				}
				s.written = true
			})
		}
	}
}

func (e *Engine) mustAdopt(o *object) bool {
	return !o.removed && o.Seat == e.seat && !o.Orphan && o.grant < o.Grant && o.Grant >= o.nextGrant
}
