//go:build lab && linux

package web_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/understudy/understudy/internal/verify/vite"
)

func TestPartyPhonesPlayRulesInTypeScriptWithoutTheLaptop(t *testing.T) {
	p := newParty(t, vite.Build(t, "examples/sumo"), "--players", "3", "--set", "points=0")
	p.browser = append(p.browser, chromedp.Flag("enable-unsafe-swiftshader", true))
	phones := p.joinAsPeers(2)
	all(phones, `s.playing && document.querySelector('iframe#client')`)
	p.unplug()
	all(phones, ledByAPhone)
	mover := phones[0]
	mover.do(chromedp.EmulateViewport(600, 400), chromedp.MouseClickXY(mover.centre("#client", "")))
	for _, f := range phones { // The mover may be out of the ring between two looks.
		eval[bool](f.rig, `[link.listener.view].some((show) => link.listener.view = (view) => {
			window.sawItMove ||= view.scene?.state[0].state.wrestlers.some((w) => w.aimY === -1 && w.vy < 0);
			show(view);
		})`)
	}
	mover.key("ArrowUp", input.DispatchKeyEventTypeKeyDown)
	for _, f := range phones {
		f.await(`window.sawItMove`)
	}
	all(phones, `s.playing && s.match === 1 && `+noFork)
	mover.checkConsole()
}

// The browsers play the match, and the processors its replay.
func TestPartyAScriptsHashesAgreeInBrowsersAndOnProcessors(t *testing.T) {
	if _, err := exec.LookPath("qemu-aarch64"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("needs qemu-aarch64")
	}
	game := vite.Build(t, "examples/sumo")
	if err := os.Remove(filepath.Join(game, "index.html")); err != nil { // The browsers have enough to do without drawing it.
		t.Fatal(err)
	}
	p := newParty(t, game, "--players", "4", "--bots", "4", "--set", "points=0", "--watch")
	chromium := p.newPhones(1)[0]
	p.open(chromium)
	firefox := p.openFirefox()
	p.compareHashes("Firefox", firefox)
	p.compareHashes("Chromium", chromium.statusOrZero)
	p.compareHashes("Firefox", firefox) // By now it has had to run more than a second of the match by itself.
	p.laptop.Stop(os.Interrupt)

	replays, _ := filepath.Glob(filepath.Join(p.laptop.DataDir, "replays", "*"))
	for arch, runner := range map[string]string{"amd64": "env", "arm64": "qemu-aarch64"} {
		program := filepath.Join(t.TempDir(), arch)
		build := exec.Command("go", "build", "-buildvcs=false", "-o", program, "../../record/replay/testdata/verify")
		build.Env = append(os.Environ(), "GOARCH="+arch, "CGO_ENABLED=0")
		verify := exec.Command(runner, append([]string{program}, replays...)...)
		verify.Env = append(os.Environ(), "GAME="+game)
		if out, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		if out, err := verify.CombinedOutput(); err != nil || !strings.HasPrefix(string(out), "sumo ") {
			t.Errorf("%s: %v: %s", arch, err, out)
		}
	}
}
