package abi

import (
	"slices"

	"github.com/understudy/understudy/games"
)

func putForm(w *games.Writer, f *games.Form) {
	w.Text(f.Heading)
	putList(w, f.Lines, putLine)
	w.Int(f.MillisLeft)
	w.Int(f.MillisAllowed)
	putList(w, f.Groups, func(w *games.Writer, group games.Group) {
		w.Text(group.Label)
		putList(w, group.Items, putItem)
	})
}

// getForm returns nil for a view that ends without one.
func getForm(r *games.Reader) *games.Form {
	if len(r.Data) == 0 {
		return nil
	}
	f := &games.Form{Heading: r.Text(maxText), Lines: getList(r, maxList, getLine), MillisLeft: r.Int(), MillisAllowed: r.Int()}
	space := games.MaxFormItems
	f.Groups = getList(r, games.MaxFormGroups, func(r *games.Reader) games.Group {
		group := games.Group{Label: r.Text(maxText), Items: getList(r, space, getItem)}
		space -= len(group.Items)
		return group
	})
	return f
}

func putItem(w *games.Writer, item games.Item) {
	w.Int(int(item.Kind))
	w.Text(item.Label)
	w.Text(item.Note)
	w.Byte(byte(item.Colour))
	w.Int(item.Count)
	w.Bool(item.Marked)
	putPacket(w, item.Send)
	w.Int(item.Min)
	w.Int(item.Max)
}

func getItem(r *games.Reader) games.Item {
	return games.Item{
		Kind: games.ItemKind(r.IntIn(0, int(games.NumberBox))), Label: r.Text(maxText), Note: r.Text(maxText), Colour: getColour(r),
		Count: r.Int(), Marked: r.Bool(), Send: getGamePacket(r), Min: r.Int(), Max: r.Int(),
	}
}

// The audience section lists the inputs that watchers may send.

func hasAudience(t *games.Type) bool {
	return slices.ContainsFunc(t.Inputs, func(op games.Op) bool { return op.Audience })
}

func putAudience(w *games.Writer, t *games.Type) {
	open := slices.DeleteFunc(slices.Clone(t.Inputs), func(op games.Op) bool { return !op.Audience })
	putList(w, open, func(w *games.Writer, op games.Op) { w.Int(int(op.Code)) })
}

func getAudience(r *games.Reader, t *games.Type) {
	open := getList(r, maxOps, getOpcode)
	for i, op := range t.Inputs {
		t.Inputs[i].Audience = slices.Contains(open, op.Code)
	}
}
