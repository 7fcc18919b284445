// Package fixed has fractions, vectors and trigonometry that come out the same
// on every processor, for games that are linked into a program. There, floating
// point does not: a compiler may fuse a multiplication with an addition on one
// machine and not on another. A game built as a module can use floats instead.
package fixed

import (
	"math"
	"math/bits"
)

// A Num is a number in 2³²nds, from about -2 to 2 thousand million. Add, subtract
// and compare with Go's operators, and save it with games.Writer.Int64. A result
// out of range wraps, in the same way everywhere.
type Num int64

const fractionBits = 32

// One is 1, so 3*One/4 is 0.75.
const One Num = 1 << fractionBits

// Int returns n as a Num.
func Int(n int) Num { return Num(n) * One }

// Round returns the nearest whole number. Halves go up.
func (a Num) Round() int { return int(int32((a + One/2) >> fractionBits)) }

// Float is for drawing. Do not let it back into a game's state.
func (a Num) Float() float64 { return float64(a) / float64(One) }

// Abs returns a without its sign.
func (a Num) Abs() Num { return max(a, -a) }

func signed(magnitude uint64, negative bool) Num {
	if negative {
		return -Num(magnitude)
	}
	return Num(magnitude)
}

// Mul returns a×b, rounded towards zero.
func (a Num) Mul(b Num) Num {
	high, low := bits.Mul64(uint64(a.Abs()), uint64(b.Abs()))
	return signed(high<<(64-fractionBits)|low>>fractionBits, a < 0 != (b < 0))
}

// Div returns a÷b, rounded towards zero. It never panics: a quotient out of
// range, or one by zero, is the largest Num of its sign.
func (a Num) Div(b Num) Num {
	top, bottom, quotient := uint64(a.Abs()), uint64(b.Abs()), uint64(math.MaxInt64)
	if high := top >> (64 - fractionBits); high < bottom {
		quotient, _ = bits.Div64(high, top<<fractionBits, bottom)
	}
	return signed(min(quotient, math.MaxInt64), a < 0 != (b < 0))
}

// Sqrt returns the square root, rounded down, or 0 for a negative number.
func (a Num) Sqrt() Num { return root(bits.Mul64(uint64(max(a, 0)), uint64(One))) }

// root returns the square root of a 128-bit number, a bit at a time.
func root(high, low uint64) Num {
	var found uint64
	for bit := uint64(1) << 62; bit > 0; bit >>= 1 {
		if h, l := bits.Mul64(found|bit, found|bit); h < high || h == high && l <= low {
			found |= bit
		}
	}
	return Num(found)
}
