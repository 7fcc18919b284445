package room

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
)

func (s *Play) stand(x *Session) {
	if x.Seat >= 0 && !s.Match.Over {
		s.tell(games.Input{Packet: games.Packet{Op: games.OpLeft}, Seat: x.Seat})
		s.noteQuit(x)
	}
	left := x.Seat >= 0
	x.Seat, x.Queued, x.Ready, x.turns, s.unsorted = games.Watcher, 0, false, 0, true
	if left && s.Match.Paused && s.Seated() < s.MinSeats {
		s.Match.Paused = false
		s.notice("the pause is over, since too few are left to play")
	}
}

// takeTurns follows a result. For each person in the queue, one who has played gives up
// a seat: whoever has had it longest, and of those the worst placed.
func (s *Play) takeTurns(placings []Placing) {
	players := slices.DeleteFunc(s.Seating(), func(x *Session) bool { return x == nil || x.Kind == HouseBot })
	for _, x := range players {
		x.turns++
	}
	place := func(x *Session) int {
		if i := slices.IndexFunc(placings, func(p Placing) bool { return p.is(x.entrant()) }); i >= 0 {
			return placings[i].Place
		}
		return 0
	}
	waiting := count(s.Queue(), func(x *Session) bool { return !x.Away && !x.Bot })
	if unseated := min(waiting-(s.Seats-len(players)), len(players)); unseated > 0 && !s.KeepSeats {
		slices.SortStableFunc(players, func(a, b *Session) int { return cmp.Or(cmp.Compare(b.turns, a.turns), cmp.Compare(place(b), place(a))) })
		for _, x := range players[:unseated] {
			s.requeue(x)
		}
	}
}

// requeue sends a player to the back of the queue.
func (s *Play) requeue(x *Session) {
	s.stand(x)
	s.enqueue(x)
}

// Queue returns the sessions that wait for a seat, the next first.
func (s *Play) Queue() []*Session {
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
func (s *Play) Seating() []*Session {
	seating := make([]*Session, s.Seats)
	for _, x := range s.Sessions {
		if x.Seat >= 0 {
			seating[x.Seat] = x
		}
	}
	return seating
}

// fillSeats seats the queue and the house bots.
func (s *Play) fillSeats() {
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
		if x.Away || s.starting && !x.willing() {
			continue
		}
		i := slices.IndexFunc(seating, func(y *Session) bool { return y != nil && y.Kind == HouseBot })
		if free <= 0 && s.Match.Over && s.Played > 0 && !x.Bot && i >= 0 {
			s.dropSession(seating[i])
			seating[i], bots, free = nil, bots-1, 1
		}
		if away := slices.IndexFunc(seating, s.yields); free <= 0 && away >= 0 {
			s.notice("%s is away, and yields a seat to %s", seating[away].Name, x.Name)
			s.requeue(seating[away])
			seating[away], free = nil, 1
		}
		if free > 0 {
			s.seat(x, seating)
			free--
		}
	}
	for ; bots < s.Bots && slices.Contains(seating, nil) && len(s.Sessions) < MaxSessions; bots++ {
		s.seat(s.addSession(HouseBot, "", fmt.Sprintf("bot %d", s.freeSeat(seating)+1)), seating)
	}
}

// yieldAfter is how long a seated player may be away between matches while
// others queue. It outlasts the reload of a page.
const yieldAfter = 3 * time.Second

// yields reports whether a seat's player, who may be nil, must make way for the queue.
func (s *Play) yields(x *Session) bool {
	return x != nil && x.Seat >= 0 && x.Away && s.Match.Over && s.Tick-x.Since >= ticks(yieldAfter)
}

// seatIsWanted reports whether someone in the queue can be given a seat.
func (s *Play) seatIsWanted() bool {
	queueing := slices.ContainsFunc(s.Sessions, func(x *Session) bool { return x.Queued != 0 && !x.Away })
	mayDropIn := s.DropIn && !s.Match.Over && s.Seated() < s.Seats // They were not ready for a START.
	return queueing && (mayDropIn || slices.ContainsFunc(s.Sessions, s.yields))
}

func (s *Play) seat(x *Session, seating []*Session) {
	x.Seat, x.Queued = s.freeSeat(seating), 0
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
	s.tellIdentity(x)
	s.tell(games.Input{Packet: games.Packet{Op: games.OpSeated, Data: name.Data}, Seat: x.Seat})
	s.tellDelay(x)
	s.applied.Seated = append(s.applied.Seated, x.ID)
}

func (x *Session) entrant() Entrant {
	return Entrant{Name: x.Name, Kind: x.Kind, Owner: x.Owner, Bot: x.Bot}
}

// adopt starts a plan. Those seated keep their order, ahead of the queue.
func (s *Play) adopt(plan Plan) {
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
	s.starting, s.chosen, s.Scoreboard.Podium, s.unsorted, s.changed = false, nil, false, true, true
}
