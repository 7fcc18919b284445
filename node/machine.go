package node

import (
	"net/netip"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/net/transport"
)

// measurePower rates this machine as cores times their speed.
func measurePower() int {
	began := time.Now()
	var source games.Rand
	speed := coreSpeed(func() time.Duration { return time.Since(began) }, func(draws int) {
		for range draws {
			source = games.Rand(source.Uint64())
		}
	})
	runtime.KeepAlive(source)
	return speed * runtime.NumCPU()
}

// coreSpeed is 1 for a core that draws 100 random numbers a microsecond, and at most 4.
// The best of several short runs is used, since a busy machine interrupts some of them.
// A run lasts from one step of the clock to another, which on Windows can be 16 ms.
func coreSpeed(now func() time.Duration, draw func(draws int)) int {
	const batch, runs, longest = 20_000, 8, 30 * time.Millisecond
	const mostDraws = 400 * batch // More than the fastest rating needs; a virtual clock never steps.
	untilClockSteps := func() (draws int, took time.Duration) {
		for start := now(); took == 0 && draws < mostDraws; took = now() - start {
			draw(batch)
			draws += batch
		}
		return draws, took
	}
	began, best := now(), 1
	untilClockSteps()
	for range runs {
		draws, took := untilClockSteps()
		best = max(best, int(time.Duration(draws)*10*time.Nanosecond/max(took, 1)))
		if took == 0 || now()-began > longest {
			break
		}
	}
	return min(best, 4)
}

// interfaceKbps returns the speed of the main interface where the system tells
// it, as Linux does for Ethernet, and otherwise 0.
func interfaceKbps(listen string) int {
	if addr, err := netip.ParseAddrPort(listen); err == nil && addr.Addr().IsLoopback() {
		return room.MaxMeasure
	}
	interfaces := transport.Interfaces()
	if len(interfaces) == 0 {
		return 0
	}
	text, err := os.ReadFile("/sys/class/net/" + interfaces[0].Name + "/speed")
	if err != nil {
		return 0
	}
	megabits, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return min(max(megabits, 0), room.MaxMeasure/1000) * 1000
}
