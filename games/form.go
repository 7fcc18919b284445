package games

import (
	"fmt"
	"slices"
	"strings"
)

// Limits of a Form. Its items are counted over all its groups.
const MaxFormGroups, MaxFormItems = 32, 512

// A Form is the part of a View that is read and answered: a prompt, a vote, a hand of cards.
// The terminal and the page draw any form, so a game with one needs no grid and no client.
// Pages have these sounds for its Cues: card, deal, shuffle, turn, tick, ding, vote, reveal, start, win and end.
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

var itemKindNames = []string{"button", "card", "player", "text", "number"}

func (k ItemKind) String() string { return itemKindNames[min(k, NumberBox)] }

// IsBox reports whether something is typed into an item of this kind.
func (k ItemKind) IsBox() bool { return k == TextBox || k == NumberBox }

// Items returns those of all the groups, in order. The form may be nil.
func (f *Form) Items() (items []Item) {
	if f != nil {
		for _, group := range f.Groups {
			items = append(items, group.Items...)
		}
	}
	return items
}

// Closed returns a copy with no deadline and nothing to choose, or nil for nil.
func (f *Form) Closed() *Form {
	if f == nil {
		return nil
	}
	closed := &Form{Heading: f.Heading, Lines: f.Lines, Groups: slices.Clone(f.Groups)}
	for i, group := range closed.Groups {
		closed.Groups[i].Items = slices.Clone(group.Items)
		for j := range group.Items {
			closed.Groups[i].Items[j].Send = Packet{}
		}
	}
	return closed
}

// Check says what is wrong with a form, which may be nil.
func (f *Form) Check() error {
	items := f.Items()
	switch {
	case f == nil:
	case len(f.Groups) > MaxFormGroups || len(items) > MaxFormItems:
		return fmt.Errorf("a form has %d groups and %d items; the most are %d and %d", len(f.Groups), len(items), MaxFormGroups, MaxFormItems)
	case f.MillisAllowed < 0 || f.MillisAllowed > 0 && (f.MillisLeft < 0 || f.MillisLeft > f.MillisAllowed):
		return fmt.Errorf("a form has %d ms left of %d", f.MillisLeft, f.MillisAllowed)
	}
	for _, item := range items {
		switch _, suit := item.Face(); {
		case item.Kind > NumberBox:
			return fmt.Errorf("the item %q is of no known kind", item.Label)
		case item.Kind == Card && item.Label != "" && suit == "":
			return fmt.Errorf(`a card is labelled %q; use a rank and one of C, D, H and S, as in "10H"`, item.Label)
		case item.Kind == NumberBox && item.Min > item.Max:
			return fmt.Errorf("the box %q takes numbers from %d to %d", item.Label, item.Min, item.Max)
		}
	}
	return nil
}

// Face returns a card's rank, and its suit as ♣, ♦, ♥ or ♠. A label that is no card's is all rank.
func (i Item) Face() (rank, suit string) {
	for letter, sign := range map[string]string{"C": "♣", "D": "♦", "H": "♥", "S": "♠"} {
		if rank, ok := strings.CutSuffix(i.Label, letter); ok && len(rank) <= len("10") {
			return rank, sign
		}
	}
	return i.Label, ""
}

// TextLimit returns the most bytes in a TextBox: its Max, unless that is 0 or would not fit in an input.
func (i Item) TextLimit() int {
	const countBytes = 2
	space := max(MaxAudienceBytes-len(i.Send.Data)-countBytes, 0)
	if i.Max <= 0 {
		return space
	}
	return min(i.Max, space)
}

// With returns Send with a box's text or number added. Any other item takes neither.
func (i Item) With(text string, number int) Packet {
	w := Writer{Data: slices.Clone(i.Send.Data)}
	switch i.Kind {
	case TextBox:
		w.Text(text)
	case NumberBox:
		w.Int(number)
	}
	return Packet{Op: i.Send.Op, Data: w.Data}
}
