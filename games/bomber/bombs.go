package bomber

import (
	"github.com/understudy/understudy/games/internal/state"
	"github.com/understudy/understudy/games/internal/walk"
	"github.com/understudy/understudy/games/world"
)

// A thing is the state of a bomb or a flame, each a world.Object. Its tile
// says which it is, and a tile has at most one.
type thing struct {
	due    int // The tick at which it explodes or goes out.
	owner  int
	blast  int // A bomb's range.
	number int // Among its owner's bombs.
}

func (t thing) pack() uint64 {
	return uint64(t.due)<<24 | uint64(t.number&0xfff)<<12 | uint64(t.blast)<<8 | uint64(t.owner+1)
}

func unpack(e world.Entity) thing {
	s := e.State
	return thing{due: int(s >> 24 & (1<<31 - 1)), number: int(s >> 12 & 0xfff), blast: int(s >> 8 & 0xf), owner: int(s&0xff) - 1}
}

func (g *game) ownerOf(t thing) int {
	if t.owner < 0 || t.owner >= len(g.players) || !g.players[t.owner].seated {
		return nobody
	}
	return t.owner
}

// allThings is valid until its next call.
func (g *game) allThings() []world.Entity {
	g.things = g.World.AppendIn(g.things[:0], world.Object, g.arena.area())
	return g.things
}

// disown keeps a leaver's bombs from counting for the seat's next player.
func (g *game) disown(seat int) {
	for _, e := range g.allThings() {
		if t := unpack(e); t.owner == seat {
			t.owner = nobody
			g.World.Update(e, e.X, e.Y, t.pack())
		}
	}
}

func (g *game) place(x, y int, tile byte, t thing) {
	g.World.SetTile(x, y, tile)
	g.World.Spawn(world.Object, x, y, t.pack())
	g.nextDue = min(g.nextDue, t.due)
}

// remove takes a thing away, and returns a bomb to its owner.
func (g *game) remove(e world.Entity) {
	if owner := g.ownerOf(unpack(e)); owner != nobody && g.World.Tile(e.X, e.Y) == bomb {
		p := &g.players[owner]
		p.bombs = min(p.bombs+1, p.owned)
	}
	g.World.Remove(e)
}

func (g *game) plant(seat int) {
	p := &g.players[seat]
	x, y := g.referee.Walkers[seat].Cell()
	if p.bombs == 0 || g.World.Tile(x, y) != floor {
		return
	}
	p.bombs--
	state.Increment(&p.planted, 1)
	g.place(x, y, bomb, thing{due: g.tick + fuseTicks, owner: seat, blast: p.blast, number: p.planted})
	g.cue(soundPlant, seat, p.planted)
}

// burn puts out the flames, and then sets off the bombs, that are due.
func (g *game) burn() {
	g.nextDue = g.tick
	state.Increment(&g.nextDue, fuseTicks)
	g.chain = g.chain[:0]
	for _, e := range g.allThings() {
		switch due, tile := unpack(e).due, g.World.Tile(e.X, e.Y); {
		case due > g.tick:
			g.nextDue = min(g.nextDue, due)
		case tile == bomb:
			g.trigger(e)
		case tile == burningBlock && g.random.Below(100) < powerUpPercent:
			g.remove(e)
			g.World.SetTile(e.X, e.Y, [...]byte{moreBombs, moreBombs, moreRange, moreRange, moreSpeed}[g.random.Below(5)])
		default:
			g.remove(e)
			g.World.SetTile(e.X, e.Y, floor)
		}
	}
	for i := 0; i < len(g.chain); i++ {
		g.explode(g.chain[i])
	}
}

// trigger turns a bomb into a flame, and queues its blast.
func (g *game) trigger(e world.Entity) {
	g.remove(e)
	g.place(e.X, e.Y, flame, thing{due: g.tick + flameTicks, owner: g.ownerOf(unpack(e))})
	g.chain = append(g.chain, e)
}

func (g *game) explode(e world.Entity) {
	t := unpack(e)
	g.cue(soundBlast, t.owner&0xff, t.number)
	fire := thing{due: g.tick + flameTicks, owner: g.ownerOf(t)}
	for dir := range walk.Stop {
		for step := 1; step <= t.blast && g.ignite(e.X+step*walk.DX[dir], e.Y+step*walk.DY[dir], fire); step++ {
		}
	}
}

// ignite sets fire to a cell, and reports whether the blast goes on.
func (g *game) ignite(x, y int, fire thing) bool {
	switch tile := g.World.Tile(x, y); {
	case tile == floor || isPowerUp(tile):
		g.place(x, y, flame, fire)
		return tile == floor
	case tile == block:
		g.place(x, y, burningBlock, fire)
	case tile == flame:
		if e, ok := g.World.At(world.Object, x, y); ok {
			g.World.Update(e, x, y, fire.pack())
		}
		return true
	case tile == bomb:
		if e, ok := g.World.At(world.Object, x, y); ok {
			g.trigger(e)
		}
	}
	return false
}
