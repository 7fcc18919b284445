package soak

import (
	"flag"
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

func TestAJoinersClockJumpDoesNotBecomeTheRooms(t *testing.T) {
	if err := sim.Soak(80910).Err(); err != nil {
		t.Error(err)
	}
}
