package main

import (
	"fmt"
	"math"
	"math/cmplx"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gametest"
	"github.com/understudy/understudy/internal/ai/runner"
	"github.com/understudy/understudy/internal/core/rollback"
	"github.com/understudy/understudy/internal/module/wasm"
	"github.com/understudy/understudy/internal/record/replay"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func asModule(t testing.TB) *games.Type {
	path := filepath.Join(t.TempDir(), "hockey.wasm")
	build := exec.Command("go", "build", "-buildvcs=false", "-buildmode=c-shared", "-o", path, ".")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	loaded, _, err := wasm.NewLibrary("").Open(path)
	must(t, err)
	return loaded
}

func setup(players int, goals string) games.Setup {
	return games.Setup{Players: slices.Repeat([]string{"p"}, players), Options: games.Options{"goals": goals}}
}

// botsPlay gives a match half an hour.
func botsPlay(t *testing.T, kind *games.Type, players int, seed uint64) *runner.Match {
	match, err := runner.Start(kind, setup(players, "3"))
	must(t, err)
	match.Record(replay.Header{})
	var bots []games.Bot
	for seat := range players {
		bots = append(bots, kind.NewBot(seat, seed+uint64(seat)))
	}
	for !match.Over() && match.Tick < 1800*replay.TicksPerSecond {
		for seat, b := range bots {
			match.Send(seat, b.Act(match.Observe(seat))...)
		}
		match.Step()
	}
	if !match.Over() || slices.Max(match.Result.Scores) != 3 || match.Result.Places[0] == match.Result.Places[1] {
		t.Fatalf("%d bots, seed %d: %+v, %+v", players, seed, match.Game(), match.Result)
	}
	return match
}

func TestPromises(t *testing.T) { must(t, gametest.Check(hockey, gametest.Options{Matches: 8})) }

func TestBotsFinishTheirMatches(t *testing.T) {
	for seed := range 12 {
		t.Log(replay.Clock(botsPlay(t, hockey, 2+seed%3, uint64(10*seed)).Tick))
	}
}

// restless returns a tick's inputs from four mice, each of which circles its half
// twice a second and moves in every step. Their lags jitter.
func restless(tick int, random *games.Rand) (inputs []games.Input) {
	const pace = rollback.Rate(rate)
	for step := range pace.In(tick) {
		seconds := float64(pace.Before(tick)+int64(step)) / rate
		for seat := range seats {
			at := complex(side(seat)*500, 0) + cmplx.Rect(400, 4*math.Pi*seconds+float64(seat))
			aim := games.NewPacket(opAim, int(real(at)), int(imag(at)))
			inputs = append(inputs, games.Input{Packet: aim, Seat: seat, Step: step, Lag: 40 + random.Below(40)})
		}
	}
	return inputs
}

func endless(b *testing.B, kind *games.Type) *rollback.Timeline {
	g, err := kind.New(setup(seats, "0"))
	must(b, err)
	return rollback.New(g, rate, 0)
}

// BenchmarkRollback confirms a tick, hashes it, predicts 8 more and draws.
func BenchmarkRollback(b *testing.B) {
	var ticks [][]games.Input
	for tick, random := 0, games.Rand(1); tick < 1008; tick++ {
		ticks = append(ticks, restless(tick, &random))
	}
	for i, kind := range []*games.Type{hockey, asModule(b)} {
		b.Run([]string{"native", "module"}[i], func(b *testing.B) {
			timeline := endless(b, kind)
			for tick := 0; b.Loop(); tick = (tick + 1) % 1000 {
				timeline.Confirm(ticks[tick], &games.Output{})
				timeline.Hash()
				for _, inputs := range ticks[tick+1 : tick+9] {
					timeline.Predict(inputs)
				}
				timeline.Predicted().View(0)
			}
		})
	}
}

// BenchmarkAnHourOfReplay gives its size, beside what version 1 of the format would take.
func BenchmarkAnHourOfReplay(b *testing.B) {
	for i, pace := range []rollback.Rate{rollback.OneStepATick, rate} {
		b.Run(fmt.Sprint("version", i+1), func(b *testing.B) {
			for b.Loop() {
				timeline, random := endless(b, hockey), games.Rand(1)
				recorder := replay.NewRecorder(replay.Header{Rate: pace}, nil, timeline.Hash())
				for tick := range 3600 * replay.TicksPerSecond {
					inputs := restless(tick, &random)
					timeline.Confirm(inputs, &games.Output{})
					recorder.Step(inputs, timeline.Hash())
				}
				b.ReportMetric(float64(len(recorder.Take()))/1e6, "MB")
			}
		})
	}
}
