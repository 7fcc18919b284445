package tui

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/live/bridge"
	"github.com/understudy/understudy/internal/ui/jsonio"
	"github.com/understudy/understudy/node"
)

func TestTheOwnerIsToldOfAKnockAndAnswersWithOneKey(t *testing.T) {
	ann := newUser(t, "ann")
	ann.keys('h', tea.KeyEnter)
	ann.sees("Waiting for 1 more")
	room := bridge.UnwrapNode(ann.node).Rooms()[0]
	gil, err := room.Guest(t.Context(), seat.Visitor{Key: "first phone", Name: "Gil"})
	if err != nil {
		t.Fatal(err)
	}
	id := gil.Status().You
	gil.Release(false)
	ann.sees("Gil is away")
	program := bridge.WrapRoom(room, false).(*node.Room)
	if _, err := room.Guest(t.Context(), seat.Visitor{Key: "second phone", Name: "Gil", Claims: id}); err != nil {
		t.Fatal(err)
	}
	var lines []byte
	for event, _ := program.Poll(); event != nil; event, _ = program.Poll() {
		lines = jsonio.AppendEvent(lines, event)
	}
	if want := `{"event":"knock","id":3,"name":"Gil","why":"asks for the seat of Gil"}`; !strings.Contains(string(lines), want) {
		t.Errorf("a program reads\n%s", lines)
	}
	ann.sees("+ lets in")
	ann.keys('+')
	ann.sees("ann gave the seat")
}
