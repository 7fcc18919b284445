package room

import (
	"fmt"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/rollback"
	"github.com/understudy/understudy/internal/core/wire"
)

// madeInStall reports whether a move of a real-time game answers play that has
// since been made idle. It would mean something else now.
func (s *Play) madeInStall(lag uint32) bool {
	madeAt := s.Tick - min(s.Tick, ticks(time.Duration(lag)*time.Millisecond))
	return s.idleAt != 0 && madeAt <= s.idleAt && s.Match.Running() && s.gameType.RealTime
}

// Move returns what the game would get for an input in some tick, if it is a move
// that counts. Prediction uses it too.
func (s *Play) Move(in wire.Input, tick wire.Tick) (games.Input, bool) {
	m := s.byMember[in.Member]
	if m == nil {
		return games.Input{}, false
	}
	id, p := m.split(in.Data)
	x := s.Session(id)
	if x == nil || p.Op < games.FirstOpcode || !s.Carries(m.ID, x) || s.moveProblem(x, p) != "" {
		return games.Input{}, false
	}
	return s.gameInput(x, p, in, tick), true
}

func (s *Play) gameInput(x *Session, p games.Packet, in wire.Input, tick wire.Tick) games.Input {
	move := games.Input{Packet: p, Seat: x.Seat}
	rate := s.timeline.Rate()
	if rate > rollback.OneStepATick && !s.Match.Paused {
		move.Step = stepIn(tick, in.Data)
	}
	// The log dates an input from its tick, and a game from its step.
	move.Lag = min(int(in.Lag)+move.Step*1000/int(rate), s.maxLag(x))
	return move
}

func (s *Play) maxLag(x *Session) int {
	if m := s.byMember[x.Carrier]; m != nil && m.MaxLag != 0 {
		return m.MaxLag
	}
	return games.DefaultMaxLag
}

func (s *Play) moveProblem(x *Session, p games.Packet) string {
	reserved := !s.Match.Over && slices.ContainsFunc(s.gameType.Inputs, func(op games.Op) bool { return op.Code == p.Op && op.CoordinatorOnly })
	switch {
	case reserved && x.Carrier != s.Coordinator:
		return "an input was dropped: only the coordinator may send it"
	case s.Match.Over:
		return "a move was dropped: no match is under way; send READY to start one"
	case x.Seat < 0 && !reserved:
		return "a move was dropped: you have no seat; send SIT to queue for one"
	case len(p.Data) > games.MaxInputBytes:
		return fmt.Sprintf("a move was dropped: it is over %d bytes", games.MaxInputBytes)
	case len(s.Match.waiting) >= maxWaiting:
		return "a move was dropped: too many are waiting for the match to resume"
	}
	return ""
}

func (s *Play) takeMove(x *Session, p games.Packet, in wire.Input) string {
	problem := s.moveProblem(x, p)
	if problem == "" {
		s.tell(s.gameInput(x, p, in, s.Tick))
	}
	return problem
}
