package wasm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/bundle"
	"github.com/understudy/understudy/internal/core/stateroom"
	"github.com/understudy/understudy/internal/module/script"
)

// gameOf returns the game of a module or a package.
func gameOf(source []byte, load func(binary []byte) (*module, error)) (*games.Type, error) {
	rules, err := bundle.Rules{Module: source}, error(nil)
	if bundle.Is(source) {
		if rules, err = bundle.ReadRules(source); err != nil {
			return nil, err
		}
	}
	t, err := typeOf(rules, load)
	if err != nil {
		return nil, err
	}
	return presentAs(*t, rules.About)
}

// typeOf takes a package with no rules for a state room.
func typeOf(rules bundle.Rules, load func(binary []byte) (*module, error)) (*games.Type, error) {
	if rules.Module == nil {
		return stateroom.Type(), nil
	}
	m, err := load(rules.Module)
	switch {
	case err != nil:
		return nil, err
	case (m.gameType == nil) != (rules.Script != nil):
		return nil, fmt.Errorf("it has a JavaScript engine in place of a module, or the reverse; name the rules in %s", bundle.ManifestFile)
	case rules.Script == nil:
		return m.gameType, nil
	}
	loaded, err := m.loadScript(rules.Script)
	if err != nil {
		return nil, script.Explain(rules.Script, err)
	}
	return script.Describe(loaded, rules.Script)
}

// presentAs has a game go by what its package says of it.
func presentAs(t games.Type, about bundle.About) (*games.Type, error) {
	name := strings.Join(strings.FieldsFunc(strings.ToLower(about.Name), notInNames), "-")
	if name == "" && about.Name != "" && t.HasObjects {
		t.Name = "" // It is in another script, but is no bare state room.
	}
	t.Name, t.Summary = cmp.Or(name, t.Name, "game"), cmp.Or(about.Summary, t.Summary)
	if seats := about.Seats; len(seats) > 0 {
		if seats[0] < t.MinSeats || seats[1] > t.MaxSeats {
			return nil, fmt.Errorf("its %s has the seats %v, and the game can have %d to %d", bundle.ManifestFile, seats, t.MinSeats, t.MaxSeats)
		}
		t.MinSeats, t.MaxSeats = seats[0], seats[1]
	}
	if len(about.Options) > 0 && !t.HasObjects {
		return nil, fmt.Errorf("its %s has options, which a game with rules declares there", bundle.ManifestFile)
	}
	t.Options = slices.Concat(t.Options, about.Options)
	for i, o := range t.Options {
		t.Options[i].Choices = slices.Clone(o.Choices) // tidy writes there.
	}
	if t.HasObjects {
		if err := script.CheckLimits(&games.Type{Rules: 1, MinSeats: t.MinSeats, MaxSeats: t.MaxSeats, Options: t.Options}); err != nil {
			return nil, fmt.Errorf("its %s: %w", bundle.ManifestFile, err)
		}
	}
	return &t, tidy(&t)
}
