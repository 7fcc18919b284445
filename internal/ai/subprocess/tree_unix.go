//go:build unix

package subprocess

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
	"time"
)

// No handler runs when we get SIGKILL, so each program runs under a second copy
// of this binary. That supervisor holds one end of a pipe. When our end closes,
// for whatever reason, it kills the program and all its descendants.

const (
	supervisorName = "understudy-supervisor"
	memoryEvery    = 50 * time.Millisecond
)

// This runs before main, so that any binary with this package can supervise.
func init() {
	if len(os.Args) >= 3 && os.Args[0] == supervisorName {
		limit, _ := strconv.ParseInt(os.Args[1], 10, 64)
		syscall.CloseOnExec(3)
		syscall.CloseOnExec(4)
		fmt.Fprint(os.NewFile(4, "ending"), supervise(os.Args[2:], limit, os.NewFile(3, "lifeline")))
		syscall.Exit(0)
	}
}

func startTree(cmd *exec.Cmd, maxMemory int64) (*tree, error) {
	self, err := selfPath()
	if err != nil {
		return nil, err
	}
	held, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer held.Close()
	ending, told, err := os.Pipe()
	if err != nil {
		closeAll(lifeline)
		return nil, err
	}
	defer told.Close()
	cmd.Path, cmd.Args = self, append([]string{supervisorName, fmt.Sprint(maxMemory)}, cmd.Args...)
	cmd.ExtraFiles = []*os.File{held, told}
	// In its own session it is spared the signals that are meant for us.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		closeAll(lifeline, ending)
		return nil, err
	}
	t := &tree{kill: func() { _ = lifeline.Close() }, ended: make(chan struct{})}
	go func() {
		defer close(t.ended)
		defer ending.Close()
		how, _ := io.ReadAll(ending)
		err := cmd.Wait()
		t.ending = cmp.Or(string(how), fmt.Sprint(err))
	}()
	return t, nil
}

// supervise runs a program until it ends or must, and returns how it did.
func supervise(args []string, maxMemory int64, lifeline *os.File) string {
	adoptOrphans()
	stop := make(chan os.Signal, 2)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return err.Error()
	}
	defer killDescendants()
	defer syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) //nolint:errcheck // The group may be empty by then.
	closeAll(os.Stdin, os.Stdout)
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	go func() {
		_, _ = io.Copy(io.Discard, lifeline)
		stop <- syscall.SIGHUP
	}()
	for check := time.Tick(memoryEvery); ; {
		select {
		case <-exited:
			return cmd.ProcessState.String()
		case <-stop:
			return "closed its output"
		case <-check:
			if maxMemory > 0 && descendantsMemory() > maxMemory {
				return overMemory
			}
		}
	}
}
