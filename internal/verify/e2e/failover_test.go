package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/verify/cluster"
)

var strategies = []string{"reelect", "standby", "hot"}

const stallLength = 300 * time.Millisecond

func eachStrategy(t *testing.T, peers int, test func(t *testing.T, r *rig, strategy string)) {
	t.Parallel()
	for _, strategy := range strategies {
		t.Run(strategy, func(t *testing.T) {
			virtually(t, func(t *testing.T, w *world) {
				r := w.botRig(options{Peers: peers, HostArgs: []string{"--failover", strategy}})
				r.play(50)
				test(t, r, strategy)
			})
		})
	}
}

// screensNeverWaited allows a tick and one path, since a peer has its own frames that much sooner than another's.
func screensNeverWaited(t *testing.T, v cluster.Verdict) {
	t.Helper()
	if v.TicksMissed > 0 || v.LongestGap > float64((wire.TickPeriod+oneWay).Milliseconds()) {
		t.Errorf("the screens had to wait:\n%v", v)
	}
}

func TestKilledCoordinatorIsReplaced(t *testing.T) {
	eachStrategy(t, 5, func(t *testing.T, r *rig, strategy string) {
		r.find("coordinator").Kill()
		if now := r.settle(4); (now.Backup == "") != (strategy == "reelect") {
			t.Errorf("the backup is %q", now.Backup)
		}
		v := r.pass()
		if v.Failovers != 1 || strategy == "reelect" && v.TicksMissed == 0 {
			t.Errorf("the takeover was not seen:\n%v", v)
		}
		if strategy == "hot" {
			screensNeverWaited(t, v)
		}
	})
}

func TestABlackoutMissesTicks(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.botRig(options{Peers: 3})
		r.play(100) // Most ticks must be on time, or late would be usual.
		for _, p := range r.Running() {
			p.SetFaults(cluster.Faults{Loss: 1})
		}
		r.await("a peer is cut off", func() bool { return r.status(r.Running()[0]).CutOff })
		for _, p := range r.Running() {
			p.SetFaults(cluster.Faults{})
		}
		r.play(10)
		if v := r.passWithDrops(); v.TicksMissed < 15 {
			t.Errorf("a blackout of a second:\n%v", v)
		}
	})
}

func TestSignalHandsOver(t *testing.T) {
	eachStrategy(t, 4, func(t *testing.T, r *rig, _ string) {
		for i, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
			leaver := r.find("coordinator")
			if status := leaver.Stop(signal); status != 0 {
				t.Errorf("%v gave status %d: %s", signal, status, leaver.Stderr())
			}
			r.settle(3 - i)
		}
		screensNeverWaited(t, r.pass())
		// A peer that vanished would have its seat kept.
		survivor := r.Running()[0]
		r.await("the leavers' seats are free", func() bool { return len(r.status(survivor).Players) == 2 })
	})
}

func TestMatchOutlivesSixCoordinators(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.botRig(options{Peers: 8})
		for left := 7; left >= 2; left-- {
			r.find("coordinator").Kill()
			r.settle(left)
		}
		r.pass()
		for _, p := range r.Running() {
			if status := r.status(p); !status.Playing || status.Match != 1 || status.Fork {
				t.Errorf("%v: %+v", p, status)
			}
		}
	})
}

func TestGomokuOutlivesItsReferee(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.emptyRig()
		referee := r.add("host", "gomoku", "--watch", "--priority", "1")
		black, white := r.add("join", referee.State().Addr), r.add("join", referee.State().Addr)
		r.settle(3)
		for x := range 5 {
			if x == 2 {
				referee.Kill()
			}
			for y, p := range []*peer{black, white} {
				if x < 4 || p == black {
					r.await(fmt.Sprintf("%v has turn %d", p, x+1), func() bool { return r.count(p, `"MSG_TURN"`) > x })
					p.Send(fmt.Sprintf(`{"op":"CMSG_TURN","x":%d,"y":%d}`, x, y))
				}
			}
		}
		r.saw(black, "MSG_GAMEEND", `"result":"win"`)
		r.saw(white, "MSG_GAMEEND", `"result":"loss"`)
		if played := r.count(white, "MSG_PLAYED"); played != 5 {
			t.Errorf("White was told of %d moves", played)
		}
		r.settle(2)
		r.pass()
	})
}

func killLeaders(r *rig) {
	coordinator, backup := r.find("coordinator"), r.find("backup")
	r.KillTogether(coordinator, backup)
}

func TestCoordinatorAndBackupDieTogether(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.botRig(options{Peers: 5})
		r.play(15)
		killLeaders(r)
		r.settle(3)
		r.pass()
	})
}

func TestPeersWhoseLinksStallComeBack(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.botRig(options{Peers: 5})
		for _, choose := range []func() *peer{func() *peer { return r.find("coordinator") }, r.participant} {
			sleeper := choose()
			r.must(sleeper.Pause())
			r.play(75, slices.DeleteFunc(r.Running(), func(p *peer) bool { return p == sleeper })...)
			r.must(sleeper.Resume())
			if r.settle(5).Coordinator == sleeper.State().ID {
				t.Errorf("%v woke as coordinator", sleeper)
			}
		}
		r.pass()
	})
}

// restart kills a peer and brings it back on another port, where it must have its old seat.
func restart(r *rig, old *peer) (took time.Duration) {
	seat := r.seatOf(old)
	dataDir, killed := r.crash(old), time.Now()
	back := r.addIn(dataDir, "join", r.Running()[0].State().Addr, "--bot")
	if now := r.seatOf(back); back.State().ID != old.State().ID || now != seat || seat < 0 {
		r.t.Errorf("%s in seat %d came back as %s in seat %d", old.State().ID, seat, back.State().ID, now)
	}
	return time.Since(killed)
}

func TestRestartedPeerGetsItsSeatBack(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.botRig(options{Peers: 4, Players: 4})
		for _, choose := range []func() *peer{r.participant, func() *peer { return r.find("coordinator") }} {
			restart(r, choose())
			r.settle(4)
		}
		r.pass()
	})
}

func TestHoldOfZeroFreesTheSeat(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.botRig(options{Peers: 3, HostArgs: []string{"--hold", "0s"}})
		r.participant().Kill()
		r.settle(2)
		r.play(15)
		if players := r.status(r.Running()[0]).Players; len(players) != 2 {
			t.Errorf("a seat is still kept: %+v", players)
		}
	})
}

func TestJoinersGetInWhileTheCoordinatorDies(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.botRig(options{Peers: 5})
		coordinator, door := r.find("coordinator"), r.participant()
		var joiners []*peer
		for range 3 {
			joiners = append(joiners, r.launch(cluster.Spec{Args: []string{"join", door.State().Addr, "--watch"}}))
		}
		r.await("the first is half in", func() bool { return len(coordinator.State().Roles.Members) > 5 })
		coordinator.Kill()
		for _, p := range joiners {
			r.ready(p)
		}
		r.must(r.AwaitRoles(t.Context(), func(now roles) bool { return len(now.Members) == 7 && !now.Fork }))
		r.play(10)
		r.pass()
	})
}

func TestTwoPlayerGameOutlivesItsHostAsAFork(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.botRig(options{Peers: 2, HostArgs: []string{"--grace", "1500ms"}})
		r.play(10)
		r.find("coordinator").Kill()
		r.must(r.AwaitRoles(t.Context(), func(now roles) bool { return now.Fork }))
		r.pass()
		survivor := r.Running()[0]
		if status := r.status(survivor); !status.Playing || status.Match != 1 {
			t.Errorf("the match has ended: %+v", status)
		}
		var shown uint32
		jumpedBack := r.count(survivor, `"event":"reset"`) > 0
		for _, e := range r.all(survivor) {
			if e.Kind == "frame" {
				jumpedBack, shown = jumpedBack || e.Tick <= shown, e.Tick
			}
		}
		if shown == 0 || jumpedBack {
			t.Errorf("it showed up to tick %d; a jump back: %v", shown, jumpedBack)
		}
		r.noTickMissed()
	})
}

func TestPeerThatCannotReachTheCoordinatorPlaysOn(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.botRig(options{Peers: 5})
		coordinator, far := r.find("coordinator"), r.participant()
		far.SetFaults(cluster.Faults{Block: []string{coordinator.State().ID}})
		coordinator.SetFaults(cluster.Faults{Block: []string{far.State().ID}})
		r.play(75)
		if v := r.pass(); v.Failovers > 0 {
			t.Errorf("%d takeovers", v.Failovers)
		}
	})
}

func TestCoordinatorOnBadWiFiStaysReplaced(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.botRig(options{Peers: 4})
		flaky, steady := r.find("coordinator"), r.participant()
		for stall := range 4 {
			flaky.SetFaults(cluster.Faults{Loss: 1})
			time.Sleep(stallLength)
			if stall == 0 {
				r.await("it is replaced", func() bool { return steady.State().Roles.Coordinator != flaky.State().ID })
			}
			flaky.SetFaults(cluster.Faults{})
			r.play(42, steady)
		}
		r.pass()
		var coordinators []string
		for _, e := range r.all(steady) {
			if e.Kind == "roles" {
				coordinators = append(coordinators, e.Coordinator)
			}
		}
		if coordinators = slices.Compact(coordinators); slices.Contains(coordinators[1:], flaky.State().ID) {
			t.Errorf("it came back: %v", coordinators)
		}
	})
}

func TestWatchersDieTogether(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.botRig(options{Peers: 5, Players: 2, Args: func(number int) []string {
			return []string{fmt.Sprint("--watch=", number > 2)}
		}})
		r.must(r.AwaitRoles(t.Context(), func(now roles) bool { return len(now.Voters) == 3 }))
		r.KillTogether(r.Peers()[2:]...)
		r.settle(2)
		if v := r.pass(); v.Failovers > 0 || r.count(r.Peers()[1], `"fork":true`) > 0 {
			t.Errorf("the players were disturbed:\n%v", v)
		}
		r.noTickMissed()
	})
}

func TestDesyncIsNamedAndHealed(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.botRig(driftOptions())
		r.play(5)
		good, bad := r.Peers()[0], r.Peers()[2]
		good.Send(`{"op":"CMSG_COUNT"}`)
		cause, notice := r.saw(good, "CMSG_COUNT"), r.saw(bad, `"code":"desync"`)
		var named uint32
		_, after, _ := strings.Cut(notice.Message, "tick ")
		if _, err := fmt.Sscanf(after, "%d", &named); err != nil || named < cause.Tick || named > cause.Tick+25 {
			t.Errorf("the fault was in tick %d: %s", cause.Tick, notice.Message)
		}
		r.play(10)
		last := fmt.Sprintf(`"tick":%d,"hash"`, bad.State().Tick)
		if ours, theirs := r.saw(bad, last).Hash, r.saw(good, last).Hash; ours != theirs {
			t.Errorf("it has not healed: %s and %s", ours, theirs)
		}
		if v := r.Verdict(t.Context()); v.OK || v.Desyncs == 0 || v.InputsLost > 0 {
			t.Errorf("the verdict should fail for the desync alone:\n%v", v)
		}
	})
}

func TestMinorityForksAndYields(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.botRig(options{Peers: 5, HostArgs: []string{"--grace=2500ms"}})
		two, three := r.Peers()[:2], r.Peers()[2:]
		r.Partition(two...)
		r.await("the two say that they are cut off", func() bool { return r.status(two[0]).CutOff && r.status(two[1]).CutOff })
		r.await("they share a fork", func() bool {
			a, b := two[0].State().Roles, two[1].State().Roles
			return a.Fork && b.Fork && len(a.Members) == 2 && len(b.Members) == 2
		})
		r.play(15)
		r.Heal()
		r.settle(5)
		for _, p := range two {
			r.saw(p, `"event":"reset"`)
		}
		for _, p := range three {
			if r.count(p, `"fork":true`)+r.count(p, `"event":"reset"`)+r.count(p, `"event":"error"`) > 0 {
				t.Errorf("%v of the majority was disturbed", p)
			}
		}
		r.play(10)
		r.passWithDrops()
	})
}
