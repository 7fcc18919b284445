package contestant

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
)

// ToMove reports whether a seat should be asked to act. In a game of turns that
// has no Turn signal, every seat is.
func ToMove(game *games.Type, observation []games.Packet) bool {
	if game.RealTime {
		return true
	}
	turn := game.Declared().Turn
	return turn == 0 || slices.ContainsFunc(observation, func(p games.Packet) bool { return p.Op == turn })
}

// clocks returns the time that a game's Turn signal allows for this move and
// for the match. Each is 0 where there is no limit.
func clocks(game *games.Type, observation []games.Packet) (turn, match time.Duration) {
	op := game.Output(game.Declared().Turn)
	i := slices.IndexFunc(observation, func(p games.Packet) bool { return op != nil && p.Op == op.Code })
	if i < 0 {
		return 0, 0
	}
	r := games.Reader{Data: observation[i].Data}
	for _, field := range op.Fields {
		if field.Kind != games.Int {
			break
		}
		millis := r.Int()
		if millis == math.MaxInt32 || r.Err() != nil {
			continue
		}
		switch left := time.Duration(max(millis, 1)) * time.Millisecond; field.Name {
		case "time_left_ms":
			turn = left
		case "match_left_ms":
			match = left
		}
	}
	return turn, match
}

// illegalMove puts a game's Refusal signal into words.
func illegalMove(op *games.Op, data []byte) error {
	return fmt.Errorf("made an illegal move: %s", refusalReason(op, data))
}

// Refused returns why a game refused one of a seat's moves, if its messages say so.
func Refused(game *games.Type, seat int, messages []games.Message) (reason string, refused bool) {
	op := game.Output(game.Declared().Refusal)
	for _, m := range messages {
		if op != nil && m.Op == op.Code && m.Seat == seat {
			return refusalReason(op, m.Data), true
		}
	}
	return "", false
}

func refusalReason(op *games.Op, data []byte) string {
	if len(op.Fields) == 0 || op.Fields[0].Kind != games.Text {
		return "the game refused it"
	}
	r := games.Reader{Data: data}
	return r.Text(len(data))
}
