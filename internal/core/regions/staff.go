package regions

import (
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/wire"
)

const (
	regionStewards    = 3
	directoryStewards = 5
	// MaxStewardships is how many rooms one peer is given. A region for which no peer has space stays asleep.
	MaxStewardships = 64
	// serverLead is how many more rooms a peer with a priority is given than one without.
	serverLead = 8
	// callTime is how long a peer has to take up a post, before it is taken for dead.
	callTime = 3 * time.Second
)

// staff are the peers that a registrar can make stewards.
type staff struct {
	candidates map[string]*candidate
	// seniority has them in the order in which they were first heard.
	seniority []*candidate
}

type candidate struct {
	hello
	// goneAt is when it will have missed its next hellos. load counts its rooms.
	goneAt time.Duration
	load   int
}

func (c *candidate) burden() int { return c.load - serverLead*min(max(c.Priority, 0), 1) }

// appointments are the changes under way among one room's stewards.
type appointments struct {
	// called have yet to show among them.
	called []summons
	// relieved is to go, once there are enough without it.
	relieved string
	calledAt time.Duration
}

type summons struct {
	key string
	at  time.Duration
}

func (p *post) has(key string) bool {
	return slices.ContainsFunc(p.Officers, func(o officer) bool { return o.Key == key && o.Steward })
}

// serving lists those who are, or will soon be, the room's stewards.
func (p *post) serving() (keys []string) {
	for _, o := range p.Officers {
		if o.Steward && o.Key != p.relieved {
			keys = append(keys, o.Key)
		}
	}
	for _, c := range p.called {
		keys = append(keys, c.key)
	}
	return keys
}

// onHello returns how long the peer may wait before the next.
func (s *staff) onHello(p *Peer, from string, m *hello) time.Duration {
	every, c := max(time.Second, time.Duration(len(s.seniority))*perPeer), s.candidates[from]
	if m.Key = from; m.Leaving || c == nil && len(s.seniority) >= MaxPlayers {
		s.forget(c, true)
		return every
	}
	if c == nil {
		c = &candidate{}
		s.candidates[from], s.seniority = c, append(s.seniority, c)
	}
	if c.hello, c.goneAt = *m, p.local+every+3*retryAfter; from != p.key {
		p.cfg.Driver.Learn(m.Contact)
	}
	return every
}

// forget drops a candidate, which may be nil, until its next hello.
func (s *staff) forget(c *candidate, wanted bool) {
	if c != nil && wanted {
		delete(s.candidates, c.Key)
		s.seniority = slices.DeleteFunc(s.seniority, func(other *candidate) bool { return other == c })
	}
}

func (s *staff) byRun(run uint64) *candidate {
	if i := slices.IndexFunc(s.seniority, func(c *candidate) bool { return c.Run == run }); i >= 0 {
		return s.seniority[i]
	}
	return nil
}

// takeOfficers takes a room's word on who they are now. A steward that has gone unasked may be dead.
func (s *staff) takeOfficers(post *post, officers []officer) {
	before := post.Officers
	post.Officers = officers
	for _, o := range before {
		s.forget(s.candidates[o.Key], o.Steward && o.Key != post.relieved && !post.has(o.Key))
	}
	post.called = slices.DeleteFunc(post.called, func(c summons) bool { return post.has(c.key) })
	if !post.has(post.relieved) {
		post.relieved = ""
	}
}

// weigh drops the candidates that have fallen silent, and counts the rooms of the rest.
func (s *staff) weigh(p *Peer, posts []post) {
	s.seniority = slices.DeleteFunc(s.seniority, func(c *candidate) bool {
		if c.load = 0; p.local > c.goneAt {
			delete(s.candidates, c.Key)
		}
		return p.local > c.goneAt
	})
	for i := range posts {
		for _, key := range posts[i].serving() {
			if c := s.candidates[key]; c != nil {
				c.load++
			}
		}
	}
}

// idlest returns the best candidate that is not the room's steward yet, or nil.
func (s *staff) idlest(post *post) (best *candidate) {
	serving := append(post.serving(), post.relieved)
	for _, c := range s.seniority {
		if (best == nil || c.burden() < best.burden()) && c.load < MaxStewardships && !slices.Contains(serving, c.Key) {
			best = c
		}
	}
	return best
}

func (s *staff) busiestOf(keys []string) (worst *candidate) {
	for _, key := range keys {
		if c := s.candidates[key]; c != nil && (worst == nil || c.burden() >= worst.burden()) {
			worst = c
		}
	}
	return worst
}

// appoint moves a room towards so many stewards, and spreads the work as more peers come.
func (s *staff) appoint(p *Peer, post *post, want int) {
	post.called = slices.DeleteFunc(post.called, func(c summons) bool {
		s.forget(s.candidates[c.key], p.local-c.at > callTime)
		return s.candidates[c.key] == nil
	})
	serving := post.serving()
	worst, settled := s.busiestOf(serving), len(post.called) == 0 && post.relieved == ""
	switch {
	case len(serving) > want && settled && worst != nil:
		post.relieved = worst.Key
		worst.load--
	case len(serving) < want, settled && worst != nil && (worst.load > 1 || worst.Priority <= 0 && s.hasServer()):
		for best := s.idlest(post); best != nil; best = s.idlest(post) {
			if len(post.serving()) >= want {
				if !settled || worst == nil || worst.burden() <= best.burden()+1 {
					break
				}
				post.relieved = worst.Key
				worst.load--
			}
			best.load++
			post.called, post.calledAt, settled = append(post.called, summons{best.Key, p.local}), never, false
		}
	}
	s.repeatCalls(p, post, want)
}

func (s *staff) hasServer() bool {
	return len(s.seniority) <= maxWaiting/16 && slices.ContainsFunc(s.seniority, func(c *candidate) bool { return c.Priority > 0 })
}

func (s *staff) repeatCalls(p *Peer, post *post, want int) {
	if len(post.called) == 0 && post.relieved == "" || !p.due(&post.calledAt, retryAfter) {
		return
	}
	for _, c := range post.called {
		if called := s.candidates[c.key]; called != nil {
			p.send(c.key, &call{address: post.address, Priority: stewardPriority(called.Priority)})
		}
	}
	if post.relieved == "" || len(post.called) > 0 {
		return
	}
	staying := 0
	for _, o := range post.Officers {
		if o.Steward && o.Voter && o.Key != post.relieved {
			staying++
		}
	}
	if staying >= want {
		p.send(post.relieved, &call{address: post.address})
	} else if len(post.serving()) < want {
		post.relieved = ""
	}
}

// callHost has the peer that the directory has named open a new generation.
func (s *staff) callHost(p *Peer, post *post, e *entry) {
	host := s.byRun(e.Host)
	if host == nil {
		return
	}
	if len(post.called) == 0 {
		post.called, post.calledAt = []summons{{host.Key, p.local}}, never
	}
	if p.due(&post.calledAt, retryAfter) {
		a := post.address
		a.Contacts = []wire.Contact{host.Contact}
		p.send(host.Key, &call{a, stewardPriority(host.Priority), e.Host, e.Rest})
	}
}
