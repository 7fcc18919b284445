package cluster

import (
	"fmt"
	"slices"

	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/ui/web"
)

// A stance follows one peer's own events. No single witness can speak for both sides of a partition.
type stance struct {
	web.Stance
	roles     Roles
	confirmed uint32
}

// hear returns what is worth a note on the timeline, or "".
func (s *stance) hear(name, id string, e *Event) (note string) {
	switch e.Kind {
	case "confirmed":
		s.confirmed = e.Tick
	case "cut_off", "reconnected":
		s.CutOff = e.Kind == "cut_off"
	case "reset":
		s.Void = fmt.Sprintf("ticks %d to %d void", e.Tick+1, s.confirmed)
		return fmt.Sprintf("%s rejoins: %s", name, s.Void)
	case "roles":
		before := s.roles
		switch s.roles, s.Fork = e.Roles, e.Fork; {
		case before.Epoch == 0 || e.Coordinator != id:
		case e.Fork && !before.Fork:
			return name + " opens a fork"
		case before.Coordinator != id:
			return name + " takes over"
		}
	}
	return ""
}

// correct gives a peer's row the role that the peer itself has.
func (s *stance) correct(row *seat.Peer, partitioned bool) web.Stance {
	if row.Role == "away" { // So says the witness.
		row.Reason = "on another branch"
	}
	switch row.Voter = slices.Contains(s.roles.Voters, row.ID); {
	case s.roles.Coordinator == row.ID:
		row.Role = "coordinator"
	case s.roles.Backup == row.ID:
		row.Role = "backup"
	case row.Role != "head":
		row.Role = "participant"
	}
	own := s.Stance
	own.Branch = fmt.Sprint(partitioned, s.Fork, s.roles.Coordinator)
	return own
}
