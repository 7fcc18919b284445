package seat

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
)

// What every screen says and offers, decided once.

func permissions(state *room.State, me *room.Session) Permissions {
	return Permissions{
		Start:   (len(unready(state, me)) > 0 || state.StartsEveryone(me)) && state.StartProblem(me) == "",
		End:     state.EndProblem(me) == "",
		Choose:  state.ChooseProblem(me) == "",
		Readmit: state.Runs(me) && len(state.Banned) > 0,
		LetIn:   state.Runs(me) && len(knocks(state)) > 0,
		Pause:   !state.Match.Over && state.MayPause(me),
		Scores:  state.ScoreboardProblem(me) == "",
	}
}

// unready names the others whom the next match waits for.
func unready(state *room.State, me *room.Session) (names []string) {
	for _, x := range state.Seating() {
		if x != nil && x != me && !x.Away && !x.Ready && !x.Bot {
			names = append(names, x.Name)
		}
	}
	return names
}

func waiting(state *room.State, me *room.Session) string {
	present := 0
	for _, x := range state.Sessions {
		if x.Seat >= 0 && !x.Away {
			present++
		}
	}
	switch names := unready(state, me); {
	case !state.Match.Over:
		return ""
	case present < state.MinSeats && state.Seated() == state.Seats:
		return "Waiting for a player to come back, or another to join"
	case present < state.MinSeats:
		return fmt.Sprintf("Waiting for %d more to join", state.MinSeats-present)
	case state.Sofa && state.Session(state.Runner) != nil && state.Session(state.Runner) != me:
		return plain.Text("Waiting for " + state.Session(state.Runner).Name + " to start")
	case len(names) > 0 && !state.Sofa:
		return plain.Text("Waiting for " + someOf(names))
	}
	return fmt.Sprintf("%d of %d seats are taken", present, state.Seats)
}

func absence(state *room.State) string {
	var parts, away []string
	soonest := room.MaxHold
	for _, x := range state.Seating() {
		if x != nil && x.Away {
			away, soonest = append(away, x.Name), min(soonest, state.KeptFor(x))
		}
	}
	seconds := (soonest + time.Second - 1) / time.Second
	clock := fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
	if len(away) == 1 {
		parts = append(parts, away[0]+" is away; the seat is kept for "+clock)
	} else if len(away) > 1 {
		parts = append(parts, someOf(away)+" are away; the first seat goes in "+clock)
	}
	if runner := state.Session(state.Runner); runner != nil && state.Runner != cmp.Or(state.Leader, state.Owner) {
		parts = append(parts, runner.Name+" runs the room")
	}
	return plain.Text(strings.Join(parts, ". "))
}

func someOf(names []string) string {
	const most = 4
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
