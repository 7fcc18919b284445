package sim

import (
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/games/relic"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/stateroom"
	"github.com/understudy/understudy/internal/core/wire"
)

const ms = time.Millisecond

// BuiltIn returns the built-in games.
func BuiltIn() []*games.Type { return []*games.Type{gomoku.Type(), bomber.Type(), relic.Type()} }

// soak is one seed's run: a room plays under faults, then all is mended and it
// must come together again.
type soak struct {
	*World
	pooled     bool
	room       Room
	longest    time.Duration // link
	stormy     bool
	hasObjects bool
	// hasPhones makes most who join browser peers, and crowded draws a large room on narrow uplinks.
	hasPhones, crowded bool
	chattiest          int // the most filler in a chat line
	// uplinkKbps is what members claim. A low one leaves little for repairs.
	uplinkKbps int
}

// Soak runs one seed. The world's Err and Trace tell how it went.
func Soak(seed uint64) *World { return runSoak(seed, false) }

// SoakCrowd is Soak for the rare room in which a stall is hardest to end: over 20 members in groups, on narrow uplinks.
func SoakCrowd(seed uint64) *World { return runSoak(seed, true) }

// phonesEvery is how many seeds there are for each that has browser peers, and pooledEvery for each room that is a server's.
const phonesEvery, pooledEvery = 7, 11

func runSoak(seed uint64, crowded bool) (w *World) {
	s := &soak{World: New(seed, BuiltIn()...), stormy: true, crowded: crowded, hasObjects: seed%stateRoomEvery == 0}
	s.hasPhones = seed%phonesEvery == 0 && !crowded && !s.hasObjects
	s.pooled = seed%pooledEvery == 0
	s.Seats = seed%phonesEvery <= 1
	w = s.World
	defer func() {
		if fault := recover(); fault != nil {
			w.Failf("panic: %v\n%s", fault, debug.Stack())
		}
	}()
	s.open()
	s.play()
	s.weather()
	for end := s.Now + s.Between(time.Second, 2*s.room.Grace+2*time.Second); s.Now < end && s.err == nil; {
		s.Run(s.Between(0, pick(s.World, 100*ms, 600*ms, 1500*ms)))
		s.fault()
	}
	if s.mend(); s.hasObjects && s.err == nil {
		s.awaitOneWorld()
	}
	return w
}

func pick[T any](w *World, choices ...T) T { return choices[w.Below(len(choices))] }

func (s *soak) open() {
	size := pick(s.World, 1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 5, 5, 5, 6, 7)
	if s.Chance(0.015) {
		size = 8 + s.Below(25)
	}
	if s.crowded {
		size = 21 + s.Below(12)
	}
	s.longest = pick(s.World, ms/10, ms, 10*ms, 20*ms, 40*ms)
	s.chattiest = pick(s.World, 0, 0, 40, 480)
	s.Bots = s.Chance(0.1)
	s.room = Room{Game: pick(s.World, "gomoku", "bomber", "bomber"), Seats: size}
	if s.Chance(0.02) {
		s.room.Game, s.room.Options = "relic", map[string]string{"size": "64", "objects": "200"}
	}
	if s.Chance(0.08) {
		s.types = append(s.types, Bulky(pick(s.World, 5_000, 20_000, 100_000)))
		s.room.Game, s.room.Options = "bulky", nil
	}
	if s.room.Game == "bomber" && s.Chance(0.1) {
		s.room.Seats, s.room.Bots = size+1, 1
	}
	if s.Chance(0.04) {
		s.AsModule(s.room.Game, Noise(10_000))
	}
	if s.hasObjects {
		s.types, s.room.Game, s.room.Options, s.room.Bots = append(s.types, stateroom.Type()), stateroom.Name, nil, 0
		s.After(0, s.pollObjects)
	}
	if s.room.Game == "gomoku" {
		s.Bots = false // Its search would take most of the run's time.
	}
	s.room.Settings = room.Settings{
		Strategy: pick(s.World, room.Strategies...),
		// A short grace lets a short run reach forks. It must outlast an election.
		Pooled: s.pooled,
		Grace:  pick(s.World, 2*time.Second, 2*time.Second, 2*time.Second, 5*time.Second) + 20*s.longest,
		Hold:   pick(s.World, 500*ms, 3*time.Second, 90*time.Second),
	}
	s.room.Secret = pick(s.World, "", "", "sesame")
	if size >= 6 && s.Chance(0.5) {
		s.room.Groups, s.uplinkKbps = 2+s.Below(size/4+1), pick(s.World, 0, 600)
	}
	if s.crowded {
		s.room.Groups, s.uplinkKbps = 2+s.Below(size/4+1), 600
	}
	s.machine().Host(s.room, s.role())
	for range size - 1 {
		s.Run(s.Between(0, 20*ms))
		s.join(s.machine())
	}
	if s.Chance(0.8) {
		s.RunUntil(5*time.Second, s.Settled)
	}
}

func (s *soak) machine() *Machine {
	m := s.Add(fmt.Sprintf("p%d", len(s.Machines)+1), s.Between(0, s.longest))
	m.Drift, m.CoarseTimers = s.Below(401)-200, s.Chance(0.2)
	m.isPhone = s.hasPhones && len(s.Machines) > 1 && s.Chance(0.8)
	return m
}

func (s *soak) role() Role {
	role := Role{Watch: s.Chance(0.15), Bot: s.Bots, Power: 1 + s.Below(16), UplinkKbps: s.uplinkKbps}
	if s.Chance(0.1) {
		role.Priority = 1
	}
	return role
}

func (s *soak) join(m *Machine) {
	var via []*Machine
	for _, p := range s.Running() {
		if p.In() {
			via = append(via, p.Machine)
		}
	}
	role := s.role()
	if m.isPhone {
		role = Role{Browser: true}
	}
	if len(via) > 0 {
		m.Join(role, pick(s.World, via...))
	}
}

// play keeps sending inputs, and looking at screens so that they are predicted.
func (s *soak) play() {
	running := s.Running()
	if !s.stormy {
		return
	}
	s.After(s.Between(0, 400*ms/time.Duration(len(running)+1)), s.play)
	if len(running) == 0 {
		return
	}
	p := pick(s.World, running...)
	if !p.active() || !p.In() {
		return
	}
	switch s.Below(8) {
	case 0, 1:
		p.Say(s.Below(s.chattiest + 1))
	case 2:
		p.Move()
	case 3:
		_ = p.Input(games.Packet{Op: pick(s.World, room.OpReady, room.OpReady, room.OpReady, room.OpResume, room.OpSit)})
	case 4:
		if p.Predicted(); p.Seat != nil && p.Carrier.Entered() {
			p.Seat.Status()
		}
	default:
		if t, err := p.State().Type(); p.State().HasObjects() {
			s.useObjects(p)
		} else if err == nil {
			op := t.Inputs[s.Below(min(len(t.Inputs), 2))]
			numbers := make([]int, len(op.Fields))
			for i, field := range op.Fields {
				numbers[i] = s.Below(max(len(field.Choices), 5))
			}
			_ = p.Input(games.NewPacket(op.Code, numbers...)) // A refusal is a fine outcome too.
		}
	}
}

func (s *soak) weather() {
	s.Jitter = pick(s.World, 0, 0, 2*ms, 20*ms)
	s.Loss, s.Burst = pick(s.World, 0, 0, 0.01, 0.05, 0.15, 0.3), 1+s.Below(4)
	s.Duplicate, s.Reorder = pick(s.World, 0, 0, 0.1, 0.5), pick(s.World, 0, 0, 0.05, 0.3)
	s.Logf("jitter %v, loss %v in bursts of %d, duplicates %v, reordering %v", s.Jitter, s.Loss, s.Burst, s.Duplicate, s.Reorder)
}

// victim favours the peers whose loss matters.
func (s *soak) victim() *Process {
	running := s.Running()
	if len(running) == 0 {
		return nil
	}
	if p := pick(s.World, s.Coordinator(), s.Coordinator(), s.Backup(), nil, nil); p != nil {
		return p
	}
	return pick(s.World, running...)
}

func (s *soak) fault() {
	p := s.victim()
	if p == nil {
		return
	}
	m, lasting := p.Machine, s.Between(0, pick(s.World, 300*ms, 1500*ms, 2*s.room.Grace))
	if m.isPhone && s.Chance(0.5) {
		s.phoneFault(p, lasting)
		return
	}
	kind := s.Below(17)
	// Someone has to be left, or the end of the run would check nothing.
	if kind <= 3 && !slices.ContainsFunc(s.Running(), func(q *Process) bool { return q != p && q.In() && !q.leaving }) {
		kind = 4
	}
	switch kind {
	case 0, 1:
		p.Crash()
	case 2:
		p.Crash()
		s.After(lasting/4, func() {
			if m.Process == nil && s.stormy {
				s.join(m)
			}
		})
	case 3:
		p.Quit()
	case 4:
		if len(s.Machines) < 32 {
			s.join(s.machine())
		}
	case 5:
		p.Pause()
		s.After(lasting, p.Resume)
	case 6:
		p.Sleep()
		s.After(lasting, p.Resume)
	case 7, 8:
		side := slices.DeleteFunc(slices.Clone(s.Machines), func(other *Machine) bool { return other != m && s.Chance(0.7) })
		s.Logf("%s is cut off for %v, on a side of %d", m.Name, lasting, len(side))
		s.Partition(side...)
		s.After(lasting, s.Heal)
	case 9, 10:
		s.cutSome(m, lasting)
	case 11:
		s.weather()
	case 12:
		p.Jump(s.Between(0, pick(s.World, 100*ms, 3*time.Second, time.Hour)))
	case 13:
		s.cap(m, lasting)
	case 14:
		_ = p.Input(games.Packet{Op: pick(s.World, room.OpPause, room.OpStand, room.OpEnd)})
	case 15:
		s.moveGuest(p)
	case 16:
		s.manage()
	}
}

// phoneFault reloads a page, or locks phones. Locked together between matches, they make the room doze.
func (s *soak) phoneFault(p *Process, lasting time.Duration) {
	lock := func(phone *Process) {
		if phone.active() && phone.In() && s.Chance(0.3) {
			phone.hidden = true // It may have the time to give up its vote.
			phone.step()
		}
		phone.Freeze()
		s.After(lasting, phone.Resume)
	}
	switch s.Below(3) {
	case 0:
		if slices.ContainsFunc(s.Running(), func(q *Process) bool { return q != p && q.In() && !q.leaving }) {
			p.Crash()
			s.join(p.Machine)
		}
	case 1:
		lock(p)
	case 2:
		lasting *= 3
		for _, q := range s.Running() {
			if q.Machine.isPhone && s.Chance(0.8) {
				lock(q)
			}
		}
	}
}

// moveGuest brings in one of a few guests, moves it here from another member, or drops it.
func (s *soak) moveGuest(p *Process) {
	token := pick(s.World, "g1", "g2", "g3")
	if p.active() && p.In() {
		_ = p.Submit(p.Local(), pick(s.World, room.GuestInput(room.Caller{Owner: token, Name: token}), room.GuestInput(room.Caller{Owner: token, Name: token, Watch: true}), room.GuestGoneInput(token, s.Chance(0.5))))
	}
}

// manage has the owner remove someone, or change the game.
func (s *soak) manage() {
	for _, p := range s.Running() {
		if x := p.Session(); x == nil || x.ID != p.State().Owner {
			continue
		}
		if s.Chance(0.4) {
			target := pick(s.World, p.State().Sessions...)
			s.Logf("%s removes %s", p.Machine.Name, target.Name)
			_ = p.Input(games.NewPacket(room.OpRemove, int(target.ID)))
			return
		}
		plan := s.Plan(Room{Game: "bomber", Seats: 2 + s.Below(4), Bots: s.Below(2)})
		if plan.Game.Digest == "" {
			s.Logf("%s changes the game", p.Machine.Name)
			_ = p.Input(games.Packet{Op: room.OpEnd})
			_ = p.Input(room.PlanPacket(plan))
		}
	}
}

// cutSome makes a one-way or partial partition.
func (s *soak) cutSome(m *Machine, lasting time.Duration) {
	outward, inward, share := s.Chance(0.6), s.Chance(0.6), pick(s.World, 0.3, 0.6, 1)
	for _, other := range s.Machines {
		if other == m || !s.Chance(share) {
			continue
		}
		if outward {
			s.Logf("%s cannot reach %s for %v", m.Name, other.Name, lasting)
			s.Cut(m, other)
		}
		if inward {
			s.Logf("%s cannot reach %s for %v", other.Name, m.Name, lasting)
			s.Cut(other, m)
		}
	}
	s.After(lasting, s.Heal)
}

// cap starves an uplink, which may leave its machine as good as cut off.
func (s *soak) cap(m *Machine, lasting time.Duration) {
	m.UplinkKbps = pick(s.World, 50, 200, 1000)
	s.Logf("%s's uplink is %d kbit/s for %v", m.Name, m.UplinkKbps, lasting)
	s.After(lasting, func() { s.uncap(m) })
}

func (s *soak) uncap(m *Machine) {
	if m.UplinkKbps != 0 && m.Process != nil {
		m.Process.upSince = max(s.Now, m.busy-maxQueueing) // A large message may still be leaving.
	}
	m.UplinkKbps = 0
}

// backlogTime is how long narrow uplinks may need for the frames of a stall.
const backlogTime = 3 * time.Second

// hasLetGo reports whether a process's branch has ended its membership. It must then join again, which takes as long as its snapshot.
func (s *soak) hasLetGo(p *Process) bool {
	return slices.ContainsFunc(s.Running(), func(q *Process) bool {
		return q.In() && q.branch == p.branch && q.State().Tick > p.State().Tick && q.State().Member(p.Self()) == nil
	})
}

// mend stops every fault, and demands progress.
func (s *soak) mend() {
	s.Logf("all faults stop")
	s.stormy = false
	s.Heal()
	s.Jitter, s.Loss, s.Duplicate, s.Reorder = 0, 0, 0, 0
	for _, m := range s.Machines {
		s.uncap(m)
		if m.Process != nil {
			m.Process.Resume()
		}
	}
	mendedAt, limit := s.Now, time.Second+10*4*s.longest
	if s.uplinkKbps != 0 {
		limit += backlogTime
	}
	before := map[*Process]*branch{}
	for _, p := range s.Running() {
		if p.In() && p.InMajority(0) {
			before[p] = p.branch
		}
	}
	waiting := func(p *Process) bool { return p.In() && p.ConfirmedAt <= mendedAt+4*s.longest+wire.TickPeriod }
	if !s.RunUntil(limit, func() bool { return !slices.ContainsFunc(s.Running(), waiting) }) {
		for _, p := range s.Running() {
			if waiting(p) && p.branch == before[p] && p.InMajority(limit-maxQueueing) && !s.hasLetGo(p) {
				s.Failf("%s is in a majority and has confirmed nothing for %v", p.Machine.Name, limit)
			}
		}
	}
	// A room waits for phones that will never wake, until someone wants to go on.
	if s.hasPhones && !s.RunUntil(2*s.room.Grace, s.Settled) && slices.ContainsFunc(s.Running(), func(p *Process) bool { return p.Dozing() }) {
		for _, p := range s.Running() {
			if p.Dozing() {
				s.Add(fmt.Sprint("late", len(s.Machines)), 0).Join(Role{}, p.Machine)
			}
		}
	}
	whole := func() bool {
		return len(s.Running()) == 0 || s.Settled() && !slices.ContainsFunc(s.Running(), func(p *Process) bool { return p.Unconfirmed() > 0 })
	}
	if s.RunUntil(2*s.room.Grace+35*time.Second, whole) {
		s.Reunited = len(s.Running()) > 0
		s.CheckResults()
		s.Run(time.Second)
		s.checkSeats()
	} else if !s.estranged() {
		s.describe()
		s.Failf("the room did not come together with every input confirmed")
	}
}

// estranged reports whether what keeps the room apart is only that its branches
// have no acquaintance in common: all who knew both sides are gone, or were removed.
func (s *soak) estranged() bool {
	running := s.Running()
	for _, p := range running {
		if !p.In() || p.Unconfirmed() > 0 || s.Now-p.ConfirmedAt > time.Second {
			return false
		}
		for _, q := range running {
			barred := p.State().Bars(q.Machine.Name) || q.In() && q.State().Bars(p.Machine.Name)
			if q.branch != p.branch && q.In() && p.Knows(q.Machine.Name) && q.Knows(p.Machine.Name) && !barred {
				return false
			}
		}
	}
	return slices.ContainsFunc(running, func(p *Process) bool { return p.branch != running[0].branch })
}

func (s *soak) describe() {
	for _, p := range s.Running() {
		if !p.In() {
			s.Logf("%s is still joining", p.Machine.Name)
			continue
		}
		state, log := p.State(), p.Node().Status()
		s.Logf("%s: member %d of %d present, branch %x, epoch %d, coordinator %d, first %d, voters %v, tick %d of %d due, %d lines unconfirmed",
			p.Machine.Name, p.Self(), state.Present(), state.Branch, log.Epoch, log.Coordinator, state.Members[0].ID, log.Voters,
			state.Tick, wire.TickAt(p.RoomTime(p.Local())), p.Unconfirmed())
	}
}
