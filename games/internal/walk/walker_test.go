package walk

import (
	"testing"

	"github.com/understudy/understudy/games"
)

// pillars is a 9 by 9 maze with a pillar wherever both coordinates are odd.
type pillars struct{}

func (pillars) Open(x, y int) bool { return x >= 0 && y >= 0 && x < 9 && y < 9 && x&y&1 == 0 }

func press(w *Walker, dirs ...Dir) {
	for _, dir := range dirs {
		w.Handle(&games.Input{Packet: games.NewPacket(OpMove, dir)})
	}
}

func TestWhereKeysLead(t *testing.T) {
	for name, c := range map[string]struct {
		keys map[int][]Dir // By tick; a cell takes six.
		x, y int
	}{
		"a tap within one tick":     {map[int][]Dir{0: {Right, Stop}}, 1, 0},
		"a short tap":               {map[int][]Dir{0: {Right}, 4: {Stop}}, 1, 0},
		"a repeating key":           {map[int][]Dir{0: {Right}, 2: {Right}, 4: {Stop}}, 1, 0},
		"a double tap":              {map[int][]Dir{0: {Right, Stop}, 3: {Right, Stop}}, 2, 0},
		"a held key":                {map[int][]Dir{0: {Right}}, 8, 0},
		"a turn pressed early":      {map[int][]Dir{0: {Right}, 2: {Down}}, 2, 8},
		"a turn tapped early":       {map[int][]Dir{0: {Right}, 2: {Down, Stop}}, 2, 1},
		"a turn that leads nowhere": {map[int][]Dir{0: {Right}, 2: {Up}}, 1, 0},
		"a tap backwards":           {map[int][]Dir{0: {Right}, 8: {Left, Stop}}, 1, 0},
	} {
		w := New()
		w.Place(0, 0, 40)
		for tick := range 100 {
			press(&w, c.keys[tick]...)
			w.Advance(pillars{})
		}
		if w.X != c.x*cell || w.Y != c.y*cell {
			t.Errorf("%s ends at %d,%d sub-cells, want cell %d,%d", name, w.X, w.Y, c.x, c.y)
		}
	}
}

func TestStartingAndReversingTakeNoTime(t *testing.T) {
	w := New()
	w.Place(2, 0, 45)
	for i, dir := range []Dir{Right, Right, Left, Right} {
		before := w.X
		press(&w, dir)
		if w.Advance(pillars{}); w.X != before+45*DX[dir] {
			t.Fatalf("tick %d moved from %d to %d", i, before, w.X)
		}
	}
}

func TestWalkersKeepToOpenGroundAndRestOnCentres(t *testing.T) {
	random := games.Rand(1)
	for range 500 {
		w := New()
		w.Place(4, 4, 20+random.Below(41))
		for tick := range 100 {
			if tick == 70 {
				w.Handle(&games.Input{Packet: games.Packet{Op: games.OpAway}})
			} else if random.Below(3) == 0 {
				press(&w, random.Below(Stop+1))
			}
			if w.Advance(pillars{}); w.X < 0 || w.Y < 0 || !(pillars{}).Open(w.Target()) || w.X%cell != 0 && w.Y%cell != 0 {
				t.Fatalf("astray: %+v", w)
			}
		}
		if !w.Centred() || w.Heading != Stop {
			t.Fatalf("away, but not at rest: %+v", w)
		}
	}
}
