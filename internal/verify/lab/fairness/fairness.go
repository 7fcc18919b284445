// Package fairness repeats the experiment of Fujikawa et al. on the arbiters of
// games/contest: twenty users on two servers race for one object.
package fairness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/contest"
)

const (
	maxRuns, maxRealRuns = 1_000_000, 2000
	defaultTurn          = 200 * time.Millisecond
	minTurn, maxTurn     = 10 * time.Millisecond, 2 * time.Second
)

// Options shape the experiment. The zero value is the paper's.
type Options struct {
	Seed uint64
	// Runs is the number of races for each row: by default 5,000, or 100 if Real.
	Runs int
	// Turn is the time between a user's reports, which the paper does not give;
	// default 200 ms.
	Turn time.Duration
	// Real runs the servers as peers on loopback UDP sockets, in real time, and
	// leaves out the variants.
	Real bool
}

// A Report holds the results. It marshals as the command's JSON.
type Report struct {
	Real bool `json:"real"`
	// Rows are the paper's settings, for each arbiter.
	Rows []Row `json:"rows"`
	// Faults are reach with packet loss and with clock error.
	Faults []Row `json:"faults,omitempty"`
	// Turns show how the results depend on the length of a turn.
	Turns []Row `json:"turns,omitempty"`
}

// A Row is one arbiter in one setting. A delay runs from the earliest claim to
// the verdict at that user's server.
type Row struct {
	Network      string `json:"network"`
	AOI          int    `json:"aoi"`
	Arbiter      string `json:"arbiter"`
	TurnMS       int    `json:"turn_ms"`
	LossPct      int    `json:"loss_pct"`
	ClockErrorMS int    `json:"clock_error_ms"`

	Runs int `json:"runs"`
	// Contested counts the runs whose first two claims are within half a turn.
	Contested     int     `json:"contested"`
	MeanMS        float64 `json:"mean_ms"`
	MaxMS         float64 `json:"max_ms"`
	ContestedMS   float64 `json:"contested_ms"`
	UncontestedMS float64 `json:"uncontested_ms"`
	// UnfairPct of contested runs ended with the servers agreed on a later
	// claim, and InconsistentPct with the servers not agreed.
	UnfairPct       float64 `json:"unfair_pct"`
	InconsistentPct float64 `json:"inconsistent_pct"`
	// UncontestedErrors counts the other runs that ended in either way.
	UncontestedErrors int `json:"uncontested_errors"`

	Published *Published `json:"published,omitempty"`
}

// Published is the paper's result for a row.
type Published struct {
	MeanMS          float64 `json:"mean_ms"`
	UnfairPct       float64 `json:"unfair_pct"`
	InconsistentPct float64 `json:"inconsistent_pct"`
}

var published = map[string]Published{
	"japan 10 predict": {119.36, 1.35, 1.01}, "japan 10 fixed": {207.53, 0, 0}, "japan 10 first": {195.81, 5.72, 2.69},
	"japan 5 predict": {97.45, 4.59, 2.53}, "japan 5 fixed": {204.60, 0, 0}, "japan 5 first": {193.29, 6.01, 2.83},
	"world 10 predict": {178.41, 1.34, 0.67}, "world 10 fixed": {354.92, 0, 0}, "world 10 first": {339.36, 4.35, 3.01},
	"world 5 predict": {138.28, 3.97, 3.25}, "world 5 fixed": {316.25, 0, 0}, "world 5 first": {340.15, 4.69, 4.33},
}

// Times are in microseconds.
const millisecond = 1000

// A network gives mean one-way delays.
type network struct {
	name                    string
	nearest, farthest, link int64
}

var networks = []network{
	{"japan", 50 * millisecond, 80 * millisecond, 120 * millisecond},
	{"world", 50 * millisecond, 100 * millisecond, 250 * millisecond},
}

type setting struct {
	network
	aoi        int
	method     contest.Method
	turn       int64
	lossPct    int
	clockError int64
}

// Run does the experiment. Unless Real, equal options give equal reports.
func Run(ctx context.Context, o Options) (*Report, error) {
	runs, limit := cmp.Or(o.Runs, 5000), maxRuns
	if o.Real {
		runs, limit = cmp.Or(o.Runs, 100), maxRealRuns
	}
	turn := cmp.Or(o.Turn, defaultTurn).Truncate(time.Millisecond)
	if runs < 1 || runs > limit {
		return nil, fmt.Errorf("cannot do %d runs; use 1 to %d", runs, limit)
	}
	if turn < minTurn || turn > maxTurn {
		return nil, fmt.Errorf("a turn cannot last %v; use %v to %v", o.Turn, minTurn, maxTurn)
	}
	paper, faults, turns := settings(turn.Microseconds())
	report := &Report{Real: o.Real}
	var err error
	if o.Real {
		report.Rows, err = measureReal(ctx, paper, o.Seed, runs)
	} else {
		report.Rows = measure(ctx, paper, o.Seed, runs)
		report.Faults = measure(ctx, faults, o.Seed, runs)
		report.Turns = measure(ctx, turns, o.Seed, runs)
	}
	if err = errors.Join(ctx.Err(), err); err != nil {
		return nil, err
	}
	for i, row := range report.Rows {
		if p, ok := published[fmt.Sprint(row.Network, " ", row.AOI, " ", row.Arbiter)]; ok {
			report.Rows[i].Published = &p
		}
	}
	return report, nil
}

func settings(turn int64) (paper, faults, turns []setting) {
	for _, n := range networks {
		for _, aoi := range []int{10, 5} {
			for method := contest.First; method <= contest.Reach; method++ {
				paper = append(paper, setting{network: n, aoi: aoi, method: method, turn: turn})
			}
		}
		for _, fault := range []setting{{lossPct: 1}, {lossPct: 5}, {clockError: 5 * millisecond}, {clockError: 20 * millisecond}} {
			fault.network, fault.aoi, fault.method, fault.turn = n, 10, contest.Reach, turn
			faults = append(faults, fault)
		}
		for _, other := range []int64{turn / 2, turn * 2} {
			for _, method := range []contest.Method{contest.First, contest.Predict, contest.Reach} {
				turns = append(turns, setting{network: n, aoi: 10, method: method, turn: other})
			}
		}
	}
	return paper, faults, turns
}

// measure gives every setting the same walks.
func measure(ctx context.Context, settings []setting, seed uint64, runs int) []Row {
	rows := make([]Row, len(settings))
	var wg sync.WaitGroup
	for i, s := range settings {
		wg.Go(func() {
			seeds, sums := games.Rand(seed), tally{}
			var sim simulator
			for n := 0; n < runs && ctx.Err() == nil; n++ {
				r := newRace(s, seeds.Uint64())
				sums.add(r, sim.play(r))
			}
			rows[i] = sums.row(s)
		})
	}
	wg.Wait()
	return rows
}
