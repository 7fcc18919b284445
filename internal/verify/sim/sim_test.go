package sim

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

var endless = map[string]string{"rounds": "0"}

// settledRoom opens a room of size peers, which fill its seats.
func settledRoom(t testing.TB, w *World, r Room, size int, link time.Duration, role Role) []*Process {
	t.Helper()
	r.Seats = size
	w.Add("p1", link).Host(r, role)
	for i := 2; i <= size; i++ {
		w.RunUntil(time.Second, w.Add(fmt.Sprint("p", i), link).Join(role, w.Machines[0]).In)
	}
	w.Run(3 * time.Second)
	if !w.RunUntil(time.Minute, w.Settled) {
		w.Failf("the room did not settle")
	}
	verify(t, w)
	return w.Running()
}

func verify(t testing.TB, w *World) {
	t.Helper()
	if w.Err() != nil {
		t.Fatalf("%v\n%s", w.Err(), strings.Join(w.Trace(), "\n"))
	}
}

func TestOneSeedReplaysOneRun(t *testing.T) {
	for seed := range uint64(40) {
		a, b := Soak(seed), Soak(seed)
		if !slices.Equal(a.Trace(), b.Trace()) || !slices.Equal(a.branches[0].history, b.branches[0].history) {
			t.Fatalf("seed %d ran two ways", seed)
		}
	}
}

func TestHotTakeoverMovesNoInput(t *testing.T) {
	for seed := range uint64(20) {
		w := New(seed, BuiltIn()...)
		peers := settledRoom(t, w, Room{Game: "bomber", Options: endless}, 5, time.Duration(1+2*seed)*ms, Role{})
		asked, got := map[string][]wire.Tick{}, map[string][]wire.Tick{}
		w.OnApplied = func(p *Process, applied *room.Applied) {
			for _, in := range applied.Accepted {
				if p == peers[4] {
					got[in.Key] = append(got[in.Key], p.State().Tick)
				}
			}
		}
		w.After(500*ms+w.Between(0, 40*ms), peers[0].Crash)
		for range 100 {
			for _, p := range peers[1:] {
				asked[p.Machine.Name] = append(asked[p.Machine.Name], p.Horizon())
				if err := p.Input(games.NewPacket(0x200, w.Below(5))); err != nil {
					t.Fatal(err)
				}
			}
			w.Run(w.Between(5*ms, 30*ms))
		}
		w.Run(time.Second)
		verify(t, w)
		for _, p := range peers[1:] {
			name := p.Machine.Name
			if !slices.Equal(asked[name], got[name]) {
				t.Errorf("seed %d: %s asked for ticks\n%v\nand got\n%v", seed, name, asked[name], got[name])
			}
		}
	}
}

func TestOwnMoveShowsAtOnce(t *testing.T) {
	w := New(1, BuiltIn()...)
	p := settledRoom(t, w, Room{Game: "bomber", Options: endless}, 3, 50*ms, Role{})[2]
	position := func() (x, y int) {
		game, _ := p.Predicted()
		sprites := game.View(2).Sprites
		me := sprites[slices.IndexFunc(sprites, func(s games.Sprite) bool { return s.Focus })]
		return me.X, me.Y
	}
	x, y := position()
	// Each corner is open in two directions.
	moved := slices.ContainsFunc([]int{0, 1}, func(dir int) bool {
		_ = p.Input(games.NewPacket(0x200, dir))
		nowX, nowY := position()
		return nowX != x || nowY != y
	})
	if !moved {
		t.Error("the predicted player has not moved")
	}
}

func TestPredictionStopsWhenTheSparesDo(t *testing.T) {
	w := New(1, BuiltIn()...)
	p := settledRoom(t, w, Room{Game: "bomber", Options: endless, Settings: room.Settings{Grace: time.Minute}}, 3, ms, Role{})[2]
	w.Partition(p.Machine)
	w.Run(8 * time.Second)
	_, shown := p.Predicted()
	w.Run(time.Second)
	if _, later := p.Predicted(); later != shown || shown < p.State().Tick+failover.MaxSpares {
		t.Errorf("ticks %d and then %d are shown, with %d confirmed", shown, later, p.State().Tick)
	}
}

func TestRoomTimeAgrees(t *testing.T) {
	for seed := range uint64(10) {
		w := New(seed, BuiltIn()...)
		peers := settledRoom(t, w, Room{Game: "gomoku"}, 4, 10*ms, Role{})
		for _, p := range peers {
			before := p.Local()
			p.Machine.Drift, p.Machine.Extra = w.Below(201)-100, w.Between(0, 15*ms)
			p.origin += before - p.Local()
		}
		w.Run(40 * time.Second)
		for range 60 {
			w.Run(time.Second)
			leader := w.Coordinator()
			for _, p := range peers {
				asymmetry := (p.Machine.Extra - leader.Machine.Extra).Abs()
				if off := p.RoomTime(p.Local()) - leader.RoomTime(leader.Local()); off.Abs() > asymmetry/2+2*ms {
					t.Fatalf("seed %d: %s is off by %v on a path lopsided by %v", seed, p.Machine.Name, off, asymmetry)
				}
			}
		}
	}
}

func TestRankFollowsMeasures(t *testing.T) {
	for name, c := range map[string]struct {
		link  time.Duration
		role  Role
		stays bool
	}{
		"an equal stays": {link: 5 * ms, role: Role{Power: 12, UplinkKbps: 50_000}, stays: true},
		"a far host":     {link: 60 * ms, role: Role{Power: 16, UplinkKbps: 100_000}},
		"a weak host":    {link: 5 * ms, role: Role{Power: 2, UplinkKbps: 100_000}},
		"a narrow host":  {link: 5 * ms, role: Role{Power: 16, UplinkKbps: 1000}},
	} {
		w := New(1, BuiltIn()...)
		host := w.Add("host", c.link).Host(Room{Game: "bomber", Seats: 4}, c.role)
		w.Add("far", 60*ms).Join(Role{Power: 16, UplinkKbps: 100_000}, host.Machine)
		w.Add("near", 5*ms).Join(Role{Power: 16, UplinkKbps: 100_000}, host.Machine)
		w.Add("nearer", 4*ms).Join(Role{Power: 16, UplinkKbps: 100_000}, host.Machine)
		w.Run(time.Minute)
		verify(t, w)
		if leader := w.Coordinator().Machine.Name; c.stays != (leader == "host") || leader == "far" || w.Epochs > 1 {
			t.Errorf("%s: %s coordinates, after %d handovers", name, leader, w.Epochs)
		}
	}
}

func TestNarrowBackupStandsBy(t *testing.T) {
	w := New(1, BuiltIn()...)
	peers := settledRoom(t, w, Room{Game: "bomber", Options: endless}, 6, ms, Role{UplinkKbps: 70})
	if running := peers[5].State().Running(); running != failover.Standby {
		t.Errorf("the strategy in force is %v", running)
	}
}

// counter is a game whose state can be spoilt from outside.
type counter struct{ n int }

func (c *counter) Step([]games.Input, *games.Output) { c.n++ }
func (c *counter) View(int) games.View               { return games.View{} }
func (c *counter) Save(w *games.Writer)              { w.Int(c.n) }
func (c *counter) Load(r *games.Reader) error        { c.n = r.Int(); return r.End() }

var counterType = &games.Type{Name: "counter", MinSeats: 1, MaxSeats: 256, DropIn: true, New: func(games.Setup) (games.Game, error) { return &counter{}, nil }}

func TestDesyncIsNamedAndHeals(t *testing.T) {
	w := New(1, counterType)
	w.ExpectDesync = true
	peers := settledRoom(t, w, Room{Game: "counter"}, 3, 10*ms, Role{})
	victim := peers[2]
	victim.State().Timeline().Confirmed().(*counter).n += 1000
	spoilt := victim.State().Tick + 1
	w.Run(time.Second)
	verify(t, w)
	if e := victim.Events; len(e) != 2 || e[0].Kind != member.Desync || e[0].Tick != spoilt || e[1].Kind != member.Healed {
		t.Fatalf("want a desync at tick %d, then healing; got %+v", spoilt, e)
	}
	state := victim.State()
	if w.branches[0].history[state.Tick-1].state != state.Hash() || w.Now-victim.ConfirmedAt > 50*ms {
		t.Error("the peer is not back in step")
	}
}

func TestMemoryLevelsOffInAnHourOfChurn(t *testing.T) {
	w := New(1, BuiltIn()...)
	settledRoom(t, w, Room{Game: "bomber", Options: endless}, 5, 2*ms, Role{})
	steady := w.Running()[4]
	var sizes []int
	for turn := range 360 {
		others := slices.DeleteFunc(w.Running(), func(p *Process) bool { return p == steady })
		pick(w, (*Process).Crash, (*Process).Quit)(pick(w, others...))
		w.Run(5 * time.Second)
		w.Add(fmt.Sprint("n", turn), 2*ms).Join(Role{}, steady.Machine)
		steady.Say(100)
		w.Run(5 * time.Second)
		verify(t, w)
		frames := steady.Node().Status().Frames
		if sizes = append(sizes, len(steady.State().Snapshot())); frames > 1500 {
			t.Fatalf("%d frames are held", frames)
		}
	}
	if early, late := slices.Max(sizes[60:120]), slices.Max(sizes[300:]); late > early*5/4 || steady.Unconfirmed() > 0 || w.Forks > 0 {
		t.Errorf("the state grew from %d to %d bytes; %d forks", early, late, w.Forks)
	}
}

func TestHostilePacketsDisturbNoOne(t *testing.T) {
	w := New(1, BuiltIn()...)
	var overheard [][]byte
	w.OnSend = func(_, _ *Machine, packet []byte) { overheard = append(overheard, packet) }
	peers := settledRoom(t, w, Room{Game: "bomber", Options: endless, Secret: "sesame"}, 4, 2*ms, Role{Bot: true})
	w.OnSend = nil
	stranger := w.Add("stranger", ms)
	for range 20_000 {
		packet := slices.Clone(pick(w, overheard...))
		for range w.Below(3) {
			packet[w.Below(len(packet))] = byte(w.Below(256))
		}
		pick(w, peers...).Inject(stranger, packet)
		w.Run(ms / 4)
	}
	verify(t, w)
	if !w.Settled() || w.Epochs > 0 || len(peers[0].State().Members) != 4 {
		t.Errorf("a stranger's replays changed the room:\n%s", strings.Join(w.Trace(), "\n"))
	}
}

func TestMemberCannotSpeakForAnother(t *testing.T) {
	w := New(1, BuiltIn()...)
	peers := settledRoom(t, w, Room{Game: "bomber", Options: endless}, 5, 2*ms, Role{})
	cheat, victim := peers[4], peers[3]
	accepted := 0
	w.OnApplied = func(_ *Process, applied *room.Applied) { accepted += len(applied.Accepted) }
	stand := room.Input(victim.Session().ID, games.Packet{Op: room.OpStand})
	for _, input := range [][]byte{stand, room.PresenceInput(victim.Self(), room.Away), room.AdmitInput(wire.Applicant{Contact: wire.Contact{Key: "p4"}})} {
		if err := cheat.Submit(cheat.Local(), input); err != nil {
			t.Fatal(err)
		}
	}
	// A log of the cheat's own, run under the victim's number, makes the victim's reports.
	forger := failover.New(failover.Config{Self: victim.Self()}, victim.Node().Checkpoint(), victim.State().Places(), failover.Now{})
	for range 20 {
		forger.Submit(failover.Now{}, stand)
	}
	forger.Advance(failover.Now{Room: time.Second, Ran: 100 * ms})
	for _, m := range forger.Work().Messages {
		peers[0].Inject(cheat.Machine, wire.Encode(victim.Header(), &wire.Log{Message: m.Data}))
		asBatch := append([]byte{2, 1, byte(victim.Self())}, m.Data[1:]...)
		peers[0].Inject(cheat.Machine, wire.Encode(cheat.Header(), &wire.Log{Message: asBatch}))
	}
	w.Run(time.Second)
	verify(t, w)
	if x := victim.Session(); accepted > 0 || x.Seat != 3 || x.Away || x.Carrier != 4 {
		t.Errorf("%d forged inputs were accepted; the victim is %+v", accepted, x)
	}
}

func TestFloodsAreThrottled(t *testing.T) {
	w := New(1, BuiltIn()...)
	peers := settledRoom(t, w, Room{Game: "bomber", Options: endless}, 4, 2*ms, Role{})
	refused := 0
	for range 100 {
		for range 50 {
			if !peers[2].Say(480) {
				refused++
			}
			// A changed client would skip the sender's own limits.
			_ = peers[1].Submit(peers[1].Local(), room.Input(peers[1].Session().ID, games.Packet{Op: 0x200, Data: make([]byte, 100)}))
		}
		peers[3].Say(0)
		w.Run(50 * ms)
		if n := peers[3].Unconfirmed(); n > 4 {
			t.Fatalf("%d of a quiet member's lines are held up", n)
		}
	}
	w.Run(20 * time.Second)
	verify(t, w)
	if refused < 4000 || peers[2].Unconfirmed() > 0 || w.Epochs > 0 {
		t.Errorf("%d refused, %d lost, %d takeovers", refused, peers[2].Unconfirmed(), w.Epochs)
	}
}

func TestAFloodOfJoinsKeepsTheTickAndTheLimit(t *testing.T) {
	w := New(1, counterType)
	peers := settledRoom(t, w, Room{Game: "counter", Settings: room.Settings{MemberLimit: 40}}, 3, ms, Role{})
	stranger := w.Add("stranger", ms)
	for i := range 50_000 {
		stranger.Name = fmt.Sprint("key", i)
		peers[0].Inject(stranger, wire.Encode(wire.Header{Room: roomID}, &wire.Join{Version: wire.Version, Applicant: wire.Applicant{Watch: true}}))
		w.Run(ms / 10)
		if w.Now-peers[2].ConfirmedAt > 50*ms || len(peers[0].State().Members) > 40 {
			t.Fatalf("after %d joins there are %d members, and the last tick was %v ago", i, len(peers[0].State().Members), w.Now-peers[2].ConfirmedAt)
		}
	}
	verify(t, w)
}

// crowd opens a room of players at several sites, who each make four moves a second.
func crowd(t testing.TB, w *World, r Room, size, sites, uplinkKbps int) []*Process {
	r.Seats = size
	for i := range size {
		m := w.Add(fmt.Sprint("p", i+1), 10*ms)
		m.Site = 1 + i%sites
		if role := (Role{UplinkKbps: uplinkKbps}); i == 0 {
			m.Host(r, role)
		} else {
			m.Join(role, w.Machines[0])
			w.Run(10 * ms)
		}
	}
	if !w.RunUntil(2*time.Minute, w.Settled) {
		w.Failf("the room did not settle")
	}
	w.Run(3 * time.Second)
	verify(t, w)
	for _, p := range w.Running() {
		var move func()
		move = func() {
			_ = p.Input(games.NewPacket(0x200, w.Below(5)))
			w.After(w.Between(0, 500*ms), move)
		}
		w.After(w.Between(0, 250*ms), move)
	}
	return w.Running()
}

func TestGroupsFollowSitesAndOutliveOne(t *testing.T) {
	w := New(1, counterType)
	peers := crowd(t, w, Room{Game: "counter", Settings: room.Settings{Groups: 3}}, 24, 3, 0)
	w.Run(20 * time.Second)
	state := peers[0].State()
	var lost []*Process
	for _, group := range state.Grouping {
		site := w.Named(state.Member(wire.Member(group[0])).Key).Site
		for _, id := range group {
			m := w.Named(state.Member(wire.Member(id)).Key)
			if m.Site != site {
				t.Fatalf("the groups %v mix sites", state.Grouping)
			}
			if site == 3 {
				lost = append(lost, m.Process)
			}
		}
	}
	for _, p := range lost {
		p.Crash()
	}
	for range 100 {
		w.Run(40 * ms)
		if slices.ContainsFunc(w.Running(), func(p *Process) bool { return w.Now-p.ConfirmedAt > 120*ms }) {
			t.Fatal("losing a group stalled the rest")
		}
	}
	if verify(t, w); len(lost) != 8 || !w.Settled() {
		t.Errorf("%d were lost, and settled is %v", len(lost), w.Settled())
	}
}

// A head that waits for a repair has nothing to repeat. If its members turned to
// the top for that, they would fill the uplink that the repair has to cross.
func TestMembersStayWithAHeadThatLacksAFrame(t *testing.T) {
	w := New(1, counterType)
	coordinator := crowd(t, w, Room{Game: "counter", Settings: room.Settings{Groups: 3}}, 18, 3, 0)[0]
	w.Run(10 * time.Second)
	state := coordinator.State()
	machine := func(id uint32) *Machine { return w.Named(state.Member(wire.Member(id)).Key) }
	group := state.Grouping[2]
	head, member := machine(group[0]), machine(group[2])
	// It misses more frames than ride along with the next, and its reports of the gap are lost.
	for _, m := range state.Members {
		if !slices.Contains(group, uint32(m.ID)) {
			w.Cut(head, w.Named(m.Key))
		}
	}
	w.Cut(coordinator.Machine, head)
	w.After(200*ms, func() { w.Mend(coordinator.Machine, head) })
	w.OnSend = func(from, to *Machine, packet []byte) {
		if header, _, _ := wire.Split(packet); from == member && to == coordinator.Machine && header.Kind == wire.KindLog {
			w.Failf("%s went round its head", member.Name)
		}
	}
	w.Run(500 * ms)
	verify(t, w)
}

func TestSteadyTickAllocatesNothing(t *testing.T) {
	w := New(1, counterType)
	settledRoom(t, w, Room{Game: "counter"}, 5, ms, Role{})
	w.Run(40 * time.Second) // The logs reach their full length.
	const ticks = 2500
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	w.Run(ticks * wire.TickPeriod)
	runtime.ReadMemStats(&after)
	// What remains is the simulator's own, and pings and clock queries: a few a second.
	if each := float64(after.Mallocs-before.Mallocs) / ticks / 5; each > 0.25 {
		t.Errorf("%.2f allocations for each peer's tick", each)
	}
}

func BenchmarkRoomOfFive(b *testing.B) {
	for name, role := range map[string]Role{"idle": {}, "bots": {Bot: true}} {
		b.Run(name, func(b *testing.B) {
			w := New(1, BuiltIn()...)
			settledRoom(b, w, Room{Game: "bomber", Options: endless}, 5, 10*ms, role)
			start := w.Now
			for b.Loop() {
				w.Run(time.Second)
			}
			b.ReportMetric(float64(w.Now-start)/float64(b.Elapsed()), "×real-time")
		})
	}
}
