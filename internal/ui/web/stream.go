package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/understudy/understudy/internal/core/ratelimit"
	"github.com/understudy/understudy/internal/session"
	"github.com/understudy/understudy/node"
)

// A page sends a Hello, then commands, and is sent lines of events. It answers every
// message with "{}", so that one that has stopped reading is sent nothing to catch up on.
const (
	// patience is how long a page may be silent, or take over a message.
	patience = 10 * time.Second
	// lifeEvery is how often a quiet page is shown life, so that it soon knows when its server has gone.
	lifeEvery  = 50 * time.Millisecond
	maxUnread  = 24
	maxRequest = 8 << 10
	maxUndone  = 256
	// maxExchange is for a player's calls on live objects. Only one such command may wait.
	maxExchange = 384 << 10
)

var (
	messageRate = ratelimit.Rate{Every: 2 * time.Millisecond, Burst: 500}
	commandRate = ratelimit.Rate{Every: 5 * time.Millisecond, Burst: 200}
	// bulkRate counts a command that is over maxRequest in pieces of that size.
	bulkRate = ratelimit.Rate{Every: 500 * time.Microsecond, Burst: 500}
	errFlood = session.Refusal("flood", "this page sent too much too fast; reload it")
)

// A stream is one page's connection. The tick never waits for it: it asks its
// source for more only when the page is ready.
type stream struct {
	conn *websocket.Conn
	// unread has an element for each message that the page has yet to answer.
	unread   chan struct{}
	commands chan waitingCommand
	// large: a command over maxRequest waits. wrote: something has been sent since the last sign of life was due.
	large, wrote atomic.Bool
}

type waitingCommand struct {
	session.Command
	large bool
}

func (s *Server) serveStream(w http.ResponseWriter, r *http.Request) {
	select {
	case s.streams <- struct{}{}:
		defer func() { <-s.streams }()
	default:
		http.Error(w, "Too many pages are open here; use another member's address.", http.StatusServiceUnavailable)
		return
	}
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}) // guard has checked the origin.
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(maxRequest)
	st := &stream{conn: conn, unread: make(chan struct{}, maxUnread), commands: make(chan waitingCommand, maxUndone)}
	if err := s.runStream(st, r); node.Code(err) != "" && st.write(session.AppendLeft(nil, err)) == nil {
		// Closing with its messages unread would reset the connection, and lose ours.
		_ = conn.Close(websocket.StatusNormalClosure, "")
	}
}

func (s *Server) runStream(st *stream, r *http.Request) error {
	var hello Hello
	if data, err := st.read(); err != nil {
		return err
	} else if json.Unmarshal(data, &hello) != nil {
		return session.ErrGarbled
	}
	s.identify(&hello, r)
	open := s.sources[hello.Source]
	switch {
	case hello.Token != "" && !hello.Owner:
		return session.Refusal("token", "this address is from an earlier run; open the one that the program printed")
	case open == nil:
		return session.Refusal("source", "this program does not serve that page")
	}
	if hello.Owner || hello.Guest != "" || hello.Screen {
		st.conn.SetReadLimit(maxExchange)
	}
	if err := st.write(session.AppendObject(nil, "pages", map[string]any{"pages": s.pages})); err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(s.ctx)
	defer stop(nil)
	go func() { stop(st.listen()) }()
	go st.showLife(ctx)
	source, err := open(ctx, hello)
	if err != nil {
		failure := session.Describe("failed", err)
		return session.Refusal(failure.Code, failure.Message)
	}
	var working sync.WaitGroup
	working.Go(func() { st.work(ctx, source) })
	err = st.speak(ctx, source)
	go func() { // A command may still be joining a room.
		working.Wait()
		source.Close()
	}()
	return err
}

func (st *stream) read() ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_, data, err := st.conn.Read(ctx)
	return data, err
}

func (st *stream) write(lines []byte) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	st.wrote.Store(true)
	return st.conn.Write(ctx, websocket.MessageText, lines)
}

func (st *stream) listen() error {
	var messages, commands, bulk ratelimit.Bucket
	for start := time.Now(); ; {
		line, err := st.read()
		if err != nil {
			return err
		}
		now, large := time.Since(start), len(line) > maxRequest
		for range len(line) / maxRequest {
			if !bulk.Take(now, bulkRate) {
				return errFlood
			}
		}
		if !messages.Take(now, messageRate) {
			return errFlood
		}
		if string(bytes.TrimSpace(line)) == "{}" {
			select {
			case <-st.unread:
			default: // Answers are not counted.
			}
			continue
		}
		switch c, err := session.Parse(line); {
		case err != nil:
			return session.ErrGarbled
		case large && (c.Op != session.ExchangeOp || st.large.Swap(true)), !commands.Take(now, commandRate), len(st.commands) == maxUndone:
			return errFlood
		default:
			st.commands <- waitingCommand{c, large}
		}
	}
}

// work carries out the commands in order.
func (st *stream) work(ctx context.Context, source Source) {
	for {
		select {
		case c := <-st.commands:
			if c.large {
				st.large.Store(false)
			}
			answer, err := source.Do(ctx, c.Command)
			if reply := session.AppendReply(nil, c.Command, answer, err); reply != nil {
				_ = st.write(reply) // listen fails too.
			}
		case <-ctx.Done():
			return
		}
	}
}

// speak passes on the source's lines. If the server is closing it sends the last, since they may say why.
func (st *stream) speak(ctx context.Context, source Source) error {
	for counted := false; ; {
		if !counted {
			select {
			case st.unread <- struct{}{}:
			case <-ctx.Done():
			}
		}
		cause := context.Cause(ctx)
		if cause != nil && !errors.Is(cause, context.Canceled) {
			return cause
		}
		lines, err := source.Next(ctx)
		if counted = len(lines) == 0; !counted {
			err = cmp.Or(st.write(lines), err)
		}
		if err != nil || cause != nil {
			return err
		}
	}
}

// showLife sends an empty message whenever the source has had nothing to say for a while.
func (st *stream) showLife(ctx context.Context) {
	for ctx.Err() == nil {
		if pause(ctx, lifeEvery); !st.wrote.Swap(false) && len(st.unread) < maxUnread {
			_ = st.write(nil) // listen fails too.
			st.wrote.Store(false)
		}
	}
}
