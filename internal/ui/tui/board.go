package tui

import (
	"image"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
)

// A Board draws a game's views, live or recorded. It remembers where sprites
// were and where it has scrolled to, so use one for each run of views.
type Board struct {
	// Art draws pictures in 256 colours in place of glyphs.
	Art bool
	// Cursor is the cell, within the grid, that is marked while the view has a Pick.
	Cursor image.Point

	sheet  sheet
	trails map[uint64]trail
	scale  int             // rows to a cell; twice as many columns
	window image.Rectangle // the part of the grid shown, in columns and rows
	indent int
}

type trail struct{ at, heading image.Point }

const (
	panelWidth   = 30
	narrowPanel  = 16
	panelGap     = 2
	scrollMargin = 4 // cells kept in sight around the focus
)

// Draw returns at most height lines of width columns: the grid with its sprites, the form
// and, if they fit, the panel, the minimap and as much of extra's end as does.
func (b *Board) Draw(v games.View, width, height int, extra func(width int) []string) []string {
	if v.Width <= 0 || v.Height <= 0 || len(v.Cells) < v.Width*v.Height {
		v.Grid = games.Grid{}
	}
	if v.Form != nil && v.Form.Heading == v.Status { // The status is shown above.
		v.Form = new(*v.Form)
		v.Form.Heading = ""
	}
	switch b.sheet.follow(v.Form); {
	case v.Form == nil:
		return b.drawGrid(v, width, height, extra)
	case v.Width > 0:
		lines := b.drawGrid(v, width, max(height/2, height-len(b.sheet.layOut(v.Form, width, false))), nil)
		return append(lines, b.sheet.draw(v.Form, width, height-len(lines), len(lines))...)
	case width < 76+panelWidth:
		lines := append(b.sheet.draw(v.Form, width, height, 0), b.panel(v, width)...)
		return lines[:max(min(len(lines), height), 0)]
	}
	columns, side := min(width-panelWidth, widestForm+panelGap), b.panel(v, panelWidth-panelGap)
	if extra != nil {
		side = append(append(side, ""), extra(panelWidth-panelGap)...)
	}
	return beside(b.sheet.draw(v.Form, columns, height, 0), columns+panelGap, side[len(side)-max(min(len(side), height), 0):])
}

func (b *Board) drawGrid(v games.View, width, height int, extra func(width int) []string) []string {
	b.scale = 1
	if b.Art && v.Height*2 <= height && v.Width*4+panelGap+narrowPanel+6 <= width {
		b.scale = 2
	}
	whole := image.Pt(v.Width*2*b.scale, v.Height*b.scale)
	columns := min(whole.X, width)
	if whole.X > width && width >= 70 {
		columns = width - panelWidth
	}
	side := min(width-columns-panelGap, panelWidth+10)
	if side < narrowPanel {
		side = -panelGap
	}
	b.indent = (width - columns - panelGap - side) / 2
	places := b.place(v)
	b.scroll(v, places, whole, image.Pt(columns, max(min(whole.Y, height), 0)))

	lines := b.grid(v, places)
	for i := range lines {
		lines[i] = strings.Repeat(" ", b.indent) + lines[i]
	}
	if side < 0 {
		lines = append(lines, b.panel(v, width)...)
		return lines[:max(min(len(lines), height), 0)]
	}
	panel := b.panel(v, side)
	if space := max(len(lines), min(height, max(20, len(panel)+4))) - len(panel) - 1; extra != nil && space > 0 {
		more := extra(side)
		panel = append(append(panel, ""), more[max(len(more)-space, 0):]...)
	}
	return beside(lines, b.indent+columns+panelGap, panel[:max(min(len(panel), height), 0)])
}

// CellAt returns the cell of the grid under a column and row of the last drawing.
func (b *Board) CellAt(column, row int) (cell image.Point, ok bool) {
	p := image.Pt(column-b.indent, row).Add(b.window.Min)
	if !p.In(b.window) {
		return cell, false
	}
	return image.Pt(p.X/(2*b.scale), p.Y/b.scale), true
}

// place returns each sprite's column and row. It rounds the way that the
// sprite is going, so that the first tick of a move already shows.
func (b *Board) place(v games.View) []image.Point {
	round := func(position, steps, heading int) int {
		bias := games.SubCells / 2
		if heading > 0 {
			bias = games.SubCells - 1
		} else if heading < 0 {
			bias = 0
		}
		return (position*steps+bias+games.SubCells*steps)/games.SubCells - steps
	}
	trails, places := make(map[uint64]trail, len(v.Sprites)), make([]image.Point, len(v.Sprites))
	for i, s := range v.Sprites {
		t := trail{at: image.Pt(s.X, s.Y)}
		if old, ok := b.trails[s.ID]; ok && old.at == t.at {
			t = old
		} else if ok {
			t.heading = t.at.Sub(old.at)
		}
		trails[s.ID] = t
		places[i] = image.Pt(
			round(s.X-v.Left*games.SubCells, 2*b.scale, t.heading.X),
			round(s.Y-v.Top*games.SubCells, b.scale, t.heading.Y))
	}
	b.trails = trails
	return places
}

func (b *Board) cellSize() image.Point { return image.Pt(2*b.scale, b.scale) }

// scroll moves the window no more than it takes to keep the focus well inside.
func (b *Board) scroll(v games.View, places []image.Point, whole, size image.Point) {
	cell := b.cellSize()
	focus := image.Pt(b.Cursor.X*cell.X, b.Cursor.Y*cell.Y)
	for i, s := range v.Sprites {
		if s.Focus && v.Pick == 0 {
			focus = places[i]
		}
	}
	follow := func(start, focus, cell, size, whole int) int {
		margin := max(min(scrollMargin*cell, (size-cell)/2), 0)
		start = max(min(start, focus-margin), focus+cell+margin-size)
		return max(min(start, whole-size), 0)
	}
	corner := image.Pt(follow(b.window.Min.X, focus.X, cell.X, size.X, whole.X), follow(b.window.Min.Y, focus.Y, cell.Y, size.Y, whole.Y))
	b.window = image.Rectangle{corner, corner.Add(size)}
}

func (b *Board) grid(v games.View, places []image.Point) []string {
	c, cell := newCanvas(b.window), b.cellSize()
	for y := b.window.Min.Y / cell.Y; y*cell.Y < b.window.Max.Y; y++ {
		for x := b.window.Min.X / cell.X; x*cell.X < b.window.Max.X; x++ {
			rows, style := b.look(v.Cells[y*v.Width+x], b.scale)
			if v.Pick != 0 && b.Cursor == image.Pt(x, y) {
				style = "1;7"
				if b.Art {
					style = picture{fg: max(pictures[v.Cells[y*v.Width+x].Art].fg, ink), bg: 39}.style()
				}
			}
			c.stamp(image.Pt(x*cell.X, y*cell.Y), rows[:b.scale], style)
		}
	}
	for i, s := range v.Sprites {
		rows, style := b.look(s.Cell, b.scale)
		c.stamp(places[i], rows[:b.scale], style)
	}
	return c.lines()
}

// look returns a cell's rows of text and their style.
func (b *Board) look(c games.Cell, scale int) (rows [2]string, style string) {
	glyph := plain.Text(c.Glyph)
	if len(glyph) != 2 || glyph[0] > '~' {
		glyph = ansi.Truncate(glyph, 2, "")
		glyph += strings.Repeat(" ", max(2-ansi.StringWidth(glyph), 0))
	}
	p, known := pictures[c.Art]
	switch {
	case !b.Art:
		p, style = picture{}, sgr(c.Colour)
	case known:
		style = p.style()
	case strings.HasPrefix(c.Art, "player"):
		p = picture{fg: ink, bg: shirts[int(c.Colour)%len(shirts)]}
		if c.Art == "player" {
			p.big = [2]string{"o  o", " " + glyph + " "}
		}
		style = p.style()
	default:
		style = sgr(c.Colour)
	}
	switch {
	case scale == 2 && p.big[0] != "":
		return p.big, style
	case scale == 2:
		return [2]string{" " + glyph + " ", "    "}, style
	case p.small != "":
		glyph = p.small
	}
	return [2]string{glyph}, style
}

func (b *Board) panel(v games.View, width int) []string {
	var lines []string
	for _, line := range v.Panel {
		lines = append(lines, ansi.Truncate(paint(line.Colour, line.Text), width, "…"))
	}
	m := v.Minimap
	if m.Width <= 0 || m.Height <= 0 || len(m.Cells) < m.Width*m.Height {
		return lines
	}
	c := newCanvas(image.Rect(0, 0, min(2*m.Width, width), m.Height))
	for i, cell := range m.Cells[:m.Width*m.Height] {
		rows, style := b.look(cell, 1)
		c.stamp(image.Pt(i%m.Width*2, i/m.Width), rows[:1], style)
	}
	return append(append(lines, ""), c.lines()...)
}
