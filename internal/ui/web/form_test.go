package web_test

import (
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
