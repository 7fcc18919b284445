// Package regions plays one game as a world of many rooms. docs/worlds.md describes it.
//
// Each waking region is a room that never forks, whose game is a [region]: the author's, with its
// players and its mail. The [directory] is one more room. It wakes regions, appoints their
// stewards and keeps the saves. A [Peer] is one machine's place in all of these, and a [Foyer] shows
// that to its players as one ordinary room.
//
// Replicated state changes only by inputs. What a coordinator knows besides, in a [steward] or a
// [registrar], may be lost at any moment: its successor learns it again, and repeats whatever is unanswered.
//
// It is pure. The node and the simulator both drive it.
package regions
