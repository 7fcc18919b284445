// Engine shows how a game with its own loop and renderer, such as one on
// Ebitengine, uses package node: it sends inputs in update, reads the predicted
// state in draw, and never asks for a View. Run it with no argument, and again
// with the address that it prints.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/node"
)

const opRun = games.Opcode(0x200)

// race is the deterministic part: each input moves its runner a step.
type race struct{ steps [4]int }

func (g *race) Step(inputs []games.Input, _ *games.Output) {
	for _, in := range inputs {
		if in.Op == opRun {
			g.steps[in.Seat]++
		}
	}
}

func (g *race) View(int) games.View { return games.View{} }

func (g *race) Save(w *games.Writer) {
	for _, n := range g.steps {
		w.Int(n)
	}
}

func (g *race) Load(r *games.Reader) error {
	for i := range g.steps {
		g.steps[i] = r.Int()
	}
	return r.End()
}

var raceType = &games.Type{
	Name: "race", Rules: 1, MinSeats: 1, MaxSeats: 4, DropIn: true,
	Inputs: []games.Op{{Code: opRun, Name: "RUN"}},
	New:    func(games.Setup) (games.Game, error) { return &race{}, nil },
}

// update runs on every frame. A real engine would read the keyboard here.
func update(room *node.Room, frame int) {
	if frame%10 == 0 {
		check(room.Send(games.Packet{Op: opRun}))
	}
}

// draw copies the state out, so that rendering does not hold up the tick.
func draw(room *node.Room) {
	var shown, certain race
	room.PredictedAt(func(game games.Game, _ int, _ node.Moment) { shown = *game.(*race) })
	room.Confirmed(func(game games.Game, _ int) { certain = *game.(*race) })
	fmt.Println("predicted", shown.steps, "confirmed", certain.steps)
}

func main() {
	listen := flag.String("listen", "127.0.0.1:0", "IP:PORT")
	flag.Parse()
	n, err := node.New(node.Config{Games: []*games.Type{raceType}, Listen: *listen})
	check(err)
	var room *node.Room
	if flag.NArg() == 0 {
		room, err = n.Host(node.RoomConfig{Game: "race"}, node.Player{})
	} else {
		room, err = n.Join(context.Background(), flag.Arg(0), node.Player{})
	}
	check(err)
	check(room.Ready())
	fmt.Println("address", n.Addr())

	go func() {
		for {
			event, err := room.Next(context.Background())
			check(err)
			if roles, ok := event.(node.Roles); ok {
				fmt.Println("voters", len(roles.Voters), "coordinating", roles.Coordinator == n.ID())
			}
		}
	}()
	frame := 0
	for range time.Tick(time.Second / 60) {
		frame++
		update(room, frame)
		draw(room)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
