package sim

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
)

// relay is a game of turns that counts its moves, and those that came out of turn.
type relay struct{ moves, strays, worth int }

func (g *relay) Step(inputs []games.Input, _ *games.Output) {
	for _, in := range inputs {
		switch {
		case in.Op < games.FirstOpcode:
		case in.Seat == g.moves%2:
			g.moves++
		default:
			g.strays++
		}
	}
}

func (g *relay) Observe(seat int) []games.Packet {
	if seat != g.moves%2 {
		return nil
	}
	return []games.Packet{{Op: 0x100}}
}

func (g *relay) View(int) games.View { return games.View{} }

func (g *relay) Save(w *games.Writer) {
	w.Int(g.moves)
	w.Int(g.strays)
	w.Int(g.moves * g.worth)
}

func (g *relay) Load(r *games.Reader) error {
	g.moves, g.strays, _ = r.Int(), r.Int(), r.Int()
	return r.End()
}

// eager answers whenever it is shown its turn.
type eager struct{}

func (eager) Act(observation []games.Packet) []games.Packet {
	if len(observation) == 0 {
		return nil
	}
	return []games.Packet{{Op: 0x200}}
}

func relayType(worth int) *games.Type {
	return &games.Type{
		Name: "relay", MinSeats: 2, MaxSeats: 2, Inputs: []games.Op{{Code: 0x200, Name: "MOVE"}},
		New:    func(games.Setup) (games.Game, error) { return &relay{worth: worth}, nil },
		NewBot: func(int, uint64) games.Bot { return eager{} },
	}
}

// relayRoom has two house bots, and five peers who watch.
func relayRoom(t *testing.T, seed uint64, worth int) *World {
	w := New(seed, relayType(worth))
	w.Add("p1", 30*ms).Host(Room{Game: "relay", Seats: 2, Bots: 2}, Role{Watch: true})
	for _, name := range []string{"p2", "p3", "p4", "p5"} {
		w.RunUntil(time.Second, w.Add(name, 30*ms).Join(Role{Watch: true}, w.Machines[0]).In)
	}
	w.Run(4 * time.Second)
	verify(t, w)
	return w
}

func TestABotIsAskedOnceForEachTurn(t *testing.T) {
	for seed := range uint64(10) {
		w := relayRoom(t, seed, 1)
		w.After(w.Between(0, 200*ms), w.Coordinator().Crash)
		w.Run(3 * time.Second)
		verify(t, w)
		if g := w.Coordinator().State().Timeline().Confirmed().(*relay); g.strays != 0 || g.moves < 15 {
			t.Errorf("seed %d: %d moves, and %d more out of turn", seed, g.moves, g.strays)
		}
	}
}

func TestAWideNumberStopsTheMatchOnEveryPeer(t *testing.T) {
	if math.MaxInt == math.MaxInt32 {
		t.Skip("no int is too wide here")
	}
	w := relayRoom(t, 1, math.MaxInt32/40)
	stopped := func() bool { return w.Running()[4].State().Match.Over }
	w.RunUntil(20*time.Second, stopped)
	w.Run(500 * ms)
	verify(t, w)
	for _, p := range w.Running() {
		if m := &p.State().Match; !m.Over || !m.Stopped || !strings.Contains(m.Outcome, "use Int64") {
			t.Errorf("%s: over %v, stopped %v, %q", p.Machine.Name, m.Over, m.Stopped, m.Outcome)
		}
	}
}
