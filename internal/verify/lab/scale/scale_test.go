package scale

import (
	"strings"
	"testing"
	"time"
)

func TestASmallWorldIsMeasuredBesideOneLog(t *testing.T) {
	t.Parallel()
	report, err := Run(t.Context(), Options{Seed: 1, Players: []int{20}, OneLog: []int{4}, Duration: 8 * time.Second})
	if err != nil {
		t.Fatal(err)
	}
	if r := report.Row; r.Crossings == 0 || r.CrossingMaxMS >= 200 || r.StoppedScreens > 0 || r.Objects == 0 || !r.Sound() || r.StepsPerPlayer < 25 || report.Rows[0].BytesPerPlayer == 0 {
		t.Error(report.Text())
	}
	if svg := report.SVG(); strings.Count(svg, "<polyline") != 4 || strings.Contains(svg, "%!") {
		t.Error(svg)
	}
}

func TestTwoWinnersOrNoneAreInconsistent(t *testing.T) {
	row := tally("", [][]verdict{
		{{Winner: "a", hearer: "a", Wait: 80}},
		{{Winner: "a", hearer: "a", Wait: 400}, {Winner: "a", hearer: "b", Behind: -1, Across: true}},
		{{Winner: "a", hearer: "a"}, {Winner: "b", hearer: "b"}},
		{{Winner: "a", hearer: "b"}},
	})
	if want := (RaceRow{Within: 1, WithinMeanMS: 80, Across: 1, AcrossMeanMS: 400, Contested: 1, Unfair: 1, Inconsistent: 2}); row != want {
		t.Errorf("%+v", row)
	}
}
