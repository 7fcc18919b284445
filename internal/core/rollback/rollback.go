// Package rollback runs a game ahead of its confirmed state, and takes it back.
// It knows nothing of the rules.
package rollback

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/understudy/understudy/games"
)

var errWideScore = errors.New("a score is beyond 32 bits")

// A Timeline is one game, at its confirmed state or some ticks past it.
type Timeline struct {
	game     games.Game
	rewinder games.Rewinder // nil for a game that is saved whole
	saved    games.Writer   // the confirmed state, unless stale
	stale    bool
	err      error
	rate     Rate
	tick     int  // how many are confirmed
	ahead    int  // whole ticks predicted
	partial  int  // steps predicted of the tick after those
	over     bool // a predicted step ended the match
	scratch  games.Output
	dealer
}

// New takes over a game, whose state is confirmed, after some ticks of its match.
func New(game games.Game, rate Rate, tick int) *Timeline {
	rewinder, _ := game.(games.Rewinder)
	return &Timeline{game: game, rewinder: rewinder, stale: true, rate: rate, tick: tick}
}

// Rate returns the game's steps in a second.
func (t *Timeline) Rate() Rate { return t.rate }

// Confirmed undoes all prediction and returns the game, for reading.
func (t *Timeline) Confirmed() games.Game {
	if !t.predicting() {
		return t.game
	}
	t.ahead, t.partial, t.over = 0, 0, false
	if t.rewinder != nil {
		t.rewinder.Rewind()
	} else if err := t.game.Load(&games.Reader{Data: t.saved.Data}); err != nil {
		panic(fmt.Errorf("the game cannot load what it saved: %w", err))
	}
	return t.game
}

func (t *Timeline) predicting() bool { return t.ahead > 0 || t.partial > 0 }

// Confirm advances the confirmed state by one tick, or to the step that ends the match.
func (t *Timeline) Confirm(inputs []games.Input, out *games.Output) {
	game, steps := t.Confirmed(), t.rate.In(t.tick)
	for step := range steps {
		game.Step(t.deal(inputs, step, steps), out)
		if out.Result != nil && out.Result.Failed {
			t.err, out.Result = errors.New(out.Result.Reason), nil
			break
		}
		if out.Result != nil {
			if slices.ContainsFunc(out.Result.Scores, func(score int) bool { return int(int32(score)) != score }) {
				t.err = errWideScore
			}
			break
		}
	}
	t.tick, t.stale = t.tick+1, true
}

// Predict finishes one more tick past the confirmed state.
func (t *Timeline) Predict(inputs []games.Input) { t.PredictSteps(inputs, MaxSteps) }

// PredictSteps is Predict that stops when so many of the tick's steps are done.
// The next call goes on with that tick, and must be given the same inputs.
func (t *Timeline) PredictSteps(inputs []games.Input, upTo int) {
	steps := t.rate.In(t.tick + t.ahead)
	for ; t.partial < min(upTo, steps); t.partial++ {
		if !t.predicting() && t.rewinder != nil {
			t.rewinder.Mark()
		} else if !t.predicting() {
			t.Save()
		}
		if !t.over {
			t.scratch = games.Output{Messages: t.scratch.Messages[:0]}
			t.game.Step(t.deal(inputs, t.partial, steps), &t.scratch)
			t.over = t.scratch.Result != nil
		}
	}
	if t.partial == steps {
		t.ahead, t.partial = t.ahead+1, 0
	}
}

// Try returns what the game would send if its next step had these inputs. The messages are valid until the next call.
func (t *Timeline) Try(inputs []games.Input) []games.Message {
	t.Confirmed()
	t.PredictSteps(inputs, 1)
	t.Confirmed()
	return t.scratch.Messages
}

// Predicted returns the game as it stands, for reading.
func (t *Timeline) Predicted() games.Game { return t.game }

// Ahead returns how many whole ticks are predicted, and how many steps of the next.
func (t *Timeline) Ahead() (ticks, steps int) { return t.ahead, t.partial }

// Steps returns how many steps the game has taken as it stands.
func (t *Timeline) Steps() int64 { return t.rate.Before(t.tick+t.ahead) + int64(t.partial) }

// Save returns the confirmed state, which is valid until the next Confirm.
func (t *Timeline) Save() []byte {
	if t.stale {
		t.saved = games.Writer{Data: t.saved.Data[:0]}
		t.Confirmed().Save(&t.saved)
		// A Rewinder is saved at other times on each peer, so they could not agree on Err.
		if err := t.saved.Err(); err != nil && t.rewinder != nil {
			panic(fmt.Errorf("the game cannot be saved: %w", err))
		}
		t.err, t.stale = cmp.Or(t.err, t.saved.Err()), false
	}
	return t.saved.Data
}

// Err says why the match cannot go on: its rules have failed, a state that was hashed
// could not be saved as it was, or a score is too wide to be.
func (t *Timeline) Err() error { return t.err }

// Hash summarises the confirmed state.
func (t *Timeline) Hash() uint64 {
	if t.rewinder == nil {
		return xxhash.Sum64(t.Save())
	}
	t.Confirmed()
	return t.rewinder.Hash()
}
