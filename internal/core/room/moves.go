package room

import (
	"fmt"
	"math"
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
	if x.Seat < 0 && s.inputOf(p).Audience {
		move = games.FromAudience(int(x.ID&math.MaxInt32), p)
	}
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

// inputOf returns how the match under way declares a packet, if it does.
func (s *Play) inputOf(p games.Packet) games.Op {
	if !s.Match.Over {
		if i := slices.IndexFunc(s.gameType.Inputs, func(op games.Op) bool { return op.Code == p.Op }); i >= 0 {
			return s.gameType.Inputs[i]
		}
	}
	return games.Op{}
}

func (s *Play) moveProblem(x *Session, p games.Packet) string {
	op, limit := s.inputOf(p), games.MaxInputBytes
	if x.Seat < 0 && op.Audience {
		limit = games.MaxAudienceBytes
	}
	switch {
	case op.CoordinatorOnly && x.Carrier != s.Coordinator:
		return "an input was dropped: only the coordinator may send it"
	case op.OwnerOnly && x.ID != s.Owner:
		return "an input was dropped: only the room's owner may send it"
	case s.Match.Over:
		return "a move was dropped: no match is under way; send READY to start one"
	case x.Seat < 0 && !op.CoordinatorOnly && !op.OwnerOnly && !op.Audience:
		return "a move was dropped: you have no seat; send SIT to queue for one"
	case len(p.Data) > limit:
		return fmt.Sprintf("a move was dropped: it is over %d bytes", limit)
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
