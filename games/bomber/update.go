package bomber

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/internal/walk"
	"github.com/understudy/understudy/games/world"
)

func (g *game) Observe(seat int) []games.Packet {
	a := &g.arena
	w := games.Writer{Data: make([]byte, 0, a.width*a.height+24*a.places()+32)}
	w.Int(seat)
	w.Int(g.round)
	w.Bool(g.playing())
	w.Int(g.roundTicks - g.clock)
	w.Int(a.width)
	w.Int(a.height)
	w.Count(a.width * a.height)
	w.Data = g.World.AppendTiles(w.Data, a.area())

	alive := 0
	for i := range g.referee.Walkers {
		if g.referee.Walkers[i].Active {
			alive++
		}
	}
	w.Count(alive)
	for i := range g.referee.Walkers {
		if body, p := &g.referee.Walkers[i], &g.players[i]; body.Active {
			w.Int(i)
			body.Describe(&w)
			w.Int(p.bombs)
			w.Int(p.blast)
			w.Int(p.wins)
		}
	}

	things := g.allThings()
	bombs := things[:0]
	for _, e := range things {
		if g.World.Tile(e.X, e.Y) == bomb {
			bombs = append(bombs, e)
		}
	}
	w.Count(len(bombs))
	for _, e := range bombs {
		writeBomb(&w, e, g.tick)
	}
	return []games.Packet{{Op: opUpdate, Data: w.Data}}
}

func writeBomb(w *games.Writer, e world.Entity, tick int) {
	t := unpack(e)
	w.Int(e.X)
	w.Int(e.Y)
	w.Int(t.due - tick)
	w.Int(t.blast)
}

type seenPlayer struct {
	walk.Walker
	seat, bombs, blast int
}

type seenBomb struct{ at, fuse, blast int }

// An update is SMSG_UPDATE as a bot reads it. Cells are indexes into tiles.
type update struct {
	playing   bool
	ticksLeft int
	arena     arena
	tiles     []byte
	me        seenPlayer
	others    []seenPlayer
	bombs     []seenBomb
}

// read reports whether the packet is sound and shows its seat alive.
func (u *update) read(data []byte) bool {
	const largest = 100
	r := games.Reader{Data: data}
	seat, _ := r.Int(), r.Int()
	u.playing, u.ticksLeft = r.Bool(), r.Int()
	width, height := r.IntIn(3, largest), r.IntIn(3, largest)
	u.arena = arena{width: width, height: height}
	u.tiles = r.Bytes(width * height)
	u.me.Active, u.others, u.bombs = false, u.others[:0], u.bombs[:0]
	for range r.Count(maxSeats) {
		p := seenPlayer{seat: r.Int(), Walker: walk.Read(&r, 1, width-2, height-2)}
		p.bombs, p.blast, _ = r.Int(), r.IntIn(0, maxRange), r.Int()
		if p.seat == seat {
			u.me = p
		} else {
			u.others = append(u.others, p)
		}
	}
	for range r.Count(width * height) {
		u.bombs = append(u.bombs, seenBomb{at: r.IntIn(0, width-1) + r.IntIn(0, height-1)*width, fuse: r.IntIn(0, fuseTicks), blast: r.IntIn(0, maxRange)})
	}
	return r.Err() == nil && len(u.tiles) == width*height && u.me.Active
}

func (u *update) tile(at int) byte {
	if uint(at) >= uint(len(u.tiles)) {
		return wall
	}
	return u.tiles[at]
}

// Open implements walk.Ground.
func (u *update) Open(x, y int) bool { return isOpen(u.tile(y*u.arena.width + x)) }
