package sim

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/objects"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/stateroom"
	"github.com/understudy/understudy/internal/core/wire"
)

// stage is a state room whose engines poll every 5 ms, unless hung.
type stage struct {
	*World
	t      *testing.T
	peers  []*Process
	hung   *Process
	news   map[*Process]*objects.News // all of it, but for Changed
	onNews func(*Process, objects.News)
}

// newStage's machines have uplinks of so many kbit/s, if that is given.
func newStage(t *testing.T, size int, link time.Duration, uplinkKbps ...int) *stage {
	s := &stage{World: New(1, stateroom.Type()), t: t, news: map[*Process]*objects.News{}}
	for _, kbps := range uplinkKbps {
		s.OnStep = func(p *Process) { p.Machine.UplinkKbps, p.Machine.Queue = kbps, time.Second }
	}
	s.peers = settledRoom(t, s.World, Room{Game: stateroom.Name}, size, link, Role{})
	s.every(5*ms, func() {
		for _, p := range s.Running() {
			if p.In() && p != s.hung {
				s.poll(p)
			}
		}
	})
	s.Run(time.Second)
	return s
}

func (s *stage) poll(p *Process) {
	news := p.Engine().Poll()
	all := cmp.Or(s.news[p], &objects.News{})
	s.news[p], all.Complete = all, news.Complete
	all.Gained, all.Lost, all.Denied = append(all.Gained, news.Gained...), append(all.Lost, news.Lost...), append(all.Denied, news.Denied...)
	all.Removed, all.Messages = append(all.Removed, news.Removed...), append(all.Messages, news.Messages...)
	if s.onNews != nil {
		s.onNews(p, news)
	}
}

func (s *stage) every(period time.Duration, do func()) {
	s.After(period, func() { do(); s.every(period, do) })
}

func (s *stage) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *stage) agree(within time.Duration) {
	s.t.Helper()
	s.Run(within)
	verify(s.t, s.World)
	if fault := s.ObjectsDiffer(); fault != "" {
		s.t.Fatal(fault)
	}
}

// move has a process set its objects on every tick, to the true time.
func (s *stage) move(p *Process, prefix string, count int) {
	s.every(wire.TickPeriod, func() {
		for i := 0; i < count && p.active(); i++ {
			s.must(p.Engine().Set(fmt.Sprint(prefix, i), binary.BigEndian.AppendUint64(make([]byte, 12), uint64(s.Now))))
		}
	})
}

func setAt(o objects.Object) time.Duration {
	return time.Duration(binary.BigEndian.Uint64(o.Data[12:]))
}

// ages looks at every other seat's objects every 10 ms, and returns their ages in order, by id.
func (s *stage) ages(lasting time.Duration, wanted func(id string) bool) []time.Duration {
	var ages []time.Duration
	for end := s.Now + lasting; s.Now < end && s.Err() == nil; s.Run(10 * ms) {
		for _, p := range s.Running() {
			for id, o := range p.Engine().World {
				if !o.Mine && wanted(id) {
					ages = append(ages, s.Now-setAt(o))
				}
			}
		}
	}
	verify(s.t, s.World)
	slices.Sort(ages)
	return ages
}

func anyID(string) bool { return true }

func do(p *Process, call func(*objects.Engine) error) error { return p.Engine().Do(call) }

func codeOf(err error) string {
	if coded := (*room.Error)(nil); errors.As(err, &coded) {
		return coded.Code
	}
	return fmt.Sprint(err)
}

func TestObjectsStayFresh(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		link, most time.Duration
		loss       float64
	}{"LAN": {ms / 4, 60 * ms, 0}, "lossy": {10 * ms, 130 * ms, 0.05}} {
		for _, owner := range []int{0, 3} {
			s := newStage(t, 4, c.link)
			s.move(s.peers[owner], "o", 200)
			s.Run(time.Second)
			s.Loss = c.loss
			ages := s.ages(3*time.Second, anyID)
			if p99 := ages[len(ages)*99/100]; len(ages) < 200*3*299 || p99 > c.most {
				t.Errorf("%s, from peer %d: %d samples, %v old at p99", name, owner, len(ages), p99)
			}
		}
	}
}

func TestALargeObjectCostsWhatChanges(t *testing.T) {
	const size, changed = objects.MaxObjectBytes, objects.MaxObjectBytes / 10
	for _, link := range []time.Duration{ms / 4, 10 * ms} {
		s := newStage(t, 4, link)
		blob, ticks := make([]byte, size), 0
		s.every(wire.TickPeriod, func() {
			ticks++
			for i := range changed {
				blob[(ticks*changed+i)%size]++
			}
			s.must(s.peers[3].Engine().Set("world", blob))
		})
		s.Run(3 * time.Second)
		sent, seen := map[[2]*Machine]int{}, map[*Process]int{}
		s.OnSend = func(from, to *Machine, packet []byte) { sent[[2]*Machine{from, to}] += len(packet) + WireOverhead }
		s.onNews = func(p *Process, news objects.News) { seen[p] += len(news.Changed) }
		s.Run(4 * time.Second)
		verify(t, s.World)
		for ends, bytes := range sent {
			if bytes > 100*changed*3/2 {
				t.Errorf("%v: %s sent %s %.2f times what changed", link, ends[0].Name, ends[1].Name, float64(bytes)/100/changed)
			}
		}
		for _, p := range s.peers {
			if seen[p] < 99 {
				t.Errorf("%v: %s saw %d of 100 states", link, p.Machine.Name, seen[p])
			}
		}
		s.Loss, seen = 0.1, map[*Process]int{}
		if s.Run(2 * time.Second); min(seen[s.peers[0]], seen[s.peers[1]], seen[s.peers[2]]) < 15 {
			t.Errorf("%v: at 10%% loss they saw %v of 50 states", link, seen)
		}
	}
}

func TestOneHeirGoesOnFromTheDeadOwnersLastPlay(t *testing.T) {
	for _, victim := range []func(*World) *Process{(*World).Coordinator, (*World).Backup} {
		s := newStage(t, 4, 10*ms) // An election takes longer than an object may wait.
		dead, living := victim(s.World), s.peers[3]
		s.move(dead, "dead", 200)
		s.move(living, "living", 1)
		s.Run(2*time.Second + 17*ms)
		diedAt, lacks, longestWait, cameAt := s.Now, time.Duration(0), time.Duration(0), map[*Process]time.Duration{}
		s.onNews = func(p *Process, news objects.News) {
			for _, id := range news.Gained {
				lacks = max(lacks, diedAt-setAt(p.Engine().World[id]))
			}
			if slices.ContainsFunc(news.Changed, func(o objects.Object) bool { return o.ID == "living0" }) {
				longestWait, cameAt[p] = max(longestWait, s.Now-cmp.Or(cameAt[p], s.Now)), s.Now
			}
		}
		dead.Crash()
		s.Run(2 * time.Second)
		var gains []int
		for _, p := range s.Running() {
			gains = append(gains, len(s.news[p].Gained))
		}
		if slices.Sort(gains); !slices.Equal(gains, []int{0, 0, 200}) || lacks > 80*ms || longestWait > 60*ms || len(cameAt) != 3 {
			t.Errorf("they gained %v objects, lacking %v; the longest wait was %v", gains, lacks, longestWait)
		}
		verify(t, s.World)
	}
}

func TestNarrowUplinksStarveNothingAndKeepTheImportantFresh(t *testing.T) {
	for _, c := range []struct{ owner, probed int }{{0, 600}, {1, 600}, {2, 600}, {0, 0}, {2, 0}} {
		s, owner := newStage(t, 4, 10*ms, c.probed), c.owner
		s.OnStep = nil
		for _, m := range s.Machines {
			m.UplinkKbps = 600
		}
		p, epoch := s.peers[owner], s.Coordinator().State().Epoch
		s.move(p, "low", 190)
		s.move(p, "high", 10)
		s.Run(50 * ms)
		for i := range 10 {
			s.must(do(p, func(e *objects.Engine) error { return e.SetPriority(fmt.Sprint("high", i), 20) }))
		}
		s.Run(3 * time.Second)
		high := s.ages(5*time.Second, func(id string) bool { return strings.HasPrefix(id, "high") })
		all := s.ages(5*time.Second, anyID)
		if p99, oldest := high[len(high)*99/100], all[len(all)-1]; p99 > 400*ms || oldest > 2*time.Second || len(all) < 200*3*499 {
			t.Errorf("from peer %d: the important are %v old at p99, and the oldest of %d samples %v", owner, p99, len(all), oldest)
		}
		if now := s.Coordinator().State().Epoch; now != epoch {
			t.Errorf("from peer %d: there were %d takeovers", owner, now-epoch)
		}
	}
}

func TestObjectsAtRestCostNothingAndReachALateJoiner(t *testing.T) {
	s := newStage(t, 3, ms)
	setAll := func() {
		for i := range 10_000 {
			s.must(s.peers[2].Engine().Set(fmt.Sprint("rock", i), fmt.Append(nil, i)))
		}
	}
	setAll()
	s.agree(8 * time.Second)
	packets := 0
	s.OnSend = func(_, _ *Machine, packet []byte) {
		if wire.Kind(packet[0]) == wire.KindObjects {
			packets++
		}
	}
	setAll()
	if s.Run(time.Second); packets > 0 {
		t.Errorf("%d packets were sent for objects at rest", packets)
	}
	late := s.Add("late", ms).Join(Role{Watch: true}, s.Machines[0])
	s.RunUntil(5*time.Second, func() bool { return s.news[late] != nil && s.news[late].Complete })
	if s.agree(0); len(late.Engine().World) != 10_000 {
		t.Errorf("the joiner has %d objects", len(late.Engine().World))
	}
}

func TestTheEarlierGrabWinsFromFartherAway(t *testing.T) {
	s := newStage(t, 4, ms)
	owner, near, far := s.peers[0], s.peers[2], s.peers[3]
	far.Machine.Delay = 45 * ms
	s.must(owner.Engine().Set("ball", []byte("round")))
	s.Run(15 * time.Second)
	take := func(e *objects.Engine) error { return e.Take("ball") }
	for phase := range 8 {
		s.Run(time.Second + time.Duration(phase)*5*ms)
		clear(s.news)
		s.must(do(far, take))
		s.Run(8 * ms)
		s.must(do(near, take))
		s.agree(time.Second)
		got := fmt.Sprint(s.news[far].Gained, s.news[near].Gained, s.news[near].Denied, s.news[owner].Lost)
		if got != "[ball] [] [ball] [ball]" {
			t.Errorf("phase %d: gained, gained, denied and lost: %s", phase, got)
		}
		s.must(do(owner, take))
	}
}

func TestAnIdleSeatsGrabSpoilsNoOthers(t *testing.T) {
	s := newStage(t, 3, ms)
	take := func(e *objects.Engine) error { return e.Take("ball") }
	s.must(errors.Join(s.peers[0].Engine().Set("ball", nil), do(s.peers[1], func(e *objects.Engine) error { return e.SetIdle(true) })))
	s.Run(time.Second)
	s.must(do(s.peers[1], take))
	s.Run(10 * ms)
	s.must(do(s.peers[2], take))
	if s.agree(time.Second); !s.peers[2].Engine().World["ball"].Mine || len(s.news[s.peers[1]].Denied) != 1 {
		t.Errorf("the ball is seat %d's", s.peers[2].Engine().World["ball"].Owner)
	}
}

func TestAskingOnEveryFrameQueuesNothing(t *testing.T) {
	s := newStage(t, 2, ms)
	s.must(errors.Join(s.peers[0].Engine().Set("mine", nil), s.peers[1].Engine().Set("theirs", nil)))
	s.Run(time.Second)
	for _, priority := range []int{5, 1} {
		s.must(do(s.peers[0], func(e *objects.Engine) (err error) {
			for i := 0; i < 70_000 && err == nil; i++ {
				err = errors.Join(e.SetPriority("mine", priority), e.Take("theirs"))
			}
			return err
		}))
	}
	if s.agree(time.Second); s.peers[1].Engine().World["mine"].Priority != 1 || !s.peers[0].Engine().World["theirs"].Mine {
		t.Errorf("the world is %+v", s.peers[0].Engine().World)
	}
}

func TestAGiftBringsItsLastStateThroughLoss(t *testing.T) {
	s := newStage(t, 4, 10*ms)
	s.Loss = 0.15
	from, to := s.peers[2], s.peers[3]
	for round := range 30 {
		clear(s.news)
		state := bytes.Repeat([]byte{byte(round)}, 3000)
		s.must(from.Engine().Set("parcel", state))
		s.must(do(from, func(e *objects.Engine) error { return e.Give("parcel", to.Session().Seat) }))
		if code := codeOf(from.Engine().Set("parcel", nil)); code != "not_owner" {
			t.Fatalf("changing what was given: %s", code)
		}
		s.RunUntil(5*time.Second, func() bool { return s.news[to] != nil && len(s.news[to].Gained) > 0 })
		if o := to.Engine().World["parcel"]; !o.Mine || !bytes.Equal(o.Data, state) {
			t.Fatalf("round %d: it got %.1x, owned: %v", round, o.Data, o.Mine)
		}
		s.Run(time.Second)
		from, to = to, from
	}
}

func TestAHungEngineIsGoneAndWhatItWritesOnWakingIsIgnored(t *testing.T) {
	s := newStage(t, 3, ms)
	s.hung = s.peers[2]
	s.must(s.hung.Engine().Set("cart", []byte("before")))
	s.Run(objects.Patience - 100*ms)
	if len(s.news[s.peers[0]].Gained) > 0 {
		t.Error("it was given up on too early")
	}
	s.Run(500 * ms)
	if code := codeOf(s.hung.Engine().Set("cart", []byte("after"))); code != "not_owner" {
		t.Errorf("changing it on waking: %s", code)
	}
	s.hung = nil
	s.agree(time.Second)
	if got := fmt.Sprintf("%v %v %s", s.news[s.peers[0]].Gained, s.news[s.peers[2]].Lost, s.peers[1].Engine().World["cart"].Data); got != "[cart] [cart] before" {
		t.Errorf("gained, lost and state: %s", got)
	}
}

func TestAnEarlierOwnersChangeIsIgnored(t *testing.T) {
	s := newStage(t, 4, ms)
	old := s.peers[3]
	s.must(old.Engine().Set("cart", []byte("fair")))
	s.agree(time.Second)
	for _, p := range s.peers[:3] {
		s.Cut(p.Machine, old.Machine) // It goes on being heard, and never learns of its loss.
	}
	s.must(do(s.peers[2], func(e *objects.Engine) error { return e.Take("cart") }))
	s.Run(300 * ms)
	s.must(old.Engine().Set("cart", []byte("stale")))
	s.Run(300 * ms)
	s.Heal()
	if s.agree(2 * time.Second); string(old.Engine().World["cart"].Data) != "fair" {
		t.Errorf("the room ends with %q", old.Engine().World["cart"].Data)
	}
}

func TestMessagesComeOnceAndInOrderThroughATakeover(t *testing.T) {
	s := newStage(t, 4, 5*ms)
	s.Loss = 0.05
	sender, addressee, other := s.peers[1], s.peers[2], s.peers[3]
	var want [2][]byte
	for i := range byte(200) {
		to := games.Everyone
		if want[0] = append(want[0], i); i%2 == 0 {
			to = addressee.Session().Seat
		} else {
			want[1] = append(want[1], i)
		}
		s.must(do(sender, func(e *objects.Engine) error { return e.Tell(to, bytes.Repeat([]byte{i}, 1+int(i)*2)) }))
		if s.Run(7 * ms); i == 100 {
			s.Coordinator().Crash()
		}
	}
	s.agree(5 * time.Second)
	for i, p := range []*Process{addressee, other} {
		var got []byte
		for _, m := range s.news[p].Messages {
			got = append(got, m.Data[0])
		}
		if !bytes.Equal(got, want[i]) {
			t.Errorf("%s got %v", p.Machine.Name, got)
		}
	}
}

func TestObjectRefusals(t *testing.T) {
	s := newStage(t, 2, ms)
	mine, theirs := s.peers[0], s.peers[1]
	watcher := s.Add("watcher", ms).Join(Role{Watch: true}, s.Machines[0])
	s.must(errors.Join(mine.Engine().Set("mine", nil), theirs.Engine().Set("theirs", nil)))
	s.agree(time.Second)
	fill := func(count, size int) func(*objects.Engine) error {
		return func(e *objects.Engine) (err error) {
			for i := 0; i < count && err == nil; i++ {
				err = e.Set(fmt.Sprint(size, "-", i), make([]byte, size))
			}
			return err
		}
	}
	for i, c := range []struct {
		code string
		call func(*objects.Engine) error
	}{
		{"not_owner", func(e *objects.Engine) error { return e.Set("theirs", nil) }},
		{"not_owner", func(e *objects.Engine) error { return e.Remove("theirs") }},
		{"not_owner", func(e *objects.Engine) error { return e.Give("theirs", 0) }},
		{"not_owner", func(e *objects.Engine) error { return e.SetPriority("theirs", 2) }},
		{"no_object", func(e *objects.Engine) error { return e.Take("nothing") }},
		{"option", func(e *objects.Engine) error { return e.SetPriority("mine", 0) }},
		{"refused", func(e *objects.Engine) error { return e.Give("mine", 7) }},
		{"refused", func(e *objects.Engine) error { return e.Tell(-1, nil) }},
		{"too_large", func(e *objects.Engine) error { return e.Set("", nil) }},
		{"too_large", func(e *objects.Engine) error { return e.Set("\x1b[2J", nil) }},
		{"too_large", func(e *objects.Engine) error { return e.Set("mine", make([]byte, objects.MaxObjectBytes+1)) }},
		{"too_large", func(e *objects.Engine) error { return e.Tell(1, make([]byte, stateroom.MaxMessageBytes+1)) }},
		{"<nil>", fill(objects.MaxWorldBytes/objects.MaxObjectBytes, objects.MaxObjectBytes)},
		{"too_large", fill(1, 1)},
		{"full", fill(stateroom.MaxObjects, 0)},
		{"rate", func(e *objects.Engine) (err error) {
			for i := 0; i < 1e6 && err == nil; i++ {
				err = e.Tell(1, nil)
			}
			return err
		}},
	} {
		if code := codeOf(do(mine, c.call)); code != c.code {
			t.Errorf("call %d: got %s, want %s", i, code, c.code)
		}
	}
	if code := codeOf(watcher.Engine().Set("new", nil)); code != "lost_seat" {
		t.Errorf("a watcher's change: %s", code)
	}
}

// withheldChange returns the packet of an owner's change to the first peer, which has reached nobody.
func (s *stage) withheldChange(owner *Process, id, state string) (body []byte) {
	s.OnSend = func(from, to *Machine, packet []byte) {
		if header, rest, _ := wire.Split(packet); from == owner.Machine && to == s.Machines[0] && header.Kind == wire.KindObjects && bytes.Contains(rest, []byte(state)) {
			body = rest
		}
	}
	s.Partition(owner.Machine)
	s.must(owner.Engine().Set(id, []byte(state)))
	s.Run(10 * ms)
	s.OnSend = nil
	return body
}

func TestOnlyItsOwnerChangesAnObject(t *testing.T) {
	s := newStage(t, 4, ms)
	hub, owner, other := s.peers[0], s.peers[2], s.peers[3]
	s.must(owner.Engine().Set("cart", []byte("first")))
	s.agree(time.Second)
	body := s.withheldChange(owner, "cart", "second")
	s.peers[1].Inject(owner.Machine, wire.Encode(owner.Header(), &wire.Objects{Body: body})) // It is not the addressee, so it passes nothing on.
	for _, c := range []struct {
		sender *Process
		want   string
	}{{other, "first"}, {owner, "second"}} {
		hub.Inject(c.sender.Machine, wire.Encode(c.sender.Header(), &wire.Objects{Body: body}))
		if s.Run(50 * ms); string(hub.Engine().World["cart"].Data) != c.want {
			t.Errorf("after the change came from %s, the coordinator has %q", c.sender.Machine.Name, hub.Engine().World["cart"].Data)
		}
	}
}

func FuzzObjectPackets(f *testing.F) {
	f.Add([]byte{1, 1, 1, 1, 0, 0, 9, 0xa0, 0x9c, 1, 16, 1, 0, 1, 'x'})
	f.Add([]byte{1, 1, 1, 1, 0, 0, 9, 0xa0, 0x9c, 1, 18, 1, 0, 4, 2, 100, 3, 1, 'x', 4, 1, 0, 1, 4, 2, 'y'})
	f.Fuzz(func(t *testing.T, body []byte) {
		s := newStage(t, 2, ms)
		hub, owner := s.peers[0], s.peers[1]
		s.must(owner.Engine().Set("cart", make([]byte, 50)))
		s.Run(200 * ms)
		s.hung = hub // It may come to hold a state that nobody set.
		hub.Inject(owner.Machine, wire.Encode(owner.Header(), &wire.Objects{Body: body}))
		s.Run(200 * ms)
		verify(t, s.World)
	})
}
