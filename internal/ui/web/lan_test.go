//go:build lab

package web_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/understudy/understudy/internal/net/netlab"
	"github.com/understudy/understudy/internal/verify/cluster"
)

// onLAN returns a rig whose browser runs on a machine of its own, on a closed network.
func onLAN(t *testing.T) (*rig, *netlab.LAN, *netlab.Host) {
	lan := netlab.New(t).LAN()
	machine := lan.Host()
	return newRig(t, runningOn(machine)), lan, machine
}

func runningOn(machine *netlab.Host) chromedp.ExecAllocatorOption {
	// A link-local address settles a second or two after its link is up, and Chromium then drops its requests.
	machine.Run("ip", "-6", "addr", "flush", "dev", machine.Link().Name)
	return chromedp.ModifyCmdFunc(func(cmd *exec.Cmd) {
		inside := machine.Command(cmd.Path, cmd.Args[1:]...)
		cmd.Path, cmd.Args = inside.Path, inside.Args
	})
}

func (r *rig) peerOn(machine *netlab.Host, args ...string) (p *cluster.Peer, own, bare string) {
	return r.start(cluster.Spec{Args: args, Command: machine.Command})
}

func TestLobbyPageFindsARoomAndOpensToPhones(t *testing.T) {
	r, lan, machine := onLAN(t)
	host, _, _ := r.peerOn(lan.Host(), "host", "gomoku", "--room", "attic", "--password", "sesame")
	r.do(chromedp.Navigate(r.plainly(machine.Command, "--web", "127.0.0.1:8747")))
	r.await(`text('rooms').includes('attic')`)
	r.do(chromedp.SendKeys(chromedp.CSS("#own-name"), "Zoë"), chromedp.Reload())
	r.do(chromedp.MouseClickXY(r.centre("#rooms button", "Join")))
	for _, try := range [][2]string{{"needs its password", "open"}, {"is wrong", "sesame"}} {
		r.await(fmt.Sprintf(`document.activeElement === password && text('password-label').includes(%q) && !password.value`, try[0]))
		r.do(chromedp.KeyEvent(try[1] + "\r"))
	}
	r.await(`document.body.dataset.playing === 'true' && text('players').includes('Zoë')`)

	r.click("Invite")
	r.click("Open to phones")
	link := "http://" + machine.IP + ":8747"
	r.await(fmt.Sprintf(`document.querySelector('#qr img')?.naturalWidth > 0 && text('qr').startsWith(%q)`, link+"/#key="))
	r.must(r.net.Await(r.ctx, func() bool {
		status, _ := host.Status(r.ctx)
		return len(status.Peers) == 2 && status.Peers[0].GuestURL+status.Peers[1].GuestURL == link
	}))
	r.click("Close")

	host.Send(`{"op":"REMOVE","player":2}`)
	r.await(`document.body.dataset.screen === 'lobby' && text('lobby-problem').includes('owner removed you')`)
	r.checkConsole()
}

func TestGuestOnAnotherMachineNeedsTheKeyAndKeepsItsSeat(t *testing.T) {
	r, lan, _ := onLAN(t)
	first, second := lan.Host(), lan.Host()
	host, own, _ := r.peerOn(first, "host", "bomber", "--players", "3", "--password", "sesame", "--web", first.IP+":8747")
	_, _, other := r.peerOn(second, "join", first.IP, "--password", "sesame", "--web", second.IP+":8747")
	r.do(chromedp.Navigate(own))
	r.await(`text('qr').includes('#key=')`)
	link := eval[string](r, `(sessionStorage.clear(), text('qr'))`)
	bare, key, _ := strings.Cut(link, "/#")

	r.do(chromedp.Navigate(bare))
	r.await(`text('wait').includes('has a password') && !play.view`)
	r.do(chromedp.Navigate("about:blank"), chromedp.Navigate(link))
	r.joinAs("Gil")
	r.await(`me`)
	seat := eval[string](r, `me.id`)

	eval[bool](r, `(sessionStorage.clear(), true)`) // As in a new tab.
	r.do(chromedp.Navigate("about:blank"), chromedp.Navigate(bare))
	r.click("Back to my seat as Gil")
	r.await(fmt.Sprintf(`me?.id === %q`, seat))

	r.do(chromedp.Navigate(other + "/#" + key))
	r.click("I am Gil")
	r.await(`text('kept').includes('Waiting for the room')`)
	status, err := host.Status(r.ctx)
	r.must(err)
	host.Send(fmt.Sprintf(`{"op":"LET_IN","knock":%d}`, status.Knocks[0].ID))
	r.await(fmt.Sprintf(`me?.id === %q && document.querySelectorAll('#players li').length === 3`, seat))

	host.Send(`{"op":"REMOVE","player":3}`)
	r.await(`text('wait').includes('owner removed you')`)
	r.do(chromedp.Navigate(link))
	r.await(`text('wait').includes('no longer opens')`)
}

func TestPhonePlaysWithTwoThumbsAndThaws(t *testing.T) {
	r, lan, _ := onLAN(t)
	laptop := lan.Host()
	host, _, bare := r.peerOn(laptop, "host", "bomber", "--players", "2", "--set", "time=600", "--web", laptop.IP+":8747")
	r.asPhone(360, 640)
	r.do(chromedp.Navigate(bare))
	r.joinAs("phone")
	eval[bool](r, `(window.sounds = [], play.speaker.play = (sound) => sounds.push(sound), true)`)

	var thumbs []*input.TouchPoint
	for i, selector := range []string{"#pad ." + strings.ToLower(r.openWay()), "#action"} {
		x, y := r.centre(selector, "")
		thumbs = append(thumbs, &input.TouchPoint{X: x, Y: y, ID: new(float64(i))})
	}
	r.fits("bomber")
	from := eval[string](r, `[me.x, me.y].join()`)
	touch := func(kind input.DispatchTouchEventType, points ...*input.TouchPoint) {
		_, err := chromedp.Call(r.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: append([]*input.TouchPoint{}, points...)})
		r.must(err)
	}
	touch(input.DispatchTouchEventTypeTouchStart, thumbs...)
	r.await(fmt.Sprintf(`play.controls.held.length === 2 && [me.x, me.y].join() !== %q && sounds.includes('plant')`, from))
	touch(input.DispatchTouchEventTypeTouchEnd)
	r.await(`play.controls.held.length === 0 && sounds.includes('blast')`)
	if heard := eval[string](r, `sounds.filter((sound) => sound === 'plant' || sound === 'blast').join()`); heard != "plant,blast" {
		t.Errorf("one bomb sounded as %q", heard)
	}
	r.asPhone(740, 360)
	r.await(`document.getElementById('panel').clientHeight > 40`)
	r.fits("landscape")

	lifecycle := func(state page.SetWebLifecycleStateState) {
		_, err := chromedp.Call(r.ctx, page.SetWebLifecycleState, page.SetWebLifecycleStateParams{State: state})
		r.must(err)
	}
	awaitAway := func(away bool) {
		r.must(r.net.Await(r.ctx, func() bool {
			status, _ := host.Status(r.ctx)
			return len(status.Players) == 2 && status.Players[1].Seat == 1 && status.Players[1].Away == away
		}))
	}
	lifecycle(page.SetWebLifecycleStateStateFrozen)
	awaitAway(true)
	lifecycle(page.SetWebLifecycleStateStateActive)
	awaitAway(false)
	r.await(`link.up && document.body.dataset.seated === 'true'`)
}
