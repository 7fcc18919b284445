// Physics is a game that is not deterministic, in a state room: its owner bounces
// a ball, which is a live object, with floating-point steps of whatever length
// its clock gives. Run it with no argument, and twice more with the address that
// it prints; then kill the first. The ball flies on from where it was.
package main

import (
	"context"
	"encoding/binary"
	"flag"
	"fmt"
	"log"
	"math"
	"time"

	"github.com/understudy/understudy/node"
)

type ball struct{ Age, Height, Speed float64 }

func (b *ball) advance(seconds float64) {
	b.Age += seconds
	b.Speed -= 9.8 * seconds
	if b.Height += b.Speed * seconds; b.Height < 0 {
		b.Height, b.Speed = 0, math.Max(-0.9*b.Speed, 5)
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

	world, b, last := room.World(), ball{Height: 3}, time.Now()
	mine, voters := flag.NArg() == 0, 0
	for now := range time.Tick(time.Second / 60) {
		news, err := world.Poll()
		check(err)
		for _, o := range news.Changed {
			if !mine || !o.Mine {
				// An heir goes on from the last state that it followed.
				_, err = binary.Decode(o.Data, binary.LittleEndian, &b)
				check(err)
			}
			mine = o.Mine
		}
		role := "following"
		if mine {
			role = "simulating"
			b.advance(now.Sub(last).Seconds())
			state, _ := binary.Append(nil, binary.LittleEndian, b)
			_ = world.Set("ball", state) // If it has just been lost, the next Poll says so.
		}
		last = now
		fmt.Printf("%-10s %7.2f s |%*s\n", role, b.Age, 1+int(b.Height*15), "o")

		for event, _ := room.Poll(); event != nil; event, _ = room.Poll() {
			if roles, ok := event.(node.Roles); ok && len(roles.Voters) != voters {
				voters = len(roles.Voters)
				fmt.Println("voters", voters)
			}
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
