package games

// Limits of Spaces.
const (
	MaxActions    = 1 << 14
	MaxArrayBytes = 1 << 20
)

// Spaces describe a game to a learning program, which sees an array and
// answers with a number.
type Spaces struct {
	// Actions are all that a seat can ever do, numbered from 0.
	Actions []Action
	// Shape gives the sides of a Percept's Array, outermost first, such as
	// planes, rows and columns.
	Shape []int
}

// An Action is one choice of a learning program, and the inputs that carry it out.
type Action struct {
	Name   string
	Inputs []Packet
}

// ArrayBytes returns the length of a Percept's Array.
func (s Spaces) ArrayBytes() int {
	size := 1
	for _, side := range s.Shape {
		size *= side
	}
	return size
}

// NewPercept returns a blank Percept that fits the spaces.
func (s Spaces) NewPercept() *Percept {
	return &Percept{Array: make([]byte, s.ArrayBytes()), Mask: make([]byte, len(s.Actions))}
}

// A Perceiver is a Game whose Type has Spaces.
type Perceiver interface {
	// Perceive fills in what a seat knows now. p fits the Spaces and is all
	// zeros. It changes nothing in the game.
	Perceive(seat int, p *Percept)
}

// A Percept is a seat's observation, in the form that learning needs.
type Percept struct {
	// Array has the Shape of the Spaces, row by row.
	Array []byte
	// Mask has a 1 for each action that is legal now. It has none while the seat
	// must wait.
	Mask []byte
	// Return is the sum of the seat's rewards so far. A step's reward is its change.
	Return int
	// Done ends the seat's episode before the match ends, as when it has died.
	// A later round may bring it back.
	Done bool
}
