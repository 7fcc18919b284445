package room

import (
	"cmp"
	"slices"

	"github.com/understudy/understudy/internal/core/wire"
)

// MaxKnocks is how many browsers may wait for the owner at once.
const MaxKnocks = 8

// A Caller is a browser that has, or wants, a guest's place.
type Caller struct {
	// Owner is the hash of its key, and Address of its IP address, if that is known.
	Owner, Address string
	Name           string
	// Claims is the place of another key's guest, which it asks to take over, or 0.
	Claims SessionID
	Watch  bool
}

// A Knock is a caller that waits for the owner, since it claims another's place
// or has the address of a removed guest. It lasts while its page is connected.
type Knock struct {
	// ID is from the sessions' numbers.
	ID SessionID
	Caller
	Carrier wire.Member
	Why     string
	Refused bool
}

// KnockOf returns the knock of a key's hash, or nil.
func (s *Roster) KnockOf(owner string) *Knock {
	if i := slices.IndexFunc(s.Knocks, func(k Knock) bool { return k.Owner == owner }); i >= 0 {
		return &s.Knocks[i]
	}
	return nil
}

// Claimable reports whether a session is a guest's whose page has gone.
func (s *Roster) Claimable(id SessionID) bool {
	x := s.Session(id)
	return x != nil && x.Kind == Guest && x.Away
}

// doubt returns why a caller that has no place must wait for the owner, or "".
func (s *Roster) doubt(c Caller) string {
	if s.Claimable(c.Claims) {
		return "asks for the seat of " + s.Session(c.Claims).Name
	}
	if i := slices.IndexFunc(s.Banned, func(b Ban) bool { return b.Address != "" && b.Address == c.Address }); i >= 0 {
		return "has the address of " + s.Banned[i].Name + ", who was removed"
	}
	return ""
}

// HasSpaceFor reports whether a member could take a caller as its guest, or let it wait.
func (s *Roster) HasSpaceFor(m wire.Member, c Caller) bool {
	x := s.SessionOf(Guest, c.Owner)
	if x == nil && s.KnockOf(c.Owner) == nil && s.doubt(c) != "" && len(s.Knocks) >= MaxKnocks {
		return false
	}
	carried := count(s.Sessions, func(y *Session) bool { return y != x && y.Kind == Guest && y.Carrier == m })
	return carried < MaxGuests && (x != nil || len(s.Sessions) < MaxSessions)
}

func (s *Roster) hostGuest(m *Member, c Caller) {
	refuse := func(code, message string) {
		s.applied.Refused = append(s.applied.Refused, Refused{Member: m.ID, Code: code, Message: message})
	}
	knock, why := s.KnockOf(c.Owner), s.doubt(c)
	switch {
	case m.Leaving != Staying:
	case s.Bars(c.Owner):
		refuse("removed", "a guest was turned away: the room's owner removed it")
	case !s.HasSpaceFor(m.ID, c):
		refuse("full", "a guest was turned away: there is no space for more")
	case knock != nil:
		knock.Carrier = m.ID
	case why != "" && s.SessionOf(Guest, c.Owner) == nil:
		s.nextSession++
		c.Name = cleanName(c.Name)
		knock := Knock{ID: s.nextSession, Caller: c, Carrier: m.ID, Why: why}
		s.Knocks, s.applied.Knocked = append(s.Knocks, knock), append(s.applied.Knocked, knock)
		s.notice("%s, on a new device, %s, and waits for the owner", c.Name, why)
	default:
		s.seatGuest(m, c)
	}
}

func (s *Roster) seatGuest(m *Member, c Caller) {
	x := s.SessionOf(Guest, c.Owner)
	if x == nil {
		x = s.addSession(Guest, c.Owner, c.Name)
		s.notice("%s joined as a guest", x.Name)
		if !c.Watch {
			s.enqueue(x)
		}
	}
	if old := s.byMember[x.Carrier]; old != nil && old != m && old.IsItsGuest() {
		s.play.noteReload(x)
	}
	if m.IsItsGuest() {
		m.Session, m.Name = x.ID, x.Name
	}
	x.Carrier, x.Address, s.unsorted = m.ID, cmp.Or(c.Address, x.Address), true
	s.setSessionAway(x, false)
}

// answerKnock is LET_IN or TURN_AWAY. It returns why that is refused, or "".
func (s *Roster) answerKnock(by *Session, id SessionID, letIn bool) string {
	i := slices.IndexFunc(s.Knocks, func(k Knock) bool { return k.ID == id && !k.Refused })
	switch {
	case !s.Runs(by):
		return "only the room's owner can let a device in, or turn it away"
	case i < 0:
		return "no such device is waiting"
	case !letIn:
		s.Knocks[i].Refused = true
		s.notice("%s turned %s away", by.Name, s.Knocks[i].Name)
		return ""
	}
	knock := s.Knocks[i]
	m := s.byMember[knock.Carrier]
	switch claimed := s.Session(knock.Claims); {
	case claimed != nil && !s.Claimable(knock.Claims):
		return claimed.Name + " is back in that seat"
	case m == nil || !s.HasSpaceFor(m.ID, knock.Caller):
		return "there is no space for more guests"
	case claimed != nil:
		s.play.rekey(claimed, knock.Owner)
		s.notice("%s gave the seat of %s to a new device", by.Name, claimed.Name)
	default:
		s.notice("%s let %s in", by.Name, knock.Name)
	}
	s.Knocks = slices.Delete(s.Knocks, i, i+1)
	s.seatGuest(m, knock.Caller)
	return ""
}

func (s *Roster) dropGuest(m *Member, owner string, forGood bool) {
	s.Knocks = slices.DeleteFunc(s.Knocks, func(k Knock) bool { return k.Owner == owner && k.Carrier == m.ID })
	switch x := s.SessionOf(Guest, owner); {
	case x == nil || x.Carrier != m.ID:
	case forGood:
		s.dropSession(x)
	default:
		s.setSessionAway(x, true)
	}
}

// dropKnocksAt forgets those who wait at a member that has gone.
func (s *Roster) dropKnocksAt(m *Member) {
	s.Knocks = slices.DeleteFunc(s.Knocks, func(k Knock) bool { return k.Carrier == m.ID })
}
