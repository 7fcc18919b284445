package soak

import (
	"flag"
	"strings"
	"testing"

	"github.com/understudy/understudy/internal/verify/sim"
)

var seeds = flag.Int("seeds", 400, "how many seeds TestSeeds tries")

func TestSeeds(t *testing.T) {
	if testing.Short() {
		*seeds = 40
	}
	report, err := Run(t.Context(), 1, *seeds)
	if err != nil || report.Failure != nil {
		t.Fatal(err, report.Text())
	}
	t.Log(report.Text())
	if row := report.Rows[0]; row.Takeovers < row.Runs/2 || row.Forks < row.Runs/10 || row.Reunited < row.Runs*95/100 {
		t.Errorf("the faults are too mild, or too deadly, to prove much: %+v", row)
	}
}

// One seed in 700 draws a narrow crowd. These are among the hardest: when every frame
// that made up for a stall was full of inputs, each held a dozen elections or forked.
func TestSeedsWithANarrowCrowd(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes long under the race detector")
	}
	for _, seed := range []uint64{69, 70, 77, 80, 81, 83} {
		w := sim.SoakCrowd(seed)
		trace := strings.Join(w.Trace(), "\n")
		_, calm, _ := strings.Cut(trace, "all faults stop")
		if elections := strings.Count(calm, "coordinates epoch"); w.Err() != nil || elections > 3 {
			t.Errorf("seed %d: %v, and %d elections with no fault:\n%s", seed, w.Err(), elections, calm)
		}
	}
}

func TestAJoinersClockJumpDoesNotBecomeTheRooms(t *testing.T) {
	if err := sim.Soak(80910).Err(); err != nil {
		t.Error(err)
	}
}
