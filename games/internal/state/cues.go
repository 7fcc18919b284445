package state

import (
	"slices"

	"github.com/understudy/understudy/games"
)

const (
	cueTicks = 1000 / games.TickMillis
	maxCues  = 16
)

type cue struct {
	id          uint64
	sound, tick int
}

// Cues are the sounds of the last second, oldest first.
type Cues []cue

// Add notes a sound, an index into the game's list of names. what must tell it
// from every other of that sound, without reference to the tick.
func (cs *Cues) Add(tick, sound int, what uint64) {
	if len(*cs) == maxCues {
		*cs = slices.Delete(*cs, 0, 1)
	}
	// The ID stays below 2^53, so that a browser holds it exactly.
	*cs = append(*cs, cue{id: (what<<4 | uint64(sound)) & (1<<53 - 1), sound: sound, tick: tick})
}

// Expire forgets old sounds.
func (cs *Cues) Expire(tick int) {
	for len(*cs) > 0 && tick-(*cs)[0].tick > cueTicks {
		*cs = slices.Delete(*cs, 0, 1)
	}
}

// Fields visits the cues of a game with that many sounds.
func (cs *Cues) Fields(c *Codec, sounds int) {
	Length(c, (*[]cue)(cs), maxCues)
	for i := range *cs {
		cue := &(*cs)[i]
		c.Uint64(&cue.id)
		c.Int(&cue.sound, 0, sounds-1)
		c.Counter(&cue.tick)
	}
}

// View returns the cues under their names.
func (cs Cues) View(names []string) []games.Cue {
	var cues []games.Cue
	for _, c := range cs {
		cues = append(cues, games.Cue{ID: c.id, Sound: names[c.sound]})
	}
	return cues
}
