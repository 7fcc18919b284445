package main

import (
	"image/color"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/ebitenutil"
	"github.com/hajimehoshi/ebiten/v2/vector"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/node"
)

// margin leaves space for a line of text above the board, and one below.
const margin = 24

var palette = map[games.Colour]color.RGBA{
	games.Plain: {24, 28, 32, 255}, games.Dim: {80, 84, 92, 255}, games.Red: {230, 70, 70, 255}, games.Blue: {70, 130, 240, 255},
	games.Green: {70, 190, 100, 255}, games.Yellow: {240, 210, 70, 255}, games.Magenta: {210, 90, 210, 255}, games.Cyan: {70, 200, 210, 255},
	games.Orange: {240, 140, 50, 255}, games.White: {235, 235, 235, 255}, games.Brown: {135, 95, 60, 255},
}

// board draws a game of 25 ticks a second smoothly at any frame rate.
type board struct {
	view games.View
	at   node.Moment
	// before has the sprites of the tick before.
	before []games.Sprite
}

func (b *board) show(view games.View, at node.Moment) {
	if at.Tick != b.at.Tick {
		b.before = b.view.Sprites
	}
	b.view, b.at = view, at
}

// position is in cells, part of the way from where the sprite was a tick ago.
func (b *board) position(s games.Sprite) (x, y float32) {
	from := s
	for _, old := range b.before {
		if old.ID == s.ID {
			from = old
		}
	}
	between := func(a, z int) float32 { return (float32(a) + float32(z-a)*float32(b.at.Fraction)) / games.SubCells }
	return between(from.X, s.X), between(from.Y, s.Y)
}

func (b *board) draw(image *ebiten.Image) {
	v := &b.view
	if len(v.Cells) == 0 {
		return
	}
	size := float32(min(width/v.Width, (height-2*margin)/v.Height))
	left := (width - size*float32(v.Width)) / 2
	for i, cell := range v.Cells {
		x, y := left+size*float32(i%v.Width), margin+size*float32(i/v.Width)
		vector.FillRect(image, x, y, size-1, size-1, palette[cell.Colour], false)
	}
	for _, s := range v.Sprites {
		column, row := b.position(s)
		x, y := left+size*column, margin+size*row
		vector.FillCircle(image, x+size/2, y+size/2, size*0.4, palette[s.Colour], false)
		ebitenutil.DebugPrintAt(image, s.Label, int(x), int(y)-16)
	}
	ebitenutil.DebugPrintAt(image, v.Status, 16, 4)
}
