// Package world is a map of tiles and entities for games of any size.
//
// The map is cut into cells of CellSize × CellSize tiles. Only cells that hold
// a player, or touch one that does, are active. The hash is kept up to date and
// changes are undone from a journal, so the cost of a tick, its hash and its
// rollback follows what changed and not the size of the map.
package world

import (
	"slices"

	"github.com/understudy/understudy/games"
)

const (
	cellShift = 4
	// CellSize is the side of a cell, in tiles.
	CellSize  = 1 << cellShift
	cellMask  = CellSize - 1
	cellTiles = CellSize * CellSize
)

// A Kind is a class of entity.
type Kind uint32

// Only players activate cells. What the other kinds mean is up to the game.
const (
	Player Kind = iota + 1
	NPC
	Unit
	Object
)

// A GUID names an entity: its kind in the high 32 bits, a serial in the low.
type GUID uint64

// NewGUID joins a kind and a serial.
func NewGUID(kind Kind, serial uint32) GUID { return GUID(kind)<<32 | GUID(serial) }

// Kind returns the high half.
func (g GUID) Kind() Kind { return Kind(g >> 32) }

// Serial returns the low half.
func (g GUID) Serial() uint32 { return uint32(g) }

// An Entity is a thing on a tile. It is a value: a World finds its own copy by
// GUID and position.
type Entity struct {
	GUID GUID
	X, Y int
	// State is the game's to use. Small values save shortest.
	State uint64
}

type cell struct {
	// entities is sorted by GUID, so that equal worlds are equal in order too.
	entities []Entity
	// tiles is nil until one is set, and stays when all are 0 again; so compare World.sum instead.
	tiles *[cellTiles]byte `understudy:"cache"`
}

// A World is a map and what stands on it.
type World struct {
	left, top     int
	width, height int
	columns, rows int
	cells         []cell
	serial        uint32 // The last that Spawn gave.
	sum           uint64 // Of the hashes of all tiles and entities.

	occupied []int // The cell of each player, sorted.
	active   []int `understudy:"cache"` // Follows from occupied, unless stale.
	stale    bool  `understudy:"cache"`

	marked       bool     `understudy:"cache"`
	markedSerial uint32   `understudy:"cache"`
	journal      []change `understudy:"cache"`
}

// New returns an empty world of that many tiles, all 0.
func New(width, height int) *World {
	columns, rows := (width+cellMask)>>cellShift, (height+cellMask)>>cellShift
	return &World{width: width, height: height, columns: columns, rows: rows, cells: make([]cell, columns*rows)}
}

// NewRegion returns one region of a larger world, whose corner is at multiples of CellSize. Its
// first 65,535 serials are its own, so an entity can keep its GUID in any region.
func NewRegion(a Area, region int) *World {
	w := New(a.Width, a.Height)
	w.left, w.top, w.serial = a.X, a.Y, uint32(region)<<16
	return w
}

func (w *World) contains(x, y int) bool {
	return uint(x-w.left) < uint(w.width) && uint(y-w.top) < uint(w.height)
}
func (w *World) cellAt(x, y int) int { return ((y-w.top)>>cellShift)*w.columns + (x-w.left)>>cellShift }
func tileIn(x, y int) uint8          { return uint8(y<<cellShift | x&cellMask) }

// Tile returns a tile; off the map, 0.
func (w *World) Tile(x, y int) byte {
	if w.contains(x, y) {
		if tiles := w.cells[w.cellAt(x, y)].tiles; tiles != nil {
			return tiles[tileIn(x, y)]
		}
	}
	return 0
}

// SetTile changes a tile. Off the map it does nothing.
func (w *World) SetTile(x, y int, tile byte) {
	old := w.Tile(x, y)
	if old == tile || !w.contains(x, y) {
		return
	}
	c := &w.cells[w.cellAt(x, y)]
	if c.tiles == nil {
		c.tiles = new([cellTiles]byte)
	}
	c.tiles[tileIn(x, y)] = tile
	w.sum += hashTile(x, y, tile) - hashTile(x, y, old)
	w.record(tileSet, Entity{X: x, Y: y, State: uint64(old)})
}

// Spawn adds an entity with the next serial, and returns it.
func (w *World) Spawn(kind Kind, x, y int, state uint64) Entity {
	w.serial++
	e := Entity{GUID: NewGUID(kind, w.serial), X: x, Y: y, State: state}
	w.Add(e)
	return e
}

// Add adds an entity whose GUID the caller chose, such as a player by seat. It
// refuses one that is off the map, of no known kind, or already in that cell.
func (w *World) Add(e Entity) bool {
	kind := e.GUID.Kind()
	if !w.contains(e.X, e.Y) || kind < Player || kind > Object {
		return false
	}
	at := w.cellAt(e.X, e.Y)
	c := &w.cells[at]
	i, found := c.find(e.GUID)
	if found {
		return false
	}
	c.entities = slices.Insert(c.entities, i, e)
	if kind == Player {
		i, _ := slices.BinarySearch(w.occupied, at)
		w.occupied, w.stale = slices.Insert(w.occupied, i, at), true
	}
	w.sum += e.hash()
	w.record(added, e)
	return true
}

// Remove takes out the entity with e's GUID, and reports whether it was in the
// cell of e's position.
func (w *World) Remove(e Entity) bool {
	if !w.contains(e.X, e.Y) {
		return false
	}
	at := w.cellAt(e.X, e.Y)
	c := &w.cells[at]
	i, found := c.find(e.GUID)
	if !found {
		return false
	}
	e = c.entities[i]
	c.entities = slices.Delete(c.entities, i, i+1)
	if e.GUID.Kind() == Player {
		i, _ := slices.BinarySearch(w.occupied, at)
		w.occupied, w.stale = slices.Delete(w.occupied, i, i+1), true
	}
	w.sum -= e.hash()
	w.record(removed, e)
	return true
}

// Update gives e a new position and state. It reports false if e is not where
// it says, or if either position is off the map.
func (w *World) Update(e Entity, x, y int, state uint64) bool {
	if !w.contains(e.X, e.Y) || !w.contains(x, y) {
		return false
	}
	next := Entity{GUID: e.GUID, X: x, Y: y, State: state}
	at := w.cellAt(x, y)
	if at != w.cellAt(e.X, e.Y) {
		return w.Remove(e) && w.Add(next)
	}
	c := &w.cells[at]
	i, found := c.find(e.GUID)
	if found {
		w.sum += next.hash() - c.entities[i].hash()
		w.record(updated, c.entities[i])
		c.entities[i] = next
	}
	return found
}

// find returns where a GUID is, or would go.
func (c *cell) find(guid GUID) (int, bool) {
	low, high := 0, len(c.entities)
	for low < high {
		if middle := (low + high) / 2; c.entities[middle].GUID < guid {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, low < len(c.entities) && c.entities[low].GUID == guid
}

func (c *cell) ofKind(kind Kind) []Entity {
	first, _ := c.find(NewGUID(kind, 0))
	end, _ := c.find(NewGUID(kind+1, 0))
	return c.entities[first:end]
}

// Hash summarises all that Save writes. It takes constant time.
func (w *World) Hash() uint64 { return mix(w.sum ^ uint64(w.serial)) }

func mix(n uint64) uint64 {
	r := games.Rand(n)
	return r.Uint64()
}

func (e Entity) hash() uint64 {
	return mix(mix(mix(uint64(e.GUID))^uint64(e.X)<<32^uint64(e.Y)) ^ e.State)
}

func hashTile(x, y int, tile byte) uint64 {
	if tile == 0 {
		return 0
	}
	return mix(uint64(x)<<36 ^ uint64(y)<<8 ^ uint64(tile))
}
