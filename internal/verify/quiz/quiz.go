// Package quiz is a game for tests. Its form has every kind of item, and its status lists what it was sent.
package quiz

import (
	"fmt"
	"strings"

	"github.com/understudy/understudy/games"
)

const (
	opWord games.Opcode = 0x200 + iota
	opGuess
	opPlay
	opVote
)

// Type returns the game.
func Type() *games.Type {
	text := []games.Field{{Name: "text", Kind: games.Text}}
	return &games.Type{
		Name: "quiz", MinSeats: 1, MaxSeats: 1, New: func(games.Setup) (games.Game, error) { return &game{}, nil },
		Inputs: []games.Op{
			{Code: opWord, Name: "WORD", Fields: text}, {Code: opGuess, Name: "GUESS", Fields: []games.Field{{Name: "n", Kind: games.Int}}},
			{Code: opPlay, Name: "PLAY", Fields: text}, {Code: opVote, Name: "VOTE", Fields: text, Audience: true},
		},
	}
}

type game struct {
	Got   string
	Steps int
}

func (g *game) Step(inputs []games.Input, _ *games.Output) {
	g.Steps++
	for _, in := range inputs {
		watcher, p := in.Audience()
		switch r := (games.Reader{Data: p.Data}); p.Op {
		case opGuess:
			g.Got += fmt.Sprint(" ", r.Int())
		case opVote:
			g.Got += fmt.Sprint(" ", watcher, ":", r.Text(games.MaxInputBytes))
		case opWord, opPlay:
			g.Got += " " + r.Text(games.MaxInputBytes)
		}
	}
}

func (g *game) View(seat int) games.View {
	item := func(kind games.ItemKind, op games.Opcode, label string) games.Item {
		return games.Item{Kind: kind, Label: label, Send: games.Item{Kind: games.TextBox, Send: games.Packet{Op: op}}.With(label, 0)}
	}
	const allowed = 60_000
	form := &games.Form{Heading: "A <b>quiz</b>", MillisAllowed: allowed, MillisLeft: allowed - g.Steps*games.TickMillis%allowed, Groups: []games.Group{
		{Items: []games.Item{{Kind: games.Player, Label: "ann\x1b[2J", Colour: games.Red, Count: g.Steps / 5, Marked: true}}},
		{Items: []games.Item{item(games.Button, opVote, "Yes")}},
	}}
	hand := games.Group{Label: "Hand", Items: []games.Item{{Kind: games.Card, Count: 30}}}
	for i, label := range strings.Fields("2C 3D 4H 5S 6C 7D 8H 9S 10C JD QH KS AC 2D 3H 4S 5C 6D 7H 8S 9C 10D") {
		if !strings.Contains(g.Got, " "+label) {
			hand.Items = append(hand.Items, item(games.Card, opPlay*games.Opcode(1-i%2), label))
		}
	}
	if seat != games.Watcher {
		form.Groups = append([]games.Group{{Items: []games.Item{
			{Kind: games.TextBox, Label: "Word", Max: 12, Send: games.Packet{Op: opWord}},
			{Kind: games.NumberBox, Label: "Guess", Min: -3, Max: 9, Send: games.Packet{Op: opGuess}},
		}}, hand}, form.Groups...)
	}
	return games.View{Status: "got" + g.Got, Form: form}
}

func (g *game) Save(w *games.Writer)       { games.SaveAll(w, g) }
func (g *game) Load(r *games.Reader) error { return games.LoadAll(r, g) }
