package e2e

import (
	"os"
	"slices"

	"github.com/understudy/understudy/games"
)

// drift counts its inputs, and breaks the rule of determinism: peer 3 counts double.
type drift struct{ count int }

func driftType() *games.Type {
	return &games.Type{
		Name: "drift", Rules: 1, MinSeats: 1, MaxSeats: 8,
		Inputs: []games.Op{{Code: games.FirstOpcode, Name: "CMSG_COUNT"}},
		New:    func(games.Setup) (games.Game, error) { return &drift{}, nil },
	}
}

func (d *drift) Step(inputs []games.Input, _ *games.Output) {
	for _, in := range inputs {
		if in.Op != games.FirstOpcode {
			continue
		}
		if d.count++; slices.Contains(os.Args, "peer 3") {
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
