package rules

// foul returns the rule that forbids a stone on an empty cell, or nil.
func (b *Board) foul(at int, s Stone) error {
	if b.rule != Renju || s != Black || b.winningLine(at, Black) != 0 {
		return nil
	}
	b.cells[at] = Black
	defer func() { b.cells[at] = Empty }()

	fours := 0
	var mayBeThree []int
	for _, step := range b.lines {
		before, after, length := b.run(at, step, Black)
		if length > 5 {
			return ErrOverline
		}
		n := b.fivePoints(before, after, step)
		if n == 2 && length == 4 {
			n = 1 // A straight four is one four.
		}
		fours += n
		if n == 0 && (b.makesStraightFour(before, step) || b.makesStraightFour(after, step)) {
			mayBeThree = append(mayBeThree, step)
		}
	}
	if fours > 1 {
		return ErrDoubleFour
	}
	if len(mayBeThree) < 2 {
		return nil
	}

	threes := 0
	for _, step := range mayBeThree {
		before, after, _ := b.run(at, step, Black)
		if b.provesThree(before, step) || b.provesThree(after, step) {
			threes++
		}
	}
	if threes > 1 {
		return ErrDoubleThree
	}
	return nil
}

// fivePoints counts which of two cells would give Black exactly five in a line.
func (b *Board) fivePoints(one, other, step int) int {
	n := 0
	for _, at := range [2]int{one, other} {
		if b.cells[at] != Empty {
			continue
		}
		if _, _, length := b.run(at, step, Black); length == 5 {
			n++
		}
	}
	return n
}

func (b *Board) makesStraightFour(at, step int) bool {
	if b.cells[at] != Empty {
		return false
	}
	before, after, length := b.run(at, step, Black)
	if length != 4 {
		return false
	}
	b.cells[at] = Black
	n := b.fivePoints(before, after, step)
	b.cells[at] = Empty
	return n == 2
}

// provesThree reports whether a cell makes a three real: it gives a straight
// four, no five in any direction, and is itself allowed, to any depth.
func (b *Board) provesThree(at, step int) bool {
	return b.makesStraightFour(at, step) && b.winningLine(at, Black) == 0 && b.foul(at, Black) == nil
}
