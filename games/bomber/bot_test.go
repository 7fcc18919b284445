package bomber

import (
	"fmt"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/internal/walk"
)

func start(t testing.TB, seats, present int, seed uint64, options map[string]string) *game {
	t.Helper()
	resolved, err := Type().Resolve(options)
	if err != nil {
		t.Fatal(err)
	}
	names := make([]string, seats)
	for i := range present {
		names[i] = fmt.Sprint("p", i)
	}
	g, err := newGame(games.Setup{Players: names, Options: resolved, Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	return g.(*game)
}

// playBots returns each tick's inputs. They take effect 1 to 3 ticks after the
// observation, in order.
func playBots(g *game, bots, ticks int, heard func(games.Message)) [][]games.Input {
	log := make([][]games.Input, ticks+3)
	players, last := make([]games.Bot, bots), make([]int, bots)
	for seat := range players {
		players[seat] = newBot(seat, uint64(g.random))
	}
	random := games.Rand(1)
	for tick := range ticks {
		for seat, b := range players {
			for _, p := range b.Act(g.Observe(seat)) {
				last[seat] = max(last[seat], tick+random.Below(3))
				log[last[seat]] = append(log[last[seat]], games.Input{Packet: p, Seat: seat})
			}
		}
		var out games.Output
		g.Step(log[tick], &out)
		for _, m := range out.Messages {
			heard(m)
		}
	}
	return log[:ticks]
}

func TestBotHuntsAnIdlePlayerAndSurvives(t *testing.T) {
	const ticks = 40000
	g := start(t, 2, 2, 1, map[string]string{"rounds": "0", "time": "3600"})
	count := map[games.Opcode]int{}
	inputs := 0
	for _, tick := range playBots(g, 1, ticks, func(m games.Message) {
		if m.Seat == 0 {
			count[m.Op]++
		}
	}) {
		inputs += len(tick)
	}
	rate := float64(inputs) * ticksPerSecond / ticks
	t.Logf("%d kills, %d deaths, %d pick-ups, %.1f inputs a second", count[opKill], count[opDie], count[walk.OpVerdict], rate)
	if count[opKill] < 20 || count[opDie] > 0 || count[walk.OpVerdict] < 20 || rate > 5 {
		t.Error("want 20 kills and pick-ups or more, no death, and at most 5 inputs a second")
	}
}

func TestBotsFinishRounds(t *testing.T) {
	for _, n := range []int{4, 32} {
		g := start(t, n, n, 2, map[string]string{"rounds": "0"})
		count := map[games.Opcode]int{}
		playBots(g, n, 60000/n+3000, func(m games.Message) { count[m.Op]++ })
		t.Logf("%d players: %d rounds, %d deaths, %d of them kills", n, count[opRound], count[opDie], count[opKill])
		if count[opRound] == 0 || count[opKill] == 0 {
			t.Errorf("%d players: no round ended, or nobody killed", n)
		}
	}
}

// BenchmarkTick replays a match of four bots, so its ticks have real bombs,
// deaths and new rounds.
func BenchmarkTick(b *testing.B) {
	endless := map[string]string{"rounds": "0"}
	log := playBots(start(b, 4, 4, 1, endless), 4, 20000, func(games.Message) {})
	var bots [4]games.Bot
	for _, c := range []struct {
		name  string
		extra func(*game)
	}{
		{"step", func(*game) {}},
		{"step+hash", func(g *game) { g.Hash() }},
		{"step+hash+bots", func(g *game) {
			g.Hash()
			for seat, bot := range bots {
				bot.Act(g.Observe(seat))
			}
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			var g *game
			var out games.Output
			for i := 0; b.Loop(); i++ {
				if i%len(log) == 0 {
					g = start(b, 4, 4, 1, endless)
					for seat := range bots {
						bots[seat] = newBot(seat, uint64(g.random))
					}
				}
				c.extra(g)
				out.Messages = out.Messages[:0]
				g.Step(log[i%len(log)], &out)
			}
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "ticks/s")
		})
	}
}
