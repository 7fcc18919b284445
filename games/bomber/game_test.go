package bomber

import (
	"slices"
	"strings"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/internal/walk"
)

// scene returns a round in play, with no blocks, and the players on these cells.
func scene(t *testing.T, options map[string]string, cells ...[2]int) *game {
	g := start(t, 8, len(cells), 1, options)
	for y := range g.arena.height {
		for x := range g.arena.width {
			if g.World.Tile(x, y) == block {
				g.World.SetTile(x, y, floor)
			}
		}
	}
	for seat, c := range cells {
		g.referee.Walkers[seat].Place(c[0], c[1], firstSpeed)
	}
	g.run(countdownTicks)
	return g
}

// run gives the inputs to the first of some ticks.
func (g *game) run(ticks int, inputs ...games.Input) (out games.Output) {
	for ; ticks > 0 && out.Result == nil; ticks, inputs = ticks-1, nil {
		g.Step(inputs, &out)
	}
	return out
}

func input(seat int, op games.Opcode, numbers ...int) games.Input {
	return games.Input{Seat: seat, Packet: games.NewPacket(op, numbers...)}
}

func seated(seat int) games.Input {
	return games.Input{Seat: seat, Packet: games.Packet{Op: games.OpSeated, Data: []byte("\x03new")}}
}

func got(out games.Output, seat int, p games.Packet) bool {
	return slices.ContainsFunc(out.Messages, func(m games.Message) bool {
		return m.Seat == seat && m.Op == p.Op && slices.Equal(m.Data, p.Data)
	})
}

func (g *game) row(y int) string { return string(g.World.AppendTiles(nil, g.arena.area())[y*15:][:15]) }

func TestBlastChainsStopsAtBlocksAndKills(t *testing.T) {
	g := scene(t, nil, [2]int{1, 1}, [2]int{3, 1}, [2]int{13, 11})
	g.World.SetTile(4, 1, block)
	g.World.SetTile(5, 1, block)
	g.run(30, input(0, opPlant), input(0, opPlant), input(0, walk.OpMove, walk.Down))
	g.run(fuseTicks-30, input(1, opPlant))
	if row := g.row(1); row != "WB.BDD........W" {
		t.Fatalf("before the blast: %s", row)
	}
	g.referee.Walkers[2].Place(3, 3, firstSpeed)
	out := g.run(1)
	if row := g.row(1); row != "W***%D........W" {
		t.Errorf("in the blast: %s", row)
	}
	if !got(out, 2, g.about(opDie, 1)) || !got(out, 1, g.about(opKill, 2)) || !got(out, games.Everyone, games.NewPacket(opRound, 1, 0)) {
		t.Errorf("messages: %v", out.Messages)
	}
	if g.run(flameTicks); strings.ContainsAny(g.row(1), "*%") || g.players[0].bombs != 1 {
		t.Errorf("after the blast: %s, with %d bombs in hand", g.row(1), g.players[0].bombs)
	}
}

func TestPowerUpIsClaimedAtOnceAndGoesToWhoSetOffFirst(t *testing.T) {
	g := scene(t, nil, [2]int{1, 1}, [2]int{3, 1})
	g.World.SetTile(2, 1, moreRange)
	g.run(2, input(1, games.OpDelay, 200, 150), input(0, walk.OpMove, walk.Right))
	far := input(1, walk.OpMove, walk.Left)
	far.Lag = 120
	g.run(4, far)
	if status := g.View(0).Status; !strings.Contains(status, "Claimed") {
		t.Errorf("on arrival: %q", status)
	}
	g.run(3)
	if status := g.View(0).Status; !strings.Contains(status, "p1 was first") || g.players[0].blast != firstRange || g.players[1].blast != firstRange+1 {
		t.Errorf("%q, players %+v", status, g.players[:2])
	}
}

func TestNewcomersEnterEarlyOrAtTheNextRound(t *testing.T) {
	g := scene(t, nil, [2]int{1, 1}, [2]int{13, 11})
	if g.run(entryTicks, seated(2), seated(3)); !g.referee.Walkers[3].Active {
		t.Error("an early newcomer is not playing")
	}
	if g.run(1, seated(4)); g.referee.Walkers[4].Active {
		t.Error("a late newcomer is playing")
	}
	g.run(fuseTicks+intervalTicks+1, input(0, opPlant), input(1, opPlant), input(2, opPlant))
	if !g.referee.Walkers[4].Active || g.round != 2 || g.arena.width != 23 {
		t.Errorf("round %d, width %d", g.round, g.arena.width)
	}
}

func TestSuddenDeathEndsAMatchOfIdlePlayers(t *testing.T) {
	g := scene(t, map[string]string{"rounds": "1", "time": "5"}, [2]int{1, 1}, [2]int{7, 5})
	out := g.run(300)
	if out.Result == nil || !slices.Equal(out.Result.Places[:3], []int{2, 1, 0}) || !got(out, 0, g.about(opDie, nobody)) {
		t.Errorf("got %+v", out)
	}
}

func TestEveryArenaHasDistinctStartsAndAFullSpiral(t *testing.T) {
	for players := range maxSeats + 1 {
		a := arenaFor(players)
		starts, filled := map[[2]int]bool{}, map[[2]int]bool{}
		for n := range a.places() {
			x, y := a.start(n, players)
			starts[[2]int{x, y}] = x&y&1 == 1
		}
		for n := range a.fallen(closingTicks) {
			x, y := a.spiral(n)
			filled[[2]int{x, y}] = x > 0 && y > 0 && x < a.width-1 && y < a.height-1
		}
		for want, cells := range map[int]map[[2]int]bool{a.places(): starts, (a.width - 2) * (a.height - 2): filled} {
			for cell, ok := range cells {
				if !ok || len(cells) != want {
					t.Fatalf("%d players: cell %v, of %d; want %d", players, cell, len(cells), want)
				}
			}
		}
	}
}

func TestKillsThatDecideAMatchShowInItsResult(t *testing.T) {
	g := scene(t, map[string]string{"rounds": "1"}, [2]int{1, 1}, [2]int{3, 3})
	g.players[0].wins, g.players[1].wins, g.players[1].kills = 1, 1, 2
	var out games.Output
	if g.nextRound(&out); !slices.Equal(out.Result.Scores[:2], []int{100, 102}) || !strings.Contains(out.Result.Reason, "kills") {
		t.Errorf("got %+v", out.Result)
	}
}
