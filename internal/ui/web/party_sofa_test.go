//go:build lab && linux

package web_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/understudy/understudy/internal/verify/cluster"
)

// playsByItself has a page answer any prompt, and vote for the first answer that it may.
const playsByItself = `window.requestAnimationFrame = (draw) => setTimeout(draw, 1000); window.confirm = () => true;
	setInterval(() => {
		const box = document.querySelector('#sheet input:enabled');
		if (box) (box.value = 'a joke of ' + sessionStorage.name, box.form.requestSubmit());
		else [...document.querySelectorAll('#sheet button.item:enabled')].find((item) => item.textContent.includes('joke') && !item.parentNode.querySelector('.marked'))?.click();
	}, 500)`

// A sofa is a party with a television, whose laptop nobody touches.
type sofa struct {
	*party
	tv     *phone
	phones []*phone
	// bin has a stand-in for the desktop's opener, which notes each address in the file opened.
	bin string
}

func (s *sofa) runTheOneCommand(spec cluster.Spec) {
	spec.Args = []string{"party"}
	spec.Command = func(program string, args ...string) *exec.Cmd {
		return s.machine.Command("env", append([]string{"PATH=" + s.bin, program}, args...)...)
	}
	var err error
	if s.laptop, err = s.net.Add(context.Background(), spec); err != nil {
		s.Fatal(err)
	}
}

func newSofa(t *testing.T) *sofa {
	s := &sofa{party: newEmptyParty(t), bin: t.TempDir()}
	opened := filepath.Join(s.bin, "opened")
	if err := os.WriteFile(filepath.Join(s.bin, "xdg-open"), []byte("#!/bin/sh\necho \"$1\" >>"+opened), 0o700); err != nil {
		t.Fatal(err)
	}
	s.runTheOneCommand(cluster.Spec{})
	var address []byte
	s.eventually("the page is opened", func() bool {
		address, _ = os.ReadFile(opened)
		return len(address) > 0
	})
	still := chromedp.Flag("force-prefers-reduced-motion", true) // Seven browsers paint with one machine's processor.
	s.browser = append(s.browser, still)
	s.tv = &phone{name: "the television", rig: newBrowser(t, still, runningOn(s.machine))}
	s.tv.leeway = phoneLeeway
	s.tv.onEachPage(`window.requestAnimationFrame = (draw) => setTimeout(draw, 1000)`)
	s.tv.do(chromedp.EmulateViewport(1920, 1080), chromedp.Navigate(strings.TrimSpace(string(address))))
	s.phones = s.newPhones(6)
	for _, f := range s.phones {
		f.onEachPage(playsByItself)
	}
	return s
}

// scan joins by the address under the television's code.
func (s *sofa) scan(f *phone) {
	s.tv.await(`document.querySelector('#screen-invite img')?.naturalWidth`)
	f.do(chromedp.Navigate("about:blank"), chromedp.Navigate(eval[string](s.tv.rig, `document.querySelector('#screen-invite code').textContent`)))
	f.await(`document.body.dataset.role === 'visitor' && document.body.dataset.mode === 'controller'`)
	eval[bool](f.rig, fmt.Sprintf(`(document.getElementById('name').value = %q, join.requestSubmit(), true)`, f.name))
	f.until(`s.you`)
}

func (s *sofa) leave(f *phone) {
	f.click("Room")
	f.click("Leave")
	s.tv.until(fmt.Sprintf(`!s.players.some((p) => p.name === %q)`, f.name))
}

// start has the leader pick a game from its cards, shorten it, and start it. It returns the condition that the match is over.
func (s *sofa) start(game, options string) (over string) {
	leader := s.phones[0]
	before := leader.status().Match
	eval[bool](leader.rig, `(document.querySelector('#curtain .dismiss')?.click(), true)`)
	leader.do(chromedp.MouseClickXY(leader.centre("#picks button", game)))
	leader.until(fmt.Sprintf(`s.game === %q && !s.outcome`, game))
	leader.command("choose", fmt.Sprintf(`{game: %q, set: %s}`, game, options))
	leader.until(fmt.Sprintf(`Object.entries(%s).every(([name, value]) => s.options[name] === String(value))`, options))
	leader.click("Start " + game)
	s.tv.until(fmt.Sprintf(`s.match > %d`, before))
	s.Logf("%s has started, at %s", game, time.Now().Format(time.TimeOnly))
	return fmt.Sprintf(`s.match === %d && !s.playing && !s.outcome.includes('ended')`, before+1)
}

// evening plays three games, while Flo arrives, Ed leaves and returns, and Di's phone locks for a minute.
func (s *sofa) evening(laptopDies bool) {
	leader, locker, leaver, late := s.phones[0], s.phones[3], s.phones[4], s.phones[5]
	allVote := func(phones int) string {
		return fmt.Sprintf(`s.peer && s.peers.filter((p) => p.browser && p.voter && (p.self || p.path)).length === %d`, phones)
	}
	all(s.phones[:5], allVote(5))
	over := s.start("bomber", `{rounds: 1, time: 5}`)
	leader.await(`!navigator.wakeLock && document.querySelector('video#awake')?.currentTime > 0`)
	locker.lock()
	minute := time.After(time.Minute) // The sleep is what is being tested.
	s.scan(late)
	s.tv.until(over)
	leaver.until(over)
	s.leave(leaver)
	s.scan(leaver)
	awake := slices.DeleteFunc(slices.Clone(s.phones), func(f *phone) bool { return f == locker })
	all(awake, allVote(5))

	if over = s.start("punchline", `{rounds: 1, answer: 30, vote: 30, result: 2}`); laptopDies {
		s.laptop.Kill()
		all(awake, ledByAPhone+` && (s.playing || s.peers.some((p) => p.role === 'away' && !p.browser))`)
	}
	if all(awake, over); laptopDies {
		s.runTheOneCommand(cluster.Spec{DataDir: s.laptop.DataDir, Number: 1})
	}
	s.tv.until(over)
	all(awake, s.start("relic", `{time: 3, size: 64, objects: 100}`))
	<-minute
	locker.signal(syscall.SIGCONT)
	all(s.phones, allVote(6)+` && !s.fork`)

	eval[bool](leader.rig, `(document.querySelector('#curtain .dismiss')?.click(), true)`)
	leader.click("Show the podium")
	s.agreeOnTheScoreboard()
}

func (s *sofa) agreeOnTheScoreboard() {
	const shown = `[...document.querySelectorAll('#standings :is(.name, .points)')].map((e) => e.textContent).join()`
	s.tv.await(`document.querySelector('.podium')?.checkVisibility()`)
	want, status := eval[string](s.tv.rig, shown), s.tv.status()
	for _, f := range s.phones {
		f.await(fmt.Sprintf(`document.querySelector('.podium')?.checkVisibility() && %s === %q`, shown, want))
		me := f.status().Me()
		if least := map[string]int{"Di": 1, "Flo": 2}[f.name]; me.Played < least || least == 0 && me.Played != 3 || !strings.Contains(want, f.name) {
			s.Errorf("%s has played %d games, and the television shows %s", f.name, me.Played, want)
		}
	}
	if len(status.Scoreboard) != len(s.phones) {
		s.Errorf("the scoreboard is %+v", status.Scoreboard)
	}
	s.Log(want)
}

func TestPartyAWholeEveningFromTheSofa(t *testing.T) {
	s := newSofa(t)
	for _, f := range s.phones[:5] {
		s.scan(f)
	}
	s.evening(false)

	s.phones[0].click("Reset scores")
	s.tv.until(`s.scoreboard.length === 0`)
	s.leave(s.phones[5])
	s.evening(true)
	if opened, _ := os.ReadFile(filepath.Join(s.bin, "opened")); strings.Contains(string(opened), "token") {
		t.Errorf("the laptop opened %s", opened)
	}
}
