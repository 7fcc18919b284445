package games

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// An Option is a setting of a game: one of Choices or, with none, a whole
// number from Min to Max.
type Option struct {
	Name, Help string
	Default    string
	Choices    []string
	Min, Max   int
}

// Options holds the value of each option by name.
type Options map[string]string

// Int returns a numeric option, or 0 if there is none of that name.
func (o Options) Int(name string) int {
	n, _ := strconv.Atoi(o[name])
	return n
}

// Resolve checks the options that a user gave, in any letter case, and adds
// the defaults.
func (t *Type) Resolve(given map[string]string) (Options, error) {
	resolved := make(Options, len(t.Options))
	names := make([]string, len(t.Options))
	for i, option := range t.Options {
		names[i] = option.Name
		resolved[option.Name] = option.Default
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		i := slices.Index(names, fold(name))
		if i < 0 && len(names) == 0 {
			return nil, fmt.Errorf("%s has no option %q; it takes none", t.Name, name)
		}
		if i < 0 {
			return nil, fmt.Errorf("%s has no option %q; use %s", t.Name, name, strings.Join(names, ", "))
		}
		value, err := t.Options[i].parse(given[name])
		if err != nil {
			return nil, err
		}
		resolved[names[i]] = value
	}
	return resolved, nil
}

func (o Option) parse(value string) (string, error) {
	if len(o.Choices) > 0 {
		if !slices.Contains(o.Choices, fold(value)) {
			return "", fmt.Errorf("option %s cannot be %q; use %s", o.Name, value, strings.Join(o.Choices, ", "))
		}
		return fold(value), nil
	}
	n, err := strconv.Atoi(fold(value))
	if err != nil || n < o.Min || n > o.Max {
		return "", fmt.Errorf("option %s cannot be %q; use a whole number from %d to %d", o.Name, value, o.Min, o.Max)
	}
	return strconv.Itoa(n), nil
}

func fold(s string) string { return strings.ToLower(strings.TrimSpace(s)) }
