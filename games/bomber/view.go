package bomber

import (
	"fmt"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/internal/walk"
	"github.com/understudy/understudy/games/world"
)

var (
	tileCells = [256]games.Cell{
		floor:        {Glyph: "  ", Art: "floor"},
		wall:         {Glyph: "##", Colour: games.Dim, Art: "wall"},
		block:        {Glyph: "[]", Colour: games.Brown, Art: "block"},
		bomb:         {Glyph: "()", Colour: games.White, Art: "bomb"},
		flame:        {Glyph: "**", Colour: games.Yellow, Art: "flame"},
		burningBlock: {Glyph: "%%", Colour: games.Orange, Art: "block-burning"},
		moreBombs:    {Glyph: "+B", Colour: games.Cyan, Art: "power-bomb"},
		moreRange:    {Glyph: "+R", Colour: games.Magenta, Art: "power-range"},
		moreSpeed:    {Glyph: "+S", Colour: games.Green, Art: "power-speed"},
	}
	hotBombCell = games.Cell{Glyph: "{}", Colour: games.Red, Art: "bomb-hot"}
	claimedCell = games.Cell{Glyph: "??", Colour: games.Yellow, Art: "claimed"}
	warningCell = games.Cell{Glyph: "!!", Colour: games.Red, Art: "warning"}
)

func (g *game) View(seat int) games.View {
	if seat < 0 || seat >= len(g.players) || !g.players[seat].seated {
		seat = games.Watcher
	}
	v := games.View{Grid: g.grid(), Sprites: g.sprites(seat), Status: g.status(seat), Panel: g.panel(seat), Cues: g.cues.View(soundNames)}
	if seat != games.Watcher {
		v.Keys = append(walk.Keys(), games.Key{Name: "action", Help: "bomb", Press: games.Packet{Op: opPlant}})
	}
	return v
}

func (g *game) grid() games.Grid {
	a := g.arena
	cells := make([]games.Cell, a.width*a.height)
	for i, tile := range g.World.AppendTiles(nil, a.area()) {
		cells[i] = tileCells[tile]
	}
	paint := func(x, y int, under byte, c games.Cell) {
		if a.area().Contains(x, y) && g.World.Tile(x, y) == under {
			cells[y*a.width+x] = c
		}
	}
	for _, e := range g.World.AppendIn(nil, world.Object, a.area()) {
		if fuse := unpack(e).due - g.tick; fuse < fuseTicks/3 && fuse/3%2 == 0 {
			paint(e.X, e.Y, bomb, hotBombCell)
		}
	}
	for _, race := range g.referee.Races {
		paint(race.X, race.Y, floor, claimedCell)
	}
	late := g.clock - g.roundTicks
	for n := a.fallen(late); n < a.fallen(late+ticksPerSecond) && g.playing(); n++ {
		x, y := a.spiral(n)
		paint(x, y, floor, warningCell)
	}
	return games.Grid{Width: a.width, Height: a.height, Cells: cells}
}

func (g *game) sprites(viewer int) []games.Sprite {
	var sprites []games.Sprite
	add := func(seat int) {
		body, p := &g.referee.Walkers[seat], &g.players[seat]
		s := body.Sprite(seat, viewer, p.name)
		if !body.Active {
			s.Glyph, s.Art = "xx", "player-dead"
		}
		if body.Active || p.diedAt > 0 && g.clock-p.diedAt < ticksPerSecond {
			sprites = append(sprites, s)
		}
	}
	for seat := range g.players {
		if seat != viewer {
			add(seat)
		}
	}
	if viewer != games.Watcher {
		add(viewer)
	}
	if len(sprites) > 0 {
		sprites[len(sprites)-1].Focus = true // Those who are out follow someone who is not.
	}
	return sprites
}

func (g *game) status(seat int) string {
	switch {
	case g.endedAt > 0 && g.winner == nobody:
		return "Nobody survived"
	case g.endedAt > 0 && g.name(g.winner) == "":
		return "The winner has left"
	case g.endedAt > 0 && g.winner == seat:
		return "You win the round!"
	case g.endedAt > 0:
		return g.name(g.winner) + " wins the round"
	case !g.playing():
		return "Ready..."
	}
	status := "Sudden death!"
	if seconds := (g.roundTicks - g.clock + ticksPerSecond - 1) / ticksPerSecond; seconds > 0 {
		status = fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
	}
	if seat == games.Watcher {
		return status
	}
	if news := g.news(seat); news != "" {
		status += "  " + news
	}
	return status
}

func (g *game) news(seat int) string {
	switch p := &g.players[seat]; {
	case g.referee.Walkers[seat].Active && g.entered < 2:
		return "Practice, until someone joins"
	case g.referee.Walkers[seat].Active:
		return g.referee.Notice(g.tick, seat, g.name)
	case p.diedAt == 0:
		return "You play in the next round"
	case p.killer == seat:
		return "Your own bomb got you"
	case g.name(p.killer) == "":
		return "You are out"
	default:
		return g.name(p.killer) + " got you"
	}
}

func (g *game) panel(viewer int) []games.Line {
	title := fmt.Sprintf("Round %d", g.round)
	if g.rounds > 0 {
		title += fmt.Sprintf(" of %d", g.rounds)
	}
	lines := []games.Line{{Text: title}}
	if viewer != games.Watcher && g.referee.Walkers[viewer].Active {
		p, speed := &g.players[viewer], (g.referee.Walkers[viewer].Speed-firstSpeed)/speedUp+1
		lines = append(lines, games.Line{Text: fmt.Sprintf("Bombs %d  Range %d  Speed %d", p.owned, p.blast, speed)})
	}
	lines = append(lines, games.Line{}, games.Line{Text: "   wins kills", Colour: games.Dim})
	for _, seat := range g.standings() {
		p, body := &g.players[seat], &g.referee.Walkers[seat]
		look := body.Sprite(seat, viewer, "").Cell
		if !body.Active {
			look = games.Cell{Glyph: "xx", Colour: games.Dim}
		}
		lines = append(lines, games.Line{Text: fmt.Sprintf("%s %4d %5d  %s", look.Glyph, p.wins, p.kills, p.name), Colour: look.Colour})
	}
	return lines
}
