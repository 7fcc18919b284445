package sim

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/uplink"
)

// home adds a machine behind an uplink that nobody declares, with a queue of a second.
func home(w *World, name string, kbps int) *Machine {
	m := w.Add(name, ms)
	m.UplinkKbps, m.Queue = kbps, time.Second
	return m
}

func homes(t testing.TB, w *World, game string, kbps ...int) []*Process {
	t.Helper()
	home(w, "p1", kbps[0]).Host(Room{Game: game, Seats: len(kbps)}, Role{})
	for i, rate := range kbps[1:] {
		w.RunUntil(2*time.Minute, home(w, fmt.Sprint("p", i+2), rate).Join(Role{}, w.Machines[0]).In)
	}
	w.Run(15 * time.Second)
	if !w.RunUntil(time.Minute, w.Settled) {
		w.Failf("the room did not settle")
	}
	verify(t, w)
	return w.Running()
}

// inputTimes has some players move five times a second, and keeps how long their inputs took to be confirmed at their senders.
type inputTimes struct{ took []time.Duration }

func timeInputs(w *World, players ...*Process) *inputTimes {
	times, sentAt := &inputTimes{}, map[*Process][]time.Duration{}
	w.OnApplied = func(p *Process, applied *room.Applied) {
		for _, in := range applied.Accepted {
			if in.Key == p.Machine.Name && len(sentAt[p]) > 0 {
				times.took, sentAt[p] = append(times.took, w.Now-sentAt[p][0]), sentAt[p][1:]
			}
		}
	}
	for _, p := range players {
		var move func()
		move = func() {
			if p.Input(games.NewPacket(0x200)) == nil {
				sentAt[p] = append(sentAt[p], w.Now)
			}
			w.After(w.Between(100*ms, 300*ms), move)
		}
		move()
	}
	return times
}

func (t *inputTimes) worst() time.Duration { return slices.Max(t.took) }

func TestUplinkIsMeasured(t *testing.T) {
	w := New(1, Bulky(0))
	peers := homes(t, w, "bulky", 300, 1000, 5000, 0)
	w.Run(10 * time.Second)
	for i, want := range []int{300, 1000, 5000, uplink.Plenty} {
		if got := peers[0].State().Member(peers[i].Self()).UplinkKbps; got < want*9/10 || got > want*11/10 {
			t.Errorf("an uplink of %d kbit/s is measured as %d", want, got)
		}
	}
	if leader := w.Coordinator(); leader == peers[0] || leader == peers[1] {
		t.Errorf("%s coordinates, on a narrow uplink", leader.Machine.Name)
	}
}

func TestJitterIsNotTakenForANarrowUplink(t *testing.T) {
	for seed := range uint64(10) {
		w := New(seed, Bulky(0))
		w.Jitter, w.Loss = 20*ms, 0.05
		peers := settledRoom(t, w, Room{Game: "bulky"}, 4, 15*ms, Role{})
		w.Run(time.Minute)
		for _, m := range peers[0].State().Members {
			if m.UplinkKbps != uplink.Plenty {
				t.Errorf("seed %d: %s has %d kbit/s", seed, m.Name, m.UplinkKbps)
			}
		}
	}
}

func TestTransfersTakeOnlyWhatPlayLeaves(t *testing.T) {
	for name, c := range map[string]struct {
		kbps, module, state int
		killAt              time.Duration
	}{
		"a module on 500 kbit/s":            {kbps: 500, module: 2_800_000},
		"a snapshot on 1 Mbit/s":            {kbps: 1000, state: 3_600_000},
		"a snapshot through a takeover":     {kbps: 1000, state: 3_600_000, killAt: 6 * time.Second},
		"a snapshot older than the history": {kbps: 800, state: 7_000_000},
	} {
		t.Run(name, func(t *testing.T) {
			w := New(1, Bulky(c.state))
			if c.module > 0 {
				w.AsModule("bulky", Noise(c.module))
			}
			peers := homes(t, w, "bulky", c.kbps, c.kbps, c.kbps)
			times, epochs := timeInputs(w, peers...), w.Epochs
			spareKbps := 0
			for _, m := range w.Machines {
				m.SentBytes = 0
			}
			w.Run(4 * time.Second)
			for _, m := range w.Machines {
				spareKbps += c.kbps - int(m.SentBytes*8/4000)
			}
			ideal := time.Duration((c.module+c.state)*8/spareKbps) * ms
			limit := ideal * 3 / 2
			if c.killAt > 0 {
				w.After(c.killAt, w.Coordinator().Crash)
				limit, epochs = limit*5/4, epochs+1
			}

			start, joiner, shown := w.Now, home(w, "joiner", c.kbps).Join(Role{}, peers[1].Machine), 0
			w.RunUntil(2*time.Minute, func() bool {
				if progress := joiner.Progress(); progress.Total > 0 && progress.Have < shown {
					w.Failf("the transfer started again")
				} else if progress.Total > 0 {
					shown = progress.Have
				}
				return joiner.ConfirmedAt > 0 && joiner.State().Tick+5 >= peers[2].State().Tick
			})
			verify(t, w)
			t.Logf("in after %v, where the spare uplinks allow %v; the others' inputs took %v at most", w.Now-start, ideal, times.worst())
			if w.Now-start > limit || shown < (c.module+c.state)*9/10 {
				t.Errorf("want it in within %v, with progress shown; %d bytes were", limit, shown)
			}
			p99 := slices.Sorted(slices.Values(times.took))[len(times.took)*99/100]
			if c.killAt == 0 && (p99 > 150*ms || times.worst() > 160*ms) || w.Epochs != epochs || w.Forks > 0 {
				t.Errorf("play was disturbed: %d takeovers, %d forks", w.Epochs-epochs, w.Forks)
			}
		})
	}
}

func TestNobodyWaitsOnABadBackup(t *testing.T) {
	for name, spoil := range map[string]func(w *World, backup *Process){
		"its uplink is full": func(_ *World, backup *Process) { backup.Machine.Upload(45 * time.Second) },
		"it runs a tenth of the time": func(w *World, backup *Process) {
			for i := range time.Duration(200) {
				w.After(i*200*ms, backup.Pause)
				w.After(i*200*ms+180*ms, backup.Resume)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := New(1, Bulky(0))
			homes(t, w, "bulky", 1000, 1000, 1000, 1000)
			backup, epochs := w.Backup(), w.Epochs
			others := slices.DeleteFunc(w.Running(), func(p *Process) bool { return p == backup })
			spoil(w, backup)
			w.Run(3 * time.Second)
			for range 300 {
				lead := slices.MaxFunc(others, func(a, b *Process) int { return cmp.Compare(a.Lead(), b.Lead()) }).Lead()
				if lead > 40*ms || w.Backup() == backup {
					t.Fatalf("at %v the backup is %s, and reports leave %v early", w.Now, w.Backup().Machine.Name, lead)
				}
				w.Run(100 * ms)
			}
			if verify(t, w); w.Epochs > epochs {
				t.Error("there was a takeover")
			}
		})
	}
}

// slowestHandover starts another upload at several moments. The links have jitter, or members would soon depose the coordinator.
func slowestHandover(t testing.TB) (slowest time.Duration) {
	for seed := range uint64(8) {
		w := New(seed, Bulky(0))
		homes(t, w, "bulky", 1000, 1000, 1000)
		w.Jitter = 10 * ms
		w.Run(time.Second + w.Between(0, time.Second))
		old, start := w.Coordinator(), w.Now
		old.Machine.Upload(45 * time.Second)
		w.RunUntil(time.Minute, func() bool { return w.Coordinator() != old })
		verify(t, w)
		slowest = max(slowest, w.Now-start)
	}
	return slowest
}

func TestACoordinatorWithAFullUplinkHandsOver(t *testing.T) {
	if took := slowestHandover(t); took > 3*time.Second { // Each ping and frame that it takes waits for a second.
		t.Errorf("it took %v", took)
	}
}

func TestAServersIdleRoomRestsAndStillOutlivesIt(t *testing.T) {
	for _, loss := range []float64{0, 0.05} {
		w := New(1, BuiltIn()...)
		server := w.Add("server", 10*ms).Host(Room{Game: "gomoku", Seats: 2, Settings: room.Settings{Pooled: true}}, Role{Watch: true, Priority: 9})
		player := w.Add("ann", 10*ms).Join(Role{}, server.Machine)
		w.Add("bo", 10*ms).Join(Role{}, server.Machine)
		w.Run(15 * time.Second)
		var longest, last time.Duration
		w.OnFrame = func(p *Process, _ uint32) {
			if p == player {
				longest, last = max(longest, w.Now-cmp.Or(last, w.Now)), w.Now
			}
		}
		w.Loss, server.Machine.SentBytes = loss, 0
		w.Run(time.Minute)
		if kbps := server.Machine.SentBytes * 8 / 60_000; kbps > 25 || w.Epochs > 0 || !server.Leading() {
			t.Errorf("at %v loss it sends %d kbit/s, and there were %d takeovers", loss, kbps, w.Epochs)
		}
		server.Crash()
		w.Run(400 * ms)
		if verify(t, w); w.Epochs != 1 || player.Stalled() > 100*ms || loss == 0 && longest > 65*ms {
			t.Errorf("at %v loss: %d takeovers, stalled for %v, and a wait of %v for a frame", loss, w.Epochs, player.Stalled(), longest)
		}
	}
}

func BenchmarkFullUplinkHandover(b *testing.B) {
	var took time.Duration
	for b.Loop() {
		took = slowestHandover(b)
	}
	b.ReportMetric(float64(took.Milliseconds()), "virtual-ms")
}
