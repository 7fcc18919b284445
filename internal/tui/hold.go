package tui

import (
	"bytes"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
)

// Most terminals report no release. A held key sends one press, nothing for
// about half a second, and then a stream; until then it looks just like a tap.
const (
	// bridgeTime covers that silence, and ends before a walker starts a third cell.
	bridgeTime = 440 * time.Millisecond
	// stepTime outlasts the gap between two repeats, and is less than a cell.
	stepTime = 110 * time.Millisecond
	// tapMemory is how long after a tap the next press is taken for one too.
	tapMemory = 1500 * time.Millisecond
)

// holder turns presses, and releases if there are any, into a game's packets.
type holder struct {
	held []games.Key // oldest first

	// For terminals with no releases:
	until     time.Time // when the held key counts as let go
	last      string
	lastAt    time.Time
	repeating bool
}

func samePacket(a, b games.Packet) bool { return a.Op == b.Op && bytes.Equal(a.Data, b.Data) }

func (h *holder) index(name string) int {
	return slices.IndexFunc(h.held, func(k games.Key) bool { return k.Name == name })
}

// down handles a press whose release will be reported.
func (h *holder) down(key games.Key) []games.Packet {
	if h.index(key.Name) >= 0 {
		return nil
	}
	if key.Release.Op != 0 {
		h.held = append(h.held, key)
	}
	return []games.Packet{key.Press}
}

// up handles a release. Keys with the same release are one control, like the
// four directions: the newest that is still held takes over.
func (h *holder) up(name string) []games.Packet {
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

// strike handles a press that may be a tap, the start of a hold, or a repeat.
// step says that the player means a tap.
func (h *holder) strike(key games.Key, now time.Time, step bool) []games.Packet {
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
	packets := h.down(key)
	if len(h.held) > 1 { // A terminal repeats only the newest key.
		packets = append(packets, h.up(h.held[0].Name)...)
	}
	return packets
}

// expire lets go of a key whose repeats have stopped, or never came.
func (h *holder) expire(now time.Time) []games.Packet {
	if h.until.IsZero() || now.Before(h.until) {
		return nil
	}
	return h.releaseAll()
}

func (h *holder) releaseAll() (packets []games.Packet) {
	for len(h.held) > 0 {
		packets = append(packets, h.up(h.held[0].Name)...)
	}
	h.until = time.Time{}
	return packets
}
