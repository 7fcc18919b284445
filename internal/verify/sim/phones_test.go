package sim

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
)

// party returns a laptop that only shows the game, and five phones with a seat each.
func party(t *testing.T) (w *World, laptop *Process, phones []*Process) {
	w = New(1, BuiltIn()...)
	t.Cleanup(func() {
		if w.Err() != nil {
			t.Error(w.Err())
		}
	})
	laptop = w.Add("laptop", ms).Host(Room{Game: "bomber", Seats: 8}, Role{Watch: true})
	for i := range 5 {
		phone := w.Add(fmt.Sprint("phone", i), ms).Join(Role{Browser: true}, laptop.Machine)
		w.RunUntil(time.Second, phone.In)
		_ = phone.Submit(phone.Local(), room.GuestInput(room.Caller{Owner: phone.Machine.Name, Name: "guest"}))
		phones = append(phones, phone)
	}
	w.Run(3 * time.Second)
	if s := laptop.State(); len(s.Voters) != 6 || s.Seated() != 5 || !laptop.Leading() {
		t.Fatalf("voters %v, %d seated, led by %d", s.Voters, s.Seated(), s.Coordinator)
	}
	return w, laptop, phones
}

func sayReady(phone *Process) {
	_ = phone.Send(phone.Local(), phone.State().SessionOf(room.Guest, phone.Machine.Name).ID, games.Packet{Op: room.OpReady})
}

func TestRoomWaitsForLockedPhones(t *testing.T) {
	for _, span := range []time.Duration{7 * time.Second, time.Minute, 30 * time.Minute} {
		w, laptop, phones := party(t)
		for _, phone := range phones[1:] {
			phone.Pause()
		}
		sayReady(phones[0]) // One is too few to play.
		w.Run(span)
		for _, phone := range phones[1:] {
			phone.Resume()
		}
		w.Run(time.Second)
		for _, p := range append(phones, laptop) {
			s := p.State()
			if s.Branch != 0 || p.Stalled() > 100*ms || s.Seated() != 5 || slices.ContainsFunc(s.Sessions, func(x *room.Session) bool { return x.Away }) {
				t.Errorf("a second after %v, %s is on branch %x, stalled for %v, with %d seated", span, p.Machine.Name, s.Branch, p.Stalled(), s.Seated())
			}
			if behind := p.RoomTime(p.Local()) - s.Tick.Due(); behind > 200*ms {
				t.Errorf("a second after %v, %s is %v behind", span, p.Machine.Name, behind)
			}
		}
	}
}

func TestPhonesWhoseLinksAreSlowToMendDoNotFork(t *testing.T) {
	w, laptop, phones := party(t)
	for _, phone := range phones[1:] {
		phone.Pause()
	}
	w.Run(time.Minute)
	for _, phone := range phones[1:] {
		w.Partition(phone.Machine)
		phone.Resume()
	}
	w.Run(10 * time.Second)
	w.Heal()
	w.Run(3 * time.Second)
	for _, p := range append(phones, laptop) {
		if w.Forks > 0 || p.Stalled() > 100*ms {
			t.Errorf("after %d forks, %s has been stalled for %v", w.Forks, p.Machine.Name, p.Stalled())
		}
	}
}

func TestDozingRoomGoesOnWhenAsked(t *testing.T) {
	for name, ask := range map[string]func(*World, *Process, []*Process){
		"two are ready": func(_ *World, _ *Process, phones []*Process) { sayReady(phones[0]); sayReady(phones[1]) },
		"someone joins": func(w *World, laptop *Process, _ []*Process) { w.Add("late", ms).Join(Role{}, laptop.Machine) },
	} {
		w, laptop, phones := party(t)
		w.Add("sixth", ms).Join(Role{Browser: true, Priority: 1}, laptop.Machine)
		w.Run(2 * time.Second)
		for _, p := range w.Running()[3:] {
			p.Pause()
		}
		w.Run(20 * time.Second)
		if !laptop.Dozing() {
			t.Fatal("the room does not doze")
		}
		ask(w, laptop, phones)
		w.Run(4 * time.Second)
		if s := laptop.State(); s.Branch == 0 || phones[1].State().Branch != s.Branch || s.Match.Over && s.MemberByKey("late") == nil {
			t.Errorf("%s: the laptop is on branch %x, and a phone on %x, in match %d", name, s.Branch, phones[1].State().Branch, s.Match.Number)
		}
	}
}

func TestHiddenPagesGiveUpTheirVotes(t *testing.T) {
	w, laptop, phones := party(t)
	for _, phone := range phones {
		phone.Rest(phone.Local(), true)
	}
	w.Run(time.Second)
	if voters := laptop.State().Voters; len(voters) != 1 {
		t.Errorf("the voters are %v", voters)
	}
}

func TestSlowBrowserIsWaitedForUntilItHasAGuest(t *testing.T) {
	w, laptop, phones := party(t)
	slow := w.Add("slow", ms).Join(Role{Browser: true}, laptop.Machine)
	w.RunUntil(time.Second, slow.In)
	slow.Pause()
	phones[0].Pause()
	_ = laptop.Submit(laptop.Local(), room.GuestInput(room.Caller{Owner: phones[0].Machine.Name, Name: "guest"})) // Its page was reloaded.
	w.Run(3 * time.Second)
	if s := laptop.State(); s.MemberByKey("slow").Leaving != room.Staying || s.MemberByKey("phone0").Leaving != room.Lost {
		t.Errorf("the slow one is leaving for reason %d, and the reloaded one for %d", s.MemberByKey("slow").Leaving, s.MemberByKey("phone0").Leaving)
	}
}
