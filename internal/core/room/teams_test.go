package room

import (
	"fmt"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/wire"
)

// duel is won by whoever moves first. It leaves teammates to the room.
type duel struct{ seats int }

func (d *duel) Step(inputs []games.Input, out *games.Output) {
	for _, in := range inputs {
		if in.Op == opTurn {
			out.Result = &games.Result{Places: []int{2, 2, 2, 2, 2, 2}[:d.seats]}
			out.Result.Places[in.Seat] = 1
		}
	}
}
func (*duel) View(int) games.View      { return games.View{} }
func (*duel) Save(*games.Writer)       {}
func (*duel) Load(*games.Reader) error { return nil }

func openDuel(t *testing.T, names ...string) *table {
	kind := &games.Type{
		Name: "duel", MinSeats: 2, MaxSeats: 6, Rate: 120, Teams: []string{"Red", "Blue"},
		New: func(s games.Setup) (games.Game, error) { return &duel{len(s.Players)}, nil },
	}
	plan := planOf("duel", 6, 0)
	plan.Teams = kind.Teams
	r := &table{Open(Settings{MemberLimit: 8}, plan, applicant("ann"), func(GameRef) (*games.Type, error) { return kind, nil }), t}
	for _, name := range names {
		r.do("ann", AdmitInput(applicant(name)))
	}
	return r
}

func TestTeamsAreSeatedEvenlyAndShareTheirResult(t *testing.T) {
	r := openDuel(t, "bo", "cy", "di", "ed")
	r.send("ann", OpStand)
	r.send("bo", OpStand)
	r.send("di", OpStand)
	r.send("bo", OpSit)
	r.expectSeats("-,bo,cy,-,ed,-")
	r.send("ann", OpSit)
	r.send("bo", OpStand)
	r.send("di", OpSit)
	r.send("bo", OpSit)
	r.send("di", OpStand)
	r.expectSeats("bo,-,cy,ann,ed,-")
	for _, name := range []string{"ann", "bo", "cy", "ed"} {
		r.send(name, OpReady)
	}
	r.expectSeats("bo,ed,cy,ann,-,-")
	r.send("cy", OpStand)
	r.send("ann", opTurn)
	record := r.Records[len(r.Records)-1]
	got := record.Outcome
	for _, p := range record.Placings {
		got += fmt.Sprintf(", %s %d/%d", p.Name, p.Team, p.Place)
	}
	if want := "Blue (ed and ann) won, bo 1/2, ed 2/1, cy 1/2, ann 2/1"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestALateMoveTakesItsFramesFirstStep(t *testing.T) {
	r := openDuel(t, "bo")
	r.send("ann", OpReady)
	r.send("bo", OpReady)
	for late, want := range []int{3, 0, 0} {
		move := InStep(Input(Own, games.NewPacket(opResign)), r.Tick+1-wire.Tick(late), 3)
		if got := r.do("bo", move).GameInputs; len(got) != 1 || got[0].Step != want || got[0].Lag != want*1000/120 {
			t.Errorf("%d ticks late: %+v", late, got)
		}
	}
}
