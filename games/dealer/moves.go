package dealer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/understudy/understudy/games"
)

// NotHeld is why a move with a Held field is refused.
const NotHeld = "you do not hold that"

// A Move is an input that has a Sealed or Held field.
type Move struct {
	Field games.Field
	Value games.Value
	// Public is the data of the fields as the rules get it, with a Sealed one blank. Rest is what follows them.
	Public, Rest []byte
	// Problem says why it cannot be played, or is "".
	Problem string
}

// ReadMove returns nil for a packet whose opcode has no such field.
func ReadMove(t *games.Type, p games.Packet) *Move {
	fields := inputOf(t, p.Op).Fields
	i := slices.IndexFunc(fields, func(f games.Field) bool { return f.Sealed || f.Held })
	if i < 0 {
		return nil
	}
	m, r := &Move{Field: fields[i]}, games.Reader{Data: p.Data}
	read := func() int { return len(p.Data) - len(r.Data) }
	r.Skip(fields[:i]...)
	start := read()
	if m.Field.Kind == games.Text {
		m.Value = games.Value{Text: r.Text(len(r.Data)), IsText: true}
	} else {
		m.Value.Number = r.Int()
	}
	end := read()
	r.Skip(fields[i+1:]...)
	if m.Public, m.Rest = p.Data[:read()], r.Data; m.Field.Sealed {
		m.Public = slices.Concat(m.Public[:start], []byte{0}, m.Public[end:])
	}
	most := games.MaxSecretNumber
	if m.Field.Kind == games.Enum {
		most = min(most, len(m.Field.Choices)-1)
	}
	switch {
	case r.Err() != nil:
		m.Problem = "the move is malformed"
	case len(m.Value.Text) > games.MaxSealedBytes || strings.Contains(m.Value.Text, "\x00"):
		m.Problem = fmt.Sprintf("%s must be text of up to %d bytes", m.Field.Name, games.MaxSealedBytes)
	case m.Value.Number < 0 || m.Value.Number > most:
		m.Problem = fmt.Sprintf("%s must be from 0 to %d", m.Field.Name, most)
	}
	return m
}

func inputOf(t *games.Type, code games.Opcode) games.Op {
	if i := slices.IndexFunc(t.Inputs, func(op games.Op) bool { return op.Code == code }); i >= 0 {
		return t.Inputs[i]
	}
	return games.Op{}
}

// Refuse answers a move in the game's own Refusal, if that has only texts: the reason, then the input's name.
func Refuse(t *games.Type, in games.Input, reason string, out *games.Output) {
	refusal := t.Output(t.Declared().Refusal)
	if refusal == nil || in.Seat < 0 || slices.ContainsFunc(refusal.Fields, func(f games.Field) bool { return f.Kind != games.Text }) {
		return
	}
	var w games.Writer
	for range refusal.Fields {
		w.Text(reason)
		reason = inputOf(t, in.Op).Name
	}
	out.Send(in.Seat, games.Packet{Op: refusal.Code, Data: w.Data})
}
