package arena

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gomoku/rules"
	"github.com/understudy/understudy/internal/ai/contestant"
	"github.com/understudy/understudy/internal/ai/gomocup"
	"github.com/understudy/understudy/internal/ai/subprocess"
	"github.com/understudy/understudy/internal/core/plain"
)

// A Board is a game under way, for watching.
type Board struct {
	mu   sync.Mutex
	game games.Game
	tick int
}

// View returns what a watcher sees, and its tick.
func (b *Board) View() (games.View, int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.game.View(games.Watcher), b.tick
}

// match plays one fixture, as fast as its players answer.
type match struct {
	*Tournament
	fixture
	board   Board
	out     games.Output
	players [2]contestant.Player
	left    [2]time.Duration
	moves   []gomocup.Move
}

// A fault loses the game for a seat.
type fault struct {
	seat int
	error
}

func (m *match) spec(seat int) contestant.Spec { return m.Players[m.seats[seat]] }

func (m *match) play(ctx context.Context) (outcome Outcome, err error) {
	defer func() {
		if problem := recover(); problem != nil {
			err = fmt.Errorf("the game failed: %v", problem)
		}
	}()
	setup := games.Setup{Players: []string{m.spec(0).Name, m.spec(1).Name}, Options: m.Options, Seed: m.Seed + uint64(m.round)}
	if m.board.game, err = m.Type.New(setup); err != nil {
		return outcome, err
	}
	if _, ok := m.board.game.(games.Observer); !ok {
		return outcome, fmt.Errorf("programs cannot play %s: it has no Observe", m.Game)
	}
	defer m.show()()
	for seat := range m.players {
		var log io.WriteCloser
		if m.Log && m.spec(seat).Args != nil {
			if log, err = m.folder.openLog(m.number, seat); err != nil {
				return outcome, err
			}
			defer log.Close()
		}
		seating := contestant.Seating{Game: m.Game, Options: m.Options, Seat: seat, Seats: 2, Seed: setup.Seed}
		var took time.Duration
		if m.players[seat], took, err = m.startPlayer(ctx, m.spec(seat), seating, log); err != nil {
			return m.judge(fault{seat, err}), nil
		}
		defer func() { m.players[seat].Close(m.observe(seat)) }()
		m.left[seat] = m.spec(seat).Match - took
	}
	return m.judge(m.run(ctx)), nil
}

// show lists the board for watchers until the function that it returns is called.
func (m *match) show() func() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.boards[m.number] = &m.board
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.boards, m.number)
	}
}

func (m *match) step(inputs []games.Input) {
	m.board.mu.Lock()
	defer m.board.mu.Unlock()
	m.out.Messages = m.out.Messages[:0]
	m.board.game.Step(inputs, &m.out)
	m.board.tick++
}

func (m *match) observe(seat int) []games.Packet {
	m.board.mu.Lock()
	defer m.board.mu.Unlock()
	return m.board.game.(games.Observer).Observe(seat)
}

func (m *match) run(ctx context.Context) error {
	var inputs []games.Input
	if len(m.Openings) > 0 {
		for i, stone := range m.Openings[m.round%len(m.Openings)] {
			inputs, m.moves = append(inputs, games.Input{Packet: gomocup.Place(stone), Seat: i % 2}), append(m.moves, gomocup.Move{Point: stone})
		}
	}
	for m.step(inputs); m.out.Result == nil && m.board.tick < m.MaxTicks && ctx.Err() == nil; m.step(inputs) {
		inputs = inputs[:0]
		for seat := range m.players {
			packets, err := m.ask(ctx, seat)
			if err != nil {
				return fault{seat, err}
			}
			for _, p := range packets {
				inputs = append(inputs, games.Input{Packet: p, Seat: seat})
			}
		}
	}
	return nil
}

// ask runs a seat's clock, on the time that its own machine measured.
func (m *match) ask(ctx context.Context, seat int) ([]games.Packet, error) {
	spec := m.spec(seat)
	request := contestant.Request{Tick: m.board.tick, Observation: m.observe(seat), Turn: spec.Turn}
	if !contestant.ToMove(m.Type, request.Observation) {
		return nil, nil
	}
	if spec.Match != 0 {
		request.Left = max(m.left[seat], time.Millisecond)
		request.Turn = min(request.Turn, request.Left)
	}
	answer, err := m.players[seat].Act(ctx, request)
	m.left[seat] -= answer.Took
	late := spec.Kind != contestant.BuiltIn && (answer.Took > request.Turn+spec.Tolerance || spec.Match != 0 && m.left[seat] < -spec.Tolerance)
	switch {
	case errors.Is(err, subprocess.ErrTimeout), err == nil && late:
		return nil, errors.New("out of time")
	case err == nil && len(answer.Inputs) == 0 && m.Game == "gomoku":
		return nil, errors.New("made no move")
	}
	m.left[seat] += spec.Increment
	for _, input := range answer.Inputs {
		if stone, ok := gomocup.Placed(input); ok && m.Game == "gomoku" {
			m.moves = append(m.moves, gomocup.Move{Point: stone, Millis: int(answer.Took.Milliseconds())})
		}
	}
	return answer.Inputs, err
}

func (m *match) judge(err error) Outcome {
	o := Outcome{Number: m.number, First: m.seats[0], Second: m.seats[1], Winner: noWinner, Reason: "tick limit", Moves: m.board.tick}
	if m.Game == "gomoku" {
		o.Moves = len(m.position().Moves)
	}
	if f := (fault{}); errors.As(err, &f) {
		o.Winner, o.Reason, o.Forfeit = winners[1-f.seat], f.Error(), true
	} else if result := m.out.Result; result != nil {
		o.Reason = result.Reason
		o.Forfeit = strings.HasPrefix(result.Reason, "illegal move")
		if places := result.Places; len(places) >= 2 && places[0] != places[1] {
			o.Winner = winners[1]
			if places[1] == 0 || places[0] != 0 && places[0] < places[1] {
				o.Winner = winners[0]
			}
		}
	}
	o.Reason = plain.Cut(plain.Text(o.Reason), 300)
	return o
}

func (m *match) position() gomocup.Position { return gomocup.ReadPosition(m.observe(0)) }

// record returns a gomoku game with its moves as played, and a last foul; or nil.
func (m *match) record(o Outcome) *gomocup.Record {
	if m.Game != "gomoku" {
		return nil
	}
	position, black := m.position(), 0
	if !position.Black {
		black = 1
	}
	r := &gomocup.Record{Size: position.Size, Rule: position.Rule, Black: m.spec(black).Name, White: m.spec(1 - black).Name, Drawn: o.Winner == noWinner}
	// A bot may have sent stones out of turn, which the game ignored.
	rest := m.moves
	for _, stone := range position.Moves {
		i := slices.IndexFunc(rest, func(move gomocup.Move) bool { return move.Point == stone })
		r.Moves, rest = append(r.Moves, rest[i]), rest[i+1:]
	}
	if o.Forfeit {
		r.Forfeit, r.Moves = o.Reason, append(r.Moves, rest[:min(len(rest), 1)]...)
	}
	if o.Winner == winners[black] {
		r.Winner = rules.Black
	} else if !r.Drawn {
		r.Winner = rules.White
	}
	return r
}
