package games

// A Form is the part of a View that is read and answered: a prompt, a vote, a hand of cards.
// The terminal and the page draw any form, so a game with one needs no grid and no client.
type Form struct {
	Heading string
	Lines   []Line
	// MillisLeft is the time until the deadline, out of MillisAllowed. With 0 allowed there is none.
	MillisLeft, MillisAllowed int
	Groups                    []Group
}

// A Group is items that belong together, such as a hand or the answers to vote on.
type Group struct {
	Label string
	Items []Item
}

// An Item is one thing in a Form.
type Item struct {
	Kind ItemKind
	// Label is a button's words, a player's name, or what a box asks for. A card's is
	// its rank and suit, such as "10H" or "QS"; a suit alone; or "" if it lies face down.
	Label string
	// Note is smaller text beside it, such as an answer's author.
	Note   string
	Colour Colour
	// Count is a player's points, or how many cards lie in a pile.
	Count int
	// Marked items stand out: the player whose turn it is, the answer that won.
	Marked bool
	// Send is sent when the item is chosen. With no Op, the item is only shown.
	// A TextBox adds what was typed to the data, as Text, and a NumberBox as Int.
	Send Packet
	// Min and Max bound a NumberBox. Max is also the most bytes in a TextBox.
	Min, Max int
}

// ItemKind is how an Item is drawn and answered.
type ItemKind uint8

// The kinds of Item.
const (
	Button ItemKind = iota
	Card
	Player
	TextBox
	NumberBox
)
