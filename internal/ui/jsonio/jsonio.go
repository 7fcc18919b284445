// Package jsonio lets a program play a seat through lines of JSON: events out,
// inputs in. docs/cli.md lists both.
package jsonio

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/understudy/understudy/node"
)

const (
	// drainTime is how long the last events wait for a reader that has stalled.
	drainTime = 500 * time.Millisecond
	// maxReplyBytes bounds the answers that wait for such a reader.
	maxReplyBytes = 4 << 20
	batchBytes    = 32 << 10
)

// A Handler carries out an input line, and returns any line that answers it.
type Handler func(line []byte) (reply []byte, err error)

// Options may all be zero.
type Options struct {
	// Extra adds inputs, by op in upper case.
	Extra map[string]Handler
	// OnEnd is called when the input has ended.
	OnEnd func()
	// Web is the browser client's address, if it is served.
	Web string
	// HasClient reports whether the room is a package's, whose client is the seat's engine.
	HasClient func() bool
}

// Ready is the fields of the first event.
type Ready struct {
	Peer   string `json:"peer"`
	Addr   string `json:"addr"`
	Invite string `json:"invite"`
	// InviteFor is "anyone" or "this network".
	InviteFor string `json:"invite_for"`
	Web       string `json:"web,omitempty"`
}

// NewReady describes a room that has just been entered.
func NewReady(r *node.Room, web string) Ready {
	inviteFor := "this network"
	if anyone, _ := r.Node().Reach(); anyone {
		inviteFor = "anyone"
	}
	return Ready{r.Node().ID(), r.Node().Addr(), r.Invite(), inviteFor, web}
}

type session struct {
	writing sync.Mutex
	out     io.Writer
	engine  *engine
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
	s := &session{out: out, broken: cancel, wake: make(chan struct{}, 1)}
	s.engine = &engine{room: r, hasClient: opts.HasClient, game: r.Status().Game}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		s.write(AppendObject(nil, "ready", NewReady(r, opts.Web)))
		go s.writeReplies(ctx)
		go s.engine.run(ctx, s.write)
		s.writeEvents(r)
		if err := r.Err(); err != nil {
			s.write(AppendError(nil, "failed", err))
		}
	}()
	go s.readInputs(r, in, opts)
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

func (s *session) readInputs(r *node.Room, in io.Reader, opts Options) {
	refuse := func(err error) { s.reply(AppendError(nil, "input", err)) }
	EachLine(in, func(line []byte) {
		if reply, err := take(r, s.engine, opts.Extra, line); err != nil {
			refuse(err)
		} else if reply != nil {
			s.reply(reply)
		}
	}, refuse)
	s.engine.end()
	if opts.OnEnd != nil {
		opts.OnEnd()
	}
}

func (s *session) write(lines []byte) {
	s.writing.Lock()
	defer s.writing.Unlock()
	if len(lines) == 0 {
		return
	}
	if _, err := s.out.Write(lines); err != nil {
		s.broken()
	}
}

// writeEvents writes all that is waiting at once, so a tick costs one system call.
func (s *session) writeEvents(r *node.Room) {
	var lines []byte
	for {
		e, err := r.Next(context.Background())
		if err != nil {
			return
		}
		for lines = lines[:0]; e != nil; e, _ = r.Poll() { // Next reports the end.
			if started, ok := e.(node.MatchStarted); ok {
				s.engine.setGame(started.Game)
			}
			lines = AppendEvent(lines, e)
			if len(lines) > batchBytes {
				break
			}
		}
		s.write(lines)
	}
}

// reply never blocks, so that inputs are taken while the reader is stalled.
func (s *session) reply(line []byte) {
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

func (s *session) writeReplies(ctx context.Context) {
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
			lines = appendError(lines, node.CodeLagged, fmt.Sprintf("%d answers to inputs were skipped because they were not read in time", skipped))
		}
		s.write(lines)
	}
}
