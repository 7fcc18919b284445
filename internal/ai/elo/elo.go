// Package elo has the statistics of engine matches. Games come in sets, in which
// each player has each seat from the same opening, and the set is the unit: its
// results are not independent. A set for two is a pair.
package elo

import "math"

// Pairs counts game pairs by the half points scored in them, from 0 to 4.
type Pairs [5]int

// z95 is the normal quantile of a two-sided 95% interval.
const z95 = 1.959963984540054

func fromScore(score float64) float64 { return 400 * math.Log10(score/(1-score)) }

func toScore(elo float64) float64 { return 1 / (1 + math.Pow(10, -elo/400)) }

// A Sample gathers a player's share of the points in each of its sets.
type Sample struct{ n, sum, squares float64 }

// Add counts sets in which the player took a share, from 0 to 1.
func (s *Sample) Add(share float64, sets int) {
	s.n += float64(sets)
	s.sum += float64(sets) * share
	s.squares += float64(sets) * share * share
}

// Estimate returns the logistic Elo difference, and half the width of its 95%
// interval. Either is infinite or NaN where the results do not bound it.
func (s Sample) Estimate() (elo, margin float64) {
	mean := s.sum / s.n
	// A few sets that agree prove little: about one in n may yet be a sweep or a
	// whitewash, so the variance is taken to be at least what that would give.
	variance := max(s.squares/s.n-mean*mean, mean*(1-mean)/s.n)
	spread := z95 * math.Sqrt(variance/s.n)
	return fromScore(mean), (fromScore(mean+spread) - fromScore(mean-spread)) / 2
}

// Estimate is that of the pairs as a Sample.
func (p Pairs) Estimate() (elo, margin float64) {
	var s Sample
	for halfPoints, count := range p {
		s.Add(float64(halfPoints)/4, count)
	}
	return s.Estimate()
}

// SPRT tests whether the Elo difference is Elo0 or Elo1, with Alpha the chance
// of wrongly accepting Elo1 and Beta that of wrongly accepting Elo0.
type SPRT struct {
	Elo0  float64 `json:"elo0"`
	Elo1  float64 `json:"elo1"`
	Alpha float64 `json:"alpha"`
	Beta  float64 `json:"beta"`
}

// Bounds returns the values of LLR at which Elo0 and Elo1 are accepted.
func (s SPRT) Bounds() (lower, upper float64) {
	return math.Log(s.Beta / (1 - s.Alpha)), math.Log((1 - s.Beta) / s.Alpha)
}

// LLR returns the generalised log-likelihood ratio: each hypothesis takes the
// likeliest distribution that has its mean. The usual normal approximation
// divides by the variance, and so never ends on a clean sweep; this does.
func (s SPRT) LLR(p Pairs) float64 {
	return p.bestLogLikelihood(toScore(s.Elo1)) - p.bestLogLikelihood(toScore(s.Elo0))
}

// bestLogLikelihood is relative to the observed frequencies f. By Lagrange, the
// best probabilities are f/(1+θ·d), with d an outcome's distance from the mean
// and θ the maximiser of Σ count·log(1+θ·d) over those that keep all positive.
// That sum is concave, so bisect on its slope.
func (p Pairs) bestLogLikelihood(mean float64) (sum float64) {
	low, high := -1/(1-mean), 1/mean
	for range 100 {
		theta, slope := (low+high)/2, 0.0
		for i, count := range p {
			if d := float64(i)/4 - mean; count > 0 {
				slope += float64(count) * d / (1 + theta*d)
			}
		}
		if slope > 0 {
			low = theta
		} else {
			high = theta
		}
	}
	for i, count := range p {
		if count > 0 {
			sum -= float64(count) * math.Log1p((low+high)/2*(float64(i)/4-mean))
		}
	}
	return sum
}
