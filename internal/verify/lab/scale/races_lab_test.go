//go:build lab

package scale

import (
	"testing"
	"time"
)

func TestRacesAcrossABorderHaveOneFairVerdict(t *testing.T) {
	report, err := Races(t.Context(), Options{Seed: 1, Duration: 40 * time.Second})
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range report.Rows {
		if row.Across == 0 || row.Unfair+row.Inconsistent > 0 {
			t.Error(report.Text())
		}
	}
}
