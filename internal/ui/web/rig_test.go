package web_test

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/understudy/understudy/games/builtin"
	"github.com/understudy/understudy/internal/ui/cli"
	"github.com/understudy/understudy/internal/verify/cluster"
	"github.com/understudy/understudy/internal/verify/quiz"
)

// The test binary doubles as the program, so that peers can be real processes.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && slices.Contains([]string{"host", "join", "party", "--web"}, os.Args[1]) {
		os.Exit(cli.Run(os.Args[1:], append(builtin.Games(), quiz.Type()), nil))
	}
	if len(os.Args) > 2 && os.Args[1] == "follow-firefox" {
		log.Fatal(followFirefox(os.Args[2]))
	}
	os.Exit(m.Run())
}

type rig struct {
	testing.TB
	ctx   context.Context // the browser's
	net   *cluster.Net
	urls  sync.Map     // by peer
	turns atomic.Int32 // MSG_TURNs, to all peers
	// leeway is added to the patience of each wait.
	leeway time.Duration

	mu      sync.Mutex
	console []string
}

// newRig returns a browser that is too old to be a peer, so it stays a guest and sends nothing beyond loopback.
func newRig(t testing.TB, extra ...chromedp.ExecAllocatorOption) *rig {
	r := newRigWithWebRTC(t, extra...)
	r.dropWebRTC()
	return r
}

func newRigWithWebRTC(t testing.TB, extra ...chromedp.ExecAllocatorOption) *rig {
	return newBrowser(t, extra...).withNet()
}

func (r *rig) withNet() *rig {
	var err error
	r.net, err = cluster.New(cluster.Options{ChatEvery: -1, OnEvent: func(p *cluster.Peer, e *cluster.Event) {
		if e.Kind == "ready" {
			r.urls.Store(p, e.Web)
		} else if e.Op == "MSG_TURN" {
			r.turns.Add(1)
		}
	}})
	r.must(err)
	r.Cleanup(r.net.Close)
	return r
}

func (r *rig) dropWebRTC() { r.onEachPage("delete window.RTCPeerConnection") }

// onEachPage runs a script before the page's own, and not in a client's frame.
func (r *rig) onEachPage(script string) {
	_, err := chromedp.Call(r.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: "if (window === top) {" + script + "}"})
	r.must(err)
}

func newBrowser(t testing.TB, extra ...chromedp.ExecAllocatorOption) *rig {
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
	ctx, cancel := context.WithTimeout(context.Background(), 15*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(options, extra...)...)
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
	return r.start(cluster.Spec{Args: append(args, "--web", "127.0.0.1:0")})
}

func (r *rig) start(spec cluster.Spec) (p *cluster.Peer, own, bare string) {
	p, err := r.net.Add(r.ctx, spec)
	r.must(err)
	url, _ := r.urls.Load(p)
	own, _ = url.(string)
	bare, _, _ = strings.Cut(own, "/#")
	return p, own, bare
}

// plainly runs the program with no terminal and no --json, and returns its own page's address.
func (r *rig) plainly(command func(string, ...string) *exec.Cmd, args ...string) (own string) {
	program, err := os.Executable()
	r.must(err)
	cmd := command(program, append(args, "--data-dir", r.TempDir())...)
	stderr, err := cmd.StderrPipe()
	r.must(err)
	r.must(cmd.Start())
	r.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if _, own, found := strings.Cut(lines.Text(), "play in a browser at "); found {
			return own
		}
	}
	r.Fatal("the program ended with no page")
	return ""
}

// centre waits for the visible element that has a selector and a text, and returns its middle.
func (r *rig) centre(selector, text string) (x, y float64) {
	r.Helper()
	find := fmt.Sprintf(`[...document.querySelectorAll(%q)].find((e) => e.textContent.includes(%q) && e.checkVisibility() && !e.disabled)`, selector, text)
	r.await(find)
	at := eval[[]float64](r, `[`+find+`].flatMap((e) => (e.scrollIntoView({block: 'nearest'}), [e.getBoundingClientRect()])).flatMap((b) => [b.x + b.width / 2, b.y + b.height / 2])`)
	return at[0], at[1]
}

func (r *rig) click(label string) {
	r.Helper()
	r.do(chromedp.MouseClickXY(r.centre("button", label)))
}

func (r *rig) asPhone(width, height int64) {
	r.do(chromedp.EmulateViewport(width, height, chromedp.EmulateMobile, chromedp.EmulateTouch))
}

// fits fails if the page is wider than the screen, or has a button too small for a finger.
func (r *rig) fits(what string) {
	r.Helper()
	faults, err := chromedp.Run(r.ctx, chromedp.Evaluate[string](`[...document.querySelectorAll('body *')].filter((e) => {
		const box = e.getBoundingClientRect();
		return e.checkVisibility() && !e.closest('#panel, #title, .name') && (box.right > screen.width + 1 || e.matches('button:enabled') && box.height < 44);
	}).map((e) => e.id || e.tagName + ' ' + e.textContent).join()`))
	if r.must(err); faults != "" {
		r.Errorf("%s: these do not fit a phone: %s", what, faults)
	}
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
	ctx, cancel := context.WithTimeout(r.ctx, cluster.Patience+r.leeway) // A promise may never settle.
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](script(expression), chromedp.EvalAwaitPromise))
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
		if time.Since(start) > cluster.Patience+r.leeway {
			page, _ := chromedp.Run(r.ctx, chromedp.Evaluate[string]("document.body.innerText + JSON.stringify(window.understudy?.status())"))
			r.checkConsole()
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
