package room

import (
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/rollback"
	"github.com/understudy/understudy/internal/core/secrets"
)

// maxOverruled is how many of a player's pauses others may end before it can pause no more.
const maxOverruled = 3

// tell queues an input for the game's next step. A pause keeps them, so that a
// key released meanwhile is not lost.
func (s *Play) tell(in games.Input) {
	if len(s.Match.waiting) < 2*maxWaiting {
		s.Match.waiting = append(s.Match.waiting, in)
	}
}

func (s *Play) tellDelay(x *Session) {
	if m := s.byMember[x.Carrier]; m != nil && m.MaxLag != 0 && x.Seat >= 0 && !s.Match.Over {
		s.tell(games.Input{Packet: games.NewPacket(games.OpDelay, m.MaxLag, m.UsualLag), Seat: x.Seat})
	}
}

// Running reports whether the game advances on the next tick.
func (m *Match) Running() bool { return !m.Over && !m.Paused }

func (s *Play) step() {
	if s.Match.Over || s.Match.Paused && !slices.ContainsFunc(s.Match.waiting, isLeaving) {
		return
	}
	a := &s.applied
	a.Stepped = true
	s.tendDealer()
	a.GameInputs, s.Match.waiting = s.Match.waiting, a.GameInputs
	if s.Match.Paused {
		a.GameInputs, s.Match.waiting = holdMoves(a.GameInputs)
	}
	s.timeline.Confirm(a.GameInputs, &a.Output)
	s.gameHash = s.timeline.Hash()
	s.Match.Ticks++
	for _, message := range a.Output.Messages {
		delivery := Delivery{Message: message}
		if i := slices.IndexFunc(s.Sessions, func(x *Session) bool { return x.Seat == message.Seat }); i >= 0 && message.Seat >= 0 {
			delivery.Session = s.Sessions[i].ID
		}
		a.Messages = append(a.Messages, delivery)
	}
	if err := s.timeline.Err(); err != nil {
		a.Output.Result = nil
		s.finish(fmt.Sprintf("%s was stopped: %v", s.Match.Game.Name, err))
	} else if a.Output.Result != nil {
		s.finish(s.score(a.Output.Result))
	} else if s.Tick%chorePeriod == 0 && s.Seated() == 0 && !s.DropIn {
		s.finish("everyone left")
	} else {
		s.awaitSeeds()
	}
}

func isLeaving(in games.Input) bool { return in.Op == games.OpLeft }

// holdMoves is for the one step that a paused game takes to hear that a player has
// left, which may end it. The moves of those who stay go on waiting.
func holdMoves(inputs []games.Input) (told, held []games.Input) {
	for i, in := range inputs {
		leaves := slices.ContainsFunc(inputs[i:], func(later games.Input) bool { return isLeaving(later) && later.Seat == in.Seat })
		if in.Op < games.FirstOpcode || leaves {
			told = append(told, in)
		} else {
			held = append(held, in)
		}
	}
	return told, held
}

func (s *Play) finish(outcome string) {
	m := &s.Match
	placings := m.Placings(s.applied.Output.Result)
	cut := s.cutDecided(placings)
	if cut {
		s.Unrate(decidedByCut)
	}
	m.unrated, m.Stopped = s.Unrated(), s.applied.Output.Result == nil
	wasOver := m.Over
	m.Over, m.Paused, m.EndedAt, m.waiting = true, false, s.Tick, nil
	m.Outcome = plain.Cut(plain.Text(outcome), MaxChatBytes)
	s.notice("%s", m.Outcome)
	if !wasOver {
		s.keepRecord(placings, cut)
	}
	if !wasOver && !m.Stopped {
		s.takeTurns(placings)
	}
	s.applied.Ended, s.unsorted = true, true
}

// stopUnsound ends a match whose game gives each peer another state. The game is
// forgotten, so that the peers agree again.
func (s *Play) stopUnsound(match int) {
	if match != s.Match.Number || s.Unsound {
		return
	}
	s.finish(s.Game.Name + " is not deterministic, so it was stopped; its author can find the cause with understudy check")
	s.Unsound, s.timeline, s.gameHash = true, nil, 0
}

// stopRepeat ends a resumed match that some member knows to have ended before.
func (s *Play) stopRepeat(match uint64, outcome string) {
	if m := &s.Match; m.Resumed && !m.Over && m.ID == match {
		s.finish("this match had already ended: " + outcome)
	}
}

// MayPause reports whether a session has a say in pauses.
func (s *Play) MayPause(x *Session) bool { return x.Seat >= 0 || s.Runs(x) && !s.Pooled }

func (s *Play) pause(x *Session, paused bool) string {
	switch {
	case !s.MayPause(x):
		return "only the room's owner, or a player with a seat, can pause or resume"
	case s.Match.Over:
		return "no match is under way"
	case paused == s.Match.Paused:
	case paused && x.overruled >= maxOverruled:
		return fmt.Sprintf("you cannot pause this match again: others have ended %d of your pauses", maxOverruled)
	case paused:
		s.Match.pausedBy = x.ID
		s.notice("%s paused the match", x.Name)
	default:
		if pauser := s.Session(s.Match.pausedBy); pauser != nil && pauser != x {
			pauser.overruled++
		}
		s.notice("%s resumed the match", x.Name)
	}
	s.Match.Paused = paused
	return ""
}

// Held counts a seat's moves that a pause is holding back.
func (m *Match) Held(seat int) int {
	return count(m.waiting, func(in games.Input) bool { return m.Paused && in.Seat == seat && in.Op >= games.FirstOpcode })
}

func (s *Play) stop(x *Session) string {
	problem := s.EndProblem(x)
	if problem == "" {
		s.finishAfterSeeds(x.Name + " ended the match")
	}
	return problem
}

func (s *Play) startIfReady() error {
	due := s.Match.Over && s.shouldStart()
	s.starting = false
	if !due {
		return nil
	}
	gameType, err := s.Type()
	if err != nil {
		return err
	}
	s.evenTeams()
	match := Match{
		Number: s.Match.Number + 1, Game: s.Game, Entrants: make([]Entrant, s.Seats),
		Setup: games.Setup{Players: make([]string, s.Seats), Options: s.Options, Seed: s.Seed + uint64(s.Played), Match: s.Played},
	}
	for _, x := range s.Sessions {
		x.Ready, x.overruled = false, 0
		if x.Seat >= 0 {
			match.Entrants[x.Seat], match.Setup.Players[x.Seat] = x.entrant(), x.Name
		}
	}
	s.changed = true
	game, err := newGame(gameType, match.Setup)
	if err != nil {
		s.Match.Number, s.Match.EndedAt = match.Number, s.Tick
		s.notice("the match cannot start: %v", err)
		return nil
	}
	s.begin(match, game)
	if s.missesAnEntrant() {
		s.Unrate("it began in a fork, with a player missing")
	}
	s.applied.Started = true
	return nil
}

// newGame checks a setup that came from another machine, and starts it.
func newGame(gameType *games.Type, setup games.Setup) (games.Game, error) {
	resolved, err := gameType.Resolve(setup.Options)
	if err != nil {
		return nil, err
	}
	if seats := len(setup.Players); seats < gameType.MinSeats || seats > gameType.MaxSeats {
		return nil, fmt.Errorf("%s cannot have %d seats", gameType.Name, seats)
	}
	setup.Options, setup.Players = resolved, slices.Clone(setup.Players)
	return secrets.New(gameType, setup)
}

func (s *Play) begin(match Match, game games.Game) {
	match.ID = xxhash.Sum64(fmt.Appendf(nil, "%d %d %d", s.ID, s.Branch, match.Number))
	match.teams, s.BotHost = len(s.Teams), 0
	s.Match, s.timeline = match, rollback.New(game, rollback.RateOf(s.gameType), match.Ticks)
	s.gameHash = s.timeline.Hash()
	s.Played, s.Scoreboard.Podium = s.Played+1, false
	for _, x := range s.Sessions {
		s.tellIdentity(x)
		s.tellDelay(x)
		if x.Seat >= 0 {
			s.Match.Entrants[x.Seat].started = !x.Away || x.notBack()
		}
		if x.Seat >= 0 && x.Away {
			s.tell(games.Input{Packet: games.Packet{Op: games.OpAway}, Seat: x.Seat})
		}
	}
}
