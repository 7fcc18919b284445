package tui

import (
	"image"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// A canvas is a window of terminal columns that can be drawn over.
type canvas struct {
	bounds image.Rectangle
	spots  []spot
}

// A spot with no text is the right half of a wide character.
type spot struct {
	text, style string
	wide        bool
}

func newCanvas(bounds image.Rectangle) *canvas {
	return &canvas{bounds, make([]spot, bounds.Dx()*bounds.Dy())}
}

func (c *canvas) set(p image.Point, s spot) {
	if p.In(c.bounds) {
		c.spots[(p.Y-c.bounds.Min.Y)*c.bounds.Dx()+p.X-c.bounds.Min.X] = s
	}
}

func (c *canvas) stamp(at image.Point, rows []string, style string) {
	for y, text := range rows {
		for p := at.Add(image.Pt(0, y)); text != ""; {
			cluster, width := ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
			text = text[len(cluster):]
			if width > 0 {
				c.set(p, spot{cluster, style, width > 1})
			}
			if width > 1 {
				c.set(p.Add(image.Pt(1, 0)), spot{style: style})
			}
			p.X += width
		}
	}
}

func (c *canvas) lines() []string {
	lines, width := make([]string, c.bounds.Dy()), c.bounds.Dx()
	for y := range lines {
		var line strings.Builder
		row, style := c.spots[y*width:][:width], ""
		for x := 0; x < width; x++ {
			s := row[x]
			if s.wide && x+1 < width && row[x+1].text == "" {
				x++
			} else if s.wide || s.text == "" {
				s.text = " " // Its other half is covered, or out of sight.
			}
			if s.style != style {
				line.WriteString("\x1b[0;" + s.style + "m")
				style = s.style
			}
			line.WriteString(s.text)
		}
		lines[y] = line.String() + ansi.ResetStyle
	}
	return lines
}
