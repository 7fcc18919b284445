//go:build lab

package soak

import (
	"strings"
	"testing"

	"github.com/understudy/understudy/internal/verify/sim"
)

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
