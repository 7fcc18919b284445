package member

import (
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/rollback"
	"github.com/understudy/understudy/internal/core/wire"
)

const (
	// MaxPrediction is how many ticks a screen may run past the confirmed state
	// on its own. While spare frames come, it goes on beyond them.
	MaxPrediction = 30
	pastSpares    = 20
	// DirectRoom is the most members of a room in which inputs go straight to everyone.
	DirectRoom = 8
	// foresight is how many ticks another player's input may be early, or late, and still be shown.
	foresight = 6
)

// predictor is done only when someone looks, so a member with no screen and no
// bot never pays for it.
type predictor struct {
	*Member
	// shown is what the timeline has been given since the confirmed state of shownBase.
	shown     []plannedTick
	shownBase wire.Tick

	// These are scratch space for plan.
	ticks []plannedTick
	moves []games.Input
	next  map[wire.Member]uint32 // for members with inputs in the plan, the first that it lacks
}

// A plannedTick is one to predict. Its moves end at an index of prediction.moves.
type plannedTick struct {
	tick   wire.Tick
	end    int
	digest uint64
}

// Predicted returns the game as this member's screen should show it: the
// confirmed state, then the frames that have arrived, then the inputs that are
// in none yet, up to the step in which an input made now takes effect. It returns
// nil if there has been no match. The game is for reading, until the next call.
func (p *Member) Predicted() (games.Game, wire.Tick) {
	if p.state == nil || p.state.Timeline() == nil {
		return nil, 0
	}
	log := p.node.Status()
	target, steps := min(max(log.Horizon, log.Newest+1), p.predictor.furthest()), rollback.MaxSteps
	if p.state.Match.Running() {
		steps, _ = p.sender.stepsShown(target)
	}
	return p.predictor.predictTo(target, steps)
}

// furthest returns the last tick that may be predicted.
func (p *predictor) furthest() wire.Tick {
	return max(p.state.Tick+MaxPrediction, min(p.node.Status().Newest, p.state.Tick+failover.MaxSpares)+pastSpares)
}

// predictTo stops after so many of the target's steps. It rolls back only if a
// tick that was already predicted has other moves now.
func (p *predictor) predictTo(target wire.Tick, steps int) (games.Game, wire.Tick) {
	timeline, base := p.state.Timeline(), p.state.Tick
	if !p.state.Match.Running() || p.suspended {
		return timeline.Confirmed(), base
	}
	target = min(target, p.furthest())
	p.plan(target)
	done, partial := timeline.Ahead()
	begun, last := done+min(partial, 1), len(p.ticks)-1
	sameMoves := base == p.shownBase && begun <= min(len(p.shown), len(p.ticks)) && slices.Equal(p.shown[:begun], p.ticks[:begun])
	wanted := min(timeline.Rate().Before(p.state.Match.Ticks+last)+int64(steps), timeline.Rate().Before(p.state.Match.Ticks+last+1))
	if !sameMoves || timeline.Steps() > wanted {
		timeline.Confirmed()
		done = 0
	}
	for i := done; i < len(p.ticks); i++ {
		start := 0
		if i > 0 {
			start = p.ticks[i-1].end
		}
		if moves := p.moves[start:p.ticks[i].end]; i < last {
			timeline.Predict(moves)
		} else {
			timeline.PredictSteps(moves, steps)
		}
	}
	p.shown, p.ticks, p.shownBase = p.ticks, p.shown, base
	return timeline.Predicted(), target
}

// plan lists the moves of each tick up to the target.
func (p *predictor) plan(target wire.Tick) {
	p.ticks, p.moves = p.ticks[:0], p.moves[:0]
	clear(p.next)
	log := p.node.Status()
	for t := p.state.Tick + 1; t <= target; t++ {
		f := p.node.Frame(t)
		if f != nil && f.Idle {
			p.skipMoves(f.Inputs)
			continue
		}
		p.ticks = append(p.ticks, plannedTick{tick: t, end: len(p.moves)})
		if f != nil {
			p.addMoves(f.Inputs, 0, 0)
		} else if t > log.Newest {
			p.addMoves(log.Pending, 0, t)
			p.addForeseen(t, target)
		}
	}
}

// addForeseen adds the inputs that other players have sent ahead of their frames.
// One that the frames have long passed over was false, or its sender has died.
func (p *predictor) addForeseen(t, target wire.Tick) {
	// Where players take turns, a quick answer to such a move could be logged before it, and be refused.
	if gameType, _ := p.state.Type(); len(p.state.Members) > DirectRoom || !gameType.RealTime {
		return
	}
	latest := t
	if t == target {
		latest += foresight // Its sender is farther from the coordinator, and so further ahead.
	}
	for _, m := range p.state.Members {
		if m.ID != p.self {
			p.addMoves(p.node.Member(m.ID).Inputs, t-min(t, foresight), latest)
		}
	}
}

// addMoves adds to the last tick the inputs that ask for a tick in a range. It
// takes each once: a backup's frame may repeat what the coordinator put in an earlier one.
func (p *predictor) addMoves(inputs []wire.Input, earliest, latest wire.Tick) {
	last := &p.ticks[len(p.ticks)-1]
	for _, in := range inputs {
		if in.Tick < earliest || in.Tick > latest || !p.takeOnce(in) {
			continue
		}
		if move, ok := p.state.Move(in, last.tick); ok {
			p.moves = append(p.moves, move)
			last.end = len(p.moves)
			last.digest = last.digest*31 + xxhash.Sum64(in.Data) ^ uint64(in.Member)<<32 ^ uint64(in.Lag)
		}
	}
}

func (p *predictor) skipMoves(inputs []wire.Input) {
	for _, in := range inputs {
		p.takeOnce(in)
	}
}

func (p *predictor) takeOnce(in wire.Input) bool {
	if in.Seq < max(p.next[in.Member], p.node.Member(in.Member).NextInput) {
		return false
	}
	if p.next == nil {
		p.next = map[wire.Member]uint32{}
	}
	p.next[in.Member] = in.Seq + 1
	return true
}
