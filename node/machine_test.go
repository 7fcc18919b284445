package node

import (
	"testing"
	"time"
)

func TestCoreSpeedIsTheSameOnACoarseClock(t *testing.T) {
	for _, step := range []time.Duration{time.Nanosecond, 15600 * time.Microsecond} {
		for perDraw, want := range map[time.Duration]int{20: 1, 4: 2, 1: 4} {
			elapsed := step * 9 / 10
			got := coreSpeed(
				func() time.Duration { return elapsed.Truncate(step) },
				func(draws int) { elapsed += time.Duration(draws) * perDraw })
			if got != want {
				t.Errorf("at %v a draw, on a clock that steps by %v: %d, want %d", perDraw, step, got, want)
			}
		}
	}
}
