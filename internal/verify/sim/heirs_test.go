package sim

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/objects"
	"github.com/understudy/understudy/internal/core/stateroom"
	"github.com/understudy/understudy/internal/core/wire"
)

func (s *stage) spawn(p *Process, prefix string, count, size int) {
	s.t.Helper()
	data := Noise(size)
	for i := range count {
		s.must(p.Engine().Set(fmt.Sprint(prefix, i), data))
	}
}

func TestTheHeirHoldsTheWorld(t *testing.T) {
	s := newStage(t, 4, ms)
	s.peers[3].Quit() // Its seat is for the joiner.
	owner := s.peers[2]
	s.spawn(owner, "o", 100, 20_000)
	s.agree(10 * time.Second)
	for _, m := range s.Machines {
		m.UplinkKbps, m.Queue = 1000, time.Second
	}
	joiner := s.Add("joiner", ms).Join(Role{Priority: 1}, s.Machines[0])
	firstInLine := func() bool {
		return joiner.In() && joiner.Leading() && joiner.State().Timeline().Predicted().(*stateroom.Game).Seat(joiner.Session().Seat).Attending
	}
	if !s.RunUntil(5*time.Second, firstInLine) {
		t.Fatal("the joiner does not lead")
	}
	owner.Quit()
	s.Run(2 * time.Second)
	if s.news[joiner].Complete {
		t.Error("the joiner says that it has every object")
	}
	directory := joiner.State().Timeline().Predicted().(*stateroom.Game)
	if heir := directory.Find("o0").Seat; heir != s.peers[0].Session().Seat && heir != s.peers[1].Session().Seat {
		t.Errorf("seat %d has inherited, and the joiner's is %d", heir, joiner.Session().Seat)
	}
}

// blankSpawns stops an owner once its spawns are in the log, and before their bytes have left.
func (s *stage) blankSpawns(stop func(*Process)) (owner *Process) {
	owner = s.peers[2]
	s.spawn(owner, "o", 50, 10)
	s.Run(15 * ms)
	for directory := s.peers[0].State().Timeline().Predicted().(*stateroom.Game); owner.Member.Unconfirmed() == 0 && directory.Len() == 0; {
		s.Run(ms)
	}
	s.Cut(s.Machines[0], owner.Machine)
	s.Cut(s.Machines[1], owner.Machine)
	s.Run(200 * ms)
	s.hung = owner
	stop(owner)
	s.Heal()
	s.Run(5 * time.Second)
	if s.news[s.peers[0]].Complete {
		s.t.Fatal("the heir says that it has every object")
	}
	s.Run(25 * time.Second)
	if !s.news[s.peers[0]].Complete || !s.news[s.peers[1]].Complete {
		s.t.Fatal("the room waits for bytes that nobody present has")
	}
	return owner
}

func TestAnObjectIsKeptWhileItsOwnerLives(t *testing.T) {
	s := newStage(t, 3, ms)
	owner := s.blankSpawns((*Process).Pause)
	owner.Resume()
	s.hung = nil
	s.agree(5 * time.Second)
	if got := len(s.peers[1].Engine().World); got != 50 {
		t.Errorf("%d objects are left", got)
	}
}

func TestAnObjectWhoseBytesDiedIsRemovedInTheEnd(t *testing.T) {
	s := newStage(t, 3, ms)
	s.blankSpawns((*Process).Crash)
	s.agree(80 * time.Second)
	if got := s.peers[0].State().Timeline().Predicted().(*stateroom.Game).Len(); got != 0 {
		t.Errorf("%d entries are left", got)
	}
}

func TestTwoSeatsTogetherCannotPassTheLimits(t *testing.T) {
	t.Parallel()
	const most = objects.MaxWorldBytes / objects.MaxObjectBytes
	for name, c := range map[string]struct {
		count, first, size, left int
		limit                    string
	}{
		"spawns": {most * 2 / 3, objects.MaxObjectBytes, objects.MaxObjectBytes, most, fmt.Sprint(objects.MaxWorldBytes)},
		"growth": {most * 2 / 3, 0, objects.MaxObjectBytes, most * 2 / 3 * 2, fmt.Sprint(objects.MaxWorldBytes)},
		"count":  {stateroom.MaxObjects * 2 / 3, 0, 0, stateroom.MaxObjects, fmt.Sprint(stateroom.MaxObjects)},
	} {
		s := newStage(t, 2, ms)
		for _, size := range []int{c.first, c.size}[:min(c.size-c.first+1, 2)] {
			s.spawn(s.peers[0], "a", c.count, size)
			s.spawn(s.peers[1], "b", c.count, size)
			s.Run(time.Second)
		}
		s.RunUntil(time.Minute, func() bool { s.Run(time.Second); return s.ObjectsDiffer() == "" })
		s.agree(0)
		bytes := 0
		for _, o := range s.peers[0].Engine().World {
			bytes += len(o.Data)
		}
		told := slices.ContainsFunc(append(s.peers[0].Events, s.peers[1].Events...), func(e member.Event) bool { return strings.Contains(e.Message, c.limit) })
		if left := len(s.peers[0].Engine().World); !told || left != c.left || bytes > objects.MaxWorldBytes {
			t.Errorf("%s: %d objects of %d bytes, and told: %v", name, left, bytes, told)
		}
	}
}

func TestTheOtherOfTwoSoonOwnsTheHostsObjects(t *testing.T) {
	for _, returnsAfter := range []time.Duration{0, time.Second, 8 * time.Second} {
		s := newStage(t, 2, 10*ms)
		host, other := s.Coordinator(), s.Backup()
		s.spawn(host, "host", 50, 20)
		s.spawn(other, "other", 5, 20)
		s.agree(time.Second)
		s.Partition(host.Machine)
		if !s.RunUntil(500*ms, func() bool { return len(s.news[other].Gained) == 50 }) {
			t.Fatalf("it has gained %d objects", len(s.news[other].Gained))
		}
		if returnsAfter == 0 {
			host.Crash()
		}
		for _, p := range s.Running() {
			s.must(p.Engine().Set("host0", []byte(p.Machine.Name)))
		}
		s.Run(returnsAfter)
		s.Heal()
		s.agree(5 * time.Second)
		if !s.Settled() || len(other.Engine().World) != 55 {
			t.Errorf("after %v apart: settled %v, with %d objects", returnsAfter, s.Settled(), len(other.Engine().World))
		}
	}
}

func TestAnHeirSendsNothingThatIsUnchanged(t *testing.T) {
	const count, size = 100, 20_000
	for victim := range 3 {
		s := newStage(t, 4, 10*ms)
		s.spawn(s.peers[victim], "o", count, size)
		s.agree(20 * time.Second)
		var sent int
		s.OnSend = func(_, _ *Machine, packet []byte) {
			if wire.Kind(packet[0]) == wire.KindObjects {
				sent += len(packet)
			}
		}
		s.peers[victim].Crash()
		if s.agree(5 * time.Second); sent >= size {
			t.Errorf("after peer %d died, the others sent %d bytes of objects", victim, sent)
		}
	}
}

// The owner's last change reaches only one peer, so the heir names a state which that one no longer has.
func TestPeersThatDifferFromTheHeirAreSentItsState(t *testing.T) {
	s := newStage(t, 5, ms)
	owner, heir, ahead := s.Coordinator(), s.Backup(), s.peers[4]
	s.spawn(owner, "o", 3, 500)
	s.agree(2 * time.Second)
	for _, p := range s.peers[:4] {
		s.Cut(owner.Machine, p.Machine)
		s.Cut(ahead.Machine, p.Machine)
	}
	s.must(owner.Engine().Set("o1", make([]byte, 500)))
	s.Run(10 * ms)
	if bytes.Equal(ahead.Engine().World["o1"].Data, heir.Engine().World["o1"].Data) {
		t.Fatal("they do not differ")
	}
	owner.Crash()
	if !s.RunUntil(time.Second, func() bool { return len(s.news[heir].Gained) == 3 }) {
		t.Fatal("there is no heir")
	}
	s.Heal()
	s.agree(5 * time.Second)
}

func TestANewHubSendsWhatAPeerTurnsOutToLack(t *testing.T) {
	s := newStage(t, 5, ms)
	hubs, owner, behind := []*Process{s.Coordinator(), s.Backup()}, s.peers[3], s.peers[4]
	s.spawn(owner, "o", 3, 500)
	s.agree(2 * time.Second)
	s.Partition(behind.Machine)
	s.must(owner.Engine().Set("o1", make([]byte, 500)))
	s.Run(700 * ms)
	for _, hub := range hubs {
		hub.Crash()
	}
	s.Heal()
	s.agree(5 * time.Second)
}

// In these, an object is granted anew while its last state is on its way in pieces.
func TestSeedsThatOnceLeftAnObjectBehind(t *testing.T) {
	for _, seed := range []uint64{13640, 13880, 26700} {
		verify(t, Soak(seed))
	}
}
