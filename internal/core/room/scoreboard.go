package room

import (
	"cmp"
	"math"
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/codec"
)

const (
	// A match's first place earns mostPoints and its last leastPoints, however many play.
	mostPoints, leastPoints = 10, 1
	keptTallies             = MaxSeats
)

// The values of SCOREBOARD's field, in the order of its choices.
const (
	ShowTable = iota
	ShowPodium
	ResetScores
)

// A Scoreboard adds up the room's matches, of whichever games.
type Scoreboard struct {
	// Tallies has the most points first. One is kept when its player leaves.
	Tallies []Tally
	// Podium: the evening has been called, and no match has begun since.
	Podium bool
}

// A Tally is one player's evening.
type Tally struct {
	Identity, Name       string
	Points, Wins, Played int
	// Gained is its points from the latest result.
	Gained int
}

// Of returns the tally of an identity, or nil.
func (b *Scoreboard) Of(identity string) *Tally {
	if i := slices.IndexFunc(b.Tallies, func(t Tally) bool { return t.Identity == identity }); i >= 0 {
		return &b.Tallies[i]
	}
	return nil
}

func (b *Scoreboard) add(placings []Placing, drawn bool) {
	for i := range b.Tallies {
		b.Tallies[i].Gained = 0
	}
	for _, p := range placings {
		identity := p.identity()
		if b.Of(identity) == nil {
			b.Tallies = append(b.Tallies, Tally{Identity: identity})
		}
		t := b.Of(identity)
		t.Name, t.Gained, t.Played = p.Name, pointsFor(p, placings), t.Played+1
		if t.Points += t.Gained; p.Place == 1 && !drawn {
			t.Wins++
		}
	}
	slices.SortStableFunc(b.Tallies, func(a, b Tally) int { return cmp.Compare(b.Points, a.Points) })
	b.Tallies = b.Tallies[:min(len(b.Tallies), keptTallies)]
}

// pointsFor goes by the share of rivals beaten, with a tie as half. With no rival there are none.
func pointsFor(p Placing, placings []Placing) int {
	halves, most := 0, 0
	for _, other := range placings {
		if !other.is(p.Entrant) && (p.Team == 0 || other.Team != p.Team || other.Place != p.Place) {
			halves, most = halves+1+cmp.Compare(other.Place, p.Place), most+2
		}
	}
	if most == 0 {
		return 0
	}
	return leastPoints + ((mostPoints-leastPoints)*halves+most/2)/most
}

// ScoreboardProblem is for SCOREBOARD.
func (s *Play) ScoreboardProblem(by *Session) string {
	switch {
	case !s.mayManage(by) || s.Pooled:
		return "only the room's owner can end the evening, or reset its scores"
	case !s.Match.Over:
		return "the scoreboard can change only between matches"
	case len(s.Scoreboard.Tallies) == 0:
		return "the scoreboard is empty"
	}
	return ""
}

func (s *Play) changeScoreboard(by *Session, action int) string {
	if problem := s.ScoreboardProblem(by); problem != "" {
		return problem
	}
	if s.Scoreboard.Podium = action == ShowPodium; action == ResetScores {
		s.Scoreboard.Tallies = nil
		s.notice("%s reset the scores", by.Name)
	}
	return ""
}

func putScoreboard(w *games.Writer, b Scoreboard) {
	w.Bool(b.Podium)
	codec.PutList(w, b.Tallies, func(w *games.Writer, t Tally) {
		w.Text(t.Identity)
		w.Text(t.Name)
		for _, n := range []int{t.Points, t.Wins, t.Played, t.Gained} {
			w.Int(n)
		}
	})
}

func getScoreboard(r *games.Reader) Scoreboard {
	number := func() int { return r.IntIn(0, math.MaxInt32/2) }
	return Scoreboard{Podium: r.Bool(), Tallies: codec.GetList(r, keptTallies, func(r *games.Reader) Tally {
		return Tally{getName(r), getName(r), number(), number(), number(), number()}
	})}
}
