package room

import (
	"fmt"
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/wire"
)

// Resume puts a saved match in a room that has just opened with its plan. Each
// entrant's seat is kept for its owner; the others wait in the queue.
func (s *State) Resume(setup games.Setup, entrants []Entrant, played int, saved []byte) error {
	gameType, err := s.Type()
	if err != nil {
		return err
	}
	if len(entrants) != s.Seats || len(setup.Players) != s.Seats {
		return fmt.Errorf("the saved match does not have %d seats", s.Seats)
	}
	game, err := loadGame(gameType, setup, saved)
	if err != nil {
		return err
	}
	wanted := s.Seating()
	s.Sessions = slices.DeleteFunc(s.Sessions, func(x *Session) bool { return x.Kind == HouseBot })
	for _, x := range s.Sessions {
		s.stand(x)
	}
	for seat, e := range entrants {
		if e.Name == "" {
			continue
		}
		x := s.SessionOf(e.Kind, e.Owner)
		if x == nil || e.Kind == HouseBot {
			x = s.addSession(e.Kind, e.Owner, e.Name)
			x.Away = e.Kind != HouseBot
		}
		x.Seat, entrants[seat].Name = seat, x.Name
	}
	s.Played = setup.Match
	s.begin(Match{Number: 1, Game: s.Game, Setup: setup, Ticks: played, Entrants: entrants, Resumed: true}, game)
	for _, x := range s.Sessions {
		if x.Seat >= 0 && !x.Away {
			s.tell(games.Input{Packet: games.Packet{Op: games.OpBack}, Seat: x.Seat})
		} else if slices.Contains(wanted, x) {
			s.enqueue(x)
		}
	}
	s.awaitPage()
	s.arrange()
	return nil
}

func loadGame(gameType *games.Type, setup games.Setup, saved []byte) (games.Game, error) {
	game, err := newGame(gameType, setup)
	if err != nil {
		return nil, err
	}
	if err := game.Load(&games.Reader{Data: saved}); err != nil {
		return nil, fmt.Errorf("loading %s: %w", gameType.Name, err)
	}
	return game, nil
}

// noteAway tells the game that a player has gone away, or is back.
func (s *Play) noteAway(x *Session) {
	if x.Seat < 0 || s.Match.Over {
		return
	}
	op := games.OpAway
	if !x.Away {
		op = games.OpBack
		s.noteReturn(x)
		s.applied.Seated = append(s.applied.Seated, x.ID)
	}
	s.tell(games.Input{Packet: games.Packet{Op: op}, Seat: x.Seat})
}

// EndProblem is for END.
func (s *Play) EndProblem(by *Session) string {
	switch {
	case s.Pooled:
		return "no player can end a match in a server's room; play it out, or give up your seat"
	case !s.mayManage(by):
		return "only the room's owner can end a match"
	case s.Match.Over:
		return "no match is under way"
	}
	return ""
}

// ChooseProblem is for a change of game.
func (s *Play) ChooseProblem(by *Session) string {
	switch {
	case !s.mayManage(by):
		return "only the room's owner can change the game"
	case !s.Match.Over && !s.onlyBotsPlay():
		return "the game can change only between matches; END stops this one"
	}
	return ""
}

// onlyBotsPlay reports a match that starts again by itself, and so would leave no time to change the game.
func (s *Play) onlyBotsPlay() bool {
	return !s.Pooled && !slices.ContainsFunc(s.Sessions, func(x *Session) bool { return x.Seat >= 0 && !x.Bot })
}

func (s *Play) replan(by *Session, plan Plan) string {
	if problem := s.ChooseProblem(by); problem != "" {
		return problem
	}
	if plan.Game.Regions != "" {
		return "a room cannot become a world of regions; host one"
	}
	if !s.Match.Over {
		s.finish(by.Name + " ended the match")
	}
	if s.chosen = &plan; !s.applied.Ended {
		s.adopt(plan)
	}
	s.notice("%s chose %s", by.Name, plan.Game.Name)
	return ""
}

// WouldGoOn reports whether unconfirmed inputs would bring in a new guest or,
// with only some members left, start a match.
func (s *Play) WouldGoOn(left []*Member, pending []wire.Input) bool {
	var readied []SessionID
	for _, in := range pending {
		m := s.byMember[in.Member]
		if m == nil {
			continue
		}
		id, p := m.split(in.Data)
		r := games.Reader{Data: p.Data}
		switch {
		case p.Op == OpStart, p.Op == opGuest && s.SessionOf(Guest, r.Text(wire.MaxKey)) == nil:
			return true
		case p.Op == OpReady:
			readied = append(readied, id)
		}
	}
	players := 0
	for _, x := range s.Sessions {
		if x.Seat < 0 || x.Away || x.Kind != HouseBot && !slices.Contains(left, s.byMember[x.Carrier]) {
			continue
		}
		if !x.willing() && !slices.Contains(readied, x.ID) {
			return false
		}
		players++
	}
	return len(readied) > 0 && players >= s.MinSeats
}
