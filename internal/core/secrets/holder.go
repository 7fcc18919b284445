package secrets

import (
	"maps"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
)

// maxRemembered bounds the generations whose use a holder remembers.
const maxRemembered = 1024

// A Holder is one device's private part: its key, its seeds, and the hands of the seats that it carries.
// It must be shown only a confirmed Dealer, since a rollback cannot unsee a card.
type Holder struct {
	device  *keyPair
	entropy []byte
	seeds   map[string]*keyPair // by public key; nil for one that was sealed falsely
	guests  map[[32]byte]*keyPair
	hands   map[int]hand // by seat
	// Learnt counts the secrets that it has read.
	Learnt int

	// used has where it last worked with or read by each generation, which is known by its first key.
	used   map[string]Moment
	spoilt map[string]bool

	agenda
}

type hand struct {
	reader string
	cards  map[games.Secret]reading
}

type reading struct {
	value      games.Value
	generation int
	shares     [seeds]string
}

// A Moment is a tick of one of a room's branches.
type Moment struct{ Branch, Tick uint32 }

// A Standpoint is a member's place in the room, at a confirmed tick.
type Standpoint struct {
	Moment
	Run    uint64
	Member uint32
	Seats  []Carried
}

// Carried is a seat that a member acts for.
type Carried struct {
	Seat   int
	Player Player
	// Guest, for a browser's seat, is the DeviceSeed of its key, which any peer that has served it knows.
	Guest *[32]byte
	// Plain says that its page is not this member, and PlainFor for how long that has been connected.
	Plain    bool
	PlainFor time.Duration
}

// NewHolder takes the device's DeviceSeed, and entropy that is secret and never used again.
func NewHolder(device, entropy [32]byte) *Holder {
	return &Holder{
		device: newKeyPair(device[:]), entropy: derive(entropy[:], "holder", 32),
		used: map[string]Moment{}, spoilt: map[string]bool{},
	}
}

// draw returns a new random key.
func (h *Holder) draw() *keyPair {
	drawn := derive(h.entropy, "draw", 64)
	h.entropy = drawn[32:]
	return newKeyPair(drawn[:32])
}

// Reset is for a state that does not follow from the last. has reports whether it includes a moment.
func (h *Holder) Reset(has func(Moment) bool) {
	for key, at := range h.used {
		h.spoilt[key] = h.spoilt[key] || !has(at)
	}
	if len(h.used) > maxRemembered {
		h.used, h.spoilt = map[string]Moment{}, map[string]bool{}
	}
	h.seeds, h.guests, h.hands, h.agenda = map[string]*keyPair{}, map[[32]byte]*keyPair{}, map[int]hand{}, agenda{}
}

// seed returns one that the device holds, or nil.
func (h *Holder) seed(g *generation, seed int) *keyPair {
	key := g.keys[seed]
	if key == "" || !g.holds(h.device.public, seed) {
		return nil
	}
	if _, tried := h.seeds[key]; !tried {
		holders := g.holdersOf(seed)
		i := slices.IndexFunc(holders, func(other holder) bool { return other.key == h.device.public })
		if h.seeds[key] = newKeyPair([]byte(h.device.mask(key, "seed", g.sealed[seed][i*pointSize:][:pointSize]))); h.seeds[key].public != key {
			h.seeds[key], h.against = nil, holders[0].name
		}
	}
	return h.seeds[key]
}

func (h *Holder) guestKey(c Carried) *keyPair {
	if c.Guest != nil && h.guests[*c.Guest] == nil {
		h.guests[*c.Guest] = newKeyPair(c.Guest[:])
	}
	if c.Guest == nil {
		return nil
	}
	return h.guests[*c.Guest]
}

// readerOf returns the key that a seat is bound to, if this device has it for that seat.
func (h *Holder) readerOf(d *Dealer, c Carried) *keyPair {
	switch guest, reader := h.guestKey(c), d.seats[c.Seat].reader; {
	case guest != nil && guest.public == reader:
		return guest
	case !c.Plain && h.device.public == reader:
		return h.device
	}
	return nil
}

// Look reads what has been shown to the seats that the device carries, for their views. It returns the generations that it used.
func (h *Holder) Look(d *Dealer, carried []Carried) (used []*generation) {
	d.eyes = func(seat int, s *slot) (games.Value, bool) {
		read, ok := h.hands[seat].cards[s.secret]
		return read.value, ok
	}
	hands := map[int]hand{}
	for _, c := range carried {
		reader := h.readerOf(d, c)
		if reader == nil {
			continue
		}
		held := h.hands[c.Seat]
		if held.reader != reader.public {
			held = hand{reader.public, map[games.Secret]reading{}}
		}
		maps.DeleteFunc(held.cards, func(secret games.Secret, _ reading) bool { return !d.slot(secret).isShown(c.Seat) })
		for _, s := range d.slots {
			if old, ok := held.cards[s.secret]; !s.isShown(c.Seat) || s.cipher.cells == "" || ok && old.generation == s.cipher.generation {
				continue
			}
			g := d.generations[s.cipher.generation]
			if read, ok := h.read(g, s, c.Seat, reader); ok {
				held.cards[s.secret], used = read, append(used, g)
				h.Learnt++
			}
		}
		hands[c.Seat] = held
	}
	h.hands = hands
	return used
}

func (h *Holder) read(g *generation, s *slot, seat int, reader *keyPair) (read reading, ok bool) {
	own := func(seed int) bool { return g.holds(reader.public, seed) && h.seed(g, seed) != nil }
	if slices.ContainsFunc(allSeeds, func(seed int) bool { return s.share(seat, seed) == "" && !own(seed) }) {
		return read, false
	}
	for seed := range seeds {
		if own(seed) {
			read.shares[seed] = sharesOf(h.seed(g, seed), s.cipher.cells)
		} else {
			read.shares[seed] = reader.mask(g.keys[seed], "share"+s.cipher.cells, s.share(seat, seed))
		}
	}
	read.value, read.generation = open(s.cipher.cells, read.shares), s.cipher.generation
	return read, true
}
