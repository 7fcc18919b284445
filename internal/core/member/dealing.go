package member

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/secrets"
)

const (
	// dealingAhead is how many of the holder's messages may be unconfirmed. A player's move waits behind them.
	dealingAhead = 8
	// hurriedRoom is the most members of a room in which a deal's frames are acknowledged at once.
	hurriedRoom = 2 * DirectRoom
	// The holder rests so long for each cell that it has worked on, so that ticks come between.
	nativePace, browserPace = 100 * time.Microsecond, 1500 * time.Microsecond
)

// dealing runs this device's part in a game with secrets.
type dealing struct {
	*Member
	holder *secrets.Holder // nil until there has been such a game
	guests map[string]confided
	workAt time.Duration
}

// confided is the key of a guest, which reads its secrets unless its page has one of its own.
type confided struct {
	seed [32]byte
	at   time.Duration
}

// Confide gives the member the key of a guest that it is asking to carry.
func (p *Member) Confide(owner, key string) {
	d := &p.dealing
	if d.guests == nil {
		d.guests = map[string]confided{}
	}
	maps.DeleteFunc(d.guests, func(owner string, c confided) bool {
		return p.since(c.at) > time.Minute && p.state.SessionOf(room.Guest, owner) == nil && p.state.KnockOf(owner) == nil
	})
	d.guests[owner] = confided{secrets.DeviceSeed([]byte(key)), p.now.Ran}
}

// SecretsRead counts those that this member has read for its seats.
func (p *Member) SecretsRead() int {
	if p.dealing.holder == nil {
		return 0
	}
	return p.dealing.holder.Learnt
}

func (p *dealing) carried() (seats []secrets.Carried) {
	for _, x := range p.state.Sessions {
		if x.Seat < 0 || !p.state.Carries(p.self, x) {
			continue
		}
		c := secrets.Carried{Seat: x.Seat, Plain: x.Kind == room.Guest && !p.cfg.IsItsGuest()}
		if x.Kind == room.HouseBot {
			c.Player = secrets.HouseBot
		} else if x.Bot {
			c.Player = secrets.Program
		}
		if guest, ok := p.guests[x.Owner]; ok && x.Kind == room.Guest {
			if c.Guest = &guest.seed; !x.Away {
				c.PlainFor = p.since(guest.at)
			}
		}
		seats = append(seats, c)
	}
	return seats
}

// begin follows a new match, or a state that has been replaced.
func (p *dealing) begin() {
	d := p.state.Dealer()
	if p.holder == nil && d != nil {
		p.holder = secrets.NewHolder(p.cfg.DeviceSeed, p.cfg.Entropy)
	}
	if p.holder == nil {
		return
	}
	p.holder.Reset(func(at secrets.Moment) bool {
		return at.Branch == p.state.Branch || slices.ContainsFunc(p.state.Ancestors, func(a room.Ancestor) bool { return a.Branch == at.Branch && uint32(a.Tick) >= at.Tick })
	})
	if d != nil {
		p.holder.Look(d, p.carried())
	}
}

// follow is given only confirmed frames.
func (p *dealing) follow(applied *room.Applied) {
	switch {
	case applied.Started:
		p.begin()
	case p.holder == nil:
	case applied.Stepped && p.state.HasSecrets():
		now := secrets.Moment{Branch: p.state.Branch, Tick: uint32(p.state.Tick)}
		confirmed := p.state.Timeline().Confirmed()
		p.holder.Follow(secrets.Of(confirmed), secrets.Standpoint{Moment: now, Run: p.state.Run(), Member: uint32(p.self), Seats: p.carried()}, p.underWay() == 0)
		if p.Leading() && len(p.state.Members) <= hurriedRoom && p.state.Dealer().Hurried() {
			p.node.Expedite()
			p.node.Announce()
		}
	default:
		p.holder.Rest()
	}
}

func (p *dealing) underWay() (count int) {
	for _, in := range p.node.Status().Pending {
		if room.IsDealing(in.Data) {
			count++
		}
	}
	return count
}

// work does a little of the holder's, and returns how soon it would do more.
func (p *dealing) work() time.Duration {
	pace := nativePace
	if p.cfg.Browser {
		pace = browserPace
	}
	for p.holder != nil && p.holder.Busy() && !p.suspended && !p.state.Match.Over && p.underWay() < dealingAhead {
		if p.workAt > p.local {
			return p.workAt - p.local
		}
		done := p.holder.Work()
		if p.workAt = p.local + time.Duration(done.Cost)*pace; done.Message != nil {
			p.submit(room.DealingInput(done.Seat, done.Message))
		}
	}
	return tick
}

// prepare seals a move, or adds what opens the card that it plays.
func (p *dealing) prepare(x *room.Session, packet games.Packet) (games.Packet, error) {
	if p.state.Match.Over || !p.state.HasSecrets() {
		return packet, nil
	}
	prepared, opens, err := p.holder.Prepare(p.state.Dealer(), x.Seat, packet)
	if err != nil {
		return packet, errorf("refused", "the move was not played: %v", err)
	}
	if len(prepared.Data) > games.MaxInputBytes {
		return packet, errorf("too_large", "once it is sealed, the move is over the limit of %d bytes", games.MaxInputBytes)
	}
	if !opens {
		return prepared, nil
	}
	// The card would be public even if the move were refused, so the rules are asked here first.
	game, _ := p.state.Type()
	if p.state.Match.Paused {
		return packet, errorf("paused", "the match is paused; resume it to play")
	}
	for _, m := range p.state.Timeline().Try([]games.Input{{Packet: prepared, Seat: x.Seat}}) {
		if r := (games.Reader{Data: m.Data}); m.Seat == x.Seat && m.Op == game.Declared().Refusal {
			return packet, errorf("refused", "the move was not played: %s", plain.Text(cmp.Or(r.Text(len(m.Data)), "it is not allowed")))
		}
	}
	return prepared, nil
}
