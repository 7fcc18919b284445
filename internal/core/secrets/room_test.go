package secrets_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/eights"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/verify/sim"
)

// draws has a seat draw a card, and reports whether it can soon read that.
func (t *table) draws(p *sim.Process) bool {
	before := len(hand(p))
	_ = p.Input(opDraw.Packet(struct{}{}))
	return t.RunUntil(4*time.Second, func() bool { return len(hand(p)) > before })
}

func TestEachScreenSaysWhichPromiseHolds(t *testing.T) {
	for seats, want := range map[int]string{1: "One device deals, and can see every secret: p1.", 2: "The hand needs both devices.", 3: "Any one device may drop out."} {
		p := open(t, "parlour", seats).process(0)
		scene, _ := p.Seat.Predicted(p.Local())
		if panel := scene.View().Panel; !strings.HasSuffix(standing(p).Promise, want) || panel[0].Text != standing(p).Promise {
			t.Errorf("%d are told %v", seats, panel)
		}
	}
}

func TestThePromiseShrinksWithTheTable(t *testing.T) {
	table := open(t, "parlour", 3)
	table.process(2).Crash()
	if table.Run(3 * time.Second); !strings.HasSuffix(standing(table.process(0)).Promise, "needs the devices that are left.") {
		t.Errorf("two of three are told %+v", standing(table.process(0)))
	}
}

func TestFourWhoLoseTheWrongTwoInTurnPlayOn(t *testing.T) {
	table := open(t, "parlour", 4)
	kept := hand(table.process(0))
	table.process(1).Crash()
	table.Run(5 * time.Second)
	table.process(2).Crash()
	table.Run(3 * time.Second)
	if p := table.process(0); !table.draws(p) || hand(p)[0] != kept[0] || !table.rekeyed || table.dealtAgain {
		t.Errorf("it held %v, and holds %v: %+v", kept, hand(p), standing(p))
	}
}

func TestTwoWaitForEachOtherAndKeepTheirHandsThroughARestart(t *testing.T) {
	table := open(t, "parlour", 2)
	kept, survivor := hand(table.process(0)), table.process(1)
	table.process(0).Crash()
	table.Run(4 * time.Second)
	if table.draws(survivor) || standing(survivor).Waiting != "The deal waits for p1" || !standing(survivor).MayDeal {
		t.Fatalf("alone in a fork, it is told %+v", standing(survivor))
	}
	back := table.Machines[0].Join(sim.Role{}, survivor.Machine)
	if table.Run(3 * time.Second); !slices.Equal(hand(back), kept) || !table.draws(survivor) || table.dealtAgain {
		t.Errorf("it held %v, and holds %v: %+v", kept, hand(back), standing(back))
	}
}

func TestAForkDealsOnlyUnderNewSeedsAndOnlyIfItsPlayersChoose(t *testing.T) {
	table := open(t, "parlour", 5)
	a, b := table.process(3), table.process(2) // Between them they hold all three seeds.
	table.Partition(a.Machine, b.Machine)
	if table.Run(6 * time.Second); a.State().Branch == 0 || table.draws(a) || !table.draws(table.process(0)) {
		t.Fatalf("on branch %x it is told %+v", a.State().Branch, standing(a))
	}
	_ = a.Input(games.Packet{Op: room.OpNewDeal})
	if table.Run(time.Second); table.dealtAgain {
		t.Fatal("one of two was enough")
	}
	_ = b.Input(games.Packet{Op: room.OpNewDeal})
	if table.Run(2 * time.Second); !table.draws(a) {
		t.Errorf("after a new deal it is told %+v", standing(a))
	}
	_ = a.Input(games.Packet{Op: room.OpEnd}) // The spy would see the first seeds come out.
	_ = b.Input(games.Packet{Op: room.OpEnd})
	if table.Run(3 * time.Second); !a.State().Match.Over {
		t.Error("the fork's match did not end")
	}
}

func TestAHandThatWentOnElsewhereIsNotPlayedAgain(t *testing.T) {
	table := open(t, "parlour", 3)
	apart := table.process(2)
	table.Partition(apart.Machine)
	if table.Run(5 * time.Second); !table.draws(table.process(1)) {
		t.Fatal("the majority cannot deal")
	}
	// The original then dies, and both of its players come to the fork, which is older.
	table.process(0).Crash()
	table.Heal()
	table.Run(8 * time.Second)
	table.Machines[0].Join(sim.Role{}, apart.Machine)
	if table.Run(3 * time.Second); !strings.Contains(standing(apart).Waiting, "p2 has seen more of this hand") || table.draws(apart) {
		t.Errorf("it is told %+v", standing(apart))
	}
}

// withPhone seats two laptops, and a phone that is a peer.
func withPhone(t *testing.T) (*table, *sim.Process) {
	table := newTable(1)
	phone := table.machine(ms)
	host := table.machine(ms).Host(sim.Room{Game: "parlour", Seats: 3}, sim.Role{})
	phone.Join(sim.Role{Browser: true}, host.Machine)
	table.Run(2 * time.Second)
	table.machine(ms).Join(sim.Role{}, host.Machine)
	table.Run(4 * time.Second)
	t.Cleanup(func() {
		if table.Err() != nil {
			t.Error(table.Err())
		}
	})
	return table, host
}

func TestAReloadKeepsTheHandFromTheLaptopThatCarriesItMeanwhile(t *testing.T) {
	table, laptop := withPhone(t)
	phone, kept := table.Machines[0], hand(table.process(0))
	phone.Process.Crash()
	table.serve(laptop, seat.Device{Key: pageKey(phone)})
	if table.Run(5 * time.Second); !table.guests[pageKey(phone)].Present() || len(handOf(table.guests[pageKey(phone)].Seat)) > 0 {
		t.Fatal("the laptop does not carry the page, or reads its hand")
	}
	table.release(pageKey(phone))
	phone.Join(sim.Role{Browser: true}, laptop.Machine)
	table.Run(3 * time.Second)
	if _, leak := table.spy.Leak(); len(kept) != 1 || !slices.Equal(hand(phone.Process), kept) || leak != nil {
		t.Errorf("it held %v, and holds %v; %v", kept, hand(phone.Process), leak)
	}
}

func TestAnOwnerCannotLetItselfInOnAnothersHand(t *testing.T) {
	table, owner := withPhone(t)
	kept, victim := hand(table.process(0)), table.process(0).Session()
	table.process(0).Crash()
	table.Run(3 * time.Second)
	const tab = "the key of the owner's second tab"
	table.serve(owner, seat.Device{Key: tab, Claims: uint32(victim.ID)})
	table.Run(time.Second)
	_ = owner.Input(games.NewPacket(room.OpLetIn, int(owner.State().Knocks[0].ID)))
	table.Run(32 * time.Second)
	vouch := games.NewPacket(room.OpVouch, victim.Seat)
	_, _ = owner.Input(vouch), table.guests[tab].Send(owner.Local(), vouch)
	table.Run(2 * time.Second)
	other := table.process(2)
	if _, leak := table.spy.Leak(); len(handOf(table.guests[tab].Seat)) > 0 || leak != nil || len(standing(other).Asking) != 1 {
		t.Fatalf("on its own word the owner reads %v; %v; the other is told %+v", handOf(table.guests[tab].Seat), leak, standing(other))
	}
	_ = other.Input(vouch)
	if table.Run(2 * time.Second); !slices.Equal(handOf(table.guests[tab].Seat), kept) {
		t.Errorf("with both agreed, the new device reads %v of %v", handOf(table.guests[tab].Seat), kept)
	}
}

func TestACardThatWouldBeRefusedNeverLeavesItsDevice(t *testing.T) {
	table := open(t, "eights", 2, eights.Type())
	p := table.process(1) // It is not its turn.
	scene, _ := p.Seat.Confirmed()
	cards := games.Reader{Data: scene.Game.(games.Observer).Observe(1)[1].Data}
	cards.Count(7)
	err := p.Input(games.NewPacket(eights.Type().Inputs[0].Code, cards.Int()))
	if err == nil || !strings.Contains(err.Error(), "not your turn") || p.Member.Unconfirmed() > 0 {
		t.Errorf("got %v, with %d inputs on their way", err, p.Member.Unconfirmed())
	}
}

// eightCardsOut returns how long eight on a LAN take from the start of a match until all can read their hands.
func eightCardsOut() time.Duration {
	t := newTable(1, eights.Type())
	t.OnStep, t.OnApplied = nil, nil
	host := t.machine(ms/10).Host(sim.Room{Game: "eights", Seats: 8}, sim.Role{})
	for range 7 {
		t.Run(time.Second)
		t.machine(ms/10).Join(sim.Role{}, host.Machine)
	}
	t.RunUntil(time.Second, func() bool { return host.State().HasSecrets() })
	start := t.Now
	t.RunUntil(time.Minute, func() bool {
		return !slices.ContainsFunc(t.Running(), func(p *sim.Process) bool { return p.SecretsRead() < 5 })
	})
	return t.Now - start
}

func TestEightAreDealtToWithinASecond(t *testing.T) {
	if took := eightCardsOut(); took >= time.Second {
		t.Errorf("it takes %v of the simulator's time", took)
	}
}
