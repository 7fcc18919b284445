package gametest_test

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gametest"
)

// tally is a small game with one chosen bug, which begins at tick 20.
type tally struct {
	bug                    string
	tick, sum, bonus, slot int
	mark                   *tally
}

func (g *tally) has(bug string) bool { return g.bug == bug && g.tick >= 20 }

func (g *tally) Step(inputs []games.Input, out *games.Output) {
	for _, in := range inputs {
		r := games.Reader{Data: in.Data}
		if n := r.Int(); in.Op == 0x200 && (g.has("trusts input") || n >= 0 && n < 32) {
			g.sum += make([]int, 32)[n] + n
		}
	}
	if g.has("map") {
		all := map[int]bool{}
		for n := range 100 {
			all[n] = true
		}
		for n := range all {
			g.sum = (g.sum*31 + n) % 1000003
		}
	}
	if g.has("wrong fields") {
		out.Send(0, games.NewPacket(0x100, 1, 2))
	}
	if g.tick >= 20 {
		g.bonus++
	}
	g.sum += g.bonus % 7
	g.tick++
}

func (g *tally) View(int) games.View {
	if g.has("impure view") {
		g.sum++
	}
	return games.View{Status: fmt.Sprint(g.sum, []int{1}[g.slot])}
}

func (g *tally) Save(w *games.Writer) {
	w.Int(g.slot)
	w.Int(g.tick)
	w.Int(g.sum)
	if g.has("wide int") {
		w.Int(math.MaxInt)
	}
	if g.bug != "unsaved field" {
		w.Int(g.bonus)
	}
}

func (g *tally) Load(r *games.Reader) error {
	if g.slot = r.Int(); g.slot != 0 && g.bug != "trusts snapshot" {
		r.Fail()
	}
	g.tick, g.sum = r.Int(), r.Int()
	if g.bug != "unsaved field" {
		g.bonus = r.Int()
	}
	return r.Err()
}

type rewinding struct{ *tally }

func (g rewinding) Mark() { marked := *g.tally; g.mark = &marked }

func (g rewinding) Rewind() {
	if g.bug == "partial rewind" {
		g.mark.bonus = g.bonus
	}
	*g.tally = *g.mark
}

func (g rewinding) Hash() uint64 {
	if g.has("stuck hash") {
		return 1
	}
	return uint64(g.tick)<<32 + uint64(g.sum)
}

func tallyType(bug string) *games.Type {
	return &games.Type{
		Name: "tally", MinSeats: 1, MaxSeats: 4,
		Inputs:  []games.Op{{Code: 0x200, Name: "ADD", Fields: []games.Field{{Name: "n"}}}},
		Outputs: []games.Op{{Code: 0x100, Name: "SUM", Fields: []games.Field{{Name: "n"}}}},
		New:     func(games.Setup) (games.Game, error) { return rewinding{&tally{bug: bug}}, nil },
	}
}

func TestCheckPassesASoundGame(t *testing.T) {
	if err := gametest.Check(tallyType(""), gametest.Options{}); err != nil {
		t.Fatal(err)
	}
}

func TestCheckNamesTheBugAndItsTick(t *testing.T) {
	for _, c := range []struct {
		bug, problem string
		from, to     int
	}{
		{"map", "range over a map", 20, 20},
		{"unsaved field", "snapshot is incomplete", 13, 40},
		{"impure view", "View or Observe changed", 19, 19},
		{"partial rewind", "Rewind does not undo", 13, 60},
		{"stuck hash", "Hash and Save", 20, 20},
		{"wrong fields", "SUM with data that does not match", 20, 20},
		{"trusts input", "panic in Step", 13, 499},
		{"trusts snapshot", "panic in View, given a damaged snapshot", 0, 499},
	} {
		var f *gametest.Failure
		err := gametest.Check(tallyType(c.bug), gametest.Options{})
		if !errors.As(err, &f) || !strings.Contains(f.Problem, c.problem) || f.Tick < c.from || f.Tick > c.to {
			t.Errorf("%s: got %v; want %q at tick %d to %d", c.bug, err, c.problem, c.from, c.to)
		}
	}
}

func TestCheckRefusesABadType(t *testing.T) {
	for want, spoil := range map[string]func(*games.Type){
		"name":    func(t *games.Type) { t.Name = "My Game" },
		"0x100":   func(t *games.Type) { t.Inputs[0].Code = 1 },
		"repeats": func(t *games.Type) { t.Outputs = append(t.Outputs, t.Outputs...) },
		"signal":  func(t *games.Type) { t.Signals = &games.Signals{Turn: 0x101} },
		"Earlier": func(t *games.Type) { t.Earlier = []*games.Type{tallyType("")} },
		"default": func(t *games.Type) { t.Options = []games.Option{{Name: "n", Default: "9", Max: 5}} },
	} {
		kind := tallyType("")
		spoil(kind)
		if err := gametest.Check(kind, gametest.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCheckSaysWhereAGamePanicked(t *testing.T) {
	for bug, want := range map[string]string{"trusts input": `, at \S+/check_test.go:28$`, "trusts snapshot": `, at \S+/check_test.go:54; have Load`} {
		if err := gametest.Check(tallyType(bug), gametest.Options{}); !regexp.MustCompile(want).MatchString(fmt.Sprint(err)) {
			t.Errorf("%s: got %v, want %s", bug, err, want)
		}
	}
}

func TestCheckNamesAnIntThatIsTooWide(t *testing.T) {
	if math.MaxInt == math.MaxInt32 {
		t.Skip("no int is too wide here")
	}
	if err := gametest.Check(tallyType("wide int"), gametest.Options{}); !strings.Contains(fmt.Sprint(err), "use Int64") {
		t.Error(err)
	}
}

// cards shuffles when it starts, and next long after any check has ended. It has one chosen bug.
type cards struct {
	bug   string
	table struct{ random games.Rand }
	piles map[string][]int
	shown string `understudy:"cache"`
}

func (g *cards) Step([]games.Input, *games.Output) {
	if g.piles["stock"][0]++; g.bug == "unsaved pile" {
		g.piles["burnt"] = []int{1}
	}
}

func (g *cards) View(int) games.View {
	g.shown = fmt.Sprint(g.piles["stock"])
	return games.View{Status: g.shown}
}

func (g *cards) Save(w *games.Writer) {
	if w.Int(g.piles["stock"][0]); !strings.HasSuffix(g.bug, "Rand") {
		w.Uint64(uint64(g.table.random))
	}
}

func (g *cards) Load(r *games.Reader) error {
	g.piles = map[string][]int{"stock": {r.IntIn(0, 1000)}, "burnt": {}}
	if !strings.HasSuffix(g.bug, "Rand") {
		g.table.random = games.Rand(r.Uint64())
	} else if g.bug == "zeroed Rand" {
		g.table.random = 0
	}
	return r.End()
}

func TestCheckNamesAFieldThatIsNotSaved(t *testing.T) {
	for bug, want := range map[string]string{
		"": "<nil>", "zeroed Rand": "field table.random", "unsaved Rand": "field table.random", "unsaved pile": `field piles["burnt"]`,
	} {
		kind := &games.Type{Name: "cards", MinSeats: 1, MaxSeats: 1, New: func(s games.Setup) (games.Game, error) {
			g := &cards{bug: bug, piles: map[string][]int{"stock": {0}, "burnt": nil}}
			g.table.random = games.Rand(s.Seed)
			g.table.random.Below(52)
			return g, nil
		}}
		if err := gametest.Check(kind, gametest.Options{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", bug, err, want)
		}
	}
}
