package session_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/session"
	"github.com/understudy/understudy/internal/verify/sim"
)

// A table is a game of gomoku in the simulator, with a session for the first player.
type table struct {
	*sim.World
	*session.Session
	t    testing.TB
	host *sim.Process
}

func newTable(t testing.TB, opts session.Options) *table {
	w := sim.New(1, sim.BuiltIn()...)
	w.Seats = true
	host := w.Add("ann", time.Millisecond).Host(sim.Room{Game: "gomoku"}, sim.Role{})
	w.Add("bo", time.Millisecond).Join(sim.Role{}, host.Machine)
	w.Run(3 * time.Second)
	s, err := session.Open(host.Local(), host.Carrier, setup.Catalog{Linked: sim.BuiltIn()}, opts)
	if err != nil {
		t.Fatal(err)
	}
	return &table{w, s, t, host}
}

// do returns the line that answers a command, but for the part that may block.
func (b *table) do(line string) string {
	var answer session.Answer
	c, err := session.Parse([]byte(line))
	if err == nil {
		answer, err = b.Do(b.host.Local(), c)
	}
	return string(session.AppendAnswer(nil, answer, err))
}

func (b *table) lines() string {
	lines, err := b.Take(nil, b.host.Local())
	if err != nil {
		b.t.Fatal(err)
	}
	return string(lines)
}

func TestADoubleClickIsOneMove(t *testing.T) {
	b := newTable(t, session.Options{Page: &session.Hello{Owner: true}})
	var played []string
	b.host.Carrier.Own().Follow(seat.KindConfirmed, func(e seat.Event) {
		for _, in := range e.(seat.Confirmed).Inputs {
			played = append(played, in.Name)
		}
	})
	// Both halves come before the first has shown.
	b.do(`{"op":"PICK","x":7,"y":7}`)
	b.do(`{"op":"PICK","x":7,"y":7}`)
	if b.Run(time.Second); !slices.Equal(played, []string{"CMSG_TURN"}) {
		t.Errorf("two clicks on a point sent %v", played)
	}
}

func TestAPageIsToldWhichKeyResigns(t *testing.T) {
	if screen := newTable(t, session.Options{Page: &session.Hello{Owner: true}}).lines(); strings.Count(screen, `"resigns":true`) != 1 {
		t.Errorf("the page is told %s", screen)
	}
}

func TestNobodyIsOfferedAMoveInAPause(t *testing.T) {
	b := newTable(t, session.Options{})
	before := b.do(`{"op":"VIEW"}`)
	b.do(`{"op":"PAUSE"}`)
	b.Run(time.Second)
	if paused := b.do(`{"op":"VIEW"}`); !strings.Contains(before, `"pick"`) || strings.Contains(paused, `"pick"`) {
		t.Errorf("the view goes from\n%s\nto\n%s", before, paused)
	}
}

func FuzzCommands(f *testing.F) {
	program, page := newTable(f, session.Options{Objects: true}), newTable(f, session.Options{Page: &session.Hello{Owner: true}})
	for _, seed := range []string{
		`{"op":"CHOOSE","game":"gomoku","set":{"size":9},"players":2}`, `{"op":"REMOVE","peer":"x"}`, `{"op":"GIVE","id":"ball","seat":1}`,
		`{"op":"OBJECTS","inputs":[{"op":"TAKE","id":"a"}]}`, `{"op":"PLAIN","digest":"a"}`, `{"op":"MOVE","inputs":[1]}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		for _, b := range []*table{program, page} {
			if answer := b.do(line); strings.Count(answer, "\n") > 1 {
				t.Errorf("the answer is %s", answer)
			}
		}
	})
}
