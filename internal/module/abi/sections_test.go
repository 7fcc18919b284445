package abi

import (
	"testing"

	"github.com/understudy/understudy/games"
)

func TestSectionsOfALaterVersionAreSkipped(t *testing.T) {
	want := games.Signals{Turn: 0x101, Resign: 0x200, Forfeit: "foul"}
	var body, w games.Writer
	putSignals(&body, &games.Type{Signals: &want})
	body.Text("a later field")
	w.Count(2)
	w.Int(99)
	w.Text("a later section")
	w.Int(1)
	w.Bytes(body.Data)

	var got games.Type
	r := games.Reader{Data: w.Data}
	GetSections(&r, &got)
	if r.End() != nil || got.Declared() != want {
		t.Errorf("got %+v, %v", got.Declared(), r.Err())
	}
}

func FuzzSections(f *testing.F) {
	for _, resign := range []games.Opcode{0x200, games.OpLeft} {
		var w games.Writer
		PutSections(&w, &games.Type{Signals: &games.Signals{Resign: resign}})
		f.Add(w.Data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var got games.Type
		r := games.Reader{Data: data}
		GetSections(&r, &got)
		if resign := got.Declared().Resign; r.End() == nil && resign != 0 && resign < games.FirstOpcode {
			t.Errorf("the room's opcode %#x was accepted", resign)
		}
	})
}
