package seat

import (
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/wire"
)

// A Summary is a room in a few numbers, cheap enough to take on every tick.
type Summary struct {
	// Room is its id.
	Room uint64
	// Tick is the last that is confirmed.
	Tick     uint32
	RoomTime time.Duration
	// Match counts from 1. Playing lasts through a pause.
	Match           int
	Playing, Paused bool
	// RealTime is true in a match of a game that has no turns.
	RealTime bool
	// Game is the name of the planned game. Digest is of its module or package, if it is one.
	Game, Digest string
	// HasObjects says that it is a game of live objects.
	HasObjects bool
	// Coordinator is a key. Leading says that it is this peer's, and Steady that no election is under way.
	Coordinator     string
	Leading, Steady bool
	CutOff          bool
	// Members are those present.
	Members, Voters, Seated int
}

// Summary returns the room as it stands.
func (c *Carrier) Summary(local time.Duration) Summary {
	p, state := c.peer, c.peer.State()
	summary := Summary{
		Room: state.ID, Tick: uint32(state.Tick), RoomTime: p.RoomTime(local),
		Match: state.Match.Number, Playing: !state.Match.Over, Paused: state.Match.Paused, Digest: state.Game.Digest,
		RealTime: !state.Match.Over && isRealTime(state), Game: state.Game.Name, HasObjects: state.HasObjects(),
		Leading: p.Leading(), Steady: p.Steady(), CutOff: c.isCutOff(),
		Members: state.Present(), Voters: len(state.Voters), Seated: state.Seated(),
	}
	if m := state.Member(state.Coordinator); m != nil {
		summary.Coordinator = m.Key
	}
	return summary
}

// Horizon returns the tick that a screen would show. It is cheap enough to ask after every packet.
func (c *Carrier) Horizon() uint32 {
	if c.World != nil && c.World.Horizon() != 0 {
		return c.World.Horizon()
	}
	return uint32(c.peer.Horizon())
}

// A Situation is what a program that plays a seat needs to know after a tick.
type Situation struct {
	// Game is nil while there is no match to look at, or no seat in it.
	Game        *games.Type
	Setup       games.Setup
	Seat, Seats int
	// Match is 0 once it is over. Ticks is how many steps it has taken.
	Match, Ticks int
	// UnreadyFor counts the ticks since the last match, if the next waits for this seat.
	UnreadyFor int
	// Delay bounds the time that the network adds to an answer.
	Delay time.Duration
	// Observation is nil while there is nothing to act on.
	Observation []games.Packet
	// Percept is the same as arrays, if they were asked for.
	Percept *games.Percept
}

// Situation returns the seat's. spaces, unless nil, asks for a Percept.
func (s *Seat) Situation(spaces *games.Spaces) (now Situation) {
	p, x := s.carrier.peer, s.session()
	state := p.State()
	match := &state.Match
	game, err := state.Type()
	if err != nil || x == nil || x.Seat < 0 {
		return now
	}
	if match.Over && !x.Ready && p.Unconfirmed() == 0 {
		now.UnreadyFor = int(state.Tick - match.EndedAt)
	}
	if state.Timeline() == nil {
		return now
	}
	now.Game, now.Setup, now.Seat, now.Seats = game, match.Setup, x.Seat, state.Seats
	now.Ticks, now.Delay = match.Ticks, 2*p.Lead()+2*wire.TickPeriod
	if !match.Over {
		now.Match = match.Number
	}
	shown := state.Timeline().Confirmed()
	if game.RealTime {
		shown, _ = p.Predicted()
	} else if p.MoveUnconfirmed() {
		return now // Its last answer has yet to take effect.
	}
	if observer, ok := shown.(games.Observer); ok && !match.Paused && match.Ticks > 0 {
		now.Observation = observer.Observe(x.Seat)
		if perceiver, ok := shown.(games.Perceiver); ok && spaces != nil {
			now.Percept = spaces.NewPercept()
			perceiver.Perceive(x.Seat, now.Percept)
		}
	}
	return now
}
