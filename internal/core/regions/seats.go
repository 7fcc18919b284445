package regions

import (
	"bytes"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
)

const (
	// awayFor is how long a seat waits for a peer that is out of reach. The traveller is then parked.
	awayFor = 10 * time.Second
	// shadowFor is how long a shadow outlasts its hand-over, for screens that have yet to see the arrival.
	shadowFor = 600 * time.Millisecond
)

// A carrier is one of the room's members, as the region knows it.
type carrier struct {
	ID   string
	Away bool
	// Delay is the data of its last OpDelay.
	Delay []byte
}

func (m *carrier) code(c coder) {
	c.id(&m.ID)
	c.flag(&m.Away)
	c.bytes(&m.Delay, games.MaxInputBytes)
}

// A request is a peer's, to play a traveller or to stop.
type request struct {
	ID, Name string
	Run      uint64
	// Moves is the number of its next move. New says that the directory has it begin here.
	Moves int
	New   bool
}

func (q *request) code(c coder) {
	c.id(&q.ID)
	c.text(&q.Name, maxNameBytes)
	c.bits(&q.Run)
	c.count(&q.Moves)
	c.flag(&q.New)
}

// A move is a traveller's input to the game. They are numbered, so that one made during a hand-over counts once.
type move struct {
	Seat, Number int
	games.Packet
}

func (m *move) code(c coder) {
	c.count(&m.Seat)
	c.count(&m.Number)
	c.packet(&m.Packet)
}

// sender returns the carrier of an input, or nil.
func (r *region) sender(in games.Input) *carrier {
	if in.Seat < 0 || in.Seat >= len(r.Carriers) {
		return nil
	}
	return &r.Carriers[in.Seat]
}

func (r *region) carrierOf(p *place) *carrier {
	for i := range r.Carriers {
		if r.Carriers[i].ID == p.Carrier {
			return &r.Carriers[i]
		}
	}
	return &carrier{Away: true}
}

// noteCarrier takes the room's word on a member, and passes it on for the travellers that it plays.
func (r *region) noteCarrier(in games.Input) {
	c := r.sender(in)
	if c == nil {
		return
	}
	id := c.ID
	switch in.Op {
	case games.OpIdentity:
		c.ID = games.ReadIdentity(in.Data).ID
		id = c.ID
	case games.OpAway, games.OpBack:
		c.Away = in.Op == games.OpAway
	case games.OpDelay:
		c.Delay = bytes.Clone(in.Data)
	case games.OpLeft:
		*c = carrier{}
	}
	for seat := range r.Seats {
		if p := &r.Seats[seat]; r.Phase == awake && p.plays() && p.Carrier == id {
			r.tellCarrier(seat)
		}
	}
}

func (r *region) tellCarrier(seat int) {
	p := &r.Seats[seat]
	c := r.carrierOf(p)
	if len(c.Delay) > 0 {
		r.tell(seat, games.Packet{Op: games.OpDelay, Data: c.Delay})
	}
	switch {
	case c.Away && !p.Away:
		r.tell(seat, games.Packet{Op: games.OpAway})
	case p.Away && !c.Away:
		r.tell(seat, games.Packet{Op: games.OpBack})
	default:
		return
	}
	p.Away, p.Since = c.Away, r.Now
}

func (r *region) move(in games.Input) {
	var m move
	c := r.sender(in)
	if c == nil || !decode(in.Data, &m) || m.Seat >= len(r.Seats) || m.Op < games.FirstOpcode {
		return
	}
	p, next := &r.Seats[m.Seat], &r.Seats[m.Seat].Moves
	number := m.Number
	if r.predicting {
		next, number = &r.foreseen[m.Seat], number-p.Moves
	}
	if p.ID != "" && p.Carrier == c.ID && number == *next {
		*next++
		r.told = append(r.told, games.Input{Packet: m.Packet, Seat: m.Seat, Lag: in.Lag})
	}
}

// GuestMark starts the id of a traveller that any peer may carry. Any other is played only by the peer whose identity it is.
const GuestMark = "g"

func (r *region) request(in games.Input) {
	var q request
	c := r.sender(in)
	if c == nil || !decode(in.Data, &q) || len(q.ID) > maxNameBytes || q.ID == "" || q.ID != c.ID && q.ID[:1] != GuestMark {
		return
	}
	seat, parked := r.seatOf(q.ID), r.parked(q.ID)
	t := traveller{ID: q.ID}
	switch free := r.freeSeat(q.ID); {
	case in.Op == opQuit:
		if seat >= 0 && r.Seats[seat].Run == q.Run {
			r.vacate(seat)
		}
		return
	case seat >= 0 && r.Seats[seat].Run == q.Run:
		return
	case seat >= 0:
		// Its last peer may have died with a key down.
		t = r.Seats[seat].traveller
		r.tell(seat, games.Packet{Op: games.OpAway})
		r.Seats[seat].Away = true
	case free < 0:
		return
	case parked >= 0:
		t = r.Parked[parked]
		r.Parked = slices.Delete(r.Parked, parked, parked+1)
	case q.New && len(r.Born) < 2*maxBorn && !slices.Contains(r.Born, q.ID):
		r.Born = append(r.Born, q.ID)
	default:
		return
	}
	t.Name, t.Carrier, t.Run, t.Moves = q.Name, c.ID, q.Run, q.Moves
	if seat >= 0 {
		r.Seats[seat].traveller = t
		r.tellCarrier(seat)
		return
	}
	var name games.Writer
	name.Text(t.Name)
	r.seat(t, games.Packet{Op: games.OpSeated, Data: name.Data})
}

// freeSeat prefers the one that a traveller's own shadow has. It is negative if there is none.
func (r *region) freeSeat(id string) int {
	if seat := slices.IndexFunc(r.Seats, func(p place) bool { return p.ID == id && p.Shadow }); seat >= 0 {
		return seat
	}
	return slices.IndexFunc(r.Seats, func(p place) bool { return p.ID == "" })
}

func (r *region) seat(t traveller, how games.Packet) bool {
	seat := r.freeSeat(t.ID)
	if seat < 0 {
		return false
	}
	r.vacate(seat)
	r.dropNote(t.ID)
	r.Seats[seat] = place{traveller: t}
	r.tell(seat, games.Identity{ID: t.ID}.Packet())
	r.tell(seat, how)
	r.tellCarrier(seat)
	return true
}

func (r *region) arrive(d delivery) bool {
	return r.seat(*d.Traveller, games.Parcel{Region: d.From, Player: d.Traveller.Name, Packet: d.Packet}.As(games.OpArrived))
}

func (r *region) vacate(seat int) {
	switch p := &r.Seats[seat]; {
	case p.Shadow:
		r.tell(seat, games.Packet{Op: games.OpHandedOver})
	case p.ID != "":
		r.tell(seat, games.Packet{Op: games.OpLeft})
		r.Parked = append(r.Parked, traveller{ID: p.ID, Name: p.Name, Hops: p.Hops, Points: p.Points})
	}
	r.Seats[seat] = place{}
}

func (r *region) handOver(seat int, p games.Parcel) {
	from := &r.Seats[seat]
	t := from.traveller
	t.Hops++
	from.Shadow, from.To, from.Number, from.Since = true, p.Region, r.routeTo(p.Region).sent(), r.Now
	r.send(p.Region, parcel{Packet: p.Packet, Traveller: &t})
}

// tendSeats frees those that have waited long enough.
func (r *region) tendSeats() {
	for seat := range r.Seats {
		p := &r.Seats[seat]
		if p.ID == "" {
			continue
		}
		r.UsedAt = r.Now
		switch {
		case p.Shadow && r.routeTo(p.To).Cleared <= p.Number && len(r.routeTo(p.To).Outbox) > 0:
			p.Since = r.Now
		case p.Shadow && r.Now-p.Since > shadowFor, !p.Shadow && p.Away && r.Now-p.Since > awayFor:
			r.vacate(seat)
		}
	}
}
