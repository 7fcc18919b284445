package secrets

import (
	"bytes"
	"math"
	"slices"

	"github.com/understudy/understudy/games"
)

// savedVersion starts a saved Dealer, which saves and replays store.
const savedVersion = 1

const (
	maxHolderName = 2 * maxName
	maxCells      = 1 << 20
	maxList       = 1 << 20
)

// A coder writes values or reads them, so that one function gives a form both ways.
type coder struct {
	w *games.Writer
	r *games.Reader
}

func number[T ~int | ~int32](c coder, n *T, low, high T) {
	if c.w != nil {
		c.w.Int(int(*n))
	} else {
		*n = T(c.r.IntIn(int(low), int(high)))
	}
}

func unsigned[T uint32 | uint64 | games.Opcode](c coder, n *T) {
	if c.w != nil {
		c.w.Uint64(uint64(*n))
	} else {
		*n = T(c.r.Uint64())
	}
}

func list[T any](c coder, items *[]T, most int, each func(*T)) {
	if c.w != nil {
		c.w.Count(len(*items))
	} else {
		*items = make([]T, c.r.Count(most))
	}
	for i := range *items {
		each(&(*items)[i])
	}
}

// pointers is list for things that are shared.
func pointers[T any](c coder, items *[]*T, most int, each func(*T)) {
	list(c, items, most, func(item **T) {
		if *item == nil {
			*item = new(T)
		}
		each(*item)
	})
}

func (c coder) counts(counts ...*int) {
	for _, n := range counts {
		number(c, n, 0, math.MaxInt32)
	}
}

func (c coder) secret(s *games.Secret) { number(c, s, math.MinInt32, math.MaxInt32) }
func (c coder) anyInt(n *int)          { number(c, n, math.MinInt32, math.MaxInt32) }
func (c coder) key(s *string)          { c.text(s, pointSize) }

func (c coder) flag(b *bool) {
	if c.w != nil {
		c.w.Bool(*b)
	} else {
		*b = c.r.Bool()
	}
}

func (c coder) flags(flags ...*bool) {
	for _, b := range flags {
		c.flag(b)
	}
}

func (c coder) text(s *string, most int) {
	if c.w != nil {
		c.w.Text(*s)
	} else {
		*s = c.r.Text(most)
	}
}

func (c coder) sized(s *string, size int) {
	c.text(s, size)
	c.demand(len(*s) == size)
}

// demand fails a reading in which something does not hold.
func (c coder) demand(holds bool) {
	if !holds && c.r != nil {
		c.r.Fail()
	}
}

// Save implements dealer.Dealer.
func (d *Dealer) Save() []byte {
	if d.encoded == nil {
		w := games.Writer{Data: append(make([]byte, 0, 4096), savedVersion)}
		d.code(coder{w: &w})
		d.encoded = w.Data
	}
	return d.encoded
}

// Load implements dealer.Dealer.
func (d *Dealer) Load(saved []byte) error {
	if d.claims = nil; bytes.Equal(saved, d.Save()) {
		return nil
	}
	r, loaded := games.Reader{Data: saved}, state{}
	if r.Byte() != savedVersion {
		return games.ErrMalformed
	}
	if loaded.code(coder{r: &r}); r.End() != nil || len(loaded.seats) != len(d.seats) || !loaded.consistent() {
		return games.ErrMalformed
	}
	d.state, d.encoded = loaded, nil
	return nil
}

func (s *state) code(c coder) {
	s.company.code(c)
	pointers(c, &s.generations, maxGenerations, func(g *generation) { g.code(c) })
	pointers(c, &s.slots, maxList, func(slot *slot) { slot.code(c) })
	pointers(c, &s.jobs, maxList, func(j *job) { j.code(c) })
	list(c, &s.reveals, maxList, func(of *[]games.Secret) { list(c, of, games.MaxSecrets, c.secret) })
	c.secret(&s.last)
	c.secret(&s.lastSealed)
	c.counts(&s.draftAge, &s.lastJob, &s.idle, &s.closing)
	list(c, &s.deferred, maxList, func(in *games.Input) {
		data := string(in.Data)
		number(c, &in.Seat, games.Watcher, len(s.seats)-1)
		unsigned(c, &in.Op)
		c.text(&data, games.MaxInputBytes)
		in.Data = []byte(data)
	})
	c.text(&s.dispute, 3*maxHolderName)
	ended := s.result != nil
	if c.flag(&ended); ended {
		if s.result == nil {
			s.result = new(games.Result)
		}
		scored := s.result.Scores != nil
		list(c, &s.result.Places, maxList, c.anyInt)
		if c.flag(&scored); scored {
			list(c, &s.result.Scores, maxList, c.anyInt)
		}
		c.text(&s.result.Reason, maxList)
	}
}

func (s *company) code(c coder) {
	unsigned(c, &s.run)
	list(c, &s.devices, maxDevices, func(d *device) {
		c.sized(&d.key, pointSize)
		unsigned(c, &d.member)
	})
	list(c, &s.seats, games.MaxSecretSeats, func(seat *seat) {
		c.text(&seat.name, maxName)
		for _, b := range []*binding{&seat.binding, &seat.asking} {
			c.key(&b.reader)
			c.key(&b.device)
			number(c, &b.player, Person, HouseBot)
		}
		c.counts(&seat.bindings)
		unsigned(c, &seat.trusted)
		c.flags(&seat.away, &seat.claimed, &seat.wantsDeal)
	})
	list(c, &s.awaited, maxGenerations*maxHolders, c.key)
}

func (g *generation) code(c coder) {
	list(c, &g.holders, maxHolders, func(h *holder) {
		c.sized(&h.key, pointSize)
		c.text(&h.name, maxHolderName)
	})
	c.demand(len(g.holders) > 0)
	for seed := range seeds {
		c.key(&g.keys[seed])
		c.text(&g.sealed[seed], maxHolders*pointSize)
		c.flag(&g.published[seed])
	}
	c.flags(&g.void, &g.inherited)
}

func (s *slot) code(c coder) {
	c.secret(&s.secret)
	c.flags(&s.isText, &s.public, &s.revealed, &s.revealing, &s.forgotten)
	size := cellsIn(s.isText) * cellSize
	for _, cipher := range []*ciphertext{&s.cipher, &s.former} {
		c.counts(&cipher.generation)
		c.text(&cipher.cells, size)
		c.demand(cipher.cells == "" || len(cipher.cells) == size)
	}
	list(c, &s.shares, seeds*(games.MaxSecretSeats+1), func(sh *share) {
		number(c, &sh.to, everyone, games.MaxSecretSeats-1)
		number(c, &sh.seed, 0, seeds-1)
		c.sized(&sh.data, size/2)
	})
	c.counts(&s.sender)
	unsigned(c, &s.shown)
	number(c, &s.value.Number, games.NoValue, games.MaxSecretNumber)
	c.text(&s.value.Text, games.MaxSealedBytes)
	c.flag(&s.value.IsText)
	c.demand(s.isText || !s.value.IsText)
}

func (j *job) code(c coder) {
	c.counts(&j.id, &j.generation, &j.target)
	number(c, &j.kind, shuffling, switching)
	number(c, &j.stage, 0, 2*seeds-1)
	list(c, &j.of, maxList, c.secret)
	list(c, &j.columns, games.MaxSecrets, c.flag)
	c.secret(&j.first)
	for _, text := range []*string{&j.salt, &j.origin, &j.input, &j.output} {
		c.text(text, maxCells*cellSize)
	}
}

// consistent checks what the rest of the package relies on without looking.
func (s *state) consistent() bool {
	for i, g := range s.generations {
		for seed, key := range g.keys {
			if key == "" && i < len(s.generations)-1 || key != "" && len(g.sealed[seed]) != len(g.holdersOf(seed))*pointSize {
				return false
			}
		}
	}
	usable := func(g int) bool {
		return g < len(s.generations) && s.generations[g].complete() && !s.generations[g].void
	}
	for i, slot := range s.slots {
		if i > 0 && slot.secret <= s.slots[i-1].secret || slot.secret > s.last || slot.secret < s.lastSealed ||
			slot.cipher.cells != "" && !usable(slot.cipher.generation) || slot.former.cells != "" && !usable(slot.former.generation) {
			return false
		}
	}
	for _, j := range s.jobs {
		if !s.fits(j) || j.started() && (!usable(j.generation) || !usable(j.target)) {
			return false
		}
	}
	return len(s.jobs) == 0 || slices.ContainsFunc(s.generations, func(g *generation) bool { return g.complete() && !g.void })
}

// fits reports whether a job's cells are as many as its rows say, and its secrets of the kinds that its columns do.
func (s *state) fits(j *job) bool {
	columns := len(j.columns)
	if columns == 0 || len(j.of) == 0 || len(j.of)%columns != 0 || j.kind == picking && (columns != 2 || j.columns[0]) || j.kind != picking && j.stage >= seeds {
		return false
	}
	differs := func(secret games.Secret, isText bool) bool {
		i, found := s.index(secret)
		return found && s.slots[i].isText != isText
	}
	for i, secret := range j.of {
		isText := j.columns[i%columns]
		if differs(secret, isText) || j.kind == shuffling && differs(j.first+games.Secret(i), isText) || j.kind == picking && differs(j.first, j.columns[1]) {
			return false
		}
	}
	rows := len(j.of) / columns
	size := rows * j.width() * cellSize
	if !j.started() {
		return j.stage == 0 && j.output == ""
	}
	if len(j.origin) != size {
		return false
	}
	if j.stage >= seeds {
		size = rows * cellSize
	}
	return len(j.input) == size && len(j.output) < size && len(j.output)%cellSize == 0
}
