package secrets

import (
	"math/bits"
	"slices"

	"github.com/understudy/understudy/games"
)

const (
	maxDevices = 300
	maxName    = 128
	// longestIdle is when bots, with nobody to ask, deal again.
	longestIdle = 500
)

// company is who is at the table, and with which keys.
type company struct {
	// run names the branch of the room, or the room that resumed it.
	run uint64
	// devices are those present that have said hello.
	devices []device
	seats   []seat
	// awaited are the holders at the time of a fork. Until all are here, another branch may be using the seeds.
	awaited []string
}

// A device is a member, with the key that it keeps through restarts.
type device struct {
	key    string
	member uint32
}

// A Player is what is behind a seat.
type Player int

// A person can tap. A house bot goes with whichever device the room gives it to.
const (
	Person Player = iota
	Program
	HouseBot
)

type seat struct {
	name string // "" if it is empty
	away bool
	binding
	// bindings counts its readers, so that a share for an earlier one is not taken.
	bindings int
	// claimed: the room's owner has given it to another browser.
	claimed bool
	// asking is a binding that needs consent, and trusted has a bit for each seat that has given that.
	asking  binding
	trusted uint32
	// wantsDeal is its vote for a new deal.
	wantsDeal bool
}

// A binding says which key reads a seat's secrets, and at which device. They differ for a plain guest.
type binding struct {
	reader, device string
	player         Player
}

func (s *seat) isOwnDevice() bool { return s.reader == s.device && s.player != HouseBot }

// votes reports whether a person is there to tap.
func (s *seat) votes() bool { return s.name != "" && !s.away && s.player == Person }

func (c *company) isPresent(key string) bool {
	return slices.ContainsFunc(c.devices, func(d device) bool { return d.key == key })
}

// keyOf returns a member's key, or "" if it has not said hello.
func (c *company) keyOf(member uint32) string {
	if i := slices.IndexFunc(c.devices, func(d device) bool { return d.member == member }); i >= 0 {
		return c.devices[i].key
	}
	return ""
}

// Members returns those that the dealer takes to be present.
func (c *company) Members() (members []uint32) {
	for _, d := range c.devices {
		members = append(members, d.member)
	}
	return members
}

// Run returns what Place last told.
func (c *company) Run() uint64 { return c.run }

// nameOf describes a device to players.
func (c *company) nameOf(key string) string {
	name := "the computer that runs the bots"
	for _, s := range slices.Backward(c.seats) {
		if s.device == key && s.isOwnDevice() {
			return s.name
		} else if s.device == key && s.player != HouseBot {
			name = "the computer that serves " + s.name
		}
	}
	return name
}

// noteSeat follows the room's news for the rules.
func (d *Dealer) noteSeat(in games.Input) {
	if in.Seat < 0 || in.Seat >= len(d.seats) {
		return
	}
	switch s := &d.seats[in.Seat]; in.Op {
	case games.OpAway, games.OpBack:
		s.away = in.Op == games.OpAway
	case games.OpSeated, games.OpLeft:
		r := games.Reader{Data: in.Data}
		d.rebind(in.Seat, binding{})
		*s = seat{name: r.Text(maxName), bindings: s.bindings}
		for _, slot := range d.slots {
			slot.shown &^= 1 << in.Seat
		}
	}
}

func (d *Dealer) bind(place int, b binding) {
	switch s := &d.seats[place]; {
	case s.name == "":
	case b.reader == s.reader:
		s.device, s.claimed, s.asking, s.trusted = b.device, false, binding{}, 0
	case s.reader == "" && !s.claimed, s.player == HouseBot, d.current() < 0:
		d.rebind(place, b)
		d.idle = 0
	case b != s.asking:
		s.asking, s.trusted = b, 0
	}
}

// rebind has a seat's secrets shown again, to another key.
func (d *Dealer) rebind(place int, b binding) {
	s := &d.seats[place]
	s.binding, s.bindings, s.claimed, s.asking, s.trusted = b, s.bindings+1, false, binding{}, 0
	for _, slot := range d.slots {
		slot.shares = slices.DeleteFunc(slot.shares, func(sh share) bool { return sh.to == place })
	}
}

// mayVouch reports whether a seat's tap counts for another's new key.
func (d *Dealer) mayVouch(voter, asker int) bool {
	v := &d.seats[voter]
	return voter != asker && d.seats[asker].asking.reader != "" && v.votes() && !v.claimed && v.asking.reader == "" && v.reader != ""
}

// vouched reports whether people of two thirds have consented. Together they could have read that hand anyway.
func (d *Dealer) vouched(s *seat) bool {
	var parties uint64
	g := d.generations[d.current()]
	for voter, v := range d.seats {
		if i := g.indexOf(v.device); s.trusted&(1<<voter) == 0 {
			continue
		} else if i >= 0 && len(g.holders) > 1 {
			parties |= 1 << (i % seeds)
		} else {
			parties |= 1 << (seeds + voter)
		}
	}
	return bits.OnesCount64(parties) >= 2
}

// offersDeal reports whether the players may choose to give this hand up.
func (d *Dealer) offersDeal() bool {
	asks := func(s seat) bool { return s.asking.reader != "" }
	return d.closing == 0 && d.current() >= 0 && len(d.generations) < maxGenerations && (d.stuck() || slices.ContainsFunc(d.seats, asks))
}

// reviewTable acts on who has come, and on their votes.
func (d *Dealer) reviewTable() {
	if d.current() < 0 {
		return
	}
	if len(d.awaited) > 0 && d.dispute == "" && !slices.ContainsFunc(d.awaited, func(key string) bool { return !d.isPresent(key) }) {
		d.awaited, d.idle = nil, 0
		for _, g := range d.generations {
			g.inherited = g.inherited && g.void
		}
	}
	people, votes, offered := 0, 0, d.offersDeal()
	for place := range d.seats {
		s := &d.seats[place]
		if s.trusted != 0 && d.vouched(s) {
			d.rebind(place, s.asking)
		}
		if s.wantsDeal = s.wantsDeal && offered; s.votes() {
			people++
			if s.wantsDeal {
				votes++
			}
		}
	}
	nobodyToAsk := !slices.ContainsFunc(d.seats, func(s seat) bool { return s.name != "" && s.player == Person })
	if offered && (2*votes > people || nobodyToAsk && d.idle >= d.steps(longestIdle)) {
		d.dealAgain()
	}
}

// dealAgain voids every secret. Seats are bound afresh, since there is nothing left to protect.
func (d *Dealer) dealAgain() {
	d.dropDraft()
	for _, g := range d.generations {
		g.void = true
	}
	d.slots, d.jobs, d.reveals, d.awaited, d.dispute, d.idle = nil, nil, nil, nil, "", 0
	for place := range d.seats {
		d.rebind(place, binding{player: d.seats[place].player})
		d.seats[place].wantsDeal = false
	}
	d.deferInputs([]games.Input{{Packet: games.Packet{Op: games.OpNewDeal}, Seat: games.Watcher}})
}

// move follows the room to another branch, or to a resumed one. Members have other numbers there, and say hello again.
func (d *Dealer) move(run uint64, isFork bool) {
	d.dropDraft()
	for _, g := range d.generations {
		g.inherited = g.inherited || isFork
		for _, h := range g.holders {
			atPlay := d.isPresent(h.key) || slices.ContainsFunc(d.seats, func(s seat) bool { return s.device == h.key })
			if isFork && !g.void && atPlay && !slices.Contains(d.awaited, h.key) {
				d.awaited = append(d.awaited, h.key)
			}
		}
	}
	if g := d.current(); isFork && g >= 0 && len(d.awaited) == 0 {
		d.awaited = []string{d.generations[g].holders[0].key}
	}
	d.run, d.devices, d.idle = run, nil, 0
}
