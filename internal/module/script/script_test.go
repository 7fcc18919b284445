package script_test

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gametest"
	"github.com/understudy/understudy/internal/core/opjson"
	"github.com/understudy/understudy/internal/core/rollback"
	"github.com/understudy/understudy/internal/module/wasm"
	"github.com/understudy/understudy/internal/verify/vite"
)

var library = wasm.NewLibrary("")

func load(t testing.TB, project string) *games.Type {
	kind, _, err := library.Open(vite.Build(t, project))
	if err != nil {
		t.Fatal(err)
	}
	return kind
}

type match struct {
	games.Game
	t    testing.TB
	kind *games.Type
}

func start(t testing.TB, kind *games.Type, players int, options games.Options) match {
	g, err := kind.New(games.Setup{Players: slices.Repeat([]string{"ann"}, players), Options: options})
	if err != nil {
		t.Fatal(err)
	}
	return match{g, t, kind}
}

func (m match) input(seat int, action string) games.Input {
	p, err := opjson.Decode(m.kind.Inputs, []byte(action))
	if err != nil {
		m.t.Fatal(err)
	}
	return games.Input{Packet: p, Seat: seat}
}

// step returns what was sent, and how the match ended.
func (m match) step(actions ...string) (sent string, result *games.Result) {
	var inputs []games.Input
	var out games.Output
	for _, action := range actions {
		inputs = append(inputs, m.input(0, action))
	}
	m.Step(inputs, &out)
	for _, message := range out.Messages {
		sent += string(opjson.Append(nil, m.kind.Output(message.Op), message.Data)) + "\n"
	}
	return sent, out.Result
}

func (m match) saved() []byte {
	var w games.Writer
	m.Save(&w)
	return w.Data
}

const add = `{"op":"add","n":1}`

func TestRules(t *testing.T) {
	const project = "internal/module/script/testdata/faulty"
	kind := load(t, project)
	with := func(t *testing.T, fault string) match { return start(t, kind, 1, games.Options{"fault": fault}) }

	t.Run("a refused action leaves no trace", func(t *testing.T) {
		a, b := with(t, "none"), with(t, "none")
		for range 40 { // More than the engine's memory is copied for.
			a.step(add, add)
			if sent, _ := b.step(add, `{"op":"add","n":-5}`, add); strings.Count(sent, `"reason":"too low","action":"add"`) != 1 || strings.Count(sent, "DONE") != 2 {
				t.Fatalf("the player is told %s", sent)
			}
		}
		if !bytes.Equal(a.saved(), b.saved()) {
			t.Errorf("%s\nbecame\n%s", a.saved(), b.saved())
		}
	})

	t.Run("a timer rings on game time", func(t *testing.T) {
		m := with(t, "none")
		m.step(add)
		for step := 2; step <= 26; step++ {
			if sent, _ := m.step(); strings.Contains(sent, `"rang":[1040]`) != (step == 26) {
				t.Errorf("step %d sent %q", step, sent)
			}
		}
	})

	t.Run("a form's items send actions", func(t *testing.T) {
		m := with(t, "none")
		view := m.View(0)
		items := view.Form.Items()
		if len(items) != 3 || view.Form.MillisLeft != 3000 || items[0].Kind != games.Card || items[0].Send.Op != 0 {
			t.Fatalf("%s: %+v", view.Status, view.Form)
		}
		if want := fmt.Sprint(m.input(0, add).Packet); fmt.Sprint(items[1].Send) != want || fmt.Sprint(items[2].With("", 1)) != want {
			t.Errorf("%+v do not send %s", items, want)
		}
	})

	t.Run("setup knows the players", func(t *testing.T) {
		m, out := with(t, "none"), games.Output{}
		if m.Step([]games.Input{{Packet: games.Identity{ID: "f00d"}.Packet()}}, &out); !bytes.Contains(out.Messages[0].Data, []byte(`"ids":["f00d"]`)) {
			t.Errorf("the state is %s", out.Messages[0].Data)
		}
	})

	t.Run("a save keeps what JSON drops", func(t *testing.T) {
		m := with(t, "none")
		if err := m.Load(&games.Reader{Data: m.saved()}); err != nil || m.View(0).Status != "undefined NaN 0 Infinity \x00NaN true" {
			t.Errorf("it has %q: %v", m.View(0).Status, err)
		}
	})

	t.Run("a failure ends the match with its line", func(t *testing.T) {
		source, _ := os.ReadFile("testdata/faulty/src/rules.ts")
		for fault, cause := range map[string]string{"throw": "TypeError", "loop": "it ran too long", "memory": "out of memory", "deep": "RangeError"} {
			before, _, _ := strings.Cut(string(source), "// "+fault)
			want := fmt.Sprintf("src/rules.ts:%d: %s", 1+strings.Count(before, "\n"), cause)
			m := with(t, fault)
			if _, result := m.step(add); result == nil || !result.Failed || !strings.HasPrefix(result.Reason, want) {
				t.Errorf("want %s, got %+v", want, result)
			} else if !bytes.Contains(m.saved(), []byte(`"total":0`)) {
				t.Errorf("%s: the state is left as %s", fault, m.saved())
			}
		}
	})

	t.Run("running out of memory cannot be caught", func(t *testing.T) {
		if _, result := with(t, "caught").step(add); result == nil || !strings.Contains(result.Reason, "out of memory") {
			t.Errorf("the match goes on, or ends with %+v", result)
		}
	})

	t.Run("check names what is not saved", func(t *testing.T) {
		for fault, want := range map[string]string{
			"none": "<nil>", "throw": "src/rules.ts:9", "map": "state.notes.seen is a Map", "shared": "state.twin is the same object as state.notes",
			"outside": "the variable outsider changes, and is not in the state, so a player who joins late differs at state.notes.count",
		} {
			quiet := *kind
			quiet.Inputs = kind.Inputs[:1] // To hoard is slow.
			if err := gametest.Check(&quiet, gametest.Options{Matches: 1, Ticks: 40, Seats: 2, Seed: 3, Set: games.Options{"fault": fault}}); !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("%s: %v", fault, err)
			}
		}
	})

	t.Run("rollbacks do not grow the memory", func(t *testing.T) {
		m := with(t, "none")
		allocated := func() uint64 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			return stats.HeapAlloc
		}
		var early uint64
		for i := range 12 {
			m.Game.(games.Rewinder).Mark()
			m.step(`{"op":"hoard"}`)
			m.Game.(games.Rewinder).Rewind()
			if m.step(add); i == 3 {
				early = allocated()
			}
		}
		if late := allocated(); late > early+8<<20 {
			t.Errorf("the heap went from %d to %d bytes", early, late)
		}
		runtime.KeepAlive(m)
	})
}

func TestTheExamplePassesItsCheck(t *testing.T) {
	if err := gametest.Check(load(t, "examples/sumo"), gametest.Options{Matches: 1, Ticks: 30}); err != nil {
		t.Error(err)
	}
}

// BenchmarkRollback confirms a tick of sumo for four whose sticks never rest, predicts 0 or 8 more, and draws.
func BenchmarkRollback(b *testing.B) {
	kind := load(b, "examples/sumo")
	for _, ahead := range []int{0, 8} {
		b.Run(fmt.Sprint(ahead, " ticks"), func(b *testing.B) {
			m, random := start(b, kind, 4, games.Options{"points": "0"}), games.Rand(1)
			ticks := make([][]games.Input, 1000+ahead)
			for i := range ticks {
				for seat := range 4 {
					ticks[i] = append(ticks[i], m.input(seat, fmt.Sprintf(`{"op":"aim","x":%d,"y":%d}`, random.Below(201)-100, random.Below(201)-100)))
				}
			}
			timeline := rollback.New(m.Game, rollback.RateOf(kind), 0)
			for tick := 0; b.Loop(); tick = (tick + 1) % 1000 {
				timeline.Confirm(ticks[tick], &games.Output{})
				timeline.Hash()
				for _, inputs := range ticks[tick+1:][:ahead] {
					timeline.Predict(inputs)
				}
				timeline.Predicted().(games.Observer).Observe(0)
			}
		})
	}
}
