// Package rules is the gomoku board: legal moves and fives under each rule,
// as Piskvork judges them, and a search for a good move.
package rules

import "errors"

// A Rule says what wins and what is forbidden.
type Rule uint8

const (
	// Freestyle is won by five or more in a row.
	Freestyle Rule = iota
	// Standard is won by exactly five.
	Standard
	// Renju forbids Black overlines, double fours and double threes. White
	// wins with five or more.
	Renju
	// Caro is won by five or more without opposing stones at both ends.
	Caro
	// CaroExact is Caro with exactly five.
	CaroExact
)

// A Stone is what stands on a point.
type Stone uint8

// Black moves first.
const (
	Empty Stone = iota
	Black
	White
	edge
)

func (s Stone) other() Stone { return Black + White - s }

// A Point is a column and a row, from 0 at the top left.
type Point struct{ X, Y int }

// The reasons for which Play refuses a move.
var (
	ErrOffBoard    = errors.New("off the board")
	ErrTaken       = errors.New("that point is taken")
	ErrOverline    = errors.New("forbidden: overline")
	ErrDoubleFour  = errors.New("forbidden: double four")
	ErrDoubleThree = errors.New("forbidden: double three")
)

// margin is the width of the edge around the board, so that a look along a
// line needs no bounds check.
const margin = 5

// A Board is a position and the moves that led to it. It is not safe for
// concurrent use.
type Board struct {
	size, stride int
	rule         Rule
	cells        []Stone
	lines        [4]int // The step from a cell to the next, in each direction.
	moves        []Point
}

// NewBoard returns an empty square board. The size must be positive.
func NewBoard(size int, rule Rule) *Board {
	stride := size + 2*margin
	b := &Board{
		size: size, stride: stride, rule: rule,
		cells: make([]Stone, stride*stride),
		lines: [4]int{1, stride, stride + 1, stride - 1},
	}
	for i := range b.cells {
		if !b.contains(b.point(i)) {
			b.cells[i] = edge
		}
	}
	return b
}

func (b *Board) index(p Point) int { return (p.Y+margin)*b.stride + p.X + margin }
func (b *Board) point(i int) Point { return Point{i%b.stride - margin, i/b.stride - margin} }

func (b *Board) contains(p Point) bool {
	return p.X >= 0 && p.Y >= 0 && p.X < b.size && p.Y < b.size
}

// At returns the stone on a point; off the board, Empty.
func (b *Board) At(p Point) Stone {
	if !b.contains(p) {
		return Empty
	}
	return b.cells[b.index(p)]
}

// Turn returns the colour of the next stone.
func (b *Board) Turn() Stone { return Black + Stone(len(b.moves)&1) }

// Moves returns the moves so far. Do not change them.
func (b *Board) Moves() []Point { return b.moves }

// Check returns the reason for which Play would refuse a move, or nil.
func (b *Board) Check(p Point) error { return b.check(p, b.Turn()) }

// Judge says whether a stone of either colour would win on a point, or why it
// may not go there. It changes nothing.
func (b *Board) Judge(p Point, stone Stone) (wins bool, err error) {
	if err := b.check(p, stone); err != nil {
		return false, err
	}
	return b.winningLine(b.index(p), stone) != 0, nil
}

func (b *Board) check(p Point, stone Stone) error {
	if !b.contains(p) {
		return ErrOffBoard
	}
	if b.At(p) != Empty {
		return ErrTaken
	}
	return b.foul(b.index(p), stone)
}

// Play places the next stone, or refuses and changes nothing.
func (b *Board) Play(p Point) error {
	if err := b.Check(p); err != nil {
		return err
	}
	b.cells[b.index(p)] = b.Turn()
	b.moves = append(b.moves, p)
	return nil
}

// Put sets up a position: it places a stone on the board with no check, and
// makes no move.
func (b *Board) Put(p Point, stone Stone) {
	if b.contains(p) {
		b.cells[b.index(p)] = stone
	}
}

// Five returns the winning line that the last move made, or nil.
func (b *Board) Five() []Point {
	if len(b.moves) == 0 {
		return nil
	}
	at := b.index(b.moves[len(b.moves)-1])
	step := b.winningLine(at, b.cells[at])
	if step == 0 {
		return nil
	}
	var line []Point
	before, after, _ := b.run(at, step, b.cells[at])
	for i := before + step; i != after; i += step {
		line = append(line, b.point(i))
	}
	return line
}

// run measures the unbroken line that a stone on a cell is, or would be, part
// of. It returns the cells just beyond its ends.
func (b *Board) run(at, step int, s Stone) (before, after, length int) {
	length = 1
	for before = at - step; b.cells[before] == s; before -= step {
		length++
	}
	for after = at + step; b.cells[after] == s; after += step {
		length++
	}
	return before, after, length
}

func (b *Board) needsExactlyFive(s Stone) bool {
	return b.rule == Standard || b.rule == CaroExact || b.rule == Renju && s == Black
}

// winningLine returns the step of a line in which a stone on a cell wins, or 0.
func (b *Board) winningLine(at int, s Stone) int {
	for _, step := range b.lines {
		before, after, length := b.run(at, step, s)
		if length < 5 || length > 5 && b.needsExactlyFive(s) {
			continue
		}
		shut := b.cells[before] == s.other() && b.cells[after] == s.other()
		if !shut || b.rule != Caro && b.rule != CaroExact {
			return step
		}
	}
	return 0
}
