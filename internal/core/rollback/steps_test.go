package rollback

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
)

func TestStepsAppearEvenlyAtEveryRate(t *testing.T) {
	for rate := OneStepATick; rate <= games.MaxRate; rate++ {
		first, fraction := rate.Shown(0, 0)
		start := float64(first) + fraction
		for ms := range 2000 {
			tick := ms / games.TickMillis
			steps, fraction := rate.Shown(tick, time.Duration(ms%games.TickMillis)*time.Millisecond)
			got, want := float64(rate.Before(tick))+float64(steps)+fraction, start+float64(ms*int(rate))/1000
			if math.Abs(got-want) > 1e-9 || fraction >= 1 || rate.In(tick) > MaxSteps {
				t.Fatalf("rate %d, %d ms: %d steps and %v make %v, want %v", rate, ms, steps, fraction, got, want)
			}
		}
	}
	if steps, fraction := OneStepATick.Shown(7, time.Hour); steps != 1 || fraction != 1 {
		t.Errorf("a stalled tick shows %d steps and %v", steps, fraction)
	}
}

// diary writes down its inputs, and a full stop for each step. "!" ends it.
type diary struct{ text string }

func (d *diary) Step(inputs []games.Input, out *games.Output) {
	for _, in := range inputs {
		if d.text += string(in.Data); string(in.Data) == "!" {
			out.Result = &games.Result{}
		}
	}
	d.text += "."
}
func (d *diary) View(int) games.View        { return games.View{} }
func (d *diary) Save(w *games.Writer)       { w.Text(d.text) }
func (d *diary) Load(r *games.Reader) error { d.text = r.Text(100); return r.Err() }

func TestInputsReachTheirStepsInOrder(t *testing.T) {
	in := func(text string, seat, step int) games.Input {
		return games.Input{Packet: games.Packet{Data: []byte(text)}, Seat: seat, Step: step}
	}
	d := &diary{}
	timeline := New(d, 60, 2) // The next ticks hold 3, 2 and 3 steps.
	expect := func(want string) {
		t.Helper()
		if got := fmt.Sprint(d.text, " ", timeline.Steps()); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	inputs := []games.Input{in("a", 0, 1), in("b", 1, 0), in("c", 0, 0), in("d", 1, 4)}
	timeline.PredictSteps(inputs, 1)
	expect("b. 5")
	timeline.Predict(inputs)
	timeline.PredictSteps(nil, 0)
	expect("b.ac.d. 7")
	timeline.Confirm(nil, &games.Output{})
	timeline.PredictSteps(inputs, 1)
	timeline.Confirm(inputs, &games.Output{})
	expect("...b.acd. 9")
	timeline.Confirm([]games.Input{in("!", 0, 1)}, &games.Output{})
	if d.text != "...b.acd..!." {
		t.Errorf("it did not stop at its result: %q", d.text)
	}
}
