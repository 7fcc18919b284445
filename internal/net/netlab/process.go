package netlab

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	patience     = time.Minute
	roleVariable = "UNDERSTUDY_NETLAB_ROLE"
)

// Process is a program running on a host. It is killed when the test ends.
type Process struct {
	t     testing.TB
	cmd   *exec.Cmd
	stdin io.Writer
	ended chan struct{}

	mu     sync.Mutex
	lines  []string
	read   int // of lines, by Await
	stderr bytes.Buffer
}

// Start runs a program on the host.
func (h *Host) Start(program string, args ...string) *Process {
	h.lab.t.Helper()
	return start(h.lab.t, h.Command(program, args...))
}

// StartSelf runs the test binary on the host, whose TestMain must call Main.
func (h *Host) StartSelf(args ...string) *Process {
	h.lab.t.Helper()
	self, err := os.Executable()
	if err != nil {
		h.lab.t.Fatal(err)
	}
	cmd := h.Command(self, args...)
	cmd.Env = append(os.Environ(), roleVariable+"=child")
	return start(h.lab.t, cmd)
}

// Main runs the tests, or child if StartSelf started this process.
func Main(m *testing.M, child func(args []string)) {
	if os.Getenv(roleVariable) == "" {
		os.Exit(m.Run())
	}
	child(os.Args[1:])
	os.Exit(0)
}

func start(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t: t, cmd: cmd, ended: make(chan struct{})}
	cmd.Stderr = stderrWriter{p}
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		p.stdin, err = cmd.StdinPipe()
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(p.ended)
		lines := bufio.NewScanner(stdout)
		lines.Buffer(nil, 16<<20)
		for lines.Scan() {
			p.mu.Lock()
			p.lines = append(p.lines, lines.Text())
			p.mu.Unlock()
		}
		_ = cmd.Wait()
	}()
	t.Cleanup(p.Kill)
	return p
}

type stderrWriter struct{ *Process }

func (w stderrWriter) Write(b []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.stderr.Write(b)
}

// Send writes a line to the process's standard input.
func (p *Process) Send(line string) {
	p.t.Helper()
	if _, err := io.WriteString(p.stdin, line+"\n"); err != nil {
		p.t.Fatalf("%s: %v\n%s", p.cmd, err, p.Stderr())
	}
}

// Await skips to the next line of output that contains text, and returns it.
// It fails the test if the process ends first, or after a minute.
func (p *Process) Await(text string) string {
	p.t.Helper()
	deadline := time.After(patience)
	for over := false; ; {
		if line, ok := p.next(text); ok {
			return line
		}
		if over {
			lines := p.Lines()
			p.t.Fatalf("%s did not print %q; it ended with:\n%s\n%s", p.cmd, text, strings.Join(lines[max(0, len(lines)-20):], "\n"), p.Stderr())
		}
		select {
		case <-p.ended:
			over = true
		case <-deadline:
			over = true
		case <-time.After(2 * time.Millisecond):
		}
	}
}

func (p *Process) next(text string) (string, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, line := range p.lines[p.read:] {
		if p.read++; strings.Contains(line, text) {
			return line, true
		}
	}
	return "", false
}

// Lines is all of standard output so far.
func (p *Process) Lines() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.lines[:len(p.lines):len(p.lines)]
}

// Stderr is all of standard error so far.
func (p *Process) Stderr() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stderr.String()
}

// Signal sends the process a signal.
func (p *Process) Signal(s os.Signal) {
	p.t.Helper()
	if err := p.cmd.Process.Signal(s); err != nil {
		p.t.Fatal(err)
	}
}

// Kill ends the process at once, and waits for that.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill()
	<-p.ended
}

// Processes returns the ids of all that runs on the host, and so was started by the test.
func (h *Host) Processes() (ids []int) {
	h.lab.t.Helper()
	for _, field := range strings.Fields(h.lab.run(exec.Command("ip", "netns", "pids", h.namespace))) {
		if id, err := strconv.Atoi(field); err == nil {
			ids = append(ids, id)
		}
	}
	return ids
}
