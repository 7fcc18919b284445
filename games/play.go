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

// CheckPlay says what is wrong with a game's Rate, Teams or secret fields. A room refuses such a game.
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
	return t.checkSecretFields()
}

func (t *Type) checkSecretFields() error {
	if t.HasSecrets && t.MaxSeats > MaxSecretSeats {
		return fmt.Errorf("it has secrets, and up to %d seats; use no more than %d", t.MaxSeats, MaxSecretSeats)
	}
	for _, op := range t.Inputs {
		secret := slices.DeleteFunc(slices.Clone(op.Fields), func(f Field) bool { return !f.Sealed && !f.Held })
		switch {
		case len(secret) == 0:
		case !t.HasSecrets:
			return fmt.Errorf("its input %s has a secret field, so it needs HasSecrets", op.Name)
		case len(secret) > 1 || secret[0].Sealed == secret[0].Held || op.Analogue:
			return fmt.Errorf("its input %s may have one sealed or held field, and cannot then be analogue", op.Name)
		case secret[0].Kind != Int && secret[0].Kind != Enum && (secret[0].Kind != Text || secret[0].Held):
			return fmt.Errorf("the secret field of its input %s must be a whole number, a choice, or a sealed text", op.Name)
		}
	}
	return nil
}
