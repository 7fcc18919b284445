package relic_test

import (
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/internal/walk"
	"github.com/understudy/understudy/games/relic"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/verify/sim"
)

const ms = time.Millisecond

// track is a simulated room in which one player is next to the coordinator, or
// is the coordinator, and the other is 100 ms from it.
type track struct {
	*sim.World
	t       *testing.T
	runners [2]*sim.Process
}

func newTrack(t *testing.T, seed uint64, arbiter string, referee bool) *track {
	k := &track{World: sim.New(seed, relic.RaceType()), t: t}
	plan := sim.Room{Game: "relic", Seats: 2, Options: map[string]string{"objects": "0", "time": "0", "arbiter": arbiter}}
	host := k.Add("host", 0)
	if referee {
		host.Host(plan, sim.Role{Watch: true, Priority: 1})
		k.runners[0] = k.Add("near", 0).Join(sim.Role{}, host)
	} else {
		// With the far player as backup, the host's reports would need the same lead.
		k.runners[0] = host.Host(plan, sim.Role{Priority: 2})
		k.Add("backup", 0).Join(sim.Role{Watch: true, Priority: 1}, host)
	}
	k.Run(100 * ms)
	k.runners[1] = k.Add("far", 100*ms).Join(sim.Role{}, host)
	k.Run(10 * time.Second)
	return k
}

// race returns who set off first, and each verdict that the far player confirmed.
func (k *track) race() (first int, winners []int, wait int) {
	k.OnApplied = func(p *sim.Process, applied *room.Applied) {
		for _, m := range applied.Output.Messages {
			if r := (games.Reader{Data: m.Data}); p == k.runners[1] && m.Op == walk.OpVerdict && r.Int() == 8 && r.Int() == 0 {
				winners, wait = append(winners, r.Int()), r.Int()
			}
		}
	}
	// Stamps are whole milliseconds, so starts are two or more apart.
	starts := [2]time.Duration{time.Duration(k.Below(50)) * 4 * ms, time.Duration(k.Below(50))*4*ms + 2*ms}
	for seat, p := range k.runners {
		k.After(starts[seat], func() { _ = p.Input(games.NewPacket(walk.OpMove, walk.Right-seat)) })
	}
	if starts[1] < starts[0] {
		first = 1
	}
	k.Run(2500 * ms)
	if k.Err() != nil || len(winners) == 0 {
		k.t.Fatalf("no verdict: %v\n%s", k.Err(), strings.Join(k.Trace(), "\n"))
	}
	return first, winners, wait
}

func (k *track) rematch() {
	_ = k.runners[0].Input(games.Packet{Op: room.OpEnd})
	for _, p := range k.runners {
		_ = p.Input(games.Packet{Op: room.OpReady})
	}
	k.Run(600*ms + k.Between(0, 40*ms))
}

func TestRacesInARoom(t *testing.T) { raceUnderEachArbiter(t, 100) }

func raceUnderEachArbiter(t *testing.T, races int) {
	for _, arbiter := range []string{"first", "fixed", "predict", "reach"} {
		k, wrong, waited := newTrack(t, 1, arbiter, false), 0, 0
		for range races {
			first, winners, wait := k.race()
			if waited += wait; winners[0] != first {
				wrong++
			}
			k.rematch()
		}
		t.Logf("%-7s wrong in %4.1f%% of races, mean wait %d ms", arbiter, 100*float64(wrong)/float64(races), waited/races)
		if exact := arbiter == "fixed" || arbiter == "reach"; exact != (wrong == 0) {
			t.Errorf("%s was wrong %d times", arbiter, wrong)
		}
	}
}

func TestTakeoverDuringAContestLeavesOneWinner(t *testing.T) {
	for seed := range uint64(100) {
		k := newTrack(t, seed, "reach", true)
		k.After(k.Between(0, time.Second), k.Coordinator().Crash)
		// Each claimant is told, and the simulator has checked that all peers agree.
		if first, winners, _ := k.race(); k.Epochs != 1 || len(winners) > 2 || winners[0] != first || winners[len(winners)-1] != first {
			t.Errorf("seed %d: seat %d set off first; verdicts %v, %d takeovers", seed, first, winners, k.Epochs)
		}
	}
}
