package stateroom

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/contest"
	"github.com/understudy/understudy/internal/core/codec"
)

func (d *Directory) step(inputs []games.Input) {
	d.Report = Report{Touched: d.Touched[:0]}
	d.now += games.TickMillis
	for _, in := range inputs {
		r := games.Reader{Data: in.Data}
		switch {
		case in.Op == opPass:
			if heir, silent := r.Int(), codec.Get[uint32](&r); r.End() == nil {
				d.pass(heir, silent)
			}
		case in.Seat < 0:
		case in.Op == opCommands:
			d.takeBatch(in, &r)
		case in.Op == games.OpAway, in.Op == games.OpLeft:
			d.attendance[in.Seat].away, d.attendance[in.Seat].Holds = true, 0
			d.rest(in.Seat)
		case in.Op == games.OpBack, in.Op == games.OpSeated:
			d.attendance[in.Seat].away = false
		case in.Op == games.OpDelay:
			d.attendance[in.Seat].maxLag = r.Int()
		}
	}
	d.grabs = slices.DeleteFunc(d.grabs, d.decide)
}

// takeBatch skips the commands that were carried out before, and stops at a gap.
func (d *Directory) takeBatch(in games.Input, r *games.Reader) {
	done := &d.attendance[in.Seat].Done
	for number := r.Uint64(); len(r.Data) > 0 && number <= *done; number++ {
		if c := getCommand(r); r.Err() == nil && number == *done {
			*done++
			d.carryOut(in, c)
		}
	}
}

func (d *Directory) carryOut(in games.Input, c Command) {
	e := d.byID[c.ID]
	switch {
	case c.Verb == Attend:
		d.attend(in.Seat)
	case c.Verb == Rest:
		d.rest(in.Seat)
	case c.Verb == Tell:
		d.Messages = append(d.Messages, Message{in.Seat, c.Seat, bytes.Clone(c.Data)})
	case c.Verb == Finish:
		d.result = cmp.Or(d.result, resultOf(c, len(d.attendance)))
	case c.Verb == Take:
		d.claim(in, c)
	case c.Verb == Stock:
		d.attendance[in.Seat].Holds = int(min(max(c.Number, 0), WholeWorld))
	case c.Verb == Spawn:
		if e == nil && ValidID(c.ID) {
			d.spawn(in.Seat, c.ID, sizeIn(c))
		}
	case e == nil || e.Seat != in.Seat:
		// The rest are for the owner alone.
	case c.Verb == Remove:
		d.forget(c.ID)
		d.Touched = append(d.Touched, c.ID)
	case c.Verb == Resize && sizeIn(c) > e.Size && d.bytes-e.Size+sizeIn(c) > MaxWorldBytes:
		d.TooLarge = append(d.TooLarge, Denial{in.Seat, c.ID})
	case c.Verb == Resize:
		changed := *e
		changed.Size = sizeIn(c)
		d.put(changed)
	case c.Verb == MarkBlank:
		changed := *e
		changed.Blank = c.Number != 0
		d.put(changed)
	case c.Verb == Prioritise:
		changed := *e
		changed.Priority = int(min(max(c.Number, 1), MaxPriority))
		d.put(changed)
	case c.Verb == Give && d.Seat(c.Seat).Attending:
		given := d.grant(*e, c.Seat)
		given.Handed, given.Giver = c.Number, in.Seat
		d.put(given)
	}
}

func sizeIn(c Command) int { return int(min(max(c.Number, 0), MaxObjectBytes)) }

func (d *Directory) spawn(seat int, id string, size int) {
	switch {
	case d.Len() >= MaxObjects:
		d.TooMany = append(d.TooMany, Denial{seat, id})
	case d.bytes+size > MaxWorldBytes:
		d.TooLarge = append(d.TooLarge, Denial{seat, id})
	default:
		d.lastHandle++
		d.grant(Entry{ID: id, Handle: d.lastHandle, Priority: 1, Size: size}, seat)
	}
}

// grant starts a new ownership.
func (d *Directory) grant(e Entry, seat int) Entry {
	e.Seat, e.Grant, e.Orphan, e.Handed, e.Giver = seat, e.Grant+1, !d.attendance[seat].Attending, 0, 0
	d.put(e)
	return e
}

// attend grants a seat its own objects again. Its engine may be a new one, and
// what that writes must win over all that the last one wrote.
func (d *Directory) attend(seat int) {
	d.attendance[seat].Attending = !d.attendance[seat].away
	for _, e := range d.where(func(e *Entry) bool { return e.Seat == seat }) {
		d.grant(e, seat)
	}
}

func (d *Directory) rest(seat int) {
	d.attendance[seat].Attending = false
	for _, e := range d.where(func(e *Entry) bool { return e.Seat == seat && !e.Orphan }) {
		e.Orphan = true
		d.put(e)
	}
}

func (d *Directory) pass(heir int, silent uint32) {
	for seat := range d.attendance {
		if silent&(1<<seat) != 0 {
			d.rest(seat)
		}
	}
	if d.Seat(heir).Attending {
		for _, e := range d.where(func(e *Entry) bool { return e.Orphan }) {
			d.grant(e, heir)
		}
	}
}

// claim enters a seat in the contest for an object. One that was made before
// the object last changed hands has lost already.
func (d *Directory) claim(in games.Input, c Command) {
	e := d.byID[c.ID]
	if e == nil || int64(e.Grant) != c.Number || !d.attendance[in.Seat].Attending {
		d.deny(in.Seat, c.ID)
		return
	}
	i := slices.IndexFunc(d.grabs, func(g grab) bool { return g.id == c.ID })
	if i < 0 {
		i, d.grabs = len(d.grabs), append(d.grabs, grab{id: c.ID})
	}
	var rivals []contest.Rival
	for seat, a := range d.attendance {
		if a.Attending {
			rivals = append(rivals, contest.Rival{Who: seat, MaxDelay: int64(a.maxLag)})
		}
	}
	d.grabs[i].claimants |= 1 << in.Seat
	d.grabs[i].Add(contest.Fixed, contest.Claim{Who: in.Seat, Made: d.now - int64(in.Lag), Received: d.now}, rivals)
}

// decide ends a contest in which no earlier claim can still be on its way, and reports whether it did.
func (d *Directory) decide(g grab) bool {
	if !g.Decided(contest.Fixed, d.now, nil) {
		return false
	}
	if e := d.byID[g.id]; e != nil && d.attendance[g.Leader.Who].Attending {
		d.grant(*e, g.Leader.Who)
	}
	for seat := range d.attendance {
		if g.claimants&(1<<seat) != 0 {
			d.deny(seat, g.id)
		}
	}
	return true
}

func (d *Directory) deny(seat int, id string) {
	if e := d.byID[id]; e == nil || e.Seat != seat {
		d.Denials = append(d.Denials, Denial{seat, id})
	}
}
