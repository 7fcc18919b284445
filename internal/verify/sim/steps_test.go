package sim

import (
	"fmt"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
)

const opMouse, opFire games.Opcode = 0x200, 0x201

// pointer remembers the last place of a mouse, and in which step it came.
type pointer struct{ steps, place, movedIn, moves, firedAt int }

func (g *pointer) fields() []*int {
	return []*int{&g.steps, &g.place, &g.movedIn, &g.moves, &g.firedAt}
}

func (g *pointer) Step(inputs []games.Input, _ *games.Output) {
	g.steps++
	for _, in := range inputs {
		if r := (games.Reader{Data: in.Data}); in.Op == opMouse {
			g.place, g.movedIn, g.moves = r.Int(), g.steps, g.moves+1
		} else if in.Op == opFire {
			g.firedAt = g.place
		}
	}
}

func (g *pointer) View(int) games.View { return games.View{} }

func (g *pointer) Save(w *games.Writer) {
	for _, n := range g.fields() {
		w.Int(*n)
	}
}

func (g *pointer) Load(r *games.Reader) error {
	for _, n := range g.fields() {
		*n = r.Int()
	}
	return r.Err()
}

func pointerRoom(t testing.TB, rate int) (*World, []*Process) {
	w := New(1, &games.Type{
		Name: "pointer", Rules: 1, MinSeats: 4, MaxSeats: 4, RealTime: true, Rate: rate,
		Inputs: []games.Op{{Code: opMouse, Name: "CMSG_MOUSE", Analogue: true}, {Code: opFire, Name: "CMSG_FIRE"}},
		New:    func(games.Setup) (games.Game, error) { return &pointer{}, nil },
	})
	return w, settledRoom(t, w, Room{Game: "pointer"}, 4, 15*ms, Role{})
}

func onScreen(p *Process) pointer {
	p.RoomTime(p.Local())
	game, _ := p.Predicted()
	return *game.(*pointer)
}

func confirmedAt(p *Process) pointer { return *p.State().Timeline().Confirmed().(*pointer) }

// moveAndWatch returns how long a move takes to reach its own screen.
func moveAndWatch(t testing.TB, w *World, p *Process, place int) time.Duration {
	start := w.Now
	if err := p.Input(games.NewPacket(opMouse, place)); err != nil {
		t.Fatal(err)
	}
	for onScreen(p).place != place && w.Now-start < time.Second {
		w.Run(ms / 10)
	}
	return w.Now - start
}

func TestAMoveTakesEffectInTheStepInWhichItWasMade(t *testing.T) {
	for _, rate := range []int{25, 30, 60, 120} {
		w, peers := pointerRoom(t, rate)
		for place := 1; place <= 100; place++ {
			if place == 50 {
				w.After(5*ms, peers[0].Crash)
			}
			before := onScreen(peers[2]).steps
			delay := moveAndWatch(t, w, peers[2], place)
			shownIn := onScreen(peers[2]).movedIn
			w.Run(w.Between(600*ms, 640*ms))
			confirmedIn := confirmedAt(peers[3]).movedIn
			if delay > time.Second/time.Duration(rate) || shownIn < before || shownIn > before+1 || confirmedIn != shownIn {
				t.Fatalf("rate %d: move %d, made in step %d, showed in %d after %v, and was confirmed in %d", rate, place, before, shownIn, delay, confirmedIn)
			}
		}
		state := peers[3].State()
		if verify(t, w); confirmedAt(peers[3]).steps != state.Match.Ticks*rate/25 {
			t.Errorf("rate %d: %d steps in %d ticks", rate, confirmedAt(peers[3]).steps, state.Match.Ticks)
		}
	}
}

func TestAFastMouseCostsOneInputAStepAndOnePacketATick(t *testing.T) {
	w, peers := pointerRoom(t, 120)
	mover, packets := peers[2], 0
	w.OnSend = func(from, to *Machine, _ []byte) {
		if from == mover.Machine && to == peers[3].Machine {
			packets++
		}
	}
	sweep := func(from, to int) {
		for place := from; place <= to; place++ {
			if err := mover.Input(games.NewPacket(opMouse, place)); err != nil {
				t.Fatal(err)
			}
			w.Run(ms)
		}
	}
	expect := func(place, firedAt, leastMoves, mostMoves int) {
		t.Helper()
		w.Run(time.Second)
		verify(t, w)
		if got := confirmedAt(peers[0]); got.place != place || got.firedAt != firedAt || got.moves < leastMoves || got.moves > mostMoves {
			t.Fatalf("got %+v", got)
		}
	}
	sweep(1, 2000)
	if pings := 15; packets < 50 || packets > 50+pings {
		t.Errorf("%d packets went to another player in 50 ticks", packets)
	}
	expect(2000, 0, 235, 242)

	sweep(1, 3)
	_ = mover.Input(games.NewPacket(opFire))
	expect(3, 3, 235, 245)

	_ = mover.Input(games.Packet{Op: room.OpPause})
	w.Run(time.Second)
	sweep(1, 2000)
	_ = mover.Input(games.Packet{Op: room.OpResume})
	expect(2000, 3, 235, 246)
}

// BenchmarkOwnInputToScreen is on the virtual clock. A screen adds its wait for the next frame.
func BenchmarkOwnInputToScreen(b *testing.B) {
	for _, rate := range []int{25, 60, 120} {
		b.Run(fmt.Sprint(rate), func(b *testing.B) {
			w, peers := pointerRoom(b, rate)
			var worst time.Duration
			for place := 1; b.Loop(); place++ {
				worst = max(worst, moveAndWatch(b, w, peers[2], place))
				w.Run(w.Between(80*ms, 120*ms))
			}
			b.ReportMetric(worst.Seconds()*1000, "worst-ms")
		})
	}
}
