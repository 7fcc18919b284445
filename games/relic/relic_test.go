package relic

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/internal/walk"
	"github.com/understudy/understudy/games/world"
)

func setup(t testing.TB, players int, options map[string]string) games.Setup {
	t.Helper()
	resolved, err := Type().Resolve(options)
	if err != nil {
		t.Fatal(err)
	}
	names := make([]string, players)
	for i := range names {
		names[i] = fmt.Sprint("p", i)
	}
	return games.Setup{Players: names, Options: resolved, Seed: 1}
}

func start(t testing.TB, players int, options map[string]string) *game {
	t.Helper()
	g, err := Type().New(setup(t, players, options))
	if err != nil {
		t.Fatal(err)
	}
	return g.(*game)
}

func (g *game) teleport(seat, x, y int) {
	g.World.Update(g.body(seat), x, y, 0)
	g.referee.Walkers[seat].Place(x, y, usualSpeed)
}

func (g *game) everything() []world.Entity {
	return append([]world.Entity(nil), g.thingsIn(world.Area{Width: g.size, Height: g.size})...)
}

func TestObjectCountAndCrowding(t *testing.T) {
	if n := len(start(t, 1, map[string]string{"objects": "5000", "size": "150"}).everything()); n != 5001 {
		t.Errorf("%d things, want 5000 and the relic", n)
	}
	_, err := Type().New(setup(t, 1, map[string]string{"objects": "5000", "size": "100"}))
	if err == nil || !strings.Contains(err.Error(), "use 144 or more") {
		t.Errorf("a crowded map: %v", err)
	}
}

func TestOnlyNPCsNearPlayersWander(t *testing.T) {
	g := start(t, 1, nil)
	g.teleport(0, 0, 0)
	before := map[world.Entity]bool{}
	for _, e := range g.everything() {
		before[e] = true
	}
	for range 100 {
		g.Step(nil, &games.Output{})
	}
	moved := 0
	for _, e := range g.everything() {
		if !before[e] {
			if moved++; max(e.X, e.Y) > 2*world.CellSize {
				t.Errorf("%+v moved, far from the player", e)
			}
		}
	}
	if moved == 0 {
		t.Error("nothing moved")
	}
}

func TestBotsFindTreasure(t *testing.T) {
	const seconds = 120
	g := start(t, 4, map[string]string{"time": fmt.Sprint(seconds)})
	bots := []games.Bot{newBot(0, 1), newBot(1, 1), newBot(2, 1), newBot(3, 1)}
	var out games.Output
	queue, inputs, relics := make([][]games.Input, 2), 0, map[[2]int]bool{}
	for out.Result == nil {
		var now []games.Input
		for seat, b := range bots {
			for _, p := range b.Act(g.Observe(seat)) {
				now = append(now, games.Input{Packet: p, Seat: seat})
			}
		}
		queue, inputs = append(queue, now), inputs+len(now)
		g.Step(queue[0], &out)
		queue, relics[[2]int{g.relicX, g.relicY}] = queue[1:], true
	}
	t.Logf("scores %v, %d relics, %d inputs", out.Result.Scores, len(relics)-1, inputs)
	for seat, score := range out.Result.Scores {
		if score < 15 {
			t.Errorf("bot %d scored %d", seat, score)
		}
	}
	if len(relics) < 4 || inputs > 4*seconds*len(bots) {
		t.Error("want 3 relics or more, from at most 4 inputs a second")
	}
}

// TestRaces has a player with no delay race one with 100 ms, from equal
// distances. Each input lands in the first tick after it arrives.
func TestRaces(t *testing.T) {
	const races = 1000
	delays := [2]int{0, 100}
	for _, arbiter := range []string{"first", "fixed", "predict", "reach"} {
		random, wrong, waited := games.Rand(1), 0, 0
		for range races {
			g := start(t, 2, map[string]string{"objects": "0", "arbiter": arbiter})
			g.World.Spawn(world.Object, 8, 0, coin)
			script := map[int][]games.Input{}
			setOff := [2]int{100 + 2*random.Below(100), 101 + 2*random.Below(100)}
			for seat, delay := range delays {
				g.teleport(seat, 5+6*seat, 0)
				most := delay + games.TickMillis
				script[0] = append(script[0], games.Input{Packet: games.NewPacket(games.OpDelay, most, most), Seat: seat})
				tick := (setOff[seat]+delay)/games.TickMillis + 1
				move := games.NewPacket(walk.OpMove, walk.Right-seat)
				script[tick] = append(script[tick], games.Input{Packet: move, Seat: seat, Lag: tick*games.TickMillis - setOff[seat]})
			}
			winner, wait := firstVerdict(t, g, script)
			if waited += wait; setOff[winner] > setOff[1-winner] {
				wrong++
			}
		}
		t.Logf("%-7s wrong in %4.1f%% of races, mean wait %d ms", arbiter, 100*float64(wrong)/races, waited/races)
		if exact := arbiter == "fixed" || arbiter == "reach"; exact != (wrong == 0) {
			t.Errorf("%s was wrong %d times", arbiter, wrong)
		}
	}
}

func firstVerdict(t *testing.T, g *game, script map[int][]games.Input) (winner, wait int) {
	for tick := range 100 {
		var out games.Output
		g.Step(script[tick], &out)
		for _, m := range out.Messages {
			if r := (games.Reader{Data: m.Data}); m.Op == walk.OpVerdict && r.Int() == 8 && r.Int() == 0 {
				return r.Int(), r.Int()
			}
		}
	}
	t.Fatal("no verdict")
	return 0, 0
}

func TestBackdatedInputIsClamped(t *testing.T) {
	g := start(t, 2, map[string]string{"objects": "0"})
	g.World.Spawn(world.Object, 8, 0, coin)
	g.teleport(0, 5, 0)
	g.teleport(1, 11, 0)
	winner, _ := firstVerdict(t, g, map[int][]games.Input{
		0: {
			{Packet: games.NewPacket(games.OpDelay, 60, 60), Seat: 1},
			{Packet: games.NewPacket(games.OpDelay, 900, 900), Seat: 0},
			{Packet: games.NewPacket(walk.OpMove, walk.Right), Seat: 0},
		},
		2: {{Packet: games.NewPacket(walk.OpMove, walk.Left), Seat: 1, Lag: 4000}},
	})
	if winner != 0 {
		t.Error("a lag beyond the seat's maximum won the race")
	}
}

// BenchmarkWorld has 32 players run about, too far apart to share a cell.
func BenchmarkWorld(b *testing.B) {
	for _, objects := range []string{"100000", "1000000"} {
		options := map[string]string{"objects": objects, "time": "0"}
		g := start(b, 32, options)
		for seat := range g.players {
			g.teleport(seat, 100+seat%6*200, 100+seat/6*200)
		}
		random := games.Rand(1)
		var out games.Output
		var inputs [5]games.Input
		tick := func() {
			for i := range inputs {
				inputs[i] = games.Input{Seat: random.Below(32), Packet: games.NewPacket(walk.OpMove, random.Below(walk.Stop))}
			}
			out.Messages = out.Messages[:0]
			g.Step(inputs[:], &out)
		}
		b.Run(objects+"/tick+hash", func(b *testing.B) {
			for b.Loop() {
				tick()
				g.Hash()
			}
		})
		b.Run(objects+"/rollback8", func(b *testing.B) {
			for b.Loop() {
				g.Mark()
				for range 8 {
					tick()
				}
				g.Rewind()
			}
		})
		var w games.Writer
		g.Save(&w)
		b.Run(objects+"/save", func(b *testing.B) {
			for b.Loop() {
				w.Data = w.Data[:0]
				g.Save(&w)
			}
			b.ReportMetric(float64(len(w.Data)), "bytes")
		})
		b.Run(objects+"/load", func(b *testing.B) {
			for b.Loop() {
				if err := g.Load(&games.Reader{Data: w.Data}); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(objects+"/new", func(b *testing.B) {
			for b.Loop() {
				start(b, 32, options)
			}
		})
	}
}

func TestBotNeverGetsStuck(t *testing.T) {
	const patience = 40 * ticksPerSecond
	for seed := range uint64(9) {
		s := setup(t, 2, nil)
		s.Seed = seed
		started, _ := Type().New(s)
		g, bot := started.(*game), newBot(1, seed)
		for score, scoredAt := 0, 0; g.tick < 3000; {
			var inputs []games.Input
			for _, p := range bot.Act(g.Observe(1)) {
				inputs = append(inputs, games.Input{Packet: p, Seat: 1})
			}
			g.Step(inputs, &games.Output{})
			if g.players[1].score > score {
				score, scoredAt = g.players[1].score, g.tick
			}
			if g.tick > scoredAt+patience {
				t.Errorf("seed %d: the bot has found nothing since tick %d", seed, scoredAt)
				break
			}
		}
	}
}

func TestNoMarkHidesTheRelic(t *testing.T) {
	g := start(t, 2, nil)
	g.teleport(0, g.relicX, g.relicY)
	g.teleport(1, g.relicX, g.relicY)
	for viewer, want := range map[int]string{0: "@*", games.Watcher: "**"} {
		cells := g.View(viewer).Minimap.Cells
		if i := slices.IndexFunc(cells, func(c games.Cell) bool { return c.Art == "treasure-relic" }); i < 0 || cells[i].Glyph != want {
			t.Errorf("seat %d sees %v", viewer, cells)
		}
	}
}
