// Package state lets a game on a world list its fields once, and derives Save,
// Load, Hash, Mark and Rewind from that list.
package state

import (
	"math"
	"math/bits"

	"github.com/understudy/understudy/games"
)

// MaxName bounds a saved name, in bytes.
const MaxName = 4096

// A Codec visits fields, to write them, read them or, with neither a writer
// nor a reader, hash them.
type Codec struct {
	w   *games.Writer
	r   *games.Reader
	sum uint64
}

// Encode returns the fields that a function visits.
func Encode(fields func(*Codec)) []byte {
	var w games.Writer
	fields(&Codec{w: &w})
	return w.Data
}

// Decode reads what Encode returned, and reports whether that was sound.
func Decode(data []byte, fields func(*Codec)) bool {
	r := games.Reader{Data: data}
	fields(&Codec{r: &r})
	return r.End() == nil
}

// Loading reports whether fields are being read.
func (c *Codec) Loading() bool { return c.r != nil }

// Require refuses what is being read unless ok.
func (c *Codec) Require(ok bool) {
	if !ok && c.r != nil {
		c.r.Fail()
	}
}

func (c *Codec) mix(n uint64) { c.sum = bits.RotateLeft64((c.sum+n+1)*0x9e3779b97f4a7c15, 29) }

// Int visits a number from low to high.
func (c *Codec) Int(n *int, low, high int) {
	switch {
	case c.r != nil:
		*n = c.r.IntIn(low, high)
	case c.w != nil:
		c.w.Int(*n)
	default:
		c.mix(uint64(*n))
	}
}

// Counter visits a number that only Increment raises.
func (c *Codec) Counter(n *int) { c.Int(n, 0, maxCounter) }

// maxCounter ticks are over two years, and leave room to add a delay.
const maxCounter = math.MaxInt32 - 1<<24

// Increment adds to a counter, which stops short of overflowing 32 bits.
func Increment(n *int, by int) { *n = min(*n+by, maxCounter) }

// Uint64 visits any 64 bits.
func (c *Codec) Uint64(n *uint64) {
	switch {
	case c.r != nil:
		*n = c.r.Uint64()
	case c.w != nil:
		c.w.Uint64(*n)
	default:
		c.mix(*n)
	}
}

// Time visits milliseconds, which may be negative.
func (c *Codec) Time(t *int64) {
	zigzag := uint64(*t<<1 ^ *t>>63)
	c.Uint64(&zigzag)
	*t = int64(zigzag>>1) ^ -int64(zigzag&1)
}

// Bool visits a flag.
func (c *Codec) Bool(b *bool) {
	n := 0
	if *b {
		n = 1
	}
	c.Int(&n, 0, 1)
	*b = n == 1
}

// Name visits a player's name.
func (c *Codec) Name(s *string) {
	switch {
	case c.r != nil:
		if b := c.r.Bytes(MaxName); string(b) != *s {
			*s = string(b)
		}
	case c.w != nil:
		c.w.Text(*s)
	default:
		c.mix(uint64(len(*s)))
		for i := range len(*s) {
			c.mix(uint64((*s)[i]))
		}
	}
}

// Length visits the length of a list, whose elements the caller then visits.
func Length[T any](c *Codec, list *[]T, limit int) {
	n := len(*list)
	c.Int(&n, 0, limit)
	if c.r != nil {
		*list = append((*list)[:0], make([]T, n)...)
	}
}
