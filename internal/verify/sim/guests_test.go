package sim

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/seat"
)

// repeater is the one address of every phone behind it.
const repeater = "192.0.2.7"

func (s *seated) guest(p *Process, v seat.Device) *seat.Seat {
	s.t.Helper()
	v.Address = repeater
	guest, err := p.Carrier.Guest(p.Local(), v)
	s.must(err)
	s.Run(2 * time.Second)
	return guest
}

func (s *seated) told(p *Process, text string) bool {
	return slices.ContainsFunc(s.status(p).Chat, func(line seat.Chat) bool { return strings.Contains(line.Text, text) })
}

func TestAGuestsSeatGoesOnlyToItsKeyOrByTheOwnersWord(t *testing.T) {
	s := newSeated(t)
	owner := s.Add("owner", ms).Host(Room{Game: "gomoku"}, Role{})
	other := s.Add("other", ms).Join(Role{Watch: true}, owner.Machine)
	gil := s.guest(owner, seat.Device{Key: "gil's key", Name: "Gil"})
	id := gil.Status().You
	if _, err := other.Carrier.Guest(other.Local(), seat.Device{Key: "thief", Claims: id}); err == nil {
		t.Error("a seat in use can be claimed")
	}
	gil.Release(owner.Local(), false)
	if gil = s.guest(other, seat.Device{Key: "gil's key"}); gil.Status().You != id {
		t.Fatal("the key does not lead to its seat at another member")
	}
	gil.Release(other.Local(), false)
	s.Run(time.Second)
	hash := owner.State().Session(room.SessionID(id)).Owner
	for _, key := range []string{hash, "seat-" + hex.EncodeToString([]byte(hash))} {
		if other.Carrier.HasGuest(key) {
			t.Errorf("%q, which every member can write, is a ticket", key)
		}
	}

	thief := s.guest(other, seat.Device{Key: "thief", Name: "Eve", Claims: id})
	knocks := s.status(owner).Knocks
	if thief.Present() || len(knocks) != 1 || !s.status(owner).May.LetIn || !s.told(other, "asks for the seat of Gil") || len(thief.Status().Chat) > 0 {
		t.Fatalf("a claim should wait, with no chat, and be told: %+v", s.status(owner))
	}
	if s.say(other, room.OpLetIn, int(knocks[0].ID)); thief.Present() {
		t.Fatal("one who is not the owner let it in")
	}
	s.say(owner, room.OpTurnAway, int(knocks[0].ID))
	s.Run(2 * time.Second)
	if _, err := thief.Knocking(); !errors.Is(err, seat.ErrTurnedAway) || len(s.status(owner).Knocks) > 0 {
		t.Fatalf("after TURN_AWAY: %v, %+v", err, s.status(owner).Knocks)
	}
	thief.Release(other.Local(), false)

	spare := s.guest(other, seat.Device{Key: "gil's other phone", Claims: id})
	s.say(owner, room.OpLetIn, int(s.status(owner).Knocks[0].ID))
	entrant := owner.State().Match.Entrants[1]
	if spare.Status().You != id || owner.Carrier.HasGuest("gil's key") || entrant.Owner != seat.GuestID("gil's other phone") || len(owner.State().Knocks) > 0 {
		t.Errorf("after LET_IN the new phone is player %d, and the match is played by %+v", spare.Status().You, entrant)
	}
}

func TestARemovedGuestsAddressOnlyMakesOthersKnock(t *testing.T) {
	s := newSeated(t)
	owner := s.open(Room{Game: "bomber", Options: endless}, 1)[0]
	carrier := owner.Carrier
	neighbour, gil := s.guest(owner, seat.Device{Key: "neighbour"}), s.guest(owner, seat.Device{Key: "gil's key", Name: "Gil"})
	s.say(owner, room.OpRemove, int(gil.Status().You))
	if _, err := carrier.Guest(owner.Local(), seat.Device{Key: "gil's key"}); !errors.Is(err, seat.ErrRemoved) {
		t.Errorf("the removed key is told %v", err)
	}
	neighbour.Release(owner.Local(), false)
	if !s.guest(owner, seat.Device{Key: "neighbour"}).Present() {
		t.Error("a guest who shares the address has lost its seat")
	}
	newcomer := s.guest(owner, seat.Device{Key: "newcomer", Name: "Noa"})
	if waits, err := newcomer.Knocking(); !waits || err != nil || carrier.Recall("newcomer").Removed || !s.told(owner, "has the address of Gil") {
		t.Fatalf("a newcomer from there should wait: %v, %v", waits, err)
	}
	if s.say(owner, room.OpLetIn, int(s.status(owner).Knocks[0].ID)); !newcomer.Present() {
		t.Error("the newcomer was not let in")
	}
	for i := range room.MaxKnocks {
		s.guest(owner, seat.Device{Key: fmt.Sprint(i)})
	}
	if _, err := carrier.Guest(owner.Local(), seat.Device{Key: "one more", Address: repeater}); err == nil {
		t.Error("knocks have no limit")
	}
}
