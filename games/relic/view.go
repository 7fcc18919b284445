package relic

import (
	"fmt"
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/internal/walk"
	"github.com/understudy/understudy/games/world"
)

const (
	minimapSide = 9
	panelSeats  = 5
)

var (
	tileCells = map[byte]games.Cell{
		grass: {Glyph: "  ", Art: "grass"},
		rock:  {Glyph: "##", Colour: games.Dim, Art: "wall"},
		tree:  {Glyph: "/\\", Colour: games.Green, Art: "tree"},
		water: {Glyph: "~~", Colour: games.Blue, Art: "water"},
	}
	thingCells = [...]games.Cell{
		flower: {Glyph: " ,", Colour: games.Dim, Art: "flower"},
		coin:   {Glyph: "$ ", Colour: games.Yellow, Art: "treasure"},
		gem:    {Glyph: "<>", Colour: games.Cyan, Art: "treasure-gem"},
		relic:  {Glyph: "**", Colour: games.Orange, Art: "treasure-relic"},
		shrine: {Glyph: ">>", Colour: games.White, Art: "shrine"},
		npc:    {Glyph: "&&", Colour: games.Magenta, Art: "npc"},
	}
	claimedCell = games.Cell{Glyph: "??", Colour: games.Yellow, Art: "claimed"}
	minimapCell = games.Cell{Glyph: ". ", Colour: games.Dim, Art: "grass"}
)

func (g *game) View(seat int) games.View {
	followed := g.followed(seat)
	if followed != seat {
		seat = games.Watcher
	}
	a := g.sight(followed)
	v := games.View{
		Grid: games.Grid{Width: a.Width, Height: a.Height, Cells: make([]games.Cell, a.Width*a.Height)},
		Left: a.X, Top: a.Y,
		Status: g.status(seat, a), Panel: g.panel(seat), Minimap: g.minimap(seat), Cues: g.sounds(seat),
	}
	for i := range v.Cells {
		v.Cells[i] = tileCells[g.tile(a.X+i%a.Width, a.Y+i/a.Width)]
	}
	at := func(x, y int) *games.Cell { return &v.Cells[(y-a.Y)*a.Width+x-a.X] }
	for _, e := range g.thingsIn(a) {
		if kind := kindOf(e); kind == npc {
			v.Sprites = append(v.Sprites, g.npcSprite(e))
		} else if *at(e.X, e.Y) != thingCells[relic] {
			*at(e.X, e.Y) = thingCells[kind]
		}
	}
	for _, e := range g.claimedIn(a) {
		*at(e.X, e.Y) = claimedCell
	}
	seats, strangers := g.company(a, followed)
	for _, f := range strangers {
		v.Sprites = append(v.Sprites, f.sprite(false))
	}
	for _, s := range seats {
		if s != followed {
			v.Sprites = append(v.Sprites, g.sprite(s, seat))
		}
	}
	if followed != games.Watcher {
		v.Sprites = append(v.Sprites, g.sprite(followed, seat))
		v.Sprites[len(v.Sprites)-1].Focus = true
	}
	if seat != games.Watcher {
		v.Keys = walk.Keys()
	}
	return v
}

func (g *game) name(seat int) string { return g.players[seat].name }

func (g *game) sprite(seat, viewer int) games.Sprite {
	if g.region != nil {
		return (&figure{g.players[seat], g.referee.Walkers[seat]}).sprite(seat == viewer)
	}
	return g.referee.Walkers[seat].Sprite(seat, viewer, g.name(seat))
}

// npcSprite glides in from the tile that the NPC last left.
func (g *game) npcSprite(e world.Entity) games.Sprite {
	dir := min(e.State, uint64(walk.Stop))
	behind := games.SubCells * (npcPace - npcPhase(e, g.tick)) / npcPace
	return games.Sprite{
		Cell: thingCells[npc], ID: uint64(e.GUID),
		X: e.X*games.SubCells - walk.DX[dir]*behind, Y: e.Y*games.SubCells - walk.DY[dir]*behind,
	}
}

func (g *game) minimap(viewer int) games.Grid {
	cells := slices.Repeat([]games.Cell{minimapCell}, minimapSide*minimapSide)
	square := func(x, y int) *games.Cell { return &cells[y*minimapSide/g.height*minimapSide+x*minimapSide/g.width] }
	markSeat := func(seat int) {
		if g.seated(seat) {
			*square(g.referee.Walkers[seat].Cell()) = g.sprite(seat, viewer).Cell
		}
	}
	for seat := range g.players {
		markSeat(seat)
	}
	markSeat(viewer)
	// The relic goes on top, since everyone crowds round it, and shares its square with the viewer.
	look := thingCells[relic]
	if g.seated(viewer) && square(g.referee.Walkers[viewer].Cell()) == square(g.relicX, g.relicY) {
		look.Glyph = "@*"
	}
	*square(g.relicX, g.relicY) = look
	return games.Grid{Width: minimapSide, Height: minimapSide, Cells: cells}
}

func (g *game) status(seat int, sight world.Area) string {
	bearing := func(d int, less, more string) string {
		if d < 0 {
			return fmt.Sprint(-d, less)
		}
		return fmt.Sprint(d, more)
	}
	status := "Relic: " + bearing(g.relicX-sight.X-sightX, " left", " right") + ", " + bearing(g.relicY-sight.Y-sightY, " up", " down")
	if left := g.ticksLeft(); left >= 0 {
		seconds := (left + ticksPerSecond - 1) / ticksPerSecond
		status = fmt.Sprintf("%d:%02d  %s", seconds/60, seconds%60, status)
	}
	if seat == games.Watcher {
		return status
	}
	if p := &g.players[seat]; p.noticeTicks > 0 {
		status += "  " + p.notice
	}
	if notice := g.referee.Notice(g.tick, seat, g.name); notice != "" {
		status += "  " + notice
	}
	return status
}

// panel lists the leaders, and the viewer.
func (g *game) panel(viewer int) []games.Line {
	var lines []games.Line
	place, order := 0, g.standings()
	for i, seat := range order {
		if i == 0 || g.compare(order[i-1], seat) != 0 {
			place = i + 1
		}
		if i < panelSeats || seat == viewer {
			look := g.sprite(seat, viewer)
			lines = append(lines, games.Line{Text: fmt.Sprintf("%d. %s %4d %s", place, look.Glyph, g.players[seat].score, g.name(seat)), Colour: look.Colour})
		}
	}
	return lines
}

// sounds are the relic's, which all hear, and the player's own.
func (g *game) sounds(seat int) []games.Cue {
	cues := g.cues.View(soundNames)
	if seat == games.Watcher {
		return cues
	}
	p := &g.players[seat]
	if p.glee > 0 {
		cues = append(cues, games.Cue{ID: uint64(p.finds)<<4 | 1, Sound: "pickup"})
	}
	if speed := g.referee.Walkers[seat].Speed; speed == slowSpeed {
		cues = append(cues, games.Cue{ID: uint64(p.spells)<<4 | 2, Sound: "slow"})
	} else if p.spell > fastTicks-ticksPerSecond {
		cues = append(cues, games.Cue{ID: uint64(p.spells)<<4 | 3, Sound: "fast"})
	}
	return cues
}
