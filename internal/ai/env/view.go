package env

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/session"
)

// view answers with the first seat's screen, as rows of glyphs and of their colours.
func (s *server) view(r request) ([]byte, error) {
	e := s.episodes[r.Env]
	if e == nil {
		return nil, errNoEpisode
	}
	v := e.Game().View(0)
	if v.Width <= 0 || len(v.Cells) != v.Width*v.Height {
		v.Grid = games.Grid{}
	}
	rows, colours := make([][]string, v.Height), make([][]int, v.Height)
	for i, cell := range v.Cells {
		y := i / v.Width
		rows[y], colours[y] = append(rows[y], plain.Text(cell.Glyph)), append(colours[y], int(cell.Colour))
	}
	for _, sprite := range v.Sprites {
		x, y := (sprite.X+games.SubCells/2)/games.SubCells-v.Left, (sprite.Y+games.SubCells/2)/games.SubCells-v.Top
		if x >= 0 && x < v.Width && y >= 0 && y < v.Height {
			rows[y][x], colours[y][x] = plain.Text(sprite.Glyph), int(sprite.Colour)
		}
	}
	return session.AppendObject(nil, "view", map[string]any{"glyphs": rows, "colours": colours, "status": plain.Text(v.Status)}), nil
}
