package regions

import (
	"bytes"
	"math"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// Limits on what is read.
const (
	maxRegions = games.MaxRegionsAcross * games.MaxRegionsAcross
	// MaxPlayers is how many a world remembers.
	MaxPlayers = 1 << 16
	// maxBorn is how many may begin in each region, so that a small world's state stays small.
	maxBorn = 4096
	// MaxSaveBytes limits the state of one region.
	MaxSaveBytes = 1 << 20
)

// A coder writes fields or reads them, so that each form is spelt out once.
type coder struct {
	w *games.Writer
	r *games.Reader
}

// A form lists its fields to a coder.
type form interface{ code(coder) }

func encode(f form) []byte {
	var w games.Writer
	f.code(coder{w: &w})
	return w.Data
}

func decode(data []byte, f form) bool {
	r := games.Reader{Data: data}
	f.code(coder{r: &r})
	return r.End() == nil
}

func number[T ~int | ~int64 | ~uint8 | ~uint16](c coder, n *T, low, high int64) {
	if c.w != nil {
		c.w.Int64(int64(*n))
	} else if read := c.r.Int64(); read < low || read > high {
		c.r.Fail()
		*n = T(low)
	} else {
		*n = T(read)
	}
}

func (c coder) count(n *int)  { number(c, n, 0, math.MaxInt32-1) }
func (c coder) region(n *int) { number(c, n, 0, maxRegions-1) }

func (c coder) time(t *time.Duration) {
	const century = 100 * 365 * 24 * time.Hour
	micros := int64(*t / time.Microsecond)
	if number(c, &micros, -century.Microseconds(), century.Microseconds()); c.r != nil {
		*t = time.Duration(micros) * time.Microsecond
	}
}

func (c coder) bits(n *uint64) {
	if c.w != nil {
		c.w.Uint64(*n)
	} else {
		*n = c.r.Uint64()
	}
}

func (c coder) flag(b *bool) {
	if c.w != nil {
		c.w.Bool(*b)
	} else {
		*b = c.r.Bool()
	}
}

func (c coder) text(s *string, limit int) {
	if c.w != nil {
		c.w.Text(*s)
	} else {
		*s = c.r.Text(limit)
	}
}

func (c coder) id(s *string) { c.text(s, room.MaxNameBytes) }

func (c coder) bytes(b *[]byte, limit int) {
	if c.w != nil {
		c.w.Bytes(*b)
	} else {
		*b = bytes.Clone(c.r.Bytes(limit))
	}
}

func (c coder) packet(p *games.Packet) {
	number(c, &p.Op, 0, math.MaxUint16)
	c.bytes(&p.Data, games.MaxInputBytes)
}

func (c coder) contact(contact *wire.Contact) {
	if c.w != nil {
		wire.PutContact(c.w, *contact)
	} else {
		*contact = wire.GetContact(c.r)
	}
}

func list[T any](c coder, items *[]T, limit int, each func(*T)) {
	if c.w != nil {
		c.w.Count(len(*items))
	} else {
		*items = make([]T, c.r.Count(min(limit, len(c.r.Data))))
	}
	for i := range *items {
		each(&(*items)[i])
	}
}

func forms[T any, P interface {
	*T
	form
}](c coder, items *[]T, limit int) {
	list(c, items, limit, func(item *T) { P(item).code(c) })
}
