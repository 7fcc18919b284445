package web

import (
	"context"
	_ "embed"
	"html/template"
	"net/http"
	"sync"
	"time"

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

// ShowStats adds the page of a game's results, or with "" of all, and returns it.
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
	page := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		report, shelf, err := read()
		if err != nil {
			http.Error(w, "The results cannot be read now; understudy stats says why.", http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_ = statsPage().Execute(w, map[string]any{"Report": report, "Replays": shelf, "InRoom": s.cfg.Node != nil}) // Only a visitor who has gone fails it.
	})
	s.AddPage("Results", "/stats", page)
	return page
}
