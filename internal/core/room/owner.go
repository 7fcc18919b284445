package room

import (
	"cmp"
	"slices"
)

// The functions named Problem return why a session may not do a thing now, or
// "". The room refuses by them, and screens offer only what they allow.

// passOwnership gives an ownerless room to the player who has been here
// longest, and finds an owner who is away a stand-in. A server owns a room only while alone.
func (s *Roster) passOwnership() {
	if owner := s.Session(s.Owner); owner == nil || s.serves(owner) {
		s.Owner = s.senior(func(x *Session) bool { return x.Kind == Player })
	}
	s.findLeader()
	runner := cmp.Or(s.Leader, s.Owner)
	if x := s.Session(runner); x == nil || x.Away {
		if standIn := s.senior(func(x *Session) bool { return x.Kind != HouseBot && !x.Away }); standIn != 0 {
			runner = standIn
		}
	}
	if s.Runner != 0 && runner != 0 && runner != s.Runner {
		s.notice("%s runs the room now", s.Session(runner).Name)
	}
	s.Runner = runner
}

// senior returns the eligible session that has been here longest, or 0. A
// peer's person comes before a guest, then a program or a screen, then a server.
func (s *Roster) senior(eligible func(*Session) bool) (id SessionID) {
	best := 0
	for _, x := range s.Sessions {
		standing := 4
		switch {
		case s.serves(x):
			standing = 1
		case x.Bot || x.Screen:
			standing = 2
		case x.Kind == Guest:
			standing = 3
		}
		if standing > best && eligible(x) {
			id, best = x.ID, standing
		}
	}
	return id
}

// serves reports whether a session is a program that came to coordinate, not to play.
func (s *Roster) serves(x *Session) bool {
	m := s.byMember[x.Carrier]
	return x.Kind == Player && m != nil && m.Bot && m.Watch && m.Priority > 0
}

// mayManage also lets anyone seated change the game while the owner is away, or
// is a program with no seat, so that an evening does not wait on it.
func (s *Roster) mayManage(x *Session) bool {
	owner := s.Session(s.Owner)
	return s.Runs(x) || x.Seat >= 0 && s.Leader == 0 && (owner == nil || owner.Away || owner.Bot && owner.Seat < 0)
}

// RemoveProblem is for REMOVE. x may be nil.
func (s *Roster) RemoveProblem(by, x *Session) string {
	switch {
	case !s.Runs(by):
		return "only the room's owner can remove a player"
	case x == nil || x == by:
		return "there is no such player to remove"
	case s.Leader != 0 && x.ID == s.Owner:
		return "the room's owner cannot be removed by its leader"
	case s.Pooled && (x.Seat >= 0 || s.serves(x) || s.carriesASeat(x)):
		return "in a server's room, neither a player with a seat nor the server can be removed"
	}
	return ""
}

// carriesASeat reports whether removing a session would take a seated guest's peer away.
func (s *Roster) carriesASeat(x *Session) bool {
	return x.Kind == Player && slices.ContainsFunc(s.Sessions, func(y *Session) bool { return y.Seat >= 0 && y.Kind == Guest && y.Carrier == x.Carrier })
}

func (s *Roster) remove(by, x *Session) string {
	if problem := s.RemoveProblem(by, x); problem != "" {
		return problem
	}
	s.notice("%s removed %s", by.Name, x.Name)
	s.play.noteRemoval(x)
	ban := Ban{ID: x.ID, Name: x.Name, Owner: x.Owner, Address: x.Address}
	if m := s.byMember[x.Carrier]; m != nil && (x.Kind == Player || m.IsItsGuest()) {
		ban.Key = m.Key
		s.depart(m, Removed)
	}
	if x.Kind != HouseBot {
		s.Banned, s.Invitation = lastOf(append(s.Banned, ban), keptBans), ""
	}
	s.dropSession(x)
	return ""
}

func (s *Roster) readmit(by *Session, id SessionID) string {
	i := slices.IndexFunc(s.Banned, func(b Ban) bool { return b.ID == id })
	switch {
	case !s.Runs(by):
		return "only the room's owner can let a player back in"
	case i < 0:
		return "no such player has been removed"
	}
	s.notice("%s lets %s back in", by.Name, s.Banned[i].Name)
	s.Banned = slices.Delete(s.Banned, i, i+1)
	return ""
}

// Bars reports whether a key, or the hash of a guest's, has been removed.
func (s *Roster) Bars(owner string) bool {
	return slices.ContainsFunc(s.Banned, func(b Ban) bool { return b.Owner == owner || b.Key != "" && b.Key == owner })
}
