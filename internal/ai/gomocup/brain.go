package gomocup

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/understudy/understudy/games/gomoku/rules"
	"github.com/understudy/understudy/internal/ai/subprocess"
)

const (
	// The search is bounded by positions. positionsPerMilli is cautious for a slow machine.
	positionsPerMilli = 20
	leastPositions    = 100
	mostPositions     = 4000
)

// brain is the engine's side of the protocol.
type brain struct {
	seed       uint64
	size       int
	ruleCode   int
	turn, left int // milliseconds
	stones     []stone
	// listing is BOARD or SWAP2BOARD while their stones are being read.
	listing string
	fault   error // in that list
}

type stone struct {
	rules.Point
	own bool
}

// Brain plays the built-in gomoku bot as a Gomocup engine, until END or the end of in.
func Brain(in io.Reader, out io.Writer, seed uint64) (err error) {
	b := &brain{seed: seed, turn: noLimit, left: noLimit}
	subprocess.EachLine(in, func(line string, _ int) bool {
		if word, _ := keyword(line); line == "" || word == "END" {
			return line == ""
		}
		answer, refusal := b.handle(line)
		if refusal != nil {
			answer = "ERROR " + refusal.Error()
		}
		if answer != "" {
			_, err = io.WriteString(out, answer+"\n")
		}
		return err == nil
	})
	return err
}

func (b *brain) handle(line string) (string, error) {
	word, rest := keyword(line)
	if b.listing != "" {
		return b.list(word, line)
	}
	switch word {
	case "ABOUT":
		return `name="Understudy", version="1"`, nil
	case "INFO":
		b.note(keyword(rest))
		return "", nil
	case "START":
		return b.start(number(rest))
	case "RECTSTART":
		if sides := cutPoints(rest); sides != nil && sides[0].X == sides[0].Y {
			return b.start(sides[0].X)
		}
		return "", errors.New("rectangular boards are not supported")
	case "RESTART":
		return b.start(b.size)
	case "BOARD", "SWAP2BOARD":
		b.listing, b.stones, b.fault = word, nil, nil
		return "", nil
	case "BEGIN":
		return b.move()
	case "TURN":
		if err := b.add(rest, false); err != nil {
			return "", err
		}
		return b.move()
	case "PLAY":
		return rest, b.add(rest, true)
	case "TAKEBACK":
		return b.takeBack(rest)
	}
	return "UNKNOWN command", nil
}

func (b *brain) note(key, value string) {
	n, err := strconv.ParseInt(value, 10, 64)
	if err != nil {
		return
	}
	switch n := int(min(max(n, 0), noLimit)); key {
	case "RULE":
		b.ruleCode = n
	case "TIMEOUT_TURN":
		b.turn = n
	case "TIME_LEFT":
		b.left = n
	}
}

func (b *brain) start(size int) (string, error) {
	if size < minSize || size > maxSize {
		return "", fmt.Errorf("the board's side must be from %d to %d", minSize, maxSize)
	}
	b.size, b.stones = size, nil
	return "OK", nil
}

func (b *brain) add(text string, own bool) error {
	points := cutPoints(text)
	switch {
	case b.size == 0:
		return errors.New("START must come first")
	case points == nil || min(points[0].X, points[0].Y) < 0 || max(points[0].X, points[0].Y) >= b.size:
		return fmt.Errorf("%.20q is not a point of the board", text)
	case b.index(points[0]) >= 0:
		return rules.ErrTaken
	}
	b.stones = append(b.stones, stone{points[0], own})
	return nil
}

func (b *brain) index(p rules.Point) int {
	return slices.IndexFunc(b.stones, func(s stone) bool { return s.Point == p })
}

func (b *brain) takeBack(text string) (string, error) {
	if points := cutPoints(text); points != nil && b.index(points[0]) >= 0 {
		i := b.index(points[0])
		b.stones = slices.Delete(b.stones, i, i+1)
		return "OK", nil
	}
	return "", errors.New("there is no stone there")
}

var errContinuous = errors.New("continuous games are not supported")

func (b *brain) list(word, line string) (string, error) {
	if word != "DONE" {
		fields := strings.Split(line+",,", ",")
		field := strings.TrimSpace(fields[2])
		if err := b.add(line, field == "1"); field == "3" {
			b.fault = errContinuous
		} else if b.fault == nil {
			b.fault = err
		}
		return "", nil
	}
	swap2 := b.listing == "SWAP2BOARD"
	if b.listing = ""; b.fault != nil {
		return "", b.fault
	}
	if swap2 {
		return b.swap2()
	}
	return b.move()
}

func (b *brain) rule() (rules.Rule, error) {
	const exact, continuous, renju = 1, 2, 4
	code := b.ruleCode
	if code&continuous != 0 {
		return 0, errContinuous
	}
	if code&renju != 0 {
		code &^= exact
	}
	if i := slices.Index(ruleCodes, code); i >= 0 {
		return rules.Rule(i), nil
	}
	return 0, fmt.Errorf("rule %d is not supported", b.ruleCode)
}

func (b *brain) think() (move rules.Point, score int, err error) {
	rule, err := b.rule()
	if err != nil {
		return move, 0, err
	}
	if b.size == 0 {
		return move, 0, errors.New("START must come first")
	}
	board := b.board(rule)
	millis := min(b.turn, b.left/20, mostPositions)
	move, score, ok := board.Best(b.seed+uint64(len(b.stones)), min(max(millis*positionsPerMilli, leastPositions), mostPositions))
	if !ok {
		return move, 0, errors.New("no move is legal")
	}
	return move, score, nil
}

// board has us to move, as White if the opponent has more stones.
func (b *brain) board(rule rules.Rule) *rules.Board {
	board, own, theirs := rules.NewBoard(b.size, rule), rules.Black, rules.White
	if others := slices.DeleteFunc(slices.Clone(b.stones), func(s stone) bool { return s.own }); 2*len(others) > len(b.stones) {
		own, theirs = theirs, own
		_ = board.Play(others[0].Point) // Any first stone is legal.
	}
	for _, s := range b.stones {
		if s.own {
			board.Put(s.Point, own)
		} else {
			board.Put(s.Point, theirs)
		}
	}
	return board
}

func (b *brain) move() (string, error) {
	move, _, err := b.think()
	if err == nil {
		b.stones = append(b.stones, stone{move, true})
	}
	return pointText(move), err
}

func (b *brain) swap2() (string, error) {
	for i := range b.stones {
		b.stones[i].own = i%2 == 1 // White is to move.
	}
	move, score, err := b.think()
	switch {
	case err != nil:
		return "", err
	case len(b.stones) == 0:
		var points []string
		for _, p := range quietOpening(b.size) {
			points = append(points, pointText(p))
		}
		return strings.Join(points, " "), nil
	case len(b.stones) != 3 && len(b.stones) != 5:
		return "", errors.New("a Swap2 position has 0, 3 or 5 stones")
	case score < 0:
		return "SWAP", nil
	}
	return pointText(move), nil
}
