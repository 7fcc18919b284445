package secrets

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/understudy/understudy/games"
)

// The dealer's inputs, which the rules never see. Replays store them, so their form is fixed.
const (
	// OpMessage is from a device: its member's number, which the room adds, a kind, and the fields below.
	OpMessage games.Opcode = 0x09
	// OpNews is from the room: a kind, and two numbers.
	OpNews games.Opcode = 0x0a
)

// MaxMessageBytes leaves room for the member's number.
const MaxMessageBytes = games.MaxInputBytes - 5

// A message is something that a device tells the dealer.
type message interface{ code(c coder) }

type (
	// hello ties a member to its key. spoilt says that it has used these seeds in play that this branch does not have.
	hello struct {
		key, signature string
		spoilt         bool
	}
	// bound names the key that reads the input's seat. That key signs the device's.
	bound struct {
		reader, signature string
		player            Player
	}
	drawn struct {
		seed                   int
		key, signature, sealed string
	}
	piece struct {
		job, stage, first int
		cells             string
	}
	shares struct {
		generation, seed, to, bindings int
		parts                          []part
	}
	part struct {
		secret games.Secret
		data   string
	}
	objection struct{ against string }
	published struct{ seed string }
)

// kinds numbers the messages.
var kinds = []func() message{
	func() message { return new(hello) }, func() message { return new(bound) }, func() message { return new(drawn) },
	func() message { return new(piece) }, func() message { return new(shares) }, func() message { return new(objection) },
	func() message { return new(published) },
}

func (m *hello) code(c coder) {
	c.sized(&m.key, pointSize)
	c.sized(&m.signature, signatureSize)
	c.flag(&m.spoilt)
}

func (m *bound) code(c coder) {
	c.sized(&m.reader, pointSize)
	c.text(&m.signature, signatureSize)
	number(c, &m.player, Person, HouseBot)
}

func (m *drawn) code(c coder) {
	number(c, &m.seed, 0, seeds-1)
	c.sized(&m.key, pointSize)
	c.sized(&m.signature, signatureSize)
	c.text(&m.sealed, maxHolders*pointSize)
}

func (m *piece) code(c coder) {
	c.counts(&m.job, &m.stage)
	number(c, &m.first, 0, maxCells)
	c.text(&m.cells, pieceCells*cellSize)
}

func (m *shares) code(c coder) {
	c.counts(&m.generation, &m.bindings)
	number(c, &m.seed, 0, seeds-1)
	number(c, &m.to, everyone, games.MaxSecretSeats-1)
	list(c, &m.parts, sharesAtOnce, func(p *part) {
		c.secret(&p.secret)
		c.text(&p.data, textCells*pointSize)
	})
}

func (m *objection) code(c coder) { c.text(&m.against, maxHolderName) }
func (m *published) code(c coder) { c.sized(&m.seed, pointSize) }

func encodeMessage(m message) []byte {
	var w games.Writer
	w.Int(slices.IndexFunc(kinds, func(blank func() message) bool { return reflect.TypeOf(blank()) == reflect.TypeOf(m) }))
	m.code(coder{w: &w})
	return w.Data
}

// decodeMessage returns nil for a malformed one.
func decodeMessage(data []byte) (member uint32, m message) {
	r := games.Reader{Data: data}
	member = uint32(r.Uint64())
	m = kinds[r.IntIn(0, len(kinds)-1)]()
	if m.code(coder{r: &r}); r.End() != nil {
		return 0, nil
	}
	return member, m
}

// From returns the input that carries a member's message.
func From(member uint32, seat int, message []byte) games.Input {
	var w games.Writer
	w.Uint64(uint64(member))
	return games.Input{Packet: games.Packet{Op: OpMessage, Data: append(w.Data, message...)}, Seat: seat}
}

func helloText(run uint64, member uint32) []byte { return fmt.Appendf(nil, "hello %d %d", run, member) }
func boundText(device string) []byte             { return []byte("read at " + device) }

// hear ignores what is malformed, late or out of turn: several holders may answer at once.
func (d *Dealer) hear(in games.Input) {
	member, decoded := decodeMessage(in.Data)
	from := d.keyOf(member)
	if m, ok := decoded.(*hello); ok && from == "" {
		d.greet(member, m)
	}
	if from == "" {
		return
	}
	dealing := !d.halted() && d.closing == 0
	switch m := decoded.(type) {
	case *bound:
		if in.Seat >= 0 && in.Seat < len(d.seats) && (m.reader == from || signed(m.reader, boundText(from), m.signature)) {
			d.bind(in.Seat, binding{m.reader, from, m.player})
		}
	case *drawn:
		d.takeDraw(from, *m)
	case *piece:
		if dealing {
			d.takePiece(from, *m)
		}
	case *shares:
		if dealing {
			d.takeShares(from, *m)
		}
	case *objection:
		if name := d.holderName(from); name != "" && d.dispute == "" {
			d.dispute = fmt.Sprintf("%s found that %s dealt falsely", name, m.against)
			d.claims = append(d.claims, claim{by: holder{from, name}})
			d.dropDraft()
		}
	case *published:
		key := newKeyPair([]byte(m.seed)).public
		for _, g := range d.generations {
			if seed := slices.Index(g.keys[:], key); seed >= 0 && d.owes(g, seed) {
				g.published[seed] = true
			}
		}
	}
}

func (d *Dealer) greet(member uint32, m *hello) {
	if len(d.devices) >= maxDevices || !signed(m.key, helloText(d.run, member), m.signature) {
		return
	}
	d.devices = append(d.devices, device{m.key, member})
	if name := d.holderName(m.key); m.spoilt && name != "" && d.dispute == "" {
		d.dispute = name + " has seen more of this hand while the room was split"
		d.dropDraft()
	}
}

// holderName returns "" for a device that holds no seed that is in use.
func (d *Dealer) holderName(key string) string {
	for _, g := range slices.Backward(d.generations) {
		if i := g.indexOf(key); i >= 0 && !g.void && g.complete() {
			return g.holders[i].name
		}
	}
	return ""
}

// The kinds of news.
const (
	placed = iota
	gone
	claimed
	stopped
	vouches
	wantsDeal
)

func news(seat, kind int, a, b uint64) games.Input {
	var w games.Writer
	w.Int(kind)
	w.Uint64(a)
	w.Uint64(b)
	return games.Input{Packet: games.Packet{Op: OpNews, Data: w.Data}, Seat: seat}
}

// Placed says where the match is being played. run must differ between rooms and between branches.
func Placed(run uint64, isFork bool) games.Input {
	if isFork {
		return news(games.Watcher, placed, run, 1)
	}
	return news(games.Watcher, placed, run, 0)
}

// Gone says that a member is no longer present.
func Gone(member uint32) games.Input { return news(games.Watcher, gone, uint64(member), 0) }

// Claimed says that a seat has been given to another browser.
func Claimed(seat int) games.Input { return news(seat, claimed, 0, 0) }

// Stopped says that the match is to end with no result.
func Stopped() games.Input { return news(games.Watcher, stopped, 0, 0) }

// Vouches is a seat's consent to the new key of another.
func Vouches(seat, other int) games.Input { return news(seat, vouches, uint64(other), 0) }

// WantsDeal is a seat's vote for a new deal.
func WantsDeal(seat int) games.Input { return news(seat, wantsDeal, 0, 0) }

func (d *Dealer) hearRoom(in games.Input) {
	r := games.Reader{Data: in.Data}
	switch kind, a, b := r.Int(), r.Uint64(), r.Uint64(); {
	case kind == placed:
		d.move(a, b != 0)
	case kind == gone:
		d.devices = slices.DeleteFunc(d.devices, func(dev device) bool { return uint64(dev.member) == a })
	case kind == stopped:
		d.closing = max(d.closing, 1)
	case in.Seat < 0 || in.Seat >= len(d.seats):
	case kind == claimed:
		d.seats[in.Seat].claimed = true
	case kind == wantsDeal:
		d.seats[in.Seat].wantsDeal = true
	case kind == vouches && a < uint64(len(d.seats)) && d.mayVouch(in.Seat, int(a)):
		d.seats[a].trusted |= 1 << in.Seat
	}
}
