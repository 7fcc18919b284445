//go:build linux

package main

import (
	"fmt"
	"log"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// results holds a Go benchmark's figures, by its name and then their unit.
type results map[string]map[string]float64

var resultLine = regexp.MustCompile(`(?m)^Benchmark(\S+?)(?:-\d+)?\s+\d+\s+(.*)$`)

func (l *lab) benchmark(pkg, pattern, length string) results {
	cmd := command(filepath.Join(l.programs, filepath.Base(pkg)+".test"), "-test.run=^$", "-test.bench="+pattern, "-test.benchtime="+length)
	cmd.Dir = filepath.Join("..", "internal", pkg)
	return parseResults(output(cmd))
}

func parseResults(text string) results {
	found := results{}
	for _, line := range resultLine.FindAllStringSubmatch(text, -1) {
		found[line[1]] = map[string]float64{}
		for fields := strings.Fields(line[2]); len(fields) >= 2; fields = fields[2:] {
			found[line[1]][fields[1]] = must(strconv.ParseFloat(fields[0], 64))
		}
	}
	return found
}

func (r results) duration(name, unit string, one time.Duration) time.Duration {
	value, ok := r[name][unit]
	if !ok {
		log.Fatalf("Benchmark%s gave no %s", name, unit)
	}
	return time.Duration(value * float64(one))
}

func processes(l *lab) string {
	runs := fmt.Sprint(scaled(l, 5), "x")
	patterns := []string{"Takeover/^kill$", "Takeover/^(no-fault|interrupt|kill-both)$", "Restart|RoomTime|Discovery/plain"}
	lanes := make([]results, len(patterns))
	inLanes(len(patterns), len(patterns), func(i int) { lanes[i] = l.benchmark("verify/e2e", patterns[i], runs) })
	all := l.benchmark("verify/e2e", "JoinWorld/100000", runs)
	for _, lane := range lanes {
		for name, figures := range lane {
			all[name] = figures
		}
	}
	both := func(name, figure string) []any {
		return []any{all.duration(name, figure+"-ms", time.Millisecond), all.duration(name, figure+"-worst-ms", time.Millisecond)}
	}
	faults := newTable("the coordinator is", "wait for a frame: median", "worst", "wait for a confirmation: median", "worst")
	for _, row := range [][2]string{
		{"left alone", "no-fault/hot"}, {"killed, `hot`", "kill/hot"}, {"killed, `standby`", "kill/standby"}, {"killed, `reelect`", "kill/reelect"},
		{"sent SIGINT, `hot`", "interrupt/hot"}, {"sent SIGINT, `reelect`", "interrupt/reelect"}, {"killed with its backup", "kill-both/hot"},
	} {
		faults.row(append(append([]any{row[0]}, both("Takeover/"+row[1], "frame-gap")...), both("Takeover/"+row[1], "confirm-gap")...)...)
	}
	others := newTable("measure", "median", "worst")
	for _, row := range [][3]string{
		{"a killed participant, from restart to its seat", "Restart/4", "seated"},
		{"a killed coordinator, from restart to its seat", "Restart/coordinator", "seated"},
		{"from start to being in a room found on the LAN", "Discovery/plain", "found-and-in"},
		{"joining a world of 100,000 objects", "JoinWorld/100000", "in"},
		{"the others' longest wait for a frame meanwhile", "JoinWorld/100000", "others-frame-gap"},
		{"spread of five peers' room times after 2 s", "RoomTime", "spread-at-2s"},
	} {
		others.row(append([]any{row[0]}, both(row[1], row[2])...)...)
	}
	return faults.String() + "\n" + others.String()
}

func rollback(l *lab) string {
	got := l.benchmark("module/wasm", "Rollback/^(native|module)$", "1s")
	t := newTable("native", "as a module")
	t.row(got.duration("Rollback/native", "ns/op", 1), got.duration("Rollback/module", "ns/op", 1))
	return t.String()
}
