package sim

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/relic"
	"github.com/understudy/understudy/internal/core/regions"
	"github.com/understudy/understudy/internal/core/wire"
)

const regionSide = 48

var stop, goLeft, goRight = games.NewPacket(0x200, 4), games.NewPacket(0x200, 2), games.NewPacket(0x200, 3)

func emptyRealm(t *testing.T, columns int) *Realm {
	r := New(1, relic.Type()).NewRealm(Room{Game: "relic", Seats: 32, Options: map[string]string{"size": fmt.Sprint(regionSide), "objects": "512"}}, games.Regions{Columns: columns, Rows: 1})
	r.Counting = true
	t.Cleanup(func() {
		if r.Err() != nil {
			t.Errorf("%v\n%s", r.Err(), strings.Join(r.Trace(), "\n"))
		}
	})
	return r
}

// stillRealm is a row of regions with 40 ms round trips, and players who stand still in the first. The rest only serve.
func stillRealm(t *testing.T, columns, players, servers int) *Realm {
	t.Helper()
	r := emptyRealm(t, columns)
	for i := range servers + players {
		var via *Machine
		if i > 0 {
			via = r.Machines[0]
		}
		if i == servers {
			r.Run(2 * time.Second) // The servers are the senior, and so the stewards.
		}
		r.Settle(r.AddSettler(10*time.Millisecond), Role{Watch: i < servers, Priority: max(min(servers-i, 1), 0)}, via).Still = true
	}
	r.require(t, "all play", r.Sound)
	return r
}

func (r *Realm) require(t *testing.T, what string, done func() bool) {
	if r.demand(what, done); r.Err() != nil {
		t.FailNow()
	}
}

func (s *Settler) sprites() (own games.Sprite, all []games.Sprite) {
	all = s.Player.View(s.Local(), true).Sprites
	if i := slices.IndexFunc(all, func(x games.Sprite) bool { return x.Focus }); i >= 0 {
		own = all[i]
	}
	return own, all
}

func (s *Settler) x() int {
	own, _ := s.sprites()
	return own.X
}

func (s *Settler) region() int {
	region, _ := s.Player.Region()
	return region
}

func (s *Settler) press(key games.Packet) {
	_ = s.Player.Send(s.Local(), key) // It then gets nowhere.
	s.step()
}

// setOut starts a player along a row with nothing in its way.
func (s *Settler) setOut(key games.Packet) {
	for own, _ := s.sprites(); (own.Y/games.SubCells+1)&2 != 0 && s.realm.Err() == nil; own, _ = s.sprites() {
		s.press(games.NewPacket(0x200, s.realm.Below(4)))
		s.press(stop)
		s.realm.Run(time.Second)
	}
	s.press(key)
}

func (s *Settler) walkTo(t *testing.T, tile int) {
	key, way := goRight, 1
	if s.x() > tile*games.SubCells {
		key, way = goLeft, -1
	}
	s.setOut(key)
	s.realm.require(t, fmt.Sprint(s, " gets to ", tile), func() bool { return (s.x()-tile*games.SubCells)*way >= 0 })
}

func (r *Realm) coordinatorOf(region int) *Settler {
	for _, s := range r.Settlers() {
		if m := s.Rooms[region]; m != nil && m.State() != nil && m.Leading() {
			return s
		}
	}
	return nil
}

func TestACrossingIsQuickAndIsSeenAsOneWalk(t *testing.T) {
	t.Parallel()
	r := stillRealm(t, 2, 2, 3)
	walker, onlooker := r.Machines[3].Settler, r.Machines[4].Settler
	onlooker.walkTo(t, regionSide-5)
	onlooker.press(stop)
	walker.walkTo(t, regionSide-6)
	last, lastAt := walker.x(), r.Now
	for walker.x() < (regionSide+6)*games.SubCells && r.Err() == nil {
		r.Run(wire.TickPeriod / 4)
		// The regions' ticks are out of phase, so the screen may repeat one step, or skip one.
		if x := walker.x(); x > last && x-last <= games.SubCells/2 {
			last, lastAt = x, r.Now
		} else if x > last || x < last-games.SubCells/4 || r.Now-lastAt > 3*wire.TickPeriod || !walker.Playing() {
			t.Fatalf("the screen went from %d to %d in %v: %q", last, x, r.Now-lastAt, walker.Player.Trouble())
		}
	}
	if walker.region() != 1 || walker.Player.Crossing <= 0 || walker.Player.Crossing >= 200*time.Millisecond {
		t.Errorf("the walker is in region %d, after a crossing of %v", walker.region(), walker.Player.Crossing)
	}
	// The onlooker's own region has long since let the walker go.
	walker.press(stop)
	r.Run(2 * time.Second)
	watcher, _ := onlooker.sprites()
	for own, _ := walker.sprites(); max(own.Y-watcher.Y, watcher.Y-own.Y) > 6*games.SubCells && r.Err() == nil; own, _ = walker.sprites() {
		walker.press(games.NewPacket(0x200, min(max(watcher.Y-own.Y, 0), 1)))
		if r.Run(time.Second); walker.x() == own.X && walker.Player.View(walker.Local(), true).Top*games.SubCells == own.Y-8*games.SubCells {
			walker.walkTo(t, own.X/games.SubCells-1)
		}
		walker.press(stop)
		r.Run(time.Second / 2)
	}
	own, _ := walker.sprites()
	_, seen := onlooker.sprites()
	if seen = slices.DeleteFunc(seen, func(s games.Sprite) bool { return s.ID != own.ID }); onlooker.region() != 0 || walker.region() != 1 || len(seen) != 1 || seen[0].X != own.X {
		t.Errorf("from region %d, the walker at %+v in region %d is seen as %+v", onlooker.region(), own, walker.region(), seen)
	}
}

func TestAStewardMayDieAtAnyStageOfAHandOver(t *testing.T) {
	t.Parallel()
	const sweep, stages = 240 * time.Millisecond, 8
	r := stillRealm(t, 2, 1, 5)
	walker := r.Machines[5].Settler
	for i := range 2 * stages {
		// The walker goes to and fro. The victim leads the region that it leaves, and later the one that it enters.
		from, line, key := i%2, (regionSide+1)*games.SubCells-games.SubCells/2, goRight
		if from == 1 {
			line, key = (regionSide-2)*games.SubCells+games.SubCells/2, goLeft
		}
		walker.setOut(key)
		r.require(t, "the walker is handed over", func() bool { return (walker.x()-line)*(1-2*from) >= 0 })
		r.Run(sweep * time.Duration(i%stages) / stages)
		victim := r.coordinatorOf(from ^ i/stages)
		if victim == nil || victim == walker {
			t.Fatalf("region %d is led by %v", from^i/stages, victim)
		}
		victim.Crash()
		r.require(t, "the walker arrives", func() bool { return walker.region() != from && walker.Playing() })
		walker.press(stop)
		r.Settle(victim.Machine, Role{Watch: true, Priority: 1}, walker.Machine)
		r.Run(time.Second)
		r.require(t, "the stewards are replaced", r.Sound)
	}
	if walker.Player.Crossings != 2*stages || r.Counts < 1000 {
		t.Errorf("%d crossings, and %d counts", walker.Player.Crossings, r.Counts)
	}
}

func TestARegionWithNoMajorityFreezesAndTheRestPlayOn(t *testing.T) {
	t.Parallel()
	r := stillRealm(t, 3, 2, 14)
	far, near := r.Machines[14].Settler, r.Machines[15].Settler
	far.walkTo(t, 2*regionSide+20)
	far.press(stop)
	near.walkTo(t, regionSide+24)
	near.press(stop)
	r.Run(3 * time.Second)
	lost := far.Rooms[2].State()
	stewards := []*Machine{r.Named(lost.Members[0].Key), r.Named(lost.Members[1].Key)}
	r.Partition(stewards[0])
	r.Partition(stewards[1])
	r.Run(15 * time.Second)
	if view := far.Player.View(far.Local(), true); !strings.Contains(view.Status, "frozen") || far.Rooms[2].State() != lost {
		t.Errorf("the screen says %q", view.Status)
	}
	if !strings.Contains(near.Unsaved(), "frozen") {
		t.Errorf("of saves, another region is told %q", near.Unsaved())
	}
	near.setOut(goRight)
	r.require(t, "a walker is turned back", func() bool { return strings.Contains(near.Player.View(near.Local(), true).Status, "or frozen") })
	near.walkTo(t, regionSide-10)
	r.Heal()
	r.require(t, "the region thaws", func() bool { return far.Playing() && near.Unsaved() == "" })
	if near.region() != 0 {
		t.Errorf("the other player is in region %d", near.region())
	}
}

func TestPlayGoesOnWithNoDirectoryButNobodyNewEnters(t *testing.T) {
	t.Parallel()
	r := stillRealm(t, 2, 1, 12)
	walker := r.Machines[12].Settler
	walker.walkTo(t, regionSide-4)
	walker.press(stop)
	r.Run(8 * time.Second)
	for _, s := range r.Settlers() {
		if s.Rooms[-1] != nil {
			s.Crash()
		}
	}
	late := r.Settle(r.AddSettler(10*time.Millisecond), Role{}, walker.Machine)
	walker.walkTo(t, regionSide+30)
	walker.walkTo(t, 10)
	if r.Run(15 * time.Second); walker.Player.Crossings != 2 || !walker.Playing() || late.Err() == nil {
		t.Errorf("%d crossings, %q; the newcomer has the error %v", walker.Player.Crossings, walker.Player.Trouble(), late.Err())
	}
	if !strings.Contains(walker.Unsaved(), "directory") {
		t.Errorf("of saves, the walker is told %q", walker.Unsaved())
	}
}

func TestAnEmptyRegionSleepsAndWakesAsItWas(t *testing.T) {
	t.Parallel()
	r := stillRealm(t, 3, 1, 3)
	first := r.Machines[3].Settler
	first.walkTo(t, 2*regionSide+20)
	first.press(stop)
	r.Run(2 * time.Second)
	was := first.x()
	first.Quit()
	r.Run(regions.SleepAfter + 5*time.Second)
	for _, s := range r.Settlers() {
		if len(s.Rooms) != 1 || s.Rooms[-1] == nil {
			t.Fatalf("%s is still in %v", s, s.Rooms)
		}
	}
	again := r.Settle(first.Machine, Role{}, r.Machines[0])
	again.Still = true
	if r.require(t, "the player is back", again.Playing); again.x() != was || again.region() != 2 {
		t.Errorf("it left at %d, and is back at %d in region %d", was, again.x(), again.region())
	}
}

func TestStewardsSpreadAsPeersCome(t *testing.T) {
	t.Parallel()
	r := stillRealm(t, 3, 1, 0)
	host := r.Machines[0].Settler
	if host.walkTo(t, 2*regionSide+5); r.coordinatorOf(1) != host || r.coordinatorOf(2) != host {
		t.Fatal("a lone host does not lead every region")
	}
	host.press(stop)
	for range 14 {
		r.Settle(r.AddSettler(10*time.Millisecond), Role{Watch: true}, host.Machine)
	}
	r.require(t, "no peer is a steward twice", func() bool {
		return r.Sound() && !slices.ContainsFunc(r.Settlers(), func(s *Settler) bool {
			votes := 0
			for _, m := range s.Rooms {
				if m.State().IsVoter(m.Self()) {
					votes++
				}
			}
			return votes > 1
		})
	})
}

func TestNoProgressIsLostWhenAllQuitAtOnceOrJustAsAnotherComes(t *testing.T) {
	t.Parallel()
	r := stillRealm(t, 2, 1, 0)
	first := r.Machines[0].Settler
	first.walkTo(t, regionSide+5)
	first.press(stop)
	r.Run(time.Second)
	was := first.x()
	for range 12 {
		r.Settle(r.AddSettler(10*time.Millisecond), Role{Watch: true}, first.Machine)
	}
	r.Run(100 * time.Millisecond)
	first.Quit()
	r.require(t, "the first has left", func() bool { return first.Machine.Settler == nil })
	again := r.Settle(first.Machine, Role{}, r.Machines[1])
	again.Still = true
	if r.require(t, "it is back", r.Sound); again.x() != was {
		t.Fatalf("it left at %d, and is back at %d", was, again.x())
	}
	r.Run(8 * time.Second)
	saves := r.Saves
	r.require(t, "a save ends", func() bool { return r.Saves > saves })
	again.walkTo(t, regionSide+9)
	again.press(stop)
	r.Run(time.Second / 2)
	was = again.x()
	for _, s := range r.Settlers() {
		s.Quit()
	}
	r.require(t, "all have left", func() bool { return len(r.Settlers()) == 0 })
	r.Run(time.Second)
	last := r.Settle(first.Machine, Role{}, nil)
	last.Still = true
	if r.require(t, "the world is resumed", last.Playing); last.x() != was {
		t.Errorf("it left at %d, and is resumed at %d", was, last.x())
	}
}

// The file is never made again. Its one player had walked into the second region.
func TestAWorldOfTheFirstFormatIsResumed(t *testing.T) {
	t.Parallel()
	stored, err := os.ReadFile("testdata/world-1.saved")
	if err != nil {
		t.Fatal(err)
	}
	r := emptyRealm(t, 2)
	if r.Saved, err = regions.ReadSave(stored); err != nil {
		t.Fatal(err)
	}
	s := r.Settle(r.AddSettler(time.Millisecond), Role{}, nil)
	s.Still = true
	r.require(t, "the world is resumed", s.Playing)
	if census, _ := r.Census(); s.x()/games.SubCells != regionSide+20 || census.Objects != 38 {
		t.Errorf("the player is at %d, in a world of %+v", s.x()/games.SubCells, census)
	}
}

func soakRealms(t *testing.T, first, seeds uint64) {
	for seed := first; seed < first+seeds; seed++ {
		if r := SoakRealm(seed); r.Err() != nil || r.Counts == 0 {
			t.Fatalf("%s\nafter %d counts: %v\nreplay it with: understudy lab soak --worlds --seed %d --runs 1", strings.Join(r.Trace(), "\n"), r.Counts, r.Err(), seed)
		}
	}
}

func TestSoakOfWorlds(t *testing.T) {
	t.Parallel()
	soakRealms(t, 1, 3)
}
