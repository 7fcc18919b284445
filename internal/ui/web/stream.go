package web

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/understudy/understudy/internal/ui/page"

	"github.com/coder/websocket"

	"github.com/understudy/understudy/internal/core/ratelimit"
	"github.com/understudy/understudy/internal/live"
)

// A page sends a Hello, then requests. It answers every message with an empty
// request, so that one that has stopped reading is sent nothing to catch up on.
const (
	pollEvery = 5 * time.Millisecond
	// patience is how long a page may be silent, or take over a message.
	patience   = 10 * time.Second
	maxUnread  = 24
	maxRequest = 8 << 10
	maxUndone  = 256
	// maxExchange is for a player's calls on live objects. Only one such request may wait.
	maxExchange = 384 << 10
)

var (
	messageRate = ratelimit.Rate{Every: 2 * time.Millisecond, Burst: 500}
	commandRate = ratelimit.Rate{Every: 5 * time.Millisecond, Burst: 200}
	// bulkRate counts a request that is over maxRequest in pieces of that size.
	bulkRate = ratelimit.Rate{Every: 500 * time.Microsecond, Burst: 500}
	errFlood = page.Refusal("flood", "this page sent too much too fast; reload it")
)

// A stream is one page's connection. The tick never waits for it: it looks at
// its source when the page is ready for more.
type stream struct {
	conn   *websocket.Conn
	unread atomic.Int32
	// large counts the requests over maxRequest that wait.
	large    atomic.Int32
	requests chan page.Request
	done     chan page.Message // one for each request
	shown    int64
	lastView []byte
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
	st := &stream{conn: conn, requests: make(chan page.Request, maxUndone), done: make(chan page.Message, 1), shown: -1}
	var refused *live.Error
	if err := s.runStream(st, r); errors.As(err, &refused) && st.write(page.Message{End: page.Describe(err)}) == nil {
		// Closing with its messages unread would reset the connection, and lose ours.
		_ = conn.Close(websocket.StatusNormalClosure, "")
	}
}

func (s *Server) runStream(st *stream, r *http.Request) error {
	var hello Hello
	if err := st.read(&hello); err != nil {
		return err
	}
	s.identify(&hello, r)
	open := s.sources[hello.Source]
	switch {
	case hello.Token != "" && !hello.Owner:
		return page.Refusal("token", "this address is from an earlier run; open the one that the program printed")
	case open == nil:
		return page.Refusal("source", "this program does not serve that page")
	}
	if hello.Owner || hello.Guest != "" || hello.Screen {
		st.conn.SetReadLimit(maxExchange)
	}
	ctx, stop := context.WithCancelCause(s.ctx)
	defer stop(nil)
	go func() { stop(st.listen()) }()

	opened := make(chan Source)
	finished := make(chan struct{})
	defer close(finished)
	go func() {
		source, err := open(ctx, hello)
		if err != nil {
			failure := page.Describe(err)
			stop(page.Refusal(failure.Code, failure.Message))
			return
		}
		defer source.Close()
		select {
		case opened <- source:
			st.work(ctx, source)
		case <-ctx.Done():
		}
		<-finished
	}()
	if err := st.write(page.Message{Pages: s.pages}); err != nil {
		return err
	}
	return st.speak(ctx, opened)
}

func (st *stream) read(into any) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_, data, err := st.conn.Read(ctx)
	if err == nil && json.Unmarshal(data, into) != nil {
		return page.ErrGarbled
	}
	return err
}

func (st *stream) write(m page.Message) error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	st.unread.Add(1)
	return st.conn.Write(ctx, websocket.MessageText, data)
}

func (st *stream) listen() error {
	var messages, commands, bulk ratelimit.Bucket
	for start := time.Now(); ; {
		var req page.Request
		if err := st.read(&req); err != nil {
			return err
		}
		now := time.Since(start)
		for range len(req.Args) / maxRequest {
			if !bulk.Take(now, bulkRate) {
				return errFlood
			}
		}
		switch {
		case !messages.Take(now, messageRate):
			return errFlood
		case isLarge(req) && (req.Do != page.ExchangeCommand || st.large.Add(1) > 1):
			return errFlood
		case req.Do == "":
			st.unread.Add(-1)
		case !commands.Take(now, commandRate) || len(st.requests) == maxUndone:
			return errFlood
		default:
			st.requests <- req
		}
	}
}

func isLarge(req page.Request) bool { return len(req.Do)+len(req.Args) > maxRequest }

func (st *stream) work(ctx context.Context, source Source) {
	for {
		select {
		case req := <-st.requests:
			if isLarge(req) {
				st.large.Add(-1)
			}
			answer, err := source.Do(ctx, req.Do, req.Args)
			select {
			case st.done <- page.Message{Re: req.ID, Answer: answer, Error: page.Describe(err)}:
			case <-ctx.Done():
			}
		case <-ctx.Done():
			return
		}
	}
}

// speak sends views as they change. State doubles as the sign of life, which
// goes out while the source is still opening too.
func (st *stream) speak(ctx context.Context, opened <-chan Source) error {
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	var source Source
	for stateAt := time.Now(); ; {
		var m page.Message
		select {
		case <-ctx.Done():
			return st.farewell(source, context.Cause(ctx))
		case source = <-opened:
			stateAt = time.Time{}
		case m = <-st.done:
			st.shown = -1 // The player's own move goes out at once.
		case <-poll.C:
		}
		reply := m.Re != 0 || m.Error != nil
		if st.unread.Load() >= maxUnread && !reply {
			continue
		}
		due := time.Since(stateAt) >= page.StateEvery
		if source != nil {
			m.View = st.view(source)
		}
		if due {
			stateAt = time.Now()
		}
		var err error
		if due && source != nil {
			m.State, err = source.State()
		}
		if err == nil && (due || reply || m.View != nil) {
			err = st.write(m)
		}
		if err != nil {
			return err
		}
	}
}

// farewell sends a last state if the server is closing, since that may say why.
func (st *stream) farewell(source Source, cause error) error {
	if source == nil || !errors.Is(cause, context.Canceled) {
		return cause
	}
	state, err := source.State()
	if err != nil {
		return err
	}
	return st.write(page.Message{State: state})
}

func (st *stream) view(source Source) json.RawMessage {
	frame, ok := source.Frame(st.shown)
	if !ok {
		return nil
	}
	st.shown = frame.Tick
	data := frame.Encoded
	if data == nil {
		data = page.EncodeView(&frame.View, frame.Run)
	}
	if bytes.Equal(data, st.lastView) {
		return nil
	}
	st.lastView = data
	return data
}
