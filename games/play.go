package games

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Limits of a Type's Rate and Teams.
const (
	MaxRate          = 120
	MaxTeams         = 8
	MaxTeamNameBytes = 32
)

// CheckPlay says what is wrong with a game's Rate or Teams. A room refuses such a game.
func (t *Type) CheckPlay() error {
	const leastRate = 1000 / TickMillis
	if t.Rate != 0 && (t.Rate < leastRate || t.Rate > MaxRate) {
		return fmt.Errorf("its Rate is %d; use %d to %d steps a second", t.Rate, leastRate, MaxRate)
	}
	if len(t.Teams) == 1 || len(t.Teams) > min(MaxTeams, t.MinSeats) {
		return fmt.Errorf("it has %d Teams; use 2 to %d, and no more than MinSeats", len(t.Teams), MaxTeams)
	}
	unprintable := func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }
	for i, name := range t.Teams {
		if name == "" || len(name) > MaxTeamNameBytes || strings.ContainsFunc(name, unprintable) || slices.Contains(t.Teams[:i], name) {
			return fmt.Errorf("it has a team named %q; give each a name of its own, in up to %d bytes of plain text", name, MaxTeamNameBytes)
		}
	}
	return nil
}
