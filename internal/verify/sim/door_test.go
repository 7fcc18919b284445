package sim

import (
	"bytes"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
)

func TestNothingThatAPageIsSentDependsOnThePassword(t *testing.T) {
	overhear := func(password string) (heard []byte) {
		w := New(1, BuiltIn()...)
		laptop := w.Add("laptop", ms).Host(Room{Game: "bomber", Secret: password}, Role{})
		machine := w.Add("phone", ms)
		w.OnSend = func(_, to *Machine, packet []byte) {
			if to == machine {
				heard = append(heard, packet...)
			}
		}
		phone := machine.Join(Role{Browser: true, Invitation: laptop.State().Invitation}, laptop.Machine)
		if !w.RunUntil(time.Second, phone.In) {
			t.Fatal("the page is not let in")
		}
		w.Add("friend", ms).Join(Role{}, laptop.Machine)
		w.Run(2 * time.Second)
		laptop.Crash()
		w.Run(2 * time.Second)
		if w.Add("late", ms).Join(Role{}, w.Running()[1].Machine); !w.RunUntil(10*time.Second, func() bool { return phone.State().MemberByKey("late") != nil }) {
			t.Fatal("the password no longer lets anyone in")
		}
		return heard
	}
	if !bytes.Equal(overhear("sesame"), overhear("barley")) {
		t.Error("a page could tell one password from another")
	}
}

func TestRemovalChangesTheInvitation(t *testing.T) {
	for name, roles := range map[string]struct{ owner, removed Role }{"a player": {}, "the coordinator": {removed: Role{Priority: 1}}} {
		t.Run(name, func(t *testing.T) {
			s := newSeated(t)
			owner := s.Add("owner", ms).Host(Room{Game: "bomber", Settings: room.Settings{Private: true, Hold: time.Second}}, roles.owner)
			old := owner.State().Invitation
			enter := func(m *Machine, role Role, invitation string, via *Process) *Process {
				role.Invitation = invitation
				p := m.Join(role, via.Machine)
				s.Run(2 * time.Second)
				return p
			}
			removed, away, cutOff := enter(s.Add("removed", ms), roles.removed, old, owner), enter(s.Add("away", ms), Role{}, old, owner), enter(s.Add("cut off", ms), Role{}, old, owner)
			away.Crash()
			s.Run(2 * time.Second)
			s.Partition(cutOff.Machine)
			s.Run(2 * time.Second)
			var heard []byte
			s.OnSend = func(_, to *Machine, packet []byte) {
				if to == removed.Machine {
					heard = append(heard, packet...)
				}
			}
			s.say(owner, room.OpRemove, int(removed.Session().ID))
			s.Run(time.Second / 2)
			fresh := owner.State().Invitation
			if s.Run(10 * time.Second); fresh == "" || fresh == old || bytes.Contains(heard, []byte(fresh)) {
				t.Fatalf("a second after the removal the invitation is %x, and was %x; the removed heard it: %v", fresh, old, bytes.Contains(heard, []byte(fresh)))
			}
			if enter(s.Add("new key", ms), Role{}, old, owner).In() {
				t.Error("the old invitation lets a new key in")
			}
			newcomer := enter(s.Add("newcomer", ms), Role{}, fresh, owner)
			if !newcomer.In() || !enter(away.Machine, Role{}, old, newcomer).In() {
				t.Error("a newcomer, or a member who was away, is kept out")
			}
			s.Heal()
			s.await("the one who was cut off is back", 10*time.Second, func() bool { return cutOff.State().Invitation == fresh && cutOff.State().Branch == 0 })
		})
	}
}

func TestPhonesAloneReadmitTheirLaptopAfterARemoval(t *testing.T) {
	s := newSeated(t)
	laptop := s.Add("laptop", ms).Host(Room{Game: "bomber", Secret: "sesame", Settings: room.Settings{Hold: time.Second}}, Role{})
	old := laptop.State().Invitation
	var phones []*Process
	for _, name := range []string{"Ada", "Bo", "Cy"} {
		phone := s.Add(name, ms).Join(Role{Browser: true, Invitation: old}, laptop.Machine)
		s.await("the phone is in", time.Second, phone.In)
		s.must(phone.Submit(phone.Local(), room.GuestInput(room.Caller{Owner: name, Name: name})))
		phones = append(phones, phone)
	}
	s.Run(2 * time.Second)
	laptop.Crash()
	s.Run(10 * time.Second)
	state := phones[0].State()
	s.must(phones[0].Send(phones[0].Local(), state.Runner, games.NewPacket(room.OpRemove, int(state.SessionOf(room.Guest, "Cy").ID))))
	s.Run(2 * time.Second)
	if back := laptop.Machine.Join(Role{Invitation: old}, phones[1].Machine); !s.RunUntil(time.Second, back.In) || back.State().Invitation == old {
		t.Error("the laptop is kept out, or nothing had changed")
	}
}

func TestOnlyThoseWhoTypedThePasswordCanCheckIt(t *testing.T) {
	s := newSeated(t)
	host := s.Add("host", ms).Host(Room{Game: "bomber", Secret: "sesame", Settings: room.Settings{Private: true}}, Role{})
	invited := s.Add("invited", ms).Join(Role{Priority: 1, Invitation: host.State().Invitation}, host.Machine)
	s.await("the invited one leads", 5*time.Second, func() bool { return invited.In() && invited.Leading() })
	both, one := s.Add("asks both", ms).Join(Role{}, invited.Machine, host.Machine), s.Add("asks one", ms).Join(Role{}, invited.Machine)
	if s.Run(5 * time.Second); !both.In() || one.In() {
		t.Errorf("in by way of both: %v; by way of the invited one: %v", both.In(), one.In())
	}
}

func TestAnOpenRoomsIDLetsNoOneInFromAnotherNetwork(t *testing.T) {
	s := newSeated(t)
	abroad := func(name string) *Machine {
		m := s.Add(name, ms)
		m.Network = name
		return m
	}
	host := s.Add("host", ms).Host(Room{Game: "bomber"}, Role{})
	old := host.State().Invitation
	leader, removed := abroad("leader").Join(Role{Priority: 1, Invitation: old}, host.Machine), abroad("removed").Join(Role{Invitation: old}, host.Machine)
	s.await("the far ones are in", 5*time.Second, func() bool { return leader.In() && leader.Leading() && removed.In() })
	s.say(host, room.OpRemove, int(removed.Session().ID))
	s.Run(time.Second)
	for p, want := range map[*Process]bool{
		abroad("new key").Join(Role{Invitation: old}, host.Machine):                       false,
		abroad("invited").Join(Role{Invitation: host.State().Invitation}, host.Machine):   true,
		s.Add("neighbour", ms).Join(Role{}, host.Machine):                                 true,
		s.Add("neighbour with the old one", ms).Join(Role{Invitation: old}, host.Machine): true,
	} {
		if s.RunUntil(2*time.Second, p.In) != want {
			t.Errorf("%s is in: %v", p.Machine.Name, !want)
		}
	}
}

func TestThePasswordLetsAForksNewcomerFollowItToARoomWithAnotherInvitation(t *testing.T) {
	s := newSeated(t)
	peers := s.open(Room{Game: "bomber", Options: endless, Secret: "sesame"}, 4)
	s.Partition(peers[3].Machine)
	s.Run(2 * time.Second)
	s.say(peers[0], room.OpRemove, int(peers[2].Session().ID))
	s.await("the fourth is in a fork", 20*time.Second, func() bool { return peers[3].State().Branch != 0 })
	machine := s.Add("newcomer", ms)
	s.Heal()
	s.Partition(peers[3].Machine, machine)
	newcomer := machine.Join(Role{}, peers[3].Machine)
	s.await("the newcomer is in the fork", 5*time.Second, newcomer.In)
	s.Heal()
	s.await("it is in the room", time.Minute, func() bool { return newcomer.State().Branch == 0 })
}
