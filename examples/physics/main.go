// Physics is a game that is not deterministic, in a state room: the coordinator
// bounces a ball with floating-point steps of whatever length its clock gives.
// Run it with no argument, and twice more with the address that it prints; then
// kill the first. The ball flies on from where it was.
package main

import (
	"context"
	"encoding/binary"
	"flag"
	"fmt"
	"log"
	"math"
	"sync/atomic"
	"time"

	"github.com/understudy/understudy/node"
)

type world struct{ Age, Height, Speed float64 }

func (w *world) advance(seconds float64) {
	w.Age += seconds
	w.Speed -= 9.8 * seconds
	if w.Height += w.Speed * seconds; w.Height < 0 {
		w.Height, w.Speed = 0, math.Max(-0.9*w.Speed, 5)
	}
}

func main() {
	listen := flag.String("listen", "127.0.0.1:0", "IP:PORT")
	flag.Parse()
	n, err := node.New(node.Config{Listen: *listen})
	check(err)
	var room *node.Room
	if flag.NArg() == 0 {
		room, err = n.Host(node.RoomConfig{Game: node.StateGame}, node.Player{})
	} else {
		room, err = n.Join(context.Background(), flag.Arg(0), node.Player{})
	}
	check(err)
	fmt.Println("address", n.Addr())

	var coordinating atomic.Bool
	go func() {
		for {
			event, err := room.Next(context.Background())
			check(err)
			if roles, ok := event.(node.Roles); ok {
				coordinating.Store(roles.Coordinator == n.ID())
				fmt.Println("voters", len(roles.Voters))
			}
		}
	}()

	ball, last := world{Height: 3}, time.Now()
	for now := range time.Tick(time.Second / 60) {
		role := "following"
		if coordinating.Load() {
			// A successor goes on from the last state that it followed.
			role = "simulating"
			ball.advance(now.Sub(last).Seconds())
			state, _ := binary.Append(nil, binary.LittleEndian, ball)
			check(room.Share(state))
		} else if _, shared := room.Latest(); shared != nil {
			_, err = binary.Decode(shared, binary.LittleEndian, &ball)
			check(err)
		}
		last = now
		fmt.Printf("%-10s %7.2f s |%*s\n", role, ball.Age, 1+int(ball.Height*15), "o")
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
