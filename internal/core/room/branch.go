package room

import (
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/wire"
)

// Reopened is set in the branch of a room that was opened again while its former members may be
// playing on. No fork's has it, so a reopened room loses every tie.
const Reopened = 1 << 31

// Forked reports whether the room has gone on without a majority.
func (s *Roster) Forked() bool { return s.Branch != 0 && s.Branch&Reopened == 0 }

// Reloaded returns the browsers whose guests have come back on a new page, going by unconfirmed
// inputs. Their cores have ended with their old pages, so they play on no other branch.
func (s *Roster) Reloaded(pending []wire.Input) (gone []wire.Member) {
	for _, in := range pending {
		id, p := Split(in.Data)
		if id != 0 || p.Op != opGuest {
			continue
		}
		r := games.Reader{Data: p.Data}
		if x := s.SessionOf(Guest, getKey(&r)); x != nil && x.Carrier != in.Member && !slices.Contains(gone, x.Carrier) {
			if old := s.byMember[x.Carrier]; old != nil && old.IsItsGuest() {
				gone = append(gone, old.ID)
			}
		}
	}
	return gone
}
