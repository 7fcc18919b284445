package secrets

import (
	"cmp"
	"slices"

	"github.com/understudy/understudy/games"
)

// everyone is whom a share is for when a secret is revealed.
const everyone = -1

// A slot is one secret.
type slot struct {
	secret games.Secret
	isText bool
	// sender is the seat that sealed it.
	sender int
	// cipher is empty until its job is done, and once it is public. former is what it was before the last switch of seeds.
	cipher, former ciphertext
	shares         []share
	// shown has a bit for each seat.
	shown uint32
	// public says that value is known, and revealed that the rules have been told it.
	public, revealed bool
	value            games.Value
	// revealing: the rules await it. It outlasts being forgotten until then, and so does a job's input.
	revealing, forgotten bool
}

type ciphertext struct {
	generation int
	cells      string
}

// A share is a seed's part in opening a slot, masked unless it is for everyone.
type share struct {
	to, seed int
	data     string
}

func (s *slot) isShown(seat int) bool { return seat >= 0 && s.shown&(1<<seat) != 0 }

func (s *slot) share(to, seed int) string {
	if i := slices.IndexFunc(s.shares, func(sh share) bool { return sh.to == to && sh.seed == seed }); i >= 0 {
		return s.shares[i].data
	}
	return ""
}

func (s *slot) publish(value games.Value) {
	s.public, s.value, s.cipher, s.former, s.shares = true, value, ciphertext{}, ciphertext{}, nil
}

// cellsForJob returns what a job starts from.
func (s *slot) cellsForJob() string {
	if !s.public {
		return s.cipher.cells
	}
	var cells string
	for _, block := range blocksOf(s.value, s.isText) {
		cells += unencrypted + block
	}
	return cells
}

func (s *state) index(secret games.Secret) (int, bool) {
	return slices.BinarySearchFunc(s.slots, secret, func(slot *slot, secret games.Secret) int { return cmp.Compare(slot.secret, secret) })
}

// slot returns a blank for one that is gone.
func (d *Dealer) slot(secret games.Secret) *slot {
	if i, found := d.index(secret); found {
		return d.slots[i]
	}
	return &slot{forgotten: true}
}

// Find implements dealer.Stock.
func (d *Dealer) Find(secret games.Secret) (isText, exists bool) {
	s := d.slot(secret)
	return s.isText, !s.forgotten
}

// Made implements dealer.Stock.
func (d *Dealer) Made() (made int) {
	for _, s := range d.slots {
		if s.secret > 0 && !s.forgotten {
			made++
		}
	}
	return made
}

// Obey implements dealer.Stock.
func (d *Dealer) Obey(o games.Order) {
	add := func(isText bool) *slot {
		d.last++
		d.slots = append(d.slots, &slot{secret: d.last, isText: isText})
		return d.slots[len(d.slots)-1]
	}
	switch o.Kind {
	case games.Wrap:
		for _, n := range o.Numbers {
			add(false).publish(games.Value{Number: n})
		}
	case games.ShuffleRows:
		if len(o.Of) > 0 {
			d.addJob(shuffling, o.Of, o.Of[:o.Numbers[0]])
		}
		for _, secret := range o.Of {
			add(d.slot(secret).isText)
		}
	case games.Pick:
		var rows []games.Secret
		for _, secret := range o.Of[1:] {
			rows = append(rows, o.Of[0], secret)
		}
		d.addJob(picking, rows, rows[:2])
		add(d.slot(o.Of[1]).isText)
	case games.Reveal:
		d.reveals = append(d.reveals, o.Of)
	}
	for _, secret := range o.Of {
		s := d.slot(secret)
		s.revealing, s.forgotten = s.revealing || o.Kind == games.Reveal, s.forgotten || o.Kind == games.Forget
		for _, seat := range o.Numbers {
			if o.Kind == games.Show {
				s.shown |= 1 << seat
			}
		}
	}
}

// revealed returns the answers to Reveal that are ready.
func (d *Dealer) revealed() (answers []games.Input) {
	for len(d.reveals) > 0 && !slices.ContainsFunc(d.reveals[0], func(secret games.Secret) bool { return !d.slot(secret).public }) {
		var values []games.Value
		for _, secret := range d.reveals[0] {
			s := d.slot(secret)
			s.revealed, values = true, append(values, s.value)
		}
		answers, d.reveals = append(answers, games.Input{Packet: games.RevealedPacket(values), Seat: games.Watcher}), d.reveals[1:]
	}
	return answers
}

func (d *Dealer) sweep() {
	if !slices.ContainsFunc(d.slots, func(s *slot) bool { return s.forgotten }) {
		return
	}
	needed := map[games.Secret]bool{}
	lists := slices.Clone(d.reveals)
	for _, j := range d.jobs {
		if !j.started() {
			lists = append(lists, j.of)
		}
	}
	for _, secret := range slices.Concat(lists...) {
		needed[secret] = true
	}
	d.slots = slices.DeleteFunc(d.slots, func(s *slot) bool { return s.forgotten && !needed[s.secret] })
}

// lacks reports whether a slot needs a seed's share for a seat, or for everyone.
func (d *Dealer) lacks(s *slot, to, seed int) bool {
	switch {
	case s.cipher.cells == "" || s.share(to, seed) != "":
		return false
	case to == everyone:
		return s.revealing
	}
	reader := d.seats[to].reader
	return s.isShown(to) && !s.forgotten && reader != "" && !d.generations[s.cipher.generation].holds(reader, seed)
}

// eachLack visits the shares that are wanted.
func (d *Dealer) eachLack(visit func(s *slot, to, seed int)) {
	for _, s := range d.slots {
		for to := everyone; to < len(d.seats) && (s.revealing || s.shown != 0); to++ {
			for seed := range seeds {
				if (to == everyone || s.isShown(to)) && d.lacks(s, to, seed) {
					visit(s, to, seed)
				}
			}
		}
	}
}

func (d *Dealer) hasWork() bool {
	lacking := false
	d.eachLack(func(*slot, int, int) { lacking = true })
	return lacking || len(d.jobs) > 0
}

// shareFor returns what a seed owes a reader, or with "" everyone, for some cells.
func shareFor(seed *keyPair, reader, cells string) string {
	if reader == "" {
		return sharesOf(seed, cells)
	}
	return seed.mask(reader, "share"+cells, sharesOf(seed, cells))
}

func (d *Dealer) takeShares(from string, m shares) {
	if m.generation >= len(d.generations) || m.to >= len(d.seats) || !d.generations[m.generation].holds(from, m.seed) {
		return
	}
	reader := ""
	if m.to != everyone {
		if reader = d.seats[m.to].reader; m.bindings != d.seats[m.to].bindings {
			return
		}
	}
	for _, part := range m.parts {
		s := d.slot(part.secret)
		cells := s.cipher.cells
		if s.cipher.generation != m.generation || !d.lacks(s, m.to, m.seed) || 2*len(part.data) != len(cells) {
			continue
		}
		s.shares, d.idle = append(s.shares, share{m.to, m.seed, part.data}), 0
		d.claim(d.generations[m.generation], m.seed, from, "gave a false share", len(cells)/cellSize, func(seed *keyPair) bool {
			return shareFor(seed, reader, cells) == part.data
		})
		if all := [seeds]string{s.share(everyone, 0), s.share(everyone, 1), s.share(everyone, 2)}; !slices.Contains(all[:], "") {
			s.publish(open(cells, all))
		}
	}
}
