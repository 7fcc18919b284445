//go:build lab

package wasm

import (
	"fmt"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/relic"
	"github.com/understudy/understudy/internal/verify/sim"
)

func TestAModulePlaysAWorldAsTheLinkedGameDoes(t *testing.T) {
	play := func(game *games.Type) string {
		r := sim.New(1, game).NewRealm(sim.Room{Game: "relic", Seats: 4, Options: map[string]string{"size": "48"}}, games.Regions{Columns: 2, Rows: 1})
		s := r.Settle(r.AddSettler(time.Millisecond), sim.Role{}, nil)
		crossed := r.RunUntil(time.Minute, func() bool { return s.Player.Crossings > 0 })
		census, _ := r.Census()
		if !crossed || !game.Regional || census.Objects == 0 || !census.Sound() {
			t.Fatal(crossed, census, r.Err())
		}
		return fmt.Sprint(r.Now, census, s.Player.View(s.Local(), true))
	}
	if linked, module := play(relic.Type()), play(load(t, build(t, "relic"))); linked != module {
		t.Errorf("%.300s\nis not\n%.300s", module, linked)
	}
}
