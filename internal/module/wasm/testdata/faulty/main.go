// A module that misbehaves in the way that its fault option names, from its tenth tick.
package main

import (
	"crypto/rand"
	"fmt"
	"os"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/module"
)

type game struct {
	fault             string
	tick, sum, hidden int
	hoard             [][]byte
}

func recurse(n int) int {
	if n == 0 {
		return 1
	}
	return recurse(n-1) + recurse(n-1)
}

func (g *game) Step(_ []games.Input, out *games.Output) {
	if g.tick++; g.tick < 10 {
		return
	}
	switch g.fault {
	case "trap":
		panic("oh \x1b[2J no")
	case "loop":
		for {
			g.sum++
		}
	case "recurse":
		g.sum = recurse(200)
	case "fill":
		for block := make([]byte, 100<<20); ; {
			clear(block)
		}
	case "wasi":
		for block := make([]byte, 32<<20); ; {
			rand.Read(block)
		}
	case "grow":
		for {
			g.hoard = append(g.hoard, make([]byte, 8<<20))
		}
	case "hoard":
		g.hoard = append(g.hoard, make([]byte, 300<<20))
	case "exit":
		os.Exit(0)
	case "peek":
		_, err := os.ReadFile("/etc/passwd")
		out.Result = &games.Result{Reason: fmt.Sprint(err != nil, len(os.Environ()), time.Now().Year())}
	case "map":
		for n := range map[int]bool{1: true, 2: true, 3: true, 4: true, 5: true} {
			g.sum = (g.sum*7 + n) % 1000003
		}
	case "deep":
		g.sum = descend(3000) + descend(3000) // Go unwinds the first whenever its own stack grows.
	case "wide":
		g.sum = 1 << 40
	case "unsaved":
		g.hidden++
	case "forget":
		g.hidden++
		g.sum = g.hidden
	}
}

func (g *game) View(int) games.View { return games.View{} }

func (g *game) Save(w *games.Writer) {
	w.Int(g.tick)
	w.Int(g.sum)
}

func (g *game) Load(r *games.Reader) error {
	g.tick, g.sum = r.IntIn(0, 1<<30), r.Int()
	return r.End()
}

//go:noinline
func descend(n int) int {
	if n == 0 {
		return 0
	}
	return 1 + descend(n-1)
}

func init() {
	faults := []string{"none", "trap", "loop", "recurse", "fill", "wasi", "grow", "hoard", "exit", "peek", "map", "forget", "deep", "wide", "unsaved"}
	module.Register(&games.Type{
		Name: "faulty", MinSeats: 1, MaxSeats: 1, Options: []games.Option{{Name: "fault", Default: "none", Choices: faults}},
		New: func(s games.Setup) (games.Game, error) { return &game{fault: s.Options["fault"]}, nil },
	})
}

func main() {}
