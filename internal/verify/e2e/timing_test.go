package e2e

import (
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"
)

// figures holds each run's durations, by name.
type figures map[string][]time.Duration

func (f figures) add(name string, d time.Duration) { f[name] = append(f[name], d) }

// measure reports the median and the worst of the runs; use -benchtime 5x.
func measure(b *testing.B, run func(figures)) {
	got := figures{}
	for b.Loop() {
		run(got)
	}
	b.ReportMetric(0, "ns/op")
	for name, runs := range got {
		b.ReportMetric(median(runs).Seconds()*1000, name+"-ms")
		b.ReportMetric(slices.Max(runs).Seconds()*1000, name+"-worst-ms")
	}
}

// disturb plays a while, strikes at a random phase of the tick, plays on, and
// notes the longest waits from then on at any survivor but the old backup.
func disturb(r *rig, got figures, members int, strike func()) {
	defer r.Close()
	r.play(25)
	backup := r.find("coordinator").State().Roles.Backup
	r.Begin()
	r.Run(r.t.Context(), nil, rand.N(40*time.Millisecond))
	strike()
	r.settle(members)
	r.pass()
	var frame, confirm time.Duration
	for _, p := range r.Running() {
		if state := p.State(); state.ID != backup && p.Number <= 5 {
			frame, confirm = max(frame, state.FrameGap), max(confirm, state.ConfirmGap)
		}
	}
	got.add("frame-gap", frame)
	got.add("confirm-gap", confirm)
}

func BenchmarkTakeover(b *testing.B) {
	needsSignals(b)
	run := func(name, strategy string, members int, strike func(*rig)) {
		b.Run(name+"/"+strategy, func(b *testing.B) {
			measure(b, func(got figures) {
				r := botRig(b, options{Peers: 5, HostArgs: []string{"--failover", strategy}})
				disturb(r, got, members, func() { strike(r) })
			})
		})
	}
	run("no-fault", "hot", 5, func(r *rig) { r.play(25) })
	for _, strategy := range strategies {
		run("kill", strategy, 4, func(r *rig) { r.find("coordinator").Kill() })
	}
	for _, strategy := range []string{"reelect", "hot"} {
		run("interrupt", strategy, 4, func(r *rig) { r.find("coordinator").Stop(os.Interrupt) })
	}
	run("kill-both", "hot", 3, killLeaders)
	run("pause-participant", "hot", 4, func(r *rig) {
		sleeper := r.participant()
		r.must(sleeper.Pause())
		r.settle(4)
		sleeper.Kill()
	})
}

func BenchmarkRestart(b *testing.B) {
	for _, who := range []string{"4", "coordinator"} {
		b.Run(who, func(b *testing.B) {
			measure(b, func(got figures) {
				r := botRig(b, options{Peers: 4})
				defer r.Close()
				got.add("seated", restart(r, r.find(who)))
			})
		})
	}
}

func BenchmarkJoinWorld(b *testing.B) {
	for _, objects := range []string{"1000", "100000"} {
		b.Run(objects, func(b *testing.B) {
			measure(b, func(got figures) {
				r := botRig(b, relicWorld(objects))
				defer r.Close()
				r.play(10)
				r.Begin()
				start := time.Now()
				r.add("join", r.participant().State().Addr, "--bot")
				got.add("in", time.Since(start))
				r.play(25)
				var gap time.Duration
				for _, p := range r.Peers()[:3] {
					gap = max(gap, p.State().FrameGap)
				}
				got.add("others-frame-gap", gap)
			})
		})
	}
}

// The peers share the system's clock, so the spread of their room times is the error.
func BenchmarkRoomTime(b *testing.B) {
	measure(b, func(got figures) {
		r := botRig(b, options{Peers: 5})
		defer r.Close()
		for _, name := range []string{"spread-at-1s", "spread-at-2s"} {
			r.play(25)
			var zeros []time.Time
			for _, p := range r.Peers() {
				probe, err := p.Probe(b.Context())
				r.must(err)
				zeros = append(zeros, probe.RoomZero)
			}
			got.add(name, slices.MaxFunc(zeros, time.Time.Compare).Sub(slices.MinFunc(zeros, time.Time.Compare)))
		}
	})
}

func BenchmarkDesync(b *testing.B) {
	opts := driftOptions()
	var err error
	if opts.Program, err = os.Executable(); err != nil {
		b.Fatal(err)
	}
	measure(b, func(got figures) {
		r := botRig(b, opts)
		defer r.Close()
		r.play(5)
		bad, start := r.Peers()[2], time.Now()
		bad.Send(`{"op":"CMSG_COUNT"}`)
		notice := r.saw(bad, `"code":"desync"`)
		got.add("noticed", notice.At.Sub(start))
		got.add("healed", r.awaitLine(bad, notice.At, `"event":"confirmed"`).At.Sub(start))
	})
}
