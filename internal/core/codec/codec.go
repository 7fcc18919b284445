// Package codec adds to games.Writer and games.Reader what packets and snapshots need.
package codec

import (
	"math"

	"github.com/understudy/understudy/games"
)

// Put writes a 32-bit number as a varint.
func Put[T ~uint32](w *games.Writer, n T) { w.Uint64(uint64(n)) }

// Get reads what Put wrote.
func Get[T ~uint32](r *games.Reader) T {
	n := r.Uint64()
	if n > math.MaxUint32 {
		r.Fail()
		return 0
	}
	return T(n)
}

// PutList writes a count and each item.
func PutList[T any](w *games.Writer, items []T, put func(*games.Writer, T)) {
	w.Count(len(items))
	for _, item := range items {
		put(w, item)
	}
}

// GetList reads what PutList wrote, of at most limit items.
func GetList[T any](r *games.Reader, limit int, get func(*games.Reader) T) []T {
	n := r.Count(limit)
	if n == 0 {
		return nil
	}
	items := make([]T, n)
	for i := range items {
		items[i] = get(r)
	}
	return items
}

// Bits packs flags into a byte, the first in the lowest bit.
func Bits(flags ...bool) byte {
	var b byte
	for i, flag := range flags {
		if flag {
			b |= 1 << i
		}
	}
	return b
}

// GetBits reads what Bits packed, and refuses bits that it was not asked for.
func GetBits(r *games.Reader, flags ...*bool) {
	b := r.Byte()
	if b>>len(flags) != 0 {
		r.Fail()
	}
	for i, flag := range flags {
		*flag = b&(1<<i) != 0
	}
}

// LastTick leaves room for arithmetic on ticks. It is over two years away.
const LastTick = math.MaxInt32

// GetTick reads a tick.
func GetTick[T ~uint32](r *games.Reader) T { return checkedTick[T](r, int64(Get[uint32](r))) }

// PutTickNear writes a tick in one byte, usually, as its distance from another.
func PutTickNear[T ~uint32](w *games.Writer, t, near T) { w.Int(int(int64(t) - int64(near))) }

// GetTickNear reads what PutTickNear wrote.
func GetTickNear[T ~uint32](r *games.Reader, near T) T {
	return checkedTick[T](r, int64(near)+int64(r.Int()))
}

func checkedTick[T ~uint32](r *games.Reader, t int64) T {
	if t < 0 || t > LastTick {
		r.Fail()
		return 0
	}
	return T(t)
}

// Size returns the bytes that Put takes for a number.
func Size[T ~uint32 | ~int](n T) int {
	size := 1
	for ; n >= 0x80; n >>= 7 {
		size++
	}
	return size
}
