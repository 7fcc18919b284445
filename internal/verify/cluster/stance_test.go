package cluster

import (
	"slices"
	"testing"

	"github.com/understudy/understudy/internal/core/seat"
)

func TestAStanceTellsOnlyWhatItsOwnPeerDid(t *testing.T) {
	var s stance
	var notes []string
	row := seat.Peer{ID: "me", Role: "away", Reason: "away"}
	for _, e := range []Event{
		{Kind: "roles", Roles: Roles{Epoch: 1, Coordinator: "me"}}, {Kind: "roles", Roles: Roles{Epoch: 2, Coordinator: "me", Fork: true}},
		{Kind: "confirmed", Tick: 300}, {Kind: "reset", Tick: 100}, {Kind: "roles", Roles: Roles{Epoch: 7, Coordinator: "other", Backup: "me"}},
	} {
		if note := s.hear("peer 1", "me", &e); note != "" {
			notes = append(notes, note)
		}
	}
	if s.correct(&row, false); row.Role != "backup" || row.Reason == "away" || !slices.Equal(notes, []string{"peer 1 opens a fork", "peer 1 rejoins: ticks 101 to 300 void"}) {
		t.Errorf("it is %s, after %q", row.Role, notes)
	}
}
