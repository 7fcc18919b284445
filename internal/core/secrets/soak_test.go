package secrets_test

import (
	"flag"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/verify/sim"
)

var (
	seedCount = flag.Uint64("seeds", 40, "how many seeds to soak")
	firstSeed = flag.Uint64("first", 1, "the first of them")
)

// A soak plays parlour under faults. It must then end, and no machine may have been able to open what was not its own.
type soak struct {
	*table
	phones  map[*sim.Machine]bool
	frozen  map[*sim.Process]bool
	plain   []string
	stormy  bool
	reloads int
	kills   int
}

func pick[T any](w *sim.World, choices ...T) T { return choices[w.Below(len(choices))] }

func TestNoDeviceCanReadAnothersSecrets(t *testing.T) {
	seen := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		s := &soak{table: newTable(seed), phones: map[*sim.Machine]bool{}, frozen: map[*sim.Process]bool{}}
		s.run()
		opened, leak := s.spy.Leak()
		if s.Err() != nil || leak != nil {
			t.Fatalf("seed %d failed %v, %v\n%s", seed, leak, s.Err(), strings.Join(s.Trace(), "\n"))
		}
		for what, happened := range map[string]bool{
			"a secret opened": opened > 0, "a kill": s.kills > 0, "a fork": s.Forks > 0, "a reload": s.reloads > 0, "plain guests": len(s.plain) > 0,
			"bots": len(s.botHosts) > 0 && s.hasBots(), "new seeds": s.rekeyed, "a new deal": s.dealtAgain, "an end": s.ended,
		} {
			if seen[what] += 0; happened {
				seen[what]++
			}
		}
	}
	for _, what := range slices.Sorted(maps.Keys(seen)) {
		if t.Logf("%d runs had %s", seen[what], what); seen[what] == 0 && *seedCount >= 40 {
			t.Errorf("no run had %s", what)
		}
	}
}

func (s *soak) hasBots() bool {
	return slices.ContainsFunc(s.Running(), func(p *sim.Process) bool { return p.In() && p.State().Bots > 0 })
}

func (s *soak) run() {
	defer func() {
		if fault := recover(); fault != nil {
			s.Failf("panic: %v\n%s", fault, debug.Stack())
		}
	}()
	longest := pick(s.World, ms/10, 2*ms, 20*ms)
	devices, bots := pick(s.World, 2, 3, 3, 4, 4, 4, 4, 5), pick(s.World, 0, 0, 0, 1)
	s.plain = []string{"the key of one guest", "the key of another"}[:pick(s.World, 0, 0, 0, 0, 0, 1, 2)]
	screen, hasPhones := s.Chance(0.2), s.Chance(0.4)
	s.machine(longest).Host(sim.Room{
		Game: "parlour", Seats: devices + bots + len(s.plain), Bots: bots, Settings: room.Settings{Grace: 1500*ms + 20*longest, Hold: pick(s.World, time.Second, 4*time.Second)},
	}, sim.Role{Watch: screen})
	for s.stormy = true; len(s.Machines) < devices || screen && len(s.Machines) == devices; {
		m := s.machine(s.Between(0, longest))
		s.phones[m] = hasPhones && s.Chance(0.8)
		s.join(m)
	}
	s.tendGuests()
	s.RunUntil(15*time.Second, func() bool {
		return s.Running()[0].State().HasSecrets() && (len(s.plain) == 0 || len(s.Running()[0].State().Dealer().Holders()) > 0)
	})
	s.Loss = pick(s.World, 0, 0, 0.03)
	s.tap()
	for range 1 + s.Below(3) {
		s.Run(s.Between(0, pick(s.World, 300*ms, 1500*ms)))
		s.fault()
	}
	s.Run(s.Between(0, 3*time.Second))
	s.stormy, s.Loss = false, 0
	s.Heal()
	for _, p := range s.Running() {
		s.thaw(p)
	}
	isPlaying := func(p *sim.Process) bool { return p.In() && !p.State().Match.Over && s.hasPeople(p.State()) }
	if !s.RunUntil(time.Minute, func() bool { return !slices.ContainsFunc(s.Running(), isPlaying) }) {
		for _, p := range s.Running() {
			if isPlaying(p) && p.Seat != nil {
				s.Logf("%s on branch %x: %+v", p.Machine.Name, p.State().Branch, standing(p))
			}
		}
		s.Failf("the match hangs")
	}
}

func (s *soak) hasPeople(state *room.State) bool {
	return slices.ContainsFunc(state.Sessions, func(x *room.Session) bool { return x.Seat >= 0 && !x.Away && x.Kind != room.HouseBot })
}

func (s *soak) laptops() []*sim.Process {
	return slices.DeleteFunc(s.Running(), func(p *sim.Process) bool { return s.phones[p.Machine] || s.frozen[p] || !p.In() })
}

func (s *soak) join(m *sim.Machine) {
	var via []*sim.Machine
	for _, p := range s.Running() {
		via = append(via, p.Machine)
	}
	if len(via) > 0 && m.Process == nil {
		m.Join(sim.Role{Browser: s.phones[m]}, via...)
	}
}

// tendGuests moves a plain guest whose laptop has gone to another.
func (s *soak) tendGuests() {
	for _, key := range s.plain {
		if g, ok := s.guests[key]; (!ok || g.at.Machine.Process != g.at) && len(s.laptops()) > 0 {
			s.serve(pick(s.World, s.laptops()...), seat.Device{Key: key, Name: key})
		}
	}
	s.After(300*ms, s.tendGuests)
}

// tap has someone choose something on their screen. Once all is calm, they give up on a phone that will not return.
func (s *soak) tap() {
	s.After(s.Between(0, 700*ms), s.tap)
	var screens []guest
	for _, p := range s.Running() {
		if p.Seat != nil && !s.frozen[p] {
			screens = append(screens, guest{p.Seat, p})
		}
	}
	for _, key := range s.plain {
		if g, ok := s.guests[key]; ok && g.at.Machine.Process == g.at && !s.frozen[g.at] {
			screens = append(screens, g)
		}
	}
	if len(screens) == 0 {
		return
	}
	g := pick(s.World, screens...)
	if items := offers(g.at, g.Seat); len(items) > 0 {
		_ = g.Send(g.at.Local(), pick(s.World, items...).Send) // Some are too late.
	}
	for _, player := range g.Status().Players {
		if !s.stormy && player.Away && player.Guest && player.Removable && player.KeptFor < 10*time.Minute-5*time.Second {
			_ = g.Send(g.at.Local(), games.NewPacket(room.OpRemove, int(player.ID)))
		}
	}
}

func (s *soak) thaw(p *sim.Process) {
	delete(s.frozen, p)
	p.Resume()
}

func (s *soak) fault() {
	p, lasting := pick(s.World, s.Running()...), s.Between(0, pick(s.World, 500*ms, 4*time.Second))
	if leader := s.Coordinator(); leader != nil && s.Chance(0.4) {
		p = leader
	}
	m, kind := p.Machine, s.Below(8)
	if !slices.ContainsFunc(s.Running(), func(q *sim.Process) bool { return q != p && q.In() }) {
		kind = 7
	}
	switch kind {
	case 0, 1:
		s.kills++
		p.Crash()
	case 2, 3:
		s.reloads++
		p.Crash()
		if laptops := s.laptops(); s.phones[m] && len(laptops) > 0 {
			s.serve(pick(s.World, laptops...), seat.Device{Key: pageKey(m), Name: m.Name})
		}
		s.After(lasting/2, func() {
			s.release(pageKey(m))
			s.join(m)
		})
	case 4:
		if !s.frozen[p] {
			s.frozen[p] = true
			p.Freeze()
			s.After(lasting, func() { s.thaw(p) })
		}
	case 5, 6:
		s.Logf("%s is cut off for %v", m.Name, lasting+2*time.Second)
		s.Partition(slices.DeleteFunc(slices.Clone(s.Machines), func(other *sim.Machine) bool { return other != m && s.Chance(0.7) })...)
		s.After(lasting+2*time.Second, s.Heal)
	case 7:
		s.machine(ms).Join(sim.Role{Watch: true}, m)
	}
}
