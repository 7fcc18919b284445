package room

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
)

func (r *table) refuses(applied *Applied, why string) {
	r.t.Helper()
	if len(applied.Refused) != 1 || !strings.Contains(applied.Refused[0].Message, why) {
		r.t.Fatalf("want a refusal with %q, got %+v", why, applied.Refused)
	}
}

func (r *table) id(name string) int { return int(r.SessionOf(Player, name).ID) }

func (r *table) away(name string) { r.do("ann", PresenceInput(r.MemberByKey(name).ID, Away)) }

func TestNamesDifferToAReader(t *testing.T) {
	r := open(t, planOf("gomoku", 2, 0))
	long := strings.Repeat("é", MaxNameBytes/2)
	for i, name := range []string{"", "player", " PLAY\u200bER", long, long} {
		a := applicant(fmt.Sprint("key", i))
		a.Name = name
		r.do("ann", AdmitInput(a))
	}
	r.do("ann", GuestInput(Caller{Owner: "hash", Name: "Ann"}))
	r.do("key0", LeaveInput())
	again := applicant("key1")
	again.Name, again.Nonce = "player", 1
	r.do("ann", AdmitInput(again))
	var looks []string
	for _, x := range r.Sessions {
		looks = append(looks, look(x.Name))
	}
	if want := []string{"ann", "player 2", "player 3", long, long[2:] + " 2", "ann 2"}; !slices.Equal(looks, want) || r.MemberByKey("key1").Name != "player 2" {
		t.Errorf("the names are %q", looks)
	}
}

func TestAStandInRunsTheRoomWhileItsOwnerIsAway(t *testing.T) {
	r := open(t, planOf("gomoku", 2, 0), "bo", "cy")
	ann := r.SessionOf(Player, "ann")
	r.away("ann")
	r.wait(time.Second)
	if r.Session(r.Runner).Name != "bo" || r.KeptFor(ann) != time.Second || len(r.send("bo", OpRemove, r.id("cy")).Refused) > 0 {
		t.Fatalf("%s runs the room, and ann's seat is kept for %v", r.Session(r.Runner).Name, r.KeptFor(ann))
	}
	if r.do("ann", PresenceInput(1, Back)); r.Runner != ann.ID {
		t.Error("ann is back, and does not run the room")
	}
}

func TestStartLeavesOutThoseWhoAreNotReady(t *testing.T) {
	for _, starter := range []string{"ann", "bo"} {
		r := open(t, planOf("bomber", 5, 0), "bo", "cy", "di")
		r.refuses(r.send("ann", OpStart), "needs 2 players")
		for _, name := range []string{"ann", "bo", "cy"} {
			r.send(name, OpReady)
		}
		r.refuses(r.send("bo", OpStart), "ready for 20s")
		if starter == "bo" {
			r.wait(startPatience)
			r.refuses(r.send("di", OpStart), "ready for 20s")
		}
		if !r.send(starter, OpStart).Started {
			t.Fatalf("%s started nothing", starter)
		}
		r.wait(time.Second)
		r.expectSeats("ann,bo,cy,-,-")
	}
}

func TestStartSeatsTheReadyOfTheQueue(t *testing.T) {
	r := open(t, planOf("gomoku", 2, 0), "bo", "cy", "di")
	r.send("ann", OpEnd)
	r.send("di", OpReady)
	r.send("ann", OpStart)
	if r.expectSeats("ann,di,+cy"); r.Match.Over {
		t.Error("nothing started")
	}
}

func TestAnAwayPlayerYieldsToTheQueueBetweenMatches(t *testing.T) {
	r := open(t, planOf("gomoku", 2, 0))
	r.do("ann", GuestInput(Caller{Owner: "hash", Name: "phone"}))
	r.do("ann", AdmitInput(applicant("bo")))
	r.do("ann", AdmitInput(applicant("cy")))
	r.do("ann", GuestGoneInput("hash", false))
	r.wait(2 * yieldAfter)
	r.expectSeats("ann,phone,+bo,+cy")
	r.do("ann", GuestInput(Caller{Owner: "hash", Name: "phone"}))
	r.send("ann", OpEnd)
	r.do("ann", GuestGoneInput("hash", false))
	r.wait(yieldAfter - time.Second)
	r.expectSeats("ann,phone,+bo,+cy")
	r.wait(2 * time.Second)
	r.expectSeats("ann,bo,+cy,+phone")
}

func TestARemovalUnratesAndCanBeUndone(t *testing.T) {
	r := open(t, planOf("gomoku", 2, 0), "bo", "cy", "di")
	if r.send("ann", OpRemove, r.id("di")); r.Unrated() != "" {
		t.Fatal("removing a watcher unrated the match")
	}
	bo := r.id("bo")
	if r.send("ann", OpRemove, bo); !r.Match.Over || r.Unrated() != "a player was removed" {
		t.Fatalf("the match is %+v", r.Match)
	}
	r.refuses(r.send("cy", OpReadmit, bo), "only the room's owner")
	if r.send("ann", OpReadmit, bo); r.Bars("bo") || !r.Bars("di") {
		t.Errorf("the bans are %+v", r.Banned)
	}
}

func TestNoPlayerSpoilsAMatchInAPool(t *testing.T) {
	r := open(t, planOf("gomoku", 2, 0), "bo", "cy")
	r.Pooled = true
	r.refuses(r.send("ann", OpEnd), "server's room")
	r.refuses(r.send("ann", OpRemove, r.id("bo")), "server's room")
	if r.send("ann", OpRemove, r.id("cy")); !r.Bars("cy") {
		t.Error("a watcher cannot be removed")
	}
}

func TestWhoeverStartedAMatchIsInItsResult(t *testing.T) {
	r := open(t, planOf("bomber", 4, 0), "bo", "cy", "di")
	r.do("bo", LeaveInput())
	r.do("ann", AdmitInput(applicant("ed")))
	r.send("cy", OpStand)
	r.send("di", OpStand)
	r.send("di", OpSit)
	var got []string
	for _, p := range r.Match.Placings(&games.Result{Places: []int{2, 1, 3, 0}}) {
		got = append(got, fmt.Sprint(p.Name, " seat ", p.Seat, " place ", p.Place))
	}
	want := []string{"ann seat 0 place 2", "ed seat 1 place 1", "di seat 2 place 3", "bo seat 4 place 4", "cy seat 5 place 4"}
	if !slices.Equal(got, want) {
		t.Errorf("the result is %q", got)
	}
}

func TestPausesEndOnceOthersHaveOverruledThree(t *testing.T) {
	r := open(t, planOf("gomoku", 2, 0), "bo")
	for _, resumer := range []string{"bo", "bo", "ann", "ann", "ann"} {
		if r.send("bo", OpPause); !r.Match.Paused {
			t.Fatal("a pause was refused too soon")
		}
		r.send(resumer, OpResume)
	}
	r.refuses(r.send("bo", OpPause), "cannot pause")
	r.send("bo", opResign)
	r.send("bo", OpReady)
	r.send("ann", OpReady)
	if r.send("bo", OpPause); !r.Match.Paused {
		t.Error("the count outlasted its match")
	}
}

func TestAFullRoomWaitsForAPlayersPage(t *testing.T) {
	for _, sign := range [][]byte{PageOpenInput(), Input(Own, games.Packet{Op: OpReady})} {
		host := applicant("ann")
		host.AwaitsPage = true
		r := &table{Open(Settings{MemberLimit: 8}, planOf("bomber", 4, 3), host, catalog), t}
		if r.wait(time.Second); !r.Match.Over || !r.do("ann", sign).Started {
			t.Errorf("the match is %+v", r.Match)
		}
	}
}

func TestAResumedMatchIsRatedOnceEveryoneIsBack(t *testing.T) {
	before := open(t, planOf("gomoku", 2, 0), "bo")
	resume := func() *table {
		m := before.Match
		r := &table{Open(before.Settings, before.Plan, applicant("ann"), catalog), t}
		if err := r.Resume(m.Setup, slices.Clone(m.Entrants), m.Ticks, before.Timeline().Save()); err != nil || r.Unrated() == "" {
			t.Fatal("it is rated with bo missing", err)
		}
		return r
	}
	alone := resume()
	if alone.wait(before.Hold + time.Second/2); !strings.HasPrefix(alone.Match.Outcome, "ann won") || alone.Unrated() == "" {
		t.Errorf("after the hold the match is %+v", alone.Match)
	}
	whole := resume()
	whole.do("ann", AdmitInput(applicant("bo")))
	if whole.send("bo", opResign); !whole.Match.Over || whole.Unrated() != "" {
		t.Errorf("with both back the match is %+v", whole.Match)
	}
}

func TestAMatchThatAForkStartsWithoutAPlayerIsUnrated(t *testing.T) {
	r := open(t, planOf("gomoku", 2, 0), "bo")
	r.send("ann", opResign)
	r.send("bo", OpReady)
	r.Fork(7, 1, 2) // Nobody has noticed yet that bo is not here.
	if !r.send("ann", OpReady).Started || r.Unrated() == "" {
		t.Errorf("the match is %+v", r.Match)
	}
}

// A member checks this itself, but may not yet have heard of the removal.
func TestNoMemberBringsARemovedGuestBack(t *testing.T) {
	r := open(t, planOf("bomber", 4, 0), "bo")
	guest := GuestInput(Caller{Owner: "hash", Name: "Gil"})
	r.do("ann", guest)
	r.send("ann", OpRemove, int(r.SessionOf(Guest, "hash").ID))
	if r.refuses(r.do("bo", guest), "removed it"); r.SessionOf(Guest, "hash") != nil || len(r.Knocks) > 0 {
		t.Error("it is back, or at the door")
	}
}
