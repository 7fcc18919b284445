package peer

import (
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// MaxPrediction is how many ticks a screen may run past the confirmed state.
const MaxPrediction = 25

// prediction is done only when someone looks, so a peer with no screen and no
// bot never pays for it.
type prediction struct {
	predicted bool                   // the timeline's predicted ticks still hold
	next      map[wire.Member]uint32 // for members with inputs in them, the first that they lack
	moves     []games.Input

	bots       map[room.SessionID]*bot
	botHorizon wire.Tick
}

// Predicted returns the game as this peer's screen should show it: the
// confirmed state, then the frames that have arrived, then its own pending
// inputs, up to the tick in which an input made now takes effect. It returns
// nil if there has been no match. The game is for reading, until the next call.
func (p *Peer) Predicted() (games.Game, wire.Tick) {
	if p.state == nil || p.state.Timeline() == nil {
		return nil, 0
	}
	return p.predictTo(max(p.node.Horizon(), p.lastFrame()+1))
}

func (p *Peer) lastFrame() wire.Tick {
	for t := p.state.Tick + MaxPrediction; t > p.state.Tick; t-- {
		if p.node.Speculative(t) != nil {
			return t
		}
	}
	return p.state.Tick
}

func (p *Peer) predictTo(target wire.Tick) (games.Game, wire.Tick) {
	timeline, base := p.state.Timeline(), p.state.Tick
	if !p.state.Match.Running() || p.suspended {
		return timeline.Confirmed(), base
	}
	target = min(target, base+MaxPrediction)
	if !p.predicted || timeline.Ahead() == 0 || base+wire.Tick(timeline.Ahead()) > target {
		timeline.Confirmed()
		p.predicted = true
		clear(p.next)
	}
	last := p.lastFrame()
	for t := base + wire.Tick(timeline.Ahead()) + 1; t <= target; t++ {
		p.moves = p.moves[:0]
		if f := p.node.Speculative(t); f != nil {
			for _, in := range f.Inputs {
				p.addMove(in)
			}
		} else if t > last {
			for _, in := range p.node.Pending() {
				if in.Tick <= t {
					p.addMove(wire.Input{Member: p.self, Seq: in.Seq, Lag: in.Lag, Data: in.Data})
				}
			}
		}
		timeline.Predict(p.moves)
	}
	return timeline.Predicted(), target
}

// addMove takes each input once: a backup's frame may repeat what the
// coordinator put in an earlier one.
func (p *Peer) addMove(in wire.Input) {
	if in.Seq < max(p.next[in.Member], p.node.NextInput(in.Member)) {
		return
	}
	if p.next == nil {
		p.next = map[wire.Member]uint32{}
	}
	p.next[in.Member] = in.Seq + 1
	if move, ok := p.state.Move(in); ok {
		p.moves = append(p.moves, move)
	}
}

type bot struct {
	games.Bot
	match, seat int
	busy        bool
}

// A Thought is a bot's work, for the driver to do off the tick.
type Thought struct {
	session     room.SessionID
	bot         *bot
	observation []games.Packet
	answer      []games.Packet
}

// Think runs the bot. It touches nothing of the peer's.
func (t *Thought) Think() { t.answer = t.bot.Act(t.observation) }

// Thoughts returns work for the bots that this peer plays, at most once a
// tick. Give each back to Act when it is done.
func (p *Peer) Thoughts() []Thought {
	if p.state == nil || p.done || p.suspended || !p.state.Match.Running() || p.node.Horizon() == p.botHorizon {
		return nil
	}
	p.botHorizon = p.node.Horizon()
	gameType, err := p.state.Type()
	if err != nil || gameType.NewBot == nil || p.botHorizon > p.state.Tick+MaxPrediction {
		return nil
	}
	var thoughts []Thought
	for _, x := range p.state.Sessions {
		if !x.Bot || x.Seat < 0 || !p.state.Carries(p.self, x) {
			continue
		}
		b := p.botFor(x, gameType)
		if b.busy {
			continue
		}
		// A real-time bot sees the state that its answer will act on.
		target := p.state.Tick
		if gameType.RealTime {
			target = p.botHorizon - 1
		}
		game, _ := p.predictTo(target)
		if observer, ok := game.(games.Observer); ok {
			b.busy = true
			thoughts = append(thoughts, Thought{session: x.ID, bot: b, observation: observer.Observe(x.Seat)})
		}
	}
	return thoughts
}

func (p *Peer) botFor(x *room.Session, gameType *games.Type) *bot {
	match := &p.state.Match
	if b := p.bots[x.ID]; b != nil && b.match == match.Number && b.seat == x.Seat {
		return b
	}
	if p.bots == nil {
		p.bots = map[room.SessionID]*bot{}
	}
	for id, b := range p.bots {
		if b.match != match.Number || p.state.Session(id) == nil {
			delete(p.bots, id)
		}
	}
	p.bots[x.ID] = &bot{Bot: gameType.NewBot(x.Seat, match.Setup.Seed+uint64(x.ID)), match: match.Number, seat: x.Seat}
	return p.bots[x.ID]
}

// Act submits what a Thought came to, unless its match is over.
func (p *Peer) Act(local time.Duration, t Thought) {
	t.bot.busy = false
	if t.bot.match != p.state.Match.Number || p.state.Match.Over {
		return
	}
	for _, packet := range t.answer {
		if packet.Op < games.FirstOpcode || p.Send(local, t.session, packet) != nil {
			return // It will see that nothing happened, and try again.
		}
	}
}
