//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"time"
)

// others has the figures that need no table of their own.
func others(l *lab) string {
	t := newTable("measure", "figure")
	t.row("the host of two dies, until the other owns its objects", quantile(soleHeirWaits(l), .5))
	simulated := l.benchmark("verify/sim", "FullUplinkHandover|RoomOfFive/idle", "1s")
	t.row("a coordinator behind another upload hands over, simulated", simulated.duration("FullUplinkHandover", "virtual-ms", time.Millisecond))
	t.row("the simulator, against real time", fmt.Sprintf("%.0f times", simulated["RoomOfFive/idle"]["×real-time"]))
	inBrowser := func(name, runs string) any {
		got := l.benchmark("ui/web", name, runs)
		if got[name] == nil {
			return "needs Chromium"
		}
		return got.duration(name, "median-ms", time.Millisecond)
	}
	t.row("a guest whose peer falls silent is back in its seat", inBrowser("GuestMove/frozen", fmt.Sprint(scaled(l, 5), "x")))

	// These two count bytes and not time, and are over before the phones wake.
	var kbps, megabytes, sent int
	var counting sync.WaitGroup
	counting.Go(func() {
		kbps = idleServedRoom(l)
		megabytes, sent = largeWorld(l)
	})
	t.row("phones locked for a minute play again", inBrowser("LockedPhones", "1x"))
	counting.Wait()
	t.row("the uplink of `serve`, for an idle gomoku room", fmt.Sprint(kbps, " kbit/s"))
	t.row("peak memory of a peer with 16 MB of live objects", fmt.Sprint(megabytes, " MB"))
	t.row("all that three such peers send in 3 s, when their host dies", fmt.Sprint(sent/1000, " kB"))
	return t.String()
}

func idleServedRoom(l *lab) (kbps int) {
	n := l.network(conditions{delay: 20 * time.Millisecond})
	run := func(host int, args ...string) child {
		return start(command(filepath.Join(l.programs, "understudy"), append(args, "--json", "--listen", n.host(host)+":0", "--data-dir", must(os.MkdirTemp(l.programs, "")))...))
	}
	server := run(1, "serve", "gomoku")
	defer server.kill()
	addr := regexp.MustCompile(regexp.QuoteMeta(n.host(1)) + `:\d+`).FindString(server.line())
	go server.drain()
	for host := 2; host <= 3; host++ {
		player := run(host, "join", addr)
		defer player.kill()
		player.line()
		go player.drain()
	}
	const length = 6 * time.Second
	time.Sleep(length) // Uplinks are being probed.
	n.locked(func() { clear(n.sent[:]) })
	time.Sleep(length)
	n.locked(func() { kbps = n.sent[1] * 8 / int(length.Milliseconds()) })
	return kbps
}
