package session

import (
	"slices"
	"strings"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/setup"
)

// A Game is one that a page may choose.
type Game struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
}

// Games lists a catalog's.
func Games(catalog setup.Catalog) []Game {
	return Each(catalog.Games(), func(name string) Game { return Game{name, catalog.Summary(name)} })
}

// CheckListed takes only the games of a menu: a page must not name files on a peer's machine.
func CheckListed(catalog setup.Catalog, game string) error {
	if names := catalog.Games(); !slices.Contains(names, game) {
		return Refusal("game", "unknown game; use "+strings.Join(names, ", "))
	}
	return nil
}

type (
	optionJSON struct {
		Name    string   `json:"name"`
		Help    string   `json:"help"`
		Default string   `json:"default"`
		Choices []string `json:"choices"`
		Min     int      `json:"min"`
		Max     int      `json:"max"`
	}
	rulesJSON struct {
		MinSeats int          `json:"min_seats"`
		MaxSeats int          `json:"max_seats"`
		Options  []optionJSON `json:"options"`
		Bots     bool         `json:"bots"`
	}
)

// Rules answers the command DESCRIBE with a game's seats and options.
func Rules(catalog setup.Catalog, name string) (any, error) {
	if err := CheckListed(catalog, name); err != nil {
		return nil, err
	}
	t, _, err := catalog.Game(name)
	if err != nil {
		return nil, err
	}
	return rulesJSON{t.MinSeats, t.MaxSeats, Each(t.Options, func(o games.Option) optionJSON { return optionJSON(o) }), t.NewBot != nil}, nil
}
