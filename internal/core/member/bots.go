package member

import (
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/rollback"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// bots is the state of the built-in AIs that this member runs.
type bots struct {
	*Member
	bySession  map[room.SessionID]*bot
	botHorizon wire.Tick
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
	failure     error
}

// A fallibleBot can say why it has failed, where another would panic. Its match then ends, and its room goes on.
type fallibleBot interface {
	TryAct(observation []games.Packet) ([]games.Packet, error)
}

// Think runs the bot. It touches nothing of the member's.
func (t *Thought) Think() {
	if b, ok := t.bot.Bot.(fallibleBot); ok {
		t.answer, t.failure = b.TryAct(t.observation)
	} else {
		t.answer = t.bot.Act(t.observation)
	}
}

// Thoughts returns work for the bots that this member plays, at most once a
// tick. Give each back to Act when it is done.
func (p *Member) Thoughts() []Thought {
	if p.state == nil || p.done || p.suspended || !p.state.Match.Running() || p.Horizon() == p.bots.botHorizon {
		return nil
	}
	p.bots.botHorizon = p.Horizon()
	gameType, err := p.state.Type()
	if err != nil || gameType.NewBot == nil || p.bots.botHorizon > p.predictor.furthest() {
		return nil
	}
	var thoughts []Thought
	for _, x := range p.state.Sessions {
		if !x.Bot || x.Seat < 0 || !p.state.Carries(p.self, x) {
			continue
		}
		b := p.bots.botFor(x, gameType)
		if b.busy || !gameType.RealTime && p.bots.moveUnderWay(x.Seat) {
			continue
		}
		// A real-time bot sees the state that its answer will act on.
		target := p.state.Tick
		if gameType.RealTime {
			target = p.bots.botHorizon - 1
		}
		game, _ := p.predictor.predictTo(target, rollback.MaxSteps)
		if observer, ok := game.(games.Observer); ok {
			b.busy = true
			thoughts = append(thoughts, Thought{session: x.ID, bot: b, observation: observer.Observe(x.Seat)})
		}
	}
	return thoughts
}

// moveUnderWay reports whether a seat has a move that is not confirmed yet. It
// may be another member's, if that one played the seat until a takeover.
func (p *bots) moveUnderWay(seat int) bool {
	isSeats := func(in wire.Input) bool {
		move, counts := p.state.Move(in, in.Tick)
		return counts && move.Seat == seat
	}
	log := p.node.Status()
	for t := p.state.Tick + 1; t <= log.Newest; t++ {
		if f := p.node.Frame(t); f != nil && slices.ContainsFunc(f.Inputs, isSeats) {
			return true
		}
	}
	return slices.ContainsFunc(log.Pending, isSeats)
}

func (p *bots) botFor(x *room.Session, gameType *games.Type) *bot {
	match := &p.state.Match
	if b := p.bySession[x.ID]; b != nil && b.match == match.Number && b.seat == x.Seat {
		return b
	}
	if p.bySession == nil {
		p.bySession = map[room.SessionID]*bot{}
	}
	for id, b := range p.bySession {
		if b.match != match.Number || p.state.Session(id) == nil {
			delete(p.bySession, id)
		}
	}
	p.bySession[x.ID] = &bot{Bot: gameType.NewBot(x.Seat, match.Setup.Seed+uint64(x.ID)), match: match.Number, seat: x.Seat}
	return p.bySession[x.ID]
}

// Act submits what a Thought came to, unless its match is over.
func (p *Member) Act(local time.Duration, t Thought) {
	t.bot.busy = t.failure != nil // It is not asked again.
	if t.bot.match != p.state.Match.Number || p.state.Match.Over {
		return
	}
	if t.failure != nil {
		p.bots.giveUp(local, t)
	}
	for _, packet := range t.answer {
		if packet.Op < games.FirstOpcode || p.Send(local, t.session, packet) != nil {
			return // It will see that nothing happened, and try again.
		}
	}
}

// giveUp tells the room why a bot has failed, and ends the match if someone here may.
func (p *bots) giveUp(local time.Duration, t Thought) {
	var why games.Writer
	why.Text(plain.Cut(t.failure.Error(), room.MaxChatBytes))
	_ = p.Send(local, t.session, games.Packet{Op: room.OpChat, Data: why.Data}) // Its silence shows too.
	for _, x := range p.state.Sessions {
		if p.state.Carries(p.self, x) && p.state.EndProblem(x) == "" {
			_ = p.Send(local, x.ID, games.Packet{Op: room.OpEnd}) // The owner still can.
			return
		}
	}
}
