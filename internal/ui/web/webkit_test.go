//go:build lab && linux

package web_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/understudy/understudy/internal/verify/cluster"
)

// webKit drives the engine of Safari, and of every browser on an iPhone, by WebDriver.
type webKit struct {
	*rig
	session string
}

func newWebKit(t *testing.T) *webKit {
	if _, err := exec.LookPath("WebKitWebDriver"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs WebKitWebDriver and xvfb-run on the PATH, from webkit2gtk-driver and xvfb")
	}
	w := &webKit{rig: (&rig{TB: t, ctx: t.Context()}).withNet()}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	w.must(err)
	w.must(free.Close())
	_, port, _ := net.SplitHostPort(free.Addr().String())
	driver := exec.Command("xvfb-run", "-a", "WebKitWebDriver", "--host=127.0.0.1", "--port="+port)
	driver.Env, driver.SysProcAttr = append(os.Environ(), "HOME="+t.TempDir(), "WEBKIT_DISABLE_COMPOSITING_MODE=1", "NO_AT_BRIDGE=1"), &syscall.SysProcAttr{Setpgid: true}
	w.must(driver.Start())
	t.Cleanup(func() { _, _ = syscall.Kill(-driver.Process.Pid, syscall.SIGTERM), driver.Wait() })
	w.session = "http://" + free.Addr().String() + "/session"
	var opened struct{ SessionID string }
	w.poll("it has started", func() error { return w.call("", `{"capabilities":{}}`, &opened) })
	w.session += "/" + opened.SessionID
	return w
}

func (w *webKit) call(path, body string, answer any) error {
	response, err := http.Post(w.session+path, "application/json", bytes.NewReader([]byte(body)))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var reply struct{ Value json.RawMessage }
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s (%w)", path, reply.Value, err)
	}
	return json.Unmarshal(reply.Value, answer)
}

func (w *webKit) poll(what string, try func() error) {
	w.Helper()
	for start := time.Now(); ; <-time.After(50 * time.Millisecond) {
		err := try()
		if err == nil {
			return
		} else if time.Since(start) > cluster.Patience {
			w.Fatalf("never true: %s: %v", what, err)
		}
	}
}

func (w *webKit) run(expression string, answer any) error {
	return w.call("/execute/sync", fmt.Sprintf(`{"script":%q,"args":[]}`, "return "+script(expression)), answer)
}

func (w *webKit) sees(condition string) {
	w.Helper()
	w.poll(condition, func() error {
		var page string
		if err := w.run(`(`+condition+`) ? '' : '? ' + document.body.innerText`, &page); err != nil || page == "" {
			return err
		}
		return fmt.Errorf("the page says %s", page)
	})
}

// point moves the mouse to a place in an element, given as shares of its size, and does what follows.
func (w *webKit) point(selector string, x, y float64, then string) {
	w.Helper()
	var at []int
	w.must(w.run(fmt.Sprintf(`[document.querySelector(%q).getBoundingClientRect()].flatMap((b) => [b.x + b.width * %g, b.y + b.height * %g]).map(Math.round)`, selector, x, y), &at))
	w.must(w.call("/actions", fmt.Sprintf(`{"actions":[{"type":"pointer","id":"mouse","actions":[{"type":"pointerMove","x":%d,"y":%d}%s]}]}`, at[0], at[1], then), new(any)))
}

const andClick = `,{"type":"pointerDown","button":0},{"type":"pointerUp","button":0}`

func (w *webKit) join(host ...string) *cluster.Peer {
	laptop, _, bare := w.peer(append([]string{"host", "--watch"}, host...)...)
	w.must(w.call("/url", fmt.Sprintf(`{"url":%q}`, bare+"/?join=Ada"), new(any)))
	w.sees(`understudy.status()?.playing && (understudy.status().peer || !window.RTCPeerConnection && understudy.status().obstacle)`)
	return laptop
}

func TestWebKitPlaysABoardAFormAndAPackage(t *testing.T) {
	hockey := hockeyWith(t, map[string]string{"index.html": hockeyAnd(t, drawSeldom)})
	w := newWebKit(t)
	laptop := w.join("gomoku", "--bots", "1")
	for stones := 0; stones < 4; stones += 2 {
		w.sees(fmt.Sprintf(`play.view?.pick && [%d, %d].some((n) => text('panel').includes('stones: ' + n)) && board.width > 300`, stones, stones+1))
		w.point("#board", 0.5, 0.15+0.35*float64(stones), andClick)
	}
	w.sees(`/stones: [45]/.test(text('panel'))`)
	var peer bool
	w.must(w.run(`understudy.status().peer`, &peer))
	t.Log("as a peer:", peer)
	laptop.Kill()

	laptop = w.join("quiz")
	w.sees(`document.querySelector('.card-item:enabled') && !document.getAnimations().some((a) => a.animationName && a.playState === 'running')`)
	w.point(".card-item:enabled", 0.5, 0.5, andClick)
	w.sees(`text('status') === 'got 2C'`)
	laptop.Kill()

	w.join(hockey, "--players", "2", "--bots", "1", "--set", "goals=0")
	w.sees(`document.querySelector('iframe#client') && ` + mallet(1) + ` && understudy.status().players.some((p) => p.name === 'Ada' && p.seat === 1)`)
	nudge := 0.0
	w.poll("the mallet follows the mouse", func() error {
		nudge = 0.01 - nudge
		w.point("#client", 0.8+nudge, 0.75, "")
		var y float64
		if err := w.run(mallet(1)+".y", &y); err != nil || y > 150 {
			return err
		}
		return fmt.Errorf("it is at %g", y)
	})
}
