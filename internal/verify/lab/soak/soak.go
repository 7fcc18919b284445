// Package soak tries many seeds of the simulator, on every core.
package soak

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/understudy/understudy/internal/verify/sim"
)

// A Row sums up the seeds tried.
type Row struct {
	Seed             uint64  `json:"seed"`
	Runs             int     `json:"runs"`
	SimulatedSeconds float64 `json:"simulated_seconds"`
	Takeovers        int     `json:"takeovers"`
	Forks            int     `json:"forks"`
	// Reunited counts the runs that ended as one room. In the others nobody was
	// left, or nobody who knew two branches of each other.
	Reunited int  `json:"reunited"`
	OK       bool `json:"ok"`
}

// A Failure is the lowest seed that broke a promise.
type Failure struct {
	Seed    uint64   `json:"seed"`
	Problem string   `json:"problem"`
	Trace   []string `json:"trace"`
}

// A Report is the result of a soak.
type Report struct {
	Rows    []Row    `json:"rows"`
	Failure *Failure `json:"failure,omitempty"`
	worlds  bool
}

// Run tries the seeds from first on, and stops at the first failure.
func Run(ctx context.Context, first uint64, runs int) (*Report, error) {
	return try(ctx, first, runs, sim.Soak, &Report{})
}

// Worlds is Run for worlds of regions.
func Worlds(ctx context.Context, first uint64, runs int) (*Report, error) {
	return try(ctx, first, runs, func(seed uint64) *sim.World { return sim.SoakRealm(seed).World }, &Report{worlds: true})
}

func try(ctx context.Context, first uint64, runs int, soak func(uint64) *sim.World, report *Report) (*Report, error) {
	// A seed's heap is a few megabytes, so the collector would otherwise run all the time.
	defer debug.SetGCPercent(debug.SetGCPercent(800))
	report.Rows = []Row{{Seed: first}}
	row := &report.Rows[0]
	var mu sync.Mutex
	var workers sync.WaitGroup
	taken := 0
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			mu.Lock()
			defer mu.Unlock()
			// Seeds are taken in order and always finished, so the lowest failure is found.
			for taken < runs && report.Failure == nil && ctx.Err() == nil {
				seed := first + uint64(taken)
				taken++
				mu.Unlock()
				w := soak(seed)
				mu.Lock()
				row.add(w)
				if w.Err() != nil && (report.Failure == nil || seed-first < report.Failure.Seed-first) {
					report.Failure = &Failure{Seed: seed, Problem: w.Err().Error(), Trace: w.Trace()}
				}
			}
		})
	}
	workers.Wait()
	row.OK, row.SimulatedSeconds = report.Failure == nil, float64(int64(row.SimulatedSeconds))
	return report, ctx.Err()
}

func (r *Row) add(w *sim.World) {
	r.Runs++
	r.SimulatedSeconds += float64(w.Now.Milliseconds()*1024/1000) / 1024 // Exact sums, in any order.
	r.Takeovers += w.Epochs
	r.Forks += w.Forks
	if w.Reunited {
		r.Reunited++
	}
}

// Text returns the summary, or the failure's trace and how to replay it.
func (r *Report) Text() string {
	command := "understudy lab soak"
	if r.worlds {
		command += " --worlds"
	}
	if f := r.Failure; f != nil {
		return fmt.Sprintf("%s\n\nseed %d failed %s\nreplay it with: %s --seed %d --runs 1\n", strings.Join(f.Trace, "\n"), f.Seed, f.Problem, command, f.Seed)
	}
	row := r.Rows[0]
	if r.worlds {
		return fmt.Sprintf("%d seeds from %d passed: %.0f s of play, with nothing lost or doubled\n", row.Runs, row.Seed, row.SimulatedSeconds)
	}
	return fmt.Sprintf("%d seeds from %d passed: %.0f s of play, %d takeovers, %d forks; %d ended as one room\n",
		row.Runs, row.Seed, row.SimulatedSeconds, row.Takeovers, row.Forks, row.Reunited)
}
