package elo

import (
	"math"
	"testing"

	"github.com/understudy/understudy/games"
)

// The expected values come from another method: the mean and deviation of the
// listed pairs, and a direct search of the probability simplex.
func TestAgainstIndependentValues(t *testing.T) {
	for _, c := range []struct {
		pairs            Pairs
		elo, margin, llr float64
	}{
		{Pairs{12, 95, 240, 121, 20}, 14.9604, 12.9022, 2.2941},
		{Pairs{3, 0, 9, 0, 8}, 88.7395, 118.6634, 0.2479},
		{Pairs{40, 210, 480, 190, 30}, -7.3155, 9.3408, -5.3891},
	} {
		elo, margin := c.pairs.Estimate()
		llr := SPRT{Elo1: 10}.LLR(c.pairs)
		if !(max(math.Abs(elo-c.elo), math.Abs(margin-c.margin), math.Abs(llr-c.llr)) < 1e-4) {
			t.Errorf("%v: %.4f ± %.4f, LLR %.4f", c, elo, margin, llr)
		}
	}
}

func TestEndsWithNoVariance(t *testing.T) {
	test, s1 := SPRT{Elo1: 10, Alpha: 0.05, Beta: 0.05}, 1/(1+math.Pow(10, -10.0/400))
	// Each hypothesis puts all the probability that it can on the one outcome seen.
	for pairs, want := range map[Pairs]float64{
		{4: 110}: 110 * math.Log(s1/0.5), {0: 110}: 110 * math.Log((1-s1)/0.5), {2: 110}: 110 * math.Log((1-s1)/0.5),
	} {
		if lower, upper := test.Bounds(); !(math.Abs(test.LLR(pairs)-want) < 1e-6) || want > lower && want < upper {
			t.Errorf("%v: LLR %v, want %v, outside (%v, %v)", pairs, test.LLR(pairs), want, lower, upper)
		}
	}
}

func TestErrsAsOftenAsItClaims(t *testing.T) {
	test, random, wrong := SPRT{Elo1: 40, Alpha: 0.1, Beta: 0.1}, games.Rand(1), 0
	lower, upper := test.Bounds()
	for range 400 {
		var pairs Pairs
		llr := 0.0
		for llr > lower && llr < upper {
			pairs[random.Below(3)+random.Below(3)]++
			llr = test.LLR(pairs)
		}
		if llr >= upper {
			wrong++
		}
	}
	if wrong < 20 || wrong > 55 {
		t.Errorf("equal players were told apart in %d of 400 tests, want about 40", wrong)
	}
}

// Four equal players finish in a random order, so each one's true Elo is 0.
func TestIntervalsCoverTheTruthAtATableOfFour(t *testing.T) {
	const trials = 2000
	random := games.Rand(1)
	for _, sets := range []int{1, 2, 5, 20, 100} {
		covered := 0
		for range trials {
			var s Sample
			for range sets {
				beaten := random.Below(4) + random.Below(4) + random.Below(4) + random.Below(4)
				s.Add(float64(beaten)/12, 1)
			}
			if elo, margin := s.Estimate(); math.IsNaN(margin) || math.Abs(elo) <= margin {
				covered++
			}
		}
		if covered < trials*92/100 || sets == 100 && covered > trials*97/100 {
			t.Errorf("with %d sets, %d of %d intervals cover it", sets, covered, trials)
		}
	}
}
