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

// A Score is wins, draws and losses.
type Score struct {
	Wins   int `json:"wins"`
	Draws  int `json:"draws"`
	Losses int `json:"losses"`
}

func (s Score) games() int      { return s.Wins + s.Draws + s.Losses }
func (s Score) points() float64 { return float64(s.Wins) + float64(s.Draws)/2 }

// tally is kept as games end, so that a table costs the same however many there are.
type tally struct {
	cross    [][]Score
	pairs    []elo.Pairs
	forfeits []map[string]int
	verdict  string // of the SPRT, once it has one
	llr      float64
}

func newTally(players int) *tally {
	t := &tally{cross: make([][]Score, players), pairs: make([]elo.Pairs, players), forfeits: make([]map[string]int, players)}
	for i := range players {
		t.cross[i], t.forfeits[i] = make([]Score, players), map[string]int{}
	}
	return t
}

// halfPoints returns a player's share of a game, from 0 to 2.
func (o Outcome) halfPoints(player int) int {
	switch {
	case o.Winner == noWinner:
		return 1
	case (o.Winner == winners[0]) == (player == o.First):
		return 2
	}
	return 0
}

// maxReasons bounds the kinds of forfeit listed for one player.
const maxReasons = 8

func (t *tally) addGame(o Outcome) {
	for _, side := range [][2]int{{o.First, o.Second}, {o.Second, o.First}} {
		score, earned := &t.cross[side[0]][side[1]], o.halfPoints(side[0])
		*[]*int{&score.Losses, &score.Draws, &score.Wins}[earned]++
		if reasons := t.forfeits[side[0]]; o.Forfeit && earned == 0 && (reasons[o.Reason] > 0 || len(reasons) < maxReasons) {
			reasons[o.Reason]++
		} else if o.Forfeit && earned == 0 {
			reasons["other faults"]++
		}
	}
}

func (t *tally) addPair(a, b Outcome, sprt *elo.SPRT) {
	for _, player := range []int{a.First, a.Second} {
		t.pairs[player][a.halfPoints(player)+b.halfPoints(player)]++
	}
	if sprt == nil || t.verdict != "" {
		return // Games that were under way do not reopen the test.
	}
	lower, upper := sprt.Bounds()
	if t.llr = sprt.LLR(t.pairs[0]); t.llr >= upper {
		t.verdict = "H1"
	} else if t.llr <= lower {
		t.verdict = "H0"
	}
}

// A Standing is one player's line.
type Standing struct {
	Name string `json:"name"`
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
	Game    string     `json:"game"`
	Played  int        `json:"played"`
	Total   int        `json:"total"`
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
	table := Table{Game: t.Game, Played: len(t.results), Total: max(t.Total(), len(t.results)), Folder: t.folder.dir}
	standings, order := make([]Standing, len(t.Players)), make([]int, len(t.Players))
	for i, spec := range t.Players {
		s := Standing{Name: spec.Name, Pairs: t.tally.pairs[i], Forfeits: maps.Clone(t.tally.forfeits[i])}
		for _, score := range t.tally.cross[i] {
			s.Score = Score{s.Wins + score.Wins, s.Draws + score.Draws, s.Losses + score.Losses}
		}
		rating, margin := s.Pairs.Estimate()
		s.Points, s.Elo, s.Margin = s.points(), finite(rating), finite(margin)
		standings[i], order[i] = s, i
	}
	share := func(i int) float64 { return standings[i].Points / float64(max(standings[i].games(), 1)) }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(share(b), share(a)) })
	for _, i := range order {
		for _, j := range order {
			standings[i].Against = append(standings[i].Against, t.tally.cross[i][j])
		}
		table.Players = append(table.Players, standings[i])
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
	case s.Pairs[4] > 0:
		return "+inf"
	case s.Pairs[0] > 0:
		return "-inf"
	}
	return ""
}

// Text returns the cross table, with wins-draws-losses against each other player.
func (t Table) Text() string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprint(w, "\tplayer\tElo\tpoints\tgames\tW-D-L")
	for i := range t.Players {
		fmt.Fprintf(w, "\tv %d", i+1)
	}
	cell := func(s Score) string {
		if s.games() == 0 {
			return "."
		}
		return fmt.Sprintf("%d-%d-%d", s.Wins, s.Draws, s.Losses)
	}
	for i, s := range t.Players {
		fmt.Fprintf(w, "\n%d\t%s\t%s\t%g\t%d\t%s", i+1, s.Name, s.eloText(), s.Points, s.games(), cell(s.Score))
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
	if test := t.SPRT; test != nil {
		verdict := map[string]string{"H0": "H0 accepted", "H1": "H1 accepted", "": "undecided"}[test.Verdict]
		fmt.Fprintf(&text, "SPRT of %g against %g Elo: LLR %.2f in (%.2f, %.2f), %s\n", test.Elo0, test.Elo1, test.LLR, test.Lower, test.Upper, verdict)
	}
	fmt.Fprintf(&text, "%d of %d games, kept in %s\n", t.Played, t.Total, t.Folder)
	return text.String()
}
