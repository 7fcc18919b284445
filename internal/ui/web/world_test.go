//go:build lab

package web_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
)

// puppet polls, runs what the page posts to it, and tells the page its news.
const puppet = `<script type="module">
import { world } from 'understudy';
const tell = (...words) => top.postMessage(words.join(' '), '*');
let polling = true, ready = false;
onmessage = ({ data }) => eval(data);
setInterval(() => {
	if (!polling) return;
	const news = world.poll();
	if (news.complete && ready !== news.seat) tell('seat', ready = news.seat);
	for (const kind of ['gained', 'lost', 'removed']) for (const id of news[kind]) tell(kind, id);
	for (const { id, owner, priority, data, previous, age, previousAge } of news.changed) tell(id, 'of', owner, 'priority', priority, 'has', data.length, data.at(-1), 'after', previous.at(-1), age <= previousAge + 1);
	for (const { from, data } of news.messages) tell('from', from, data);
	for (const { op, id, code } of news.refused) tell(op, id, code, world.get(id)?.data.length);
}, 20);
</script>`

func (r *rig) inClient(script string) {
	r.Helper()
	eval[bool](r, fmt.Sprintf(`(heard = [], !frames[0].postMessage(%q, '*'))`, script))
}

func (r *rig) hears(pattern string) {
	r.Helper()
	r.await(fmt.Sprintf(`heard.some((line) => new RegExp(%q).test(line))`, "^"+pattern))
}

func TestClientsShareObjectsAndAStoppedOneIsGone(t *testing.T) {
	owner, guest := newRig(t), newBrowser(t)
	guest.dropWebRTC()
	_, own, bare := owner.peer("host", save(t, t.TempDir(), map[string]string{"index.html": puppet}), "--players", "2")
	owner.overhear()
	guest.overhear()
	owner.do(chromedp.Navigate(own))
	owner.await(`understudy.status()?.you`)
	guest.do(chromedp.Navigate(bare + "/?join=Ada"))
	owner.hears("seat 0")
	guest.hears("seat 1")
	if status := eval[string](guest, `text('status')`); status != "" {
		t.Errorf("above the client stands %q", status)
	}

	// Objects pass on whenever a process stalls, so each step holds for any owner or insists on one.
	guest.inClient(`world.set('blob', new Uint8Array(65536).fill(7)); world.setPriority('blob', 9); world.tell(0, Uint8Array.of(1, 2));
		world.set('huge', new Uint8Array(65537)); world.set('', Uint8Array.of(1)); world.remove('none')`)
	owner.hears(`blob of \d priority 9 has 65536 7`)
	owner.hears("from 1 1,2")
	for _, refusal := range []string{"SET huge too_large $", "SET  too_large $", "REMOVE none no_object"} {
		guest.hears(refusal)
	}
	guest.inClient(`setInterval(() => polling && world.get('blob') && (world.get('blob').mine ? world.set('blob', Uint8Array.of(8)) : world.take('blob')), 100)`)
	owner.hears(`blob of 1 priority 9 has 1 8 after \d true`)
	owner.inClient(`window.trying = setInterval(() => world.get('blob').mine || world.set('blob', new Uint8Array(3)), 100)`)
	owner.hears("SET blob not_owner")
	owner.inClient(`clearInterval(trying); setInterval(() => world.get('blob')?.mine && tell('mine'), 100)`)
	guest.inClient(`polling = false`)
	owner.hears("gained blob|mine")
	guest.inClient(`polling = true`)
	guest.hears("gained blob")
	owner.hears("lost blob")

	guest.do(chromedp.Navigate("about:blank"))
	owner.do(chromedp.Reload())
	owner.hears("gained blob")
	eval[bool](owner, `!!(window.confirm = () => true)`) // It asks before giving up a seat in a match.
	owner.click("Shared screen")
	owner.hears("seat -1")
	owner.inClient(`world.remove('blob')`)
	owner.hears(`REMOVE blob lost_seat \d`)
	owner.checkConsole()
}

func TestAGameOfLiveObjectsHasItsOwnNameAndFinishesWithScores(t *testing.T) {
	r := newRig(t)
	host, own, _ := r.peer("host", save(t, t.TempDir(), map[string]string{
		"index.html": puppet, "game.wasm": "\x00asm an engine's own", "art.svg": dot,
		"understudy.json": `{"name": "Pub Quiz", "help": "Be <b>quick", "picture": "art.svg", "seats": [1, 2], "options": [{"name": "rounds", "default": "3", "min": 1, "max": 9}]}`,
	}), "--set", "rounds=5")
	r.overhear()
	r.do(chromedp.Navigate(own))
	r.await(`understudy.status()?.game === 'pub-quiz' && text('curtain').includes('Be <b>quick') && document.querySelector('img.poster').naturalWidth`)
	r.peer("join", host.State().Addr)
	r.hears("seat 0")
	r.inClient(`fetch('game.wasm').then((file) => file.text()).then((text) => world.finish([Number(understudy.room.options.rounds), text.length]));
		understudy.onResult(({ places, scores }) => tell('result', places, scores))`)
	r.hears("result 2,1 5,20")
	r.click("Change game")
	r.await(`document.getElementById('form-game').value === 'pub-quiz' && text('form-fields').includes('rounds') && !text('form-fields').includes('bots')`)
	r.checkConsole()
}
