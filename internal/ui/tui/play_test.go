package tui

import (
	"fmt"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/node"
)

// tank has keys of its own, and a cell to pick. Its status lists the opcodes that it got.
type tank struct{ got string }

func (g *tank) Step(inputs []games.Input, _ *games.Output) {
	for _, in := range inputs {
		if in.Op >= games.FirstOpcode {
			g.got += fmt.Sprintf(" %x", in.Op)
		}
	}
}

func (g *tank) View(int) games.View {
	return games.View{
		Grid: games.Grid{Width: 2, Height: 1, Cells: make([]games.Cell, 2)}, Status: "got" + g.got, Pick: 0x202,
		Keys: []games.Key{{Name: "right", Help: "drive", Press: games.Packet{Op: 0x200}}, {Name: "action", Help: "fire", Press: games.Packet{Op: 0x201}}},
	}
}
func (g *tank) Save(w *games.Writer)       { w.Text(g.got) }
func (g *tank) Load(r *games.Reader) error { g.got = r.Text(100); return r.Err() }

func TestAGameThatPicksStillGetsItsKeys(t *testing.T) {
	n, err := node.New(node.Config{Listen: "127.0.0.1:0", Games: []*games.Type{{
		Name: "tank", MinSeats: 1, MaxSeats: 1, New: func(games.Setup) (games.Game, error) { return &tank{}, nil },
	}}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = n.Close() })
	u := user{&app{ctx: t.Context(), node: n, width: 100, height: 30}, t}
	u.lobby = newLobby(u.app)
	u.keys('h', tea.KeyEnter)
	u.sees("click")
	u.keys(tea.KeyRight, tea.KeySpace)
	u.sees("got 200 201")
}
