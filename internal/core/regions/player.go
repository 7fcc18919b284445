package regions

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
)

const (
	nowhere = -1
	// maxMoves is how many of a player's moves may wait to be taken, and maxUnread how many messages to be read.
	maxMoves, maxUnread = 256, 1024
	// MaxMoveBytes leaves room in an input for a move's seat and number.
	MaxMoveBytes = games.MaxInputBytes - 16
	// gazeFor is how long a watcher keeps a region awake after it last looked.
	gazeFor = 3 * time.Second
	// shownLeaders leave a small screen room for chat.
	shownLeaders = 3
)

// A Player is a traveller that this peer plays, or a watcher.
type Player struct {
	// Crossings counts its hand-overs. The last took Crossing, from the tick that
	// began it until this peer had the arrival confirmed, or 0 if that is not known.
	Crossings int
	Crossing  time.Duration

	peer     *Peer
	id, name string // id is "" for a watcher
	run      uint64
	// region and seat are where it last had a place, after so many hops. It has that now, if seated.
	region, seat, hops int
	seated             bool
	// sought is where it should be, after soughtHops.
	sought, soughtHops int
	// leftAt is the world's time at which it was last handed over, or 0.
	leftAt time.Duration

	// moves are those not known to be taken, and next is the number of the one after them.
	moves    []move
	next     int
	messages []games.Packet

	movedAt, askedAt, requestedAt, lookedAt time.Duration
	// requested: it may have a seat somewhere. ousted: another peer has taken it over.
	requested, quitting, ousted bool
}

// Play brings a traveller into the world, where it was or else for the first time. Its id is
// this peer's identity, or starts with GuestMark. With none it only watches.
func (p *Peer) Play(id, name string) *Player {
	if i := slices.IndexFunc(p.players, func(other *Player) bool { return other.id == id }); i >= 0 {
		p.players[i].quitting = p.parting != nil
		return p.players[i]
	}
	player := &Player{
		peer: p, id: plain.Cut(id, maxNameBytes), name: plain.Cut(name, maxNameBytes), run: p.rand.Uint64() | 1, region: nowhere, seat: games.Watcher, sought: nowhere,
		askedAt: never, requestedAt: never, lookedAt: never, quitting: p.parting != nil,
	}
	p.players = append(p.players, player)
	return player
}

// Quit parks the traveller, with its place and points.
func (t *Player) Quit() { t.quitting, t.requestedAt = true, never }

// Region returns where it is, or was until a hand-over that is under way. ok is false before it is anywhere.
func (t *Player) Region() (region int, ok bool) { return t.region, t.region != nowhere }

// Seat returns its seat in that region's game, or games.Watcher.
func (t *Player) Seat() int {
	if o := t.home(); o != nil && t.seat >= 0 && o.ledger().Seats[t.seat].Run == t.run {
		return t.seat
	}
	return games.Watcher
}

func (t *Player) home() *outpost {
	if o := t.peer.outpost(t.region); t.region != nowhere && o != nil && o.entered() {
		return o
	}
	return nil
}

// Member returns this peer's member in that region, or nil.
func (t *Player) Member() *member.Member {
	if o := t.home(); o != nil {
		return o.member
	}
	return nil
}

// Send submits a move, which is taken once and in order, in whichever region has the traveller by then.
func (t *Player) Send(local time.Duration, packet games.Packet) error {
	switch t.peer.local = local; {
	case len(packet.Data) > MaxMoveBytes:
		return &room.Error{Code: "too_large", Message: fmt.Sprintf("a move of %d bytes is over a world's limit of %d", len(packet.Data), MaxMoveBytes)}
	case len(t.moves) >= maxMoves:
		return &room.Error{Code: "rate", Message: fmt.Sprintf("input dropped: %d are already waiting for this region", maxMoves)}
	case len(t.moves) == 0:
		t.movedAt = local
	}
	t.moves, t.next = append(t.moves, move{Number: t.next, Packet: games.Packet{Op: packet.Op, Data: bytes.Clone(packet.Data)}}), t.next+1
	t.submit(t.moves[len(t.moves)-1:])
	return nil
}

func (t *Player) submit(moves []move) {
	for _, m := range moves {
		if m.Seat = t.Seat(); m.Seat < 0 || !t.home().submit(opMove, &m) {
			return
		}
	}
}

// Messages returns what the game has sent the player since the last call.
func (t *Player) Messages() []games.Packet {
	messages := t.messages
	t.messages = nil
	return messages
}

// onStep follows each confirmed step of any of the peer's regions.
func (t *Player) onStep(o *outpost, said []games.Message) {
	if o.region != t.region && o.region != t.sought && o.ledger().seatOf(t.id) < 0 {
		return
	}
	t.find(o)
	for _, m := range said {
		if o.region == t.region && (m.Seat == games.Everyone || m.Seat == t.Seat()) {
			t.messages = keep(t.messages, games.Packet{Op: m.Op, Data: bytes.Clone(m.Data)}, maxUnread)
		}
	}
}

// find looks for the traveller in a region.
func (t *Player) find(o *outpost) {
	r := o.ledger()
	seat := r.seatOf(t.id)
	if t.id == "" || r.Phase != awake {
		return
	}
	if seat < 0 || r.Seats[seat].Run != t.run || r.Seats[seat].Hops < t.hops {
		if o.region == t.region && t.seated {
			t.seated, t.leftAt, t.ousted, t.askedAt = false, r.Now, seat >= 0, t.peer.local
		}
		if note := r.note(t.id); note != nil && o.region == t.sought && note.Hops > t.soughtHops && note.Region < t.peer.shape.Count() {
			t.sought, t.soughtHops = note.Region, note.Hops
		}
		return
	}
	place := &r.Seats[seat]
	if taken := slices.IndexFunc(t.moves, func(m move) bool { return m.Number >= place.Moves }); taken != 0 {
		t.moves, t.movedAt = slices.DeleteFunc(t.moves, func(m move) bool { return m.Number < place.Moves }), t.peer.local
	}
	if t.seated && o.region == t.region && seat == t.seat && place.Hops == t.hops {
		return
	}
	if t.region != nowhere && o.region != t.region {
		if t.Crossings, t.Crossing = t.Crossings+1, 0; !t.seated {
			t.Crossing = t.peer.Now() - t.leftAt
		}
	}
	t.region, t.seat, t.hops, t.seated, t.ousted = o.region, seat, place.Hops, true, false
	t.sought, t.soughtHops, t.movedAt = o.region, place.Hops, t.peer.local
	t.submit(t.moves)
}

func (t *Player) onFound(w whereabouts) {
	if w.ID == t.id && !t.seated && (t.sought == nowhere || w.Hops > t.soughtHops) && w.Region < t.peer.shape.Count() {
		t.sought, t.soughtHops, t.askedAt = w.Region, w.Hops, t.peer.local
	}
}

// tend keeps the peer in the regions that the player needs, and the player in its seat. It is false once the player has gone.
func (t *Player) tend() bool {
	p := t.peer
	if t.id == "" {
		if p.parting == nil {
			t.gaze()
		}
		return true
	}
	if t.quitting && (!t.requested || t.ousted) {
		return false
	}
	patience := 2 * time.Second
	if t.sought == nowhere {
		patience = retryAfter / 2
	}
	if !t.seated && p.greeted && p.due(&t.askedAt, patience) {
		p.toDirectory(&ask{Player: t.id})
	}
	if o := t.home(); o != nil && t.Seat() >= 0 {
		o.wantedAt = p.local
		if game, ok := o.ledger().game.(games.Borderer); ok {
			_, _, near := game.Near(t.seat)
			t.wantAll(near)
		}
	}
	if t.sought == nowhere {
		return true
	}
	o := p.want(t.sought)
	if o == nil {
		t.seated = t.seated && t.home() != nil
		return true
	}
	if t.find(o); o.region != t.sought || o.frozen() {
		return true
	}
	return t.insist(o)
}

func (t *Player) wantAll(regions []int) {
	const mostNear = 8
	for _, region := range regions[:min(len(regions), mostNear)] {
		if region >= 0 && region < t.peer.shape.Count() {
			t.peer.want(region)
		}
	}
}

// insist repeats whatever the region in which the traveller should be has yet to do for it.
func (t *Player) insist(o *outpost) bool {
	p, r := t.peer, o.ledger()
	parked, patience := r.parked(t.id) >= 0, retryAfter+2*o.member.Lead()
	q := &request{ID: t.id, Name: t.name, Run: t.run, Moves: t.next - len(t.moves), New: t.soughtHops == 0}
	unborn := q.New && !slices.Contains(r.Born, t.id)
	switch {
	case t.quitting && !t.seated && (parked || unborn) && o.member.Unconfirmed() == 0:
		return false
	case t.seated && t.quitting && p.due(&t.requestedAt, patience):
		o.submit(opQuit, q)
	case t.seated && len(t.moves) > 0 && p.due(&t.movedAt, patience):
		t.submit(t.moves)
	case t.seated || t.quitting:
	case (parked || unborn || !t.ousted && r.seatOf(t.id) >= 0) && p.due(&t.requestedAt, patience):
		t.requested = true
		o.submit(opEnter, q)
	}
	return true
}

// gaze has a watcher follow the crowd.
func (t *Player) gaze() {
	p := t.peer
	if p.local-t.lookedAt > gazeFor || !p.greeted {
		return
	}
	if o := t.home(); o == nil || !slices.ContainsFunc(o.ledger().Seats, func(p place) bool { return p.plays() }) {
		t.sought = p.busiest
	}
	if p.want(t.sought) != nil {
		t.region = t.sought
	}
}

// look lends out the game that the player is in, with what it sees across the borders, if there is one.
func (t *Player) look(local time.Duration, predicted bool, read func(game games.Game, seat int)) bool {
	t.peer.local, t.lookedAt = local, local
	at := (*outpost).confirmed
	if predicted {
		at = (*outpost).predicted
	}
	o := t.home()
	if o == nil {
		return false
	}
	game, seat := at(o).game, t.Seat()
	if own, ok := game.(games.Borderer); ok {
		x, y, near := own.Near(seat)
		var glimpses [][]byte
		for _, region := range near {
			if other := t.peer.outpost(region); region >= 0 && other != nil && other != o && other.entered() {
				glimpses = append(glimpses, at(other).game.(games.Borderer).Glimpse(x, y))
			}
		}
		own.Overlay(glimpses)
	}
	read(game, seat)
	return true
}

// View returns the player's screen, with the world's leaders, and with word of what is wrong.
func (t *Player) View(local time.Duration, predicted bool) (view games.View) {
	t.look(local, predicted, func(game games.Game, seat int) { view = game.View(seat) })
	if leaders := t.Leaders(); len(leaders) > 0 {
		view.Panel = append(view.Panel, games.Line{Text: "In the world", Colour: games.Dim})
		for i, l := range leaders[:min(len(leaders), shownLeaders)] {
			view.Panel = append(view.Panel, games.Line{Text: fmt.Sprintf("%d. %4d %s", i+1, l.Points, l.Name)})
		}
	}
	if trouble := t.Trouble(); trouble != "" {
		view.Status = trouble
	}
	return view
}

// Observe is games.Observer's.
func (t *Player) Observe(local time.Duration, predicted bool) (packets []games.Packet) {
	t.look(local, predicted, func(game games.Game, seat int) {
		if observer, ok := game.(games.Observer); ok && (seat >= 0 || t.id == "") {
			packets = observer.Observe(seat)
		}
	})
	return packets
}

// Leaders returns the world's best, as the player's region has last heard.
func (t *Player) Leaders() []Leader {
	if o := t.home(); o != nil {
		return o.ledger().Notices.Leaders
	}
	return nil
}

// Frozen reports whether the region that has the player, or is to get it, confirms nothing.
func (t *Player) Frozen() bool {
	if o := t.peer.outpost(t.sought); t.sought != nowhere && o != nil && o.entered() {
		return o.frozen()
	}
	return t.sought != nowhere && t.peer.book.page(t.sought).Frozen
}

// Trouble says in words why the player cannot play, or is "".
func (t *Player) Trouble() string {
	switch o := t.peer.outpost(t.sought); {
	case t.Frozen():
		return "This region is frozen: most of its stewards are out of reach"
	case t.ousted:
		return "This player is being played at another peer"
	case t.Seat() >= 0 || t.id == "" && t.home() != nil:
		return ""
	case t.sought != nowhere && o != nil && o.entered() && t.id != "" && o.ledger().freeSeat(t.id) < 0:
		return "This region is full; waiting for a seat"
	}
	return "Entering the world"
}
