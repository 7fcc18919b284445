package room

import "slices"

// A room is run from the sofa while its owner only shows the screen. The first
// person to join then leads, and the owner keeps its powers beside the leader.

// Runs reports whether a session has the owner's powers.
func (s *Roster) Runs(x *Session) bool { return x.ID == s.Runner || x.ID == s.Owner }

func (x *Session) mayLead() bool { return !x.Bot && !x.Screen && !x.Away }

// showScreen is SHOW_SCREEN. A screen has no seat, and takes one when it stops being a screen.
func (s *Play) showScreen(x *Session, on bool) {
	if on {
		s.stand(x)
		x.Screen = true
	} else if x.Screen {
		s.sit(x)
	}
}

// sit also takes the room back from the sofa, for an owner that was its screen.
func (s *Play) sit(x *Session) {
	if x.Screen && x.ID == s.Owner {
		s.Sofa, s.Leader = false, 0
	}
	x.Screen = false
	s.enqueue(x)
}

// findLeader gives a sofa whose leader has gone the person who has been here longest.
func (s *Roster) findLeader() {
	if owner := s.Session(s.Owner); owner != nil && owner.Screen && !s.Pooled {
		s.Sofa = true
	}
	if leader := s.Session(s.Leader); leader == nil || leader.Screen {
		s.Leader = 0
		if i := slices.IndexFunc(s.Sessions, (*Session).mayLead); i >= 0 && s.Sofa {
			s.Leader = s.Sessions[i].ID
		}
	}
}

// LeadProblem is for PASS_LEAD. to may be nil.
func (s *Roster) LeadProblem(by, to *Session) string {
	switch {
	case !s.Runs(by):
		return "only whoever runs the room can pass that on"
	case to == nil || !to.mayLead() || to.ID == s.Runner:
		return "the lead can pass only to another person who is here"
	}
	return ""
}

func (s *Roster) passLead(by, to *Session) string {
	problem := s.LeadProblem(by, to)
	if problem == "" {
		s.Leader, s.unsorted = to.ID, true
	}
	return problem
}

// StartsEveryone reports whether a session's START takes all who are here, ready or not.
func (s *Roster) StartsEveryone(by *Session) bool { return s.Sofa && s.Runs(by) }
