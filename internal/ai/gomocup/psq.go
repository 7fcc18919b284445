package gomocup

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/understudy/understudy/games/gomoku/rules"
	"github.com/understudy/understudy/internal/core/plain"
)

var (
	headerPattern = regexp.MustCompile(`(?i)^piskvorky\s*(\d{1,9})\s*x\s*(\d{1,9})`)
	movePattern   = regexp.MustCompile(`^(-?\d{1,9})\s*,\s*(-?\d{1,9})(?:\s*,\s*(-?\d{1,18})?)?$`)
	// A trailer may hold any text, but not what was plainly meant as a move.
	nearMove    = regexp.MustCompile(`^-?\d+\s*[,;\t]|^-?\d+(\s+\d+){0,2}$|,\s*\d+\s*,\s*\d+$`)
	trailerCode = regexp.MustCompile(`^(0|15|-1|-2|[012]\s*,\s*\pL[^,]*)$`)
)

// ParsePSQ reads a Piskvork record, whose points count from origin, and judges
// it under a rule, since the file names none.
func ParsePSQ(text string, rule rules.Rule, origin int) (*Record, error) {
	r := &Record{Rule: rule}
	var lines []int // of each move
	var names []string
	trailerAt := 0
	for number, line := range textLines(text) {
		var err error
		switch move := movePattern.FindStringSubmatch(line); {
		case r.Size == 0:
			r.Size, err = parseHeader(line)
		case move != nil && trailerAt != 0:
			number, err = trailerAt, errors.New("this is not a move, and moves follow it")
		case move != nil:
			err, lines = r.addMove(move, origin), append(lines, number)
		case trailerCode.MatchString(line):
			trailerAt = cmp.Or(trailerAt, number)
		case nearMove.MatchString(line) && trailerAt == 0:
			err = fmt.Errorf("%.40q is not a move; write X,Y,milliseconds", line)
		default:
			trailerAt, names = cmp.Or(trailerAt, number), append(names, line)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
	if r.Size == 0 {
		_, err := parseHeader("")
		return nil, fmt.Errorf("line 1: %w", err)
	}
	if len(names) == 2 {
		r.Black, r.White = names[0], names[1]
	}
	if i, err := r.judge(); err != nil {
		return nil, fmt.Errorf("line %d: %w, and moves follow it", lines[i], err)
	}
	return r, nil
}

func parseHeader(line string) (int, error) {
	match := headerPattern.FindStringSubmatch(line)
	switch {
	case match == nil:
		return 0, errors.New(`a .psq record starts like "Piskvorky 15x15, 11:11, 0"`)
	case number(match[1]) != number(match[2]):
		return 0, fmt.Errorf("the board is %sx%s, and rectangular boards are not supported", match[1], match[2])
	case number(match[1]) < minSize || number(match[1]) > maxSize:
		return 0, fmt.Errorf("a board cannot have a side of %s; the limits are %d and %d", match[1], minSize, maxSize)
	}
	return number(match[1]), nil
}

func (r *Record) addMove(match []string, origin int) error {
	p := rules.Point{X: number(match[1]) - origin, Y: number(match[2]) - origin}
	switch {
	case min(p.X, p.Y) == -1 && origin == 1:
		return fmt.Errorf("%s,%s is off the board, where points count from 1; if this file counts from 0, add --set origin=0", match[1], match[2])
	case !r.contains(p):
		return fmt.Errorf("%s,%s is off the %dx%[3]d board", match[1], match[2], r.Size)
	case len(r.Moves) > r.Size*r.Size:
		return errors.New("there are more moves than points")
	}
	r.Moves = append(r.Moves, Move{p, number(match[3])})
	return nil
}

// onBoard leaves out a last move that no format can hold.
func (r *Record) onBoard() []Move {
	return slices.DeleteFunc(slices.Clone(r.Moves), func(m Move) bool { return !r.contains(m.Point) })
}

// PSQ returns the record as Piskvork writes a tournament game. Its stones must alternate.
func (r *Record) PSQ() []byte {
	text := fmt.Appendf(nil, "Piskvorky %dx%[1]d, 11:11, 0\r\n", r.Size)
	for _, m := range r.onBoard() {
		text = fmt.Appendf(text, "%d,%d,%d\r\n", m.X+1, m.Y+1, m.Millis)
	}
	for _, name := range []string{cmp.Or(r.Black, "black"), cmp.Or(r.White, "white")} {
		if name = strings.TrimSpace(plain.Text(name)); name == "" || nearMove.MatchString(name) || trailerCode.MatchString(name) {
			name = "_" + strings.ReplaceAll(name, ",", "_") // It would be read as something else.
		}
		text = append(text, name+"\r\n"...)
	}
	code := "0"
	switch {
	case strings.Contains(r.Forfeit, "time"):
		code = "15"
	case r.Forfeit != "":
		code = "-2"
	case r.Winner == rules.Empty && !r.Drawn:
		code = "-1"
	}
	return append(text, code+"\r\n"...)
}
