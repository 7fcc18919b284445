package bomber

import (
	"cmp"
	"math"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/internal/standing"
	"github.com/understudy/understudy/games/internal/state"
	"github.com/understudy/understudy/games/internal/walk"
	"github.com/understudy/understudy/games/world"
)

func (g *game) present() int {
	n := 0
	for i := range g.players {
		if g.players[i].seated {
			n++
		}
	}
	return n
}

func (g *game) startRound() {
	for _, e := range g.allThings() {
		g.World.Remove(e)
	}
	g.referee.Races = g.referee.Races[:0]
	old := g.arena
	g.arena = arenaFor(g.present())
	g.clock, g.entered, g.endedAt, g.winner = 0, 0, 0, nobody

	for y := range max(old.height, g.arena.height) {
		for x := range max(old.width, g.arena.width) {
			g.World.SetTile(x, y, g.firstTile(x, y))
		}
	}
	// Two cells each way leave a corner to hide behind from the first bomb.
	for n := range g.arena.places() {
		x, y := g.arena.start(n, 0)
		for dir := range walk.Stop {
			for step := 0; step <= 2 && g.World.Tile(x+step*walk.DX[dir], y+step*walk.DY[dir]) != wall; step++ {
				g.World.SetTile(x+step*walk.DX[dir], y+step*walk.DY[dir], floor)
			}
		}
	}
	for seat := range g.players {
		if g.players[seat].seated {
			g.enter(seat)
		}
	}
}

func (g *game) firstTile(x, y int) byte {
	switch a := &g.arena; {
	case x >= a.width || y >= a.height:
		return 0
	case x == 0 || y == 0 || x == a.width-1 || y == a.height-1 || (x|y)&1 == 0:
		return wall
	case g.random.Below(100) < blockPercent:
		return block
	}
	return floor
}

func (g *game) enter(seat int) {
	x, y := g.arena.start(g.entered, g.round)
	g.entered++
	g.referee.Walkers[seat].Place(x, y, firstSpeed)
	p := &g.players[seat]
	p.bombs, p.owned, p.blast, p.planted, p.killer, p.diedAt = 1, 1, firstRange, 0, nobody, 0
}

// admit lets a newcomer into a round that has hardly begun, or has no contest
// to spoil. Others wait for the next.
func (g *game) admit(seat int) {
	young := g.clock < countdownTicks+entryTicks
	switch {
	case g.endedAt > 0:
	case young && g.entered < g.arena.places():
		g.enter(seat)
	case young || g.entered < 2:
		g.startRound()
	}
}

// closeIn drops this tick's walls of sudden death.
func (g *game) closeIn() {
	late := g.clock - g.roundTicks
	if late < 0 {
		return
	}
	if late == 0 {
		g.cue(soundAlarm, 0, 0)
	}
	for n := g.arena.fallen(late); n < g.arena.fallen(late+1); n++ {
		x, y := g.arena.spiral(n)
		if e, ok := g.World.At(world.Object, x, y); ok {
			g.remove(e)
		}
		g.World.SetTile(x, y, wall)
	}
}

func (g *game) endRound(winner int, out *games.Output) {
	g.endedAt, g.winner = g.clock, winner
	if winner != nobody {
		state.Increment(&g.players[winner].wins, 1)
		g.cue(soundWin, 0, 0)
	}
	out.Send(games.Everyone, games.NewPacket(opRound, g.round, winner))
}

func (g *game) nextRound(out *games.Output) {
	switch {
	case g.rounds > 0 && g.round >= g.rounds:
		out.Result = g.result(g.decidedBy())
	case g.rounds > 0 && g.present() < 2:
		out.Result = g.result("the others left")
	default:
		state.Increment(&g.round, 1)
		g.startRound()
	}
}

// compare orders seats by rounds won and then by kills, best first.
func (g *game) compare(a, b int) int {
	if g.scoredByWins {
		return cmp.Or(cmp.Compare(g.players[b].wins, g.players[a].wins), cmp.Compare(g.players[b].kills, g.players[a].kills))
	}
	return cmp.Compare(g.score(b), g.score(a))
}

func (g *game) standings() []int {
	return standing.Order(len(g.players), func(seat int) bool { return g.players[seat].seated }, g.compare)
}

// winPoints is a round's worth in a result's score. A kill is worth one, up to a win less one.
const winPoints = 100

func (g *game) score(seat int) int {
	p := &g.players[seat]
	if g.scoredByWins {
		return p.wins
	}
	return min(p.wins, math.MaxInt32/winPoints-1)*winPoints + min(p.kills, winPoints-1)
}

func (g *game) decidedBy() string {
	switch order := g.standings(); {
	case g.scoredByWins || len(order) < 2 || g.compare(order[0], order[1]) == 0:
		return "last round played"
	case g.players[order[0]].wins == g.players[order[1]].wins:
		return "level on rounds, and most kills"
	}
	return "most rounds"
}

func (g *game) result(reason string) *games.Result {
	return standing.Result(len(g.players), g.standings(), g.compare, g.score, reason)
}
