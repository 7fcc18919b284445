//go:build lab && linux

package web_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/chromedp/chromedp"
)

const bouldersFolder = "../../../examples/boulders"

// roundWatcher tells the page, as seen, how the game's world stands at each of its polls.
const roundWatcher = `<script type="module">
import { world } from 'understudy';
const { poll } = world;
let earliest = Infinity, gains = 0;
onmessage = ({ data }) => eval(data);
world.poll = () => {
	const news = poll(), round = world.get('round'), time = round && new Float32Array(round.data.buffer)[0];
	if (news.gained.includes('round')) gains++;
	if (round) earliest = Math.min(earliest, time);
	const owners = world.all().map(({ owner }) => owner);
	top.postMessage({ seat: news.seat, mine: round?.mine, owner: round?.owner, time, earliest, gains, owners }, '*');
	return news;
};
</script>`

const seen = `heard.at(-1)?`

func TestPartyBouldersGoesOnAtOneHeirWithoutTheLaptop(t *testing.T) {
	dir := t.TempDir()
	page, err := os.ReadFile(bouldersFolder + "/index.html")
	if err != nil || os.CopyFS(dir, os.DirFS(bouldersFolder)) != nil {
		t.Fatal("the example cannot be copied:", err)
	}
	p := newParty(t, save(t, dir, map[string]string{"index.html": drawSeldom + string(page) + roundWatcher}), "--players", "3")
	laptop := newBrowser(t, runningOn(p.machine))
	laptop.overhear()
	laptop.leeway = phoneLeeway
	laptop.do(chromedp.Navigate(*p.ownURL.Load()))
	phones := p.joinAsPeers(2)
	const bodiesAndRound = 8 + 3 + 1
	all(phones, fmt.Sprintf(`%s.owners.length === %d`, seen, bodiesAndRound))

	laptop.await(seen + `.time`)
	laptop.inClient(`setInterval(() => world.get('round').mine || world.take('round'), 500)`)
	all(phones, seen+`.owner === 0 && `+seen+`.time > 4`)
	before := 1e9
	for _, f := range phones {
		f.inClient(`earliest = Infinity; top.postMessage({ time: new Float32Array(world.get('round').data.buffer)[0], marked: true, owners: [] }, '*')`)
		f.await(`heard.some((report) => report.marked)`)
		before = min(before, eval[float64](f.rig, `heard.find((report) => report.marked).time`))
	}
	p.unplug()

	// A stall may move the round again, so the phones are asked until they agree.
	type report struct {
		Seat, Owner, Gains int
		Mine               bool
		Time, Earliest     float64
	}
	all(phones, fmt.Sprintf(`%s && %s.time > %v && %[2]s.owners.length === %[4]d && !%[2]s.owners.includes(0)`, ledByAPhone, seen, before+3, bodiesAndRound-1))
	var heir, other report
	p.eventually("exactly one phone owns the round", func() bool {
		heir, other = eval[report](phones[0].rig, `heard.at(-1)`), eval[report](phones[1].rig, `heard.at(-1)`)
		if other.Mine {
			heir, other = other, heir
		}
		return heir.Mine && !other.Mine && other.Owner == heir.Seat
	})
	if heir.Gains == 0 || min(heir.Earliest, other.Earliest) < before-1 {
		t.Errorf("the round stood at %.1f s, and the heir did not go on from there: %+v, %+v", before, heir, other)
	}
	for _, f := range phones {
		f.checkConsole()
	}
}
