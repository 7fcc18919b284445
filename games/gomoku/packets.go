package gomoku

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gomoku/rules"
)

func (g *game) Observe(seat int) []games.Packet {
	packets := []games.Packet{g.beginPacket(seat)}
	switch {
	case g.over() && g.colour(seat) != rules.Empty:
		packets = append(packets, g.endPacket(seat))
	case seat == g.mover:
		packets = append(packets, g.turnPacket())
	}
	return packets
}

func (g *game) colour(seat int) rules.Stone {
	switch seat {
	case g.black:
		return rules.Black
	case 1 - g.black:
		return rules.White
	}
	return rules.Empty
}

func (g *game) announce(out *games.Output) {
	for _, seat := range []int{0, 1, games.Watcher} {
		out.Send(seat, g.beginPacket(seat))
	}
}

func (g *game) beginPacket(seat int) games.Packet {
	var w games.Writer
	w.Int(g.size)
	w.Int(int(g.rule))
	w.Int(int(g.colour(seat)))
	writeMoves(&w, g.board)
	return games.Packet{Op: opGameBegin, Data: w.Data}
}

func (g *game) turnPacket() games.Packet {
	return games.NewPacket(opTurn, g.timeLeft(g.mover), g.matchLeft(g.mover), int(g.phase))
}

func (g *game) endPacket(seat int) games.Packet {
	var w games.Writer
	switch {
	case g.winner == nobody:
		w.Int(resultDraw)
	case g.winner != seat:
		w.Int(resultLoss)
	case g.ending == deserted:
		w.Int(resultDeserter)
	default:
		w.Int(resultWin)
	}
	w.Text(g.ending)
	return games.Packet{Op: opGameEnd, Data: w.Data}
}
