package abi_test

import (
	"reflect"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/module/abi"
	"github.com/understudy/understudy/internal/verify/quiz"
)

func FuzzView(f *testing.F) {
	game, _ := quiz.Type().New(games.Setup{})
	for _, view := range []games.View{game.View(0), {Status: "no form, as in earlier releases"}} {
		var w games.Writer
		abi.PutView(&w, &view)
		if got := abi.GetView(&games.Reader{Data: w.Data}); !reflect.DeepEqual(got, view) {
			f.Errorf("%+v came back as %+v", view.Form, got.Form)
		}
		f.Add(w.Data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r := games.Reader{Data: data}
		for _, item := range abi.GetView(&r).Form.Items() {
			if r.Err() == nil && item.Send.Op != 0 && item.Send.Op < games.FirstOpcode {
				t.Errorf("an item sends the room's command %#x", item.Send.Op)
			}
		}
	})
}

func TestAModuleKeepsItsAudience(t *testing.T) {
	var w games.Writer
	abi.PutType(&w, quiz.Type())
	abi.PutSections(&w, quiz.Type())
	r := games.Reader{Data: w.Data}
	got, _ := abi.GetType(&r)
	if abi.GetSections(&r, got); !reflect.DeepEqual(got.Inputs, quiz.Type().Inputs) {
		t.Errorf("its inputs are %+v", got.Inputs)
	}
}
