package room

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/understudy/understudy/games"
)

func (s *State) addSession(kind SessionKind, owner, name string) *Session {
	s.nextSession++
	x := &Session{ID: s.nextSession, Kind: kind, Owner: owner, Name: name, Seat: games.Watcher, Bot: kind == HouseBot}
	s.Sessions, s.unsorted = append(s.Sessions, x), true
	return x
}

func (s *State) dropSession(x *Session) {
	if s.Session(x.ID) == nil {
		return
	}
	s.stand(x)
	s.Sessions = slices.DeleteFunc(s.Sessions, func(y *Session) bool { return y == x })
	if x.Kind != HouseBot {
		s.notice("%s left", x.Name)
	}
}

func (s *State) enqueue(x *Session) {
	if x.Seat < 0 && x.Queued == 0 {
		s.nextTicket++
		x.Queued, s.unsorted = s.nextTicket, true
	}
}

func (s *State) stand(x *Session) {
	if x.Seat >= 0 && !s.Match.Over {
		s.tell(games.Input{Packet: games.Packet{Op: games.OpLeft}, Seat: x.Seat})
	}
	x.Seat, x.Queued, x.Ready, s.unsorted = games.Watcher, 0, false, true
}

// Queue returns the sessions that wait for a seat, the next first.
func (s *State) Queue() []*Session {
	var queue []*Session
	for _, x := range s.Sessions {
		if x.Queued != 0 {
			queue = append(queue, x)
		}
	}
	slices.SortFunc(queue, func(a, b *Session) int { return cmp.Compare(a.Queued, b.Queued) })
	return queue
}

// Seating returns the session in each seat, or nil.
func (s *State) Seating() []*Session {
	seating := make([]*Session, s.Seats)
	for _, x := range s.Sessions {
		if x.Seat >= 0 {
			seating[x.Seat] = x
		}
	}
	return seating
}

// fillSeats seats the queue and the house bots, and finds the room an owner.
func (s *State) fillSeats() {
	s.passOwnership()
	if !s.Match.Over && !s.DropIn {
		return
	}
	seating := s.Seating()
	bots := count(s.Sessions, func(x *Session) bool { return x.Kind == HouseBot })
	// Before the first match the bots that were asked for are sure of their
	// seats. After it they make way for people, between matches.
	free := count(seating, func(x *Session) bool { return x == nil })
	if s.Played == 0 {
		free -= s.Bots - bots
	}
	for _, x := range s.Queue() {
		if x.Away {
			continue
		}
		i := slices.IndexFunc(seating, func(y *Session) bool { return y != nil && y.Kind == HouseBot })
		if free <= 0 && s.Match.Over && s.Played > 0 && !x.Bot && i >= 0 {
			s.dropSession(seating[i])
			seating[i], bots, free = nil, bots-1, 1
		}
		if free > 0 {
			s.seat(x, seating)
			free--
		}
	}
	for ; bots < s.Bots && slices.Contains(seating, nil) && len(s.Sessions) < MaxSessions; bots++ {
		s.seat(s.addSession(HouseBot, "", fmt.Sprintf("bot %d", slices.Index(seating, nil)+1)), seating)
	}
}

func (s *State) seat(x *Session, seating []*Session) {
	x.Seat, x.Queued = slices.Index(seating, nil), 0
	seating[x.Seat] = x
	if s.Match.Number == 0 {
		s.Match.EndedAt = s.Tick
	}
	if s.Match.Over {
		return
	}
	var name games.Writer
	name.Text(x.Name)
	s.Match.Entrants[x.Seat] = x.entrant()
	s.tell(games.Input{Packet: games.Packet{Op: games.OpSeated, Data: name.Data}, Seat: x.Seat})
	s.tellDelay(x)
	s.applied.Seated = append(s.applied.Seated, x.ID)
}

func (x *Session) entrant() Entrant { return Entrant{x.Name, x.Kind, x.Owner, x.Bot} }

// passOwnership gives an ownerless room to the player who has been here
// longest, a person before a program. A server owns a room only while alone.
func (s *State) passOwnership() {
	if owner := s.Session(s.Owner); owner != nil && !s.serves(owner) {
		return
	}
	var heir *Session
	for _, x := range s.Sessions {
		if x.Kind == Player && (heir == nil || s.serves(heir) || heir.Bot && !x.Bot) {
			heir = x
		}
	}
	if s.Owner = 0; heir != nil {
		s.Owner = heir.ID
	}
}

// serves reports whether a session is a program that came to coordinate, not to play.
func (s *State) serves(x *Session) bool {
	m := s.byMember[x.Carrier]
	return x.Kind == Player && m != nil && m.Bot && m.Watch && m.Priority > 0
}

// mayManage lets anyone seated change the game while the owner is away, or is
// a program with no seat, so that an evening does not wait on it.
func (s *State) mayManage(x *Session) bool {
	owner := s.Session(s.Owner)
	return x == owner || x.Seat >= 0 && (owner == nil || owner.Away || owner.Bot && owner.Seat < 0)
}

func (s *State) replan(by *Session, plan Plan) string {
	switch {
	case !s.mayManage(by):
		return "only the room's owner can change the game"
	case !s.Match.Over:
		return "the game can change only between matches; END stops this one"
	}
	s.adopt(plan)
	s.notice("%s chose %s", by.Name, plan.Game.Name)
	return ""
}

// adopt starts a plan. Those seated keep their order, ahead of the queue.
func (s *State) adopt(plan Plan) {
	order := append(slices.DeleteFunc(s.Seating(), func(x *Session) bool { return x == nil }), s.Queue()...)
	for _, x := range order {
		s.stand(x)
		if x.Kind == HouseBot {
			s.dropSession(x)
		} else {
			s.enqueue(x)
		}
	}
	s.Plan, s.Played, s.gameType, s.timeline, s.gameHash = plan, 0, nil, nil, 0
	s.Match, s.Unsound = Match{Number: s.Match.Number, Over: true, EndedAt: s.Tick}, false
	s.unsorted = true
}
