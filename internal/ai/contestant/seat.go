package contestant

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/node"
)

const (
	// rematchTicks is how long a result stays up before the program is ready again.
	rematchTicks = 75
	// clockMargin is kept back from a room's clock, besides the network's delay.
	clockMargin = 200 * time.Millisecond
)

// seat plays a room's own seat with a program.
type seat struct {
	room    *node.Room
	spec    Spec
	log     io.Writer
	player  Player
	match   uint64 // that the program is in, or has lost by a fault
	failed  bool
	signals games.Signals // of that match's game
	spaces  *games.Spaces // likewise, if it has any
}

// situation is what the seat sees after a tick.
type situation struct {
	Seating
	Request
	game    *games.Type
	match   uint64 // 0 if it has no part in one now
	unready bool
	delay   time.Duration
}

// Play has a program play a room's own seat until the room or ctx ends. A
// program that fails gives up that match, and is started again for the next.
func Play(ctx context.Context, r *node.Room, spec Spec, log io.Writer) {
	s := &seat{room: r, spec: spec, log: log}
	defer func() { s.stop(nil) }()
	events := r.Subscribe(node.KindConfirmed | node.KindGame | node.KindReset)
	defer events.Close()
	var seen uint32
	for {
		event, err := events.Next(ctx)
		if err != nil {
			return
		}
		switch e := event.(type) {
		case node.Message:
			if s.player != nil && e.Op == s.signals.Refusal {
				s.fail(illegalMove(&games.Op{Name: e.Name, Fields: e.Fields}, e.Data))
			}
		case node.Reset:
			seen = 0
		case node.Confirmed:
			if e.Tick > seen { // Those of its thinking time are stale.
				s.turn(ctx)
				seen = r.Summary().Tick
			}
		}
	}
}

func (s *seat) look() situation {
	seen := s.room.Situation(s.spaces)
	now := situation{game: seen.Game, match: uint64(seen.Match), unready: seen.UnreadyFor >= rematchTicks, delay: seen.Delay}
	if seen.Game != nil {
		now.Tick, now.Observation = seen.Ticks, seen.Observation
		now.Seating = Seating{Game: seen.Game.Name, Options: seen.Setup.Options, Seat: seen.Seat, Seats: seen.Seats, Seed: seen.Setup.Seed}
	}
	if now.match == s.match { // The spaces are that match's.
		now.Percept = seen.Percept
	}
	return now
}

func (s *seat) turn(ctx context.Context) {
	now := s.look()
	if now.match != s.match {
		s.stop(now.Observation)
		s.match, s.failed, s.spaces = now.match, false, nil
	}
	if now.unready {
		_ = s.room.Ready() // Tried again on the next tick.
	}
	if now.match == 0 || s.failed {
		return
	}
	if s.player == nil {
		var err error
		s.signals = now.game.Declared()
		if s.spec.Perceives(now.game) {
			s.spaces = new(now.game.Spaces(now.Options, now.Seats))
		}
		if s.player, _, err = Start(ctx, s.spec, now.game, now.Seating, s.log); err != nil {
			s.fail(err)
		}
		return // Time has passed, so it looks again.
	}
	if now.Observation == nil || !ToMove(now.game, now.Observation) {
		return
	}
	now.Turn = s.spec.Turn
	var turnLeft time.Duration
	if turnLeft, now.Left = clocks(now.game, now.Observation); turnLeft != 0 {
		now.Turn = min(now.Turn, max(turnLeft-now.delay-clockMargin, 0))
	}
	answer, err := s.player.Act(ctx, now.Request)
	if err != nil && ctx.Err() == nil {
		s.fail(err)
	}
	for _, input := range answer.Inputs {
		if err := s.room.Send(input); err != nil {
			break // It sees that nothing happened.
		}
	}
}

func (s *seat) fail(err error) {
	s.stop(nil)
	s.failed = true
	s.room.Warn("engine", fmt.Sprintf("%s gives up this match: %v", s.spec.Name, err))
	if s.signals.Resign != 0 && s.look().match != 0 {
		_ = s.room.Send(games.Packet{Op: s.signals.Resign}) // Otherwise its clock ends the match.
	}
	_ = s.room.Chat(plain.Cut("my program gave up: "+err.Error(), node.MaxChatBytes))
}

func (s *seat) stop(last []games.Packet) {
	if s.player != nil {
		s.player.Close(last)
		s.player = nil
	}
}
