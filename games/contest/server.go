package contest

// A Candidate is a claim that one Server passes to the others.
type Candidate struct {
	Claim
	// Expires is when the sender stops waiting for other servers' candidates.
	Expires int64
}

// A Server is one of several arbiters that hold the same object. It settles
// its own users' claims, sends the best to the other servers, and waits for
// theirs. Under Reach it passes on every better claim at once, and each server
// decides alone. A room has one log, and so needs only a Contest.
type Server struct {
	Method Method
	// Link and MaxLink are the usual and the longest delay between servers.
	Link, MaxLink int64

	local   Contest
	unsent  bool // Under Reach: local's leader is ours, and is news.
	sent    bool
	sentAt  int64
	own     Candidate
	heard   bool
	foreign Candidate // The best from other servers.
	expiry  int64     // The earliest among them.
	decided bool
	winner  Claim
}

// Claim takes a claim from one of this server's users.
func (s *Server) Claim(c Claim, rivals []Rival) {
	if s.sent || s.decided {
		return
	}
	before := s.local
	s.local.Add(s.Method, c, rivals)
	s.unsent = s.unsent || s.local != before
}

// Receive takes a candidate from another server.
func (s *Server) Receive(c Candidate) {
	if s.Method == Reach {
		s.local.Add(Reach, c.Claim, nil)
		s.unsent = s.unsent && s.local.Leader != c.Claim
		return
	}
	if !s.heard || c.Expires < s.expiry {
		s.expiry = c.Expires
	}
	if !s.heard || c.Before(s.foreign.Claim) {
		s.foreign = c
	}
	s.heard = true
}

// Advance acts on the time. Call it after every Claim and Receive, when the
// rivals change, and at Due. If send is true, pass c to every other server.
func (s *Server) Advance(now int64, rivals []Rival) (c Candidate, send bool) {
	if s.decided {
		return c, false
	}
	if s.Method == Reach {
		send, s.unsent = s.unsent, false
		s.decided, s.winner = s.local.Decided(Reach, now, rivals), s.local.Leader
		return Candidate{Claim: s.local.Leader}, send
	}
	if !s.sent && s.local.Decided(s.Method, now, rivals) {
		s.sent, s.sentAt, send = true, now, true
		s.own = Candidate{Claim: s.local.Leader, Expires: now + s.serverWait(rivals)}
	}
	// A candidate that cannot arrive before another server stops waiting is
	// given up, fair or not, so that the servers agree.
	tooLate := s.Method == Predict && s.heard && (!s.sent || s.sentAt+s.Link > s.expiry)
	switch {
	case tooLate || s.heard && !s.local.Claimed:
		s.decided, s.winner = true, s.foreign.Claim
		return c, false
	case s.sent && now >= s.own.Expires:
		s.decided, s.winner = true, s.own.Claim
		if s.heard && s.foreign.Before(s.winner) {
			s.winner = s.foreign.Claim
		}
	}
	return s.own, send
}

func (s *Server) serverWait(rivals []Rival) int64 {
	for _, r := range rivals {
		if r.Remote && (r.Interested || s.Method != Predict) {
			return s.MaxLink
		}
	}
	return 0
}

// Due returns when a wait ends, or Never. Reach has no wait of its own: it
// decides once every rival's Earliest has passed the Leader's claim.
func (s *Server) Due() int64 {
	switch {
	case s.decided || s.Method == Reach || !s.local.Claimed:
		return Never
	case s.sent:
		return s.own.Expires
	}
	return s.local.Deadline
}

// Leader returns the winning claim if decided, and otherwise the claim that
// the server is waiting on, if it has one.
func (s *Server) Leader() (c Claim, decided bool) {
	if s.decided {
		return s.winner, true
	}
	return s.local.Leader, false
}
