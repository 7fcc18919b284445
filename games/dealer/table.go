// Package dealer stands between the rules of a game with secrets and whatever runs them. A room's dealer is
// cryptographic. [Plain] is for one machine: a game's own tests, training and the arena.
package dealer

import (
	"errors"
	"hash/fnv"
	"io"

	"github.com/understudy/understudy/games"
)

// Rules takes a step of the game, and returns what it has ordered.
type Rules func(inputs []games.Input, out *games.Output) []games.Order

// A Dealer keeps a match's secrets.
type Dealer interface {
	// Step takes the dealer's own inputs, and may step the rules with the rest.
	Step(inputs []games.Input, out *games.Output, rules Rules)
	// Known returns what a seat, or a watcher, can read on this machine.
	Known(seat int) games.Known
	// Save returns bytes that never change.
	Save() []byte
	Load(saved []byte) error
}

// A Table is rules and their dealer, as one games.Game.
type Table struct {
	Rules  games.Game
	Dealer Dealer
	// Sight, unless nil, replaces the dealer's Known.
	Sight func(seat int) games.Known
}

// New starts a match of a game that HasSecrets.
func New(t *games.Type, setup games.Setup, dealer Dealer) (games.Game, error) {
	rules, err := t.New(setup)
	if err != nil {
		return nil, err
	}
	table := &Table{Rules: rules, Dealer: dealer}
	if _, ok := rules.(games.Keeper); !ok {
		return nil, errors.New("the Type HasSecrets, and its game does not embed games.Secrets")
	}
	if rewinder, ok := rules.(games.Rewinder); ok {
		return &rewindingTable{Table: table, rules: rewinder}, nil
	}
	return table, nil
}

// Of returns the table that a game is, or nil if it has no secrets.
func Of(game games.Game) *Table {
	switch g := game.(type) {
	case *Table:
		return g
	case *rewindingTable:
		return g.Table
	}
	return nil
}

// RulesOf returns a game without its dealer.
func RulesOf(game games.Game) games.Game {
	if table := Of(game); table != nil {
		return table.Rules
	}
	return game
}

// Step implements games.Game.
func (t *Table) Step(inputs []games.Input, out *games.Output) {
	t.Dealer.Step(inputs, out, func(inputs []games.Input, out *games.Output) []games.Order {
		t.Rules.Step(inputs, out)
		return t.Rules.(games.Keeper).TakeOrders()
	})
}

// lookAs lets the rules read a seat's secrets, until its result is called.
func (t *Table) lookAs(seat int) (stop func()) {
	keeper, sight := t.Rules.(games.Keeper), t.Sight
	if sight == nil {
		sight = t.Dealer.Known
	}
	keeper.Know(sight(seat))
	return func() { keeper.Know(nil) }
}

// View implements games.Game.
func (t *Table) View(seat int) games.View {
	defer t.lookAs(seat)()
	return t.Rules.View(seat)
}

// Observe implements games.Observer.
func (t *Table) Observe(seat int) []games.Packet {
	observer, ok := t.Rules.(games.Observer)
	if !ok {
		return nil
	}
	defer t.lookAs(seat)()
	return observer.Observe(seat)
}

// Perceive implements games.Perceiver.
func (t *Table) Perceive(seat int, p *games.Percept) {
	defer t.lookAs(seat)()
	t.Rules.(games.Perceiver).Perceive(seat, p)
}

// Save implements games.Game.
func (t *Table) Save(w *games.Writer) {
	w.Bytes(t.Dealer.Save())
	t.Rules.Save(w)
}

// Load implements games.Game.
func (t *Table) Load(r *games.Reader) error {
	if err := t.Dealer.Load(r.Bytes(len(r.Data))); err != nil {
		return err
	}
	return t.Rules.Load(r)
}

// Close frees a module's memory at once.
func (t *Table) Close() error {
	if closer, ok := t.Rules.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

// A rewindingTable is for rules that are a games.Rewinder.
type rewindingTable struct {
	*Table
	rules  games.Rewinder
	marked []byte
}

func (t *rewindingTable) Mark() {
	t.marked = t.Dealer.Save()
	t.rules.Mark()
}

func (t *rewindingTable) Rewind() {
	if err := t.Dealer.Load(t.marked); err != nil {
		panic(err) // It has only just been saved.
	}
	t.rules.Rewind()
}

func (t *rewindingTable) Hash() uint64 {
	hash := fnv.New64a()
	hash.Write(t.Dealer.Save())
	return hash.Sum64() ^ t.rules.Hash()
}
