package script

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/opjson"
	"github.com/understudy/understudy/internal/module/abi"
)

// viewAnswer is a games.View whose packets are actions.
type viewAnswer struct {
	games.View
	Keys []struct {
		Name, Help     string
		Press, Release json.RawMessage
	}
	Pick string
	// Sends has the action of each of the form's items, in order. A box's has a blank for its last field.
	Sends []json.RawMessage
}

// View shows why, if the script cannot draw itself. That changes no state, so the match goes on.
func (g *game) View(seat int) (view games.View) {
	if g.viewError == nil {
		view, g.viewError = g.view(seat)
	}
	if g.viewError != nil {
		return games.View{Status: "The view failed: " + g.lines.explain(g.viewError).Error()}
	}
	return view
}

func (g *game) view(seat int) (games.View, error) {
	var given viewAnswer
	if err := g.read(&given, "view", g.step, seat, g.knownJSON()); err != nil {
		return given.View, err
	}
	var mistakes error
	packet := func(action json.RawMessage) (p games.Packet) {
		if action != nil && string(action) != "null" {
			var err error
			p, err = opjson.Decode(g.kind.Inputs, action)
			mistakes = errors.Join(mistakes, err)
		}
		return p
	}
	for _, key := range given.Keys {
		given.View.Keys = append(given.View.Keys, games.Key{Name: key.Name, Help: key.Help, Press: packet(key.Press), Release: packet(key.Release)})
	}
	if given.Pick != "" {
		given.View.Pick = packet(fmt.Appendf(nil, `{"op":%s,"x":0,"y":0}`, opjson.AppendString(nil, given.Pick))).Op
	}
	if form, sends := given.Form, given.Sends; len(form.Items()) == len(sends) && form != nil {
		for _, group := range form.Groups {
			for i := range group.Items {
				item := &group.Items[i]
				if item.Send, sends = packet(sends[0]), sends[1:]; item.Kind.IsBox() {
					item.Send.Data = bytes.TrimSuffix(item.Send.Data, []byte{0})
				}
			}
		}
	}
	mistakes = errors.Join(mistakes, given.Form.Check())
	// It is held to the limits of a module's.
	var w games.Writer
	abi.PutView(&w, &given.View)
	r := games.Reader{Data: w.Data}
	view := abi.GetView(&r)
	if r.End() != nil {
		mistakes = errors.New("its rows differ in length, or it is past a limit")
	}
	return view, mistakes
}
