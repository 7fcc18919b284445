// Package rollback runs a game ahead of its confirmed state, and takes it back.
// It knows nothing of the rules.
package rollback

import (
	"fmt"

	"github.com/cespare/xxhash/v2"

	"github.com/understudy/understudy/games"
)

// A Timeline is one game, at its confirmed state or some ticks past it.
type Timeline struct {
	game     games.Game
	rewinder games.Rewinder // nil for a game that is saved whole
	saved    games.Writer   // the confirmed state, unless stale
	stale    bool
	ahead    int
	over     bool // a predicted tick ended the match
	scratch  games.Output
}

// New takes over a game, whose state is confirmed.
func New(game games.Game) *Timeline {
	rewinder, _ := game.(games.Rewinder)
	return &Timeline{game: game, rewinder: rewinder, stale: true}
}

// Confirmed undoes all prediction and returns the game, for reading.
func (t *Timeline) Confirmed() games.Game {
	if t.ahead == 0 {
		return t.game
	}
	t.ahead, t.over = 0, false
	if t.rewinder != nil {
		t.rewinder.Rewind()
	} else if err := t.game.Load(&games.Reader{Data: t.saved.Data}); err != nil {
		panic(fmt.Errorf("the game cannot load what it saved: %w", err))
	}
	return t.game
}

// Confirm advances the confirmed state by one tick.
func (t *Timeline) Confirm(inputs []games.Input, out *games.Output) {
	t.Confirmed().Step(inputs, out)
	t.stale = true
}

// Predict advances one tick further past the confirmed state.
func (t *Timeline) Predict(inputs []games.Input) {
	if t.ahead == 0 && t.rewinder != nil {
		t.rewinder.Mark()
	} else if t.ahead == 0 {
		t.Save()
	}
	t.ahead++
	if !t.over {
		t.scratch = games.Output{Messages: t.scratch.Messages[:0]}
		t.game.Step(inputs, &t.scratch)
		t.over = t.scratch.Result != nil
	}
}

// Predicted returns the game as it stands, for reading.
func (t *Timeline) Predicted() games.Game { return t.game }

// Ahead returns how many ticks are predicted.
func (t *Timeline) Ahead() int { return t.ahead }

// Save returns the confirmed state, which is valid until the next Confirm.
func (t *Timeline) Save() []byte {
	if t.stale {
		t.saved.Data = t.saved.Data[:0]
		t.Confirmed().Save(&t.saved)
		t.stale = false
	}
	return t.saved.Data
}

// Hash summarises the confirmed state.
func (t *Timeline) Hash() uint64 {
	if t.rewinder == nil {
		return xxhash.Sum64(t.Save())
	}
	t.Confirmed()
	return t.rewinder.Hash()
}
