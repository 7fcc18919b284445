package web_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestAPhoneFillsInAFormThatTheTelevisionShows(t *testing.T) {
	r := newRig(t, noLookups)
	_, own, bare := r.peer("host", "quiz", "--watch")
	r.asPhone(320, 568)
	r.do(chromedp.Navigate(bare + "/?controller&join=Ada"))
	r.await(`document.activeElement.matches('#sheet input') && (window.before = text('sheet'))`)
	r.do(chromedp.KeyEvent("pi"))
	r.await(`text('sheet') !== before`)
	r.do(chromedp.KeyEvent("ép and far too long\r"))
	r.await(`text('status') === 'got piép and fa' && document.activeElement.value === ''`)
	r.fits("a hand of cards")
	r.await(`!document.getAnimations().some((a) => a.animationName && a.playState === 'running')`)
	r.do(chromedp.MouseClickXY(r.centre(".card-item", "4")))
	r.await(`text('status').endsWith(' 4H') && !document.querySelector('#sheet b b, #sheet h2 b')`)

	r.do(chromedp.EmulateViewport(1280, 720), chromedp.Navigate(bare+"/?screen"+own[len(bare)+1:]))
	r.await(`document.querySelector('#sheet.large .button-item:disabled') && !document.querySelector('#sheet .card-item') && text('screen-invite').includes('/?controller')`)
	if !eval[bool](r, `stage.clientWidth > 1100 && stage.clientHeight > 600 && parseFloat(sheet.style.fontSize) > 30`) {
		t.Error("the form does not fill the television")
	}
	r.checkConsole()
}

func TestOnlyTheLeaderOrdersFromTheLaptopsMenu(t *testing.T) {
	r := newRig(t, noLookups)
	_, _, bare := r.peer("party", "--no-open")
	r.do(chromedp.Navigate(bare + "/?join=Ada"))
	r.await(`understudy.status()?.may.choose`)
	order := func(guest, game string) string {
		return eval[string](r, `fetch('/menu', {method: 'POST', body: JSON.stringify({op: 'choose', guest: `+guest+`, game: '`+game+`'})}).then((reply) => reply.text())`)
	}
	if stranger, file := order(`'the key of no guest at all'`, "relic"), order("sessionStorage.guest", "./mine"); !strings.Contains(stranger, "only the room") || !strings.Contains(file, "unknown game") {
		t.Errorf("a stranger is told %s, and one who names a file %s", stranger, file)
	}
	order("sessionStorage.guest", "gomoku")
	r.await(`understudy.status().game === 'gomoku' && document.querySelector('#picks [aria-pressed=true]').value === 'gomoku'`)
	if eval[bool](r, `[0, 50].map((clientY, i) => board.dispatchEvent(new TouchEvent(i ? 'touchmove' : 'touchstart', {
		bubbles: true, cancelable: true, touches: [new Touch({identifier: 0, target: board, clientY})]})))[1]`) {
		t.Error("a pull would refresh the page")
	}
}
