//go:build lab

package web_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/understudy/understudy/internal/verify/cluster"
)

const hockeyFolder = "../../../examples/hockey"

// hockeyWith builds hockey's package, with these files in place of its own.
func hockeyWith(t testing.TB, files map[string]string) string {
	if testing.Short() {
		t.Skip("under the race detector, each peer takes long to compile the module")
	}
	dir := t.TempDir()
	err := os.CopyFS(dir, os.DirFS(hockeyFolder))
	save(t, dir, files)
	build := exec.Command("go", "build", "-buildvcs=false", "-buildmode=c-shared", "-o", filepath.Join(dir, "game.wasm"), hockeyFolder)
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if out, failure := build.CombinedOutput(); err != nil || failure != nil {
		t.Fatalf("%v, %v: %s", err, failure, out)
	}
	return dir
}

func save(t testing.TB, dir string, files map[string]string) string {
	for name, content := range files {
		path, draft := filepath.Join(dir, name), filepath.Join(dir, ".draft") // --dev must never see half a file.
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(draft, []byte(content), 0o600), os.Rename(draft, path)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// hockeyAnd is hockey's page with more on it.
func hockeyAnd(t testing.TB, markup string) string {
	page, err := os.ReadFile(filepath.Join(hockeyFolder, "index.html"))
	if err != nil {
		t.Fatal(err)
	}
	return string(page) + markup
}

// drawSeldom spares the processor, with which these browsers paint.
const drawSeldom = `<script>requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 250)</script>`

// overhear keeps in heard what clients post to the page, but for their greeting.
func (r *rig) overhear() {
	r.onEachPage(`window.heard = []; addEventListener('message', ({data}) => data === 'understudy' || heard.push(data))`)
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
	host, _, _ := r.peer("host", hockeyWith(t, map[string]string{"index.html": hockeyAnd(t, drawSeldom)}), "--players", "4", "--bots", "1", "--set", "goals=0")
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

const dot = `<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>`

// nosy tries what a client may and may not do. If all went as it should, it says so by a move.
const nosy = `<script type="importmap">{"imports": {"mapped": "./lib/a.js"}}</script><link rel="stylesheet" href="css/a.css"><link rel="preconnect" href="http://TRAP"><img src="http://TRAP/img"><script type="module">
import { onFrame, room, send } from 'understudy';
import { answer } from 'mapped';
const fails = (attempt) => Promise.resolve().then(attempt).then(() => false, () => true);
const load = (element, src, event) => new Promise((resolve, reject) => Object.assign(element, { [event]: resolve, onerror: reject, src }));
const xhr = (address) => new Promise((resolve, reject) => {
	const request = Object.assign(new XMLHttpRequest(), { onload: () => resolve(request.responseText), onerror: reject });
	request.open('GET', address);
	request.send();
});
navigator.sendBeacon('http://TRAP/beacon');
// A frame of its own making has WebRTC. It asks only the trap for a relay.
function call() {
	const urls = ['turn:TRAP?transport=udp', 'turn:TRAP?transport=tcp'];
	const link = new RTCPeerConnection({ iceServers: [{ urls, username: 'u', credential: 'c' }], iceTransportPolicy: 'relay' });
	link.oniceconnectionstatechange = () => top.postMessage('call ' + link.iceConnectionState, '*');
	link.createDataChannel('');
	link.setLocalDescription();
}
onmessage = () => document.body.append(Object.assign(document.createElement('iframe'), { srcdoc: '<script>(' + call + ')()<\/script>' }));
setInterval(() => top.postMessage(Date.now(), '*'), 50);
const checks = [
	answer === 42, await (await fetch('data/a b.txt')).text() === 'text', await xhr('./Data/A B.TXT') === 'text',
	!await fails(() => load(new Image(), 'dot.svg', 'onload')), getComputedStyle(document.body).backgroundImage.includes('dot.svg'),
	!(JSON.stringify([localStorage, sessionStorage]) + document.cookie).match(/token|guest|understudy/), !(location + document.baseURI + document.referrer).includes('token'),
	await fails(() => top.sessionStorage.length), await fails(() => parent.document), await fails(() => fetch(location.ancestorOrigins[0] + '/core.wasm', { mode: 'no-cors' })), await fails(() => (top.location = 'http://TRAP/top')),
	await fails(() => open('http://TRAP/open').closed), await fails(() => fetch('http://TRAP/fetch', { mode: 'no-cors' })), (await fetch('/core.wasm')).status === 404,
	await new Promise((resolve) => (new Worker('worker.js').onmessage = ({ data }) => resolve(data === 'text,shut'))), !navigator.serviceWorker && !crypto.subtle,
	await fails(() => document.body.appendChild(document.createElement('iframe')).contentWindow.navigator.serviceWorker.register('/worker.js')),
	await new Promise((resolve) => Object.assign(document.body.appendChild(document.createElement('form')), { onsubmit: (event) => resolve(!event.preventDefault()) }).requestSubmit()),
	await fails(call), await fails(() => import('http://TRAP/import.js')),
	await fails(() => new Promise((resolve, reject) => Object.assign(new WebSocket('ws://TRAP'), { onopen: resolve, onerror: reject }))),
];
let frames = 0;
onFrame(({ state }) => {
	if (!room.playing || frames++ % 20) return;
	send({ op: 'END' });
	send({ op: 'CHAT', text: 'forged' });
	send({ op: 'CMSG_AIM', x: -500, y: 400 - 10 * (checks.indexOf(false) + 1) });
});
onpagehide = () => top.postMessage('gone', '*');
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
	datagrams, err := net.ListenPacket("udp", trap.Addr().String())
	r.must(err)
	defer datagrams.Close()
	go func() {
		if _, _, err := datagrams.ReadFrom(make([]byte, 1500)); err == nil {
			caught.Add(1)
		}
	}()
	r.overhear()
	_, own, _ := r.peer("host", hockeyWith(t, map[string]string{
		"index.html": strings.ReplaceAll(nosy, "TRAP", trap.Addr().String()), "lib/a.js": `export { answer } from "../b.js"`, "b.js": "\xff\xfe" + strings.Join(strings.Split("export const answer = 42", ""), "\x00") + "\x00",
		"data/a b.txt": "text", "dot.svg": dot,
		"worker.js": "Promise.all([fetch('data/a b.txt').then((file) => file.text()), fetch('http://" + trap.Addr().String() + "', {mode: 'no-cors'}).catch(() => 'shut')]).then((both) => postMessage(both.join()))",
		"css/a.css": `body { background: url("../dot.svg") }`,
	}), "--players", "2", "--bots", "1", "--set", "goals=0")
	r.do(chromedp.Navigate(own))
	r.await(mallet(0) + `?.x >= -500 && text('toasts').includes('bad input')`)
	if failed := (405 - eval[int](r, mallet(0)+".y")) / 10; failed > 0 {
		t.Errorf("the client's check number %d failed", failed)
	}
	if !eval[bool](r, `understudy.status().playing && !text('chat').includes('forged')`) {
		t.Error("the client gave the room a command")
	}
	r.do(chromedp.MouseClickXY(r.centre("#client", "")))
	r.await(`heard.includes('gone')`)
	r.do(chromedp.Reload())
	r.await(`heard.some(Number.isFinite)`)
	// Chromium may end the process, which is the page's too, before the client has told of the failure.
	ctx, cancel := context.WithTimeout(r.ctx, 5*time.Second)
	defer cancel()
	_, _ = chromedp.Run(ctx, chromedp.Evaluate[bool](`new Promise((resolve) => {
		addEventListener('message', ({ data }) => data === 'call failed' && resolve(true));
		frames[0].postMessage(0, '*');
	})`, chromedp.EvalAwaitPromise))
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
		play.show({run: 1, grid, minimap: {...grid, width: 0}, left: 0, top: 0, sprites: [], status: '', panel: [], cues: [], pick: false, ...view});
		for (const name of ['right', 'action']) play.controls.target.key(name, true);
		return [...sent, document.getElementById('pad').className, text('action')].join();
	}).join(' | ')`)
	if want := "key right,key action,aims used,fire | ,"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// teller shoots at the goal from the serve, and passes on what it hears.
const teller = `<script type="module">
import { onEffect, onFrame, onMessage, onResult, send } from 'understudy';
const tell = (text) => top.postMessage(text, '*');
onFrame(({ step }) => send({ op: 'CMSG_AIM', x: step % 240 < 120 ? -800 : -100, y: 0 }));
onEffect((name) => name === 'win' && tell(name));
onMessage(({ op }) => tell(op));
onResult(({ places }) => tell(places.toSorted().join('')));
</script>`

func TestAClientHearsEffectsMessagesAndTheResultOnce(t *testing.T) {
	r := newRig(t)
	host, own, _ := r.peer("host", hockeyWith(t, map[string]string{"index.html": teller}), "--players", "2", "--set", "goals=1")
	r.overhear()
	r.do(chromedp.Navigate(own))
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

// withoutIsolation has a client share its page's process, as it may on a phone.
var withoutIsolation = []chromedp.ExecAllocatorOption{
	chromedp.Flag("disable-site-isolation-trials", true), chromedp.Flag("disable-features", "IsolateSandboxedIframes,site-per-process"),
}

func TestAPackagesStorageOutlastsAReloadButNoOtherPackageSeesIt(t *testing.T) {
	r := newRig(t)
	counter := func(name string) string {
		page := `<script>localStorage.visits = Number(localStorage.visits ?? 0) + 1; top.postMessage('` + name + ` ' + localStorage.visits, '*');
			onkeydown = ({ code }) => top.postMessage(code, '*')</script>`
		return save(t, t.TempDir(), map[string]string{"index.html": page, "understudy.json": `{"name": "` + name + `"}`})
	}
	host, own, _ := r.peer("host", counter("first"), "--players", "1")
	r.overhear()
	r.do(chromedp.Navigate(own))
	r.await(`heard.includes('first 1')`)
	r.do(chromedp.Reload())
	r.await(`heard.includes('first 2')`)
	for _, button := range []string{"Sound", "Pause", "Resume"} {
		r.click(button)
		r.await(`document.activeElement.id === 'client' && (heard = [])`)
		r.press("KeyZ")
		r.await(`heard.includes('KeyZ')`)
	}
	host.Send(`{"op":"END"}`)
	host.Send(fmt.Sprintf(`{"op":"CHOOSE","game":%q}`, counter("second")))
	r.await(`heard.includes('second 1')`)
}

func (r *rig) touch(kind input.DispatchTouchEventType, points ...*input.TouchPoint) {
	_, err := chromedp.Call(r.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: append([]*input.TouchPoint{}, points...)})
	r.must(err)
}

// gamepad asks for a stick and buttons, and says what becomes of them.
const gamepad = `<script type="module">
import { onControls, onFrame, onRoom, room, send } from 'understudy';
onRoom(() => top.postMessage('as ' + room.mode, '*'));
const isLow = ({ seat, y }) => y > 300 && room.players.some((player) => player.seat === seat && !player.bot);
onFrame(({ seat, state }) => state.SMSG_TABLE.mallets.some(isLow) && top.postMessage([room.mode, seat, 'sees it low'].join(), '*'));
onControls({ stick: true, buttons: ['Fire', '<b>Jump'] }, ({ x, y, pressed }) => {
	top.postMessage([room.mode, Math.round(x), Math.round(y), ...pressed].join(), '*');
	send({ op: 'CMSG_PUSH', x: Math.round(100 * x), y: Math.round(100 * y) });
});
</script>`

func TestAPhoneIsAControllerForASharedScreen(t *testing.T) {
	r := newRig(t)
	_, _, bare := r.peer("host", hockeyWith(t, map[string]string{"index.html": gamepad}), "--watch", "--players", "2", "--bots", "1", "--set", "goals=0")
	phone, screen := newBrowser(t), r
	phone.dropWebRTC()
	phone.overhear()
	phone.asPhone(360, 640)
	phone.do(chromedp.Navigate(bare + "/?controller&join=Ada"))
	phone.await(`document.body.dataset.seated === 'true' && heard.includes('as controller')`)
	x, y := phone.centre("#stick", "")
	fireX, fireY := phone.centre("#buttons div", "<b>Jump")
	phone.fits("a controller")
	phone.touch(input.DispatchTouchEventTypeTouchStart, &input.TouchPoint{X: x, Y: y + 60, ID: new(1.0)}, &input.TouchPoint{X: fireX, Y: fireY, ID: new(2.0)})
	phone.await(`heard.includes('controller,0,1,<b>Jump')`)

	screen.overhear()
	screen.do(chromedp.Navigate(bare))
	screen.await(`play.view?.grid.width > 0 && !document.querySelector('iframe')`)
	screen.click("Shared screen")
	screen.await(`heard.includes('screen,-1,sees it low') && document.querySelector('#screen-invite img')?.naturalWidth`)

	eval[bool](phone, `(heard = [], true)`)
	phone.touch(input.DispatchTouchEventTypeTouchEnd)
	phone.await(`heard.includes('controller,0,0')`)
	phone.checkConsole()
	screen.checkConsole()
}

// stopwatch times each move of the mouse, up to the end of the first frame that draws the mallet elsewhere.
const stopwatch = `<script type="module">
import { onFrame } from 'understudy';
let drawn, movedAt = 0, lastFrame = 0, restingSince = 0;
addEventListener('pointerdown', ({ timeStamp }) => (movedAt = timeStamp));
onFrame(({ state, previous, fraction, seat }) => {
	const [to, from] = [state, previous].map((s) => s.SMSG_TABLE.mallets.find((m) => m.seat === seat).y), at = from + (to - from) * fraction;
	if (movedAt && at !== drawn) top.postMessage([performance.now() - movedAt, performance.now() - lastFrame], '*');
	if (at !== drawn) [movedAt, restingSince] = [0, performance.now()];
	if (!movedAt && restingSince && performance.now() - restingSince > 300) restingSince = (top.postMessage('resting', '*'), 0);
	[drawn, lastFrame] = [at, performance.now()];
});
</script>`

// BenchmarkMouseToScreen plays hockey in its own client, at a peer that is not the coordinator.
// The goal is one display frame and one step, which at 60 of each a second is 33 ms.
func BenchmarkMouseToScreen(b *testing.B) {
	for _, delay := range []time.Duration{0, 100 * time.Millisecond} {
		b.Run(fmt.Sprint("delay=", delay), func(b *testing.B) {
			r := newRig(b)
			host, _, _ := r.peer("host", hockeyWith(b, map[string]string{"index.html": hockeyAnd(b, stopwatch)}), "--players", "2", "--priority", "1", "--set", "goals=0")
			player, own, _ := r.peer("join", host.State().Addr)
			host.SetFaults(cluster.Faults{Delay: delay})
			player.SetFaults(cluster.Faults{Delay: delay})
			r.overhear()
			r.do(chromedp.Navigate(own))
			settled := player.State().Tick + 100
			r.must(r.net.Await(r.ctx, func() bool { return player.State().Tick > settled }))
			r.timeMouse(b)
		})
	}
}

func (r *rig) timeMouse(b *testing.B) {
	x, y := r.centre("iframe#client", "")
	var samples, frames []float64
	for side := 100.0; b.Loop(); side = -side {
		r.await(`heard.at(-1) === 'resting' && (heard = [])`)
		time.Sleep(rand.N(17 * time.Millisecond)) // A hand is not in step with the display.
		_, err := chromedp.Call(r.ctx, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMousePressed, Button: "left", X: x + 200, Y: y + side})
		r.must(err)
		r.await(`heard.some(Array.isArray)`)
		_, err = chromedp.Call(r.ctx, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseReleased, Button: "left", X: x + 200, Y: y + side})
		r.must(err)
		timed := eval[[]float64](r, `heard.find(Array.isArray)`)
		samples, frames = append(samples, timed[0]), append(frames, timed[1])
	}
	report(b, samples)
	slices.Sort(frames)
	b.ReportMetric(frames[len(frames)/2], "display-frame-ms")
}
