package sim

import (
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/internal/core/wire"
)

// tally counts its moves.
type tally struct{ moves int }

func (c *tally) Step(inputs []games.Input, _ *games.Output) {
	for _, in := range inputs {
		if in.Op == 0x200 {
			c.moves++
		}
	}
}
func (c *tally) View(int) games.View        { return games.View{} }
func (c *tally) Save(w *games.Writer)       { w.Int(c.moves) }
func (c *tally) Load(r *games.Reader) error { c.moves = r.Int(); return r.Err() }

var tallyType = &games.Type{
	Name: "tally", Rules: 1, MinSeats: 2, MaxSeats: 4, RealTime: true,
	Inputs: []games.Op{{Code: 0x200, Name: "CMSG_COUNT"}},
	New:    func(games.Setup) (games.Game, error) { return &tally{}, nil },
}

// Under loss, the coordinator and the backup put one input in different ticks.
func TestPredictionShowsNoMoveTwice(t *testing.T) {
	w := New(1, tallyType)
	peers := settledRoom(t, w, Room{Game: "tally"}, 4, 25*ms, Role{})
	w.Loss = 0.15
	sent, shown := 0, 0
	w.OnFrame = func(p *Process, _ uint32) {
		w.After(0, func() {
			game, _ := p.Predicted()
			if shown = game.(*tally).moves; shown > sent {
				t.Fatalf("%s shows %d moves of %d", p.Machine.Name, shown, sent)
			}
		})
	}
	for range 300 {
		if sent++; peers[2].Input(games.NewPacket(0x200)) != nil {
			t.Fatal("a move was refused")
		}
		w.Run(w.Between(400*ms, 440*ms))
	}
	if verify(t, w); shown < sent-1 {
		t.Errorf("%d moves of %d were shown", shown, sent)
	}
}

func shownMoves(p *Process) int {
	game, _ := p.Predicted()
	return game.(*tally).moves
}

func TestAMoveReachesEveryScreenInOneHop(t *testing.T) {
	w := New(1, tallyType)
	peers := settledRoom(t, w, Room{Game: "tally"}, 4, 10*ms, Role{})
	for sent := 1; sent <= 100; sent++ {
		_ = pick(w, peers...).Input(games.NewPacket(0x200))
		w.Run(20*ms + ms/2)
		for _, p := range peers {
			if shown := shownMoves(p); shown != sent {
				t.Fatalf("one path after move %d, %s shows %d", sent, p.Machine.Name, shown)
			}
		}
		w.Run(w.Between(0, 200*ms))
	}
	verify(t, w)
}

func TestAMoveThatNoFrameBringsIsRolledBack(t *testing.T) {
	w := New(1, tallyType)
	peers := settledRoom(t, w, Room{Game: "tally"}, 4, 10*ms, Role{})
	w.Cut(peers[2].Machine, peers[0].Machine)
	w.Cut(peers[2].Machine, peers[1].Machine)
	_ = peers[2].Input(games.NewPacket(0x200))
	peers[2].Crash()
	w.Run(25 * ms)
	early := shownMoves(peers[3])
	w.Run(400 * ms)
	if verify(t, w); early != 1 || shownMoves(peers[3]) != 0 {
		t.Errorf("the screen showed %d moves, and then %d", early, shownMoves(peers[3]))
	}
}

func TestAnAnswerToATurnOnTheScreenComesAfterIt(t *testing.T) {
	w := New(1, BuiltIn()...)
	peers := settledRoom(t, w, Room{Game: "gomoku"}, 2, ms, Role{})
	stones := func(p *Process) (count int) {
		game, _ := p.Predicted()
		for _, cell := range game.View(games.Watcher).Cells {
			if strings.HasPrefix(cell.Art, "stone") {
				count++
			}
		}
		return count
	}
	turn := gomoku.Type().Inputs[0].Code
	for move := range 24 {
		mover := peers[move%2]
		for deadline := w.Now + time.Second; stones(mover) < move && w.Now < deadline; {
			w.Run(ms)
		}
		if move%2 == 0 {
			w.Run(5 * wire.TickPeriod) // The pairs of moves fall in odd and even ticks.
		}
		if err := mover.Input(games.NewPacket(turn, move%8*2, move/8*3)); err != nil {
			t.Fatal(err)
		}
	}
	if w.Run(time.Second); stones(peers[0]) != 24 {
		t.Errorf("%d of 24 stones landed", stones(peers[0]))
	}
}
