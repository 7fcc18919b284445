//go:build lab

package sim

import (
	"cmp"
	"flag"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

var (
	large     = flag.Bool("crowd", false, "simulate 256 players, which takes two minutes")
	crowdSeed = flag.Uint64("crowd-seed", 2, "the seed of TestRoomOnFullUplinksRecovers")
)

func TestCrowdFitsItsUplinks(t *testing.T) {
	const seconds = 10
	size, uplink := 64, 700
	if *large {
		size, uplink = 256, 2000
	}
	w := New(1, BuiltIn()...)
	peers := crowd(t, w, Room{Game: "relic", Options: map[string]string{"time": "0"}}, size, 8, uplink)
	w.Run(35 * time.Second) // Sequence numbers grow to two bytes.
	moves, longest := 0, time.Duration(0)
	last := map[*Process]time.Duration{}
	w.OnApplied = func(p *Process, applied *room.Applied) {
		if p == peers[size-1] {
			moves += len(applied.GameInputs)
		}
	}
	w.OnFrame = func(p *Process, _ uint32) { longest, last[p] = max(longest, w.Now-cmp.Or(last[p], w.Now)), w.Now }
	for _, m := range w.Machines {
		m.SentBytes, m.UplinkKbps = 0, uplink
	}
	w.Run(seconds * time.Second)
	verify(t, w)
	var kbps []int64
	for _, m := range w.Machines {
		kbps = append(kbps, m.SentBytes*8/1000/seconds)
	}
	t.Logf("%d groups, %d moves a second, longest wait %v; uplinks in kbit/s: coordinator %d, most %d, median %d",
		len(peers[0].State().Grouping), moves/seconds, longest, kbps[0], slices.Max(kbps), slices.Sorted(slices.Values(kbps))[size/2])
	if slices.Max(kbps) > int64(uplink) || moves < size*4*seconds*9/10 || longest > 80*ms || w.Epochs > 0 {
		t.Errorf("want every move confirmed within %d kbit/s, with no missed tick and no takeover", uplink)
	}
}

func TestRoomOnFullUplinksRecovers(t *testing.T) {
	for name, fault := range map[string]func(w *World, coordinator *Process){
		"the coordinator hiccups": func(w *World, c *Process) { c.Pause(); w.After(150*ms, c.Resume) },
		"the coordinator dies":    func(_ *World, c *Process) { c.Crash() },
		"a head dies": func(w *World, c *Process) {
			w.Named(c.State().Member(wire.Member(c.State().Grouping[3][0])).Key).Process.Crash()
		},
	} {
		t.Run(name, func(t *testing.T) {
			size, uplink := 62, 600
			if *large {
				size, uplink = 256, 2000
			}
			w := New(*crowdSeed, BuiltIn()...)
			crowd(t, w, Room{Game: "relic", Options: map[string]string{"time": "0", "objects": "100"}}, size, 8, uplink)
			w.Run(8 * time.Second)
			for _, m := range w.Machines {
				m.UplinkKbps = uplink
			}
			w.Run(time.Second)
			var longest time.Duration
			last := map[*Process]time.Duration{}
			w.OnApplied = func(p *Process, _ *room.Applied) {
				longest, last[p] = max(longest, w.Now-cmp.Or(last[p], w.Now)), w.Now
			}
			w.Run(200 * ms)
			fault(w, w.Coordinator())
			w.Run(6 * time.Second)
			verify(t, w)
			t.Logf("the longest wait for a confirmation was %v", longest)
			stuck := slices.ContainsFunc(w.Running(), func(p *Process) bool { return w.Now-p.ConfirmedAt > 120*ms })
			if stuck || longest > 1500*ms || w.Forks > 0 || w.Epochs > 1 {
				t.Errorf("stuck %v, with %d forks and %d takeovers", stuck, w.Forks, w.Epochs)
				t.Log(strings.Join(w.Trace()[len(w.Trace())-10:], "\n"))
			}
		})
	}
}
