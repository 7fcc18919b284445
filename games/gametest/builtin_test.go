package gametest_test

import (
	"fmt"
	"hash/crc32"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/games/gametest"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/games/relic"
)

type set = map[string]string

func TestBuiltInGames(t *testing.T) {
	for i, c := range []struct {
		game *games.Type
		gametest.Options
	}{
		{gomoku.Type(), gametest.Options{Ticks: 200, Set: set{"size": "9", "moves": "30"}}},
		{gomoku.Type(), gametest.Options{Ticks: 200, Set: set{"size": "7", "rule": "renju", "opening": "swap2", "match": "4"}}},
		{bomber.Type(), gametest.Options{}},
		{bomber.Type(), gametest.Options{Set: set{"time": "5", "rounds": "2", "arbiter": "predict"}}},
		{bomber.Type(), gametest.Options{Seats: 32, Matches: 2, Ticks: 120, Set: set{"arbiter": "fixed"}}},
		{relic.Type(), gametest.Options{Ticks: 300, Set: set{"objects": "250", "size": "40", "time": "11"}}},
		{relic.Type(), gametest.Options{Seats: 256, Matches: 2, Ticks: 30}},
	} {
		t.Run(fmt.Sprint(c.game.Name, i), func(t *testing.T) {
			t.Parallel()
			c.Seed = uint64(i)
			if err := gametest.Check(c.game, c.Options); err != nil {
				t.Fatal(err)
			}
		})
	}
}

func builtIns() []*games.Type { return []*games.Type{gomoku.Type(), bomber.Type(), relic.Type()} }

func start(t testing.TB, kind *games.Type) games.Game {
	given := map[string]set{"relic": {"objects": "40"}, "gomoku": {"rule": "renju", "size": "15"}}[kind.Name]
	options, err := kind.Resolve(given)
	if err != nil {
		t.Fatal(err)
	}
	g, err := kind.New(games.Setup{Players: []string{"a", "b", "c", "d"}[:min(4, kind.MaxSeats)], Options: options})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func playBots(kind *games.Type, g games.Game, ticks int, each func()) {
	bots := []games.Bot{kind.NewBot(0, 1), kind.NewBot(1, 1)}
	var out games.Output
	for ; ticks > 0 && out.Result == nil; ticks-- {
		var inputs []games.Input
		for seat, b := range bots {
			for _, p := range b.Act(g.(games.Observer).Observe(seat)) {
				inputs = append(inputs, games.Input{Packet: p, Seat: seat})
			}
		}
		g.Step(inputs, &out)
		each()
	}
}

func TestViewsFitASmallTerminalAndNameTheirArt(t *testing.T) {
	for _, kind := range builtIns() {
		g := start(t, kind)
		playBots(kind, g, map[bool]int{true: 1000, false: 12}[kind.RealTime], func() {
			v := g.View(0)
			if v.Width > 25 || v.Height > 19 {
				t.Fatalf("%s is %d by %d", kind.Name, v.Width, v.Height)
			}
			cells, ids := append(v.Cells, v.Minimap.Cells...), map[uint64]bool{}
			for _, s := range v.Sprites {
				cells, ids[s.ID] = append(cells, s.Cell), true
			}
			for _, c := range cells {
				if len(c.Glyph) != 2 || c.Art == "" || len(ids) != len(v.Sprites) {
					t.Fatalf("%s shows %+v, and %d IDs for %d sprites", kind.Name, c, len(ids), len(v.Sprites))
				}
			}
		})
	}
}

// FuzzLoad also hands the bytes to each bot, as an observation.
func FuzzLoad(f *testing.F) {
	kinds := builtIns()
	for i, kind := range kinds {
		g := start(f, kind)
		for range 3 {
			playBots(kind, g, map[bool]int{true: 90, false: 2}[kind.RealTime], func() {})
			var w games.Writer
			g.Save(&w)
			f.Add(uint8(i), w.Data)
			f.Add(uint8(i), g.(games.Observer).Observe(0)[0].Data)
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		kind := kinds[int(which)%len(kinds)]
		kind.NewBot(0, 1).Act([]games.Packet{{Op: 0x100, Data: data}})
		g := start(t, kind)
		if g.Load(&games.Reader{Data: data}) != nil {
			return
		}
		playBots(kind, g, map[bool]int{true: 70, false: 1}[kind.RealTime], func() {})
		g.View(0)
		g.View(games.Watcher)
		var w games.Writer
		g.Save(&w)
		if err := start(t, kind).Load(&games.Reader{Data: w.Data}); err != nil {
			t.Fatalf("a state that loaded led to one that does not: %v", err)
		}
	})
}

// TestSameOnEveryMachine pins the state after bots have played. Unless only a
// bot has changed, a new sum means that the game's Rules must be raised.
func TestSameOnEveryMachine(t *testing.T) {
	want := map[string]string{"gomoku": "rules 1: f9af8ed3", "bomber": "rules 2: ace420bb", "relic": "rules 2: f921730a"}
	for _, kind := range builtIns() {
		g := start(t, kind)
		var w games.Writer
		playBots(kind, g, map[bool]int{true: 3000, false: 12}[kind.RealTime], func() {
			if r, ok := g.(games.Rewinder); ok {
				w.Uint64(r.Hash())
			}
		})
		g.Save(&w)
		if got := fmt.Sprintf("rules %d: %08x", kind.Rules, crc32.ChecksumIEEE(w.Data)); got != want[kind.Name] {
			t.Errorf("%s has %q, want %q", kind.Name, got, want[kind.Name])
		}
	}
}
