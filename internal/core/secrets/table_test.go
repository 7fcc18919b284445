package secrets_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/core/secrets"
	"github.com/understudy/understudy/internal/verify/sim"
)

const ms = time.Millisecond

// A table is a simulated room, with a spy beside it.
type table struct {
	*sim.World
	spy *secrets.Spy
	// deviceKeys are by machine, and guestKeys by the hash that a room knows a guest by.
	deviceKeys, guestKeys map[string]string
	// guests are the plain ones, by their keys.
	guests map[string]guest
	// seen has the last tick of each branch that the spy has been shown.
	seen map[uint32]uint32
	// botHosts are the keys of the devices that have run house bots.
	botHosts map[string]bool
	// heirs are the holders that each fork began with, until all have been in it at once.
	heirs map[uint32][]string
	// inputs are the game's, of the first branch.
	inputs [][]games.Input

	rekeyed, dealtAgain, ended bool
}

type guest struct {
	*seat.Seat
	at *sim.Process
}

func newTable(seed uint64, types ...*games.Type) *table {
	t := &table{
		World: sim.New(seed, append(types, parlourType())...), spy: secrets.NewSpy(),
		deviceKeys: map[string]string{}, guestKeys: map[string]string{}, guests: map[string]guest{},
		seen: map[uint32]uint32{}, botHosts: map[string]bool{}, heirs: map[uint32][]string{},
	}
	t.Seats, t.OnStep, t.OnApplied = true, t.overhear, t.look
	t.Run(ms) // The spy takes 0 for never.
	return t
}

func pageKey(m *sim.Machine) string { return "the key of the guest at " + m.Name }

func (t *table) machine(delay time.Duration) *sim.Machine {
	m := t.Add(fmt.Sprint("p", len(t.Machines)+1), delay)
	t.deviceKeys[m.Name] = t.spy.Give(m.Name, m.DeviceSeed(), t.Now)
	t.confide(m, pageKey(m))
	return m
}

func (t *table) confide(m *sim.Machine, key string) {
	t.guestKeys[seat.GuestID(key)] = t.spy.Give(m.Name, secrets.DeviceSeed([]byte(key)), t.Now)
}

// serve has a process carry a plain guest.
func (t *table) serve(p *sim.Process, device seat.Device) {
	if p.Carrier == nil || !p.Carrier.Entered() {
		return
	}
	t.release(device.Key)
	t.confide(p.Machine, device.Key)
	if s, err := p.Carrier.Guest(p.Local(), device); err == nil {
		t.guests[device.Key] = guest{s, p}
	}
}

func (t *table) release(key string) {
	if g, ok := t.guests[key]; ok && g.at.Machine.Process == g.at {
		g.Release(g.at.Local(), false)
	}
	delete(t.guests, key)
}

func (t *table) overhear(p *sim.Process) {
	if !p.In() {
		return
	}
	state := p.State()
	if _, known := t.heirs[state.Branch]; !known && state.Branch != 0 {
		if t.heirs[state.Branch] = nil; state.HasSecrets() && !state.Match.Over {
			t.heirs[state.Branch] = state.Dealer().Holders()
		}
	}
	for _, in := range p.Node().Status().Pending {
		if !room.IsDealing(in.Data) {
			continue
		}
		_, packet := room.Split(in.Data)
		if t.spy.Hear(packet.Data[1:], t.Now) && len(t.heirs[state.Branch]) > 0 {
			t.Failf("%s uses seeds that its fork inherited, while a holder may be playing elsewhere", p.Machine.Name)
		}
	}
}

func (t *table) look(p *sim.Process, applied *room.Applied) {
	state := p.State()
	if !applied.Stepped || uint32(state.Tick) <= t.seen[state.Branch] || !state.HasSecrets() {
		return
	}
	if t.seen[state.Branch] = uint32(state.Tick); state.Branch == 0 {
		t.inputs = append(t.inputs, slices.Clone(applied.GameInputs))
	}
	if host := state.Member(state.BotHost); host != nil {
		t.botHosts[t.deviceKeys[host.Key]] = true
	}
	d := state.Dealer()
	t.spy.See(d, t.Now, func(place int, key string) bool {
		e := state.Match.Entrants[place]
		if e.Kind == room.HouseBot {
			return t.botHosts[key]
		}
		return key == t.guestKeys[e.Owner] || slices.ContainsFunc(t.Machines, func(m *sim.Machine) bool {
			return key == t.deviceKeys[m.Name] && (m.Name == e.Owner || seat.GuestID(pageKey(m)) == e.Owner)
		})
	})
	all, void := d.Generations()
	t.rekeyed, t.dealtAgain, t.ended = t.rekeyed || all > void+1, t.dealtAgain || void > 0, t.ended || applied.Ended
	isAbsent := func(key string) bool {
		return !slices.ContainsFunc(state.Members, func(m *room.Member) bool { return m.Present() && !m.Apart && t.deviceKeys[m.Key] == key })
	}
	if gaveUp := slices.ContainsFunc(applied.GameInputs, func(in games.Input) bool { return in.Op == secrets.OpNews }) && len(d.Holders()) == 0; gaveUp || applied.Ended || !slices.ContainsFunc(t.heirs[state.Branch], isAbsent) {
		t.heirs[state.Branch] = nil
	}
	if strings.Contains(d.Dispute(), "falsely") {
		t.Failf("among honest devices, %s", d.Dispute())
	}
}

// offers returns what a seat's screen lets it send.
func offers(p *sim.Process, s *seat.Seat) (items []games.Item) {
	if scene, ok := s.Predicted(p.Local()); ok {
		items = slices.DeleteFunc(scene.View().Form.Items(), func(item games.Item) bool { return item.Send.Op == 0 })
	}
	return items
}

// open seats some laptops, and waits for the deal.
func open(tb testing.TB, game string, seats int, types ...*games.Type) *table {
	tb.Helper()
	t := newTable(1, types...)
	t.machine(ms/10).Host(sim.Room{Game: game, Seats: seats, Settings: room.Settings{Grace: 2 * time.Second}}, sim.Role{})
	for range seats - 1 {
		t.machine(ms/10).Join(sim.Role{}, t.Machines[0])
	}
	tb.Cleanup(func() {
		if _, leak := t.spy.Leak(); t.Err() != nil || leak != nil {
			tb.Errorf("%v %v\n%s", t.Err(), leak, strings.Join(t.Trace(), "\n"))
		}
	})
	t.Run(4 * time.Second)
	return t
}

func (t *table) process(i int) *sim.Process { return t.Machines[i].Process }

// hand returns the cards of parlour that a process's own seat can read.
func hand(p *sim.Process) []int { return handOf(p.Seat) }

func handOf(s *seat.Seat) []int {
	scene, _ := s.Confirmed()
	cards, _ := opHand.Read(scene.Game.(games.Observer).Observe(scene.Seat)[0])
	return cards.Cards
}

func standing(p *sim.Process) secrets.Standing { return *p.Seat.Status().Secrets }
