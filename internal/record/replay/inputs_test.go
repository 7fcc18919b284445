package replay

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/internal/core/rollback"
)

func TestSteppedInputsComeBackWhole(t *testing.T) {
	random, recorder := games.Rand(1), NewRecorder(Header{Players: make([]string, 20), Rate: 120}, nil, 0)
	var want []Step
	for tick := 1; tick <= 2000; tick++ {
		packet := []games.Packet{
			games.NewPacket(0x200, random.Below(100), int(int32(random.Uint64()))), games.NewPacket(0x200, math.MinInt32, math.MaxInt32),
			games.NewPacket(0x201, 1, 2), {Op: 0x200, Data: []byte{0x80, 0, 1}}, {Op: 0x200, Data: []byte{0xff}}, {Op: games.OpAway},
		}[random.Below(6)]
		in := games.Input{Packet: packet, Seat: random.Below(21) - 1, Lag: random.Below(501), Step: random.Below(rollback.MaxSteps)}
		want = append(want, Step{tick, []games.Input{in}})
		recorder.Step([]games.Input{in}, 0)
	}
	recorder.Finish(End{})
	file := recorder.Take()
	if r := parse(t, file); !bytes.HasPrefix(file, []byte(magic+"2\n")) || fmt.Sprint(r.Steps) != fmt.Sprint(want) {
		t.Errorf("%d of %d steps came back, or others; %v", len(r.Steps), len(want), r.Damage)
	}
}

func TestAGameOfOneStepATickStaysAtVersionOne(t *testing.T) {
	file := NewRecorder(Header{Game: "bomber", Rules: bomber.Type().Rules, Rate: rollback.OneStepATick}, nil, 0).Take()
	if !bytes.HasPrefix(file, []byte(magic+"1\n")) || bytes.Contains(file, []byte("rate")) {
		t.Errorf("got %q", file)
	}
	faster := *bomber.Type()
	faster.Rate = 60
	if _, err := parse(t, file).Play(&faster); !strings.Contains(fmt.Sprint(err), "played at 25 steps a second") {
		t.Errorf("at another rate: %v", err)
	}
}

func FuzzSteppedInputs(f *testing.F) {
	f.Add([]byte("\x11\x05\x80\x04\x02\x02\x04\x1a\x05\x01\x01"))
	f.Fuzz(func(t *testing.T, data []byte) {
		reading, writing, again := newInputCoder(true), newInputCoder(true), newInputCoder(true)
		for r := (&games.Reader{Data: data}); len(r.Data) > 0; {
			var w games.Writer
			if in := reading.get(r, 20); r.Err() == nil {
				writing.put(&w, in)
				if got := again.get(&games.Reader{Data: w.Data}, 20); fmt.Sprint(got) != fmt.Sprint(in) {
					t.Fatalf("%v came back as %v", in, got)
				}
			}
		}
	})
}
