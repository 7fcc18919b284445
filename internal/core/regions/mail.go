package regions

import (
	"slices"

	"github.com/understudy/understudy/games"
)

const (
	// maxBacklog is how many parcels wait for one region before posts to it are returned.
	maxBacklog = 256
	// maxWaiting leaves room beyond that for hand-overs, which are as many as the seats at most.
	maxWaiting = 4096
)

// A parcel is a game's packet, or a traveller with what it carries.
type parcel struct {
	// Player is whom a packet is for, or "".
	Player string
	games.Packet
	Traveller *traveller
	// Returned: its region could not take it.
	Returned bool
}

func (p *parcel) code(c coder) {
	c.id(&p.Player)
	c.packet(&p.Packet)
	c.flag(&p.Returned)
	travels := p.Traveller != nil
	if c.flag(&travels); travels {
		if c.r != nil {
			p.Traveller = &traveller{}
		}
		p.Traveller.code(c)
	}
}

// A route is a region's mail with one other. Parcels are numbered from 0 in each direction.
type route struct {
	Region int
	// Taken counts those that have come, and Cleared those that the other is known to have taken.
	Taken, Cleared int
	// Outbox holds the rest, from number Cleared on.
	Outbox []parcel
}

func (r *route) code(c coder) {
	c.region(&r.Region)
	c.count(&r.Taken)
	c.count(&r.Cleared)
	forms(c, &r.Outbox, maxWaiting)
}

// sent counts the parcels that have ever been posted.
func (r *route) sent() int { return r.Cleared + len(r.Outbox) }

// take reports whether a parcel is the one that is expected, and counts it if so.
func (r *route) take(number int) bool {
	if number != r.Taken {
		return false
	}
	r.Taken++
	return true
}

// clear drops the parcels that the other region has taken.
func (r *route) clear(taken int) {
	if taken > r.Cleared && taken <= r.sent() {
		r.Outbox, r.Cleared = slices.Delete(r.Outbox, 0, taken-r.Cleared), taken
	}
}

// A delivery is a parcel that has been taken, and that the game has yet to get.
type delivery struct {
	From int
	parcel
}

func (d *delivery) code(c coder) {
	c.region(&d.From)
	d.parcel.code(c)
}

// A letter is a parcel on its way or, with none, an acknowledgement.
type letter struct {
	From int
	// Cut is the last save that its sender has made.
	Cut int
	// Number is the parcel's, or how many have been taken.
	Number int
	Parcel *parcel
}

func (l *letter) code(c coder) {
	c.region(&l.From)
	c.count(&l.Cut)
	c.count(&l.Number)
	full := l.Parcel != nil
	if c.flag(&full); full {
		if c.r != nil {
			l.Parcel = &parcel{}
		}
		l.Parcel.code(c)
	}
}
