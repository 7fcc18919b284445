// Package stateroom is the game of a state room, which lets a game that is not
// deterministic outlive its host. It has no rules. It is the part of live
// objects that everyone must agree on: which exist, who owns each, and the order
// of messages. Their bytes travel outside the log, by package objects.
package stateroom

import (
	"fmt"

	"github.com/cespare/xxhash/v2"

	"github.com/understudy/understudy/games"
)

// Name is the game's.
const Name = "state"

const maxSeats = 32

// HalfFrame is the most data that an input may have for two to fit one frame.
const HalfFrame = 486

const (
	opCommands games.Opcode = 0x203 + iota // the number of the first, then each Command
	opPass                                 // the heir, then a bit for each seat that has fallen silent
)

var inputs = []games.Op{{Code: opCommands, Name: "OBJECTS"}, {Code: opPass, Name: "PASS", CoordinatorOnly: true}}

// Type describes the game.
func Type() *games.Type {
	return &games.Type{
		Name: Name, Summary: "live objects, for a game with an engine of its own", Rules: 2, MinSeats: 1, MaxSeats: maxSeats, DropIn: true,
		HasObjects: true,
		Inputs:     inputs,
		New: func(s games.Setup) (games.Game, error) {
			return &Game{Directory: newDirectory(len(s.Players))}, nil
		},
	}
}

// Listing returns the saved state of a game that has these objects, each waiting for an engine.
func Listing(entries []Entry, seats int) []byte {
	g := Game{Directory: newDirectory(seats)}
	for _, e := range entries {
		g.lastHandle++
		e.Handle = g.lastHandle
		g.grant(e, e.Seat)
	}
	var w games.Writer
	g.Save(&w)
	return w.Data
}

// Game is a state room's match.
type Game struct {
	// Directory is never predicted, so it may be read at any time.
	*Directory
	predicting bool
}

// Step implements games.Game.
func (g *Game) Step(inputs []games.Input, out *games.Output) {
	if !g.predicting {
		g.step(inputs)
		out.Result = g.result
	}
}

// Mark implements games.Rewinder as far as a room needs: the steps that follow must be rewound.
func (g *Game) Mark() { g.predicting = true }

// Rewind implements games.Rewinder.
func (g *Game) Rewind() { g.predicting = false }

// Hash implements games.Rewinder. It costs the same however many objects there are.
func (g *Game) Hash() uint64 {
	var w games.Writer
	g.saveHead(&w)
	w.Uint64(g.sum)
	return xxhash.Sum64(w.Data)
}

// View implements games.Game.
func (g *Game) View(int) games.View {
	return games.View{Status: fmt.Sprintf("Live objects: %d. The game is drawn by its own engine.", g.Len())}
}

// Save implements games.Game.
func (g *Game) Save(w *games.Writer) { g.save(w) }

// Load implements games.Game.
func (g *Game) Load(r *games.Reader) error {
	g.Directory = loadDirectory(r, len(g.attendance))
	return r.End()
}
