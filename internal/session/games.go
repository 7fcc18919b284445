package session

import (
	"cmp"
	"slices"
	"strings"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/setup"
)

// A Game is one that a page may choose.
type Game struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	// The rest are zero for a module, until it is described.
	Help     string `json:"help"`
	MinSeats int    `json:"min_seats"`
	MaxSeats int    `json:"max_seats"`
}

func gameOf(t *games.Type) Game { return Game{t.Name, t.Summary, t.Help, t.MinSeats, t.MaxSeats} }

// Games lists a catalog's, without compiling a module.
func Games(catalog setup.Catalog) []Game {
	return Each(catalog.Games(), func(name string) Game {
		if i := slices.IndexFunc(catalog.Linked, func(t *games.Type) bool { return t.Name == name }); i >= 0 {
			return gameOf(catalog.Linked[i])
		}
		return Game{Name: name, Summary: catalog.Summary(name)}
	})
}

// A Card presents the game that a room plays.
type Card struct {
	Game
	// Settings are those that differ from the game's own, in words.
	Settings []string `json:"settings"`
}

func cardOf(t *games.Type, options games.Options) *Card {
	card := &Card{gameOf(t), []string{}}
	for _, o := range t.Options {
		if meaning, _, _ := strings.Cut(cmp.Or(o.Help, o.Name), ";"); options[o.Name] != o.Default {
			card.Settings = append(card.Settings, meaning+": "+options[o.Name])
		}
	}
	return card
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
		Game
		Options []optionJSON `json:"options"`
		Bots    bool         `json:"bots"`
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
	return rulesJSON{gameOf(t), Each(t.Options, func(o games.Option) optionJSON { return optionJSON(o) }), t.NewBot != nil}, nil
}
