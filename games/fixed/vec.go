package fixed

import "math/bits"

// A Vec is a point or a direction.
type Vec struct{ X, Y Num }

// Add returns v+w.
func (v Vec) Add(w Vec) Vec { return Vec{v.X + w.X, v.Y + w.Y} }

// Sub returns v-w.
func (v Vec) Sub(w Vec) Vec { return Vec{v.X - w.X, v.Y - w.Y} }

// Scale returns v, k times as long.
func (v Vec) Scale(k Num) Vec { return Vec{v.X.Mul(k), v.Y.Mul(k)} }

// Dot returns the dot product.
func (v Vec) Dot(w Vec) Num { return v.X.Mul(w.X) + v.Y.Mul(w.Y) }

// Cross is positive if w is a turn from v in the sense from +X to +Y.
func (v Vec) Cross(w Vec) Num { return v.X.Mul(w.Y) - v.Y.Mul(w.X) }

// Len returns the length, even where its square would be out of range.
func (v Vec) Len() Num {
	xHigh, xLow := bits.Mul64(uint64(v.X.Abs()), uint64(v.X.Abs()))
	yHigh, yLow := bits.Mul64(uint64(v.Y.Abs()), uint64(v.Y.Abs()))
	low, carry := bits.Add64(xLow, yLow, 0)
	return root(xHigh+yHigh+carry, low)
}

// Unit returns v with length One, or zero if v is zero.
func (v Vec) Unit() Vec {
	length := max(v.Len(), 1)
	return Vec{v.X.Div(length), v.Y.Div(length)}
}

// Rotate turns v by an angle in radians, from +X towards +Y.
func (v Vec) Rotate(angle Num) Vec {
	sin, cos := Sin(angle), Cos(angle)
	return Vec{v.X.Mul(cos) - v.Y.Mul(sin), v.X.Mul(sin) + v.Y.Mul(cos)}
}

// Angle returns v's direction, from -Pi to Pi, or 0 if v is zero.
func (v Vec) Angle() Num {
	x, y := v.X.Abs(), v.Y.Abs()
	var angle Num
	if y > x {
		angle = Pi/2 - atan(x.Div(y))
	} else if x > 0 {
		angle = atan(y.Div(x))
	}
	if v.X < 0 {
		angle = Pi - angle
	}
	return signed(uint64(angle), v.Y < 0)
}
