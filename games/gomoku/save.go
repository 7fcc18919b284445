package gomoku

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gomoku/rules"
)

func (g *game) Save(w *games.Writer) {
	writeMoves(w, g.board)
	for _, p := range g.players {
		w.Int(p.used)
		w.Bool(p.away)
		w.Text(p.refusal)
	}
	w.Bool(g.begun)
	w.Int(int(g.phase))
	w.Int(g.black)
	w.Int(g.mover)
	w.Int(g.turnUsed)
	w.Text(g.ending)
	w.Int(g.winner)
}

func (g *game) Load(r *games.Reader) error {
	g.board = readMoves(r, g.size, g.rule)
	for i := range g.players {
		g.players[i] = player{used: r.IntIn(0, g.matchTicks+1), away: r.Bool(), refusal: r.Text(maxReason)}
	}
	g.begun = r.Bool()
	g.phase = phase(r.IntIn(0, int(choosingAgain)))
	g.black = r.IntIn(0, 1)
	g.mover = r.IntIn(0, 1)
	g.turnUsed = r.IntIn(0, g.turnTicks+1)
	g.ending = r.Text(maxReason)
	g.winner = r.IntIn(nobody, 1)
	return r.Err()
}

func writeMoves(w *games.Writer, board *rules.Board) {
	w.Count(len(board.Moves()))
	for _, p := range board.Moves() {
		w.Int(p.X)
		w.Int(p.Y)
	}
}

func readMoves(r *games.Reader, size int, rule rules.Rule) *rules.Board {
	board := rules.NewBoard(size, rule)
	for range r.Count(size * size) {
		if board.Play(rules.Point{X: r.Int(), Y: r.Int()}) != nil {
			r.Fail()
			break
		}
	}
	return board
}
