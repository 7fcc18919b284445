package sim

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/internal/core/results"
	"github.com/understudy/understudy/internal/core/room"
)

// standing returns the one result that every machine has stored and that is not void.
func (s *seated) standing() results.Result {
	s.t.Helper()
	s.await("they are together", time.Minute, s.Settled)
	s.CheckResults()
	verify(s.t, s.World)
	var first results.Result
	for _, m := range s.Machines {
		stands := slices.DeleteFunc(slices.Clone(m.Results), func(r results.Result) bool { return r.Void })
		if len(stands) == 0 || first.Match != 0 && stands[0].Outcome != first.Outcome {
			s.t.Fatalf("%s has stored %+v", m.Name, m.Results)
		}
		first = stands[0]
	}
	return first
}

func TestAPlayerWhoWasCutOffGetsTheResult(t *testing.T) {
	for _, size := range []int{2, 3} {
		s := newSeated(t)
		peers := s.open(Room{Game: "gomoku"}, size)
		s.Partition(peers[1].Machine)
		s.Run(7 * time.Second)
		s.say(peers[0], resign.Op)
		s.Run(2 * time.Second)
		s.Heal()
		if got := s.standing(); got.Outcome != "p2 won: resignation" || !got.Rated || got.Cut {
			t.Errorf("of %d: %+v", size, got)
		}
	}
}

func TestAPlayerWhoRestartsGetsTheResult(t *testing.T) {
	s := newSeated(t)
	peers := s.open(Room{Game: "gomoku"}, 3)
	peers[1].Crash()
	s.say(peers[0], resign.Op)
	peers[1].Machine.Join(Role{}, peers[0].Machine)
	s.standing()
}

func TestASeatThatLapsesInACutIsRatedOnlyWithAWitness(t *testing.T) {
	for size, rated := range map[int]bool{2: false, 3: true} {
		s := newSeated(t)
		peers := s.open(Room{Game: "gomoku", Settings: room.Settings{Hold: 8 * time.Second}}, size)
		s.Partition(peers[1].Machine)
		s.Run(20 * time.Second)
		s.Heal()
		got, apart := s.standing(), peers[1].Machine.Results[0]
		if !strings.HasPrefix(got.Outcome, "p1 won") || got.Rated != rated || got.Cut == rated {
			t.Errorf("of %d: %+v", size, got)
		}
		if !strings.HasPrefix(apart.Outcome, "p2 won") || apart.Rated || !apart.Void {
			t.Errorf("of %d, its fork's result: %+v", size, apart)
		}
	}
}

func TestACutUnratesARealTimeMatchOfTwo(t *testing.T) {
	for _, lasting := range []time.Duration{0, 2 * time.Second, 20 * time.Second} {
		s := newSeated(t)
		peers := settledRoom(t, s.World, Room{Game: "bomber", Options: map[string]string{"rounds": "1", "time": "30"}}, 2, 5*ms, Role{Bot: true})
		s.Partition(peers[0].Machine)
		s.Run(lasting)
		s.Heal()
		s.await("it ends", 5*time.Minute, func() bool { return len(peers[0].Machine.Results) > 0 })
		s.Run(time.Second)
		if got := s.standing(); got.Rated != (lasting == 0) || got.Cut == got.Rated {
			t.Errorf("after a cut of %v: %+v", lasting, got)
		}
	}
}

func TestOneWhoQuitsAfterACutStillLoses(t *testing.T) {
	s := newSeated(t)
	peers := s.open(Room{Game: "gomoku"}, 2)
	s.Partition(peers[1].Machine)
	s.Run(3 * time.Second)
	s.Heal()
	s.Run(3 * time.Second)
	peers[1].Quit()
	s.Run(time.Second)
	if got := s.standing(); !strings.HasPrefix(got.Outcome, "p1 won") || !got.Rated {
		t.Errorf("got %+v", got)
	}
}

func TestARoomSaysWhenItsMembersCannotReachOneAnother(t *testing.T) {
	s := newSeated(t)
	peers := s.open(Room{Game: "gomoku"}, 3)
	s.Cut(peers[1].Machine, peers[2].Machine)
	allSay := func(fragile bool) func() bool {
		return func() bool {
			return !slices.ContainsFunc(peers, func(p *Process) bool { return (s.status(p).Fragile != "") != fragile })
		}
	}
	s.await("all are warned", 12*time.Second, allSay(true))
	s.Heal()
	s.await("none is", 5*time.Second, allSay(false))
}
