package fairness

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/contest"
)

type kind uint8

const (
	report    kind = iota // A user's position, which its server passes on.
	claim                 // From a user to its server.
	candidate             // From server to server.
	alarm                 // From a server to itself.
)

type message struct {
	kind               kind
	user               int
	stamp, expires     int64
	position, velocity contest.Vector
}

// A server knows the setting, the users' usual delays, and the messages that
// have reached it. It has no clock or socket.
type server struct {
	setting
	id        int
	meanDelay [users]int64
	reports   [users]message
	claimed   [users]bool
	arbiter   contest.Server
	rivals    [users]contest.Rival
	verdict   verdict
	alarm     int64
	sent      message    // The last candidate.
	linkLuck  games.Rand // Draws the delay and loss of what it sends.
}

func newServer(id int, r *race) server {
	return server{
		setting: r.setting, id: id, meanDelay: r.meanDelay, reports: r.known,
		arbiter:  contest.Server{Method: r.method, Link: r.link, MaxLink: longest(r.link)},
		linkLuck: games.Rand(^r.seed - uint64(id)),
	}
}

// handle takes a message, and appends the events that it causes.
func (s *server) handle(now int64, m message, out []event) []event {
	switch m.kind {
	case report:
		if m.stamp > s.reports[m.user].stamp {
			s.reports[m.user] = m
		}
		if serverOf(m.user) == s.id {
			out = s.send(now, m, out)
		}
	case claim:
		if !s.claimed[m.user] {
			s.claimed[m.user] = true
			s.arbiter.Claim(contest.Claim{Who: m.user, Made: m.stamp, Received: now}, s.survey(now))
		} else if s.sent.kind == candidate && s.sent.user == m.user {
			out = s.send(now, s.sent, out) // The first may have been lost.
		}
	case candidate:
		s.claimed[m.user] = true
		s.arbiter.Receive(contest.Candidate{Claim: contest.Claim{Who: m.user, Made: m.stamp}, Expires: m.expires})
	}
	if s.verdict.decided || s.claimed == [users]bool{} {
		return out
	}
	return s.advance(now, out)
}

func (s *server) advance(now int64, out []event) []event {
	if c, send := s.arbiter.Advance(now, s.survey(now)); send {
		s.sent = message{kind: candidate, user: c.Who, stamp: c.Made, expires: c.Expires}
		out = s.send(now, s.sent, out)
	}
	leader, decided := s.arbiter.Leader()
	if decided {
		s.verdict = verdict{decided: true, winner: leader.Who, at: now}
		return out
	}
	due := s.arbiter.Due()
	if s.method == contest.Reach {
		due = now
		for user, rival := range s.rivals {
			if rival.Earliest <= leader.Made {
				due = max(due, leader.Made+s.longestPath(user)+1)
			}
		}
	}
	if due != s.alarm && due != contest.Never {
		s.alarm = due
		out = append(out, event{at: due, to: s.id, message: message{kind: alarm}})
	}
	return out
}

func (s *server) send(now int64, m message, out []event) []event {
	if arrives := now + jitter(&s.linkLuck, s.link); s.linkLuck.Below(100) >= s.lossPct {
		out = append(out, event{at: arrives, to: 1 - s.id, message: m})
	}
	return out
}

// longestPath is the most time that a user's claim takes to get here.
func (s *server) longestPath(user int) int64 {
	if serverOf(user) != s.id {
		return longest(s.meanDelay[user]) + longest(s.link)
	}
	return longest(s.meanDelay[user])
}

func (s *server) survey(now int64) []contest.Rival {
	for user := range s.rivals {
		last, mean := &s.reports[user], s.meanDelay[user]
		rival := contest.Rival{
			Who: user, Remote: serverOf(user) != s.id,
			MaxDelay: longest(mean), Delay95: mean * 109 / 100, Earliest: contest.Never,
		}
		if s.method == contest.Predict {
			offset := contest.Vector{X: -last.position.X, Y: -last.position.Y}
			// The paper sizes the area by speed and delay too: it grows by the
			// steps that the user can take while a report travels here.
			radius := int64(s.aoi) + s.longestPath(user)*stepsPerTurn/s.turn
			rival.Distance, rival.Interested = offset.Length(), contest.Interested(offset, last.velocity, radius)
		}
		if !s.claimed[user] {
			// It cannot outrun its last report, and an older claim would be here by now.
			rival.Earliest = max(last.stamp+distance(last.position)*(s.turn/stepsPerTurn), now-s.longestPath(user))
		}
		s.rivals[user] = rival
	}
	return s.rivals[:]
}
