package room

import (
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/wire"
)

const (
	// StallMemory is how long a member that went silent ranks low.
	StallMemory = 10 * time.Second
	// measureDwell is how long measures must argue for a change of rank. Members
	// report them at different moments, so a short lead means nothing.
	measureDwell = 8 * time.Second
	// linger keeps a leaver until no frame can make it a voter again: the
	// coordinator decides from a state that may be some seconds old.
	linger = 120
	// guestHold is the least time that a guest's seat is kept: phones lock.
	guestHold = 10 * time.Minute
	minVoters = 3
)

func (s *Roster) admit(a wire.Applicant) *Member {
	for _, old := range s.Members {
		if old.Key == a.Key {
			s.depart(old, Replaced)
		}
	}
	s.nextMember++
	m := &Member{ID: s.nextMember, Applicant: a}
	s.Members, s.byMember[m.ID] = append(s.Members, m), m
	s.unsorted, s.applied.Reordered = true, true
	if a.IsItsGuest() {
		return m // It brings its guest in itself.
	}

	x := s.SessionOf(Player, a.Key)
	if x == nil {
		x = s.addSession(Player, a.Key, a.Name)
		s.notice("%s joined", x.Name)
	} else {
		s.rename(x, a.Name)
	}
	x.Carrier, x.Bot, m.Session, m.Name = m.ID, a.Bot, x.ID, x.Name
	s.setSessionAway(x, false)
	if !a.Watch {
		s.enqueue(x)
	}
	return m
}

func (s *Roster) depart(m *Member, why Departure) {
	if m.Leaving != Staying {
		return
	}
	m.Leaving, m.Since, m.GuestURL, s.unsorted = why, s.Tick, "", true
	s.noteFormer(m)
	s.dropKnocksAt(m)
	for _, x := range slices.Clone(s.Sessions) {
		switch {
		case x.Carrier != m.ID:
		case x.Kind == Guest || why == Replaced:
			s.setSessionAway(x, true)
		default:
			s.dropSession(x)
		}
	}
}

func (s *Roster) setAway(m *Member, away bool) {
	if m.Away == away || m.Leaving != Staying {
		return
	}
	m.Away, m.Since, s.unsorted, s.applied.Reordered = away, s.Tick, true, true
	if away {
		s.dropKnocksAt(m)
	}
	for _, x := range s.Sessions {
		// A guest is back only when its own connection is.
		if x.Carrier == m.ID && (away || x.Kind == Player || m.IsItsGuest()) {
			s.setSessionAway(x, away)
		}
	}
}

// expire ends what has waited long enough. A voter is never forgotten, since
// its vote could then not be counted.
func (s *Roster) expire() {
	for i := len(s.Members) - 1; i >= 0; i-- {
		m := s.Members[i]
		if m.StalledUntil != 0 && s.Tick >= m.StalledUntil {
			m.StalledUntil, s.unsorted = 0, true
		}
		if m.Away && (s.Tick >= m.Since+ticks(s.holdFor(m)) || s.abandoned(m)) {
			s.depart(m, Lost)
		}
		if m.Leaving != Staying && s.Tick-m.Since >= linger && !s.IsVoter(m.ID) && m.ID != s.Coordinator {
			s.Members = slices.Delete(s.Members, i, i+1)
			delete(s.byMember, m.ID)
			s.unsorted, s.applied.Reordered = true, true
		}
	}
	for i := len(s.Sessions) - 1; i >= 0; i-- {
		// A player's session goes with its member, unless it has none: it was resumed.
		x := s.Sessions[i]
		if x.Away && (x.Kind == Guest || x.Carrier == 0) && s.KeptFor(x) == 0 {
			s.dropSession(x)
		}
	}
}

// KeptFor returns how much longer the place of a session that is away is kept.
func (s *Roster) KeptFor(x *Session) time.Duration {
	since, hold := x.Since, s.Hold
	switch m := s.byMember[x.Carrier]; {
	case !x.Away:
		return 0
	case x.Kind == Guest && x.Carrier != 0:
		hold = max(hold, guestHold)
	case m != nil:
		since = m.Since
	}
	return max((since+ticks(hold)).Due()-s.Tick.Due(), 0)
}

// IsVoter reports whether a member is a confirmed voter.
func (s *Roster) IsVoter(m wire.Member) bool { return slices.Contains(s.Voters, m) }

func (s *Roster) toggleVoter(id wire.Member) {
	if i, found := slices.BinarySearch(s.Voters, id); found {
		s.Voters = slices.Delete(s.Voters, i, i+1)
	} else {
		s.Voters = slices.Insert(s.Voters, i, id)
		if m := s.byMember[id]; m != nil {
			m.Apart = false
		}
	}
	if m := s.byMember[id]; m != nil && m.Leaving != Staying {
		m.Since = s.Tick
	}
	s.unsorted, s.applied.Reordered = true, true
}

// takeOver puts an epoch's coordinator first. If it was not first already, the
// handover was not planned, and the last one has stalled or worse.
func (s *Roster) takeOver(id wire.Member, epoch wire.Epoch) {
	if i := slices.IndexFunc(s.Members, func(m *Member) bool { return m.ID == id }); i >= 0 {
		m := s.Members[i]
		s.Members = slices.Insert(slices.Delete(s.Members, i, i+1), 0, m)
		if old := s.byMember[s.Coordinator]; i > 0 && old != nil && old != m {
			old.StalledUntil = s.Tick + ticks(StallMemory)
			s.Members = append(slices.DeleteFunc(s.Members, func(x *Member) bool { return x == old }), old)
		}
		s.setAway(m, false)
		m.StalledUntil = 0
	}
	s.Coordinator, s.Epoch = id, epoch
	s.unsorted, s.applied.Reordered = true, true
}

func (s *Roster) setSessionAway(x *Session, away bool) {
	if x.Away == away {
		return
	}
	x.Away, x.Since, s.unsorted = away, s.Tick, true
	s.play.noteAway(x)
}

func (s *Roster) addSession(kind SessionKind, owner, name string) *Session {
	s.nextSession++
	x := &Session{ID: s.nextSession, Kind: kind, Owner: owner, Seat: games.Watcher, Bot: kind == HouseBot}
	s.rename(x, name)
	s.Sessions, s.unsorted = append(s.Sessions, x), true
	return x
}

func (s *Roster) dropSession(x *Session) {
	if s.Session(x.ID) == nil {
		return
	}
	s.play.stand(x)
	s.Sessions = slices.DeleteFunc(s.Sessions, func(y *Session) bool { return y == x })
	if x.Kind != HouseBot {
		s.notice("%s left", x.Name)
	}
}

func (s *Roster) enqueue(x *Session) {
	if x.Seat < 0 && x.Queued == 0 {
		s.nextTicket++
		x.Queued, s.unsorted = s.nextTicket, true
	}
}

func (s *Roster) notePresence(m *Member, presence Presence) {
	// One that has yet to speak was loading the game, which is no fault of its link.
	if hasSpoken := m.Site != 0 || s.IsVoter(m.ID); hasSpoken {
		m.StalledUntil = s.Tick + ticks(StallMemory)
	}
	if presence != Stalled {
		s.setAway(m, presence != Back)
	}
	if presence == Loading && m.Leaving == Staying {
		m.Since = s.Tick + ticks(LoadingHold)
	}
	s.unsorted = true
}
