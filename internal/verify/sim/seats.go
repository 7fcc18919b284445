package sim

import (
	"time"

	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/core/secrets"
)

// seating is a process's seat as a driver would give it to a screen, and what that screen has been told.
type seating struct {
	Carrier *seat.Carrier
	// Seat is its own or, in a browser, its guest's, once that is claimed.
	Seat *seat.Seat

	// hidden: its page is not on show.
	hidden bool

	playing, cutOff bool
	toldTick        uint32
	claimAt         time.Duration
}

// driver answers for a machine whose links are all direct, unless it or the other is Relayed.
type driver struct{ *Machine }

func (driver) PeerID(key string) string { return key }
func (driver) Addrs() []string          { return nil }
func (driver) BytesSent() uint64        { return 0 }
func (driver) Via(string) string        { return "" }
func (d driver) Date() time.Time        { return time.Unix(0, 0).Add(d.world.Now) }

func (d driver) Path(key string) seat.Path {
	if d.world.Relayed[d.Name] || d.world.Relayed[key] {
		return seat.Relayed
	}
	return seat.Direct
}

// guestKey is what a machine's page keeps through reloads.
func (m *Machine) guestKey() string { return "the key of the guest at " + m.Name }

// DeviceSeed is what a machine reads hidden hands with.
func (m *Machine) DeviceSeed() [32]byte {
	return secrets.DeviceSeed([]byte("the storage of " + m.Name))
}

// tendSeat follows each Advance of the peer, in a world with Seats.
func (p *Process) tendSeat() {
	if p.Carrier == nil {
		p.Carrier = seat.Carry(p.Member, driver{p.Machine})
	}
	p.Carrier.Advance(p.Local())
	switch {
	case !p.Carrier.Entered() || p.leaving:
	case !p.Role.Browser && p.Seat == nil:
		p.watch(p.Carrier.Own())
	case p.Role.Browser:
		p.Rest(p.Local(), p.hidden)
		p.claimGuest()
	}
}

// claimGuest brings a page's seat to its own peer, and again if the room has given up on it.
func (p *Process) claimGuest() {
	now := p.Machine.world.Now
	if p.Seat != nil && (p.Seat.Present() || now < p.claimAt || p.Member.Unconfirmed() > 0) {
		return
	}
	p.claimAt = now + time.Second/2
	if guest, err := p.Carrier.Guest(p.Local(), seat.Device{Key: p.Machine.guestKey(), Name: p.Machine.Name}); err == nil && p.Seat == nil {
		p.watch(guest)
	}
}

// watch checks that a seat is told a story that makes sense.
func (p *Process) watch(s *seat.Seat) {
	p.Seat = s
	w := p.Machine.world
	turn := func(state *bool, to bool, what string) {
		if *state == to {
			w.Failf("%s is told twice running that %s", p.Machine.Name, what)
		}
		*state = to
	}
	s.Follow(seat.AllKinds, func(event seat.Event) {
		switch e := event.(type) {
		case seat.MatchStarted:
			turn(&p.playing, true, "a match has started")
		case seat.MatchEnded:
			turn(&p.playing, false, "a match has ended")
		case seat.CutOff:
			turn(&p.cutOff, true, "it is cut off")
		case seat.Reconnected:
			turn(&p.cutOff, false, "it is back")
		case seat.Reset:
			p.toldTick = e.Tick
		case seat.Confirmed:
			if e.Tick <= p.toldTick {
				w.Failf("%s is told of tick %d after tick %d, with no reset", p.Machine.Name, e.Tick, p.toldTick)
			}
			p.toldTick = e.Tick
		}
	})
}

// checkSeats fails unless every screen of a settled room has been told how it stands.
func (w *World) checkSeats() {
	for _, p := range w.Running() {
		if p.Seat == nil {
			continue
		}
		switch x := p.Session(); {
		case p.cutOff || p.playing == p.State().Match.Over:
			w.Failf("%s was last told cut off %v and playing %v", p.Machine.Name, p.cutOff, p.playing)
		case x != nil && x.Kind == room.Guest && (x.Away || x.Carrier != p.Self()):
			w.Failf("%s is a peer, and does not carry its own guest", p.Machine.Name)
		}
	}
}
