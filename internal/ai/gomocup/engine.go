package gomocup

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gomoku/rules"
	"github.com/understudy/understudy/internal/ai/subprocess"
	"github.com/understudy/understudy/internal/core/plain"
)

const crlf = "\r\n"

// Settings are what an engine is told before its first move.
type Settings struct {
	Size int
	Rule rules.Rule
	// Turn 0 is as fast as it can; Match 0 is no limit.
	Turn, Match time.Duration
	Info        map[string]string
}

// An Engine is a program that plays one game by the Gomocup protocol. We ask
// only what every engine must answer, and SWAP2BOARD when the game needs it.
type Engine struct {
	process *subprocess.Process
	known   []rules.Point // its board; nil until it has moved
	turn    time.Duration // as last told
}

// ErrNoSwap2 says that an engine does not do the Swap2 opening.
var ErrNoSwap2 = errors.New("it does not know SWAP2BOARD")

// StartEngine runs an engine and waits until it is ready.
func StartEngine(ctx context.Context, spec subprocess.Spec, s Settings, deadline time.Time) (*Engine, error) {
	spec.Chatter = func(line string) bool {
		word, _ := keyword(line)
		return word == "MESSAGE" || word == "DEBUG"
	}
	process, err := subprocess.Start(spec)
	if err != nil {
		return nil, err
	}
	e := &Engine{process: process, turn: s.Turn}
	process.Send(deadline, crlf, fmt.Sprint("START ", s.Size))
	for word := ""; word != "OK"; {
		if word, _, err = e.read(ctx, deadline); err != nil {
			e.Close()
			return nil, fmt.Errorf("at START: %w", err)
		}
	}
	lines := []string{
		info("timeout_turn", s.Turn.Milliseconds()), info("timeout_match", s.Match.Milliseconds()),
		info("max_memory", min(spec.MaxMemory, noLimit)), info("game_type", 2), info("rule", ruleCodes[s.Rule]),
	}
	for _, key := range slices.Sorted(maps.Keys(s.Info)) {
		lines = append(lines, info(key, s.Info[key]))
	}
	process.Send(deadline, crlf, lines...)
	return e, nil
}

func info(key string, value any) string { return fmt.Sprint("INFO ", key, " ", value) }

// read returns the next line and its first word. ERROR is an error.
func (e *Engine) read(ctx context.Context, deadline time.Time) (word, line string, err error) {
	if line, err = e.process.Read(ctx, deadline); err != nil {
		return "", "", err
	}
	if word, _ = keyword(line); word == "ERROR" {
		return word, "", fmt.Errorf("said %s", plain.Cut(plain.Text(line), 200))
	}
	return word, line, nil
}

// Move returns the inputs for the engine's turn. left is its match clock, or 0 for none.
func (e *Engine) Move(ctx context.Context, p Position, turn, left time.Duration, deadline time.Time) ([]games.Packet, error) {
	var lines []string
	if turn != e.turn {
		e.turn, lines = turn, append(lines, info("timeout_turn", turn.Milliseconds()))
	}
	if lines = append(lines, info("time_left", noLimit)); left != 0 {
		lines[len(lines)-1] = info("time_left", left.Milliseconds())
	}
	if p.Phase == phaseOpen && len(p.Moves) == 0 || p.Phase == phaseChoose || p.Phase == phaseChooseAgain {
		return e.swap2(ctx, p, lines, deadline)
	}
	e.process.Send(deadline, crlf, append(lines, e.request(p.Moves)...)...)
	for {
		word, line, err := e.read(ctx, deadline)
		if err != nil {
			return nil, err
		}
		if _, rest := keyword(line); word == "SUGGEST" && cutPoints(rest) != nil {
			e.process.Send(deadline, crlf, "PLAY "+pointText(cutPoints(rest)[0]))
		} else if points := cutPoints(line); points != nil {
			e.known = append(slices.Clone(p.Moves), points[0])
			return []games.Packet{Place(points[0])}, nil
		}
	}
}

// Follows reports whether a position can be told to the engine without restarting it.
func (e *Engine) Follows(moves []rules.Point) bool {
	return e.known == nil || len(moves) == len(e.known)+1 && slices.Equal(moves[:len(e.known)], e.known)
}

func (e *Engine) request(moves []rules.Point) []string {
	switch {
	case len(moves) == 0:
		return []string{"BEGIN"}
	case e.known != nil:
		return []string{"TURN " + pointText(moves[len(moves)-1])}
	}
	lines := []string{"BOARD"}
	for i, p := range moves {
		// 1 is the receiver's own stone, and the receiver is to move.
		lines = append(lines, fmt.Sprintf("%s,%d", pointText(p), 1+(len(moves)-i)%2))
	}
	return append(lines, "DONE")
}

func (e *Engine) swap2(ctx context.Context, p Position, lines []string, deadline time.Time) ([]games.Packet, error) {
	lines = append(lines, "SWAP2BOARD")
	for _, stone := range p.Moves {
		lines = append(lines, pointText(stone))
	}
	e.process.Send(deadline, crlf, append(lines, "DONE")...)
	for {
		word, line, err := e.read(ctx, deadline)
		var packets []games.Packet
		for _, point := range cutPoints(line) {
			packets = append(packets, Place(point))
		}
		switch {
		case word == "UNKNOWN" || word == "ERROR" || errors.Is(err, subprocess.ErrTimeout):
			return nil, ErrNoSwap2
		case err != nil:
			return nil, err
		case word == "SWAP" && p.Phase != phaseOpen:
			return []games.Packet{{Op: opSwap}}, nil
		case len(packets) == 2 && p.Phase == phaseChoose:
			return append([]games.Packet{{Op: opOffer}}, packets...), nil
		case len(packets) == 3 && p.Phase == phaseOpen, len(packets) == 1 && p.Phase != phaseOpen:
			return packets, nil
		case len(packets) > 0:
			return nil, fmt.Errorf("answered a Swap2 position of %d stones with %d", len(p.Moves), len(packets))
		}
	}
}

// WithoutSwap2 stands in for an engine that lacks it. It returns a quiet
// opening, or else the position in which the engine should simply play White.
func WithoutSwap2(p Position) ([]games.Packet, Position) {
	if p.Phase != phaseOpen {
		p.Phase = phasePlay
		return nil, p
	}
	var packets []games.Packet
	for _, stone := range quietOpening(p.Size) {
		packets = append(packets, Place(stone))
	}
	return packets, p
}

// quietOpening keeps Black's two stones apart, so that neither side is much ahead.
func quietOpening(size int) []rules.Point {
	return []rules.Point{{X: size / 2, Y: size / 2}, {X: size/2 + 1, Y: size / 2}, {X: size / 5, Y: size - 1 - size/10}}
}

// Close ends the engine.
func (e *Engine) Close() {
	e.process.Send(time.Now().Add(100*time.Millisecond), crlf, "END")
	e.process.Close()
}
