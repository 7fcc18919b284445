package gametest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gametest"
)

// gossip shows each seat a die. If it leaks, its view also tells the last one that any seat read.
type gossip struct {
	games.Secrets
	dice     []games.Secret
	leaks    bool
	lastRead int `understudy:"cache"`
	careless bool
}

func (g *gossip) roll() {
	for seat := range g.dice {
		g.dice[seat] = g.Roll(6)
		g.Show(g.dice[seat], seat)
	}
}

func (g *gossip) Step(inputs []games.Input, _ *games.Output) {
	for _, in := range inputs {
		if in.Op == games.OpNewDeal && g.careless {
			g.Reveal(g.dice...)
		} else if in.Op == games.OpNewDeal {
			g.roll()
		}
	}
}

func (g *gossip) View(seat int) games.View {
	view := games.View{}
	if g.leaks {
		view.Status = fmt.Sprint(g.lastRead)
	}
	if seat >= 0 {
		own, _ := g.Read(g.dice[seat])
		g.lastRead, view.Status = own.Number, fmt.Sprint(view.Status, own.Number)
	}
	return view
}

func (g *gossip) Save(w *games.Writer)       { games.SaveAll(w, g) }
func (g *gossip) Load(r *games.Reader) error { return games.LoadAll(r, g) }

func TestCheckFindsLeaksAndLostSecrets(t *testing.T) {
	for want, faults := range map[string]gossip{"": {}, "a secret that it was not shown": {leaks: true}, "lost in a new deal": {careless: true}} {
		kind := &games.Type{Name: "gossip", MinSeats: 3, MaxSeats: 3, HasSecrets: true, New: func(s games.Setup) (games.Game, error) {
			g := faults
			g.dice = make([]games.Secret, len(s.Players))
			g.roll()
			return &g, nil
		}}
		if err := gametest.Check(kind, gametest.Options{Matches: 2}); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
