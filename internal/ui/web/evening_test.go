//go:build lab

package web_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/understudy/understudy/internal/verify/cluster"
)

func TestOwnersPageStartsItsMatchAndChangesTheGame(t *testing.T) {
	r := newRig(t)
	own := r.plainly(exec.Command, "host", "gomoku", "--bots", "1", "--set", "rule=renju", "--listen", "127.0.0.1:0", "--web", "127.0.0.1:0")
	bare, _, _ := strings.Cut(own, "/#")
	r.do(chromedp.Navigate(bare))
	r.await(`text('curtain').includes('what wins: renju') && text('curtain').includes('Waiting for')`)
	r.do(chromedp.Navigate("about:blank"), chromedp.Navigate(own))
	r.await(`play.view?.pick`)

	r.click("Invite")
	r.click("Close")
	r.press("Space")
	r.await(`text('panel').includes('stones: 2') && !document.querySelector('dialog[open]')`)

	r.press("ArrowLeft")
	r.await(`play.view.pick`)
	r.do(chromedp.KeyEvent("tone\rand two\r"))
	r.await(`text('chat').includes('and two') && text('panel').includes('stones: 2')`)
	eval[bool](r, `(link.connect(), ['Escape', 'Space'].every((code) => document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {code, key: code, bubbles: true}))))`)
	r.await(`text('toasts').includes('move was not played')`)
	r.key("Space", input.DispatchKeyEventTypeKeyUp)
	r.await(`link.up`)

	eval[bool](r, `!!(window.confirm = () => true)`)
	eval[bool](r, `(dispatchEvent(new KeyboardEvent('keydown', {key: 'Tab'})), document.querySelector('#actions button').focus(), true)`)
	r.do(chromedp.KeyEvent("\r"))
	r.await(`text('status') === 'Paused' && document.activeElement.textContent === 'Resume'`)
	r.click("give up")
	r.await(`text('toasts').includes('paused')`)
	r.click("End match")
	r.await(`text('status').includes('ended the match')`)
	r.click("Change game")
	r.await(`[...document.querySelectorAll('#form-fields :is(select, input)')].map((field) => field.value).join().match(/^2,1,.*renju/)`)
	r.checkConsole()

	r.do(chromedp.Navigate(bare + "/stats"))
	r.awaitScript(`document.querySelector('#matches a') ? true : (document.querySelector('main h3') && location.reload(), false)`)
	r.asPhone(360, 640)
	r.fits("stats")
	r.do(chromedp.Click(chromedp.CSS("#matches a")))
	r.awaitScript(`document.getElementById('title').textContent.includes('gomoku') && document.getElementById('stage').clientHeight > 250`)
	r.fits("replay")
	r.asPhone(740, 360)
	r.awaitScript(`document.getElementById('stage').clientHeight > 250`)
	r.fits("replay in landscape")
	r.do(chromedp.Navigate(bare + "/replay?match=none"))
	r.awaitScript(`document.body.innerText.includes('no replay of that match') && !document.body.innerText.includes('Connecting')`)
}

func TestGuestsEveningOnAPhone(t *testing.T) {
	r := newRig(t)
	host, _, bare := r.peer("host", "gomoku", "--watch")
	r.asPhone(320, 568)
	r.do(chromedp.Navigate(bare))
	r.await(`document.body.dataset.role === 'visitor'`)
	// The second tap comes once the first has reached the room, but before the page has heard so.
	eval[bool](r, `new Promise((resolve) => {
		const form = document.getElementById('join'), status = link.listener.status;
		link.listener.status = ({ page }) => page.role === 'guest' && resolve((form.requestSubmit(), link.listener.status = status, true));
		form.requestSubmit();
	})`)
	rival, _, _ := r.peer("join", host.State().Addr)
	r.await(`play.view?.pick && document.querySelectorAll('#players li').length === 3`)
	if side := eval[int](r, `Math.min(stage.clientWidth, stage.clientHeight)`); side < 280 {
		t.Errorf("on a small phone the board has only %d px", side)
	}

	eval[bool](r, `(window.sent = [], window.send = link.send, link.send = (...args) => sent.push(args[0]) && send.apply(link, args), true)`)
	x, y := r.centre("#board", "")
	r.do(chromedp.TapXY(x, y))
	if sent := eval[string](r, `sent.join()`); sent != "" {
		t.Errorf("the first tap sent %q", sent)
	}
	r.do(chromedp.TapXY(x, y))
	r.await(`text('panel').includes('stones: 1')`)

	rival.Send(`{"op":"CHAT","text":"hello"}`)
	r.await(`text('menu') === 'Room · 1' && text('toasts').includes('hello')`)
	r.click("Room")
	r.fits("panel")
	if length := eval[int](r, `(line.value = 'é'.repeat(400), line.oninput(), line.value.length)`); length != 250 {
		t.Errorf("a line of 500 bytes has %d characters of two", length)
	}
	eval[bool](r, `(line.value = 'once', say.requestSubmit(), say.requestSubmit(), line.value += 'typed since', true)`)
	r.await(`text('chat').includes('once')`)
	rival.Send(`{"op":"CHAT","text":"later"}`)
	r.await(`text('chat').includes('later') && text('chat').split('once').length === 2 && line.value === 'typed since'`)
	r.click("Close")

	eval[bool](r, `!!(window.pressedAtTheEnd = new Promise((resolve) => new MutationObserver(() => {
		if (play.onIdleAction) resolve((play.onIdleAction(), sent.join()));
	}).observe(curtain, {childList: true})))`)
	rival.Send(`{"op":"CMSG_RESIGN"}`)
	r.await(`text('curtain').includes('guest won') && curtain.getBoundingClientRect().top >= board.getBoundingClientRect().bottom`)
	if strings.Contains(eval[string](r, `window.pressedAtTheEnd`), "ready") {
		t.Error("a key meant for the game asked for the next match")
	}
	r.fits("result")
	r.do(chromedp.MouseClickXY(r.centre("#curtain .dismiss", "")))
	r.await(`curtain.hidden`)
	if eval[bool](r, `new Promise((resolve) => {
		const show = link.listener.status;
		link.listener.status = (s) => (show({...s, page: {...s.page, room_id: 'later'}}), resolve(curtain.hidden), link.listener.status = show);
	})`) {
		t.Error("the result of a later room would be hidden too")
	}

	key := eval[string](r, `sessionStorage.guest`)
	r.net.KillTogether(host, rival)
	r.await(`document.body.dataset.screen === 'wait' && text('wait').includes('room has closed')`)
	r.start(cluster.Spec{Args: []string{"host", "gomoku", "--web", strings.TrimPrefix(bare, "http://")}})
	r.await(`document.body.dataset.role === 'visitor' && document.querySelectorAll('#players li').length === 1`)
	r.click("Join the game")
	r.await(fmt.Sprintf(`document.body.dataset.role === 'guest' && sessionStorage.guest === %q`, key)) // So its rating follows.
}
