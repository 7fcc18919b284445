package web

import (
	"context"
	_ "embed"
	"encoding/json"
	"html/template"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/record/archive"
	"github.com/understudy/understudy/internal/record/replay"
	"github.com/understudy/understudy/internal/record/store"
)

const (
	statsRows = 50
	// statsLife is how long one reading serves every visitor, so that a crowd cannot keep writers waiting.
	statsLife = time.Second
)

//go:embed stats.html
var statsHTML string

var statsPage = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"clock": replay.Clock}).Parse(statsHTML))
})

type statsView struct {
	store.Report
	Replays archive.Shelf
	// Whole shows the leaderboard too. Closed shows nothing, and has the page ask again with a Hello.
	InRoom, Whole, Closed bool
}

// Began returns the time that a match's replay shows or, with none, the nearest that its result gives.
func (v statsView) Began(m store.Result) time.Time {
	if date, ok := v.Replays.Date(m.ID); ok {
		return date.Local()
	}
	return m.Ended.Add(-time.Duration(m.Ticks) * games.TickMillis * time.Millisecond).Local()
}

// ShowStats adds the page of a game's results, or with "" of all, and returns it.
// On a player's peer, a request sees only what the Hello in its body entitles it to.
func (s *Server) ShowStats(source store.Source, game string) http.Handler {
	var mu sync.Mutex
	var readAt time.Time
	var report store.Report
	var shelf archive.Shelf
	var failure error
	read := func() (store.Report, archive.Shelf, error) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(readAt) > statsLife {
			ctx, cancel := context.WithTimeout(s.ctx, 10*time.Second)
			defer cancel()
			report, failure = store.ReadReport(ctx, source, game, statsRows)
			shelf, readAt = archive.ListReplays(s.replayDir), time.Now()
		}
		return report, shelf, failure
	}
	page := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var hello Hello
		_ = json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequest)).Decode(&hello) // With none, it is a stranger.
		s.identify(&hello, r)
		sees := s.matchesFor(hello)
		shown := statsView{InRoom: s.cfg.Node != nil, Whole: s.seesAllHistory(hello), Closed: sees == nil}
		if sees != nil {
			report, shelf, err := read()
			if err != nil {
				http.Error(w, "The results cannot be read now; understudy stats says why.", http.StatusServiceUnavailable)
				return
			}
			shown.Leaderboard, shown.Changes, shown.Replays = report.Leaderboard, report.Changes, shelf
			shown.Matches = slices.DeleteFunc(slices.Clone(report.Matches), func(m store.Result) bool { return !sees(m.ID) })
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_ = statsPage().Execute(w, shown) // Only a visitor who has gone fails it.
	})
	s.AddPage("Results", "/stats", page)
	s.Handle("POST /stats", page)
	return page
}
