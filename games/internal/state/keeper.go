package state

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/world"
)

// A Keeper, embedded in a game, makes it a games.Rewinder and gives it Save
// and Load.
type Keeper struct {
	World *world.World
	// Fields visits all the state that is not in World.
	Fields func(*Codec)

	// These live here because what Fields is handed escapes to the heap.
	codec  Codec        `understudy:"cache"`
	mark   games.Writer `understudy:"cache"`
	unmark games.Reader `understudy:"cache"`
	marked bool         `understudy:"cache"`
}

func (k *Keeper) visit(c Codec) uint64 {
	k.codec = c
	k.Fields(&k.codec)
	return k.codec.sum
}

// Save implements games.Game.
func (k *Keeper) Save(w *games.Writer) {
	k.visit(Codec{w: w})
	k.World.Save(w)
}

// Load implements games.Game.
func (k *Keeper) Load(r *games.Reader) error {
	k.marked = false
	k.visit(Codec{r: r})
	return k.World.Load(r)
}

// Hash implements games.Rewinder.
func (k *Keeper) Hash() uint64 {
	sum := games.Rand(k.visit(Codec{sum: k.World.Hash()}))
	return sum.Uint64()
}

// Mark implements games.Rewinder.
func (k *Keeper) Mark() {
	k.marked, k.mark.Data = true, k.mark.Data[:0]
	k.visit(Codec{w: &k.mark})
	k.World.Mark()
}

// Rewind implements games.Rewinder.
func (k *Keeper) Rewind() {
	if k.marked {
		k.marked, k.unmark = false, games.Reader{Data: k.mark.Data}
		k.visit(Codec{r: &k.unmark})
		k.World.Rewind()
	}
}
