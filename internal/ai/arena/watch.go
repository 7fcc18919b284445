package arena

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/understudy/understudy/internal/ui/web"
)

// Serve adds the page on which a tournament is watched.
func (t *Tournament) Serve(server *web.Server) {
	server.AddSource("arena", func(context.Context, web.Hello) (web.Source, error) { return &watcher{tournament: t, number: -1}, nil })
	server.Handle("GET /{$}", http.RedirectHandler("/arena.html", http.StatusFound))
}

// A watcher follows one game to its end, and then another.
type watcher struct {
	tournament *Tournament
	wanted     atomic.Int64 // a game's number plus 1
	number     int
	board      *Board
	drawnAt    time.Time
	frames     int64
}

type liveGame struct {
	Number int    `json:"number"`
	First  string `json:"first"`
	Second string `json:"second"`
	Shown  bool   `json:"shown"`
}

func (w *watcher) Frame(int64) (frame web.Frame, ok bool) {
	// Games run far faster than anyone can watch, and a view holds one up.
	if time.Since(w.drawnAt) < 40*time.Millisecond {
		return frame, false
	}
	t := w.tournament
	t.mu.Lock()
	if wanted := int(w.wanted.Load()) - 1; t.boards[wanted] != nil {
		w.number, w.board = wanted, t.boards[wanted]
	} else if t.boards[w.number] == nil && len(t.boards) > 0 {
		w.number = slices.Max(slices.Collect(maps.Keys(t.boards)))
		w.board = t.boards[w.number]
	}
	t.mu.Unlock()
	if w.board == nil {
		return frame, false
	}
	defer func() { ok = recover() == nil }() // The tournament reports a game that fails.
	w.drawnAt, w.frames = time.Now(), w.frames+1
	frame.View, _ = w.board.View()
	frame.Tick, frame.Run = w.frames, w.number+1
	return frame, true
}

func (w *watcher) State() (any, error) {
	t := w.tournament
	state := struct {
		Table
		Live []liveGame `json:"live"`
	}{t.Table(), []liveGame{}}
	state.Folder = ""
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, number := range slices.Sorted(maps.Keys(t.boards)) {
		seats := fixtureOf(number, t.pairings()).seats
		state.Live = append(state.Live, liveGame{number, t.Players[seats[0]].Name, t.Players[seats[1]].Name, number == w.number})
	}
	return state, nil
}

func (w *watcher) Do(_ context.Context, command string, args json.RawMessage) (any, error) {
	var number int32
	if command != "watch" || json.Unmarshal(args, &number) != nil {
		return nil, errors.New("the only command is watch, with a game's number")
	}
	w.wanted.Store(int64(number) + 1)
	return nil, nil
}

func (*watcher) Close() {}
