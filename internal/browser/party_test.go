package browser

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/internal/core/channel"
	"github.com/understudy/understudy/internal/core/machine"
	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/session"
)

const (
	// hop is how long everything takes: a packet, a call, or a page's answer to an order.
	hop       = 4 * time.Millisecond
	partyRoom = 4747
	// laptopsEnd is how the laptop describes its end of a link.
	laptopsEnd = "laptop"
)

// A party is a laptop and phones on a virtual clock. It does for each core what its page would.
type party struct {
	*testing.T
	now    time.Duration
	next   []func()
	laptop *laptop
	phones []*phone
	// isolated: no link opens between two phones.
	isolated bool
	// slowLaptop: it answers calls, but no link to it opens.
	slowLaptop bool
	// hashes are the first that any phone showed, by tick.
	hashes map[uint32]string
}

// newParty returns once the laptop carries a guest for each phone, whose core has just started.
func newParty(t *testing.T, phones int) *party {
	p := &party{T: t, hashes: map[uint32]string{}}
	p.laptop = newLaptop(p, 1+phones)
	for i := range phones {
		f := &phone{party: p, number: i}
		guest := start{Guest: fmt.Sprintf("the key that page %d has made for itself", i), Name: fmt.Sprint("phone ", i), Room: session.RoomID(partyRoom)}
		var err error
		f.atLaptop, err = p.laptop.carrier.Guest(p.now, seat.Device{Key: guest.Guest, Name: guest.Name, Address: fmt.Sprint("192.0.2.", i)})
		p.must(err)
		p.until("the laptop has seated "+guest.Name, f.atLaptop.Present)
		p.phones = append(p.phones, f)
		f.startCore(guest, byte(1+i))
	}
	return p
}

func (f *phone) startCore(guest start, seed byte) {
	cfg := Config{Page: f.obey, Games: []*games.Type{bomber.Type()}, Date: func() time.Time { return time.Unix(0, 0).Add(f.party.now) }}
	copy(cfg.Seed[:], bytes.Repeat([]byte{seed}, len(cfg.Seed)))
	f.core, f.wires, f.frozen, f.status = New(cfg), map[int]func(Kind, []byte){}, false, session.Status{}
	f.tell(0, news{Start: &guest})
}

func (p *party) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *party) later(do func()) { p.next = append(p.next, do) }

func (p *party) run(span time.Duration) {
	for end := p.now + span; p.now < end; {
		due := p.next
		p.now, p.next = p.now+hop, nil
		for _, do := range due {
			do()
		}
		p.laptop.advance()
		for _, f := range p.phones {
			if p.now >= f.wakeAt {
				f.handle(Timer, 0, nil)
			}
		}
	}
}

func (p *party) until(what string, done func() bool) {
	p.Helper()
	for limit := p.now + 30*time.Second; !done(); p.run(hop) {
		if p.now > limit {
			for _, f := range p.phones {
				p.Logf("phone %d (%s): %+v", f.number, f.left, f.status.Status)
			}
			p.Fatal("gave up waiting until", what)
		}
	}
}

// untilAll waits for a condition on each of some phones.
func (p *party) untilAll(what string, phones []*phone, met func(*phone) bool) {
	p.Helper()
	p.until(what, func() bool { return !slices.ContainsFunc(phones, func(f *phone) bool { return !met(f) }) })
}

// A phone is a core, and what its page has been told.
type phone struct {
	party  *party
	number int
	core   *Core
	wakeAt time.Duration
	wires  map[int]func(Kind, []byte) // by link
	frozen bool
	// atLaptop is its guest there, until the core speaks and the page closes its socket.
	atLaptop *seat.Seat

	told        []byte
	status      session.Status
	longestWait time.Duration
	// left is the code with which its core ended.
	left string
}

func (f *phone) handle(kind Kind, link int, data []byte) {
	if now := f.party.now; !f.frozen {
		f.wakeAt = now + f.core.Handle(now, kind, link, data)
	}
}

func (f *phone) tell(link int, n news) {
	data, err := json.Marshal(n)
	f.party.must(err)
	// As from a page, the fields that are not set are absent.
	data = bytes.Replace(data, []byte(`"command":null,`), nil, 1)
	f.party.later(func() { f.handle(Control, link, data) })
}

func (f *phone) command(line string) { f.tell(0, news{Command: []byte(line)}) }

// inlet returns the way into one of this phone's links.
func (f *phone) inlet(link int) func(Kind, []byte) {
	return func(kind Kind, data []byte) { f.party.later(func() { f.handle(kind, link, data) }) }
}

// obey is the core's Page.
func (f *phone) obey(kind Kind, link int, data []byte) {
	switch kind {
	case Events:
		f.told = append(f.told, data...)
		f.read(data)
	case Control:
		var o order
		f.party.must(json.Unmarshal(data, &o))
		f.carryOut(link, o)
	default:
		if send := f.wires[link]; send != nil {
			send(kind, slices.Clone(data))
		}
	}
}

func (f *phone) carryOut(link int, o order) {
	p := f.party
	switch {
	case o.Call != nil:
		p.later(func() { p.laptop.onCall(f, o.Call) })
	case o.Rules != "":
		p.later(func() { f.inlet(0)(Rules, nil) })
	case o.Open != nil:
		f.tell(link, news{Described: fmt.Sprint(f.number, link)})
	case o.Close:
		delete(f.wires, link)
	case o.Accept == laptopsEnd && p.slowLaptop:
	case o.Accept == laptopsEnd:
		f.wires[link] = p.laptop.connect(f.core.mesh.key, f.inlet(link))
		f.tell(link, news{Opened: true})
	case o.Accept != "" && !p.isolated:
		var number, theirs int
		_, err := fmt.Sscan(o.Accept, &number, &theirs)
		p.must(err)
		other := p.phones[number]
		f.wires[link], other.wires[theirs] = other.inlet(theirs), f.inlet(link)
		f.tell(link, news{Opened: true})
		other.tell(theirs, news{Opened: true})
	}
}

// read takes the core's events, and compares each hash with the other phones'.
func (f *phone) read(lines []byte) {
	p := f.party
	if f.atLaptop != nil {
		f.atLaptop.Release(p.now, false)
		f.atLaptop = nil
	}
	for line := range bytes.Lines(lines) {
		var head struct{ Event, Code string }
		switch p.must(json.Unmarshal(line, &head)); head.Event {
		case "left":
			f.left = head.Code
		case "error":
			p.Errorf("phone %d was told %s", f.number, line)
		case "status":
			f.status = session.Status{}
			p.must(json.Unmarshal(line, &f.status))
			tick, page := f.status.Tick, f.status.Page
			if first, seen := p.hashes[tick]; seen && first != page.Hash {
				p.Fatalf("tick %d has the hashes %s and %s", tick, first, page.Hash)
			}
			p.hashes[tick], f.longestWait = page.Hash, max(f.longestWait, page.LongestWait)
		}
	}
}

// peers counts those in the phone's last status that pass a test.
func (f *phone) peers(test func(seat.Peer) bool) int {
	return len(slices.DeleteFunc(slices.Clone(f.status.Peers), func(p seat.Peer) bool { return !test(p) }))
}

// said returns the chat lines that phones have sent, as this one has them.
func (f *phone) said() (lines []string) {
	for _, line := range f.status.Chat {
		if line.Name != "" {
			lines = append(lines, line.Text)
		}
	}
	return lines
}

// A laptop is a native member, with as much of a driver as pages need of their origin.
type laptop struct {
	party     *party
	private   ed25519.PrivateKey
	key       string
	peer      *member.Member
	carrier   *seat.Carrier
	links     map[string]func(Kind, []byte) // by key
	unplugged bool
}

func newLaptop(p *party, seats int) *laptop {
	l := &laptop{party: p, private: ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)), links: map[string]func(Kind, []byte){}}
	l.key = channel.KeyOf(l.private)
	catalog := setup.Catalog{Linked: []*games.Type{bomber.Type()}}
	plan, err := catalog.Plan(setup.Choice{Game: "bomber", Players: seats, Options: games.Options{"rounds": "0"}}, 1)
	p.must(err)
	settings := room.Settings{ID: partyRoom, Invitation: "an invitation", Kinship: "a kinship", Grace: 5 * time.Second, Hold: 90 * time.Second, MemberLimit: room.MaxMembers}
	l.peer, err = member.Host(member.Config{
		Machine: machine.New(machine.Config{Key: l.key}), Applicant: wire.Applicant{Name: "laptop"}, Catalog: catalog.Find, Seed: 1,
	}, nobody{}, p.now, settings, plan, nil)
	p.must(err)
	l.carrier = seat.Carry(l.peer, l)
	l.advance()
	return l
}

func (l *laptop) answer(offer *wire.Signal) []byte {
	return channel.Seal(l.private, wire.Signal{To: offer.From, Serial: offer.Serial, Answer: true, SDP: laptopsEnd})
}

func (l *laptop) onCall(f *phone, call *session.Call) {
	switch offer := channel.Open(call.Signal); {
	case l.unplugged:
	case call.Apart:
		f.tell(0, news{Reply: &session.Reply{Error: &seat.Problem{Code: "apart"}}})
	case offer == nil || call.Room != session.RoomID(partyRoom) || !l.carrier.HasGuest(call.Guest):
		l.party.Errorf("phone %d made the call %+v", f.number, call)
	default:
		f.tell(0, news{Reply: &session.Reply{Signal: l.answer(offer), Pass: l.peer.State().PassFor(offer.From), Games: []string{"bomber"}}})
	}
}

// connect takes the way to a phone, and returns the way back.
func (l *laptop) connect(key string, out func(Kind, []byte)) func(Kind, []byte) {
	l.links[key] = out
	var joiner channel.Joiner
	return func(kind Kind, data []byte) {
		if kind == Piece {
			data = joiner.Add(data, wire.MaxPacket)
		}
		l.party.later(func() { l.receive(key, data) })
	}
}

func (l *laptop) receive(from string, packet []byte) {
	switch signal := channel.Open(packet); {
	case l.unplugged || packet == nil:
	case bytes.Equal(packet, []byte{channel.Ping}):
		l.send(from, []byte{channel.Pong})
	case signal == nil:
		l.peer.Receive(l.party.now, from, packet)
	case signal.To == l.key:
		l.send(from, l.answer(signal))
	case !signal.Forwarded:
		l.send(signal.To, channel.Forward(*signal))
	}
}

func (l *laptop) send(key string, packet []byte) {
	if out := l.links[key]; out != nil && len(packet) <= wire.MaxDatagram {
		out(Datagram, slices.Clone(packet))
	} else if out != nil {
		channel.Split(packet, func(piece []byte) { out(Piece, piece) })
	}
}

func (l *laptop) advance() {
	if l.unplugged {
		return
	}
	l.peer.Advance(l.party.now)
	l.carrier.Advance(l.party.now)
	for _, packet := range l.peer.Output().Packets {
		l.send(packet.Key, packet.Data)
	}
	l.peer.Done()
}

func (*laptop) PeerID(key string) string { return fmt.Sprintf("%x", key) }
func (*laptop) Path(string) seat.Path    { return seat.Direct }
func (*laptop) Via(string) string        { return "" }
func (*laptop) Addrs() []string          { return nil }
func (*laptop) BytesSent() uint64        { return 0 }
func (*laptop) Date() time.Time          { return time.Unix(0, 0) }
