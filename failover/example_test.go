package failover_test

import (
	"fmt"
	"slices"
	"time"

	"github.com/understudy/understudy/failover"
)

// Three members keep a log over a transport that is just a slice. Member 3 says
// a word on each side of the coordinator's death, and member 2 gets both.
func Example() {
	roster := failover.Roster{Places: []failover.Place{{Member: 1, Voting: true}, {Member: 2, Voting: true}, {Member: 3, Voting: true}}}
	start := failover.Checkpoint{Epoch: 1, Coordinator: 1, Voters: []failover.Member{1, 2, 3}}
	alive := []failover.Member{1, 2, 3}
	nodes := map[failover.Member]*failover.Node{}
	for _, m := range alive {
		nodes[m] = failover.New(failover.Config{Self: m}, start, roster, failover.Now{})
	}

	type packet struct {
		from, to failover.Member
		data     []byte
	}
	var inFlight []packet
	for t := time.Duration(0); t < time.Second; t += time.Millisecond {
		now := failover.Now{Room: t, Ran: t}
		switch t {
		case 100 * time.Millisecond:
			nodes[3].Submit(now, []byte("before"))
		case 500 * time.Millisecond:
			alive = alive[1:]
			nodes[3].Submit(now, []byte("after"))
		}
		for _, p := range inFlight {
			nodes[p.to].Receive(now, p.from, p.data)
		}
		inFlight = nil
		for _, m := range alive {
			node := nodes[m]
			node.Advance(now)
			for frame, ok := node.NextConfirmed(); ok; frame, ok = node.NextConfirmed() {
				for _, input := range frame.Inputs {
					if m == 2 {
						fmt.Printf("tick %d, epoch %d: %s\n", frame.Tick, frame.Epoch, input.Data)
					}
				}
			}
			for _, message := range node.Work().Messages {
				inFlight = append(inFlight, packet{m, message.To, slices.Clone(message.Data)})
			}
			node.Done()
		}
	}
	fmt.Println("the coordinator is now", nodes[3].Status().Coordinator)
	// Output:
	// tick 3, epoch 1: before
	// tick 13, epoch 2: after
	// the coordinator is now 2
}
