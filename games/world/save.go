package world

import (
	"math"

	"github.com/understudy/understudy/games"
)

// Save writes the last serial and the number of entities, and then for each
// cell its tiles, if any is set, and its entities kind by kind. An entity is
// the rise in serial, its tile in the cell, and its state: 3 bytes or more.
// The game's Rules number versions this form.
func (w *World) Save(out *games.Writer) {
	total := 0
	for i := range w.cells {
		total += len(w.cells[i].entities)
	}
	out.Uint64(uint64(w.serial))
	out.Count(total)
	for i := range w.cells {
		c := &w.cells[i]
		if c.tiles == nil || *c.tiles == [cellTiles]byte{} {
			out.Bytes(nil)
		} else {
			out.Bytes(c.tiles[:])
		}
		for kind := Player; kind <= Object; kind++ {
			entities := c.ofKind(kind)
			out.Count(len(entities))
			var last uint32
			for _, e := range entities {
				out.Uint64(uint64(e.GUID.Serial() - last))
				out.Byte(tileIn(e.X, e.Y))
				out.Uint64(e.State)
				last = e.GUID.Serial()
			}
		}
	}
}

// Load replaces the state with what Save wrote for a world of the same size,
// and forgets any mark. After an error the world is of no use.
func (w *World) Load(r *games.Reader) error {
	serial := r.Uint64()
	if serial > math.MaxUint32 {
		r.Fail()
	}
	w.serial, w.sum, w.marked = uint32(serial), 0, false
	w.occupied, w.stale = w.occupied[:0], true
	// One allocation holds every cell's entities, until a cell outgrows its share.
	slab := make([]Entity, 0, r.Count(len(r.Data)/3))
	for at := range w.cells {
		left, top := w.left+at%w.columns<<cellShift, w.top+at/w.columns<<cellShift
		w.loadTiles(r, &w.cells[at], left, top)
		for kind := Player; kind <= Object; kind++ {
			slab = w.loadEntities(r, slab, kind, left, top)
		}
		w.cells[at].entities, slab = slab[:len(slab):len(slab)], slab[len(slab):]
	}
	if cap(slab) > 0 {
		r.Fail()
	}
	return r.Err()
}

func (w *World) loadTiles(r *games.Reader, c *cell, left, top int) {
	tiles := r.Bytes(cellTiles)
	if len(tiles) != cellTiles {
		if c.tiles = nil; len(tiles) > 0 {
			r.Fail()
		}
		return
	}
	if c.tiles == nil {
		c.tiles = new([cellTiles]byte)
	}
	copy(c.tiles[:], tiles)
	for i, tile := range tiles {
		x, y := left+i&cellMask, top+i>>cellShift
		if tile != 0 && !w.contains(x, y) {
			r.Fail()
		}
		w.sum += hashTile(x, y, tile)
	}
}

func (w *World) loadEntities(r *games.Reader, slab []Entity, kind Kind, left, top int) []Entity {
	var serial uint64
	for i := range r.Count(cap(slab) - len(slab)) {
		rise, tile, state := r.Uint64(), int(r.Byte()), r.Uint64()
		e := Entity{NewGUID(kind, uint32(serial+rise)), left + tile&cellMask, top + tile>>cellShift, state}
		if rise == 0 && i > 0 || rise > math.MaxUint32-serial || !w.contains(e.X, e.Y) {
			r.Fail()
			break
		}
		serial += rise
		slab = append(slab, e)
		w.sum += e.hash()
		if kind == Player {
			w.occupied = append(w.occupied, w.cellAt(left, top))
		}
	}
	return slab
}
