package browser

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/core/wire"
)

// partyInPlay returns once every phone votes, has a link to every other, and is in the match.
func partyInPlay(t *testing.T, phones int) *party {
	p := newParty(t, phones)
	p.untilAll("the phones are peers", p.phones, func(f *phone) bool {
		return f.status.Playing && f.peers(func(p seat.Peer) bool { return p.Voter && (p.Self || p.Path == "direct") }) == 1+phones
	})
	p.run(2 * time.Second)
	return p
}

func (f *phone) chat(text string) { f.command(fmt.Sprintf(`{"op":"CHAT","text":%q}`, text)) }

func (f *phone) has(role string) bool {
	return f.peers(func(p seat.Peer) bool { return p.Self && p.Role == role }) == 1
}

func TestPhonesOutliveTheirLaptop(t *testing.T) {
	p := partyInPlay(t, 3)
	var sent []string
	for _, f := range p.phones {
		f.longestWait = 0
	}
	for n := range 12 {
		p.laptop.unplugged = n >= 4
		sent = append(sent, fmt.Sprint("line ", n))
		p.phones[1].chat(sent[n])
		p.run(wire.TickPeriod)
	}
	p.run(10 * time.Second)
	for _, f := range p.phones {
		if s := f.status; !s.Playing || s.Match != 1 || s.Fork || s.CutOff || s.Epoch != 2 || !s.Peers[0].Browser || s.Me().Seat != 1+f.number || s.Me().Away {
			t.Errorf("phone %d is left with %+v", f.number, s.Status)
		}
		if !slices.Equal(f.said(), sent) {
			t.Errorf("phone %d has the lines %q", f.number, f.said())
		}
		if f.longestWait == 0 || f.longestWait >= 2*wire.TickPeriod {
			t.Errorf("phone %d waited %v for a frame", f.number, f.longestWait)
		}
	}
}

func TestTheOnlyPhonePlaysOnInAFork(t *testing.T) {
	p := partyInPlay(t, 1)
	f := p.phones[0]
	p.laptop.unplugged = true
	f.chat("alone")
	p.until("its line is confirmed", func() bool { return len(f.said()) == 1 })
	if s := f.status; !s.Fork || !s.Playing || s.Match != 1 || !f.has("coordinator") {
		t.Errorf("it is left with %+v", s.Status)
	}
}

func TestAHiddenPageGivesUpItsRole(t *testing.T) {
	p := partyInPlay(t, 3)
	backup := p.phones[slices.IndexFunc(p.phones, func(f *phone) bool { return f.has("backup") })]
	backup.tell(0, news{Hidden: new(true)})
	p.run(time.Second)
	if backup.has("backup") || !slices.ContainsFunc(p.phones, func(f *phone) bool { return f.has("backup") }) {
		t.Errorf("the peers are %+v", backup.status.Peers)
	}
}

func TestAPhoneThatWakesHasItsSeat(t *testing.T) {
	p := partyInPlay(t, 3)
	sleeper := p.phones[2]
	sleeper.frozen = true
	p.run(40 * time.Second)
	sleeper.frozen = false
	p.run(5 * time.Second)
	sleeper.chat("awake")
	p.untilAll("its line is confirmed", p.phones, func(f *phone) bool { return len(f.said()) == 1 })
	if s := sleeper.status; s.Fork || s.Me().Seat != 3 || s.Me().Away {
		t.Errorf("it woke to %+v", s.Status)
	}
}

func TestPhonesThatCannotReachEachOtherStopBeingPeers(t *testing.T) {
	p := newParty(t, 2)
	p.isolated = true
	p.until("one gives up", func() bool { return slices.ContainsFunc(p.phones, func(f *phone) bool { return f.left == "apart" }) })
}

func TestARemovedPhonesCoreEnds(t *testing.T) {
	p := partyInPlay(t, 2)
	removed := p.phones[0]
	p.must(p.laptop.carrier.Own().Send(p.now, games.NewPacket(room.OpRemove, int(removed.status.You))))
	if p.run(5 * time.Second); removed.left != "removed" || p.phones[1].left != "" {
		t.Errorf("the cores ended with %q and %q", removed.left, p.phones[1].left)
	}
}

func TestACoreEndsWhenItsSeatOpensOnAnotherPage(t *testing.T) {
	p := partyInPlay(t, 2)
	f := p.phones[0]
	_, err := p.laptop.carrier.Guest(p.now, seat.Device{Key: f.core.guest.Guest, Name: f.core.guest.Name})
	p.must(err)
	if p.run(5 * time.Second); f.left != "lost" {
		t.Errorf("it ended with %q", f.left)
	}
}
