package walk

import (
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/contest"
	"github.com/understudy/understudy/games/internal/state"
)

// The packets about contests.
const (
	OpClaimed games.Opcode = 0x103
	OpVerdict games.Opcode = 0x104
)

const (
	maxRaces    = 4096
	noticeTicks = 30
)

// ContestOps describes the packets that a Referee sends.
func ContestOps() []games.Op {
	return []games.Op{
		{Code: OpClaimed, Name: "SMSG_CLAIMED", Fields: []games.Field{{Name: "x"}, {Name: "y"}}},
		{Code: OpVerdict, Name: "SMSG_VERDICT", Fields: []games.Field{
			{Name: "x"}, {Name: "y"}, {Name: "winner"}, {Name: "wait_ms"}, {Name: "won", Kind: games.Bool},
		}},
	}
}

// ArbiterOption describes the choice of a Referee's method.
func ArbiterOption() games.Option {
	return games.Option{Name: "arbiter", Help: "how a race for an object is decided", Default: "reach", Choices: contest.Methods()}
}

// A Race is an object that has been claimed, and awaits its verdict.
type Race struct {
	X, Y, Prize int
	contest     contest.Contest
	claimants   [256 / 64]uint64 // A bit for each seat.
}

func (r *Race) has(seat int) bool { return r.claimants[seat>>6]>>(seat&63)&1 == 1 }

// A notice is the last verdict that a seat had a part in.
type notice struct{ until, winner int }

// A Referee holds the walkers of up to 256 seats, and decides their races.
type Referee struct {
	Walkers []Walker
	Races   []Race

	method   contest.Method
	topSpeed int
	notices  []notice
	rivals   []contest.Rival `understudy:"cache"`
}

// NewReferee returns a referee for walkers that never exceed topSpeed.
func NewReferee(setup games.Setup, topSpeed int) Referee {
	r := Referee{
		Walkers:  make([]Walker, len(setup.Players)),
		notices:  make([]notice, len(setup.Players)),
		method:   contest.Method(slices.Index(contest.Methods(), setup.Options["arbiter"])),
		topSpeed: topSpeed,
	}
	for seat := range r.Walkers {
		r.Walkers[seat] = New()
	}
	return r
}

// Vacate empties a seat. Its claims stand, but win nothing for a successor.
func (r *Referee) Vacate(seat int) {
	r.Walkers[seat], r.notices[seat] = New(), notice{}
	for i := range r.Races {
		r.Races[i].claimants[seat>>6] &^= 1 << (seat & 63)
	}
}

// Offer opens a race for an object that a walker has just reached, and that
// the game takes off its map. Arrive must follow.
func (r *Referee) Offer(x, y, prize int) {
	if len(r.Races) < maxRaces {
		r.Races = append(r.Races, Race{X: x, Y: y, Prize: prize})
	}
}

// Arrive enters a walker in any race for the cell that it has reached.
func (r *Referee) Arrive(tick, seat int, at Arrival, out *games.Output) {
	for i := range r.Races {
		race := &r.Races[i]
		if race.X != at.X || race.Y != at.Y || race.has(seat) {
			continue
		}
		claim := r.Walkers[seat].Claim(r.rank(race, seat), int64(tick)*games.TickMillis, at)
		race.contest.Add(r.method, claim, r.survey(race, tick))
		race.claimants[seat>>6] |= 1 << (seat & 63)
		out.Send(seat, games.NewPacket(OpClaimed, at.X, at.Y))
	}
}

// Claim is for an arrival in the tick that starts at a time. It is dated back by the lag of the input that set the walker going.
func (w *Walker) Claim(who int, tickAt int64, at Arrival) contest.Claim {
	reached := tickAt + int64(at.Millis)
	return contest.Claim{Who: who, Made: reached - int64(w.lag), Received: reached}
}

// Lag returns the most by which the walker's next claim can be dated back.
func (w *Walker) Lag() int { return max(w.maxLag, w.lag, w.pressedLag) }

// Earliest returns the earliest date that a claim on a cell could have, if it is not made by now.
func (w *Walker) Earliest(now int64, x, y, topSpeed int) int64 {
	return now + int64(Distance(w.X, w.Y, x*cell, y*cell))*games.TickMillis/int64(topSpeed) - int64(w.Lag())
}

// rank orders the seats for a dead heat, differently from cell to cell. It is
// its own inverse.
func (r *Referee) rank(race *Race, seat int) int {
	n := len(r.Walkers)
	return (race.X + race.Y + n - seat) % n
}

// survey describes the walkers as they are at the end of a tick.
func (r *Referee) survey(race *Race, tick int) []contest.Rival {
	now := int64(tick+1) * games.TickMillis
	r.rivals = r.rivals[:0]
	for seat := range r.Walkers {
		w := &r.Walkers[seat]
		if !w.Active {
			continue
		}
		rival := contest.Rival{Who: r.rank(race, seat), MaxDelay: int64(w.maxLag), Delay95: int64(w.lag95), Earliest: contest.Never}
		if !race.has(seat) {
			rival.Earliest = w.Earliest(now, race.X, race.Y, r.topSpeed)
		}
		if r.method == contest.Predict {
			offset := contest.Vector{X: int64(race.X*cell - w.X), Y: int64(race.Y*cell - w.Y)}
			velocity := contest.Vector{X: int64(DX[w.Heading] * w.Speed), Y: int64(DY[w.Heading] * w.Speed)}
			// A walker is where it was a delay ago, so its area spans that far, and a cell more.
			rival.Interested = contest.Interested(offset, velocity, int64(cell+w.Speed*w.lag95/games.TickMillis))
			rival.Distance = max(offset.Length(), cell) // On the object it would outweigh every rival.
		}
		r.rivals = append(r.rivals, rival)
	}
	return r.rivals
}

// Verdict ends one race that can be decided at the end of this tick. The
// winner is negative if that player has left.
func (r *Referee) Verdict(tick int, out *games.Output) (race Race, winner int, ok bool) {
	now := int64(tick+1) * games.TickMillis
	for i := range r.Races {
		if open := &r.Races[i]; !open.contest.Decided(r.method, now, r.survey(open, tick)) {
			continue
		}
		race = r.Races[i]
		r.Races = slices.Delete(r.Races, i, i+1)
		if winner = r.rank(&race, race.contest.Leader.Who); !race.has(winner) {
			winner = -1
		}
		// The wait runs from the end of the tick in which the winner arrived.
		wait := int(min(max(now-race.contest.Leader.Received, 0), 2*longestLag)) / games.TickMillis * games.TickMillis
		for seat := range r.Walkers {
			if race.has(seat) {
				r.notices[seat] = notice{until: tick, winner: winner}
				state.Increment(&r.notices[seat].until, noticeTicks)
				w := games.Writer{Data: games.NewPacket(OpVerdict, race.X, race.Y, winner, wait).Data}
				w.Bool(seat == winner)
				out.Send(seat, games.Packet{Op: OpVerdict, Data: w.Data})
			}
		}
		return race, winner, true
	}
	return race, 0, false
}

// Notice returns what to tell a seat of its claims, or "".
func (r *Referee) Notice(tick, seat int, name func(seat int) string) string {
	for i := range r.Races {
		if r.Races[i].has(seat) {
			return "Claimed..."
		}
	}
	switch n := r.notices[seat]; {
	case tick >= n.until || n.winner < 0:
		return ""
	case n.winner == seat:
		return "You got the loot"
	default:
		return name(n.winner) + " was first to the loot"
	}
}

// SeatFields visits what the referee holds for a seat that is taken.
func (r *Referee) SeatFields(c *state.Codec, seat, width, height int) {
	r.Walkers[seat].Fields(c, width, height)
	c.Counter(&r.notices[seat].until)
	c.Int(&r.notices[seat].winner, -1, len(r.Walkers)-1)
}

// Fields visits the open races. Visit them after the seats.
func (r *Referee) Fields(c *state.Codec, width, height, maxPrize int) {
	state.Length(c, &r.Races, maxRaces)
	for i := range r.Races {
		race := &r.Races[i]
		c.Int(&race.X, 0, width-1)
		c.Int(&race.Y, 0, height-1)
		c.Int(&race.Prize, 0, maxPrize)
		c.Bool(&race.contest.Claimed)
		c.Int(&race.contest.Leader.Who, 0, len(r.Walkers)-1)
		c.Time(&race.contest.Leader.Made)
		c.Time(&race.contest.Leader.Received)
		c.Time(&race.contest.Deadline)
		for word := range race.claimants {
			c.Uint64(&race.claimants[word])
		}
	}
}
