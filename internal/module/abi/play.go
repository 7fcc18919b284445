package abi

import (
	"slices"

	"github.com/understudy/understudy/games"
)

// The play section has a game's rate, teams and analogue inputs.

func analogueOpcodes(t *games.Type) (codes []int) {
	for _, op := range t.Inputs {
		if op.Analogue {
			codes = append(codes, int(op.Code))
		}
	}
	return codes
}

func hasPlay(t *games.Type) bool {
	return t.Rate != 0 || len(t.Teams) > 0 || len(analogueOpcodes(t)) > 0
}

func putPlay(w *games.Writer, t *games.Type) {
	w.Int(t.Rate)
	putList(w, t.Teams, (*games.Writer).Text)
	putList(w, analogueOpcodes(t), (*games.Writer).Int)
}

func getPlay(r *games.Reader, t *games.Type) {
	t.Rate, t.Teams = r.Int(), getList(r, maxSeats, getName)
	analogue := getList(r, maxOps, getOpcode)
	for i, op := range t.Inputs {
		t.Inputs[i].Analogue = slices.Contains(analogue, op.Code)
	}
}
