package fixed

import (
	"math"
	"testing"

	"github.com/understudy/understudy/games"
)

func TestResultsAreNearTheTruthAndNeverChange(t *testing.T) {
	random, digest := games.Rand(1), uint64(0)
	draw := func() Num { return Num(random.Uint64()%uint64(120*One)) - 60*One }
	near := func(what string, got Num, want, tolerance float64) {
		if digest = digest*31 + uint64(got); math.Abs(got.Float()-want) > tolerance {
			t.Fatalf("%s is %v, want %v", what, got.Float(), want)
		}
	}
	for range 20_000 {
		v, w := Vec{draw(), draw()}, Vec{draw(), draw()}
		x, y := v.X.Float(), v.Y.Float()
		near("Mul", v.X.Mul(v.Y), x*y, 1e-9)
		near("Div", v.X.Div(v.Y), x/y, 1e-9)
		near("Sqrt", v.X.Sqrt(), math.Sqrt(max(x, 0)), 1e-9)
		near("Round", Int(v.X.Round()), math.Floor(x+0.5), 0)
		near("Sin", Sin(v.X), math.Sin(x), 1e-8)
		near("Cos", Cos(v.X), math.Cos(x), 1e-8)
		near("Angle", v.Angle(), math.Atan2(y, x), 1e-8)
		near("Len", v.Scale(Int(1_000_000)).Len(), 1e6*math.Hypot(x, y), 1e-6)
		near("Unit", v.Unit().Y, y/math.Hypot(x, y), 1e-8)
		near("Dot", v.Add(w).Dot(v.Sub(w)), v.Dot(v).Float()-w.Dot(w).Float(), 1e-8)
		near("Rotate", v.Cross(v.Rotate(w.X)), (x*x+y*y)*math.Sin(w.X.Float()), 1e-4)
	}
	// Replays depend on every bit.
	if digest != 0x8441f0a506fa7a1e {
		t.Errorf("the results have changed: their digest is %#x", digest)
	}
}

func TestEdgesDoNotPanic(t *testing.T) {
	edges := []Num{0, 1, -1, One, math.MaxInt64, math.MinInt64}
	for _, a := range edges {
		for _, b := range edges {
			Vec{a, b}.Unit().Rotate(Vec{a, b}.Angle() + a.Div(b) + a.Sqrt())
		}
	}
	if (-One).Div(0) != -math.MaxInt64 || (Vec{}).Unit() != (Vec{}) || (Vec{}).Angle() != 0 || (Vec{X: -One}).Angle() != Pi {
		t.Error("an edge has the wrong value")
	}
}
