// Package walk moves players over a grid, and judges their races for objects.
package walk

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/internal/state"
)

// A Dir is a value of CMSG_MOVE's dir.
type Dir = int

// Opposite directions differ in the lowest bit.
const (
	Up Dir = iota
	Down
	Left
	Right
	Stop
)

// DX and DY are one step in each direction.
var (
	DX = [...]int{Left: -1, Right: 1, Stop: 0}
	DY = [...]int{Up: -1, Down: 1, Stop: 0}
)

// OpMove is CMSG_MOVE.
const OpMove games.Opcode = 0x200

const (
	cell = games.SubCells
	// longestLag bounds a seat's delay, and so the wait for a verdict.
	longestLag = 5000
)

// DirField describes a direction.
func DirField(name string) games.Field {
	return games.Field{Name: name, Kind: games.Enum, Choices: []string{"up", "down", "left", "right", "stop"}}
}

// MoveOp describes CMSG_MOVE.
func MoveOp() games.Op {
	return games.Op{Code: OpMove, Name: "CMSG_MOVE", Fields: []games.Field{DirField("dir")}}
}

// Keys returns the four direction keys.
func Keys() []games.Key {
	keys := make([]games.Key, Stop, Stop+1)
	for dir, name := range DirField("").Choices[:Stop] {
		keys[dir] = games.Key{Name: name, Help: "move", Press: games.NewPacket(OpMove, dir), Release: games.NewPacket(OpMove, Stop)}
	}
	return keys
}

// Actions returns a learning program's moves, numbered as a Dir is.
func Actions() (actions []games.Action) {
	for dir, name := range DirField("").Choices {
		actions = append(actions, games.Action{Name: name, Inputs: []games.Packet{games.NewPacket(OpMove, dir)}})
	}
	return actions
}

// AllowMoves marks all of Actions as legal: a turn into a wall waits for its junction.
func AllowMoves(mask []byte) {
	for dir := Up; dir <= Stop; dir++ {
		mask[dir] = 1
	}
}

// Ground says where walkers may go.
type Ground interface{ Open(x, y int) bool }

// A Walker is a seat's body. It is on a line between two cell centres, and
// rests only on one.
type Walker struct {
	// Active walkers are on the map.
	Active bool
	Away   bool
	// X and Y are in games.SubCells, and Speed in those a tick.
	X, Y, Speed int
	Heading     Dir
	Held        Dir
	// pressed is a direction not yet acted on. It outlasts the key's release.
	pressed Dir

	lag, pressedLag int // Of the input that set it going, and of the last.
	maxLag, lag95   int
}

// New returns the walker of a newly taken seat.
func New() Walker {
	return Walker{Heading: Stop, Held: Stop, pressed: Stop, maxLag: games.DefaultMaxLag, lag95: games.DefaultMaxLag}
}

// Place puts the walker at rest on a cell. A key that is held stays so.
func (w *Walker) Place(x, y, speed int) {
	w.Active, w.X, w.Y, w.Speed, w.Heading, w.pressed = true, x*cell, y*cell, speed, Stop, Stop
}

// Cell returns the nearest cell.
func (w *Walker) Cell() (x, y int) { return (w.X + cell/2) / cell, (w.Y + cell/2) / cell }

// Centred reports whether the walker is exactly on a cell.
func (w *Walker) Centred() bool { return w.X%cell == 0 && w.Y%cell == 0 }

// Target returns the cell whose centre the walker is on, or will reach next.
func (w *Walker) Target() (x, y int) {
	return (w.X + max(DX[w.Heading], 0)*(cell-1)) / cell, (w.Y + max(DY[w.Heading], 0)*(cell-1)) / cell
}

// Handle takes CMSG_MOVE and the room's word on absence and delay.
func (w *Walker) Handle(in *games.Input) {
	r := games.Reader{Data: in.Data}
	switch in.Op {
	case OpMove:
		if dir := r.IntIn(Up, Stop); r.End() == nil && !w.Away && dir != w.Held {
			w.Held = dir
			if dir != Stop {
				w.pressed, w.pressedLag = dir, min(max(in.Lag, 0), w.maxLag)
			}
		}
	case games.OpAway:
		w.Away, w.Held, w.pressed = true, Stop, Stop
	case games.OpBack:
		w.Away = false
	case games.OpDelay:
		if most, usual := r.Int(), r.Int(); r.End() == nil {
			w.maxLag = min(max(most, 0), longestLag)
			w.lag95 = min(max(usual, 0), w.maxLag)
		}
	}
}

// An Arrival is a walker reaching a cell's centre, Millis into the tick.
type Arrival struct{ X, Y, Millis int }

// Advance moves the walker by one tick.
func (w *Walker) Advance(ground Ground) (a Arrival, arrived bool) {
	if w.Centred() {
		w.choose(ground)
	} else if w.pressed == w.Heading^1 {
		w.reverse(ground)
	}
	if w.Heading == Stop {
		return a, false
	}
	x, y := w.Target()
	gap := abs(x*cell-w.X) + abs(y*cell-w.Y)
	if gap == 0 || gap > w.Speed {
		w.move(w.Speed)
		return a, false
	}
	w.move(gap)
	if gap < w.Speed {
		w.choose(ground)
		w.move(w.Speed - gap)
	}
	return Arrival{x, y, (gap*games.TickMillis + w.Speed - 1) / w.Speed}, true
}

func (w *Walker) move(by int) {
	w.X += DX[w.Heading] * by
	w.Y += DY[w.Heading] * by
}

func (w *Walker) reverse(ground Ground) {
	x, y := w.Target()
	x, y = x+DX[w.pressed], y+DY[w.pressed]
	// A walker may step back onto its own bomb only while it has not left it.
	if nearX, nearY := w.Cell(); nearX == x && nearY == y || ground.Open(x, y) {
		w.Heading, w.pressed, w.lag = w.pressed, Stop, w.pressedLag
	}
}

// choose sets the heading from a cell's centre.
func (w *Walker) choose(ground Ground) {
	want := w.pressed
	if want == Stop {
		want = w.Held
	}
	x, y := w.X/cell, w.Y/cell
	aheadX, aheadY := x+DX[w.Heading], y+DY[w.Heading]
	switch {
	case want == Stop:
		w.Heading = Stop
	case ground.Open(x+DX[want], y+DY[want]):
		if w.Heading == Stop || w.Heading == want^1 {
			w.lag = w.pressedLag
		}
		w.Heading, w.pressed = want, Stop
	case w.Heading != Stop && w.Heading>>1 != want>>1 &&
		ground.Open(aheadX, aheadY) && ground.Open(aheadX+DX[want], aheadY+DY[want]):
		// The turn came a cell early: carry on to it.
	default:
		w.Heading, w.pressed = Stop, Stop
	}
}

// Fields visits the walker, on a map of that many cells.
func (w *Walker) Fields(c *state.Codec, width, height int) {
	c.Bool(&w.Active)
	c.Bool(&w.Away)
	c.Int(&w.X, 0, (width-1)*cell)
	c.Int(&w.Y, 0, (height-1)*cell)
	c.Int(&w.Speed, 0, cell/2)
	c.Int(&w.Heading, Up, Stop)
	c.Int(&w.Held, Up, Stop)
	c.Int(&w.pressed, Up, Stop)
	c.Int(&w.lag, 0, longestLag)
	c.Int(&w.pressedLag, 0, longestLag)
	c.Int(&w.maxLag, 0, longestLag)
	c.Int(&w.lag95, 0, longestLag)
	if c.Loading() {
		c.Require((w.X%cell == 0 || DX[w.Heading] != 0) && (w.Y%cell == 0 || DY[w.Heading] != 0))
	}
}

func abs(n int) int { return max(n, -n) }

// Distance returns the number of steps between two places, with nothing in the way.
func Distance(x0, y0, x1, y1 int) int { return abs(x1-x0) + abs(y1-y0) }
