package gomoku

import (
	"fmt"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gomoku/rules"
)

var (
	pointCell     = games.Cell{Glyph: ". ", Colour: games.Dim, Art: "point"}
	forbiddenCell = games.Cell{Glyph: "- ", Colour: games.Dim, Art: "point-forbidden"}
	stoneCells    = [...]games.Cell{
		rules.Black: {Glyph: "X ", Colour: games.Red, Art: "stone-black"},
		rules.White: {Glyph: "O ", Colour: games.Cyan, Art: "stone-white"},
	}
	colourNames = [...]string{rules.Black: "Black", rules.White: "White"}
	prompts     = [...]string{
		playing:       "Your move",
		opening:       "Swap2: place black, white, black",
		choosing:      "Swap2: play white, take black, or offer two",
		offering:      "Swap2: place white, then black",
		choosingAgain: "Swap2: play white, or take black",
	}
)

func (g *game) View(seat int) games.View {
	myMove := seat == g.mover && !g.over()
	v := games.View{Grid: g.grid(myMove), Status: g.status(seat), Panel: g.panel(), Cues: g.cues(seat)}
	if myMove {
		v.Pick = opPlace
		if g.hasChoice() {
			v.Keys = append(v.Keys, games.Key{Name: "x", Help: "take black", Press: games.Packet{Op: opSwap}})
		}
		if g.phase == choosing {
			v.Keys = append(v.Keys, games.Key{Name: "o", Help: "offer two", Press: games.Packet{Op: opOffer}})
		}
	}
	if g.colour(seat) != rules.Empty && !g.over() {
		v.Keys = append(v.Keys, games.Key{Name: "g", Help: "give up", Press: games.Packet{Op: opResign}})
	}
	return v
}

func (g *game) grid(showFouls bool) games.Grid {
	cells := make([]games.Cell, g.size*g.size)
	for i := range cells {
		p := rules.Point{X: i % g.size, Y: i / g.size}
		switch stone := g.board.At(p); {
		case stone != rules.Empty:
			cells[i] = stoneCells[stone]
		case showFouls && g.board.Check(p) != nil:
			cells[i] = forbiddenCell
		default:
			cells[i] = pointCell
		}
	}
	mark := func(p rules.Point, sign, art string) {
		c := &cells[p.Y*g.size+p.X]
		c.Glyph, c.Art = c.Glyph[:1]+sign, c.Art+art
	}
	five := g.board.Five()
	for _, p := range five {
		mark(p, "*", "-win")
	}
	if moves := g.board.Moves(); five == nil && len(moves) > 0 {
		mark(moves[len(moves)-1], "<", "-last")
	}
	return games.Grid{Width: g.size, Height: g.size, Cells: cells}
}

func (g *game) status(seat int) string {
	switch {
	case g.over() && g.winner == nobody:
		return "Draw: " + g.ending
	case g.over() && g.winner == seat:
		return "You win: " + g.ending
	case g.over():
		return g.names[g.winner] + " wins: " + g.ending
	}
	status := g.names[g.mover] + " to move"
	if seat == g.mover {
		status = prompts[g.phase]
	} else if g.players[g.mover].away {
		status = "Waiting for " + g.names[g.mover] + " to return"
	}
	if g.colour(seat) != rules.Empty && g.players[seat].refusal != "" {
		status += " (" + g.players[seat].refusal + ")"
	}
	return status
}

func (g *game) panel() []games.Line {
	var lines []games.Line
	for _, seat := range []int{g.black, 1 - g.black} {
		stone := g.colour(seat)
		look, pointer, detail := stoneCells[stone], "  ", "    "+colourNames[stone]
		if g.phase != playing {
			look, detail = games.Cell{Glyph: "? "}, "    colour open"
		}
		if seat == g.mover && !g.over() {
			pointer = "> "
		}
		if ms := g.shownClock(seat); ms != unlimited {
			seconds := (ms + 999) / 1000
			detail += fmt.Sprintf("  %d:%02d", seconds/60, seconds%60)
		}
		if g.players[seat].away {
			detail += "  away"
		}
		lines = append(lines,
			games.Line{Text: pointer + look.Glyph + g.names[seat], Colour: look.Colour},
			games.Line{Text: detail, Colour: games.Dim})
	}
	summary := fmt.Sprintf("%s, stones: %d", ruleNames()[g.rule], len(g.board.Moves()))
	return append(lines, games.Line{}, games.Line{Text: summary, Colour: games.Dim})
}

// shownClock leaves out the clock of a turn that the end of the match has forestalled.
func (g *game) shownClock(seat int) int {
	if g.over() && g.timeLeft(seat) > 0 {
		return g.matchLeft(seat)
	}
	return g.timeLeft(seat)
}

func (g *game) cues(seat int) []games.Cue {
	var cues []games.Cue
	if n := len(g.board.Moves()); n > 0 {
		cues = append(cues, games.Cue{ID: uint64(n), Sound: "stone"})
	}
	if g.over() {
		sound := "end"
		if g.winner != nobody && g.winner == seat {
			sound = "win"
		}
		cues = append(cues, games.Cue{ID: 1 << 32, Sound: sound})
	}
	return cues
}
