package arena

import (
	"crypto/sha256"
	"fmt"

	"github.com/understudy/understudy/games/gomoku/rules"
	"github.com/understudy/understudy/internal/ai/gomocup"
)

// opening returns a round's. With none given, the first rounds start from an
// empty board, and the rest from stones drawn from the seed.
func (t *Tournament) opening(round int) gomocup.Opening {
	switch {
	case len(t.Openings) > 0:
		return t.Openings[round%len(t.Openings)]
	case round < t.emptyRounds:
		return nil
	}
	return gomocup.RandomOpening(t.Type, t.Options, t.Seed, round)
}

func courseOf(parts ...any) string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendln(nil, parts...)))
}

func (t *Tournament) courseOfRecord(round int, record *gomocup.Record) string {
	stones := make([]rules.Point, len(record.Moves))
	for i, move := range record.Moves {
		stones[i] = move.Point
	}
	return courseOf(t.opening(round), stones)
}

// recall gives an outcome of an earlier release its course, if its record is there.
func (t *Tournament) recall(o *Outcome) {
	round := t.fixture(o.Number).round
	text, err := gomocup.ReadText(t.folder.gamePath(o.Number, ".psq"))
	if err != nil {
		return
	}
	if record, err := gomocup.ParsePSQ(text, rules.Freestyle, 1); err == nil {
		o.Course = t.courseOfRecord(round, record)
	}
}

// identity is the same for equal games: the same players, course and end.
func (o Outcome) identity() string {
	if o.Course == "" {
		return fmt.Sprint(o.Number)
	}
	return fmt.Sprint(o.Course, o.Players, o.Places)
}

// staleAfter is how many repeats in a row show that no new game will come.
func (t *Tournament) staleAfter() int { return 20 + t.TableSize()*len(t.Openings) }
