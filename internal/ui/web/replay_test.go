//go:build lab

package web_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/internal/record/replay"
	"github.com/understudy/understudy/internal/record/store"
	"github.com/understudy/understudy/internal/ui/web"
)

func TestBrowserShowsAReplayAndResults(t *testing.T) {
	const markup = `<img src=x onerror=alert(1)>`
	r := newRig(t)
	recorded, err := replay.Open("../../record/replay/testdata/v1-bomber.replay")
	r.must(err)
	source := store.File(filepath.Join(t.TempDir(), "results.db"))
	results, err := store.Open(t.Context(), source)
	r.must(err)
	defer results.Close()
	players := []store.Player{{ID: "a", Name: markup, Place: 1}, {Seat: 1, ID: "b", Name: "Bo", Place: 2}}
	r.must(results.Add(t.Context(), store.Result{ID: "1", Game: "bomber", Rated: true, Players: players}, store.Result{ID: "2", Game: "gomoku", Players: players}))
	server := web.New(web.Config{})
	server.ShowReplay(recorded, bomber.Type().Earlier[0])
	server.ShowStats(source, "bomber")
	r.must(server.Listen("127.0.0.1:0"))
	defer server.Close()
	url, _, _ := strings.Cut(server.URL(), "#")

	holds := func(condition string) {
		t.Helper()
		r.awaitScript(`{const text = (id) => document.getElementById(id).textContent; Boolean(` + condition + `)}`)
	}
	r.do(chromedp.Navigate(url))
	holds(`position.valueAsNumber > 0 && text('panel').includes('Round 1')`)
	r.do(chromedp.Click(chromedp.CSS("#pause")), chromedp.Click(chromedp.CSS("#faster")), chromedp.Click(chromedp.CSS("#seat")))
	holds(fmt.Sprintf(`text('speed') === '2×' && text('panel').includes('Bombs') && text('seat') === %q`, "Seen by "+recorded.Players[0]))
	holds(`(position.value = position.max, position.oninput(), true)`)
	holds(fmt.Sprintf(`text('status') === %q && text('pause') === 'Play'`, recorded.Ending()))
	r.press("ArrowLeft")
	holds(fmt.Sprint(`position.valueAsNumber === `, max(recorded.LastTick-5*replay.TicksPerSecond, 0)))
	r.awaitScript(`import('/replay.js').then(({link}) => new Promise((resolve) => {
		const before = position.valueAsNumber;
		link.listener.state = (deck) => resolve(deck.position.tick === before && deck.position.speed === 2);
		link.connect();
	}))`)

	r.do(chromedp.Navigate(url + "stats"))
	holds(fmt.Sprintf(`document.querySelector('.first').textContent.includes(%q)`, markup+"1516"))
	holds(`!document.querySelector('main img') && !document.body.textContent.includes('gomoku')`)
	r.checkConsole()
}
