// Package controls turns a player's keys into a game's packets.
package controls

import (
	"bytes"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
)

// Most terminals report no release. A held key sends one press, nothing for
// about half a second, and then a stream; until then it looks just like a tap.
const (
	// bridgeTime ends just before a walker would start a third cell. Finishing
	// its second takes it through most of that silence.
	bridgeTime = 350 * time.Millisecond
	// stepTime outlasts the gap between two repeats, and is less than a cell.
	stepTime = 110 * time.Millisecond
	// tapMemory is how long after a tap the next press is taken for one too.
	tapMemory = 1500 * time.Millisecond
)

// A Holder turns presses, and releases if there are any, into a game's packets.
type Holder struct {
	held []games.Key // oldest first

	// For terminals with no releases:
	until     time.Time // when the held key counts as let go
	last      string
	lastAt    time.Time
	repeating bool
}

func samePacket(a, b games.Packet) bool { return a.Op == b.Op && bytes.Equal(a.Data, b.Data) }

func (h *Holder) index(name string) int {
	return slices.IndexFunc(h.held, func(k games.Key) bool { return k.Name == name })
}

// Down handles a press whose release will be reported.
func (h *Holder) Down(key games.Key) []games.Packet {
	if h.index(key.Name) >= 0 {
		return nil
	}
	if key.Release.Op != 0 {
		h.held = append(h.held, key)
	}
	return []games.Packet{key.Press}
}

// Up handles a release. Keys with the same release are one control, like the
// four directions: the newest that is still held takes over.
func (h *Holder) Up(name string) []games.Packet {
	i := h.index(name)
	if i < 0 {
		return nil
	}
	key := h.held[i]
	h.held = slices.Delete(h.held, i, i+1)
	for j, other := range slices.Backward(h.held) {
		if samePacket(other.Release, key.Release) {
			if j >= i {
				return nil
			}
			return []games.Packet{other.Press}
		}
	}
	return []games.Packet{key.Release}
}

// Strike handles a press that may be a tap, the start of a hold, or a repeat.
// step says that the player means a tap.
func (h *Holder) Strike(key games.Key, now time.Time, step bool) []games.Packet {
	if key.Release.Op == 0 {
		return []games.Packet{key.Press}
	}
	since := now.Sub(h.lastAt)
	tapping := !h.repeating && since < tapMemory
	h.repeating = key.Name == h.last && since < stepTime
	h.last, h.lastAt, h.until = key.Name, now, now.Add(bridgeTime)
	if step || tapping || h.repeating {
		h.until = now.Add(stepTime)
	}
	packets := h.Down(key)
	if len(h.held) > 1 { // A terminal repeats only the newest key.
		packets = append(packets, h.Up(h.held[0].Name)...)
	}
	return packets
}

// Expire lets go of a key whose repeats have stopped, or never came.
func (h *Holder) Expire(now time.Time) []games.Packet {
	if h.until.IsZero() || now.Before(h.until) {
		return nil
	}
	return h.ReleaseAll()
}

// ReleaseAll lets go of every key.
func (h *Holder) ReleaseAll() (packets []games.Packet) {
	for len(h.held) > 0 {
		packets = append(packets, h.Up(h.held[0].Name)...)
	}
	h.until = time.Time{}
	return packets
}

// Find returns a view's key by name.
func Find(v *games.View, name string) (games.Key, bool) {
	if i := slices.IndexFunc(v.Keys, func(k games.Key) bool { return k.Name == name }); i >= 0 {
		return v.Keys[i], true
	}
	return games.Key{}, false
}
