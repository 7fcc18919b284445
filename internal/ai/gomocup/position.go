// Package gomocup speaks the formats of gomoku's engine community: the Gomocup
// protocol from both sides, .psq and SGF records, and opening files.
package gomocup

import (
	"fmt"
	"io"
	"iter"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gomoku/rules"
)

// Gomoku's opcodes, which docs/reference.md fixes.
const (
	opGameBegin games.Opcode = 0x100
	opTurn      games.Opcode = 0x101
	opGameEnd   games.Opcode = 0x103
	opPlace     games.Opcode = 0x200

	opSwap  games.Opcode = 0x202
	opOffer games.Opcode = 0x203
)

// Phases of MSG_TURN.
const (
	phasePlay, phaseOpen, phaseChoose, phaseChooseAgain = 0, 1, 2, 4
)

// RuleNames and ruleCodes are indexed by rules.Rule. A code is INFO rule's.
var (
	RuleNames = []string{"freestyle", "standard", "renju", "caro", "caro5"}
	ruleCodes = []int{0, 1, 4, 8, 9}
)

const (
	minSize, maxSize = 5, 120
	maxFile          = 8 << 20
	// noLimit is the time left with no clock, in milliseconds.
	noLimit = 1<<31 - 1
)

// A Position is what a gomoku observation says.
type Position struct {
	Size  int
	Rule  rules.Rule
	Moves []rules.Point
	// Black: the observer has, or for now has, the first stone.
	Black bool
	// Ending is why the game is over, or "".
	Ending string
	// ToMove, and the rest, are set when it is the observer's turn.
	ToMove         bool
	Phase          int
	TurnLeft, Left time.Duration // 0 is no limit
}

// ReadPosition reads an observation of the built-in gomoku.
func ReadPosition(observation []games.Packet) (p Position) {
	clock := func(ms int) time.Duration { return time.Duration(ms%noLimit) * time.Millisecond }
	for _, packet := range observation {
		switch r := (games.Reader{Data: packet.Data}); packet.Op {
		case opGameBegin:
			p.Size, p.Rule, p.Black = r.IntIn(minSize, maxSize), rules.Rule(r.IntIn(0, len(RuleNames)-1)), r.Int() == int(rules.Black)
			for range r.Count(p.Size * p.Size) {
				p.Moves = append(p.Moves, rules.Point{X: r.Int(), Y: r.Int()})
			}
		case opGameEnd:
			r.Int()
			p.Ending = r.Text(len(r.Data))
		case opTurn:
			p.ToMove, p.TurnLeft, p.Left, p.Phase = true, clock(r.Int()), clock(r.Int()), r.Int()
		}
	}
	return p
}

// Place returns the input that puts a stone.
func Place(p rules.Point) games.Packet { return games.NewPacket(opPlace, p.X, p.Y) }

// Placed is the inverse of Place.
func Placed(packet games.Packet) (rules.Point, bool) {
	r := games.Reader{Data: packet.Data}
	p := rules.Point{X: r.Int(), Y: r.Int()}
	return p, packet.Op == opPlace && r.End() == nil
}

// ParseRule reads a rule's name.
func ParseRule(name string) (rules.Rule, error) {
	if i := slices.Index(RuleNames, strings.ToLower(strings.TrimSpace(name))); i >= 0 {
		return rules.Rule(i), nil
	}
	return 0, fmt.Errorf("option rule cannot be %q; use %s", name, strings.Join(RuleNames, ", "))
}

var pointPattern = regexp.MustCompile(`^\s*(-?\d{1,9})\s*,\s*(-?\d{1,9})`)

// cutPoints reads the X,Y pairs at the start of a line.
func cutPoints(line string) (points []rules.Point) {
	for {
		match := pointPattern.FindStringSubmatch(line)
		if match == nil {
			return points
		}
		points, line = append(points, rules.Point{X: number(match[1]), Y: number(match[2])}), line[len(match[0]):]
	}
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func pointText(p rules.Point) string { return fmt.Sprintf("%d,%d", p.X, p.Y) }

// keyword splits a line into its first word, in capitals, and the rest.
func keyword(line string) (word, rest string) {
	end := strings.IndexAny(line+" ", " \t:")
	return strings.ToUpper(line[:end]), strings.TrimSpace(line[min(end+1, len(line)):])
}

// ReadText reads a file in UTF-8, UTF-16 with a byte order mark, or any
// encoding that extends ASCII.
func ReadText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(encoding.Nop.NewDecoder())), maxFile+1))
	if len(text) > maxFile {
		return "", fmt.Errorf("%s is over the limit of %d MB", path, maxFile>>20)
	}
	return string(text), err
}

var lineEnd = regexp.MustCompile(`\r*\n|\r`)

// textLines yields each line that is not blank, trimmed, with its number.
func textLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i, line := range lineEnd.Split(strings.TrimPrefix(text, "\uFEFF"), -1) {
			if line = strings.TrimSpace(strings.Trim(line, "\x1a\x00")); line != "" && !yield(i+1, line) {
				return
			}
		}
	}
}
