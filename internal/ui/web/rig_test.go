package web_test

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/internal/ui/cli"
	"github.com/understudy/understudy/internal/verify/cluster"
)

// The test binary doubles as the program, so that peers can be real processes.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && (os.Args[1] == "host" || os.Args[1] == "join") {
		os.Exit(cli.Run(os.Args[1:], []*games.Type{gomoku.Type(), bomber.Type()}, nil))
	}
	os.Exit(m.Run())
}

type rig struct {
	testing.TB
	ctx   context.Context // the browser's
	net   *cluster.Net
	urls  sync.Map     // by peer
	turns atomic.Int32 // MSG_TURNs, to all peers

	mu      sync.Mutex
	console []string
}

func newRig(t testing.TB) *rig {
	var browser string
	for _, name := range []string{"google-chrome", "chromium-browser", "chromium"} {
		if path, err := exec.LookPath(name); err == nil {
			browser = path
		}
	}
	if browser == "" && os.Getenv("CI") == "true" {
		t.Fatal("Chromium is not on the PATH")
	} else if browser == "" {
		t.Skip("needs Chromium on the PATH")
	}
	options := []chromedp.ExecAllocatorOption{chromedp.ExecPath(browser), chromedp.Headless, chromedp.WindowSize(1000, 700), chromedp.Flag("no-sandbox", os.Geteuid() == 0)}
	for _, flag := range []string{"disable-gpu", "disable-quic", "no-first-run", "disable-background-networking", "disable-component-update", "disable-sync", "disable-dev-shm-usage"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	ctx, cancel := context.WithTimeout(context.Background(), 4*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	r := &rig{TB: t, ctx: ctx}
	r.do()
	messages := chromedp.Console(ctx)
	go func() {
		for m, err := range messages {
			if err == nil && (m.Type == "error" || m.Type == chromedp.ConsoleException) {
				r.mu.Lock()
				r.console = append(r.console, m.Text)
				r.mu.Unlock()
			}
		}
	}()
	var err error
	r.net, err = cluster.New(cluster.Options{ChatEvery: -1, OnEvent: func(p *cluster.Peer, e *cluster.Event) {
		if e.Kind == "ready" {
			r.urls.Store(p, e.Web)
		} else if e.Op == "MSG_TURN" {
			r.turns.Add(1)
		}
	}})
	r.must(err)
	t.Cleanup(r.net.Close)
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// peer starts a process, and returns its page's address with and without the token.
func (r *rig) peer(args ...string) (p *cluster.Peer, own, bare string) {
	p, err := r.net.Add(r.ctx, cluster.Spec{Args: append(args, "--web", "127.0.0.1:0")})
	r.must(err)
	url, _ := r.urls.Load(p)
	own, _ = url.(string)
	bare, _, _ = strings.Cut(own, "/#")
	return p, own, bare
}

func (r *rig) do(steps ...chromedp.Action[chromedp.Void]) {
	r.Helper()
	r.must(chromedp.Do(r.ctx, steps...))
}

// script gives an expression the page's own objects, and its player's sprite as me.
func script(expression string) string {
	return `import('/main.js').then(async ({play, link}) => {
		const text = (id) => document.getElementById(id).textContent, me = play.view?.sprites.find((s) => s.glyph === '@@');
		return ` + expression + `})`
}

func eval[T any](r *rig, expression string) T {
	r.Helper()
	value, err := chromedp.Run(r.ctx, chromedp.Evaluate[T](script(expression), chromedp.EvalAwaitPromise))
	r.must(err)
	return value
}

func (r *rig) await(condition string) {
	r.Helper()
	r.awaitScript(script("Boolean(" + condition + ")"))
}

// awaitScript outlasts navigations, during which an evaluation fails.
func (r *rig) awaitScript(condition string) {
	r.Helper()
	poll := time.NewTicker(20 * time.Millisecond)
	defer poll.Stop()
	for start := time.Now(); ; <-poll.C {
		met, err := chromedp.Run(r.ctx, chromedp.Evaluate[bool](condition, chromedp.EvalAwaitPromise))
		if met {
			return
		}
		if time.Since(start) > cluster.Patience {
			page, _ := chromedp.Run(r.ctx, chromedp.Evaluate[string]("document.body.innerText"))
			r.Fatalf("never true: %s (%v); the page says\n%s", condition, err, page)
		}
	}
}

func (r *rig) key(code string, kind input.DispatchKeyEventType) {
	_, err := chromedp.Call(r.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kind, Code: code, Key: code})
	r.must(err)
}

func (r *rig) press(code string) {
	r.key(code, input.DispatchKeyEventTypeKeyDown)
	r.key(code, input.DispatchKeyEventTypeKeyUp)
}

func (r *rig) joinAs(name string) {
	r.await(`document.body.dataset.role === 'visitor'`)
	r.do(chromedp.SendKeys(chromedp.CSS("#name"), name+"\r"))
	r.await(`document.body.dataset.seated === 'true'`)
}

// openWay waits for the player to rest, and returns a direction in which it can go.
func (r *rig) openWay() string {
	r.await(`me && /^\d+:\d\d$/.test(play.view.status) && me.x % 1 === 0 && me.y % 1 === 0 && play.stage.focus.x === me.x && play.stage.focus.y === me.y`)
	return eval[string](r, `[['Left', -1, 0], ['Right', 1, 0], ['Up', 0, -1], ['Down', 0, 1]].find(([, dx, dy]) => {
		const {looks, cells, width} = play.view.grid;
		return looks[cells[(me.y + dy) * width + me.x + dx]].art === 'floor'})[0]`)
}

func (r *rig) checkConsole() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, line := range r.console {
		r.Errorf("console: %s", line)
	}
}
