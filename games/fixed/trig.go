package fixed

// Pi is half a turn, in radians.
const Pi Num = 13493037705

// Sin is within 10⁻⁸ of the truth for angles of up to ten turns.
func Sin(angle Num) Num {
	x := angle % (2 * Pi)
	negative := x < 0
	if x = x.Abs(); x > Pi {
		x, negative = x-Pi, !negative
	}
	x = min(x, Pi-x)
	// Taylor's series, from its last term.
	square, sum := x.Mul(x), One
	for n := Num(14); n > 0; n -= 2 {
		sum = One - sum.Mul(square)/(n*(n+1))
	}
	return signed(uint64(min(x.Mul(sum), One)), negative)
}

// Cos is as exact as Sin.
func Cos(angle Num) Num { return Sin(angle%(2*Pi) + Pi/2) }

// atan takes a tangent from 0 to 1, and sums Euler's series from its last term.
func atan(x Num) Num {
	square := x.Mul(x)
	ratio, sum := square.Div(One+square), One
	for n := Num(64); n > 0; n -= 2 {
		sum = One + sum.Mul(ratio)*n/(n+1)
	}
	return sum.Mul(x.Div(One + square))
}
