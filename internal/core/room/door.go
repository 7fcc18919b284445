package room

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/understudy/understudy/internal/core/wire"
)

// A key is let in by its pass, or because it has been a member. No password is
// in the state, since pages hold that too: see package peer for how one buys a pass.

const (
	// InvitationSize is the bytes in Settings.Invitation.
	InvitationSize = 16
	keptFormer     = 64
	// shunTicks is long enough for every member to have stopped sending to one that was removed.
	shunTicks = 5
)

// Locked reports whether even those on its own network need an invite or a password.
func (s *Settings) Locked() bool { return s.HasPassword || s.Private }

// Pass returns what lets one key in. It is of no use to another.
func Pass(invitation, key string) []byte {
	mac := hmac.New(sha256.New, []byte(invitation))
	mac.Write([]byte("understudy pass " + key))
	return mac.Sum(nil)[:InvitationSize]
}

// OpenPass lets a key into a room that is not locked, from its own network. It takes the
// room's whole id, which packets do not show.
func OpenPass(roomID uint64, key string) []byte {
	return Pass(string(binary.BigEndian.AppendUint64(nil, roomID)), key)
}

// PassFor returns a key's pass, or nil while the room has no invitation.
func (s *Roster) PassFor(key string) []byte {
	if s.Invitation == "" {
		return nil
	}
	return Pass(s.Invitation, key)
}

// InviteAdmits reports whether invites carry the invitation. Others leave it to the password, or need nothing.
func (s *Settings) InviteAdmits() bool { return s.Private || !s.HasPassword && !s.Public }

// Admits reports whether a key that has not been removed may enter. One that is far is on another network.
func (s *Roster) Admits(key string, join *wire.Join, far bool) bool {
	isOpen := !s.Locked() && (s.Public || !far)
	return s.Invitation != "" && hmac.Equal(join.Pass, s.PassFor(key)) || isOpen && hmac.Equal(join.OpenPass, OpenPass(s.ID, key)) ||
		s.MemberByKey(key) != nil || slices.Contains(s.former, key)
}

// noteFormer keeps the way back open for a member whose pass may be stale by then. A page's key dies with the page.
func (s *Roster) noteFormer(m *Member) {
	s.former = slices.DeleteFunc(s.former, func(key string) bool { return key == m.Key })
	if (s.Locked() || !s.Public) && !m.IsItsGuest() && m.Leaving != Removed {
		s.former = lastOf(append(s.former, m.Key), keptFormer)
	}
}

// Shuns reports whether a member has been removed and has no role left, so that nothing more is sent to it.
func (s *Roster) Shuns(m *Member) bool {
	return m.Leaving == Removed && !s.IsVoter(m.ID) && m.ID != s.Coordinator
}

// WantsInvitation reports whether a removal has voided the invitation, and the removed would not hear of another.
func (s *Roster) WantsInvitation() bool {
	mayHear := func(m *Member) bool { return m.Leaving == Removed && (!s.Shuns(m) || s.Tick-m.Since < shunTicks) }
	return s.Invitation == "" && !slices.ContainsFunc(s.Members, mayHear)
}
