package regions

import (
	"math"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
)

const (
	// maxNotes is how many departures a region remembers. The directory knows of the older.
	maxNotes = 128
	// maxNameBytes is as much of a name as travels.
	maxNameBytes = 40
)

// A traveller is a player, wherever it is.
type traveller struct {
	ID, Name string
	// Carrier is the identity of the peer that plays it, and Run tells that peer's process from its others.
	Carrier string
	Run     uint64
	// Moves counts those of that run that have been taken.
	Moves int
	// Hops counts its hand-overs, so that of two words on where it is, the later can be told.
	Hops   int
	Points int
}

func (t *traveller) code(c coder) {
	c.id(&t.ID)
	c.text(&t.Name, maxNameBytes)
	c.id(&t.Carrier)
	c.bits(&t.Run)
	c.count(&t.Moves)
	c.count(&t.Hops)
	number(c, &t.Points, math.MinInt32, math.MaxInt32)
}

// A place is one of the game's seats. It is free if it has no ID.
type place struct {
	traveller
	// Shadow: the traveller has been handed to region To, as parcel Number.
	Shadow     bool
	To, Number int
	Away       bool
	// Since is when it went away or, for a shadow, when its parcel was last seen waiting.
	Since time.Duration
}

func (p *place) code(c coder) {
	taken := p.ID != ""
	if c.flag(&taken); taken {
		p.traveller.code(c)
		c.flag(&p.Shadow)
		c.region(&p.To)
		c.count(&p.Number)
		c.flag(&p.Away)
		c.time(&p.Since)
	}
}

func (p *place) plays() bool { return p.ID != "" && !p.Shadow }

// A whereabouts says where a traveller was after so many hops.
type whereabouts struct {
	ID           string
	Region, Hops int
}

func (w *whereabouts) code(c coder) {
	c.id(&w.ID)
	c.region(&w.Region)
	c.count(&w.Hops)
}

// A ledger is all of a region that outlasts its sleep, and so is its part of a save.
type ledger struct {
	// Cut is the number of the last save that it has made.
	Cut    int
	Now    time.Duration
	Routes []route
	Inbox  []delivery
	Seats  []place
	// Parked are those who were here when they stopped playing.
	Parked []traveller
	Notes  []whereabouts
	// Born has the ids of all who began here, so that none begins twice.
	Born []string
	// Game is the game's own save. It is set only while the ledger is being written or read.
	Game []byte
}

func (l *ledger) code(c coder) {
	c.count(&l.Cut)
	c.time(&l.Now)
	forms(c, &l.Routes, maxRegions)
	forms(c, &l.Inbox, maxWaiting)
	forms(c, &l.Seats, room.MaxSeats)
	forms(c, &l.Parked, MaxPlayers)
	forms(c, &l.Notes, maxNotes)
	list(c, &l.Born, MaxPlayers, c.id)
	c.bytes(&l.Game, MaxSaveBytes)
}

// routeTo returns the mail with a region, or an empty one that is not kept.
func (l *ledger) routeTo(region int) *route {
	if i := slices.IndexFunc(l.Routes, func(r route) bool { return r.Region == region }); i >= 0 {
		return &l.Routes[i]
	}
	return &route{Region: region}
}

func (l *ledger) openRoute(region int) *route {
	if !slices.ContainsFunc(l.Routes, func(r route) bool { return r.Region == region }) {
		l.Routes = append(l.Routes, route{Region: region})
	}
	return l.routeTo(region)
}

func (l *ledger) owesMail() bool {
	return len(l.Inbox) > 0 || slices.ContainsFunc(l.Routes, func(r route) bool { return len(r.Outbox) > 0 })
}

// seatOf returns the seat in which a traveller plays, or games.Watcher.
func (l *ledger) seatOf(id string) int {
	for seat := range l.Seats {
		if l.Seats[seat].ID == id && l.Seats[seat].plays() {
			return seat
		}
	}
	return games.Watcher
}

func (l *ledger) parked(id string) int {
	return slices.IndexFunc(l.Parked, func(t traveller) bool { return t.ID == id })
}

func (l *ledger) arriving(id string) bool {
	return slices.ContainsFunc(l.Inbox, func(d delivery) bool { return d.Traveller != nil && d.Traveller.ID == id })
}

// note returns where a traveller went from here, or nil.
func (l *ledger) note(id string) *whereabouts {
	if i := slices.IndexFunc(l.Notes, func(w whereabouts) bool { return w.ID == id }); i >= 0 {
		return &l.Notes[i]
	}
	return nil
}

func (l *ledger) dropNote(id string) {
	l.Notes = slices.DeleteFunc(l.Notes, func(w whereabouts) bool { return w.ID == id })
}

// owned returns the travellers that belong to the region.
func (l *ledger) owned() []traveller {
	all := slices.Clone(l.Parked)
	for i := range l.Seats {
		if l.Seats[i].plays() {
			all = append(all, l.Seats[i].traveller)
		}
	}
	for _, d := range l.Inbox {
		if d.Traveller != nil {
			all = append(all, *d.Traveller)
		}
	}
	return all
}
