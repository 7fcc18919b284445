package e2e

import (
	"fmt"
	"slices"

	"github.com/understudy/understudy/games"
)

// drift counts its inputs, and breaks the rule of determinism: peer 3 counts double.
type drift struct {
	count  int
	double bool
}

// driftType is the game as the peer with that command line has it.
func driftType(args []string) *games.Type {
	return &games.Type{
		Name: "drift", Rules: 1, MinSeats: 1, MaxSeats: 8,
		Inputs: []games.Op{{Code: games.FirstOpcode, Name: "CMSG_COUNT"}},
		New:    func(games.Setup) (games.Game, error) { return &drift{double: slices.Contains(args, "peer 3")}, nil },
	}
}

func (d *drift) Step(inputs []games.Input, _ *games.Output) {
	for _, in := range inputs {
		if in.Op != games.FirstOpcode {
			continue
		}
		if d.count++; d.double {
			d.count++
		}
	}
}

func (d *drift) View(int) games.View  { return games.View{} }
func (d *drift) Save(w *games.Writer) { w.Int(d.count) }

func (d *drift) Load(r *games.Reader) error {
	d.count = r.Int()
	return r.Err()
}

func driftOptions() options {
	return options{Game: "drift", Peers: 3, Idle: true, Args: func(number int) []string {
		return []string{fmt.Sprint("--priority=", 3-number)}
	}}
}
