// Package runner plays a match on one machine, with no network and no waiting,
// under the rules that a room applies. The arena and env both stand on it.
package runner

import (
	"fmt"
	"io"
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/dealer"
	"github.com/understudy/understudy/internal/core/rollback"
	"github.com/understudy/understudy/internal/record/replay"
)

// A Match is a game under way. Its methods panic if the game does: see Contain.
type Match struct {
	Type  *games.Type
	Setup games.Setup
	// Tick counts the ticks played.
	Tick int
	// Course sums up every state of a match that is being recorded.
	Course uint64
	// Output has the result, and the messages until its owner clears them.
	games.Output

	game     games.Game
	timeline *rollback.Timeline
	waiting  []games.Input
	recorder *replay.Recorder
}

// Start makes a match that programs can play.
func Start(t *games.Type, setup games.Setup) (*Match, error) {
	if seats := len(setup.Players); seats < t.MinSeats || seats > t.MaxSeats {
		return nil, fmt.Errorf("%s cannot have %d seats", t.Name, seats)
	}
	own := setup
	own.Players = slices.Clone(setup.Players)
	game, err := dealer.Plain(t, 1).New(own)
	if err != nil {
		return nil, err
	}
	if _, ok := dealer.RulesOf(game).(games.Observer); !ok {
		return nil, fmt.Errorf("programs cannot play %s: it has no Observe", t.Name)
	}
	if _, ok := dealer.RulesOf(game).(games.Perceiver); !ok && t.Spaces != nil {
		return nil, fmt.Errorf("programs cannot play %s: it has Spaces and no Perceive", t.Name)
	}
	return &Match{Type: t, Setup: setup, game: game, timeline: rollback.New(game, rollback.RateOf(t), 0)}, nil
}

// Contain, when deferred, turns a game's panic or a module's trap into an error.
func Contain(err *error) {
	if fault := recover(); fault != nil {
		*err = fmt.Errorf("the game failed: %v", fault)
	}
}

// Game returns the game, to view, save or load.
func (m *Match) Game() games.Game { return m.game }

// Resume says that the game has been loaded as it was after some ticks.
func (m *Match) Resume(tick int) {
	m.Tick, m.timeline = tick, rollback.New(m.game, m.timeline.Rate(), tick)
}

// Close frees a module's memory at once.
func (m *Match) Close() {
	if closer, ok := m.game.(io.Closer); ok {
		_ = closer.Close()
	}
}

// Over reports whether the game has given its result.
func (m *Match) Over() bool { return m.Result != nil }

// Send queues a seat's inputs for the next step. As in a room, a player can send
// neither the room's own opcodes nor too much data.
func (m *Match) Send(seat int, packets ...games.Packet) {
	for _, p := range packets {
		if p.Op >= games.FirstOpcode && len(p.Data) <= games.MaxInputBytes {
			m.waiting = append(m.waiting, games.Input{Packet: p, Seat: seat})
		}
	}
}

// Leave tells the game, at the next step, that a seat's player is gone for good.
func (m *Match) Leave(seat int) {
	m.waiting = append(m.waiting, games.Input{Packet: games.Packet{Op: games.OpLeft}, Seat: seat})
}

// Step advances one tick, unless the match is over.
func (m *Match) Step() {
	if m.Over() {
		return
	}
	m.timeline.Confirm(m.waiting, &m.Output)
	if err := m.timeline.Err(); err != nil {
		panic(err) // Contain makes it the game's failure.
	}
	if m.recorder != nil {
		hash, mixer := m.timeline.Hash(), games.Rand(m.Course)
		m.recorder.Step(m.waiting, hash)
		m.Course = mixer.Uint64() + hash
	}
	if err := m.timeline.Err(); err != nil {
		panic(err)
	}
	m.Tick, m.waiting = m.Tick+1, m.waiting[:0]
}

// Observe returns what a seat knows, as packets.
func (m *Match) Observe(seat int) []games.Packet { return m.game.(games.Observer).Observe(seat) }

// Perceive fills in what a seat knows, in a game that has Spaces.
func (m *Match) Perceive(seat int, p *games.Percept) {
	clear(p.Array)
	clear(p.Mask)
	p.Return, p.Done = 0, false
	m.game.(games.Perceiver).Perceive(seat, p)
}

// Record starts a replay, before the first step. It fills in the header's game and setup.
func (m *Match) Record(h replay.Header) {
	h.Game, h.Rules, h.Rate = m.Type.Name, m.Type.Rules, m.timeline.Rate()
	h.Players, h.Options, h.Seed, h.Earlier = m.Setup.Players, m.Setup.Options, m.Setup.Seed, m.Setup.Match
	h.PlainDealer, m.Course = m.Type.HasSecrets, m.timeline.Hash()
	m.recorder = replay.NewRecorder(h, nil, m.Course)
}

// Replay ends the recording with how the match ended, in words, and returns its file.
func (m *Match) Replay(outcome string) []byte {
	end := replay.End{Outcome: outcome}
	if m.Over() {
		end.Places, end.Scores = m.Result.Places, m.Result.Scores
	}
	m.recorder.Finish(end)
	return m.recorder.Take()
}

// Compare is 1 if seat a finished ahead of seat b, -1 if behind, and 0 if level.
// A seat with no place took no part, and is behind all that did.
func Compare(places []int, a, b int) int {
	placed := func(seat int) bool { return seat < len(places) && places[seat] > 0 }
	switch {
	case placed(a) && (!placed(b) || places[a] < places[b]):
		return 1
	case placed(b) && (!placed(a) || places[b] < places[a]):
		return -1
	}
	return 0
}
