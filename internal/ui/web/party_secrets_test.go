//go:build lab && linux

package web_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// ownCards is the hand on a page of eights, once it can be read.
const ownCards = `(play.view?.form?.groups.find((g) => g.label === 'Your hand')?.items.map((card) => card.label) ?? [''])`

func (f *phone) hand() []string {
	f.Helper()
	f.await(ownCards + `.every(Boolean) && play.view.form.heading !== 'Shuffling…'`)
	return eval[[]string](f.rig, ownCards)
}

// tapsOn has a page tap the last thing that it may, which is a card if one fits, and else the stock.
const tapsOn = `(setInterval(() => {
	const offered = [...document.querySelectorAll('#sheet button:enabled')];
	(offered.findLast((b) => b.querySelector('.face:not(.back)')) ?? offered.at(-1))?.click();
}, 150), true)`

func (p *party) dealTo(count int) []*phone {
	phones := p.joinAsPeers(count)
	for _, f := range phones {
		f.command("ready", "{}")
	}
	return phones
}

func TestPartyThreePhonesKeepTheirHandsAndFinishWithoutTheLaptop(t *testing.T) {
	p := newParty(t, "eights", "--watch", "--set", "cards=2")
	phones := p.dealTo(3)
	var dealt []string
	for _, f := range phones {
		dealt = append(dealt, f.hand()...)
		f.until(`s.secrets.promise.includes('Any one device may drop out')`)
		f.await(`document.body.innerText.includes('Any one device may drop out')`)
	}
	p.open(phones[2])
	phones[2].until(`s.peer`)
	if again := phones[2].hand(); !slices.Equal(again, dealt[4:]) || len(slices.Compact(slices.Sorted(slices.Values(dealt)))) != 6 {
		t.Errorf("the hands were %v, and after a reload the last is %v", dealt, again)
	}
	all(phones, `s.peers.filter((p) => p.voter).length === 4 && s.peers.every((p) => !p.voter || p.role !== 'away' && (p.self || p.path))`)
	p.unplug()
	all(phones, ledByAPhone)
	for _, f := range phones {
		eval[bool](f.rig, tapsOn)
	}
	all(phones, `s.outcome.endsWith('won: out of cards') && `+noFork)
	phones[0].checkConsole()
}

// BenchmarkDealAmongPhones times browser peers from the start of a match until all show their hands. They share this machine's processor.
func BenchmarkDealAmongPhones(b *testing.B) {
	// The last match's cards stay on the page until the first view of the next.
	const timeIt = `(clearInterval(window.timer), window.dealtIn = 0, window.emptied = false, window.timer = setInterval(() => {
		const cards = %s;
		if (!understudy.status().playing) window.idleAt = performance.now();
		else if (!cards.length || !cards.every(Boolean)) window.emptied = true;
		else if (emptied) window.dealtIn ||= performance.now() - idleAt;
	}, 10), true)`
	for _, count := range []int{3, 8} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			p := newParty(b, "eights", "--watch", "--players", "8", "--bots", fmt.Sprint(8-count))
			phones := p.joinAsPeers(count)
			var deals, waits []float64
			for b.Loop() {
				if phones[0].status().Playing {
					p.laptop.Send(`{"op":"END"}`)
				}
				all(phones, `!s.playing`)
				<-time.After(2 * time.Second)
				for _, f := range phones {
					eval[bool](f.rig, fmt.Sprintf(timeIt, ownCards))
					eval[bool](f.rig, watchFrames)
				}
				<-time.After(time.Second)
				for _, f := range phones {
					f.command("ready", "{}")
				}
				<-time.After(4 * time.Second)
				deal, wait := 0.0, 0.0
				for _, f := range phones {
					f.await(`dealtIn > 0`)
					deal, wait = max(deal, eval[float64](f.rig, `dealtIn`)), max(wait, eval[float64](f.rig, `Math.max(...waits.splice(0).filter(Number.isFinite))`))
				}
				deals, waits = append(deals, deal), append(waits, wait)
			}
			b.Logf("dealt in %.0f; longest waits for a frame %.0f", deals, waits)
			b.ReportMetric(slices.Sorted(slices.Values(deals))[len(deals)/2], "ms-dealt")
			b.ReportMetric(slices.Sorted(slices.Values(waits))[len(waits)/2], "ms-frame-gap")
			for _, f := range phones {
				_ = chromedp.Cancel(f.ctx)
			}
		})
	}
}
