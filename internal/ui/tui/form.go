package tui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/node"
)

// A field is typed or, if it has choices, stepped through.
type field struct {
	name, help string
	choices    []string
	input      *textinput.Model
}

func newField(name, value, help string, choices ...string) *field {
	return &field{name, help, choices, newInput(value, node.MaxNameBytes)}
}

func (f *field) value() string { return f.input.Value() }

func (f *field) step(by int) {
	if n := len(f.choices); n > 0 {
		f.input.SetValue(f.choices[(slices.Index(f.choices, f.value())+by+n)%n])
	} else if number, err := strconv.Atoi(cmp.Or(f.value(), "0")); err == nil {
		f.input.SetValue(strconv.Itoa(max(number+by, 0)))
		f.input.CursorEnd()
	}
}

// gameForm chooses a game and its options.
type gameForm struct {
	node              *node.Node
	title             string
	start             node.Choice
	game, seats, bots *field
	options, extra    []*field
	gameType          *games.Type // nil while it loads
	at                int
	err               error
}

type gameLoadedMsg struct {
	name     string
	gameType *games.Type
	err      error
}

func newGameForm(n *node.Node, title string, start node.Choice, extra ...*field) (*gameForm, tea.Cmd) {
	var names []string
	for _, game := range n.Games() {
		names = append(names, game.Name)
	}
	if start.Game != "" && !slices.Contains(names, start.Game) || len(names) == 0 {
		names = append(names, start.Game)
	}
	start.Game = cmp.Or(start.Game, names[0])
	f := &gameForm{
		node: n, title: title, start: start, extra: extra, game: newField("game", start.Game, "", names...),
		seats: newField("seats", "", ""), bots: newField("bots", "0", "seats that the built-in AI takes"),
	}
	return f, f.load()
}

// load runs off the screen's goroutine, since a module may need compiling.
func (f *gameForm) load() tea.Cmd {
	name := f.game.value()
	f.gameType, f.options, f.err, f.game.help = nil, nil, nil, "loading…"
	return func() tea.Msg {
		t, err := f.node.Game(name)
		return gameLoadedMsg{name, t, err}
	}
}

func (f *gameForm) loaded(t *games.Type) {
	start := node.Choice{}
	if f.game.value() == f.start.Game {
		start = f.start
	}
	f.gameType, f.game.help, f.options = t, t.Summary, nil
	f.seats = newField("seats", strconv.Itoa(cmp.Or(start.Players, t.MaxSeats)), fmt.Sprintf("%d to %d", t.MinSeats, t.MaxSeats))
	f.bots.input.SetValue(strconv.Itoa(start.Bots))
	for _, o := range t.Options {
		f.options = append(f.options, newField(o.Name, cmp.Or(start.Options[o.Name], o.Default), o.Help, o.Choices...))
	}
}

func (f *gameForm) fields() []*field {
	if f.gameType != nil && f.gameType.NewBot == nil {
		return slices.Concat([]*field{f.game, f.seats}, f.options, f.extra)
	}
	return slices.Concat([]*field{f.game, f.seats, f.bots}, f.options, f.extra)
}

// update reports whether the form was sent.
func (f *gameForm) update(msg tea.Msg) (sent bool, cmd tea.Cmd) {
	fields := f.fields()
	f.at = min(f.at, len(fields)-1)
	current := fields[f.at]
	switch msg := msg.(type) {
	case gameLoadedMsg:
		if msg.name != f.game.value() {
			return false, nil
		}
		if f.err, f.game.help = msg.err, ""; msg.err == nil {
			f.loaded(msg.gameType)
		}
	case tea.KeyPressMsg:
		switch key := msg.String(); {
		case key == "enter":
			return f.gameType != nil, nil
		case key == "up" || key == "shift+tab":
			f.at = (f.at + len(fields) - 1) % len(fields)
			return false, nil
		case key == "down" || key == "tab":
			f.at = (f.at + 1) % len(fields)
			return false, nil
		case (key == "left" || key == "right") && (current.choices != nil || !slices.Contains(f.extra, current)):
			current.step(map[string]int{"left": -1, "right": 1}[key])
			if current == f.game {
				cmd = f.load()
			}
			return false, cmd
		}
	}
	if current.choices == nil {
		*current.input, _ = current.input.Update(msg)
	}
	return false, nil
}

func (f *gameForm) choice() (node.Choice, error) {
	c := node.Choice{Game: f.game.value(), Options: map[string]string{}}
	if c.Game == f.start.Game {
		maps.Copy(c.Options, f.start.Options)
	}
	for _, option := range f.options {
		c.Options[option.name] = option.value()
	}
	for field, target := range map[*field]*int{f.seats: &c.Players, f.bots: &c.Bots} {
		number, err := strconv.Atoi(cmp.Or(strings.TrimSpace(field.value()), "0"))
		if err != nil {
			return c, fmt.Errorf("%s cannot be %q; use a whole number", field.name, field.value())
		}
		*target = number
	}
	if c.Players == f.gameType.MaxSeats {
		c.Players = 0 // The first match need not wait for them all.
	}
	return c, nil
}

func (f *gameForm) draw(width, height int) []string {
	const valueWidth = 16
	body := []string{" " + bold(f.title), ""}
	for i, field := range f.fields() {
		value := plain.Text(field.value())
		switch {
		case field.choices != nil:
			value = dim("‹ ") + value + dim(" ›")
		case i == f.at:
			value = inputLine(field.input, valueWidth)
		case field.input.EchoMode == textinput.EchoPassword:
			value = strings.Repeat("*", len(value))
		}
		body = append(body, pointer(i == f.at)+fit(plain.Text(field.name), 10)+fit(value, valueWidth+2)+dim(plain.Text(field.help)))
	}
	foot := legend(width, "↑↓", "field", "←→", "change", "enter", "go", "esc", "back")
	return frame(body, f.at+2, append(problem(f.err, width), foot...), height)
}
