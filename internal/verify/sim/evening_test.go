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

func (s *seated) status(p *Process) seat.Status { return p.Carrier.Own().Status() }

func (s *seated) view(p *Process) games.View {
	scene, _ := p.Carrier.Own().Predicted(p.Local())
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
	peers := s.open(Room{Game: "gomoku", Settings: room.Settings{KeepSeats: true}}, 3)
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
	peers := s.open(Room{Game: "gomoku", Settings: room.Settings{KeepSeats: true}}, 3)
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
