package world

import "slices"

type changeKind uint8

const (
	added changeKind = iota
	removed
	updated
	tileSet
)

// A change holds what was there before; for a tile, in the entity's State.
type change struct {
	kind changeKind
	Entity
}

func (w *World) record(kind changeKind, e Entity) {
	if w.marked {
		w.journal = append(w.journal, change{kind, e})
	}
}

// Mark remembers the current state, in place of any earlier mark.
func (w *World) Mark() {
	w.marked, w.markedSerial, w.journal = true, w.serial, w.journal[:0]
}

// Rewind returns to the marked state, if there is one, and forgets the mark.
func (w *World) Rewind() {
	if !w.marked {
		return
	}
	w.marked, w.serial = false, w.markedSerial
	for _, c := range slices.Backward(w.journal) {
		switch c.kind {
		case added:
			w.Remove(c.Entity)
		case removed:
			w.Add(c.Entity)
		case updated:
			w.Update(c.Entity, c.X, c.Y, c.State)
		case tileSet:
			w.SetTile(c.X, c.Y, byte(c.State))
		}
	}
}
