package regions

import (
	"cmp"
	"math"
	"slices"

	"github.com/understudy/understudy/games"
)

const (
	// MaxChatBytes limits a line that the whole world hears, so that it fits one input with its name.
	MaxChatBytes = 420
	keptLines    = 32
	boardSize    = 5
)

// A Line is something said to the world.
type Line struct {
	// Number counts the world's lines from 1.
	Number     int
	Name, Text string
	// Run is that of the peer that sent it, and Serial counts that run's lines from 1.
	Run    uint64
	Serial int
}

func (l *Line) code(c coder) {
	c.count(&l.Number)
	c.text(&l.Name, maxNameBytes)
	c.text(&l.Text, MaxChatBytes)
	c.bits(&l.Run)
	c.count(&l.Serial)
}

func lastLine(lines []Line) int {
	if len(lines) == 0 {
		return 0
	}
	return lines[len(lines)-1].Number
}

func linesAfter(lines []Line, number int) []Line {
	first, _ := slices.BinarySearchFunc(lines, number+1, func(l Line, n int) int { return cmp.Compare(l.Number, n) })
	return lines[first:]
}

// A Leader is a line of the leaderboard.
type Leader struct {
	ID, Name string
	Points   int
}

func (l *Leader) code(c coder) {
	c.text(&l.ID, maxNameBytes)
	c.text(&l.Name, maxNameBytes)
	number(c, &l.Points, math.MinInt32, math.MaxInt32)
}

type board []Leader

func (b *board) code(c coder) { forms(c, (*[]Leader)(b), boardSize) }

// with returns the best of the board and of some newer scores.
func (b board) with(scores ...Leader) board {
	for _, score := range scores {
		b = slices.DeleteFunc(slices.Clone(b), func(l Leader) bool { return l.ID == score.ID })
		if score.Points > 0 {
			b = append(b, score)
		}
	}
	slices.SortFunc(b, func(x, y Leader) int { return cmp.Or(cmp.Compare(y.Points, x.Points), cmp.Compare(x.ID, y.ID)) })
	return b[:min(len(b), boardSize)]
}

// notices are what a region has been told of the rest of the world.
type notices struct {
	Leaders board
	// Frozen has those of its neighbours that are.
	Frozen []int
}

func (n *notices) code(c coder) {
	n.Leaders.code(c)
	list(c, &n.Frozen, len(games.Regions{Columns: 3, Rows: 3}.Around(4)), c.region)
}
