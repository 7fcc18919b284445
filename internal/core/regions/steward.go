package regions

import (
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/wire"
)

const (
	// clockSlack is how far a region's time may stray from the world's before it is set.
	clockSlack = 4 * time.Millisecond
	// tellEvery is how often the other voters are given the neighbours' addresses, against the day that one takes over.
	tellEvery = 5 * time.Second
	// mailBytes keeps a message of letters within a datagram.
	mailBytes = wire.MaxDatagram - 500
)

// A steward is what a region's coordinator knows besides the replicated state.
type steward struct {
	*outpost
	around []int
	// mailings are by the other region's number.
	mailings map[int]*mailing
	// reported is the last report, but for what changes all the time.
	reported                    report
	reportedAt, every, heard    time.Duration
	toldAt, clockAt, openedAt   time.Duration
	noticedAt, linedAt, filedAt time.Duration
	// offeredLine is the last line of chat that has been submitted.
	offeredLine int
}

// A mailing is how the mail with one region stands.
type mailing struct {
	// sent counts the parcels that have gone out. The oldest of them that is not cleared did at sentAt.
	sent, cleared int
	sentAt        time.Duration
	// offered counts those that have been submitted here, the last at offeredAt.
	offered   int
	offeredAt time.Duration
	// sender last brought some, and has been told that so many are taken, or -1 if it must be told again.
	sender       string
	acknowledged int
}

func newSteward(o *outpost) *steward {
	return &steward{
		outpost: o, around: o.peer.shape.Around(o.region), mailings: map[int]*mailing{}, every: retryAfter, heard: never,
		reportedAt: never, toldAt: o.peer.local - tellEvery + time.Second, clockAt: never, openedAt: never, noticedAt: never, linedAt: never, filedAt: never,
	}
}

func (s *steward) mailing(region int) *mailing {
	if s.mailings[region] == nil {
		s.mailings[region] = &mailing{}
	}
	return s.mailings[region]
}

func (s *steward) tend() {
	p, r := s.peer, s.ledger()
	s.report(r)
	if r.Phase != awake {
		return
	}
	for i := range r.Routes {
		s.post(r, &r.Routes[i])
		s.acknowledge(r, &r.Routes[i])
	}
	if zero := s.zero(r); p.clock.set && (zero-r.Zero).Abs() > clockSlack && p.due(&s.clockAt, time.Second) {
		s.submit(opClock, &opening{Zero: zero})
	}
	if p.due(&s.toldAt, tellEvery) {
		for _, o := range s.officers[1:] {
			for _, neighbour := range s.around {
				p.send(o.Key, &news{Addresses: []address{p.book.page(neighbour).address}})
			}
		}
	}
}

// zero returns what the region's Zero should be.
func (s *steward) zero(r *region) time.Duration {
	sinceTick := s.member.RoomTime(s.peer.local) - s.member.State().Tick.Due()
	return s.peer.Now() - sinceTick - time.Duration(r.Steps)*r.period
}

func (s *steward) report(r *region) {
	last := &s.reported
	if r.Phase != last.Phase || r.Cut != last.Cut || !sameOfficers(s.officers, last.Officers) {
		s.reportedAt = never
	}
	if !s.peer.due(&s.reportedAt, s.every) {
		return
	}
	s.every = retryAfter
	*last = report{
		Region: s.region, Generation: s.generation, Phase: r.Phase, Cut: r.Cut, Line: lastLine(r.Lines),
		SentAt: s.peer.local, Heard: max(s.heard, -time.Second), Officers: s.officers,
	}
	var scores []Leader
	for i := range r.Seats {
		if p := &r.Seats[i]; p.plays() {
			last.Players, scores = append(last.Players, whereabouts{p.ID, s.region, p.Hops}), append(scores, Leader{p.ID, p.Name, p.Points})
		}
	}
	last.Leaders = board{}.with(scores...)
	s.peer.toDirectory(last)
}

func (s *steward) onOrders(m *news, o orders) {
	p, r := s.peer, s.ledger()
	if m.Echo != 0 {
		s.every, s.heard = m.Every, m.Now
	}
	switch {
	case r.Phase == waking && o.Open && p.clock.set && p.due(&s.openedAt, retryAfter):
		s.submit(opOpen, &opening{o.WokenIn, s.zero(r)})
	case r.Phase == awake && o.Cut > r.Cut:
		s.submit(opCut, new(count(o.Cut)))
	case o.Filed && o.Cut >= r.Cut && len(r.Part) > 0 && p.due(&s.filedAt, retryAfter):
		s.submit(opFiled, new(count(r.Cut)))
	}
	switch {
	case o.Send && !o.Filed && r.Cut == o.Cut && len(r.Part) > 0:
		p.toDirectory(&filing{piece{Region: s.region, Generation: s.generation, Data: r.Part}})
	case o.Send && r.Phase == asleep:
		p.toDirectory(&filing{piece{Region: s.region, Generation: s.generation, Last: true, Data: s.confirmed().part()}})
	}
	if r.Phase == awake {
		s.pass(r, o)
	}
}

// pass logs what the region's players are to hear of the rest of the world.
func (s *steward) pass(r *region, o orders) {
	p := s.peer
	if p.local-s.linedAt > 2*retryAfter {
		s.offeredLine = 0
	}
	for _, line := range linesAfter(o.Lines, max(lastLine(r.Lines), s.offeredLine)) {
		s.offeredLine, s.linedAt = line.Number, p.local
		s.submit(opLine, &line)
	}
	now := notices{Leaders: o.Leaders}
	for _, neighbour := range s.around {
		if p.book.page(neighbour).Frozen {
			now.Frozen = append(now.Frozen, neighbour)
		}
	}
	if same := slices.Equal(now.Leaders, r.Notices.Leaders) && slices.Equal(now.Frozen, r.Notices.Frozen); !same && p.due(&s.noticedAt, time.Second/2) {
		s.submit(opNotices, &now)
	}
}

// post offers a route's new parcels to the other coordinator, and those that are overdue to all who may have succeeded it.
func (s *steward) post(r *region, route *route) {
	p, m := s.peer, s.mailing(route.Region)
	if m.cleared != route.Cleared || m.sent <= route.Cleared {
		m.cleared, m.sentAt, m.sent = route.Cleared, p.local, max(m.sent, route.Cleared)
	}
	if len(route.Outbox) == 0 {
		return
	}
	page := p.book.page(route.Region)
	if page.Phase != awake || len(page.Contacts) == 0 {
		p.askFor(route.Region)
		return
	}
	to := page.Contacts[:1]
	if p.due(&m.sentAt, retryAfter) {
		m.sent, to = route.Cleared, page.Contacts
		p.askFor(route.Region)
	}
	batch := mail{To: route.Region}
	for size := 0; m.sent < route.sent() && size < mailBytes && len(batch.Letters) < maxBatch; m.sent++ {
		l := letter{From: s.region, Cut: r.Cut, Number: m.sent, Parcel: &route.Outbox[m.sent-route.Cleared]}
		batch.Letters, size = append(batch.Letters, l), size+len(encode(&l))
	}
	for _, c := range to {
		if len(batch.Letters) > 0 {
			p.send(c.Key, &batch)
		}
	}
}

func (s *steward) acknowledge(r *region, route *route) {
	if m := s.mailing(route.Region); m.sender != "" && m.acknowledged != route.Taken {
		m.acknowledged = route.Taken
		s.peer.send(m.sender, &mail{To: route.Region, Letters: []letter{{From: s.region, Cut: r.Cut, Number: route.Taken}}})
	}
}

func (s *steward) onMail(from string, batch *mail) {
	p, r := s.peer, s.ledger()
	for _, l := range batch.Letters {
		if r.Phase != awake || l.From >= p.shape.Count() {
			return
		}
		route, m := r.routeTo(l.From), s.mailing(l.From)
		if l.Parcel == nil {
			if l.Number > route.Cleared {
				s.submit(opLetter, &l)
			}
			continue
		}
		if p.local-m.offeredAt > retryAfter/2 || m.offered < route.Taken {
			m.offered = route.Taken
		}
		if m.sender == "" {
			m.acknowledged = route.Taken
		}
		if m.sender = from; l.Number < route.Taken {
			m.acknowledged = -1
		} else if l.Number == m.offered {
			if m.offered, m.offeredAt = m.offered+1, p.local; s.submit(opLetter, &l) {
				s.member.Rush()
			}
		}
	}
}
