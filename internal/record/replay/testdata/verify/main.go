// Verify checks replays of the built-in games. It is small, so it cross-compiles quickly.
package main

import (
	"fmt"
	"log"
	"os"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/games/relic"
	"github.com/understudy/understudy/internal/record/replay"
)

func main() {
	types := map[string]*games.Type{"bomber": bomber.Type(), "gomoku": gomoku.Type(), "relic": relic.Type()}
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
