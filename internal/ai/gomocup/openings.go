package gomocup

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/understudy/understudy/games/gomoku/rules"
)

var (
	offsetPattern  = regexp.MustCompile(`^[+-]?\d{1,4}$`)
	lettersPattern = regexp.MustCompile(`([a-z])(\d{1,2})`)
)

// ParseOpenings reads one opening a line: offsets from the centre such as
// "0,0, 1,-1", or letters such as "h8i7". Each must be playable and leave the game open.
func ParseOpenings(text string, size int, rule rules.Rule) (openings [][]rules.Point, err error) {
	for number, line := range textLines(text) {
		line, _, _ = strings.Cut(line, "#")
		moves, err := parseOpening(strings.ToLower(line), size)
		if err == nil {
			err = checkOpening(moves, size, rule)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		if len(moves) > 0 {
			openings = append(openings, moves)
		}
	}
	if len(openings) == 0 {
		return nil, errors.New("there is no opening in it")
	}
	return openings, nil
}

func checkOpening(moves []rules.Point, size int, rule rules.Rule) error {
	board := rules.NewBoard(size, rule)
	for i, p := range moves {
		if err := board.Play(p); err != nil {
			return fmt.Errorf("stone %d cannot be played on a board of %d: %w", i+1, size, err)
		}
		if board.Five() != nil {
			return errors.New("the opening already has five in a row")
		}
	}
	return nil
}

func parseOpening(line string, size int) (moves []rules.Point, err error) {
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(",; \t\u00a0", r) })
	if joined := strings.Join(words, ""); lettersPattern.ReplaceAllString(joined, "") == "" {
		for _, match := range lettersPattern.FindAllStringSubmatch(joined, -1) {
			moves = append(moves, rules.Point{X: int(match[1][0] - 'a'), Y: number(match[2]) - 1})
		}
		return moves, nil
	}
	for _, word := range words {
		if !offsetPattern.MatchString(word) {
			return nil, fmt.Errorf("%.20q is neither an offset such as -1,2 nor a point such as h8", word)
		}
	}
	if len(words)%2 != 0 {
		return nil, errors.New("the count of numbers is odd; each stone takes two")
	}
	for i := 0; i < len(words); i += 2 {
		moves = append(moves, rules.Point{X: size/2 + number(words[i]), Y: size/2 + number(words[i+1])})
	}
	return moves, nil
}
