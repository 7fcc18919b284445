package tui

import (
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/understudy/understudy/node"
)

func TestNeitherADoubleClickNorChatMakesAMove(t *testing.T) {
	ann, bo := newUser(t, "ann"), newUser(t, "bo")
	room, err := ann.node.Host(node.RoomConfig{Game: "gomoku", Options: map[string]string{"foul": "lose"}}, ann.options.Player)
	if err != nil {
		t.Fatal(err)
	}
	bo.enter(ann.node.Addr())
	ann.sees("Your move")
	click := func(u user, x int) {
		u.send(tea.MouseClickMsg{X: u.room.board.indent + 2*x, Y: headLines, Button: tea.MouseLeft})
	}
	click(ann, 0)
	clickedAt := ann.room.now
	bo.sees("stones: 1")
	bo.sees("Your move")
	click(bo, 1)
	ann.sees("stones: 2")
	ann.sees("Your move")
	ann.room.now = clickedAt // The answer came between the two halves.
	click(ann, 0)

	ann.keys('t')
	ann.keys([]rune("one\r\rand two\r")...)
	bo.sees("ann: and two")
	if bo.sees("stones: 2"); !room.Status().Playing {
		t.Fatalf("the match ended: %s", room.Status().Outcome)
	}
	ann.keys(tea.KeyDown, tea.KeySpace)
	bo.sees("stones: 3")
}
