package room

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
)

// sofa returns a room whose owner, ann, only shows the screen. She carries the guests.
func sofa(t *testing.T, plan Plan, guests ...string) *table {
	r := open(t, plan)
	r.do("ann", Input(Own, ScreenPacket(true)))
	for _, name := range guests {
		r.do("ann", GuestInput(Caller{Owner: name, Name: name}))
	}
	return r
}

// tap returns why a guest's packet is refused, or "".
func (r *table) tap(guest string, p games.Packet) string {
	r.t.Helper()
	if refused := r.do("ann", Input(r.SessionOf(Guest, guest).ID, p)).Refused; len(refused) > 0 {
		return refused[0].Message
	}
	return ""
}

func (r *table) expectScores(want string) {
	r.t.Helper()
	var lines []string
	for _, t := range r.Scoreboard.Tallies {
		lines = append(lines, fmt.Sprint(t.Name, " ", t.Points))
	}
	if got := strings.Join(lines, ", "); got != want {
		r.t.Fatalf("the scores are %q, want %q", got, want)
	}
}

func TestTheFirstPhoneLeadsAndCanPassThatOn(t *testing.T) {
	r := sofa(t, planOf("gomoku", 2, 0), "bo", "cy", "di")
	if r.expectSeats("bo,cy,+di"); !r.Match.Over {
		t.Fatal("a match began before its leader had chosen")
	}
	if r.tap("cy", games.NewPacket(OpStart)) == "" || r.tap("bo", games.NewPacket(OpRemove, int(r.Owner))) == "" {
		t.Error("another phone started the match, or the leader removed the laptop")
	}
	r.tap("bo", PlanPacket(planOf("bomber", 4, 0)))
	r.tap("bo", games.NewPacket(OpStart))
	if r.expectSeats("bo,cy,di,-"); !r.Match.Running() {
		t.Fatal("the leader's START waits for the others to be ready")
	}
	if r.send("ann", OpPause); !r.Match.Paused {
		t.Error("the owner cannot pause with no seat")
	}
	r.tap("bo", games.NewPacket(OpPassLead, int(r.SessionOf(Guest, "di").ID)))
	if r.tap("bo", games.NewPacket(OpEnd)) == "" || r.tap("di", games.NewPacket(OpEnd)) != "" {
		t.Error("the lead did not pass on")
	}
	if r.do("ann", GuestGoneInput("di", true)); r.Session(r.Runner).Name != "bo" {
		t.Errorf("%s leads after the leader has left", r.Session(r.Runner).Name)
	}
	if r.send("ann", OpSit); r.Runner != r.Owner || r.Sofa {
		t.Error("an owner who sits down does not get the room back")
	}
}

func TestPlayersTakeTurnsAndKeepTheirPoints(t *testing.T) {
	r := sofa(t, planOf("gomoku", 2, 0), "bo", "cy", "di")
	lose := func(loser, seats string) {
		t.Helper()
		r.tap("bo", games.NewPacket(OpStart))
		r.tap(loser, games.NewPacket(opResign))
		r.expectSeats(seats)
	}
	lose("cy", "bo,di,+cy")
	lose("di", "cy,di,+bo") // The winner has had the longer turn.
	r.do("ann", GuestGoneInput("cy", true))
	r.do("ann", GuestInput(Caller{Owner: "cy", Name: "cy"}))
	r.KeepSeats, r.changed = true, true
	lose("bo", "bo,di,+cy")
	r.expectScores("bo 21, di 11, cy 1")
	if r.tap("cy", games.NewPacket(OpScoreboard, ResetScores)) == "" || r.tap("bo", games.NewPacket(OpScoreboard, ShowPodium)) != "" || !r.Scoreboard.Podium {
		t.Error("the scoreboard is not its leader's alone")
	}
	r.tap("bo", games.NewPacket(OpScoreboard, ResetScores))
	r.expectScores("")
}

func TestPointsGoByTheShareOfRivalsBeaten(t *testing.T) {
	for want, c := range map[string]struct{ places, teams []int }{
		"[10 7 4 1]": {places: []int{1, 2, 3, 4}}, "[8 8 1]": {places: []int{1, 1, 3}}, "[6 6]": {places: []int{1, 1}}, "[0]": {places: []int{1}},
		"[10 1 10 1]": {[]int{1, 2, 1, 2}, []int{1, 2, 1, 2}},
	} {
		var placings []Placing
		var got []int
		for i, place := range c.places {
			placings = append(placings, Placing{Entrant: Entrant{Owner: fmt.Sprint(i)}, Place: place, Team: at(c.teams, i)})
		}
		for _, p := range placings {
			got = append(got, pointsFor(p, placings))
		}
		if fmt.Sprint(got) != want {
			t.Errorf("places %v earn %v, want %s", c.places, got, want)
		}
	}
}

func TestAReadyQueueReplacesAnIdlePlayer(t *testing.T) {
	r := open(t, planOf("gomoku", 2, 0), "bo", "cy")
	r.send("ann", OpEnd)
	r.send("cy", OpReady)
	r.send("ann", OpStart)
	r.expectSeats("ann,cy")
}

func TestAPauseHoldsBackNoResult(t *testing.T) {
	r := open(t, planOf("gomoku", 2, 0), "bo")
	r.send("ann", OpPause)
	r.do("ann", PresenceInput(2, Away))
	if r.wait(3 * time.Second); !strings.HasPrefix(r.Match.Outcome, "ann won") {
		t.Errorf("after a lapsed seat the outcome is %q", r.Match.Outcome)
	}

	r = open(t, planOf("bomber", 3, 0), "bo", "cy")
	r.send("ann", OpPause)
	r.send("ann", opTurn, 0)
	if told := r.send("cy", OpStand).GameInputs; len(told) != 1 || told[0].Op != games.OpLeft || !r.Match.Paused || r.Match.Held(0) != 1 {
		t.Errorf("with enough left to play, the game was told %v, and paused is %v", told, r.Match.Paused)
	}
	if r.send("bo", OpStand); r.Match.Paused {
		t.Error("a match of one stays paused")
	}
}

func TestAChangeOfGameStopsBots(t *testing.T) {
	r := open(t, planOf("bomber", 2, 2))
	if r.wait(time.Second); r.Match.Over {
		t.Fatal("the bots do not play")
	}
	if a := r.do("ann", Input(Own, PlanPacket(planOf("gomoku", 2, 0)))); !a.Ended || r.Match.Game.Name != "bomber" {
		t.Errorf("the end of %q is told: %v", r.Match.Game.Name, a.Ended)
	}
	if r.apply(); r.Game.Name != "gomoku" {
		t.Error("the choice is lost")
	}
}
