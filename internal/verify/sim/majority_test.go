package sim

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

func shownSteps(p *Process) int {
	game, _ := p.Predicted()
	return game.(*bulky).steps
}

func TestTheLastPlayerNeverStopsOrJumps(t *testing.T) {
	for seed := range uint64(24) {
		w := New(seed, Bulky(0))
		size, strategy := 2+int(seed%2), room.Strategies[seed%3]
		peers := settledRoom(t, w, Room{Game: "bulky", Settings: room.Settings{Strategy: strategy}}, size, time.Duration(1+seed)*ms, Role{})
		w.Run(w.Between(0, 40*ms))
		survivor := peers[int(seed/6)%size]
		for _, p := range peers {
			if p != survivor {
				p.Crash()
			}
		}
		shown, movedAt := shownSteps(survivor), w.Now
		for range 1600 {
			if w.Run(5 * ms); w.Chance(0.02) {
				survivor.Move()
			}
			now := shownSteps(survivor)
			if now < shown-1 || now > shown+2 || w.Now-movedAt > 120*ms {
				t.Fatalf("seed %d: at %v the screen goes from step %d to %d, after %v", seed, w.Now, shown, now, w.Now-movedAt)
			}
			if now > shown {
				shown, movedAt = now, w.Now
			}
		}
		w.Run(time.Second)
		if verify(t, w); survivor.Unconfirmed() > 0 || survivor.Dropped() || survivor.Stalled() > 100*ms {
			t.Errorf("seed %d: %d moves are unconfirmed; dropped: %v", seed, survivor.Unconfirmed(), survivor.Dropped())
		}
	}
}

func TestPlayAgainstFrozenOpponentsIsNotConfirmed(t *testing.T) {
	for seed := range uint64(20) {
		w := New(seed, Bulky(0))
		peers := settledRoom(t, w, Room{Game: "bulky"}, 3, 5*ms, Role{})
		for _, p := range peers {
			w.Partition(p.Machine)
		}
		steps, moves := peers[0].State().Match.Ticks, 0
		w.OnApplied = func(p *Process, applied *room.Applied) {
			if p == peers[0] {
				moves += len(slices.DeleteFunc(slices.Clone(applied.GameInputs), func(in games.Input) bool { return in.Op != opNumbered }))
			}
		}
		for range 40 {
			peers[seed%3].Move()
			w.Run(100 * ms)
		}
		w.Heal()
		healedAt := w.Now
		w.Run(2 * time.Second)
		verify(t, w)
		played := peers[0].State().Match.Ticks - steps - int(wire.TickAt(w.Now-healedAt))
		if mover := peers[seed%3]; played > 30 || moves > 13 || !mover.Dropped() || mover.Unconfirmed() > 0 || w.Forks > 0 {
			t.Errorf("seed %d: %d ticks and %d moves of the stall were confirmed; %d moves got no word; %d forks", seed, played, moves, mover.Unconfirmed(), w.Forks)
		}
	}
}

func TestATerribleNetworkIsSlowButDoesNotFork(t *testing.T) {
	for seed := range uint64(12) {
		w := New(seed, Bulky(0))
		peers := settledRoom(t, w, Room{Game: "bulky"}, 3, 100*ms, Role{})
		w.Loss, w.Burst = 0.3, 1+int(seed%4)
		before := peers[0].State().Match.Ticks
		w.Run(5 * time.Minute)
		verify(t, w)
		if played := peers[0].State().Match.Ticks - before; w.Forks > 0 || played < 7500/2 {
			t.Errorf("seed %d: %d forks, %d takeovers, %d ticks of 7,500 played", seed, w.Forks, w.Epochs, played)
		}
	}
}

// A stranger replays and forges what it likes, and answers whatever it is sent
// with a refusal. It must draw no proof, and end no membership.
func TestAStrangerGetsNothingFromARoomInTrouble(t *testing.T) {
	for name, trouble := range map[string]func(w *World, peers []*Process){
		"a stall": func(w *World, peers []*Process) {
			w.Partition(peers[0].Machine)
			w.Partition(peers[1].Machine)
			w.After(4*time.Second, w.Heal)
		},
		"a fork": func(_ *World, peers []*Process) { peers[0].Crash(); peers[1].Crash() },
		"a join": func(w *World, peers []*Process) { w.Add("late", 50*ms).Join(Role{}, peers[1].Machine) },
	} {
		for _, secret := range []string{"sesame", ""} {
			t.Run(name+" "+secret, func(t *testing.T) {
				w := New(1, Bulky(0))
				var overheard [][]byte
				w.OnSend = func(_, _ *Machine, packet []byte) { overheard = append(overheard, packet) }
				peers := settledRoom(t, w, Room{Game: "bulky", Secret: secret}, 3, 2*ms, Role{})
				trouble(w, peers)
				overheard = slices.DeleteFunc(overheard, func(packet []byte) bool { return wire.Kind(packet[0]) == wire.KindJoin })
				stranger, members := w.Add("stranger", ms), w.Running()
				w.OnSend = func(from, to *Machine, packet []byte) {
					if kind := wire.Kind(packet[0]); to == stranger && (kind == wire.KindJoin || kind == wire.KindWelcome || kind == wire.KindVouch) {
						w.Failf("%s sent the stranger a proof, in a packet of kind %d", from.Name, kind)
					}
				}
				forged := []wire.Message{
					&wire.Refusal{Code: "removed"}, &wire.Vouch{}, &wire.Vouch{Proof: make([]byte, 32)}, &wire.Challenge{}, &wire.Gone{Member: 3},
					&wire.Beacon{Live: true, Members: 9}, &wire.Redirect{Contacts: []wire.Contact{{Key: "stranger"}}}, &wire.Log{Message: []byte{5, 1, 1, 1, 1}},
				}
				for range 8000 {
					p := pick(w, members...)
					header := p.Header()
					header.Sender, header.Branch = wire.Member(w.Below(9)), pick(w, header.Branch, header.Branch, 7)
					p.Inject(stranger, wire.Encode(header, pick(w, forged...)))
					p.Inject(stranger, pick(w, overheard...))
					w.Run(ms)
				}
				if verify(t, w); len(w.Running()) != len(members) || !w.RunUntil(5*time.Second, w.Settled) {
					t.Errorf("the room was broken up:\n%s", strings.Join(w.Trace(), "\n"))
				}
			})
		}
	}
}

// fickle steps differently in each process.
type fickle struct {
	counter
	stride int
}

func (f *fickle) Step([]games.Input, *games.Output) { f.n += f.stride }

func TestAGameThatIsNotDeterministicIsStopped(t *testing.T) {
	made := 0
	w := New(1, &games.Type{Name: "fickle", MinSeats: 3, MaxSeats: 3, New: func(games.Setup) (games.Game, error) {
		made++
		return &fickle{stride: made}, nil
	}})
	w.ExpectDesync = true
	peers := settledRoom(t, w, Room{Game: "fickle"}, 3, 5*ms, Role{Bot: true})
	loads := made
	w.Run(time.Minute)
	verify(t, w)
	for _, p := range peers {
		told := slices.ContainsFunc(p.Events, func(e member.Event) bool {
			return e.Code == "nondeterministic" && strings.Contains(e.Message, "fickle")
		})
		if !told || !p.State().Match.Over || made != loads || w.Now-p.ConfirmedAt > 50*ms {
			t.Errorf("%s: told %v, over %v; the game was loaded %d more times", p.Machine.Name, told, p.State().Match.Over, made-loads)
		}
	}
}

// A member that comes back to a branch has forgotten how it voted there.
func TestAMemberReturnsToABranchAsANewMember(t *testing.T) {
	w := New(1, Bulky(0))
	peers := settledRoom(t, w, Room{Game: "bulky"}, 3, 5*ms, Role{})
	loner, before := peers[2], peers[2].Self()
	w.Partition(loner.Machine)
	w.Run(7 * time.Second)
	oldNonce := loner.State().Member(before).Nonce
	w.OnSend = func(from, _ *Machine, packet []byte) {
		header, body, _ := wire.Split(packet)
		msg, _ := new(wire.Decoder).Decode(header.Kind, body)
		if join, ok := msg.(*wire.Join); ok && from == loner.Machine && join.Nonce == oldNonce {
			w.Failf("it asked to return as the member that it was")
		}
	}
	w.Heal()
	w.RunUntil(10*time.Second, w.Settled)
	if verify(t, w); w.Forks != 1 || loner.State().Branch != 0 || loner.Self() == before {
		t.Errorf("after %d forks it is member %d of branch %x, and was member %d", w.Forks, loner.Self(), loner.State().Branch, before)
	}
}

// A peer that goes from fork to fork must not give a new input the number of an
// old one, which a third fork has confirmed and would take it for.
func TestAnInputIsNotLostBetweenThreeForks(t *testing.T) {
	w := New(1, Bulky(0))
	settledRoom(t, w, Room{Game: "bulky"}, 9, 5*ms, Role{})
	most, pair, dead, rover := w.Machines[:4], w.Machines[4:6], w.Machines[6:8], w.Machines[8].Process
	reunite := func(side []*Machine) {
		for _, m := range side {
			w.Mend(m, rover.Machine)
			w.Mend(rover.Machine, m)
		}
		there := func() bool { return rover.State().Branch == side[0].Process.State().Branch }
		if !w.RunUntil(20*time.Second, there) {
			w.Failf("%s has not joined the fork of %s", rover.Machine.Name, side[0].Name)
		}
	}
	for _, m := range dead {
		m.Process.Crash()
	}
	w.Partition(pair...)
	rover.Say(0) // The largest side hears this, and the pair does not.
	w.Run(100 * ms)
	w.Partition(most...)
	w.Run(10 * time.Second)
	reunite(pair)
	for _, m := range pair {
		w.Cut(rover.Machine, m)
	}
	rover.Say(0) // Nobody hears this.
	reunite(most)
	rover.Say(0)
	w.Run(2 * time.Second)
	if verify(t, w); w.Forks != 3 || rover.Unconfirmed() > 0 {
		t.Errorf("after %d forks, %d lines are neither confirmed nor named in a notice", w.Forks, rover.Unconfirmed())
	}
}
