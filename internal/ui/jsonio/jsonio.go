// Package jsonio carries a session through a pair of pipes, for a program that plays a seat.
package jsonio

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/understudy/understudy/internal/session"
	"github.com/understudy/understudy/node"
)

const (
	// drainTime is how long the last events wait for a reader that has stalled.
	drainTime = 500 * time.Millisecond
	// maxReplyBytes bounds the answers that wait for such a reader.
	maxReplyBytes = 4 << 20
)

// A Handler carries out a command that the session lacks.
type Handler func(session.Command) (session.Answer, error)

// Options may all be zero.
type Options struct {
	// Extra adds inputs, by op in upper case.
	Extra map[string]Handler
	// OnEnd is called when the input has ended.
	OnEnd func()
	// Web is the browser client's address, if it is served, and PackagePort where packages' clients are.
	Web         string
	PackagePort int
}

type pipes struct {
	writing sync.Mutex
	out     io.Writer
	// broken is called once out has failed.
	broken func()

	mu      sync.Mutex
	replies []byte
	skipped int
	wake    chan struct{}
}

// Serve plays the room's own seat through in and out. When ctx ends or out
// fails, it leaves the room. It returns once the room has ended here, with the
// room's Err. Close in and out afterwards, to free goroutines blocked on them.
func Serve(ctx context.Context, r *node.Room, in io.Reader, out io.Writer, opts Options) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	own, err := r.Session(node.SessionOptions{Frames: true, Objects: true})
	if err != nil {
		return cmp.Or(r.Err(), err)
	}
	s := &pipes{out: out, broken: cancel, wake: make(chan struct{}, 1)}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		arrival := r.Arrival()
		arrival.Web, arrival.PackagePort = opts.Web, opts.PackagePort
		s.write(session.AppendObject(nil, "ready", arrival))
		go s.writeReplies(ctx)
		s.writeEvents(own)
		if err := r.Err(); err != nil {
			s.write(session.AppendError(nil, "failed", err))
		}
		s.write(session.AppendLeft(nil, r.Err()))
	}()
	go s.readInputs(own, in, opts)
	select {
	case <-ctx.Done():
		r.Leave()
	case <-r.Done():
	}
	select {
	case <-drained:
	case <-time.After(drainTime):
	}
	return r.Err()
}

func (s *pipes) readInputs(own *node.Session, in io.Reader, opts Options) {
	reply := func(answer session.Answer, err error) {
		if line := session.AppendAnswer(nil, answer, err); line != nil {
			s.reply(line)
		}
	}
	EachLine(in, func(line []byte) {
		switch c, err := session.Parse(line); {
		case err != nil:
			reply(session.Answer{}, err)
		case opts.Extra[c.Op] != nil:
			reply(opts.Extra[c.Op](c))
		default:
			reply(own.Do(c))
		}
	}, func(err error) { reply(session.Answer{}, err) })
	own.EndInput()
	if opts.OnEnd != nil {
		opts.OnEnd()
	}
}

func (s *pipes) write(lines []byte) {
	s.writing.Lock()
	defer s.writing.Unlock()
	if len(lines) == 0 {
		return
	}
	if _, err := s.out.Write(lines); err != nil {
		s.broken()
	}
}

func (s *pipes) writeEvents(own *node.Session) {
	for {
		lines, err := own.Next(context.Background())
		if s.write(lines); err != nil {
			return
		}
	}
}

// reply never blocks, so that inputs are taken while the reader is stalled.
func (s *pipes) reply(line []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.replies) > maxReplyBytes {
		s.skipped++
		return
	}
	s.replies = append(s.replies, line...)
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *pipes) writeReplies(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.wake:
		}
		s.mu.Lock()
		lines, skipped := s.replies, s.skipped
		s.replies, s.skipped = nil, 0
		s.mu.Unlock()
		if skipped > 0 {
			lines = session.AppendError(lines, node.CodeLagged, fmt.Errorf("%d answers to inputs were skipped because they were not read in time", skipped))
		}
		s.write(lines)
	}
}
