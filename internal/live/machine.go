package live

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

// measurePower rates this machine as cores times their speed, where 1 is a
// core that draws 100 random numbers a microsecond. The best of several short
// runs is used, since a busy machine interrupts some of them.
func measurePower() int {
	const draws = 20_000
	best := time.Hour
	var source games.Rand
	for range 8 {
		start := time.Now()
		for range draws {
			source = games.Rand(source.Uint64())
		}
		best = min(best, time.Since(start))
	}
	runtime.KeepAlive(source)
	// Some systems' clocks are too coarse to see a run at all.
	speed := min(draws*10*time.Nanosecond/max(best, 1), 4)
	return max(int(speed), 1) * runtime.NumCPU()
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
