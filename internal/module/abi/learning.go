package abi

import "github.com/understudy/understudy/games"

const (
	maxSides         = 8
	maxActionPackets = 16
)

// PutSpaces writes the answer to Spaces.
func PutSpaces(w *games.Writer, s games.Spaces) {
	putList(w, s.Shape, (*games.Writer).Int)
	putList(w, s.Actions, func(w *games.Writer, a games.Action) {
		w.Text(a.Name)
		PutPackets(w, a.Inputs)
	})
}

// GetSpaces reads what PutSpaces wrote.
func GetSpaces(r *games.Reader) games.Spaces {
	size := 1
	shape := getList(r, maxSides, func(r *games.Reader) int {
		side := r.IntIn(1, games.MaxArrayBytes/size)
		size *= side
		return side
	})
	actions := getList(r, games.MaxActions, func(r *games.Reader) games.Action {
		return games.Action{Name: getName(r), Inputs: getList(r, maxActionPackets, getPacket)}
	})
	return games.Spaces{Shape: shape, Actions: actions}
}

// PutPercept writes the answer to Perceive.
func PutPercept(w *games.Writer, p *games.Percept) {
	w.Bytes(p.Array)
	w.Bytes(p.Mask)
	w.Int(p.Return)
	w.Bool(p.Done)
}

// GetPercept fills p, whose sizes the answer must have.
func GetPercept(r *games.Reader, p *games.Percept) {
	for _, field := range [...][]byte{p.Array, p.Mask} {
		if copy(field, r.Bytes(len(field))) != len(field) {
			r.Fail()
		}
	}
	p.Return, p.Done = r.Int(), r.Bool()
}
