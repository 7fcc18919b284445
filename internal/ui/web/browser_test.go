package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// noLookups keeps Chromium from asking a name server for its maker's services.
var noLookups = chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")

func TestBrowserPlaysGomokuByKeyboard(t *testing.T) {
	const markup = `<img src=x onerror=alert(1)><b>bo`
	r := newRig(t, noLookups)
	host, own, bare := r.peer("host", "gomoku")
	rival, _, _ := r.peer("join", host.State().Addr, "--name", markup)
	rival.Send(`{"op":"CHAT","text":"<script>alert(2)</script>"}`)
	r.do(chromedp.Navigate(own))
	for move := range 5 {
		r.await(fmt.Sprintf(`play.view?.pick && text('panel').includes('stones: %d')`, 2*move))
		r.press("ArrowRight")
		r.press("Space")
		r.await(`!play.view.pick`)
		if move < 4 {
			r.must(r.net.Await(r.ctx, func() bool { return int(r.turns.Load()) == 2*move+2 }))
			rival.Send(fmt.Sprintf(`{"op":"CMSG_TURN","x":%d,"y":0}`, move))
		}
	}
	r.await(`text('status') === 'You win: five in a row' && text('curtain').includes('peer 1 won')`)
	r.await(fmt.Sprintf(`text('players').includes(%q) && text('chat').includes('<script>alert(2)')`, markup))
	if eval[bool](r, `!!document.querySelector('main img, main script, main bdi b') || location.href.includes('token')`) {
		t.Error("a name became markup, or the token stayed in the address")
	}
	sounds := eval[string](r, `import('/sound.js').then(({Cues}) => {
		const cues = new Cues(), hear = (run, ...ids) => cues.fresh({run, cues: ids.map((id) => ({id, sound: id}))}).join('');
		return [hear(1), hear(1, 'a'), hear(1), hear(1, 'a', 'b'), hear(1, 'c', 'b'), hear(2, 'a')].join()})`)
	if sounds != ",a,,b,c,a" {
		t.Errorf("through a rollback and a new match, the sounds were %q", sounds)
	}
	r.do(chromedp.Navigate(bare+"/topology"), chromedp.WaitVisible(chromedp.CSS("#rows .coordinator")))
	r.checkConsole()

	opens := func() bool {
		opened, err := chromedp.Run(r.ctx, chromedp.Evaluate[bool](fmt.Sprintf(`new Promise((resolve) =>
			Object.assign(new WebSocket(%q), {onopen: () => resolve(true), onerror: () => resolve(false)}))`,
			strings.Replace(bare, "http", "ws", 1)+"/ws"), chromedp.EvalAwaitPromise))
		r.must(err)
		return opened
	}
	foreign := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("another site")) }))
	defer foreign.Close()
	fromOwn := opens()
	if r.do(chromedp.Navigate(foreign.URL)); !fromOwn || opens() {
		t.Errorf("a socket should open from the page's own origin (%v) and no other", fromOwn)
	}
}

func TestBrowserPeerOutlivesItsLaptop(t *testing.T) {
	// With no names to announce and one address to call, the browser sends only over loopback.
	r := newRigWithWebRTC(t, noLookups, chromedp.Flag("allow-loopback-in-peer-connection", true), chromedp.Flag("disable-features", "WebRtcHideLocalIpsWithMdns"))
	laptop, _, bare := r.peer("host", "bomber", "--players", "2", "--set", "time=600", "--grace", "2s")
	until := func(condition string) {
		t.Helper()
		r.await(`[understudy.status()].some((s) => s && ` + condition + `)`)
	}
	r.do(chromedp.Navigate(bare + "/?join=Ada"))
	until(`s.peer && s.playing && s.peers.filter((p) => p.voter).length === 2`)

	laptop.Kill()
	until(`s.peer && s.playing && s.match === 1 && !s.cut_off && s.peers.some((p) => p.self && p.role === 'coordinator') && !s.peers.some((p) => p.voter && !p.self)`)
	way := r.openWay()
	from := eval[string](r, `[me.x, me.y].join()`)
	r.key("Arrow"+way, input.DispatchKeyEventTypeKeyDown)
	r.await(fmt.Sprintf(`me && [me.x, me.y].join() !== %q`, from))
	eval[bool](r, `link.send('chat', {text: 'still here'})`)
	until(`s.chat.some((line) => line.text === 'still here')`)
}
