//go:build lab && linux

package web_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/understudy/understudy/internal/verify/vite"
	"github.com/understudy/understudy/node"
)

// loadsEngines has a phone's client load each of its lazy chunks, and with that a picture and a sound.
func (f *phone) loadsEngines() {
	f.await(`heard.includes('started')`)
	for _, engine := range []string{"pixi", "three", "phaser"} {
		f.inClient(engine)
		f.hears(engine + " 7 0.25")
	}
}

func TestPartyViteBuildsLoadAllTheyNeedWithoutTheLaptop(t *testing.T) {
	dist := save(t, vite.Build(t, "internal/ui/web/testdata/engines"), map[string]string{"understudy.json": `{"name": "engines"}`})
	p := newParty(t, dist, "--players", "3")
	phones := p.joinAsPeers(2)
	all(phones, `s.playing && heard.includes('started')`)
	phones[0].loadsEngines()
	p.unplug()
	all(phones, ledByAPhone)
	phones[1].loadsEngines()

	owner := phones[0]
	owner.until(`s.may.end`)
	owner.command("end", "{}")
	owner.command("choose", "{game: 'gomoku'}")
	all(phones, `s.game === 'gomoku' && !document.querySelector('#client') && (heard = [])`)
	owner.command("choose", "{game: 'engines'}")
	owner.loadsEngines()
}

func (f *phone) answers() bool {
	ctx, cancel := context.WithTimeout(f.ctx, 500*time.Millisecond)
	defer cancel()
	_, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("true"))
	return err == nil
}

// The phones are the majority, so nothing is confirmed unless their cores go on.
func TestPartyClientsThatHangCostOnlyTheirPages(t *testing.T) {
	const client = `<script>top.postMessage('running', '*'); onmessage = () => setTimeout(() => { console.error('hanging'); for (;;); })</script>`
	p := newParty(t, save(t, t.TempDir(), map[string]string{"index.html": client}), "--players", "3")
	p.browser = withoutIsolation
	phones := p.joinAsPeers(2)
	all(phones, `s.playing && s.game === 'state' && s.players.every((p) => !p.away)`)
	for _, f := range phones {
		f.await(`heard.length && !document.getElementById('client').hidden`)
		_, err := chromedp.Run(f.ctx, chromedp.Evaluate[bool](`!frames[0].postMessage(0, '*')`))
		f.must(err)
	}
	p.awaitLaptop("both clients hang", func(*node.Status) bool {
		return !slices.ContainsFunc(phones, func(f *phone) bool { return !f.logged("hanging") })
	})
	from := p.laptop.State().Tick
	p.laptop.Send(`{"op":"CHAT","text":"still here"}`)
	p.awaitLaptop("its room go on", func(s *node.Status) bool {
		return !s.Fork && s.Playing && s.Tick > from+50 && slices.ContainsFunc(s.Chat, func(line node.Chat) bool { return line.Text == "still here" })
	})
	if slices.ContainsFunc(phones, (*phone).answers) {
		t.Error("a page still answers, so its client has a process of its own")
	}
}

func (f *phone) logged(text string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Contains(f.console, text)
}
