package games

// Shuffle puts a list in a random order. Every peer can work that out, so it is no secret.
func Shuffle[T any](r *Rand, list []T) {
	for i := len(list) - 1; i > 0; i-- {
		j := r.Below(i + 1)
		list[i], list[j] = list[j], list[i]
	}
}

// A Turn is whose move it is, and for how long. Keep it in the game's state.
type Turn struct {
	Seat int
	// Steps is the length of a turn, or 0 for no limit, and Taken how many of them have passed.
	Steps, Taken int
}

// Pass gives the turn to the next seat that has a name, as Setup.Players has them, and starts its timer.
func (t *Turn) Pass(players []string) {
	t.Taken = 0
	for range players {
		if t.Seat = (t.Seat + 1) % len(players); players[t.Seat] != "" {
			return
		}
	}
}

// Expired counts a step, and reports whether the turn's time has run out.
func (t *Turn) Expired() bool {
	t.Taken = min(t.Taken+1, t.Steps)
	return t.Steps > 0 && t.Taken == t.Steps
}

// ByScore returns the result in which a higher score is a better place, and equal ones share it.
// players are as in Setup: a seat with no name took no part.
func ByScore(players []string, scores []int, reason string) *Result {
	r := &Result{Places: make([]int, len(players)), Scores: scores, Reason: reason}
	for seat, name := range players {
		for other, rival := range players {
			if name != "" && rival != "" && (other == seat || scores[other] > scores[seat]) {
				r.Places[seat]++
			}
		}
	}
	return r
}

// Refused is the output of Output.Refuse. List it in Type.Outputs, and screens show its reason.
var Refused = Op{Code: 0x1ff, Name: "MSG_ILLEGAL", Fields: []Field{{Name: "reason", Kind: Text}}}

// Refuse tells a seat why its move was not played.
func (o *Output) Refuse(seat int, reason string) {
	var w Writer
	w.Text(reason)
	o.Send(seat, Packet{Op: Refused.Code, Data: w.Data})
}
