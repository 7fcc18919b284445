package room

import (
	"fmt"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/codec"
	"github.com/understudy/understudy/internal/core/ratelimit"
	"github.com/understudy/understudy/internal/core/wire"
)

// chatCeiling holds back a member that ignores the sender's own, lower limit.
var chatCeiling = ratelimit.Rate{Every: 40 * time.Millisecond, Burst: 512}

// Applied is what one frame did. It is valid until the next Apply.
type Applied struct {
	// Accepted lists the sessions' inputs that took effect, in order.
	Accepted []Accepted
	Refused  []Refused
	Admitted []wire.Member
	// Knocked lists the devices that began to wait for the owner.
	Knocked []Knock
	// Seated lists sessions that took or regained a seat in a match under way.
	Seated []SessionID
	// Reordered: members, their rank, votes or groups have changed.
	Reordered bool
	// Started: a match began. It takes its first step on the next tick.
	Started bool
	// Stepped: the game advanced on GameInputs, and made Output.
	Stepped    bool
	GameInputs []games.Input
	Output     games.Output
	// Ended: the match is over, with Output.Result unless it was stopped.
	Ended bool
	// Messages is Output.Messages by session, as the seats stood at the time.
	Messages []Delivery
}

// Accepted is an input that took effect.
type Accepted struct {
	Key     string // of the member that sent it
	Session SessionID
	Seat    int
	games.Packet
}

// Refused is an input that had no effect, and why.
type Refused struct {
	Member        wire.Member
	Session       SessionID
	Code, Message string
	Input         []byte
}

// An Error is a refusal with a code that programs can test.
type Error struct {
	Code, Message string
}

func (e *Error) Error() string { return e.Message }

// A Delivery is a game's packet for a session, or with Session 0 for those
// whom Seat describes: games.Everyone or games.Watcher.
type Delivery struct {
	Session SessionID
	games.Message
}

// Apply advances the room by a confirmed frame. It fails only if the frame
// needs a game that this machine lacks, after which the state is unusable.
func (s *State) Apply(f *wire.Frame) (*Applied, error) {
	a := &s.applied
	*a = Applied{
		Accepted: a.Accepted[:0], Refused: a.Refused[:0], Admitted: a.Admitted[:0], Seated: a.Seated[:0],
		GameInputs: a.GameInputs[:0], Messages: a.Messages[:0], Output: games.Output{Messages: a.Output.Messages[:0]},
	}
	s.Tick = f.Tick
	runner := s.Runner
	if f.Idle {
		s.idleAt = f.Tick
	}
	if f.Leader != 0 && f.Epoch != s.Epoch {
		s.takeOver(f.Leader, f.Epoch)
	}
	if f.Toggle != 0 {
		s.toggleVoter(f.Toggle)
	}
	if s.chosen != nil {
		s.adopt(*s.chosen)
	}
	for _, in := range f.Inputs {
		if m := s.byMember[in.Member]; m != nil {
			s.take(m, in)
		}
	}
	if !f.Idle {
		s.step()
	}
	if s.Tick%chorePeriod == 0 {
		s.noteCuts()
		s.expire()
		s.reviewMeasures()
		s.unsorted = s.unsorted || s.seatIsWanted()
	}
	if s.unsorted {
		s.arrange()
	}
	if s.Runner != runner {
		s.tellIdentity(s.Session(runner))
		s.tellIdentity(s.Session(s.Runner))
	}
	return a, s.startIfReady()
}

// chorePeriod is the ticks between checks of what changes with time alone.
const chorePeriod = 5

func (s *State) take(m *Member, in wire.Input) {
	id, p := m.split(in.Data)
	if id == 0 {
		s.takeFromMember(m, p)
		return
	}
	x := s.Session(id)
	refuse := func(code, message string) {
		s.applied.Refused = append(s.applied.Refused, Refused{m.ID, id, code, message, in.Data})
		m.Refusals, s.changed = m.Refusals+1, true
	}
	if x == nil || !s.Carries(m.ID, x) {
		refuse("lost_seat", "an input was dropped: its seat is not this peer's")
		return
	}
	if p.Op >= games.FirstOpcode && s.madeInStall(in.Lag) {
		refuse("stale", "a move was dropped: it was made while the room stood still")
		return
	}
	seat := x.Seat
	var problem string
	if p.Op >= games.FirstOpcode {
		problem = s.takeMove(x, p, in)
	} else {
		problem = s.takeCommand(x, p)
	}
	if problem != "" {
		refuse("refused", problem)
		return
	}
	s.applied.Accepted = append(s.applied.Accepted, Accepted{m.Key, id, seat, p})
}

// takeCommand returns why the command is refused, or "".
func (s *State) takeCommand(x *Session, p games.Packet) string {
	r := games.Reader{Data: p.Data}
	s.changed = true
	switch p.Op {
	case OpChat:
		text := r.Text(MaxChatBytes)
		if r.End() != nil || !x.chat.Take(s.Tick.Due(), chatCeiling) {
			return "a chat line was dropped: it is too long, or one of too many"
		}
		s.say(x.Name, text)
		return ""
	case OpNewDeal, OpVouch:
		return s.takeVote(x, p.Op, &r)
	case OpPlan:
		plan := getPlan(&r)
		if r.End() != nil {
			return "the change of game is malformed"
		}
		return s.replan(x, plan)
	case OpShowScreen:
		on := r.Bool()
		if r.End() != nil {
			return "the command is malformed"
		}
		s.showScreen(x, on)
		return ""
	case OpScoreboard:
		action := r.IntIn(ShowTable, ResetScores)
		if r.End() != nil {
			return "the command is malformed"
		}
		return s.changeScoreboard(x, action)
	case OpRemove, OpReadmit, OpLetIn, OpTurnAway, OpPassLead:
		target := SessionID(r.Int())
		if r.End() != nil {
			return "the player's number is malformed"
		}
		switch p.Op {
		case OpRemove:
			return s.remove(x, s.Session(target))
		case OpPassLead:
			return s.passLead(x, s.Session(target))
		case OpReadmit:
			return s.readmit(x, target)
		}
		return s.answerKnock(x, target, p.Op == OpLetIn)
	}
	if r.End() != nil {
		return "the command takes no data"
	}
	switch p.Op {
	case OpReady:
		return s.ready(x)
	case OpStart:
		return s.start(x)
	case OpPause, OpResume:
		return s.pause(x, p.Op == OpPause)
	case OpSit:
		s.sit(x)
		return ""
	case OpStand:
		s.stand(x)
		return ""
	case OpEnd:
		return s.stop(x)
	}
	return fmt.Sprintf("opcode %#x is not one that players may send", uint16(p.Op))
}

// takeFromMember ignores what is malformed: only a faulty peer sends that.
func (s *State) takeFromMember(m *Member, p games.Packet) {
	r := games.Reader{Data: p.Data}
	s.changed = true
	switch p.Op {
	case opMeasures:
		if measures := getMeasures(&r); r.End() == nil {
			m.Measures, s.unsorted = measures, true
		}
	case opAddrs:
		if contact := wire.GetContact(&r); r.End() == nil {
			m.Addrs, s.applied.Reordered = contact.Addrs, true
		}
	case opLeave:
		s.depart(m, Quit)
	case opDealing:
		s.takeDealing(m, &r)
	case opUnsound:
		s.stopUnsound(r.Int())
	case opEndedBefore:
		if match, outcome := r.Uint64(), r.Text(MaxChatBytes); r.End() == nil {
			s.stopRepeat(match, outcome)
		}
	case opPageOpen:
		m.AwaitsPage = false
		s.endPageWait(s.Session(m.Session))
	case opResting:
		if resting := r.Bool(); r.End() == nil && m.MayFreeze() {
			m.Resting, s.unsorted = resting, true
		}
	case opPriority:
		if priority := r.Int(); r.End() == nil && s.Stewarded {
			m.Priority, s.unsorted = priority, true
		}
	case opGuestURL:
		if url := r.Text(wire.MaxAddr); r.End() == nil {
			m.GuestURL = url
		}
	case opGuest:
		if caller := getCaller(&r); r.End() == nil {
			s.hostGuest(m, caller)
		}
	case opGuestAway, opGuestLeave:
		s.dropGuest(m, r.Text(wire.MaxKey), p.Op == opGuestLeave)
	default:
		if m.ID == s.Coordinator {
			s.takeFromCoordinator(p.Op, &r)
		}
	}
}

func (s *State) takeFromCoordinator(op games.Opcode, r *games.Reader) {
	switch op {
	case opAdmit:
		a := wire.GetApplicant(r)
		known := slices.ContainsFunc(s.Members, func(m *Member) bool { return m.Key == a.Key && m.Nonce == a.Nonce })
		if r.End() == nil && !known && !s.Full(a.Key) && !s.Bars(a.Key) {
			s.applied.Admitted = append(s.applied.Admitted, s.admit(a).ID)
		}
	case opInvitation:
		if invitation := getKey(r); r.End() == nil && len(invitation) == InvitationSize && s.WantsInvitation() {
			s.Invitation = invitation
		}
	case opPresence:
		if m, presence := s.byMember[codec.Get[wire.Member](r)], Presence(r.Byte()); r.End() == nil && m != nil {
			s.notePresence(m, presence)
		}
	case opDelay:
		m, most := s.byMember[codec.Get[wire.Member](r)], r.IntIn(1, MaxSeatLag)
		if usual := r.IntIn(0, most); r.End() == nil && m != nil {
			m.MaxLag, m.UsualLag = most, usual
			for _, x := range s.Sessions {
				if x.Carrier == m.ID {
					s.tellDelay(x)
				}
			}
		}
	}
}
