package world

import "slices"

// An Area is a rectangle of tiles. It may reach off the map.
type Area struct{ X, Y, Width, Height int }

// Contains reports whether a tile lies in the area.
func (a Area) Contains(x, y int) bool {
	return x >= a.X && y >= a.Y && x < a.X+a.Width && y < a.Y+a.Height
}

// Nearest returns the area's tile that is nearest to one.
func (a Area) Nearest(x, y int) (int, int) {
	return min(max(x, a.X), a.X+a.Width-1), min(max(y, a.Y), a.Y+a.Height-1)
}

// AppendIn appends the entities of a kind in an area, by cell and then by GUID.
func (w *World) AppendIn(found []Entity, kind Kind, a Area) []Entity {
	left, right := max(a.X-w.left, 0)>>cellShift, (min(a.X-w.left+a.Width, w.width)-1)>>cellShift
	top, bottom := max(a.Y-w.top, 0)>>cellShift, (min(a.Y-w.top+a.Height, w.height)-1)>>cellShift
	for row := top; row <= bottom; row++ {
		for column := left; column <= right; column++ {
			for _, e := range w.cells[row*w.columns+column].ofKind(kind) {
				if a.Contains(e.X, e.Y) {
					found = append(found, e)
				}
			}
		}
	}
	return found
}

// At returns the oldest entity of a kind on a tile.
func (w *World) At(kind Kind, x, y int) (Entity, bool) {
	if w.contains(x, y) {
		for _, e := range w.cells[w.cellAt(x, y)].ofKind(kind) {
			if e.X == x && e.Y == y {
				return e, true
			}
		}
	}
	return Entity{}, false
}

// AppendActive appends the entities of a kind in active cells, by cell and then
// by GUID.
func (w *World) AppendActive(found []Entity, kind Kind) []Entity {
	if w.stale {
		w.activate()
	}
	for _, at := range w.active {
		found = append(found, w.cells[at].ofKind(kind)...)
	}
	return found
}

func (w *World) activate() {
	w.active = w.active[:0]
	for _, at := range w.occupied {
		column, row := at%w.columns, at/w.columns
		for r := max(row-1, 0); r <= min(row+1, w.rows-1); r++ {
			for c := max(column-1, 0); c <= min(column+1, w.columns-1); c++ {
				w.active = append(w.active, r*w.columns+c)
			}
		}
	}
	slices.Sort(w.active)
	w.active, w.stale = slices.Compact(w.active), false
}

// AppendTiles appends the tiles of an area, row by row.
func (w *World) AppendTiles(tiles []byte, a Area) []byte {
	for y := a.Y; y < a.Y+a.Height; y++ {
		for x, end := a.X, a.X+a.Width; x < end; {
			n := min(end-x, CellSize-x&cellMask)
			if w.contains(x, y) && w.cells[w.cellAt(x, y)].tiles != nil {
				tiles = append(tiles, w.cells[w.cellAt(x, y)].tiles[tileIn(x, y):][:n]...)
			} else {
				tiles = append(tiles, make([]byte, n)...)
			}
			x += n
		}
	}
	return tiles
}
