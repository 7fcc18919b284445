// Package browser drives a peer inside a web page, as package node does on
// sockets. The page makes the WebRTC links and keeps the time; all decisions are
// made here. It is pure. Package reactor compiles it to WebAssembly.
package browser

import (
	"cmp"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"github.com/mr-tron/base58"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/channel"
	"github.com/understudy/understudy/internal/core/machine"
	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/core/secrets"
	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/session"
)

// Config is what a core is made with.
type Config struct {
	Page Page
	// Seed is random. The peer's key comes from it, and never leaves the core.
	Seed [ed25519.SeedSize + 16]byte
	// Games are those built in, and Compile readies a module.
	Games   []*games.Type
	Compile func(module []byte) (*games.Type, error)
	Date    func() time.Time
}

// A Core is one page's peer.
type Core struct {
	cfg     Config
	mesh    mesh
	guest   start
	modules modules
	catalog setup.Catalog
	// wanted are the games whose rules the page is fetching, which it does in order.
	wanted []room.GameRef
	// welcome is the origin's reply. The peer is made once the link that it answers has opened.
	welcome *session.Reply
	peer    *member.Member
	carrier *seat.Carrier
	player  player
	meshAt  time.Duration
	hidden  bool
	// apart: this page has found that it cannot reach the others, and is telling its origin.
	apart bool
	// ending is why the peer is leaving the room.
	ending error
	ended  bool
}

// New returns a core that waits for the page to say who its guest is.
func New(cfg Config) *Core {
	c := &Core{cfg: cfg, modules: modules{compile: cfg.Compile}}
	private := ed25519.NewKeyFromSeed(cfg.Seed[:ed25519.SeedSize])
	c.mesh = mesh{
		page: cfg.Page, private: private, key: channel.KeyOf(private), rand: games.Rand(binary.BigEndian.Uint64(cfg.Seed[ed25519.SeedSize:])),
		wantedAt: map[string]time.Duration{}, call: c.call, failed: c.linkFailed, deliver: c.deliver,
	}
	return c
}

// Handle takes an event, whose data it keeps, and returns how long until it wants a Timer.
func (c *Core) Handle(local time.Duration, kind Kind, link int, data []byte) (wait time.Duration) {
	wait = wire.TickPeriod
	if c.ended {
		return time.Hour
	}
	defer func() {
		if recovered := recover(); recovered != nil {
			c.end(seat.NewFault(recovered))
		}
	}()
	m := &c.mesh
	m.setTime(local)
	switch kind {
	case Datagram, Piece:
		m.receive(kind, link, data)
	case Control:
		c.onNews(link, data)
	case Rules:
		c.onRules(data)
	}
	if c.guest.Guest != "" && m.local >= c.meshAt {
		c.meshAt = m.local + wire.TickPeriod
		m.advance(func(key string) bool { return c.peer != nil && c.peer.Knows(key) })
	}
	if c.peer == nil && c.welcome != nil && m.openTo(m.origin) != nil {
		c.join()
	}
	if c.peer != nil && !c.ended {
		wait = c.advance()
	}
	return wait
}

func (c *Core) onNews(link int, data []byte) {
	var n news
	switch {
	case json.Unmarshal(data, &n) != nil:
	case link != 0:
		c.mesh.onNews(link, &n)
	case n.Start != nil:
		c.guest = *n.Start
	case n.Reply != nil:
		c.onReply(n.Reply)
	case n.Command != nil:
		c.player.queue(n.Command)
	case n.Hidden != nil:
		c.hidden = *n.Hidden
	}
}

func (c *Core) call(offer []byte) {
	c.cfg.Page.order(0, order{Call: &session.Call{Guest: c.guest.Guest, Room: c.guest.Room, Signal: offer, Apart: offer == nil, Member: c.peer != nil}})
}

func (c *Core) onReply(reply *session.Reply) {
	switch {
	case reply.Error == nil:
		if c.peer == nil {
			c.welcome = reply
		}
		c.mesh.seenAs = reply.SeenAs
		c.mesh.onReply(reply.Signal)
	case reply.Error.Code == "busy":
	case c.peer == nil, c.apart && reply.Error.Code == "apart":
		c.leave(session.Refusal(reply.Error.Code, reply.Error.Message))
	}
}

// linkFailed gives up being a peer if that leaves no link to another browser. It first tells the origin, which shows
// that there is one to be the guest of. A link to the origin has opened before, so its failure is no sign of the network's.
func (c *Core) linkFailed(key string) {
	isBrowser := func(key string) bool {
		if c.peer.State() == nil {
			return key != c.mesh.origin
		}
		m := c.peer.State().MemberByKey(key)
		return m == nil && key != c.mesh.origin || m != nil && m.Browser
	}
	switch {
	case c.peer == nil:
		c.end(session.Refusal("unreachable", "this network lets no WebRTC through to the page's server"))
	case key != c.mesh.origin && c.mesh.find(func(l *link) bool { return l.open && isBrowser(l.key) == isBrowser(key) }) == nil:
		c.apart = true
		c.call(nil)
	}
}

func (c *Core) join() {
	id, _ := strconv.ParseUint(c.guest.Room, 36, 64) // The origin has read it.
	shared := slices.DeleteFunc(slices.Clone(c.cfg.Games), func(t *games.Type) bool { return !slices.Contains(c.welcome.Games, t.Name) })
	c.catalog = setup.Catalog{Linked: shared, Modules: &c.modules}
	c.peer = member.Join(member.Config{
		Machine:   machine.New(machine.Config{Key: c.mesh.key}),
		Applicant: wire.Applicant{Contact: wire.Contact{Key: c.mesh.key}, Name: c.guest.Name, Browser: true},
		Catalog:   c.findGame, ModuleBytes: c.modules.whole, Seed: binary.BigEndian.Uint64(c.cfg.Seed[ed25519.SeedSize+8:]),
		Entropy: sha256.Sum256(c.cfg.Seed[:]), DeviceSeed: secrets.DeviceSeed([]byte(cmp.Or(c.guest.Hand, string(c.cfg.Seed[:])))),
	}, nobody{}, c.mesh.local, id, c.welcome.Pass, []wire.Contact{{Key: c.mesh.origin}})
	c.carrier = seat.Carry(c.peer, (*driver)(c))
	c.player.core = c
}

// findGame calls any game that it lacks a module, so that the peer lives to hand over.
func (c *Core) findGame(ref room.GameRef) (*games.Type, error) {
	if t, err := c.catalog.Find(ref); err == nil {
		return t, nil
	}
	return nil, room.ErrNoModule
}

func (c *Core) deliver(from string, packet []byte) {
	if c.peer != nil {
		c.peer.Receive(c.mesh.local, from, packet)
	}
}

func (c *Core) advance() time.Duration {
	local := c.mesh.local
	playing := func() bool { return c.carrier.Entered() && c.ending == nil && !c.ended }
	if playing() {
		c.peer.Rest(local, c.hidden)
		c.player.act(local)
	}
	wait := c.peer.Advance(local)
	c.carrier.Advance(local)
	c.flush()
	if !playing() {
		return wait
	}
	if c.player.session == nil { // A state that came in chunks has only just been loaded.
		return 0
	}
	wait = min(wait, c.player.show(local))
	// A page has one thread for all this, so its bots think on the tick.
	for _, thought := range c.peer.Thoughts() {
		thought.Think()
		c.peer.Act(local, thought)
		wait = 0
	}
	return wait
}

func (c *Core) flush() {
	out := c.peer.Output()
	for _, packet := range out.Packets {
		c.mesh.send(packet.Key, packet.Data)
	}
	for _, e := range out.Events {
		switch e.Kind {
		case member.Failed:
			c.end(session.Refusal(e.Code, e.Message))
		case member.Left:
			c.end(c.ending)
		}
	}
	needs, fetched := out.Needs, out.Fetched
	c.peer.Done()
	switch {
	case fetched.Bytes != nil:
		c.loaded(c.modules.Add(fetched.Game.Digest, fetched.Bytes))
	case slices.Contains(c.wanted, needs): // The peer asks every second.
	case needs.Digest != "":
		c.wanted = append(c.wanted, needs)
		c.cfg.Page.order(0, order{Rules: needs.Digest})
	case needs.Name != "":
		c.leave(session.ErrLinkedGame)
	}
}

// onRules takes them from the page's origin, which spares it a second copy of the client. Failing that, a member sends the whole package.
func (c *Core) onRules(rules []byte) {
	game := c.wanted[0]
	if c.wanted = c.wanted[1:]; len(rules) > 0 {
		c.loaded(c.modules.add(game.Digest, rules))
	} else {
		c.peer.Fetch(game)
	}
}

func (c *Core) loaded(err error) {
	if err != nil {
		c.leave(session.Refusal("game", "the room's game cannot be loaded in this browser: "+err.Error()))
	}
}

// leave hands over this peer's roles, and then ends.
func (c *Core) leave(why error) {
	switch {
	case c.peer == nil:
		c.end(why)
	case c.ending == nil:
		c.ending = why
		c.peer.Leave(c.mesh.local)
	}
}

func (c *Core) end(why error) {
	if !c.ended {
		c.ended = true
		c.cfg.Page(Events, 0, session.AppendLeft(nil, why))
	}
}

// nobody listens: a page stores nothing.
type nobody struct{}

func (nobody) Loaded(*room.State)                              {}
func (nobody) Applied(*room.State, *wire.Frame, *room.Applied) {}

// driver is a core as its carrier sees it.
type driver Core

func (*driver) PeerID(key string) string { return base58.Encode([]byte(key)) }
func (*driver) Addrs() []string          { return nil }
func (*driver) Via(string) string        { return "" }
func (d *driver) BytesSent() uint64      { return d.mesh.sent }
func (d *driver) Date() time.Time        { return d.cfg.Date() }

func (d *driver) Path(key string) seat.Path {
	if d.mesh.alive(d.mesh.openTo(key)) {
		return seat.Direct
	}
	return seat.NoPath
}
