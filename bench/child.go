//go:build linux

package main

import (
	"bufio"
	"log"
	"os/exec"
	"time"

	"golang.org/x/sys/unix"
)

// A child is a running program whose output is read by the line.
type child struct {
	cmd   *exec.Cmd
	lines *bufio.Scanner
}

func start(cmd *exec.Cmd) child {
	c := child{cmd, bufio.NewScanner(must(cmd.StdoutPipe()))}
	c.lines.Buffer(nil, 1<<20)
	check(cmd.Start())
	return c
}

func (c child) line() string {
	if !c.lines.Scan() {
		log.Fatalf("%s ended early", c.cmd)
	}
	return c.lines.Text()
}

func (c child) kill() {
	_ = c.cmd.Process.Kill()
	_ = c.cmd.Wait()
}

// cpuTime is user and system time together, as clock_getcpuclockid(3) finds it.
func (c child) cpuTime() time.Duration {
	var t unix.Timespec
	check(unix.ClockGettime(int32(^c.cmd.Process.Pid<<3|2), &t))
	return time.Duration(t.Nano())
}
