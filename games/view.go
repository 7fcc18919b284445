package games

// A View is one screen of a game. The terminal and the browser draw any view.
type View struct {
	Grid
	// Left and Top place the grid in a larger world, in cells.
	Left, Top int
	// Sprites are drawn over the grid, later ones on top.
	Sprites []Sprite
	// Status is the line that matters most, such as whose turn it is.
	Status string
	// Panel is text beside the grid, such as the score.
	Panel []Line
	// Minimap is an overview of a larger world, or empty.
	Minimap Grid
	// Keys are what the player can press now.
	Keys []Key
	// Pick, unless 0, lets the player choose a cell, by cursor, click or
	// touch. That sends this opcode with the cell's x and y, each as Int.
	Pick Opcode
	// Cues are the sounds of about the last second.
	Cues []Cue
	// Form, unless nil, is drawn after the grid, or in its place if that is empty.
	Form *Form
}

// A Grid holds Width × Height cells, row by row.
type Grid struct {
	Width, Height int
	Cells         []Cell
}

// A Cell is how one square looks.
type Cell struct {
	// Glyph fills two terminal columns. It must tell things apart with no colour.
	Glyph  string
	Colour Colour
	// Art names a picture, for a client that has one; others draw the glyph.
	Art string
}

// SubCells is the number of sprite positions across a cell.
const SubCells = 240

// A Sprite is a thing that moves between cells.
type Sprite struct {
	Cell
	// ID is the same from tick to tick, so that clients can interpolate.
	ID uint64
	// X and Y are its top left corner in the world, in SubCells.
	X, Y int
	// Label is a name to show beside it.
	Label string
	// Focus marks the sprite that a small window keeps in sight.
	Focus bool
}

// A Line is text in one colour.
type Line struct {
	Text   string
	Colour Colour
}

// A Key binds a control to packets.
type Key struct {
	// Name is "up", "down", "left", "right" or "action", which every device
	// has, or one lower-case letter.
	Name string
	// Help is a word or two for the legend.
	Help  string
	Press Packet
	// Release, unless its Op is 0, is sent when the key is let go.
	Release Packet
}

// A Cue is a sound. Clients play each ID once, so derive it from what
// happened and not from when: a rollback may move an event to another tick.
type Cue struct {
	ID    uint64
	Sound string
}

// Colour is an index into a palette that each client renders in its own way.
type Colour uint8

// The palette. Plain is the client's text colour.
const (
	Plain Colour = iota
	Dim
	Red
	Blue
	Green
	Yellow
	Magenta
	Cyan
	Orange
	White
	Brown
)

// SeatColour returns a seat's colour. Colours repeat after eight seats.
func SeatColour(seat int) Colour { return Red + Colour(seat&7) }
