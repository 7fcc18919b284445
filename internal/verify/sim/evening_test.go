package sim

import (
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/seat"
)

var resign = games.Packet{Op: gomoku.Type().Declared().Resign}

func (s *seated) status(p *Process) seat.Status { return s.carriers[p].Own().Status() }

func (s *seated) view(p *Process) games.View {
	scene, _ := s.carriers[p].Own().Predicted(p.Local())
	return scene.View()
}

// say sends a packet, and waits for the room to take it.
func (s *seated) say(p *Process, op games.Opcode, numbers ...int) {
	s.t.Helper()
	s.must(p.Input(games.NewPacket(op, numbers...)))
	s.Run(time.Second / 2)
}

func TestMatchesAfterAReunionAreRated(t *testing.T) {
	s := newSeated(t)
	peers := s.open(Room{Game: "gomoku"}, 3)
	for _, p := range peers {
		s.Partition(p.Machine)
	}
	s.await("each is in a fork", 20*time.Second, func() bool {
		return s.status(peers[0]).Fork && s.status(peers[1]).Fork && s.status(peers[2]).Fork
	})
	s.Heal()
	s.await("they are together", 30*time.Second, s.Settled)
	s.Run(2 * time.Second)
	s.say(peers[0], resign.Op)
	if now := s.status(peers[1]); now.Playing || !strings.Contains(now.Unrated, "before the room forked") {
		t.Fatalf("the match that was cut in three: %+v", now)
	}
	s.say(peers[0], room.OpReady)
	s.say(peers[1], room.OpReady)
	if now := s.status(peers[1]); !now.Playing || !now.Fork || now.Unrated != "" {
		t.Errorf("the next match: %+v", now)
	}
}

func TestScreensNameTheStandInAndCountDown(t *testing.T) {
	s := newSeated(t)
	peers := s.open(Room{Game: "gomoku", Settings: room.Settings{Hold: 90 * time.Second}}, 3)
	peers[0].Crash()
	s.await("the owner is away", 5*time.Second, func() bool { return s.status(peers[1]).Absence != "" })
	s.Run(10 * time.Second)
	if now := s.status(peers[1]); now.Absence != "p1 is away; the seat is kept for 1:20. p2 runs the room" || !now.May.End || !now.Me().Owner || !now.Players[0].Removable {
		t.Errorf("the stand-in sees %+v", now)
	}
	if now := s.status(peers[2]); now.May.End || now.Players[0].Removable {
		t.Errorf("the queue sees %+v", now)
	}
}

func TestAViewSaysWhatTheGameCannotKnow(t *testing.T) {
	s := newSeated(t)
	peers := s.open(Room{Game: "gomoku"}, 3)
	place := s.view(peers[0]).Pick
	s.say(peers[1], room.OpPause)
	s.say(peers[0], place, 7, 7)
	if view := s.view(peers[0]); view.Pick != 0 || view.Status != "Paused" || s.status(peers[0]).Pending != 1 || s.status(peers[1]).Pending != 0 {
		t.Errorf("in a pause the view says %q, and the status is %+v", view.Status, s.status(peers[0]))
	}
	s.say(peers[1], room.OpResume)
	s.say(peers[1], resign.Op)
	s.say(peers[0], room.OpStand)
	if winner, heir := s.view(peers[0]).Status, s.view(peers[2]).Status; winner != "You win: resignation" || heir != "p1 wins: resignation" || s.status(peers[2]).Players[0].Name != "p3" {
		t.Errorf("the winner reads %q, and the heir of its seat %q", winner, heir)
	}
	s.say(peers[1], room.OpReady)
	s.say(peers[2], room.OpReady)
	s.say(peers[0], room.OpEnd)
	for _, p := range peers {
		if view := s.view(p); view.Status != "p1 ended the match" || view.Pick != 0 || view.Keys != nil {
			t.Errorf("after END the view says %q, with keys %v", view.Status, view.Keys)
		}
	}
}

func TestAGuestIsKnownAtAnotherMember(t *testing.T) {
	s := newSeated(t)
	peers := s.open(Room{Game: "bomber", Options: endless}, 2)
	first, second := s.carriers[peers[0]], s.carriers[peers[1]]
	phone := seat.Visitor{Address: "192.0.2.7"}
	guest, err := first.Guest(peers[0].Local(), seat.Visitor{Token: "token", Address: phone.Address, Name: "Gil"})
	s.must(err)
	s.Run(time.Second)
	id := guest.Status().You
	if kept := second.Recall(phone).Kept; len(kept) > 0 {
		t.Fatalf("a seat in use is offered: %+v", kept)
	}
	guest.Release(peers[0].Local(), false)
	s.Run(time.Second)
	kept := second.Recall(phone).Kept
	if len(kept) != 1 || len(second.Recall(seat.Visitor{Address: "192.0.2.8"}).Kept) > 0 {
		t.Fatalf("the phone alone should be offered its seat: %+v", kept)
	}
	guest, err = second.Guest(peers[1].Local(), seat.Visitor{Token: kept[0].Ticket, Address: phone.Address})
	s.must(err)
	if s.Run(time.Second); guest.Status().You != id {
		t.Fatal("the ticket led to another seat")
	}
	s.say(peers[0], room.OpRemove, int(id))
	if _, err := first.Guest(peers[0].Local(), seat.Visitor{Token: "fresh", Address: phone.Address}); err == nil {
		t.Error("a removed guest came back with a new token")
	}
	if s.say(peers[0], room.OpReadmit, int(id)); first.Recall(phone).Removed {
		t.Error("the removal was not undone")
	}
}
