package regions

import (
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/wire"
)

// A book is what a peer has heard of where the world's rooms are.
type book struct {
	pages map[int]*page
	// turn says which of the directory's stewards is asked, and unansweredAt since when it has been silent, or is 0.
	turn         int
	unansweredAt time.Duration
}

type page struct {
	address
	// heardAt is when anyone last gave the address, and vouchedAt when the directory did.
	heardAt, vouchedAt time.Duration
	// asks counts the questions since the room was last reached, of which the latest was at askedAt.
	asks    int
	askedAt time.Duration
}

func (b *book) page(region int) *page {
	if b.pages[region] == nil {
		b.pages[region] = &page{address: address{Region: region}, heardAt: never, vouchedAt: never, askedAt: never}
	}
	return b.pages[region]
}

func (b *book) has(key string) bool {
	for _, page := range b.pages {
		if slices.ContainsFunc(page.Contacts, func(c wire.Contact) bool { return c.Key == key }) {
			return true
		}
	}
	return false
}

func (p *Peer) learn(a address, official bool) {
	if a.Region >= p.shape.Count() {
		return
	}
	page := p.book.page(a.Region)
	if a.Generation < page.Generation || a.Generation == page.Generation && a.Stamp < page.Stamp {
		return
	}
	if a.Region == theDirectory && a.Stamp > page.Stamp {
		if p.book.turn, p.book.unansweredAt = 0, 0; !p.greeted {
			p.helloAt = never
		}
	}
	if len(a.Contacts) == 0 && a.Generation == page.Generation {
		a.Contacts = page.Contacts // The directory's coordinator is new.
	}
	if page.address, page.heardAt = a, p.local; official {
		page.vouchedAt = p.local
	}
	for _, c := range a.Contacts {
		if c.Key != p.key {
			p.cfg.Driver.Learn(c)
		}
	}
	if o := p.outpost(a.Region); o != nil && a.Region != theDirectory && (a.Generation > o.generation || a.Generation == o.generation && a.Phase == asleep) {
		o.done = true
	}
}

// directoryAddress prefers what a steward of the directory sees for itself.
func (p *Peer) directoryAddress() address {
	if o := p.outpost(theDirectory); o != nil && o.entered() && !o.frozen() {
		return address{Region: theDirectory, Generation: 1, Phase: awake, Stamp: o.officersAt, Contacts: voters(o.officers)}
	}
	return p.book.page(theDirectory).address
}

// toDirectory tries each of its stewards in turn, while none answers.
func (p *Peer) toDirectory(m message) {
	b, contacts := &p.book, p.directoryAddress().Contacts
	if b.unansweredAt == 0 {
		b.unansweredAt = p.local
	} else if p.due(&b.unansweredAt, retryAfter+p.clock.roundTrip) {
		b.turn++
	}
	if o := p.outpost(theDirectory); o != nil && o.entered() && !o.frozen() {
		b.turn = 0
	}
	if len(contacts) > 0 {
		p.send(contacts[b.turn%len(contacts)].Key, m)
	}
}

// refer answers what is meant for the directory's coordinator, with the address that is wanted or else the directory's.
func (p *Peer) refer(from string, m message) {
	a := p.directoryAddress()
	if q, ok := m.(*ask); ok && q.Player == "" && !q.Atlas && p.book.pages[q.Region] != nil && p.book.pages[q.Region].Phase == awake {
		p.send(from, &news{Addresses: []address{p.book.pages[q.Region].address, a}})
	} else if from != p.key {
		p.send(from, &news{Addresses: []address{a}})
	}
}

// askFor finds a region, and has it woken. The first to be asked is the coordinator of a region
// beside it, which the directory keeps told, so that most crossings cost the directory nothing.
func (p *Peer) askFor(region int) {
	page := p.book.page(region)
	patience := 2 * retryAfter
	if page.Phase != awake {
		patience = retryAfter / 2
	}
	if !p.due(&page.askedAt, patience) {
		return
	}
	question := &ask{Region: region, Wake: true}
	if page.asks++; page.asks%3 == 1 {
		for _, o := range p.outposts {
			if o.region != theDirectory && o.entered() && o.steward == nil && len(o.officers) > 0 && slices.Contains(p.shape.Around(o.region), region) {
				p.send(o.officers[0].Key, question)
				return
			}
		}
	}
	p.toDirectory(question)
}

// want keeps this peer in a region for a while, and returns its place there once it has one.
func (p *Peer) want(region int) *outpost {
	o, page := p.outpost(region), p.book.page(region)
	if o != nil {
		o.wantedAt = p.local
	}
	if o != nil && o.entered() && o.ledger().Phase == awake {
		page.asks = 0
		return o
	}
	p.askFor(region)
	if fresh := page.heardAt >= page.askedAt || page.asks > 1; o == nil && page.Phase == awake && fresh && len(page.Contacts) > 0 {
		p.join(page.address, 0)
	}
	return nil
}
