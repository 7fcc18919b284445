// Package takeover repeats the experiment of Oshima, Ohzeki and Hirakawa,
// "Coordinator Failure Tolerance in Peer-to-Peer Online Game": the coordinator
// of a star network dies, and we measure the longest wait for a frame.
package takeover

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/internal/core/wire"
)

// paperFlagTicks is the paper's rule: flag as soon as one frame is missed.
const paperFlagTicks = 1

// Options says how to run the experiment.
type Options struct {
	Seed uint64
	// Phases is how many moments within a tick the crash is tried at. Default:
	// 20, or 2 with Real.
	Phases int
	// Real uses QUIC on loopback with delay added, in real time.
	Real bool
}

// A Row is one setting, with means over the crash phases.
type Row struct {
	Players  int    `json:"players"`
	LinkMS   int    `json:"link_ms"`
	Strategy string `json:"strategy"`
	// LongestGapMS is under the paper's flag rule, and LiveGapMS under that of
	// live rooms, which Real leaves out.
	LongestGapMS float64 `json:"longest_gap_ms"`
	LiveGapMS    float64 `json:"live_rule_gap_ms,omitempty"`
	// ShorterPct compares LongestGapMS with reelect's.
	ShorterPct   float64 `json:"shorter_pct"`
	PublishedPct float64 `json:"published_shorter_pct,omitempty"`
}

// A Report is the experiment's result.
type Report struct {
	Real   bool  `json:"real"`
	Phases int   `json:"phases"`
	Rows   []Row `json:"rows"`
}

// A trial is one room and one crash.
type trial struct {
	players   int
	link      time.Duration
	strategy  failover.Strategy
	flagTicks int
	phase     time.Duration
	seed      uint64
}

// published is how much shorter the paper's backup is at 40 ms links, by players.
var published = map[int]float64{4: 71, 8: 60}

var strategies = [...]failover.Strategy{failover.Reelect, failover.Standby, failover.Hot}

// Run does the experiment.
func Run(ctx context.Context, o Options) (*Report, error) {
	report, run := &Report{Real: o.Real, Phases: cmp.Or(o.Phases, 20)}, simulate
	if o.Real {
		report.Phases, run = cmp.Or(o.Phases, 2), runOnSockets
	}
	mean := func(t trial) (float64, error) {
		var sum time.Duration
		for i := range report.Phases {
			t.phase, t.seed = wire.TickPeriod*time.Duration(2*i+1)/time.Duration(2*report.Phases), o.Seed+uint64(i)
			gap, err := run(ctx, t)
			if err = cmp.Or(ctx.Err(), err); err != nil {
				return 0, fmt.Errorf("%d players, %v links, %v: %w", t.players, t.link, t.strategy, err)
			}
			sum += gap
		}
		return float64((sum/time.Duration(report.Phases)).Microseconds()/100) / 10, nil
	}
	for _, players := range []int{4, 8} {
		for link := 10; link <= 40; link += 10 {
			var rows [len(strategies)]Row
			var errs [len(strategies)]error
			var running sync.WaitGroup
			for i, strategy := range strategies {
				running.Go(func() {
					t := trial{players: players, link: time.Duration(link) * time.Millisecond, strategy: strategy, flagTicks: paperFlagTicks}
					rows[i] = Row{Players: players, LinkMS: link, Strategy: strategy.String()}
					if rows[i].LongestGapMS, errs[i] = mean(t); errs[i] == nil && !o.Real {
						t.flagTicks = 0 // The wait that live rooms learn.
						rows[i].LiveGapMS, errs[i] = mean(t)
					}
				})
			}
			running.Wait()
			if err := cmp.Or(errs[:]...); err != nil {
				return nil, err
			}
			for i, row := range rows {
				row.ShorterPct = float64(int(1000*(1-row.LongestGapMS/rows[0].LongestGapMS))) / 10
				if strategies[i] == failover.Standby && link == 40 {
					row.PublishedPct = published[players]
				}
				report.Rows = append(report.Rows, row)
			}
		}
	}
	return report, nil
}
