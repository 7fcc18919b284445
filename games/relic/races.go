package relic

import (
	"hash/fnv"
	"math"
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/contest"
	"github.com/understudy/understudy/games/internal/state"
	"github.com/understudy/understudy/games/internal/walk"
	"github.com/understudy/understudy/games/world"
)

// In a world, a race is judged by the one region that has its treasure, so no two verdicts can disagree.
// Claims name their players, since any may be in another region by the time of the verdict.

const (
	maxRaces, maxClaims = 1024, 32
	// An allowance starts high, rises at once to what a claim has needed, and sinks by a sixteenth of the excess at each.
	firstAllowance, maxAllowance = 600, 2000
	// afterword is how long a decided race still answers the claims that come too late.
	afterword = maxAllowance
)

type race struct {
	world.Entity
	claims []claim
	// decidedAt is 0 until then.
	decidedAt int64
}

type claim struct {
	contest.Claim
	x, y     int
	id, name string
	// region is the claimant's, and lag the most by which anyone there may date a claim back.
	region, lag int
}

type verdict struct {
	object             uint64
	x, y, points       int
	winner, winnerName string
	// made and reached are the hearer's own claim's, and best is when the winner's was made.
	made, reached, best int64
	// decided tells the race from others for the same object.
	decided int64
	// across: some claim came from another region.
	across bool
}

func (g *game) claimFields(c *state.Codec, cl *claim) {
	c.Int(&cl.Who, 0, 1<<30)
	c.Time(&cl.Made)
	c.Time(&cl.Received)
	c.Int(&cl.x, 0, g.width-1)
	c.Int(&cl.y, 0, g.height-1)
	c.Name(&cl.id)
	c.Name(&cl.name)
	c.Int(&cl.region, 0, g.region.shape.Count()-1)
	c.Int(&cl.lag, 0, maxAllowance)
}

func (g *game) raceFields(c *state.Codec, r *race) {
	g.entityFields(c, &r.Entity)
	c.Time(&r.decidedAt)
	state.Length(c, &r.claims, maxClaims)
	c.Require(len(r.claims) > 0 && r.State <= relic)
	for i := range r.claims {
		g.claimFields(c, &r.claims[i])
	}
}

func (v *verdict) fields(c *state.Codec) {
	c.Uint64(&v.object)
	c.Int(&v.x, 0, maxSize)
	c.Int(&v.y, 0, maxSize)
	c.Int(&v.points, 0, points[relic])
	c.Name(&v.winner)
	c.Name(&v.winnerName)
	c.Time(&v.made)
	c.Time(&v.reached)
	c.Time(&v.best)
	c.Time(&v.decided)
	c.Bool(&v.across)
}

// number stands for a player's id where a seat's number would change from region to region.
func number(id string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(id))
	r := games.Rand(h.Sum64())
	return r.Uint64()
}

// rank orders players for a dead heat, differently from tile to tile.
func rank(id string, x, y int) int {
	r := games.Rand(number(id) + uint64(x*maxSize+y))
	return r.Below(1 << 30)
}

// arriveInRegion claims whatever is on a tile. Of one past the line, only its own region knows what that is.
func (g *game) arriveInRegion(seat int, at walk.Arrival, ticksAgo int, out *games.Output) {
	p, r := &g.players[seat], g.region
	c := claim{x: at.X, y: at.Y, id: p.id, name: p.name, region: r.number}
	c.Claim = g.referee.Walkers[seat].Claim(rank(p.id, at.X, at.Y), r.now-int64(ticksAgo)*games.TickMillis, at)
	if g.home.Contains(at.X, at.Y) {
		if g.enterRaces(c, out) {
			p.notice, p.noticeTicks = "Claimed...", 2*ticksPerSecond
			out.Send(seat, games.NewPacket(walk.OpClaimed, at.X, at.Y))
		}
		return
	}
	for i := range g.referee.Walkers {
		if w := &g.referee.Walkers[i]; w.Active {
			c.lag = min(max(c.lag, w.Lag()), maxAllowance)
		}
	}
	out.Post(g.regionAt(at.X, at.Y), games.Packet{Op: parcelClaim, Data: state.Encode(func(codec *state.Codec) { g.claimFields(codec, &c) })})
}

func (g *game) takeClaim(from int, c claim, out *games.Output) {
	r := g.region
	// The next may just miss a tick that this one caught.
	needed := int(min(max(r.now-c.Received, 0)+int64(c.lag)+games.TickMillis, maxAllowance))
	r.allowance = max(needed, r.allowance-(r.allowance-needed+15)/16)
	if c.region = from; from >= 0 && from < r.shape.Count() && g.home.Contains(c.x, c.y) {
		g.enterRaces(c, out)
	}
}

// enterRaces reports whether there is anything to race for.
func (g *game) enterRaces(c claim, out *games.Output) (entered bool) {
	r := g.region
	g.found = g.World.AppendIn(g.found[:0], world.Object, world.Area{X: c.x, Y: c.y, Width: 1, Height: 1})
	for _, e := range g.found {
		if e.State >= coin && e.State <= relic && len(r.races) < maxRaces {
			g.World.Remove(e)
			r.races = append(r.races, race{Entity: e})
		}
	}
	for i := range r.races {
		race := &r.races[i]
		switch {
		case race.X != c.x || race.Y != c.y || race.has(c.id) || len(race.claims) == maxClaims:
		case race.decidedAt == 0:
			race.claims, entered = append(race.claims, c), true
		case c.Received < race.decidedAt:
			g.tellVerdict(race, c, out)
		}
	}
	return entered
}

func (r *race) has(id string) bool {
	return slices.ContainsFunc(r.claims, func(c claim) bool { return c.id == id })
}

func (r *race) leader() *claim {
	best := &r.claims[0]
	for i := range r.claims {
		if r.claims[i].Before(best.Claim) {
			best = &r.claims[i]
		}
	}
	return best
}

// rivals returns those who might yet have been earlier. One stands for all in other regions, who can claim
// only near the line, and for those on their way here, who catch up when they come.
func (g *game) rivals(r *race) (rivals []contest.Rival) {
	now := g.region.now
	for seat := range g.players {
		if p := &g.players[seat]; g.seated(seat) && p.shadow == 0 && !r.has(p.id) {
			rivals = append(rivals, contest.Rival{Who: -1, Earliest: g.referee.Walkers[seat].Earliest(now, r.X, r.Y, topSpeed)})
		}
	}
	for dir := range walk.Stop {
		// The steps to the nearest tile that way from which a player is handed over.
		edgeX, edgeY := g.home.Nearest(r.X+walk.DX[dir]*g.size, r.Y+walk.DY[dir]*g.size)
		steps := max(walk.Distance(r.X, r.Y, edgeX, edgeY)-overstep+1, 0)
		if x, y := edgeX+walk.DX[dir], edgeY+walk.DY[dir]; x >= 0 && y >= 0 && x < g.width && y < g.height {
			rivals = append(rivals, contest.Rival{Who: -1, Remote: true, Earliest: now - int64(g.region.allowance) + int64(steps*games.SubCells*games.TickMillis/topSpeed)})
		}
	}
	return rivals
}

// judge decides the races that no rival could still win.
func (g *game) judge(out *games.Output) {
	r := g.region
	r.races = slices.DeleteFunc(r.races, func(race race) bool { return race.decidedAt != 0 && r.now-race.decidedAt > afterword })
	for i := range r.races {
		race := &r.races[i]
		if c := (contest.Contest{Claimed: true, Leader: race.leader().Claim}); race.decidedAt != 0 || !c.Decided(contest.Reach, r.now, g.rivals(race)) {
			continue
		}
		race.decidedAt = r.now
		for _, c := range race.claims {
			g.tellVerdict(race, c, out)
		}
		if race.State == relic {
			g.cues.Add(g.tick, soundRelic, uint64(race.X*maxSize+race.Y))
		}
		hidden := race.Entity
		for hidden.X == race.X && hidden.Y == race.Y { // There a late claim would be for two races.
			hidden.X, hidden.Y = g.hidingPlace(int(race.State))
		}
		g.World.Add(hidden)
	}
}

func (g *game) tellVerdict(r *race, to claim, out *games.Output) {
	best, abroad := r.leader(), func(c claim) bool { return c.region != g.region.number }
	v := verdict{uint64(r.GUID), r.X, r.Y, points[r.State], best.id, best.name, to.Made, to.Received, best.Made, r.decidedAt, abroad(to) || slices.ContainsFunc(r.claims, abroad)}
	if seat := g.seatOf(to.id); seat >= 0 {
		g.hearVerdict(seat, to.id, v, out)
	} else {
		out.PostTo(to.region, to.id, games.Packet{Op: parcelVerdict, Data: state.Encode(v.fields)})
	}
}

// seatOf returns where a player is seated, other than as a shadow, or -1.
func (g *game) seatOf(id string) int {
	for seat := range g.players {
		if g.seated(seat) && g.players[seat].id == id && g.players[seat].shadow == 0 {
			return seat
		}
	}
	return -1
}

func (g *game) hearVerdict(seat int, id string, v verdict, out *games.Output) {
	won := v.winner == id
	if !g.seated(seat) {
		if away := g.absentees.find(id); away != nil && won {
			state.Increment(&away.score, v.points)
		}
		return
	}
	p := &g.players[seat]
	if p.notice, p.noticeTicks = v.winnerName+" was first to the loot", ticksPerSecond; won {
		p.reward(v.points)
		p.notice = "You got the loot"
		out.Score(seat, p.score)
	}
	wait := int(min(max(g.region.now-v.reached, 0), 1<<20)) / games.TickMillis * games.TickMillis
	told := games.Writer{Data: games.NewPacket(0, v.x, v.y, g.seatOf(v.winner), wait).Data}
	told.Bool(won)
	out.Send(seat, games.Packet{Op: walk.OpVerdict, Data: told.Data})
	detail := games.Writer{Data: games.NewPacket(0, int(v.object&math.MaxInt32), int(v.decided&math.MaxInt32), v.x, v.y, wait, int(min(max(v.made-v.best, -1<<20), 1<<20))).Data}
	detail.Text(v.winner)
	detail.Bool(v.across)
	out.Send(seat, games.Packet{Op: opRace, Data: detail.Data})
}
