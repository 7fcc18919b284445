//go:build lab

package web_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/understudy/understudy/internal/verify/cluster"
)

// thumbStep walks one way by the touch pad.
func thumbStep(r *rig) {
	way := strings.ToLower(r.openWay())
	from := eval[string](r, `[me.x, me.y].join()`)
	at := eval[[]float64](r, `[document.querySelector('#pad .`+way+`').getBoundingClientRect()].flatMap((b) => [b.x + b.width / 2, b.y + b.height / 2])`)
	r.do(chromedp.TapXY(at[0], at[1]))
	r.await(fmt.Sprintf(`me && [me.x, me.y].join() !== %q`, from))
}

// guestOfThree seats a phone at the coordinator of three peers that all serve guests.
func guestOfThree(r *rig) (server *cluster.Peer) {
	server, _, bare := r.peer("host", "bomber", "--players", "4", "--priority", "1", "--set", "time=600")
	r.peer("join", server.State().Addr)
	r.peer("join", server.State().Addr)
	r.must(r.net.AwaitRoles(r.ctx, func(roles cluster.Roles) bool { return len(roles.Voters) == 3 }))
	r.do(chromedp.EmulateViewport(390, 780, chromedp.EmulateMobile, chromedp.EmulateTouch, chromedp.EmulatePortrait), chromedp.Navigate(bare))
	r.joinAs("phone")
	r.await(`link.spares.length === 3 && me`)
	// On a busy machine the page may have taken a pause for a death, and moved already.
	origin := eval[string](r, `link.origin`)
	for _, p := range r.net.Peers() {
		if url, _ := r.urls.Load(p); strings.HasPrefix(url.(string), origin+"/") {
			server = p
		}
	}
	return server
}

func TestPhoneKeepsItsSeatWhenItsPeerDies(t *testing.T) {
	r := newRig(t)
	server := guestOfThree(r)
	r.do(chromedp.EmulateViewport(375, 667, chromedp.EmulateMobile, chromedp.EmulateTouch, chromedp.EmulatePortrait))
	if height := eval[int](r, `document.getElementById('stage').clientHeight`); height < 667/2 {
		t.Errorf("on a short phone the game has only %d px", height)
	}
	r.await(`text('panel').includes('phone') && panel.scrollHeight <= panel.clientHeight`)
	thumbStep(r)
	seat, origin := eval[string](r, `me.id`), eval[string](r, `link.origin`)
	r.checkConsole()
	server.Kill()
	same := fmt.Sprintf(`link.up && link.origin !== %q && me?.id === %q`, origin, seat)
	r.await(same)
	thumbStep(r)
	r.await(same + ` && location.origin === link.origin`)
	r.do(chromedp.Reload())
	r.await(same)
	thumbStep(r)

	button := 12 + slices.Index([]string{"Up", "Down", "Left", "Right"}, r.openWay())
	from := eval[string](r, fmt.Sprintf(`(document.hasFocus = () => true, navigator.getGamepads = () => [{axes: [], buttons: {%d: {pressed: true}}}], [me.x, me.y].join())`, button))
	r.await(fmt.Sprintf(`me && [me.x, me.y].join() !== %q && delete navigator.getGamepads`, from))
	r.await(`play.controls.held.length === 0`)

	r.key("Arrow"+r.openWay(), input.DispatchKeyEventTypeKeyDown)
	if held := eval[[]int](r, `[play.controls.held.length, dispatchEvent(new Event('blur')) && play.controls.held.length]`); !slices.Equal(held, []int{1, 0}) {
		t.Errorf("keys held before and after losing focus: %v", held)
	}
	r.checkConsole()
}

func report(b *testing.B, samples []float64) {
	slices.Sort(samples)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(samples[len(samples)/2], "median-ms")
	b.ReportMetric(samples[len(samples)-1], "worst-ms")
}

// BenchmarkKeyToScreen times a key event to the end of drawing the first frame
// in which the player has moved. The page's peer is not the coordinator.
func BenchmarkKeyToScreen(b *testing.B) {
	for _, delay := range []time.Duration{0, 100 * time.Millisecond} {
		b.Run(fmt.Sprint("delay=", delay), func(b *testing.B) {
			r := newRig(b)
			host, _, _ := r.peer("host", "bomber", "--players", "2", "--priority", "1", "--set", "time=600")
			player, own, _ := r.peer("join", host.State().Addr)
			host.SetFaults(cluster.Faults{Delay: delay})
			player.SetFaults(cluster.Faults{Delay: delay})
			r.do(chromedp.Navigate(own))
			settled := player.State().Tick + 100
			r.must(r.net.Await(r.ctx, func() bool { return player.State().Tick > settled }))
			var samples []float64
			for b.Loop() {
				key := "Arrow" + r.openWay()
				eval[bool](r, `!!(window.timed = new Promise((resolve) => addEventListener('keydown', (event) => {
					const moved = () => play.stage.focus.x !== me.x || play.stage.focus.y !== me.y;
					const draw = play.stage.draw;
					play.stage.draw = () => {
						draw.call(play.stage);
						if (moved()) delete play.stage.draw && resolve(performance.now() - event.timeStamp);
					};
				}, {once: true})))`)
				r.press(key)
				samples = append(samples, eval[float64](r, `window.timed`))
			}
			report(b, samples)
		})
	}
}

// BenchmarkGuestMove times a guest's page from its peer's death to having its
// seat at another. A frozen peer, like a pulled plug, closes no connection.
func BenchmarkGuestMove(b *testing.B) {
	for _, fault := range []string{"killed", "frozen"} {
		b.Run(fault, func(b *testing.B) {
			var samples []float64
			for b.Loop() {
				r := newRig(b)
				server := guestOfThree(r)
				origin, start := eval[string](r, `link.origin`), time.Now()
				if fault == "killed" {
					server.Kill()
				} else {
					r.must(server.Pause())
				}
				r.await(fmt.Sprintf(`link.up && link.origin !== %q && me`, origin))
				samples = append(samples, float64(time.Since(start).Milliseconds()))
				r.net.Close()
				_ = chromedp.Cancel(r.ctx)
			}
			report(b, samples)
		})
	}
}
