package rules

import (
	"slices"

	"github.com/understudy/understudy/games"
)

const (
	winScore   = 1_000_000
	maxPly     = 24
	maxDepth   = 10
	rootWidth  = 16
	innerWidth = 8
	// forcingDepth is how many fours in a row are tried beyond the horizon.
	forcingDepth = 6
)

// Best returns a good legal move, and a score that is positive if the side to
// move stands better. It looks at about that many positions, so equal
// arguments give equal answers; the seed chooses among similar moves. ok is
// false if no move is legal.
func (b *Board) Best(seed uint64, positions int) (move Point, score int, ok bool) {
	s := newSearch(b, games.Rand(seed), positions)
	moves, score, decided := s.candidates(b.Turn(), 0, maxDepth)
	if len(moves) == 0 {
		move, ok = b.mostCentral()
		return move, score, ok
	}
	for depth := 1; depth <= maxDepth && !decided; depth++ {
		best, bestScore := 0, -2*winScore
		for i, m := range moves {
			if value := s.try(m.at, b.Turn(), 0, depth, bestScore, 2*winScore); value > bestScore && s.budget > 0 {
				best, bestScore = i, value
			}
		}
		if s.budget <= 0 && bestScore < -winScore/2 {
			break
		}
		// The best so far is tried first, so even an unfinished pass improves on it.
		found := moves[best]
		copy(moves[1:], moves[:best])
		moves[0], score = found, bestScore
		decided = s.budget <= 0 || len(moves) == 1 || max(score, -score) > winScore/2
	}
	return b.point(moves[0].at), score, true
}

func (b *Board) mostCentral() (best Point, ok bool) {
	nearest := 0
	for i := range b.size * b.size {
		p := Point{i % b.size, i / b.size}
		dx, dy := p.X-b.size/2, p.Y-b.size/2
		if d := dx*dx + dy*dy; (!ok || d < nearest) && b.Check(p) == nil {
			best, nearest, ok = p, d, true
		}
	}
	return best, ok
}

type candidate struct {
	at, worth    int
	mine, theirs threat
}

// An outlook is what a stone of one colour would make on one cell.
type outlook struct {
	patterns [4]pattern
	worth    int16
	threat   threat
	fresh    bool // Whether worth and threat follow from patterns.
}

// A search is an alpha-beta search over the few most promising moves, which
// follows forced replies and runs of fours beyond its depth.
type search struct {
	*Board
	budget   int
	tables   [White + 1]*shapeTable
	outlooks [][White + 1]outlook
	near     []uint8 // Stones within two steps along a line.
	taste    []uint8 // Breaks ties differently for each seed.
	lists    [maxPly + 1][]candidate
}

func newSearch(b *Board, random games.Rand, budget int) *search {
	n := len(b.cells)
	s := &search{Board: b, budget: budget, outlooks: make([][White + 1]outlook, n), near: make([]uint8, n), taste: make([]uint8, n)}
	for colour := Black; colour <= White; colour++ {
		if b.needsExactlyFive(colour) {
			s.tables[colour] = exactShapes()
		} else {
			s.tables[colour] = looseShapes()
		}
	}
	for at, stone := range b.cells {
		s.taste[at] = uint8(random.Below(4))
		if stone != Empty {
			s.spread(at, stone, 1)
		}
	}
	return s
}

// spread adds a stone to the patterns around it, or with sign -1 takes it out.
func (s *search) spread(at int, stone Stone, sign int) {
	for line, step := range s.lines {
		for offset := -margin; offset <= margin; offset++ {
			cell := at - offset*step
			if offset == 0 || cell < 0 || cell >= len(s.cells) || s.cells[cell] == edge {
				continue
			}
			for colour := Black; colour <= White; colour++ {
				digit := blockedDigit
				if colour == stone {
					digit = ownDigit
				}
				o := &s.outlooks[cell][colour]
				o.patterns[line] += pattern(sign*digit) * digitWeight[offset+margin]
				o.fresh = false
			}
			if stone != edge && offset >= -2 && offset <= 2 {
				s.near[cell] += uint8(sign)
			}
		}
	}
}

func (s *search) look(at int, colour Stone) (threat, int) {
	o := &s.outlooks[at][colour]
	if !o.fresh {
		table := &s.tables[colour].shapes
		t, worth := weigh([4]shape{table[o.patterns[0]], table[o.patterns[1]], table[o.patterns[2]], table[o.patterns[3]]})
		o.threat, o.worth, o.fresh = t, int16(worth), true
	}
	// Patterns know neither caro's shut fives nor renju's fouls.
	if o.threat == win && s.winningLine(at, colour) == 0 || o.threat != quiet && s.foul(at, colour) != nil {
		return quiet, 0
	}
	return o.threat, int(o.worth)
}

// candidates returns the moves worth trying, best first, and the position's
// static score, which is exact if decided.
func (s *search) candidates(me Stone, ply, depth int) (moves []candidate, score int, decided bool) {
	moves = s.lists[ply][:0]
	var myBest, theirBest threat
	for at, near := range s.near {
		if near == 0 || s.cells[at] != Empty {
			continue
		}
		mine, myWorth := s.look(at, me)
		theirs, theirWorth := s.look(at, me.other())
		myBest, theirBest = max(myBest, mine), max(theirBest, theirs)
		score += myWorth*5/4 - theirWorth
		moves = append(moves, candidate{at, myWorth*5/4 + theirWorth + int(s.taste[at]), mine, theirs})
	}
	s.lists[ply] = moves

	keep := func(c candidate) bool { return true }
	switch {
	case myBest == win:
		keep, score, decided = func(c candidate) bool { return c.mine == win }, winScore-ply, true
	case theirBest == win:
		keep = func(c candidate) bool { return c.theirs == win }
	case myBest == mate:
		keep, score, decided = func(c candidate) bool { return c.mine == mate }, winScore-ply-2, true
	case depth <= 0:
		keep = func(c candidate) bool { return c.mine == check && c.worth > 2*shapeWorth[four] }
	case theirBest == mate:
		keep = func(c candidate) bool { return c.theirs >= check || c.mine == check }
	}
	width := innerWidth
	if ply == 0 {
		width = rootWidth
	}
	chosen := moves[:0] // Never longer than the part of moves already read.
	for _, c := range moves {
		if !keep(c) || len(chosen) == width && c.worth <= chosen[width-1].worth || s.foul(c.at, me) != nil {
			continue
		}
		i := len(chosen)
		for i > 0 && chosen[i-1].worth < c.worth {
			i--
		}
		chosen = slices.Insert(chosen[:min(len(chosen), width-1)], i, c)
	}
	if !decided && theirBest == win && len(chosen) == 0 {
		return nil, ply + 1 - winScore, true
	}
	return chosen, score, decided
}

// try returns the score of a move, to its maker.
func (s *search) try(at int, me Stone, ply, depth, alpha, beta int) int {
	s.cells[at] = me
	s.spread(at, me, 1)
	score := -s.negamax(me.other(), ply+1, depth-1, -beta, -alpha)
	s.spread(at, me, -1)
	s.cells[at] = Empty
	return score
}

func (s *search) negamax(me Stone, ply, depth, alpha, beta int) int {
	s.budget--
	moves, static, decided := s.candidates(me, ply, depth)
	if decided || len(moves) == 0 || ply == maxPly || s.budget <= 0 {
		return static
	}
	if moves[0].theirs == win {
		return s.try(moves[0].at, me, ply, depth+1, alpha, beta) // A forced reply costs no depth.
	}
	best := -2 * winScore
	if depth <= 0 {
		if best = static; depth <= -forcingDepth {
			return best
		}
	}
	for _, m := range moves {
		if alpha = max(alpha, best); alpha >= beta {
			break
		}
		best = max(best, s.try(m.at, me, ply, depth, alpha, beta))
	}
	return best
}
