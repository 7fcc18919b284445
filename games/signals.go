package games

import "strings"

// Signals name the packets and results of a game that rooms, clients and the
// arena act on. A zero field means that the game has no such thing.
type Signals struct {
	// Turn is the output whose presence in an observation asks that seat to
	// move. With none, every seat is always asked. If it starts with Int fields named
	// time_left_ms or match_left_ms, programs are told those clocks.
	Turn Opcode
	// Refusal is the output that tells a seat that its move was refused. If its
	// first field is Text, that is the reason.
	Refusal Opcode
	// Resign is the input, with no data, that gives up the match. It is sent
	// for a program that has failed.
	Resign Opcode
	// RoomFull is the output, with no data, that the room sends to a player who
	// must wait for a seat.
	RoomFull Opcode
	// Forfeit is how Result.Reason starts when the loser broke a rule.
	Forfeit string
	// TimeUp is how Result.Reason starts when a clock ended play that could have
	// gone on. In training, such an episode is truncated and not terminated.
	TimeUp string
}

// Declared returns the game's Signals. A game that declares none is understood
// by the names that gomoku uses: MSG_TURN, MSG_ILLEGAL, CMSG_RESIGN,
// MSG_SERVERFULL, and a reason that starts "illegal move"; and by relic's "time is up".
func (t *Type) Declared() Signals {
	if t.Signals != nil {
		return *t.Signals
	}
	return Signals{
		Turn:     codeNamed(t.Outputs, "MSG_TURN"),
		Refusal:  codeNamed(t.Outputs, "MSG_ILLEGAL"),
		Resign:   codeNamed(t.Inputs, "CMSG_RESIGN"),
		RoomFull: codeNamed(t.Outputs, "MSG_SERVERFULL"),
		Forfeit:  "illegal move",
		TimeUp:   "time is up",
	}
}

// IsForfeit reports whether a result says that the loser broke a rule.
func (s Signals) IsForfeit(r *Result) bool {
	return s.Forfeit != "" && strings.HasPrefix(r.Reason, s.Forfeit)
}

// Output describes one of the game's Outputs, or is nil if it has no such
// opcode, as for a signal that it lacks.
func (t *Type) Output(code Opcode) *Op {
	for i := range t.Outputs {
		if t.Outputs[i].Code == code {
			return &t.Outputs[i]
		}
	}
	return nil
}

func codeNamed(ops []Op, name string) Opcode {
	for _, op := range ops {
		if op.Name == name {
			return op.Code
		}
	}
	return 0
}
