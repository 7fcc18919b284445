package main

import (
	"fmt"

	"github.com/understudy/understudy/games"
)

// The plain view has a cell for each 100 mm, inside a rail.
const cell, columns, rows = 100, 2*halfLength/100 + 3, 2*halfWidth/100 + 2

var keys = []games.Key{pushKey("up", 0, -100), pushKey("down", 0, 100), pushKey("left", -100, 0), pushKey("right", 100, 0)}

func pushKey(name string, x, y int) games.Key {
	return games.Key{Name: name, Help: "move", Press: games.NewPacket(opPush, x, y), Release: games.NewPacket(opPush, 0, 0)}
}

var rink = func() games.Grid {
	grid := games.Grid{Width: columns, Height: rows}
	for i := range columns * rows {
		x, y, look := i%columns, i/columns, games.Cell{Glyph: "  ", Art: "floor"}
		switch atEnd, fromMiddle := x == 0 || x == columns-1, max(y-rows/2, rows/2-y); {
		case atEnd && fromMiddle*cell <= halfGoal:
			look = games.Cell{Glyph: "::", Colour: games.SeatColour(min(x, 1))}
		case atEnd || y == 0 || y == rows-1:
			look = games.Cell{Glyph: "##", Colour: games.Dim, Art: "wall"}
		case x == columns/2:
			look = games.Cell{Glyph: "..", Colour: games.Dim}
		}
		grid.Cells = append(grid.Cells, look)
	}
	return grid
}()

func sprite(id int, at complex128, look games.Cell) games.Sprite {
	corner := (at/cell + complex(columns/2, rows/2)) * games.SubCells
	return games.Sprite{Cell: look, ID: uint64(id), X: int(real(corner)), Y: int(imag(corner))}
}

func (g *game) View(viewer int) games.View {
	goals := g.score[0] + g.score[1]
	view := games.View{Grid: rink, Status: fmt.Sprintf("Red %d : %d Blue", g.score[0], g.score[1])}
	// Each serve is a new puck, which does not glide from the goal.
	view.Sprites = append(view.Sprites, sprite(seats+goals, g.puck, games.Cell{Glyph: "()", Colour: games.White, Art: "stone-white"}))
	for seat, m := range g.mallets {
		look := games.Cell{Glyph: [...]string{"RR", "BB"}[seat%2], Colour: games.SeatColour(seat % 2), Art: "player"}
		if seat == viewer {
			look.Glyph, view.Keys = "@@", keys
		}
		if m.seated {
			view.Sprites = append(view.Sprites, sprite(seat, m.at, look))
		}
	}
	if g.wait > 0 && goals > 0 {
		view.Cues = []games.Cue{{ID: uint64(2 * goals), Sound: "win"}}
	} else if g.hits > 0 {
		view.Cues = []games.Cue{{ID: uint64(2*g.hits + 1), Sound: "stone"}}
	}
	return view
}

func (g *game) Observe(int) []games.Packet {
	table := games.NewPacket(opTable, int(real(g.puck)), int(imag(g.puck)), int(real(g.velocity)), int(imag(g.velocity)), g.score[0], g.score[1])
	var mallets games.Writer
	count := 0
	for seat, m := range g.mallets {
		if m.seated {
			count++
			mallets.Int(seat)
			mallets.Int(int(real(m.at)))
			mallets.Int(int(imag(m.at)))
		}
	}
	w := games.Writer{Data: table.Data}
	w.Count(count)
	table.Data = append(w.Data, mallets.Data...)
	return []games.Packet{table}
}
