package relic

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/world"
)

// RaceType is relic with two players three tiles either side of a coin.
func RaceType() *games.Type {
	t := Type()
	t.New = func(setup games.Setup) (games.Game, error) {
		started, err := Type().New(setup)
		if err != nil {
			return nil, err
		}
		g := started.(*game)
		g.World.Spawn(world.Object, 8, 0, coin)
		g.teleport(0, 5, 0)
		g.teleport(1, 11, 0)
		return g, nil
	}
	return t
}
