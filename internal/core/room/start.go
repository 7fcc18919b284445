package room

import (
	"fmt"
	"time"
)

const (
	// intermission is how long a result stays up when only bots are seated.
	intermission = 3 * time.Second
	// latecomers is how long bots wait for another seat to be taken, under AwaitAll.
	latecomers = 5 * time.Second
	// startPatience is how long a player is ready before it may start without the others.
	startPatience = 20 * time.Second
	// firstMember is the one that opened the room.
	firstMember = 1
)

func (s *Play) ready(x *Session) string {
	if s.Unsound {
		return s.Game.Name + " is not deterministic; choose another game"
	}
	if s.endPageWait(x) {
		return ""
	}
	if !x.Ready {
		x.Ready, x.ReadyAt = true, s.Tick
	}
	return ""
}

// awaitPage pauses a match that is being resumed, if its host has yet to open the page.
func (s *Play) awaitPage() {
	host := s.byMember[s.Coordinator]
	if x := s.Session(host.Session); host.AwaitsPage && x != nil && x.Seat >= 0 {
		s.Match.Paused = true // By nobody, which tells it from a player's pause.
		s.notice("the match waits for %s to open the page", x.Name)
	}
}

// endPageWait reports whether the match was waiting for a session, which may be nil, and now goes on.
func (s *Play) endPageWait(x *Session) bool {
	awaited := s.Match.Paused && s.Match.pausedBy == 0 && x != nil && x.Seat >= 0 && x.Carrier == firstMember
	s.Match.Paused = s.Match.Paused && !awaited
	return awaited
}

func (x *Session) willing() bool { return !x.Away && (x.Ready || x.Bot) }

// StartProblem returns why a session may not send START now, or "".
func (s *Play) StartProblem(by *Session) string {
	patient := by.Seat >= 0 && by.Ready && s.Tick-by.ReadyAt >= ticks(startPatience)
	// To ask for the start is to be ready.
	ready := count(s.Sessions, func(x *Session) bool {
		return (x.Seat >= 0 || x.Queued != 0) && (x.willing() || x == by || s.StartsEveryone(by) && !x.Away)
	})
	switch {
	case !s.Match.Over || s.applied.Ended:
		return "a match is under way"
	case s.Unsound:
		return s.Game.Name + " is not deterministic; choose another game"
	case !s.Runs(by) && !patient:
		return fmt.Sprintf("only the room's owner, or a player who has been ready for %v, can start without the others", startPatience)
	case ready < s.MinSeats:
		return fmt.Sprintf("%s needs %d players, and only %d would start", s.Game.Name, s.MinSeats, ready)
	}
	return ""
}

// start has those who are not ready stand, and this frame start a match with the rest.
func (s *Play) start(by *Session) string {
	if problem := s.StartProblem(by); problem != "" {
		return problem
	}
	s.ready(by)
	for _, x := range s.Sessions {
		if s.StartsEveryone(by) && !x.Away {
			s.ready(x)
		}
		if x.Seat < 0 || x.willing() {
			continue
		}
		if s.stand(x); s.Sofa {
			s.enqueue(x) // Its phone may only be locked.
		}
		s.notice("%s started without %s", by.Name, x.Name)
	}
	s.starting, s.unsorted = true, true
	return ""
}

func (s *Play) shouldStart() bool {
	present, people, unready, pageUnopened := 0, 0, false, false
	for _, x := range s.Sessions {
		if x.Seat < 0 || x.Away {
			continue
		}
		present++
		if x.Bot {
			continue
		}
		people++
		m := s.byMember[x.Carrier]
		unready = unready || !x.Ready
		pageUnopened = pageUnopened || !x.Ready && x.Kind == Player && m != nil && m.AwaitsPage
	}
	first := s.Match.Number == 0
	switch {
	case present < s.MinSeats || s.applied.Ended || s.Unsound:
		return false
	case s.starting, s.NoLobby && s.Played == 0, first && present == s.Seats && !pageUnopened && !s.Sofa:
		return true
	case people > 0:
		return !unready
	case s.Sofa || s.Scoreboard.Podium:
		return false
	case first:
		return !s.AwaitAll || s.Tick-s.Match.EndedAt >= ticks(latecomers)
	}
	return s.Tick-s.Match.EndedAt >= ticks(intermission)
}
