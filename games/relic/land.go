package relic

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/internal/walk"
	"github.com/understudy/understudy/games/world"
)

// Tiles are the characters of SMSG_UPDATE's tiles. Only grass can be walked on.
const (
	grass = '.'
	rock  = 'W'
	tree  = 'T'
	water = '~'
)

// land is the terrain. It follows from the seed, so it is never stored.
type land struct {
	width, height int
	seed          uint64
}

func (l land) noise(x, y, layer int) uint64 {
	r := games.Rand(l.seed ^ uint64(x)<<32 ^ uint64(y)<<8 ^ uint64(layer))
	return r.Uint64() >> 8
}

// tile puts obstacles only in the middle four of each sixteen tiles, so all
// grass is connected.
func (l land) tile(x, y int) byte {
	switch {
	case x < 0 || y < 0 || x >= l.width || y >= l.height:
		return rock
	case (x+1)&2 == 0 || (y+1)&2 == 0 || l.noise(x>>2, y>>2, 0)&1 == 0:
		return grass
	}
	return [...]byte{rock, tree, tree, water}[l.noise(x>>5, y>>5, 1)&3]
}

// Open implements walk.Ground.
func (l *land) Open(x, y int) bool { return l.tile(x, y) == grass }

// grassNear returns a random open tile within radius of another.
func (g *game) grassNear(x, y, radius int) (int, int) {
	pick := func(centre, first int) int {
		low, high := max(centre-radius, first), min(centre+radius, first+g.size-1)
		return low + g.random.Below(high-low+1)
	}
	for {
		if x, y := pick(x, g.home.X), pick(y, g.home.Y); g.Open(x, y) {
			return x, y
		}
	}
}

// populate spreads objects evenly. Going cell by cell keeps the serials in a
// cell close, and so the snapshot small.
func (g *game) populate(objects int) {
	const side = world.CellSize
	placed, covered := 0, int64(0)
	for top := 0; top < g.size; top += side {
		for left := 0; left < g.size; left += side {
			covered += int64(min(side, g.size-left) * min(side, g.size-top))
			quota := int(covered * int64(objects) / int64(g.size*g.size))
			// This sequence visits each of a cell's 256 tiles once.
			at, rise := uint8(g.random.Uint64()), uint8(g.random.Uint64())|1
			for n := 0; n < side*side && placed < quota; n, at = n+1, at*77+rise {
				if x, y := g.home.X+left+int(at%side), g.home.Y+top+int(at/side); g.Open(x, y) {
					g.spawnAny(x, y)
					placed++
				}
			}
		}
	}
}

func (g *game) spawnAny(x, y int) {
	switch roll := g.random.Below(100); {
	case roll < 10:
		g.World.Spawn(world.NPC, x, y, uint64(walk.Stop))
	case roll < 13:
		g.World.Spawn(world.Unit, x, y, 0)
	case roll < 16:
		g.World.Spawn(world.Object, x, y, gem)
	case roll < 30:
		g.World.Spawn(world.Object, x, y, coin)
	default:
		g.World.Spawn(world.Object, x, y, flower)
	}
}
