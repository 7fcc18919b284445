package regions

import (
	"crypto/hmac"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

const (
	choresEvery = 100 * time.Millisecond
	// retryAfter is how long an answer is waited for.
	retryAfter = 400 * time.Millisecond
	// partingTime bounds the wait, on leaving, for players to be parked and the world saved.
	partingTime = 4 * time.Second
	// greetingTime is how long a newcomer waits for the directory.
	greetingTime = 20 * time.Second
	// passBytes of a pass go with each message.
	passBytes = 8
	// maxUnsaid is how many of a peer's lines may wait for the directory.
	maxUnsaid = 64
	never     = -time.Duration(1 << 60)
)

// A Driver carries out a peer's work at once. No method may block, or call the Peer.
type Driver interface {
	// Send must copy what it keeps.
	Send(packets []wire.Packet)
	Learn(wire.Contact)
}

// A Witness is a Driver that follows the peer's rooms. region is negative for the directory.
type Witness interface {
	// Joined comes before a member does anything, and Advanced each time before its output is carried out.
	Joined(region int, m *member.Member)
	Advanced(local time.Duration, region int, m *member.Member)
	Left(region int, m *member.Member)
}

// Config is fixed for the life of a peer.
type Config struct {
	// Member describes this peer. Its Catalog is not used.
	Member member.Config
	// Settings are the world's. Its Kinship opens every room.
	Settings room.Settings
	// Plan's Seats are those of each region, and its Game names their shape.
	Plan   room.Plan
	Game   *games.Type
	Driver Driver
}

// A Peer is one machine's place in a world.
type Peer struct {
	cfg     Config
	key     string
	shape   games.Regions
	witness Witness // may be nil
	rand    games.Rand
	run     uint64
	pass    []byte
	local   time.Duration

	outposts []*outpost
	// hosted has the last generation of each region that this peer has opened.
	hosted  map[int]int
	book    book
	players []*Player
	// own has the messages that it has sent itself.
	own []message
	out wire.Outbox

	choresAt, helloAt time.Duration
	helloEvery        time.Duration
	greeted           bool
	// answerBy is when the directory will have been silent for too long.
	answerBy time.Duration
	clock    worldClock
	// These are as the directory last said.
	busiest, cut, saved int
	someFrozen          bool
	talk                talk
	atlas               []Square
	atlasAt             time.Duration

	parting *parting // nil unless leaving
	err     error
}

// parting is the state of a peer that leaves.
type parting struct {
	by time.Duration
	// cut is the save that will hold its players as parked, or 0 until they are.
	cut int
}

func newPeer(cfg Config, local time.Duration) (*Peer, error) {
	shape, err := games.ParseRegions(cfg.Plan.Game.Regions)
	p := &Peer{
		cfg: cfg, key: cfg.Member.Machine.Key, shape: shape, rand: games.Rand(^cfg.Member.Seed), local: local,
		hosted: map[int]int{}, book: book{pages: map[int]*page{}}, helloAt: never, helloEvery: retryAfter, atlasAt: never, answerBy: local + greetingTime,
	}
	p.witness, _ = cfg.Driver.(Witness)
	p.run, p.pass, p.out.Header.Room = p.rand.Uint64()|1, room.Pass(cfg.Settings.Kinship, p.key), room.Tag(cfg.Settings.ID)
	p.cfg.Member.Name = plain.Cut(cfg.Member.Name, maxNameBytes)
	return p, err
}

// Found opens a world, from its seed or else from a save.
func Found(cfg Config, local time.Duration, saved *Save) (*Peer, error) {
	p, err := newPeer(cfg, local)
	if err != nil {
		return nil, err
	}
	d := newDirectory(p.shape, cfg.Plan.Seats)
	if saved != nil {
		if err := d.resume(saved); err != nil {
			return nil, err
		}
		for number, part := range saved.Parts {
			if _, err := loadRegion(cfg.Game, cfg.Plan, p.shape, number, part); err != nil {
				return nil, err
			}
		}
	}
	var w games.Writer
	d.Save(&w)
	return p, p.host(theDirectory, 1, stewardPriority(cfg.Member.Priority), w.Data)
}

// Enter joins a world by way of any of its peers.
func Enter(cfg Config, local time.Duration, via []wire.Contact) (*Peer, error) {
	p, err := newPeer(cfg, local)
	p.learn(address{Region: theDirectory, Phase: awake, Contacts: via}, false)
	return p, err
}

// due reports whether so long has passed since a time, which it then sets to now.
func (p *Peer) due(at *time.Duration, every time.Duration) bool {
	if p.local-*at < every {
		return false
	}
	*at = p.local
	return true
}

// Receive handles a packet from an authenticated key. It keeps the packet's memory. Call Advance next.
func (p *Peer) Receive(local time.Duration, from string, packet []byte) {
	p.local = local
	header, body, err := wire.Split(packet)
	if err != nil || header.Room != p.out.Header.Room {
		return
	}
	if header.Kind != wire.KindWorld {
		if i := slices.IndexFunc(p.outposts, func(o *outpost) bool { return o.branch == header.Branch }); i >= 0 {
			p.outposts[i].member.Receive(local, from, packet)
			p.outposts[i].wakeAt = local
		}
		return
	}
	var decoder wire.Decoder
	if m, err := decoder.Decode(header.Kind, body); err == nil && hmac.Equal(m.(*wire.World).Pass, room.Pass(p.cfg.Settings.Kinship, from)[:passBytes]) {
		p.handle(from, readMessage(m.(*wire.World).Body))
	}
}

func (p *Peer) handle(from string, m message) {
	switch m := m.(type) {
	case nil:
	case *news:
		p.onNews(m)
	case *call:
		p.onCall(m)
	case *atlas:
		for i, square := range m.Squares {
			m.Squares[i].State = plain.Text(square.State)
			for j, name := range square.Stewards {
				square.Stewards[j] = plain.Text(name)
			}
		}
		p.atlas = m.Squares
	case *mail:
		if o := p.outpost(m.To); o != nil && o.steward != nil {
			o.steward.onMail(from, m)
		}
	default:
		if o := p.outpost(theDirectory); o != nil && o.registrar != nil {
			o.registrar.handle(from, m)
		} else {
			p.refer(from, m)
		}
	}
}

func (p *Peer) send(to string, m message) {
	if to == p.key {
		p.own = append(p.own, readMessage(append([]byte{m.kind()}, encode(m)...))) // It must share no memory.
	} else {
		p.out.SendKey(to, &wire.World{Pass: p.pass[:passBytes], Body: append([]byte{m.kind()}, encode(m)...)})
	}
}

// Advance does what is due, and returns how long the driver may wait.
func (p *Peer) Advance(local time.Duration) time.Duration {
	p.local = local
	own := p.own
	p.own = nil
	for _, m := range own {
		p.handle(p.key, m)
	}
	for i := 0; i < len(p.outposts); i++ {
		if o := p.outposts[i]; local >= o.wakeAt {
			o.advance()
		}
	}
	if p.due(&p.choresAt, choresEvery) {
		p.chores()
	}
	p.outposts = slices.DeleteFunc(p.outposts, func(o *outpost) bool {
		if o.done && p.witness != nil {
			p.witness.Left(o.region, o.member)
		}
		return o.done
	})
	if len(p.out.Packets) > 0 {
		p.cfg.Driver.Send(p.out.Packets)
		p.out.Reset()
	}
	wakeAt := p.choresAt + choresEvery
	for _, o := range p.outposts {
		wakeAt = min(wakeAt, o.wakeAt)
	}
	if len(p.own) > 0 {
		return 0
	}
	return max(wakeAt-local, 0)
}

func (p *Peer) chores() {
	if !p.greeted && p.local > p.answerBy {
		p.err = &room.Error{Code: "unreachable", Message: "the world's directory does not answer, so nobody new can enter; try again, or ask another player for an invite"}
	}
	if p.due(&p.helloAt, p.helloEvery) {
		p.helloEvery = retryAfter
		p.toDirectory(&hello{
			Contact: wire.Contact{Addrs: room.FitAddrs(p.cfg.Member.Addrs)}, Name: p.cfg.Member.Name, Run: p.run, Priority: p.cfg.Member.Priority,
			Leaving: p.parting != nil, SentAt: p.local, Heard: p.book.page(theDirectory).Stamp,
		})
	}
	p.players = slices.DeleteFunc(p.players, func(player *Player) bool { return !player.tend() })
	for _, o := range p.outposts {
		o.review()
	}
	if len(p.talk.unsaid) > 0 && p.due(&p.talk.saidAt, retryAfter) {
		p.repeatLines()
	}
	if p.parting != nil && (p.local >= p.parting.by || p.mayGo()) {
		p.players = slices.DeleteFunc(p.players, func(t *Player) bool { return t.id != "" })
		for _, o := range p.outposts {
			o.leave()
		}
	}
}

// mayGo reports whether a leaver's players are parked. A steward also waits for a successor, if there may be one, and for a save, in case all are leaving.
func (p *Peer) mayGo() bool {
	if p.plays() {
		return false
	}
	cut, saved, company := p.cut, p.saved, len(p.Peers()) > 0
	if o := p.outpost(theDirectory); o != nil && o.entered() {
		cut, saved, company = o.directory().Cut, o.directory().Saved.Cut, company || o.registrar != nil && len(o.registrar.seniority) > 0
	}
	if p.helloEvery = choresEvery; p.parting.cut == 0 {
		p.parting.cut = cut + 1
	}
	return !slices.ContainsFunc(p.outposts, func(o *outpost) bool {
		serves := o.entered() && !o.frozen() && !o.leaving && (o.priority > 0 || o.member.State().IsVoter(o.member.Self()))
		return serves && (saved < p.parting.cut || company && o.member.State().Present() == 1)
	})
}

// Leave parks this peer's players, and hands over its rooms. Done says when that is over.
func (p *Peer) Leave(local time.Duration) {
	if p.parting == nil {
		p.parting, p.helloAt, p.choresAt = &parting{by: local + partingTime}, never, never
		for _, player := range p.players {
			player.Quit()
		}
	}
}

// Done reports whether the peer has left.
func (p *Peer) Done() bool { return p.parting != nil && len(p.outposts) == 0 && !p.plays() }

func (p *Peer) plays() bool {
	return slices.ContainsFunc(p.players, func(t *Player) bool { return t.id != "" })
}

// Shape returns the world's.
func (p *Peer) Shape() games.Regions { return p.shape }

// Err says why this peer cannot go on, or is nil.
func (p *Peer) Err() error { return p.err }

// SetAddrs takes where this peer can be reached now.
func (p *Peer) SetAddrs(addrs []string) { p.cfg.Member.Addrs = addrs }

// Knows reports whether the peer may have something to send a key.
func (p *Peer) Knows(key string) bool {
	for _, o := range p.outposts {
		if o.member.Knows(key) || o.registrar != nil && o.registrar.candidates[key] != nil {
			return true
		}
	}
	return p.book.has(key)
}

// Peers returns some who are likely to outlast this one, for an invite.
func (p *Peer) Peers() []wire.Contact {
	contacts := slices.Clone(p.book.page(theDirectory).Contacts)
	if o := p.outpost(theDirectory); o != nil && o.entered() {
		contacts = nil
		for _, officer := range o.officers { // Of two peers only one votes.
			contacts = append(contacts, officer.Contact)
		}
	}
	return slices.DeleteFunc(contacts, func(c wire.Contact) bool { return c.Key == p.key })
}

// Saved returns the last whole save, which only the directory's stewards have, or nil. Do not change it.
func (p *Peer) Saved() *Save {
	if o := p.outpost(theDirectory); o != nil && o.entered() && o.directory().Saved.Cut > 0 {
		return &o.directory().Saved
	}
	return nil
}

// Unsaved says in words why the world is not being saved, or is "".
func (p *Peer) Unsaved() string {
	switch {
	case p.greeted && p.local > p.answerBy:
		return "The world's directory does not answer, so nothing is being saved"
	case p.someFrozen:
		return "A region is frozen, so the world is not being saved"
	}
	return ""
}

// Atlas returns the map as it was last heard, and asks for news of it.
func (p *Peer) Atlas() (regions []Square, directory Square) {
	if p.due(&p.atlasAt, time.Second/2) {
		p.toDirectory(&ask{Atlas: true})
	}
	if len(p.atlas) != p.shape.Count()+1 {
		return nil, directory
	}
	return p.atlas[:p.shape.Count()], p.atlas[p.shape.Count()]
}

func (p *Peer) onNews(m *news) {
	for _, a := range m.Addresses {
		p.learn(a, m.Official)
	}
	if !m.Official {
		return
	}
	if p.book.unansweredAt = 0; m.Echo != 0 {
		p.clock.add(p.local, m.Echo, m.Now)
	}
	p.talk.noteSaid(m.Said)
	for _, found := range m.Found {
		for _, player := range p.players {
			player.onFound(found)
		}
	}
	for _, orders := range m.Orders {
		if o := p.outpost(orders.Region); o != nil && o.steward != nil && o.generation == orders.Generation {
			o.steward.onOrders(m, orders)
		}
	}
	if m.Every > 0 && len(m.Orders) == 0 {
		if !p.greeted {
			p.greeted, p.talk.heard = true, m.Line
		}
		p.helloEvery, p.busiest, p.cut, p.saved = m.Every, min(m.Busiest, p.shape.Count()-1), m.Cut, m.Saved
		p.someFrozen, p.answerBy = m.Frozen, p.local+m.Every+greetingTime/4
	}
}

// A worldClock follows the directory's, by the answer that took least time.
type worldClock struct {
	offset, roundTrip, at time.Duration
	set                   bool
}

func (c *worldClock) add(local, sentAt, told time.Duration) {
	// A sample's worth fades, since clocks drift and the directory's coordinator changes.
	if roundTrip := local - sentAt; roundTrip >= 0 && (!c.set || roundTrip <= c.roundTrip+(local-c.at)/1000) {
		*c = worldClock{told + roundTrip/2 - local, roundTrip, local, true}
	}
}

// Now returns the world's time.
func (p *Peer) Now() time.Duration { return p.local + p.clock.offset }
