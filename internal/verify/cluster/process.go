package cluster

import (
	"io"
	"os"
	"os/exec"
	"sync"
)

const keptStderr = 64 << 10

// process is a peer's end of the pipes, however it was started.
type process struct {
	in     io.Writer
	out    io.Reader
	system *os.Process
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
	p.system = cmd.Process
	return p, err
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
