package arena

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/ai/contestant"
	"github.com/understudy/understudy/internal/ai/gomocup"
	"github.com/understudy/understudy/internal/ai/runner"
	"github.com/understudy/understudy/internal/ai/subprocess"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/record/replay"
)

const maxReasonBytes = 300

// A Board is a game that others may watch. Whoever calls the game holds the lock.
type Board struct {
	mu sync.Mutex
	*runner.Match
}

// View returns what a watcher sees.
func (b *Board) View() games.View {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.Game().View(games.Watcher)
}

func (b *Board) step() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.Messages = b.Messages[:0]
	b.Step()
}

func (b *Board) observe(seat int, percept *games.Percept) []games.Packet {
	b.mu.Lock()
	defer b.mu.Unlock()
	if percept != nil {
		b.Perceive(seat, percept)
	}
	return b.Observe(seat)
}

// match plays one fixture, as fast as its players answer.
type match struct {
	*Tournament
	fixture
	board  Board
	chairs []chair
	scribe *gomocup.Scribe
}

// A chair is one seat's program.
type chair struct {
	spec    contestant.Spec
	player  contestant.Player
	percept *games.Percept // nil unless it has a use for one
	left    time.Duration  // on its match clock
	fault   string         // why it has forfeited, or ""
}

// records are a game's files, by their extension.
type records map[string][]byte

func (m *match) play(ctx context.Context) (outcome Outcome, files records, err error) {
	defer runner.Contain(&err)
	setup := games.Setup{Options: m.Options, Seed: m.Seed + uint64(m.round)}
	for _, player := range m.players {
		m.chairs = append(m.chairs, chair{spec: m.Players[player]})
		setup.Players = append(setup.Players, m.Players[player].Name)
	}
	if m.board.Match, err = runner.Start(m.Type, setup); err != nil {
		return outcome, nil, err
	}
	m.board.Record(replay.Header{Digest: m.Digest, Room: "arena", Match: fmt.Sprint(m.number + 1), Date: time.Now()})
	m.scribe = gomocup.NewScribe(m.Type)
	m.show(m.number, &m.board)
	defer m.hide(m.number)
	for seat := 0; seat < len(m.chairs) && m.contested(); seat++ {
		var log io.WriteCloser
		if m.Log && m.chairs[seat].spec.Args != nil {
			if log, err = m.folder.openLog(m.number, seat); err != nil {
				return outcome, nil, err
			}
			defer log.Close()
		}
		if m.seat(ctx, seat, log) {
			defer func() { m.chairs[seat].player.Close(m.board.observe(seat, nil)) }()
		}
	}
	if m.contested() {
		m.run(ctx)
	}
	return m.conclude()
}

// seat starts a program, and reports whether it is running.
func (m *match) seat(ctx context.Context, seat int, log io.Writer) bool {
	c := &m.chairs[seat]
	if c.spec.Perceives(m.Type) {
		c.percept = m.Type.Spaces(m.Options, len(m.chairs)).NewPercept()
	}
	seating := contestant.Seating{Game: m.Game, Options: m.Options, Seat: seat, Seats: len(m.chairs), Seed: m.board.Setup.Seed}
	player, took, err := m.startPlayer(ctx, c.spec, seating, log)
	if err != nil {
		m.forfeit(seat, err.Error())
		return false
	}
	c.player, c.left = player, c.spec.Match-took
	return true
}

// forfeit takes a seat out, as if its player had left a room. The others play on.
func (m *match) forfeit(seat int, fault string) {
	m.chairs[seat].fault = tidy(fault)
	m.board.Leave(seat)
}

func tidy(reason string) string { return plain.Cut(plain.Text(reason), maxReasonBytes) }

// contested reports whether two or more have not forfeited.
func (m *match) contested() bool {
	playing := 0
	for i := range m.chairs {
		if m.chairs[i].fault == "" {
			playing++
		}
	}
	return playing >= 2
}

func (m *match) run(ctx context.Context) {
	for _, in := range gomocup.OpeningInputs(m.opening(m.round)) {
		m.scribe.Note(in.Packet, 0)
		m.board.Send(in.Seat, in.Packet)
	}
	for {
		m.board.step()
		if m.board.Over() || m.board.Tick >= m.MaxTicks || ctx.Err() != nil {
			return
		}
		for seat := range m.chairs {
			if reason, refused := contestant.Refused(m.Type, seat, m.board.Messages); refused && m.chairs[seat].fault == "" && m.contested() {
				m.forfeit(seat, "illegal move, "+reason)
			}
		}
		for seat := 0; seat < len(m.chairs) && m.contested(); seat++ {
			if err := m.ask(ctx, seat); err != nil {
				m.forfeit(seat, err.Error())
			}
		}
		if !m.contested() {
			return
		}
	}
}

// ask gets a seat's inputs and runs its clock, on the time that its own machine measured.
func (m *match) ask(ctx context.Context, seat int) error {
	c := &m.chairs[seat]
	if c.fault != "" {
		return nil
	}
	request := contestant.Request{Tick: m.board.Tick, Observation: m.board.observe(seat, c.percept), Percept: c.percept, Turn: c.spec.Turn}
	if !contestant.ToMove(m.Type, request.Observation) {
		return nil
	}
	if c.spec.Match != 0 {
		request.Left = max(c.left, time.Millisecond)
		request.Turn = min(request.Turn, request.Left)
	}
	answer, err := c.player.Act(ctx, request)
	c.left -= answer.Took
	overTurn := answer.Took > request.Turn+c.spec.Tolerance
	overMatch := c.spec.Match != 0 && c.left < -c.spec.Tolerance
	mustMove := !m.Type.RealTime && m.Type.Signals != nil && m.Type.Signals.Turn != 0
	switch {
	case errors.Is(err, subprocess.ErrTimeout), err == nil && c.spec.Kind != contestant.BuiltIn && (overTurn || overMatch):
		return errors.New("out of time")
	case err != nil:
		return err
	case mustMove && len(answer.Inputs) == 0:
		return errors.New("made no move")
	}
	c.left += c.spec.Increment
	for _, input := range answer.Inputs {
		// No contestant coordinates.
		if !slices.ContainsFunc(m.Type.Inputs, func(op games.Op) bool { return op.Code == input.Op && op.CoordinatorOnly }) {
			m.scribe.Note(input, answer.Took)
			m.board.Send(seat, input)
		}
	}
	return nil
}

func (m *match) conclude() (Outcome, records, error) {
	faults := make([]string, len(m.chairs))
	for seat := range faults {
		faults[seat] = m.chairs[seat].fault
	}
	o := judge(m.fixture, m.board.Result, m.Type, faults)
	o.Moves, o.Course = m.board.Tick, courseOf(m.board.Course)
	files := records{replay.Extension: m.board.Replay(o.Verdict(m.board.Setup.Players))}
	if m.scribe == nil {
		return o, files, nil
	}
	observation, forfeit := m.board.observe(0, nil), ""
	if o.Forfeit {
		forfeit = o.Reason
	}
	record := m.scribe.Record(observation, m.board.Setup.Players, o.Places, forfeit)
	o.Moves, o.Course = len(gomocup.ReadPosition(observation).Moves), m.courseOfRecord(m.round, record)
	sgf, err := record.SGF()
	files[".psq"], files[".sgf"] = record.PSQ(), sgf
	return o, files, err
}
