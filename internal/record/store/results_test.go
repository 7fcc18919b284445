package store

import (
	"path/filepath"
	"testing"
)

func TestATrueEndReplacesAVoidOneOfTheSameID(t *testing.T) {
	s, err := Open(t.Context(), File(filepath.Join(t.TempDir(), "results.db")))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	void := Result{ID: MatchID(1, 0), Outcome: "alone", Void: true, Players: []Player{{ID: "a"}}}
	whole := Result{ID: void.ID, Outcome: "together", Players: void.Players}
	if err := s.Add(t.Context(), void, whole); err != nil {
		t.Fatal(err)
	}
	if got, err := s.History(t.Context(), "", 0); err != nil || len(got) != 1 || got[0].Outcome != "together" || got[0].Void {
		t.Errorf("it has %+v: %v", got, err)
	}
}

func TestAReportHasChangesOfRating(t *testing.T) {
	source, result := File(filepath.Join(t.TempDir(), "results.db")), won(1, "a", "b")
	must(t, opened(t, source).Add(t.Context(), result))
	if got := report(t, source).Changes[result.ID]; got[0] != 16 || got[1] != -16 {
		t.Errorf("they are %v", got)
	}
}
