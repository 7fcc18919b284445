package member

import (
	"testing"
	"time"
)

func TestWhenPatienceIsOver(t *testing.T) {
	const second, never = time.Second, time.Minute
	for name, c := range map[string]struct {
		stall
		each    func(w *patience, now time.Duration)
		forksAt time.Duration
	}{
		"alone":                  {stall{bestSurvivor: true}, nil, 5 * second},
		"screens have stopped":   {stall{bestSurvivor: true, outOfSpares: true}, nil, 4500 * time.Millisecond},
		"another ranks better":   {stall{}, nil, 7 * second},
		"a majority is heard":    {stall{bestSurvivor: true, hearsMajority: true}, nil, 20 * second},
		"no election can be won": {stall{bestSurvivor: true, hopeless: true}, nil, 0},
		"phones are locked":      {stall{bestSurvivor: true, onlyAsleep: true}, nil, never},
		"a newcomer knocks":      {stall{bestSurvivor: true, onlyAsleep: true}, knocksFrom(30*second, false), 30 * second},
		"a member comes back":    {stall{bestSurvivor: true, onlyAsleep: true}, knocksFrom(30*second, true), 33 * second},
	} {
		var w patience
		for c.grace = 5 * second; c.lasted < never; c.lasted += second / 10 {
			if c.each != nil {
				c.each(&w, c.lasted)
			}
			if w.isOver(c.lasted, c.stall) {
				break
			}
		}
		if c.lasted != c.forksAt {
			t.Errorf("%s: it forks after %v, not %v", name, c.lasted, c.forksAt)
		}
	}
}

func knocksFrom(start time.Duration, returning bool) func(*patience, time.Duration) {
	return func(w *patience, now time.Duration) {
		if now >= start {
			w.noteKnock(now, returning)
		}
	}
}
