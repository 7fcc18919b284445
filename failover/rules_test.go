package failover

import (
	"slices"
	"testing"
	"time"
)

// Each subtle rule has a test here that stages the one case in which it matters.
// internal/verify/lab/soak breaks each rule in turn, and expects its test to fail.

// A stage is nodes whose every step and message the test chooses. Time stands still.
type stage map[Member]*Node

func newStage(peers, voters Member) stage {
	at, roster := Checkpoint{Epoch: 1, FrameEpoch: 1, Coordinator: 1}, Roster{Strategy: Reelect}
	for m := Member(1); m <= peers; m++ {
		roster.Places = append(roster.Places, Place{Member: m, Voting: true})
		if m <= voters {
			at.Voters = append(at.Voters, m)
		}
	}
	s := stage{}
	for m := Member(1); m <= peers; m++ {
		s[m] = New(Config{Self: m}, at, roster, Now{})
		s[m].Done()
	}
	return s
}

// pass delivers what one node has to say to some others, and loses the rest.
func (s stage) pass(from Member, to ...Member) {
	for _, m := range s[from].work.Messages {
		if slices.Contains(to, m.To) {
			s[m.To].Receive(Now{}, from, slices.Clone(m.Data))
		}
	}
	s[from].Done()
}

// propose has a coordinator make a frame that reaches only some.
func (s stage) propose(leader, toggle Member, to ...Member) {
	s[leader].appendFrame(toggle, false)
	s[leader].broadcast(0, s[leader].log.last())
	s.pass(leader, to...)
}

func (s stage) acknowledge(leader Member, from ...Member) {
	for _, m := range from {
		s[m].fillReport()
		s[m].send(leader, &s[m].report)
		s.pass(m, leader)
	}
}

// elect has a candidate stand, and get the answers of only some.
func (s stage) elect(candidate Member, voters ...Member) {
	s[candidate].becomeCandidate()
	s.pass(candidate, voters...)
	for _, m := range voters {
		s.pass(m, candidate)
	}
}

// Raft, figure 3.7: member 3 could still win, with its later frame, and replace this one.
func TestAnOlderEpochsFrameIsNotConfirmedByCounting(t *testing.T) {
	s := newStage(3, 3)
	s.propose(1, 0)
	s.elect(3, 2)
	s[3].Done()
	s.propose(3, 0)
	s[1].enter(2)
	s.elect(1, 2)
	s.pass(1, 2)
	s.acknowledge(1, 2)
	if s[1].role != leading || s[1].remotes[2].held != 1 {
		t.Fatal("member 1 should lead, and know that member 2 holds its old frame")
	}
	if s[1].log.confirmed != 0 {
		t.Error("the frame of epoch 1 was confirmed in epoch 3, with no frame of that epoch")
	}
}

// Two changes from two epochs, each of one voter, can give majorities that do not meet.
func TestVotersDoNotChangeBeforeAnEpochIsConfirmed(t *testing.T) {
	s := newStage(5, 4)
	s.propose(1, 5)
	s.elect(2, 3, 4)
	s.pass(2, 3, 4)
	if s[2].role != leading || s[2].mayToggle(1) {
		t.Fatal("member 2 should lead, and not yet be free to drop member 1")
	}
	s.propose(2, 0, 3, 4)
	s.acknowledge(2, 3, 4)
	if !s[2].mayToggle(1) {
		t.Error("it should be free to once its first frame is confirmed")
	}
}

func TestACandidateNeedsTheVotersOfTheBestLog(t *testing.T) {
	s := newStage(4, 3)
	s.propose(1, 4, 2, 4)
	s.elect(3, 2)
	if s[3].role == leading {
		t.Fatal("it won with two votes, though the log that it adopts has four voters")
	}
	s[3].requestVotes(Control)
	s.pass(3, 4)
	s.pass(4, 3)
	if s[3].role != leading || len(s[3].log.voters) != 4 {
		t.Errorf("with three votes its role is %d, and its voters %v", s[3].role, s[3].log.voters)
	}
}

func TestALaterEpochsLogBeatsALongerOne(t *testing.T) {
	s := newStage(3, 3)
	s.propose(1, 0)
	s.propose(1, 0)
	s.elect(3, 2)
	s.propose(3, 0, 2)
	s.acknowledge(3, 2)
	s[1].enter(2)
	s.elect(1, 2)
	if s[3].log.confirmed != 1 || s[1].role != leading {
		t.Fatal("member 3 should have confirmed its frame, and member 1 should lead now")
	}
	if epoch := s[1].log.epochAt(1); epoch != 2 {
		t.Errorf("the confirmed frame of epoch 2 has given way to one of epoch %d", epoch)
	}
}

func TestAMemberVotesOnceInAnEpoch(t *testing.T) {
	s := newStage(3, 3)
	s.elect(2, 1)
	s[2].Done()
	s.elect(3, 1)
	if s[2].role != leading || s[3].role == leading {
		t.Errorf("in epoch 2 the roles are %d and %d", s[2].role, s[3].role)
	}
}

// The coordinator has counted these frames, so they may be confirmed without the member's knowing.
func TestASnapshotKeepsAcknowledgedFrames(t *testing.T) {
	s := newStage(3, 3)
	s.propose(1, 0, 2, 3)
	s.acknowledge(1, 2)
	s[1].applyAll()
	older := s[1].Checkpoint()
	s.propose(1, 0, 2)
	s.acknowledge(1, 2)
	s[2].Restore(older, Roster{Places: []Place{{Member: 1}, {Member: 2}, {Member: 3}}}, Now{})
	s.elect(3, 2)
	if s[1].log.confirmed != 2 || s[3].role != leading || s[3].log.last() != 2 {
		t.Errorf("tick %d is confirmed, and the next coordinator's log ends at %d", s[1].log.confirmed, s[3].log.last())
	}
}

// Were the wait always the same, a room that needs longer to catch up would hold elections for ever.
func TestEachFruitlessElectionEarnsTheNextMoreTime(t *testing.T) {
	patience := func(epoch Epoch, deaf bool) time.Duration {
		n, now := newStage(3, 3)[2], Now{}
		for ; !n.flagging && now.Ran < time.Minute; now.Ran += tick {
			n.Receive(now, 3, encode(&frames{epoch: epoch, deaf: deaf, run: []Frame{{Tick: 1, Epoch: epoch, Leader: 3}}}))
			n.Advance(now)
		}
		return now.Ran
	}
	first, second, tenth, deaf := patience(2, false), patience(3, false), patience(11, false), patience(3, true)
	if first < 10*tick || second < first*3/2 || tenth > 3*time.Second || deaf > 5*tick {
		t.Errorf("it flags after %v, %v and %v, and after %v if it is not heard", first, second, tenth, deaf)
	}
}

func TestTwoCandidatesDoNotSplitTheVote(t *testing.T) {
	s := newStage(3, 3)
	s[2].becomeCandidate()
	s[3].becomeCandidate()
	s.pass(3)
	s.pass(2, 3)
	s.pass(3, 2)
	if s[2].role != leading || s[3].role == leading || s[2].epoch != 2 {
		t.Errorf("in epoch %d, member 2 follows %d and member 3 follows %d", s[2].epoch, s[2].coordinator, s[3].coordinator)
	}
}

func TestAnEchoStandsOnlyForTheInputsThatWereShown(t *testing.T) {
	s := newStage(3, 3)
	shown := Frame{Tick: 1, Epoch: 1, Inputs: []Input{{Member: 3, Data: []byte("what the backup sent")}}}
	other := Frame{Tick: 1, Epoch: 1, Inputs: []Input{{Member: 3, Data: []byte("something else")}}}
	s[2].early.put(earlyFrame{Frame: shown})
	s[3].early.put(earlyFrame{Frame: other})
	for m := Member(2); m <= 3; m++ {
		s[m].Receive(Now{}, 1, encode(&frames{epoch: 1, run: []Frame{shown}, echoThrough: 1}))
	}
	if s[2].matched != 1 || !s[2].log.at(1).playsLike(&shown) || s[3].matched != 0 || s[3].gap() != 1 {
		t.Errorf("members 2 and 3 hold %d and %d", s[2].matched, s[3].matched)
	}
}
