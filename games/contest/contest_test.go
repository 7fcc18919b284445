package contest

import "testing"

func TestInterestShrinksAwayFromTheHeading(t *testing.T) {
	// Heading right, and predicted to be at (10, 0).
	for offset, want := range map[Vector]bool{
		{110, 0}: true, {111, 0}: false, {80, 70}: true,
		{10, 50}: true, {10, 51}: false, {50, -60}: false,
		{-15, 0}: true, {-16, 0}: false,
	} {
		if got := Interested(offset, Vector{10, 0}, 100); got != want {
			t.Errorf("%v: got %v", offset, got)
		}
	}
	if Interested(Vector{1, 0}, Vector{}, 100) {
		t.Error("something at rest has an area")
	}
}

func TestLength(t *testing.T) {
	for x := range int64(300) {
		v := Vector{x * 37, -x}
		if n := v.Length(); n*n > v.squared() || (n+1)*(n+1) <= v.squared() {
			t.Fatalf("%v has length %d", v, n)
		}
	}
}

func TestEachMethodsWait(t *testing.T) {
	rivals := []Rival{
		{Who: 0, MaxDelay: 30, Delay95: 25, Distance: 2, Earliest: Never},
		{Who: 1, MaxDelay: 110, Delay95: 100, Distance: 6, Interested: true},
		{Who: 2, MaxDelay: 200, Delay95: 190, Distance: 90, Earliest: 5000},
	}
	// Predict: P is (1/2) / (1/2 + 1/6), so it waits a quarter of 100 - 20, rounded down.
	for method, want := range map[Method]int64{First: 1020, Fixed: 1200, Predict: 1039, Reach: 1081} {
		var c Contest
		c.Add(method, Claim{Who: 0, Made: 1000, Received: 1020}, rivals)
		now := int64(1020)
		for ; now < 2000; now++ {
			if rivals[1].Earliest = now - 110 + 30; c.Decided(method, now, rivals) {
				break
			}
		}
		if now != want {
			t.Errorf("%s decided at %d, want %d", Methods()[method], now, want)
		}
		c.Add(method, Claim{Who: 1, Made: 990, Received: 1030}, rivals)
		if (c.Leader.Who == 0) != (method == First) {
			t.Errorf("%s: %d leads after an earlier claim came later", Methods()[method], c.Leader.Who)
		}
	}
}

func TestServerGivesUpACandidateThatCannotArriveInTime(t *testing.T) {
	rivals := []Rival{{Who: 0}, {Who: 1, Remote: true, Interested: true}}
	for expires, want := range map[int64]int{1119: 1, 1120: 0} {
		s := Server{Method: Predict, Link: 120, MaxLink: 132}
		s.Claim(Claim{Who: 0, Made: 900, Received: 1000}, rivals)
		if c, send := s.Advance(1000, rivals); !send || c.Expires != 1132 || s.Due() != 1132 {
			t.Fatalf("sent %v: %+v", send, c)
		}
		s.Receive(Candidate{Claim: Claim{Who: 1, Made: 930}, Expires: expires})
		s.Advance(1132, rivals)
		if c, decided := s.Leader(); !decided || c.Who != want {
			t.Errorf("with the other wait ending at %d: winner %d, decided %v", expires, c.Who, decided)
		}
	}
}

func TestServerDoesNotWaitForAnUninterestedServer(t *testing.T) {
	rivals := []Rival{{Who: 0}, {Who: 1, Remote: true}}
	for method, want := range map[Method]bool{Predict: true, First: false} {
		s := Server{Method: method, Link: 120, MaxLink: 132}
		s.Claim(Claim{Made: 900, Received: 1000}, rivals)
		s.Advance(1000, rivals)
		if _, decided := s.Leader(); decided != want {
			t.Errorf("%s: decided = %v", Methods()[method], decided)
		}
	}
}
