package env

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/ai/contestant"
	"github.com/understudy/understudy/internal/ai/runner"
)

// maxBotTurns bounds the ticks for which a caller waits on bots, in a game of turns.
const maxBotTurns = 16

// An episode is one match. The caller has its first seats, and bots the rest.
type episode struct {
	*runner.Match
	seats   []standing
	bots    []games.Bot
	retries bool
}

// standing is how one of the caller's seats was when last looked at.
type standing struct {
	total, reward int
	// truncated is set with terminated, if only a clock ended the episode.
	terminated, truncated, mayAct bool
}

func (c *Config) newEpisode(seed uint64, match int) (*episode, error) {
	setup := games.Setup{Players: make([]string, c.Players), Options: c.Options, Seed: seed, Match: match}
	for seat := range setup.Players {
		setup.Players[seat] = "player " + strconv.Itoa(seat+1)
	}
	m, err := runner.Start(c.Type, setup)
	if err != nil {
		return nil, err
	}
	e := &episode{Match: m, seats: make([]standing, c.callers()), bots: make([]games.Bot, c.Bots), retries: c.Retries}
	e.renewBots()
	return e, nil
}

// renewBots gives the bots minds that depend on nothing but the seed and the tick.
func (e *episode) renewBots() {
	for i := range e.bots {
		e.bots[i] = e.Type.NewBot(len(e.seats)+i, e.Setup.Seed+uint64(e.Tick)<<32)
	}
}

// advance takes a step of that many ticks, or of one.
func (e *episode) advance(ticks int) {
	e.Messages = e.Messages[:0]
	for range max(ticks, 1) {
		e.tick()
		e.punishIllegalMove()
	}
	e.awaitCaller()
}

// refusedMove starts the reason of a result that is ours, and not the game's.
const refusedMove = "illegal move in training, "

// punishIllegalMove ends a game of turns that has refused the move of a seat whose turn it was.
func (e *episode) punishIllegalMove() {
	if e.retries || e.Type.RealTime || e.Over() {
		return
	}
	for seat := range e.seats {
		if reason, refused := contestant.Refused(e.Type, seat, e.Messages); refused && e.seats[seat].mayAct {
			e.Result = &games.Result{Places: slices.Repeat([]int{1}, len(e.Setup.Players)), Reason: refusedMove + reason}
			e.Result.Places[seat] = 2
			return
		}
	}
}

// Perceive adds to the game's own account an end that it does not know of.
func (e *episode) Perceive(seat int, p *games.Percept) {
	e.Match.Perceive(seat, p)
	if e.Over() && strings.HasPrefix(e.Result.Reason, refusedMove) {
		p.Return += e.verdict(seat)
		clear(p.Mask)
	}
}

func (e *episode) outOfTime() bool {
	if !e.Over() {
		return false
	}
	timeUp := e.Type.Declared().TimeUp
	return timeUp != "" && strings.HasPrefix(e.Result.Reason, timeUp)
}

func (e *episode) tick() {
	if e.Over() {
		return
	}
	for i, bot := range e.bots {
		seat := len(e.seats) + i
		e.Send(seat, bot.Act(e.Observe(seat))...)
	}
	e.Step()
}

// deal plays a game of turns with secrets until someone is asked to move, since before that no seat has anything to see.
func (e *episode) deal() {
	if !e.Type.HasSecrets || e.Type.RealTime {
		return
	}
	for turns := 0; turns < maxBotTurns && !e.Over() && !e.anyToMove(len(e.Setup.Players)); turns++ {
		e.Step()
	}
}

// awaitCaller lets the bots move, in a game of turns, until the caller is asked.
func (e *episode) awaitCaller() {
	if e.Type.RealTime || len(e.seats) == 0 || len(e.bots) == 0 {
		return
	}
	for turns := 0; turns < maxBotTurns && !e.Over() && !e.anyToMove(len(e.seats)); turns++ {
		e.tick()
	}
}

// anyToMove reports whether one of the first so many seats is asked. The caller's come first.
func (e *episode) anyToMove(seats int) bool {
	for seat := range seats {
		if contestant.ToMove(e.Type, e.Observe(seat)) {
			return true
		}
	}
	return false
}

// settle brings every seat's standing up to date. scratch is nil for a game with no Spaces.
func (e *episode) settle(scratch *games.Percept) {
	for seat := range e.seats {
		if scratch != nil {
			e.look(seat, scratch)
		} else if e.Over() {
			e.seats[seat] = standing{reward: e.verdict(seat), terminated: true, truncated: e.outOfTime()}
		}
	}
}

// look fills in a seat's percept, and brings its standing up to date.
func (e *episode) look(seat int, p *games.Percept) {
	e.Perceive(seat, p)
	e.seats[seat] = standing{
		total: p.Return, reward: p.Return - e.seats[seat].total,
		terminated: p.Done || e.Over(), truncated: !p.Done && e.outOfTime(), mayAct: bytes.IndexByte(p.Mask, 1) >= 0,
	}
}

// verdict is the reward of a game that declares none: -1 if any seat did better, or else 1 if any did worse.
func (e *episode) verdict(seat int) (reward int) {
	for other := range e.Setup.Players {
		switch runner.Compare(e.Result.Places, seat, other) {
		case -1:
			return -1
		case 1:
			reward = 1
		}
	}
	return reward
}

// finished reports whether the caller has nothing left to learn from it.
func (e *episode) finished() bool {
	for _, seat := range e.seats {
		if !seat.terminated {
			return false
		}
	}
	return true
}
