package sim

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/core/wire"
)

// seated is a world with Seats.
type seated struct {
	*World
	t *testing.T
}

func newSeated(t *testing.T, types ...*games.Type) *seated {
	s := &seated{World: New(1, append(BuiltIn(), types...)...), t: t}
	s.Seats = true
	return s
}

func (s *seated) open(r Room, size int) []*Process {
	return settledRoom(s.t, s.World, r, size, 5*ms, Role{})
}

func (s *seated) await(what string, limit time.Duration, done func() bool) {
	s.t.Helper()
	if !s.RunUntil(limit, done) {
		s.Failf("never true: %s", what)
	}
	verify(s.t, s.World)
}

func (s *seated) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// story is what a seat has been told, a word or two for each event.
type story []string

func (s *story) has(line string) func() bool {
	return func() bool { return slices.Contains(*s, line) }
}

func follow(own *seat.Seat, kinds seat.Kind) *story {
	told := &story{}
	own.Follow(kinds, func(event seat.Event) {
		var line string
		switch e := event.(type) {
		case seat.CutOff:
			line = "cut off"
		case seat.Reconnected:
			line = "reconnected"
		case seat.Reset:
			line = "reset"
		case seat.Problem:
			line = e.Code
		case seat.Message:
			line = e.Name
		case seat.Chat:
			line = e.Name + ": " + e.Text
		case seat.MatchStarted:
			line = fmt.Sprint("start ", e.Match)
		case seat.MatchEnded:
			line = fmt.Sprint("end ", e.Match, ", result ", e.Result != nil)
		case seat.Roles:
			line = "led by " + e.Coordinator
		}
		*told = append(*told, line)
	})
	return told
}

func (s *seated) expect(told *story, want ...string) {
	s.t.Helper()
	if !slices.Equal(*told, want) {
		s.t.Errorf("the seat was told %q, want %q", *told, want)
	}
}

func TestSeatIsBriefedAndToldOfItsMatch(t *testing.T) {
	s := newSeated(t)
	peers := s.open(Room{Game: "gomoku"}, 2)
	late := follow(peers[1].Carrier.Own(), seat.AllKinds&^(seat.KindFrame|seat.KindConfirmed))
	s.must(peers[0].Input(seat.ChatPacket("bye\x1b")))
	s.await("the chat", time.Second, late.has("p1: bye␛"))
	s.must(peers[0].Input(games.Packet{Op: gomoku.Type().Declared().Resign}))
	s.Run(time.Second)
	s.expect(late, "led by p1", "start 1", "MSG_GAMEBEGIN", "p1: bye␛", "MSG_GAMEEND", "end 1, result true")
}

func TestOnlyAGameWithAWordForAFullRoomSaysIt(t *testing.T) {
	for game, want := range map[string][]string{"gomoku": {"MSG_SERVERFULL", "MSG_GAMEBEGIN"}, "bomber": nil} {
		s := newSeated(t)
		peers := s.open(Room{Game: game}, 2)
		third := s.Add("p3", ms).Join(Role{}, peers[0].Machine)
		s.await("the third is in", time.Second, third.In)
		if status := third.Carrier.Own().Status(); status.Me().Queue != 1 {
			t.Errorf("%s: the third is %+v", game, status.Me())
		}
		s.expect(follow(third.Carrier.Own(), seat.KindGame), want...)
	}
}

func TestSeatsAreToldOfATakeover(t *testing.T) {
	s := newSeated(t)
	peers := s.open(Room{Game: "bomber", Options: endless}, 3)
	heir, own := s.Backup().Machine.Name, peers[2].Carrier.Own()
	told := follow(own, seat.KindRoles|seat.KindCutOff)
	s.Coordinator().Crash()
	s.Run(4 * time.Second)
	*told = slices.Compact(*told)
	s.expect(told, "led by p1", "led by "+heir)
	status := own.Status()
	if status.Takeover.Text != heir+" took over as coordinator" || !status.Players[0].Away || status.Peers[0].Role != "coordinator" || status.Peers[2].Role != "away" {
		t.Errorf("the status is %+v", status)
	}
}

func TestSeatIsToldOfBeingCutOffAndOfAVoidFork(t *testing.T) {
	s := newSeated(t)
	loner := s.open(Room{Game: "bomber", Options: endless}, 3)[2]
	told := follow(loner.Carrier.Own(), seat.KindCutOff|seat.KindReconnected|seat.KindReset)
	s.Partition(loner.Machine)
	s.Run(8 * time.Second)
	s.Heal()
	s.await("the fork yields", 30*time.Second, told.has("reset"))
	s.expect(told, "cut off", "reconnected", "reset")
}

func TestGuestsAreReclaimedAfterTheirPeerWasCutOff(t *testing.T) {
	s := newSeated(t)
	peers := s.open(Room{Game: "bomber", Options: endless, Settings: room.Settings{Grace: time.Minute, Hold: time.Second}}, 3)
	guest, err := peers[2].Carrier.Guest(peers[2].Local(), seat.Device{Key: "token", Name: "Gil"})
	s.must(err)
	s.await("the guest is in", time.Second, guest.Present)
	s.Partition(peers[2].Machine)
	s.await("its peer is let go", 20*time.Second, func() bool { return peers[0].State().MemberByKey("p3") == nil })
	s.Heal()
	s.await("its peer is back", 20*time.Second, s.Settled)
	s.await("the guest is back", 3*time.Second, guest.Present)

	guest.Release(peers[2].Local(), true)
	s.Run(3 * time.Second)
	if peers[0].Carrier.HasGuest("token") {
		t.Error("a guest that left was brought back")
	}
}

func TestRelayedCoordinatorGivesWayOnlyToADirectPeer(t *testing.T) {
	for _, relayed := range [][]string{{"p1"}, {"p1", "p2", "p3", "p4"}} {
		s := newSeated(t)
		s.Relayed = map[string]bool{}
		for _, name := range relayed {
			s.Relayed[name] = true
		}
		s.open(Room{Game: "bomber", Options: endless}, 4)
		s.Run(15 * time.Second)
		if gaveWay := s.Coordinator().State().Epoch > 1; gaveWay != (len(relayed) == 1) {
			t.Errorf("with %v relayed, %s coordinates", relayed, s.Coordinator().Machine.Name)
		}
	}
}

func TestPredictionsMomentRunsEvenly(t *testing.T) {
	const frame = time.Second / 60
	s := newSeated(t)
	for _, p := range s.open(Room{Game: "bomber", Options: endless}, 3) {
		var last float64
		for i := range 120 {
			s.Run(frame)
			scene, _ := p.Carrier.Own().Predicted(p.Local())
			now := float64(scene.Tick) + scene.Fraction
			if step := time.Duration((now - last) * float64(wire.TickPeriod)); i > 0 && (step-frame).Abs() > 2*ms {
				t.Fatalf("%s: a frame of %v moved the game by %v", p.Machine.Name, frame, step)
			}
			last = now
		}
	}
}

func TestWithdrawalHandsOverWithNoLostFrame(t *testing.T) {
	for _, size := range []int{2, 3, 5} {
		s := newSeated(t)
		peers := s.open(Room{Game: "bomber", Options: endless, Settings: room.Settings{Strategy: failover.Reelect}}, size)
		var longest, last time.Duration
		peers[1].Carrier.Own().Follow(seat.KindFrame, func(seat.Event) {
			longest, last = max(longest, s.Now-cmp.Or(last, s.Now)), s.Now
		})
		peers[0].leaving = true
		peers[0].Withdraw(peers[0].Local())
		s.Run(3 * time.Second)
		verify(t, s.World)
		if state := peers[1].State(); longest > 2*wire.TickPeriod || state.Branch != 0 || state.Epoch != 2 || len(state.Voters) != size-1 || len(s.Running()) != size-1 {
			t.Errorf("of %d: a wait of %v, then epoch %d of branch %x with %d voters", size, longest, state.Epoch, state.Branch, len(state.Voters))
		}
	}
}
