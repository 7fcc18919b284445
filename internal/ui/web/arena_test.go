//go:build lab

package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/internal/ai/arena"
	"github.com/understudy/understudy/internal/ai/contestant"
	"github.com/understudy/understudy/internal/ui/web"
)

// resigner gives up once it is let go.
type resigner chan struct{}

func (released resigner) Act([]games.Packet) []games.Packet {
	<-released
	return []games.Packet{{Op: gomoku.Type().Inputs[1].Code}}
}

func TestBrowserWatchesATournament(t *testing.T) {
	const markup = `<b>ann`
	r, game, release := newRig(t), gomoku.Type(), make(resigner)
	game.NewBot = func(int, uint64) games.Bot { return release }
	options, err := game.Resolve(map[string]string{"turn": "0"})
	r.must(err)
	tournament := &arena.Tournament{Type: game, Games: 2, Concurrency: 2, Rules: arena.Rules{Game: game.Name, Options: options, MaxTicks: 100}}
	for _, name := range []string{markup, "bo"} {
		spec, err := contestant.Parse("name="+name+" turn=1h bot", contestant.Defaults(), game)
		r.must(err)
		tournament.Players = append(tournament.Players, spec)
	}
	r.must(tournament.Open(t.TempDir()))
	defer tournament.Close()
	server := web.New(web.Config{})
	sendEnd := tournament.Serve(server)
	r.must(server.Listen("127.0.0.1:0"))
	defer server.Close()
	ended := make(chan error, 1)
	go func() { ended <- tournament.Run(t.Context()) }()

	shows := func(selector, text string) {
		t.Helper()
		r.awaitScript(fmt.Sprintf(`document.querySelector(%q).textContent.includes(%q)`, selector, text))
	}
	url, _, _ := strings.Cut(server.URL(), "#")
	r.do(chromedp.Navigate(url))
	shows("#live", "2: bo v "+markup)
	r.do(chromedp.Click(chromedp.CSS("#live button:last-child")))
	shows("#status", "bo")
	r.do(chromedp.Click(chromedp.CSS("#live button:first-child")))
	shows("#status", markup)

	close(release)
	r.must(<-ended)
	r.checkConsole()
	sendEnd()
	r.do(chromedp.Reload())
	if shows("#title", "ended"); !tournament.Watched() {
		t.Error("the command would exit under its page")
	}
	r.must(server.Close())
	shows("#title", "2 of 2 games, ended")
	shows("#rows", "1-0-1")
	shows("#rows tr:last-child td", "1")
	shows("#recent", markup+" won: resignation")
}
