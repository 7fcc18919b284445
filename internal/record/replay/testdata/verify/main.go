// Verify checks replays of the built-in games, and of the package that $GAME names. It is small, so it cross-compiles quickly.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/games/relic"
	"github.com/understudy/understudy/internal/module/wasm"
	"github.com/understudy/understudy/internal/record/replay"
)

func main() {
	types := map[string]*games.Type{"bomber": bomber.Type(), "gomoku": gomoku.Type(), "relic": relic.Type()}
	if path := os.Getenv("GAME"); path != "" {
		game, _, err := wasm.NewLibrary("").Open(path)
		if err != nil {
			log.Fatal(err)
		}
		types[game.Name] = game
	}
	for _, path := range os.Args[1:] {
		r, err := replay.Open(path)
		if err == nil {
			err = r.Verify(types[r.Game])
		}
		if err != nil {
			log.Fatalln(path, err)
		}
		fmt.Println(r.Game, r.LastTick)
	}
}
