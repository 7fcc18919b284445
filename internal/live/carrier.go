package live

import (
	"context"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/net/invite"
)

// The methods of seat.Carrier, behind the room's lock. Once the room has ended
// they return zero values or the error "closed".

// renewalTime is how long an invite waits for the room to draw a new secret.
const renewalTime = 2 * time.Second

// Warn shows this peer's user an error event.
func (r *Room) Warn(code, message string) {
	r.read(func(time.Duration) { r.carrier.Warn(code, message) })
}

// Offer replaces the inputs that wait in a slot.
func (r *Room) Offer(slot int, packets ...games.Packet) {
	r.drive(func(time.Duration) { r.carrier.Offer(slot, packets...) })
}

// HasGuest reports whether a guest's key holds a place in the room.
func (r *Room) HasGuest(key string) bool { return r.Recall(key).Player != 0 }

// Onlooker describes the room to someone who has no place in it.
func (r *Room) Onlooker() Status { return get(r, r.carrier.Onlooker) }

// Recall returns what the room remembers of a guest's key.
func (r *Room) Recall(key string) seat.Recollection {
	return get(r, func() seat.Recollection { return r.carrier.Recall(key) })
}

// Matches returns the ids of the room's latest matches.
func (r *Room) Matches() []uint64 { return get(r, r.carrier.Matches) }

// NewBystander returns a seat that belongs to nobody, and has news of the objects of its own. Release it after use.
func (r *Room) NewBystander() *Seat { return &Seat{room: r, seat: r.carrier.Bystander()} }

// PageOpened tells the room that this peer's player has opened the page.
func (r *Room) PageOpened() {
	if r.Entered() {
		r.drive(r.carrier.PageOpened)
	}
}

// GuestDoors returns where guests can come in.
func (r *Room) GuestDoors() seat.GuestDoors { return get(r, r.carrier.GuestDoors) }

// ServeGuests tells the room where this peer serves guests.
func (r *Room) ServeGuests(url string) error {
	return r.request(func(local time.Duration) error { return r.carrier.ServeGuests(local, url) })
}

// Reserve keeps a seat for a key that is on its way.
func (r *Room) Reserve(key string) {
	r.read(func(local time.Duration) { r.carrier.Reserve(local, key) })
}

// Vacancy reports whether a key belongs here already, and whether a newcomer would get a seat.
func (r *Room) Vacancy(game, key string) (known, free bool) {
	r.read(func(local time.Duration) { known, free = r.carrier.Vacancy(local, game, key) })
	return known, free
}

// InUse reports whether anyone else is in the room, or is still expected at a time.
func (r *Room) InUse(now time.Time) bool {
	return get(r, func() bool { return r.carrier.InUse(now.Sub(r.node.started)) })
}

// Invite returns text that lets another peer join, even once this one has gone.
// Just after a removal it waits a moment, for the new one.
func (r *Room) Invite() string {
	if renewed := func() bool { return !get(r, r.carrier.Uninviting) }; !renewed() {
		ctx, cancel := context.WithTimeout(context.Background(), renewalTime)
		defer cancel()
		_ = r.Await(ctx, renewed) // An invite with no secret is refused in words.
	}
	endpoint := r.node.endpoint()
	inv := invite.Invite{Room: r.id, Members: []invite.Member{{Key: endpoint.Key(), Addrs: endpoint.Addrs()}}}
	for _, relay := range endpoint.Relays() {
		if relay.Addr != "" {
			inv.Relays = append(inv.Relays, relay.Addr)
		} else {
			inv.Relays = append(inv.Relays, relay.Target)
		}
	}
	var others []wire.Contact
	r.read(func(time.Duration) { others, inv.Secret = r.carrier.Invitation() })
	for _, contact := range others {
		inv.Members = append(inv.Members, invite.Member(contact))
	}
	return inv.String()
}

// driver is a room as its carrier sees it. The lock is held.
type driver Room

func (d *driver) PeerID(key string) string { return PeerID(key) }
func (d *driver) Addrs() []string          { return d.node.endpoint().Addrs() }
func (d *driver) Date() time.Time          { return time.Now() }

func (d *driver) BytesSent() (sent uint64) {
	for key := range d.learnt {
		_, toBrowser := d.node.browsers.Load().Status(key)
		sent += d.node.endpoint().Link(key).BytesSent + toBrowser
	}
	return sent
}

func (d *driver) Via(key string) string { return d.node.endpoint().Link(key).Via }

func (d *driver) Path(key string) seat.Path {
	if alive, _ := d.node.browsers.Load().Status(key); alive {
		return seat.Direct
	}
	switch link := d.node.endpoint().Link(key); {
	case !link.Connected:
		return seat.NoPath
	case link.Relayed:
		return seat.Relayed
	case link.TCP:
		return seat.TCP
	}
	return seat.Direct
}
