//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

func join(l *lab) string {
	t := newTable("network", "start to first frame: median", "worst", "peak resident memory")
	for i, path := range []conditions{lan, internet} {
		n := l.network(path)
		run := func(host int, args ...string) child {
			return start(command(filepath.Join(l.programs, "understudy"), append(args, "--json", "--bot",
				"--listen", n.host(host)+":0", "--data-dir", must(os.MkdirTemp(l.programs, "")))...))
		}
		host := run(1, "host", "bomber", "--players", "8", "--bots", "6", "--hold", "0s")
		invite := regexp.MustCompile(`usinv1-[^"]+`).FindString(host.line())
		go host.drain()
		var took []time.Duration
		var memory string
		for runs := scaled(l, 9); len(took) < runs; {
			began := time.Now()
			joiner := run(2+len(took), "join", invite)
			for !strings.Contains(joiner.line(), `"event":"frame"`) {
			}
			took = append(took, time.Since(began))
			go joiner.drain()
			if len(took) == runs {
				time.Sleep(scaled(l, 4*time.Second))
				memory = fmt.Sprintf("%d MB; the host, %d MB", joiner.peakMegabytes(), host.peakMegabytes())
			}
			check(joiner.cmd.Process.Signal(os.Interrupt))
			_ = joiner.cmd.Wait()
		}
		host.kill()
		t.row([]string{"LAN", "internet"}[i], quantile(took, .5), quantile(took, 1), memory)
	}
	return t.String()
}

func (c child) drain() {
	for c.lines.Scan() {
	}
}

func (c child) peakMegabytes() int {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", c.cmd.Process.Pid)))
	return must(strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))) * 1024 / 1e6
}
