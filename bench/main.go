//go:build linux

// Bench measures Understudy beside its peers, and rewrites the tables and plots
// of docs/performance.md. Run it from this folder, as root.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const tick = 40 * time.Millisecond

// An experiment fills the block of its name in the document.
type experiment struct {
	name string
	run  func(*lab) (markdown string)
}

var experiments = []experiment{
	{"takeover", takeover}, {"latency", latency}, {"objects", liveObjects}, {"cpu", cpu}, {"bytes", wireBytes},
	{"join", join}, {"processes", processes}, {"rollback", rollback}, {"others", others},
}

// lab is what experiments share.
type lab struct {
	*delayLine
	docs, programs string // folders
	quick          bool
}

// scaled is full, or a quarter of it in a quick run.
func scaled[T ~int | ~int64](l *lab, full T) T {
	if l.quick {
		return max(full/4, 1)
	}
	return full
}

func main() {
	only := flag.String("only", "", "comma-separated `experiments` (default: all)")
	docs := flag.String("docs", "../docs", "`folder` of performance.md")
	quick := flag.Bool("quick", false, "make fewer and shorter runs, to try a change")
	programs := flag.String("programs", "", "internal: the `folder` of built programs, inside the namespace")
	server := flag.String("server", "", "internal: be this `kind` of coordinator")
	peers := flag.Int("peers", 0, "internal: the coordinator's room size, or the peer's number")
	flag.Parse()
	log.SetFlags(log.Ltime)

	chosen := experiments
	if *only != "" {
		chosen = nil
		for name := range strings.SplitSeq(*only, ",") {
			i := slices.IndexFunc(experiments, func(e experiment) bool { return e.name == name })
			if i < 0 {
				log.Fatalf("no experiment %q; choose from takeover, latency, objects, cpu, bytes, join, processes, rollback and others", name)
			}
			chosen = append(chosen, experiments[i])
		}
	}
	switch {
	case *server == "large world":
		holdLargeWorld(*peers, flag.Arg(0), flag.Arg(1))
	case *server != "":
		serve(*server, *peers)
	case *programs == "":
		check(buildAndEnter(chosen))
	default:
		l := &lab{delayLine: openDelayLine(), docs: *docs, programs: *programs, quick: *quick}
		for _, e := range chosen {
			log.Print(e.name)
			began, load := time.Now(), loadAverage()
			text := e.run(l)
			log.Printf("took %.0f s; load average %s before and %s after", time.Since(began).Seconds(), load, loadAverage())
			fmt.Println(text)
			check(l.replaceBlock(e.name, text))
		}
		check(l.replaceBlock("machine", machine()+".\n"))
	}
}

// buildAndEnter builds what the experiments start, and then runs this program
// again in a network namespace that has no way out.
func buildAndEnter(chosen []experiment) error {
	if _, err := os.Stat("colyseus/package.json"); err != nil || os.Geteuid() != 0 {
		return errors.New("run this from the bench folder, as root: it makes a network namespace")
	}
	programs, err := os.MkdirTemp("", "understudy-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(programs)
	program := []string{"go", "build", "-C", "..", "-o", filepath.Join(programs, "understudy"), "./cmd/understudy"}
	tests := func(packages ...string) []string {
		return append([]string{"go", "test", "-C", "..", "-tags", "lab", "-c", "-o", programs}, packages...)
	}
	steps := map[string][][]string{
		"join": {program}, "processes": {tests("./internal/verify/e2e")}, "rollback": {tests("./internal/module/wasm")},
		"others": {program, tests("./internal/verify/sim", "./internal/ui/web")},
	}
	for _, e := range chosen {
		if _, err := os.Stat("colyseus/node_modules"); err != nil && slices.Contains([]string{"latency", "cpu", "objects"}, e.name) {
			output(command("npm", "ci", "--prefix", "colyseus"))
		}
		for _, step := range steps[e.name] {
			output(command(step[0], step[1:]...))
		}
	}
	inside := command(must(os.Executable()), append(os.Args[1:], "-programs", programs)...)
	inside.Stdout = os.Stdout
	inside.SysProcAttr.Cloneflags = syscall.CLONE_NEWNET
	return inside.Run()
}

// command prepares a program that ends when this one does.
func command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Stderr = os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

func output(cmd *exec.Cmd) string {
	out, err := cmd.Output()
	if err != nil {
		log.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return strings.TrimSpace(string(out))
}

// check ends the run on an error: a figure with a trial missing would be bent.
func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// await polls until done, for at most a minute.
func await(what string, done func() bool) {
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(tick / 2) {
		if time.Now().After(deadline) {
			log.Fatalf("gave up waiting for %s", what)
		}
	}
}
