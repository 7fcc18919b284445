package takeover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/verify/sim"
)

// watchFor is how long after the crash waits are measured.
const watchFor = 1200 * time.Millisecond

var errUnsettled = errors.New("the room did not settle")

func simulate(_ context.Context, t trial) (time.Duration, error) {
	w := sim.New(t.seed, sim.BuiltIn()...)
	w.FlagTicks = t.flagTicks
	host := w.Add("p1", t.link)
	host.Host(sim.Room{Game: "bomber", Seats: t.players, Settings: room.Settings{Strategy: t.strategy}}, sim.Role{})
	for i := 2; i <= t.players; i++ {
		w.Add(fmt.Sprint("p", i), t.link).Join(sim.Role{}, host)
	}
	w.Run(6 * time.Second) // Estimates of delay and jitter take a few seconds.
	if !w.RunUntil(time.Minute, w.Settled) {
		return 0, cmp.Or(w.Err(), errUnsettled)
	}
	var longest time.Duration
	last := map[*sim.Process]time.Duration{}
	w.OnFrame = func(p *sim.Process, _ uint32) {
		if at, ok := last[p]; ok {
			longest = max(longest, w.Now-at)
		}
		last[p] = w.Now
	}
	victim := w.Coordinator()
	w.Run(4*wire.TickPeriod - victim.RoomTime(victim.Local())%wire.TickPeriod + t.phase)
	victim.Crash()
	w.Run(watchFor)
	if next := w.Coordinator(); next == nil || !next.Steady() {
		return 0, cmp.Or(w.Err(), errors.New("nobody took over"))
	}
	return longest, w.Err()
}
