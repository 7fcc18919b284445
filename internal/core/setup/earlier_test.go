package setup

import (
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
)

func TestOldRecordsGetTheirOwnRulesAndNewMatchesTodays(t *testing.T) {
	first := &games.Type{Name: "demo", Rules: 1}
	catalog := Catalog{Linked: []*games.Type{{Name: "demo", Rules: 2, Earlier: []*games.Type{first}}}}
	if got, err := catalog.Recorded(room.GameRef{Name: "demo", Rules: 1}); got != first {
		t.Errorf("a record of rules 1: %+v, %v", got, err)
	}
	if _, err := catalog.Recorded(room.GameRef{Name: "demo", Rules: 3}); err == nil {
		t.Error("a record of later rules was accepted")
	}
	if _, ref, _ := catalog.Game("demo"); ref.Rules != 2 {
		t.Errorf("a new match has rules %d", ref.Rules)
	}
}
