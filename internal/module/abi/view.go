package abi

import "github.com/understudy/understudy/games"

// PutView writes the answer to View.
func PutView(w *games.Writer, v *games.View) {
	putGrid(w, v.Grid)
	w.Text(v.Status)
	putList(w, v.Panel, putLine)
	putList(w, v.Keys, func(w *games.Writer, key games.Key) {
		w.Text(key.Name)
		w.Text(key.Help)
		putPacket(w, key.Press)
		putPacket(w, key.Release)
	})
	w.Int(int(v.Pick))
	w.Int(v.Left)
	w.Int(v.Top)
	putList(w, v.Sprites, func(w *games.Writer, s games.Sprite) {
		putCell(w, s.Cell)
		w.Uint64(s.ID)
		w.Int(s.X)
		w.Int(s.Y)
		w.Text(s.Label)
		w.Bool(s.Focus)
	})
	putGrid(w, v.Minimap)
	putList(w, v.Cues, func(w *games.Writer, cue games.Cue) {
		w.Uint64(cue.ID)
		w.Text(cue.Sound)
	})
	if v.Form != nil {
		putForm(w, v.Form)
	}
}

// GetView reads what PutView wrote.
func GetView(r *games.Reader) games.View {
	return games.View{
		Grid: getGrid(r), Status: r.Text(maxText),
		Panel: getList(r, maxList, getLine),
		Keys: getList(r, maxOps, func(r *games.Reader) games.Key {
			return games.Key{Name: getName(r), Help: getName(r), Press: getGamePacket(r), Release: getGamePacket(r)}
		}),
		Pick: ownOpcode(r, getOpcode(r)), Left: r.Int(), Top: r.Int(),
		Sprites: getList(r, maxList, func(r *games.Reader) games.Sprite {
			return games.Sprite{Cell: getCell(r), ID: r.Uint64(), X: r.Int(), Y: r.Int(), Label: r.Text(maxText), Focus: r.Bool()}
		}),
		Minimap: getGrid(r),
		Cues:    getList(r, maxList, func(r *games.Reader) games.Cue { return games.Cue{ID: r.Uint64(), Sound: getName(r)} }),
		Form:    getForm(r),
	}
}

func putLine(w *games.Writer, line games.Line) {
	w.Text(line.Text)
	w.Byte(byte(line.Colour))
}

func getLine(r *games.Reader) games.Line {
	return games.Line{Text: r.Text(maxText), Colour: getColour(r)}
}

// ownOpcode keeps a module from binding a key to the room's commands.
func ownOpcode(r *games.Reader, op games.Opcode) games.Opcode {
	if op != 0 && op < games.FirstOpcode {
		r.Fail()
	}
	return op
}

func getGamePacket(r *games.Reader) games.Packet {
	p := getPacket(r)
	ownOpcode(r, p.Op)
	return p
}

func getColour(r *games.Reader) games.Colour {
	if colour := games.Colour(r.Byte()); colour <= games.Brown {
		return colour
	}
	return games.Plain
}

func putCell(w *games.Writer, c games.Cell) {
	w.Text(c.Glyph)
	w.Byte(byte(c.Colour))
	w.Text(c.Art)
}

func getCell(r *games.Reader) games.Cell {
	return games.Cell{Glyph: r.Text(16), Colour: getColour(r), Art: getName(r)}
}

func putGrid(w *games.Writer, g games.Grid) {
	w.Int(g.Width)
	w.Int(g.Height)
	putList(w, g.Cells, putCell)
}

func getGrid(r *games.Reader) games.Grid {
	g := games.Grid{Width: r.IntIn(0, maxSide), Height: r.IntIn(0, maxSide), Cells: getList(r, maxSide*maxSide, getCell)}
	if len(g.Cells) != g.Width*g.Height {
		r.Fail()
		return games.Grid{}
	}
	return g
}
