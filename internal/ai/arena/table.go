package arena

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/understudy/understudy/internal/ai/elo"
)

// A Standing is one player's line.
type Standing struct {
	// Rank counts from 1, and is shared by those with the same share of their points.
	Rank  int    `json:"rank"`
	Name  string `json:"name"`
	Games int    `json:"games"`
	// MeanPlace is 0 before its first game.
	MeanPlace float64 `json:"mean_place"`
	Score
	Points float64 `json:"points"`
	// Elo is against its opponents as a whole, and Margin is half its 95%
	// interval. Each is nil where the results do not bound it.
	Elo      *float64       `json:"elo"`
	Margin   *float64       `json:"elo_margin"`
	Pairs    elo.Pairs      `json:"pairs"`
	Forfeits map[string]int `json:"forfeits"`
	// Against follows the order of Table.Players.
	Against []Score `json:"against"`

	unbounded float64 // Elo, even if it is infinite.
}

// A Test is the state of an SPRT, for the first player named.
type Test struct {
	elo.SPRT
	LLR   float64 `json:"llr"`
	Lower float64 `json:"lower"`
	Upper float64 `json:"upper"`
	// Verdict is H0, H1, or empty.
	Verdict string `json:"verdict"`
}

// A Table is how a tournament stands.
type Table struct {
	Game   string `json:"game"`
	Seats  int    `json:"seats"`
	Played int    `json:"played"`
	Total  int    `json:"total"`
	// Repeats is how many of those played equal an earlier game, and are not counted.
	Repeats int        `json:"repeats"`
	Players []Standing `json:"players"` // best first
	SPRT    *Test      `json:"sprt,omitempty"`
	Folder  string     `json:"folder"`
}

func finite(x float64) *float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	x += 0 // Not minus zero.
	return &x
}

// Table returns how it stands now.
func (t *Tournament) Table() Table {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.table()
}

func (a *account) standing(name string) Standing {
	s := Standing{Name: name, Games: a.games, MeanPlace: float64(a.placeSum) / float64(max(a.games, 1)), Pairs: a.pairs, Forfeits: maps.Clone(a.forfeits)}
	for _, score := range a.against {
		s.Score = Score{s.Wins + score.Wins, s.Draws + score.Draws, s.Losses + score.Losses}
	}
	rating, margin := a.sets.Estimate()
	s.Points, s.Elo, s.Margin, s.unbounded = s.points(), finite(rating), finite(margin), rating
	return s
}

func (t *Tournament) table() Table {
	table := Table{Game: t.Game, Seats: t.TableSize(), Played: len(t.results), Total: max(t.Total(), len(t.results)), Repeats: t.tally.repeats, Folder: t.folder.dir}
	standings, order := make([]Standing, len(t.Players)), make([]int, len(t.Players))
	for i, spec := range t.Players {
		standings[i], order[i] = t.tally.players[i].standing(spec.Name), i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(standings[b].share(), standings[a].share()) })
	for place, i := range order {
		s := standings[i]
		s.Rank = place + 1
		if place > 0 && table.Players[place-1].share() == s.share() {
			s.Rank = table.Players[place-1].Rank
		}
		for _, j := range order {
			s.Against = append(s.Against, t.tally.players[i].against[j])
		}
		table.Players = append(table.Players, s)
	}
	if t.SPRT != nil {
		table.SPRT = &Test{SPRT: *t.SPRT, LLR: t.tally.llr, Verdict: t.tally.verdict}
		table.SPRT.Lower, table.SPRT.Upper = t.SPRT.Bounds()
	}
	return table
}

func (s Standing) eloText() string {
	switch {
	case s.Elo != nil && s.Margin != nil:
		return fmt.Sprintf("%+.0f ± %.0f", *s.Elo, *s.Margin)
	case s.Elo != nil:
		return fmt.Sprintf("%+.0f ± inf", *s.Elo)
	case math.IsInf(s.unbounded, 1):
		return "+inf"
	case math.IsInf(s.unbounded, -1):
		return "-inf"
	}
	return ""
}

// Text returns the cross table, with wins-draws-losses against each other player.
func (t Table) Text() string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprint(w, "\tplayer\tElo\tpoints\tgames")
	if t.Seats > 2 {
		fmt.Fprint(w, "\tmean place")
	}
	fmt.Fprint(w, "\tW-D-L")
	for _, s := range t.Players {
		fmt.Fprintf(w, "\tv %.10s", s.Name)
	}
	cell := func(s Score) string {
		if s.meetings() == 0 {
			return "."
		}
		return fmt.Sprintf("%d-%d-%d", s.Wins, s.Draws, s.Losses)
	}
	for _, s := range t.Players {
		fmt.Fprintf(w, "\n%d\t%s\t%s\t%g\t%d", s.Rank, s.Name, s.eloText(), s.Points, s.Games)
		if t.Seats > 2 {
			fmt.Fprintf(w, "\t%.2f", s.MeanPlace)
		}
		fmt.Fprintf(w, "\t%s", cell(s.Score))
		for _, score := range s.Against {
			fmt.Fprintf(w, "\t%s", cell(score))
		}
	}
	fmt.Fprintln(w)
	_ = w.Flush()
	for _, s := range t.Players {
		for _, reason := range slices.Sorted(maps.Keys(s.Forfeits)) {
			fmt.Fprintf(&text, "%s forfeited %d: %s\n", s.Name, s.Forfeits[reason], reason)
		}
	}
	if t.Repeats > 0 {
		fmt.Fprintf(&text, "games that only repeated an earlier one, and are not counted: %d\n", t.Repeats)
	}
	if test := t.SPRT; test != nil {
		verdict := map[string]string{"H0": "H0 accepted", "H1": "H1 accepted", "": "undecided"}[test.Verdict]
		fmt.Fprintf(&text, "SPRT of %g against %g Elo: LLR %.2f in (%.2f, %.2f), %s\n", test.Elo0, test.Elo1, test.LLR, test.Lower, test.Upper, verdict)
	}
	fmt.Fprintf(&text, "%d of %d games, kept in %s\n", t.Played, t.Total, t.Folder)
	return text.String()
}
