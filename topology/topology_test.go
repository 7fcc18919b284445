package topology

import (
	"slices"
	"testing"

	"github.com/understudy/understudy/games"
)

func order(peers []Peer) (ids []uint32) {
	for _, p := range peers {
		ids = append(ids, p.ID)
	}
	return ids
}

func TestStandingDecidesInOrder(t *testing.T) {
	peers := []Peer{
		{ID: 7, Absent: true, Priority: 9}, {ID: 6, Stalled: true, Priority: 1_000_000}, {ID: 5, Priority: -1, Seated: true}, {ID: 4},
		{ID: 3, Seated: true, Measures: Measures{Relayed: true, Distance: 1}}, {ID: 2, Seated: true, Measures: Measures{Distance: 300}}, {ID: 1, Priority: 1},
	}
	if Rank(peers, true); !slices.Equal(order(peers), []uint32{1, 2, 3, 4, 5, 6, 7}) {
		t.Errorf("the order is %v", order(peers))
	}
}

func TestOnlyAClearLeadMovesAnIncumbent(t *testing.T) {
	for _, c := range []struct {
		incumbent, rival Measures
		moves            bool
	}{
		{Measures{Distance: 30}, Measures{Distance: 11}, false},
		{Measures{Distance: 30}, Measures{Distance: 10}, true},
		{Measures{Distance: 200}, Measures{Distance: 160}, false},
		{Measures{Distance: 60, Spread: 30}, Measures{Distance: 20}, false},
		{Measures{Distance: 60}, Measures{}, false},
		{Measures{Distance: 1, Power: 16}, Measures{Distance: 1, Power: 256}, false},
		{Measures{Distance: 1, Power: 2}, Measures{Distance: 1, Power: 8}, true},
		{Measures{Distance: 1, UplinkKbps: 600}, Measures{Distance: 1, UplinkKbps: 50_000}, true},
	} {
		peers := []Peer{{ID: 1, Measures: c.incumbent}, {ID: 2, Measures: c.rival}}
		if Rank(peers, false) || Rank(peers, true) != c.moves || Rank(peers, true) {
			t.Errorf("%+v", c)
		}
	}
}

func TestGroupsAreWholeBalancedAndStable(t *testing.T) {
	random := games.Rand(1)
	for range 300 {
		peers, count := make([]Peer, 1+random.Below(80)), 1+random.Below(9)
		for i := range peers {
			peers[i] = Peer{ID: uint32(i + 1), Stalled: random.Below(9) == 0, Measures: Measures{Site: uint32(1 + random.Below(4))}}
		}
		groups := regroup(nil, peers, count)
		size := (len(peers) + count - 1) / count
		if all := slices.Sorted(slices.Values(slices.Concat(groups...))); !slices.Equal(all, order(peers)) || len(groups) > count {
			t.Fatalf("%v does not hold each of %d once", groups, len(peers))
		}
		if slices.ContainsFunc(groups, func(g []uint32) bool { return len(g) > size+(size+7)/8 }) {
			t.Fatalf("%v is lopsided", groups)
		}
		if again := regroup(groups, peers, count); !slices.EqualFunc(again, groups, slices.Equal) {
			t.Fatalf("%v became %v with nothing changed", groups, again)
		}
	}
}

func TestGroupsFormOnlyWhenTheUplinkIsShort(t *testing.T) {
	if carried := links(600, 25); carried != 25 {
		t.Errorf("600 kbit/s carries %d", carried)
	}
	for _, c := range [][4]int{{32, 250, 0, 0}, {256, 15, 0, 16}, {16, 16, 4, 4}, {12, 16, 4, 0}, {7, 1, 0, 0}} {
		if got := groupCount(c[0], c[1], c[2]); got != c[3] {
			t.Errorf("%d members, %d links, %d groups: got %d, want %d", c[0], c[1], c[2], got, c[3])
		}
	}
}
