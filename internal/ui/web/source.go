package web

import (
	"bytes"
	"context"
	"sync/atomic"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/session"
)

// Hello is a page's first message.
type Hello = session.Hello

// A Source is what one page follows: a seat in a room, a replay, a topology.
// Next is called on one goroutine, and Do on another.
type Source interface {
	// Next waits for lines of events, which last until the next call. Once ctx has
	// ended it returns those that it has. An error ends the stream and is told to the page.
	Next(ctx context.Context) ([]byte, error)
	// Do carries out one of the page's commands, in order, and may answer it.
	Do(ctx context.Context, c session.Command) (answer any, err error)
	Close()
}

// An Opener starts a source for a page. It may block. ctx ends with the stream.
type Opener func(ctx context.Context, hello Hello) (Source, error)

// A Picture is something to watch that is not a room, and so is looked at in turn.
type Picture interface {
	// Frame returns the view to draw, unless it is still that of tick shown.
	Frame(shown int64) (frame Frame, ok bool)
	// State returns all else that the page shows, as the fields of an event. Nil is nothing yet.
	State() (any, error)
	Do(ctx context.Context, c session.Command) (answer any, err error)
	Close()
}

// A Frame is a view at a tick.
type Frame struct {
	games.View
	Tick int64
	// Run tells one match from the next. Sounds and sprites do not carry over.
	Run int
	// Line, unless nil, is a screen from Follow, sent in place of View and Run.
	Line []byte
}

const lookEvery = 20 * time.Millisecond

// Watch makes a source of a picture.
func Watch(p Picture) Source { return &watcher{Picture: p, shown: -1} }

type watcher struct {
	Picture
	shown   int64
	screen  []byte
	stateAt time.Time
	// changed: a command may have changed the view within its tick.
	changed atomic.Bool
}

func (w *watcher) Do(ctx context.Context, c session.Command) (any, error) {
	defer w.changed.Store(true)
	return w.Picture.Do(ctx, c)
}

func (w *watcher) Next(ctx context.Context) (lines []byte, err error) {
	pause(ctx, lookEvery)
	if w.changed.Swap(false) {
		w.shown = -1
	}
	if frame, ok := w.Frame(w.shown); ok {
		if w.shown = frame.Tick; frame.Line == nil {
			frame.Line = session.AppendView(nil, &frame.View, frame.Run)
		}
		if !bytes.Equal(frame.Line, w.screen) {
			lines, w.screen = bytes.Clone(frame.Line), frame.Line
		}
	}
	if time.Since(w.stateAt) < session.StatusEvery && ctx.Err() == nil {
		return lines, nil
	}
	w.stateAt = time.Now()
	state, err := w.State()
	if state != nil {
		lines = session.AppendObject(lines, "state", state)
	}
	return lines, err
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
