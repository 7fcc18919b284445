package rules

import "sync"

// A shape is what a stone would make in one line.
type shape uint8

const (
	unknown shape = iota
	nothing
	two
	openTwo
	three
	openThree
	four
	openFour // Two points that make five.
	five
)

// A pattern is the ten cells around a point in one line, as digits in base 3.
type pattern = uint16

const (
	ownDigit     = 1
	blockedDigit = 2
	patterns     = 59049
)

// digitWeight is indexed by a cell's offset from the point, plus margin.
var digitWeight = [2*margin + 1]pattern{1, 3, 9, 27, 81, 0, 243, 729, 2187, 6561, 19683}

type shapeTable struct {
	exact  bool
	shapes [patterns]shape
}

var (
	exactShapes = sync.OnceValue(func() *shapeTable { return newShapeTable(true) })
	looseShapes = sync.OnceValue(func() *shapeTable { return newShapeTable(false) })
)

func newShapeTable(exact bool) *shapeTable {
	t := &shapeTable{exact: exact}
	// A stone more is a higher pattern, so those are known first.
	for p := patterns - 1; p >= 0; p-- {
		t.shapes[p] = t.classify(pattern(p))
	}
	return t
}

// weakerByAStone gives a shape from the best that one more stone makes of it.
var weakerByAStone = [five + 1]shape{
	nothing: nothing, two: nothing, openTwo: nothing,
	three: two, openThree: openTwo, four: three, openFour: openThree, five: four,
}

func (t *shapeTable) classify(p pattern) shape {
	var digits [len(digitWeight)]pattern
	for i, rest := 0, p; i < len(digits); i++ {
		if i != margin {
			digits[i], rest = rest%3, rest/3
		}
	}
	length := 1
	for i := margin - 1; i >= 0 && digits[i] == ownDigit; i-- {
		length++
	}
	for i := margin + 1; i < len(digits) && digits[i] == ownDigit; i++ {
		length++
	}
	if length > 5 && t.exact {
		return nothing
	}
	if length >= 5 {
		return five
	}
	best, fives := nothing, 0
	for i := 1; i < len(digits)-1; i++ {
		if i == margin || digits[i] != 0 {
			continue
		}
		next := t.shapes[p+ownDigit*digitWeight[i]]
		best = max(best, next)
		if next == five {
			fives++
		}
	}
	if fives > 1 {
		return openFour
	}
	return weakerByAStone[best]
}

// A threat is what a stone would make in all four lines together.
type threat uint8

const (
	quiet threat = iota
	fork         // Two open threes.
	check        // A four, which must be answered.
	mate         // An open four, or two fours.
	win
)

var shapeWorth = [five + 1]int{two: 2, openTwo: 9, three: 11, openThree: 32, four: 30, openFour: 150, five: 500}

// weigh returns the threat of four shapes, and their worth to the evaluation.
func weigh(shapes [4]shape) (threat, int) {
	var count [five + 1]uint8
	worth := 0
	for _, s := range shapes {
		count[s]++
		worth += shapeWorth[s]
	}
	switch {
	case count[five] > 0:
		return win, worth
	case count[openFour] > 0 || count[four] > 1:
		return mate, worth + 150
	case count[four] > 0 && count[openThree] > 0:
		return check, worth + 200
	case count[four] > 0:
		return check, worth + 20*int(count[three]+count[openTwo])
	case count[openThree] > 1:
		return fork, worth + 120
	case count[openThree] > 0:
		return quiet, worth + 15*int(count[three]+count[openTwo])
	}
	return quiet, worth
}
