package live

import (
	"context"
	"crypto/sha256"
	"slices"
	"strings"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/peer"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/net/invite"
)

// A Seat is a player or watcher that this peer carries: its own, or a guest.
type Seat struct {
	room  *Room
	kind  room.SessionKind
	owner string
	// A guest's request, kept to repeat it.
	name  string
	watch bool
}

// session finds the seat anew each time, since its number can change on rejoining.
func (s *Seat) session() *room.Session {
	p := s.room.peer
	if x := p.State().SessionOf(s.kind, s.owner); x != nil && x.Carrier == p.Self() {
		return x
	}
	return nil
}

func (s *Seat) place() int {
	if x := s.session(); x != nil {
		return x.Seat
	}
	return games.Watcher
}

// Send submits a packet of the game's or of room.Ops. It never blocks. The
// packet is confirmed once and in order, or an error event says it was dropped.
func (s *Seat) Send(packet games.Packet) error {
	err := errorf("closed", "this peer is not in the room")
	s.room.drive(func(local time.Duration) {
		var id room.SessionID
		if x := s.session(); x != nil {
			id = x.ID
		}
		err = s.room.peer.Send(local, id, packet)
	})
	return err
}

// Chat says a line to the room.
func (s *Seat) Chat(text string) error {
	var w games.Writer
	w.Text(strings.ToValidUTF8(text, "\uFFFD"))
	return s.Send(games.Packet{Op: room.OpChat, Data: w.Data})
}

// Choose changes the game or its options, between matches. It may block to
// compile a module.
func (s *Seat) Choose(c Choice) error {
	plan, err := s.room.node.Plan(c)
	if err != nil {
		return err
	}
	plan.AwaitAll = false
	return s.Send(room.PlanPacket(plan))
}

// Ops returns the packets that a seat may send now: the room's, then the game's.
func (s *Seat) Ops() []games.Op {
	ops := slices.Clone(room.Ops)
	s.room.Inspect(func(p *peer.Peer) {
		if t, err := p.State().Type(); err == nil {
			ops = append(ops, t.Inputs...)
		}
	})
	return ops
}

// View returns the seat's screen with its own pending inputs applied, and the
// tick that it shows. ok is false before the first match.
func (s *Seat) View() (view games.View, tick uint32, ok bool) {
	ok = s.Predicted(func(game games.Game, seat int, at uint32) { view, tick = game.View(seat), at })
	return view, tick, ok
}

// Predicted lends out the game as screens show it, as Room.Inspect does.
func (s *Seat) Predicted(read func(game games.Game, seat int, tick uint32)) (ok bool) {
	s.room.Inspect(func(p *peer.Peer) {
		if game, tick := p.Predicted(); game != nil {
			read(game, s.place(), uint32(tick))
			ok = true
		}
	})
	return ok
}

// Confirmed lends out the confirmed game, as Room.Inspect does.
func (s *Seat) Confirmed(read func(game games.Game, seat int, tick uint32)) (ok bool) {
	s.room.Inspect(func(p *peer.Peer) {
		if timeline := p.State().Timeline(); timeline != nil {
			read(timeline.Confirmed(), s.place(), uint32(p.State().Tick))
			ok = true
		}
	})
	return ok
}

// Guest brings in a browser guest or, if the room knows its token, moves its
// seat to this peer. It blocks until that is confirmed. The room learns only a
// hash of the token.
func (r *Room) Guest(ctx context.Context, token, name string, watch bool) (*Seat, error) {
	seat := &Seat{room: r, kind: room.Guest, owner: tokenHash(token), name: plain.Cut(name, room.MaxNameBytes), watch: watch}
	confirmed := r.Subscribe(KindConfirmed)
	defer confirmed.Close()
	err := errorf("closed", "this peer is not in the room")
	r.drive(func(local time.Duration) {
		state := r.peer.State()
		switch {
		case slices.Contains(state.Banned, seat.owner):
			err = errorf("removed", "the room's owner removed you")
		case r.guests[seat.owner] == nil && (len(r.guests) >= room.MaxGuests || len(state.Sessions) >= room.MaxSessions):
			err = errorf("full", "this peer has no space for more guests; use another member's address")
		default:
			r.guests[seat.owner] = seat
			err = r.peer.Submit(local, room.GuestInput(seat.owner, seat.name, watch))
		}
	})
	for err == nil {
		in := false
		r.Inspect(func(*peer.Peer) { in = seat.session() != nil && !seat.session().Away })
		if in {
			return seat, nil
		}
		_, err = confirmed.Next(ctx)
	}
	seat.Release(false)
	return nil, err
}

func tokenHash(token string) string {
	hash := sha256.Sum256([]byte(token))
	return string(hash[:])
}

// HasGuest reports whether a token holds a place in the room, at any member.
func (r *Room) HasGuest(token string) (known bool) {
	r.Inspect(func(p *peer.Peer) { known = p.State().SessionOf(room.Guest, tokenHash(token)) != nil })
	return known
}

// Release ends a guest's connection to this peer. Its seat is kept, unless
// forGood. It does nothing if a later call of Guest has taken the token over.
func (s *Seat) Release(forGood bool) {
	r := s.room
	r.drive(func(local time.Duration) {
		if r.guests[s.owner] == s {
			delete(r.guests, s.owner)
			_ = r.peer.Submit(local, room.GuestGoneInput(s.owner, forGood)) // The hold ends it otherwise.
		}
	})
}

// reclaimGuests brings back guests that the room gave up on while this peer
// was cut off, and that have not moved elsewhere.
func (r *Room) reclaimGuests(local time.Duration) {
	state := r.peer.State()
	for token, seat := range r.guests {
		x := state.SessionOf(room.Guest, token)
		if (x == nil || x.Away) && !slices.Contains(state.Banned, token) && len(r.peer.Node().Pending()) < room.MaxGuests {
			_ = r.peer.Submit(local, room.GuestInput(token, seat.name, seat.watch)) // Tried again in a second.
		}
	}
}

// ServeGuests tells the room where this peer serves guests, or with "" that it has stopped.
func (r *Room) ServeGuests(url string) error {
	if len(url) > wire.MaxAddr {
		return errorf("too_large", "the guests' address has more than %d bytes", wire.MaxAddr)
	}
	err := errorf("closed", "this peer is not in the room")
	r.drive(func(local time.Duration) { err = r.peer.Submit(local, room.GuestURLInput(url)) })
	return err
}

// Invite returns text that lets another peer join, even once this one has gone.
// That of a private room lets its holder in; other rooms still ask for their password.
func (r *Room) Invite() string {
	endpoint := r.node.endpoint
	inv := invite.Invite{Room: r.id, Members: []invite.Member{{Key: endpoint.Key(), Addrs: endpoint.Addrs()}}}
	for _, relay := range endpoint.Relays() {
		if relay.Addr != "" {
			inv.Relays = append(inv.Relays, relay.Addr)
		} else {
			inv.Relays = append(inv.Relays, relay.Target)
		}
	}
	r.Inspect(func(p *peer.Peer) {
		if s := p.State(); s.Private && len(s.Secret) == invite.SecretSize {
			inv.Secret = []byte(s.Secret)
		}
		for _, m := range p.State().Members {
			if m.Present() && m.Key != endpoint.Key() && len(inv.Members) < 8 {
				inv.Members = append(inv.Members, invite.Member(m.Contact))
			}
		}
	})
	return inv.String()
}
