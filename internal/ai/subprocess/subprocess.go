// Package subprocess runs a program that talks in lines and cannot be trusted to
// answer, keep quiet or exit. None of its processes outlives this one.
package subprocess

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/understudy/understudy/internal/core/plain"
)

const (
	// MaxLine is where a line is cut.
	MaxLine = 64 << 10
	// MaxOutput and MaxLines are the most that a program may print between two requests.
	MaxOutput, MaxLines = 16 << 20, 200_000
	maxLog              = 4 << 20
	// exitWait is how long a program has to exit once its input has ended.
	exitWait = 300 * time.Millisecond
)

// The ways in which waiting for a line fails, besides an exit.
var (
	ErrTimeout = errors.New("no answer in time")
	ErrFlood   = errors.New("flooded its output")
)

// Spec says what to run.
type Spec struct {
	Args []string
	// Dir is its folder. Default: the program's own if Args names it by a path.
	Dir string
	// MaxMemory bounds the resident bytes of all its processes, on Linux. 0 is no limit.
	MaxMemory int64
	// Log, unless nil, gets its input, output and stderr, with times.
	Log io.Writer
	// Chatter, unless nil, picks lines that are only logged.
	Chatter func(line string) bool
}

// A Process is used by one goroutine at a time.
type Process struct {
	Spec
	tree    *tree
	stdin   *os.File
	lines   chan string
	closing chan struct{}
	drained sync.WaitGroup
	started time.Time

	bytes, count atomic.Int64 // printed since the last request
	flooded      atomic.Bool

	mu        sync.Mutex
	logged    int
	lastError string
}

// Resolve returns the program's full path, or says why it cannot be run.
func (s Spec) Resolve() (string, error) {
	program := s.Args[0]
	if inDir := filepath.Join(s.Dir, program); s.Dir != "" && !filepath.IsAbs(program) {
		if _, err := lookPath(inDir); err == nil {
			program = inDir
		}
	}
	path, err := lookPath(program)
	if err != nil {
		return "", fmt.Errorf("the program %q cannot be run: %w; check its path", program, errors.Unwrap(err))
	}
	if info, err := os.Stat(s.Dir); s.Dir != "" && (err != nil || !info.IsDir()) {
		return "", fmt.Errorf("there is no folder %q", s.Dir)
	}
	return filepath.Abs(path)
}

// lookPath also finds a program in the current folder, where the user's shell would, as on Windows.
func lookPath(program string) (string, error) {
	path, err := exec.LookPath(program)
	if errors.Is(err, exec.ErrDot) {
		return path, nil
	}
	return path, err
}

// Start runs the program.
func Start(spec Spec) (*Process, error) {
	path, err := spec.Resolve()
	if err != nil {
		return nil, err
	}
	// Engines look for their data beside themselves, but an argument may name a file here.
	namesFile := slices.ContainsFunc(spec.Args[1:], func(arg string) bool {
		_, err := os.Stat(arg)
		return err == nil && !filepath.IsAbs(arg)
	})
	if spec.Dir == "" && filepath.Base(spec.Args[0]) != spec.Args[0] && !namesFile {
		spec.Dir = filepath.Dir(path)
	}
	var ours, theirs [3]*os.File
	for i := range ours {
		if ours[i], theirs[i], err = os.Pipe(); err != nil {
			closeAll(ours[:i]...)
			return nil, err
		}
		if i == 0 {
			ours[i], theirs[i] = theirs[i], ours[i]
		}
		defer theirs[i].Close()
	}
	cmd := exec.Command(path, spec.Args[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = spec.Dir, theirs[0], theirs[1], theirs[2]
	p := &Process{Spec: spec, stdin: ours[0], lines: make(chan string, 64), closing: make(chan struct{}), started: time.Now()}
	if p.tree, err = startTree(cmd, spec.MaxMemory); err != nil {
		closeAll(ours[:]...)
		return nil, err
	}
	p.drained.Go(func() { p.readOutput(ours[1]) })
	p.drained.Go(func() { p.readErrors(ours[2]) })
	return p, nil
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}

// EachLine hands over each line that is not blank, trimmed and cut to MaxLine.
// A line ends at CR or LF. size counts the bytes read since the last call, and
// a line with no end is reported in pieces with no text.
func EachLine(r io.Reader, take func(line string, size int) (more bool)) {
	in := bufio.NewReaderSize(r, 4096)
	var line []byte
	for size := 1; ; size++ {
		b, err := in.ReadByte()
		if err == nil && b != '\r' && b != '\n' {
			if len(line) < MaxLine {
				line = append(line, b)
			} else if size >= MaxLine {
				if !take("", size) {
					return
				}
				size = 0
			}
			continue
		}
		text := string(bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))))
		if !take(text, size) || err != nil {
			return
		}
		line, size = line[:0], 0
	}
}

func (p *Process) readOutput(f *os.File) {
	defer f.Close()
	defer close(p.lines)
	EachLine(f, func(line string, size int) bool {
		if p.bytes.Add(int64(size)) > MaxOutput || p.count.Add(1) > MaxLines {
			p.flooded.Store(true)
			return false
		}
		if line == "" {
			return true
		}
		if p.log("<", line); p.Chatter == nil || !p.Chatter(line) {
			select {
			case p.lines <- line:
			case <-p.closing:
			}
		}
		return true
	})
}

func (p *Process) readErrors(f *os.File) {
	defer f.Close()
	EachLine(f, func(line string, _ int) bool {
		if line != "" {
			p.log("!", line)
			p.mu.Lock()
			p.lastError = line
			p.mu.Unlock()
		}
		return true
	})
}

func (p *Process) log(direction, line string) {
	if p.Log == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.logged < maxLog {
		n, _ := fmt.Fprintf(p.Log, "%9.3f %s %s\n", time.Since(p.started).Seconds(), direction, plain.Text(line))
		p.logged += n
	}
}

// Send writes lines, each followed by end. If the program is not reading, the
// failure shows in the next Read.
func (p *Process) Send(deadline time.Time, end string, lines ...string) {
	p.bytes.Store(0)
	p.count.Store(0)
	for _, line := range lines {
		p.log(">", line)
	}
	text := strings.Join(lines, end) + end
	if p.stdin.SetWriteDeadline(deadline) == nil {
		_, _ = p.stdin.WriteString(text)
		return
	}
	// Windows has no deadline on pipes. A write that is left behind ends with the program.
	written := make(chan struct{})
	go func() {
		defer close(written)
		_, _ = p.stdin.WriteString(text)
	}()
	select {
	case <-written:
	case <-time.After(time.Until(deadline)):
	}
}

// Read returns the next line.
func (p *Process) Read(ctx context.Context, deadline time.Time) (string, error) {
	timeout := time.NewTimer(time.Until(deadline))
	defer timeout.Stop()
	select {
	case line, ok := <-p.lines:
		if ok {
			return line, nil
		}
	case <-timeout.C:
		return "", ErrTimeout
	case <-ctx.Done():
		return "", ctx.Err()
	}
	if p.flooded.Load() {
		return "", ErrFlood
	}
	p.Close()
	if p.tree.ending == overMemory {
		return "", fmt.Errorf("used more than its %d MB of memory", p.MaxMemory>>20)
	}
	if p.lastError != "" {
		return "", fmt.Errorf("crashed (%s): %s", p.tree.ending, plain.Cut(plain.Text(p.lastError), 200))
	}
	return "", fmt.Errorf("crashed (%s)", p.tree.ending)
}

// Close ends its input, gives it a moment to exit, and kills all its processes.
func (p *Process) Close() {
	select {
	case <-p.closing:
		return
	default:
	}
	close(p.closing)
	go closeAll(p.stdin) // On Windows it may wait for a write that is stuck.
	select {
	case <-p.tree.ended:
	case <-time.After(exitWait):
	}
	p.tree.kill()
	<-p.tree.ended
	drained := make(chan struct{})
	go func() {
		p.drained.Wait()
		close(drained)
	}()
	select {
	case <-drained:
	case <-time.After(time.Second): // Only Linux finds a process that has left its group.
	}
}

// A tree is a program and all that it starts.
type tree struct {
	kill   func()
	ended  chan struct{}
	ending string // how, once ended is closed
}

const overMemory = "over memory"
