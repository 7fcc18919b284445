package cluster

import (
	"io"
	"os"
	"os/exec"
	"sync"
)

const keptStderr = 64 << 10

// A StandIn takes the place of a peer's process, where a test runs whole nodes
// inside itself. Only Read and Wait may block.
type StandIn interface {
	// ReadWriter is its stdout and stdin.
	io.ReadWriter
	system
	SetFaults(Faults)
	// Wait returns the exit status, once stdout has ended.
	Wait() int
}

// system is what can be done to a peer from outside.
type system interface {
	Signal(os.Signal) error
	Suspend(paused bool) error
}

type osProcess struct{ *os.Process }

func (p osProcess) Suspend(paused bool) error { return suspend(p.Process, paused) }

// process is a peer's end of the pipes, however it was started.
type process struct {
	in     io.Writer
	out    io.Reader
	system system
	// wait returns the exit status, once out has ended.
	wait   func() int
	stderr tail
}

func startProcess(cmd *exec.Cmd) (p *process, err error) {
	p = &process{wait: func() int {
		_ = cmd.Wait()
		return cmd.ProcessState.ExitCode()
	}}
	cmd.Stderr, cmd.SysProcAttr = &p.stderr, ownGroup()
	if p.in, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if p.out, err = cmd.StdoutPipe(); err != nil {
		return nil, err
	}
	err = cmd.Start()
	p.system = osProcess{cmd.Process}
	return p, err
}

func startStandIn(start func([]string, io.Writer) StandIn, args []string) *process {
	p := &process{}
	s := start(args, &p.stderr)
	p.in, p.out, p.system, p.wait = s, s, s, s.Wait
	return p
}

// Stderr returns the end of what the peer has logged.
func (p *process) Stderr() string {
	p.stderr.mu.Lock()
	defer p.stderr.mu.Unlock()
	return string(p.stderr.text)
}

type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(b []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, b...)
	t.text = t.text[max(0, len(t.text)-keptStderr):]
	return len(b), nil
}
