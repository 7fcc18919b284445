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

func TestAResultKeepsItsChangesOfRating(t *testing.T) {
	s, err := Open(t.Context(), File(filepath.Join(t.TempDir(), "results.db")))
	if err == nil {
		defer s.Close()
		err = s.Add(t.Context(), Result{ID: MatchID(1, 0), Rated: true, Players: []Player{{ID: "a", Place: 1}, {Seat: 1, ID: "b", Place: 2}}})
	}
	if err != nil {
		t.Fatal(err)
	}
	if got, err := s.History(t.Context(), "", 0); err != nil || got[0].Players[0].RatingChange != 16 || got[0].Players[1].RatingChange != -16 {
		t.Errorf("it has %+v: %v", got, err)
	}
}
