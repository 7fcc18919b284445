package web_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

const hockeyFolder = "../../../examples/hockey"

// hockeyWith builds hockey's package, with these files in place of its own.
func hockeyWith(t *testing.T, files map[string]string) string {
	if testing.Short() {
		t.Skip("under the race detector, each peer takes long to compile the module")
	}
	dir := t.TempDir()
	err := os.CopyFS(dir, os.DirFS(hockeyFolder))
	for name, content := range files {
		if err == nil {
			_ = os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700)
			err = os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600)
		}
	}
	build := exec.Command("go", "build", "-buildvcs=false", "-buildmode=c-shared", "-o", filepath.Join(dir, "game.wasm"), hockeyFolder)
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if out, failure := build.CombinedOutput(); err != nil || failure != nil {
		t.Fatalf("%v, %v: %s", err, failure, out)
	}
	return dir
}

// mallet is an expression for a seat's mallet in the scene that the page last got.
func mallet(seat int) string {
	return fmt.Sprintf(`play.view?.scene?.state[0].mallets.find((m) => m.seat === %d)`, seat)
}

// steer holds the mouse over the client until the seat's mallet is in that half of the table.
func (r *rig) steer(seat int, down bool) {
	r.Helper()
	r.await(`document.querySelector('iframe#client') && ` + mallet(seat))
	box := eval[[]float64](r, `[document.getElementById('client').getBoundingClientRect()].flatMap((b) => [b.x, b.y, b.width, b.height])`)
	x, y, there := box[0]+box[2]*(0.2+0.6*float64(seat%2)), box[1]+box[3]*0.25, ".y < -150"
	if down {
		y, there = box[1]+box[3]*0.75, ".y > 150"
	}
	for tries := 0; !eval[bool](r, mallet(seat)+"?"+there); tries++ {
		if tries == 2000 {
			r.Fatalf("the mallet never followed the mouse; the console says %q", r.console)
		}
		r.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x+float64(tries%2), y))
	}
}

func TestHockeyIsPlayedInItsOwnClientThroughTheHostsDeath(t *testing.T) {
	r := newRig(t)
	host, _, _ := r.peer("host", hockeyWith(t, nil), "--players", "4", "--bots", "1", "--set", "goals=0")
	_, own, _ := r.peer("join", host.State().Addr)
	r.peer("join", host.State().Addr)
	r.do(chromedp.Navigate(own))
	r.await(`understudy.status()?.playing && understudy.status().peers.filter((p) => p.voter).length === 3 && text('players').includes('Blue')`)
	seat := eval[int](r, `[understudy.status()].map((s) => s.players.find((p) => p.id === s.you).seat)[0]`)
	r.steer(seat, true)
	host.Kill()
	r.await(`understudy.status().epoch > 1 && !understudy.status().peers.some((p) => p.name === 'peer 1' && p.voter)`)
	r.steer(seat, false)
	r.checkConsole()
}

// nosy tries what a client may and may not do. If all went as it should, it says so by a move.
const nosy = `<link rel="stylesheet" href="css/a.css"><link rel="preconnect" href="http://TRAP"><img src="http://TRAP/img"><script type="module">
import { onFrame, room, send } from 'understudy';
import { answer } from './lib/a.js';
const fails = (attempt) => Promise.resolve().then(attempt).then(() => false, () => true);
const load = (element, src, event) => new Promise((resolve, reject) => Object.assign(element, { [event]: resolve, onerror: reject, src }));
const xhr = (address) => new Promise((resolve, reject) => {
	const request = Object.assign(new XMLHttpRequest(), { onload: () => resolve(request.responseText), onerror: reject });
	request.open('GET', address);
	request.send();
});
navigator.sendBeacon('http://TRAP/beacon');
const checks = [
	answer === 42, await (await fetch('data/a b.txt')).text() === 'text', await xhr('./data/a b.txt') === 'text',
	!await fails(() => load(new Image(), 'dot.svg', 'onload')), getComputedStyle(document.body).backgroundImage.includes('blob:'),
	localStorage.length === 0 && sessionStorage.length === 0, !location.href.includes('token'),
	await fails(() => parent.sessionStorage.length), await fails(() => document.cookie), await fails(() => (top.location = 'http://TRAP/top')),
	await fails(() => open('http://TRAP/open').closed), await fails(() => fetch('http://TRAP/fetch', { mode: 'no-cors' })), await fails(() => xhr('/core.wasm')),
	await fails(() => import('http://TRAP/import.js')),
	await fails(() => new Promise((resolve, reject) => Object.assign(new WebSocket('ws://TRAP'), { onopen: resolve, onerror: reject }))),
];
let frames = 0;
onFrame(({ state }) => {
	if (!room.playing || frames++ % 20) return;
	send({ op: 'END' });
	send({ op: 'CHAT', text: 'forged' });
	send({ op: 'CMSG_AIM', x: -500, y: 400 - 10 * (checks.indexOf(false) + 1) });
});
onpointerdown = () => (location = 'http://TRAP/navigate');
</script><body>`

func TestAClientHasItsFilesAndNothingElse(t *testing.T) {
	r := newRig(t)
	trap, err := net.Listen("tcp", "127.0.0.1:0")
	r.must(err)
	defer trap.Close()
	var caught atomic.Int32
	go func() {
		for conn, err := trap.Accept(); err == nil; conn, err = trap.Accept() {
			caught.Add(1)
			_ = conn.Close()
		}
	}()
	_, own, _ := r.peer("host", hockeyWith(t, map[string]string{
		"index.html": strings.ReplaceAll(nosy, "TRAP", trap.Addr().String()), "lib/a.js": `export { answer } from "../b.js"`, "b.js": `export const answer = 42`,
		"data/a b.txt": "text", "dot.svg": `<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>`, "css/a.css": `body { background: url("../dot.svg") }`,
	}), "--players", "2", "--bots", "1", "--set", "goals=0")
	r.do(chromedp.Navigate(own))
	r.await(mallet(0) + `?.x >= -500 && text('toasts').includes('bad input')`)
	if failed := (405 - eval[int](r, mallet(0)+".y")) / 10; failed > 0 {
		t.Errorf("the client's check number %d failed", failed)
	}
	if !eval[bool](r, `understudy.status().playing && !text('chat').includes('forged')`) {
		t.Error("the client gave the room a command")
	}
	eval[bool](r, `(addEventListener('securitypolicyviolation', (e) => (window.refused = e.violatedDirective)), true)`)
	r.do(chromedp.MouseClickXY(r.centre("#client", "")))
	r.await(`window.refused === 'frame-src'`)
	if caught.Load() > 0 {
		t.Errorf("%d connections got out", caught.Load())
	}
}

func TestThePlainViewLeavesAGameItsKeysAndShowsOnlyItsControls(t *testing.T) {
	r := newRig(t)
	_, own, _ := r.peer("host", "gomoku")
	r.do(chromedp.Navigate(own))
	r.await(`understudy.status()`)
	got := eval[string](r, `[{pick: true, keys: [{name: 'right', help: 'drive'}, {name: 'action', help: 'fire'}]}, {keys: [{name: 'x', help: 'pull'}]}].map((view) => {
		const sent = [], grid = {width: 1, height: 1, looks: [{glyph: '', colour: 0, art: ''}], cells: [0]};
		link.send = (command, {name}) => sent.push(command + ' ' + name);
		play.onIdleAction = undefined;
		play.clear();
		play.show({run: 1, grid, minimap: grid, left: 0, top: 0, sprites: [], status: '', panel: [], cues: [], pick: false, ...view});
		for (const name of ['right', 'action']) play.controls.target.key(name, true);
		return [...sent, document.getElementById('pad').className, text('action')].join();
	}).join(' | ')`)
	if want := "key right,key action,used,fire | ,"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// teller shoots at the goal from the serve, and passes on what it hears.
const teller = `<script type="module">
import { onEffect, onFrame, onMessage, onResult, send } from 'understudy';
const tell = (text) => parent.postMessage(text, '*');
onFrame(({ step }) => send({ op: 'CMSG_AIM', x: step % 240 < 120 ? -800 : -100, y: 0 }));
onEffect((name) => name === 'win' && tell(name));
onMessage(({ op }) => tell(op));
onResult(({ places }) => tell(places.toSorted().join('')));
</script>`

func TestAClientHearsEffectsMessagesAndTheResultOnce(t *testing.T) {
	r := newRig(t)
	host, own, _ := r.peer("host", hockeyWith(t, map[string]string{"index.html": teller}), "--players", "2", "--set", "goals=1")
	r.do(chromedp.Navigate(own))
	eval[bool](r, `(window.heard = [], addEventListener('message', ({data}) => heard.push(data)), true)`)
	r.await(`document.querySelector('iframe#client')`)
	// The rival leaves its goal open.
	rival, _, _ := r.peer("join", host.State().Addr)
	r.await(mallet(1))
	rival.Send(`{"op":"CMSG_AIM","x":900,"y":500}`)
	r.await(`heard.includes('12')`)
	if got := eval[string](r, `heard.sort().join()`); got != "12,SMSG_GOAL,win" {
		t.Errorf("the client heard %s", got)
	}
}
