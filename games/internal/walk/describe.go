package walk

import "github.com/understudy/understudy/games"

// PlayersField declares a list of players: for each a seat, what Describe
// writes, and the named numbers.
func PlayersField(numbers ...string) games.Field {
	item := []games.Field{
		{Name: "seat"}, {Name: "x"}, {Name: "y"}, {Name: "dx"}, {Name: "dy"},
		DirField("heading"), DirField("held"), {Name: "speed"},
	}
	for _, name := range numbers {
		item = append(item, games.Field{Name: name})
	}
	return games.Field{Name: "players", Kind: games.List, Item: item}
}

// Describe writes the nearest cell, the offset from it, and the motion.
func (w *Walker) Describe(out *games.Writer) {
	x, y := w.Cell()
	for _, n := range [...]int{x, y, w.X - x*cell, w.Y - y*cell, w.Heading, w.Held, w.Speed} {
		out.Int(n)
	}
}

// Read reads what Describe wrote, of a walker whose cell lies within bounds.
func Read(r *games.Reader, low, highX, highY int) Walker {
	w := Walker{Active: true, X: r.IntIn(low, highX) * cell, Y: r.IntIn(low, highY) * cell}
	w.X += r.IntIn(-cell/2, cell/2-1)
	w.Y += r.IntIn(-cell/2, cell/2-1)
	w.Heading, w.Held, w.Speed = r.IntIn(Up, Stop), r.IntIn(Up, Stop), r.IntIn(1, cell)
	return w
}

// Sprite returns a seat's sprite, as viewer sees it.
func (w *Walker) Sprite(seat, viewer int, name string) games.Sprite {
	const marks = "123456789abcdefghijklmnopqrstuvwxyz"
	look := games.Cell{Glyph: "P" + marks[seat%len(marks):][:1], Colour: games.SeatColour(seat), Art: "player"}
	if seat == viewer {
		look.Glyph = "@@"
	}
	if w.Away {
		look.Glyph, look.Art = "zz", "player-away"
	}
	return games.Sprite{Cell: look, ID: 1<<32 | uint64(seat), X: w.X, Y: w.Y, Label: name, Focus: seat == viewer}
}
