package gomocup

import (
	"errors"
	"iter"
	"slices"

	"github.com/understudy/understudy/games/gomoku/rules"
)

// A Move is a stone, and the milliseconds that it took.
type Move struct {
	rules.Point
	Millis int
}

// A Placement is a stone that is set up, or with Empty taken away, after so many moves.
type Placement struct {
	rules.Point
	Stone rules.Stone
	After int
}

// A Record is a game.
type Record struct {
	Size  int
	Rule  rules.Rule
	Moves []Move
	// Colours has the stone of each move. If it is nil they alternate, from Black.
	Colours      []rules.Stone
	Setup        []Placement
	Black, White string
	// Winner is Empty for a draw or, in a record that was read, for no five.
	Winner rules.Stone
	Drawn  bool
	// Forfeit says what was wrong with the last move, or with the loser.
	Forfeit string
	// Ending is the game's own reason for its end, such as "resignation".
	Ending string
	// Result is what an SGF file says of its end, such as B+Resign.
	Result string
}

// Colour returns the stone of a move, counting from 0.
func (r *Record) Colour(move int) rules.Stone {
	if r.Colours != nil {
		return r.Colours[move]
	}
	return rules.Black + rules.Stone(move%2)
}

// A Step changes one point.
type Step struct {
	rules.Point
	Stone rules.Stone
	// Move counts from 1, and is 0 for a Placement.
	Move int
}

// Steps yields the placements and the moves, in order.
func (r *Record) Steps() iter.Seq[Step] {
	return func(yield func(Step) bool) {
		setup := r.Setup
		for i := 0; ; i++ {
			for ; len(setup) > 0 && setup[0].After == i; setup = setup[1:] {
				if !yield(Step{setup[0].Point, setup[0].Stone, 0}) {
					return
				}
			}
			if i == len(r.Moves) || !yield(Step{r.Moves[i].Point, r.Colour(i), i + 1}) {
				return
			}
		}
	}
}

func (r *Record) contains(p rules.Point) bool { return min(p.X, p.Y) >= 0 && max(p.X, p.Y) < r.Size }

// judge finds the first five or a last foul, and returns any earlier bad move.
func (r *Record) judge() (int, error) {
	board := rules.NewBoard(r.Size, r.Rule)
	for step := range r.Steps() {
		if step.Move > 0 {
			wins, err := board.Judge(step.Point, step.Stone)
			decided := r.Winner != rules.Empty
			if decided && !errors.Is(err, rules.ErrTaken) {
				err = nil // Some play on after a five, under no rule.
			}
			switch {
			case err != nil && step.Move < len(r.Moves):
				return step.Move - 1, err
			case err != nil && !decided:
				r.Forfeit = err.Error()
			case wins && !decided:
				r.Winner = step.Stone
			}
		}
		board.Put(step.Point, step.Stone)
	}
	r.Drawn = r.Winner == rules.Empty
	for i := range r.Size * r.Size {
		r.Drawn = r.Drawn && board.At(rules.Point{X: i % r.Size, Y: i / r.Size}) != rules.Empty
	}
	return 0, nil
}

// Alternating returns the record as a .psq holds it, with any setup stones played as its first moves.
func (r *Record) Alternating() (*Record, error) {
	errDoesNotFit := errors.New("a .psq record cannot hold this game, since its stones do not alternate from Black; write .sgf")
	var setup [rules.White + 1][]Move
	for _, p := range r.Setup {
		if p.After > 0 || p.Stone == rules.Empty {
			return nil, errDoesNotFit
		}
		setup[p.Stone] = append(setup[p.Stone], Move{Point: p.Point})
	}
	if lead := len(setup[rules.Black]) - len(setup[rules.White]); lead != 0 && lead != 1 {
		return nil, errDoesNotFit
	}
	flat := *r
	flat.Moves, flat.Colours, flat.Setup = nil, nil, nil
	for i := range r.Setup {
		flat.Moves = append(flat.Moves, setup[flat.Colour(i)][i/2])
	}
	for i := range r.Moves {
		if r.Colour(i) != flat.Colour(len(r.Setup)+i) {
			return nil, errDoesNotFit
		}
	}
	flat.Moves = slices.Concat(flat.Moves, r.Moves)
	return &flat, nil
}
