//go:build lab

// Package examples has only tests, which run the examples as a reader would.
package examples

import (
	"bufio"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

type program struct {
	*exec.Cmd
	t     *testing.T
	lines chan string
}

func start(t *testing.T, binary string, args ...string) *program {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	p := &program{exec.CommandContext(ctx, binary, args...), t, make(chan string, 1<<16)}
	out, _ := p.StdoutPipe()
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		for scanner := bufio.NewScanner(out); scanner.Scan(); {
			p.lines <- scanner.Text()
		}
		close(p.lines)
	}()
	t.Cleanup(func() {
		cancel()
		_ = p.Wait()
	})
	return p
}

func (p *program) await(pattern string) string {
	p.t.Helper()
	for line := range p.lines {
		if regexp.MustCompile(pattern).MatchString(line) {
			return line
		}
	}
	p.t.Fatalf("no line matched %q", pattern)
	return ""
}

// trio runs an example three times, and returns once all three vote.
func trio(t *testing.T, name string) (host, second, third *program) {
	binary := filepath.Join(t.TempDir(), name+".exe")
	if out, err := exec.Command("go", "build", "-o", binary, "./"+name).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	host = start(t, binary)
	addr := strings.Fields(host.await("^address"))[1]
	second = start(t, binary, addr)
	second.await("^voters 2")
	third = start(t, binary, addr)
	third.await("^voters 3")
	return host, second, third
}

func TestPhysicsOutlivesItsHost(t *testing.T) {
	host, _, third := trio(t, "physics")
	age := func() (seconds float64) {
		if _, err := fmt.Sscan(strings.Fields(third.await(` s \|`))[1], &seconds); err != nil {
			t.Fatal(err)
		}
		return seconds
	}
	for age() < 1.5 {
	}
	_ = host.Process.Kill()
	third.await("^voters 2")
	for now := age(); now < 4; now = age() {
		if now < 1.4 {
			t.Fatalf("the world went back to %v s", now)
		}
	}
}

func TestEngineOutlivesItsHost(t *testing.T) {
	host, _, third := trio(t, "engine")
	_ = host.Process.Kill()
	third.await("^voters 2")
	third.await(`confirmed \[\d+ [2-9]\d [2-9]\d 0\]`)
}
