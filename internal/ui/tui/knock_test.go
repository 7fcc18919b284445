package tui

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/understudy/understudy/internal/session"
	"github.com/understudy/understudy/node"
)

func TestTheOwnerIsToldOfAKnockAndAnswersWithOneKey(t *testing.T) {
	ann := newUser(t, "ann")
	ann.keys('h', tea.KeyEnter)
	ann.sees("Waiting for 1 more")
	room := ann.node.Rooms()[0]
	open := func(opts node.SessionOptions) *node.Session {
		s, err := room.Session(opts)
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	gil := open(node.SessionOptions{Page: &session.Hello{Guest: "the first phone's key", Name: "Gil"}})
	ann.sees("Gil")
	gil.Close()
	ann.sees("Gil is away")
	program := open(node.SessionOptions{})
	open(node.SessionOptions{Page: &session.Hello{Guest: "the second phone's key", Name: "Gil", Claims: room.Status().Players[1].ID}})
	ann.sees("+ lets in")
	lines, _ := program.Poll()
	if want := `{"event":"knock","id":3,"name":"Gil","why":"asks for the seat of Gil"}`; !strings.Contains(string(lines), want) {
		t.Errorf("a program reads\n%s", lines)
	}
	ann.keys('+')
	ann.sees("ann gave the seat")
}
