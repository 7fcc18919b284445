package arena

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/understudy/understudy/internal/session"
	"github.com/understudy/understudy/internal/ui/web"
)

const (
	// recentGames is how many results the page lists.
	recentGames = 12
	// farewell is how long a page may take to be sent the end.
	farewell = 2 * time.Second
	// reloadTime is how long a page that has gone is expected back.
	reloadTime = 3 * time.Second
)

// gallery is what the pages show beside the table. The tournament's lock guards it.
type gallery struct {
	boards     map[int]*Board
	last       *Board // The one that ended last, and its number.
	lastNumber int
	recent     []Outcome // Newest first.
	ended      bool
	// pages counts those that are open, and leftAt is when one last closed.
	pages  int
	leftAt time.Time
	// behind has a channel for each page, closed once that has been sent the end or has gone.
	behind map[*watcher]chan struct{}
}

func (t *Tournament) show(number int, board *Board) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.boards[number] = board
}

func (t *Tournament) hide(number int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last, t.lastNumber = t.boards[number], number
	delete(t.boards, number)
}

// Serve adds the page on which a tournament is watched. Call what it returns
// before closing the server: it waits for the open pages to be sent the end.
func (t *Tournament) Serve(server *web.Server) (sendEnd func()) {
	server.AddSource("arena", func(context.Context, web.Hello) (web.Source, error) { return web.Watch(t.newWatcher()), nil })
	server.Handle("GET /{$}", http.RedirectHandler("/arena.html", http.StatusFound))
	return t.sendEnd
}

// Watched reports whether a page is open, or may only be reloading.
func (t *Tournament) Watched() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.pages > 0 || time.Since(t.leftAt) < reloadTime
}

func (t *Tournament) sendEnd() {
	t.mu.Lock()
	t.ended = true
	pages := slices.Collect(maps.Values(t.behind))
	t.mu.Unlock()
	deadline := time.After(farewell)
	for _, sent := range pages {
		select {
		case <-sent:
		case <-deadline:
			return
		}
	}
}

// A watcher follows one game to its end, and then another.
type watcher struct {
	tournament *Tournament
	wanted     atomic.Int64 // a game's number plus 1
	number     int
	board      *Board
	drawnAt    time.Time
	frames     int64
	toldEnd    bool
	release    func()
}

func (t *Tournament) newWatcher() *watcher {
	w, sent := &watcher{tournament: t, number: -1}, make(chan struct{})
	w.release = sync.OnceFunc(func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.behind, w)
		close(sent)
	})
	t.mu.Lock()
	defer t.mu.Unlock()
	t.behind[w], t.pages = sent, t.pages+1
	return w
}

func (w *watcher) choose() {
	t := w.tournament
	t.mu.Lock()
	defer t.mu.Unlock()
	switch wanted := int(w.wanted.Load()) - 1; {
	case t.boards[wanted] != nil:
		w.number, w.board = wanted, t.boards[wanted]
	case len(t.boards) == 0:
		w.number, w.board = t.lastNumber, t.last
	case t.boards[w.number] == nil:
		w.number = slices.Max(slices.Collect(maps.Keys(t.boards)))
		w.board = t.boards[w.number]
	}
}

func (w *watcher) Frame(int64) (frame web.Frame, ok bool) {
	// Games run far faster than anyone can watch, and a view holds one up.
	if time.Since(w.drawnAt) < 40*time.Millisecond {
		return frame, false
	}
	if w.choose(); w.board == nil {
		return frame, false
	}
	defer func() { ok = recover() == nil }() // The tournament reports a game that fails.
	w.drawnAt, w.frames = time.Now(), w.frames+1
	frame.View = w.board.View()
	frame.Tick, frame.Run = w.frames, w.number+1
	return frame, true
}

type pageState struct {
	Table
	Live   []liveGame   `json:"live"`
	Recent []playedGame `json:"recent"`
	Ended  bool         `json:"ended"`
	// Finished is false for one that ended early, and can be resumed.
	Finished bool `json:"finished"`
}

type liveGame struct {
	Number int      `json:"number"`
	Names  []string `json:"names"`
	Shown  bool     `json:"shown"`
}

type playedGame struct {
	Outcome
	Names   []string `json:"names"`
	Verdict string   `json:"verdict"`
}

func (w *watcher) State() (any, error) {
	// The stream asks again only after it has written the last answer.
	if w.toldEnd {
		w.release()
	}
	t := w.tournament
	t.mu.Lock()
	defer t.mu.Unlock()
	state := pageState{Table: t.table(), Live: []liveGame{}, Recent: []playedGame{}, Ended: t.ended}
	state.Folder, w.toldEnd = "", t.ended
	state.Finished = state.Played >= state.Total || state.SPRT != nil && state.SPRT.Verdict != ""
	for _, number := range slices.Sorted(maps.Keys(t.boards)) {
		state.Live = append(state.Live, liveGame{number, t.boards[number].Setup.Players, number == w.number})
	}
	for _, o := range t.recent {
		names := t.Names(o.Players)
		state.Recent = append(state.Recent, playedGame{o, names, o.Verdict(names)})
	}
	return state, nil
}

func (w *watcher) Do(_ context.Context, c session.Command) (any, error) {
	var given struct{ Number int32 }
	if c.Op != "WATCH" || c.Decode(&given) != nil {
		return nil, errors.New("the only command is watch, with a game's number")
	}
	w.wanted.Store(int64(given.Number) + 1)
	return nil, nil
}

func (w *watcher) Close() {
	w.release()
	t := w.tournament
	t.mu.Lock()
	defer t.mu.Unlock()
	t.pages, t.leftAt = t.pages-1, time.Now()
}
