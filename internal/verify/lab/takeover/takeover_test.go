package takeover

import (
	"encoding/xml"
	"strings"
	"testing"
)

func TestAgreesWithThePaper(t *testing.T) {
	report, err := Run(t.Context(), Options{Phases: 3})
	if err != nil {
		t.Fatal(err)
	}
	if len(report.Rows) != 24 {
		t.Fatalf("%d rows, want 24", len(report.Rows))
	}
	for _, row := range report.Rows {
		// A frame, the flag, the request, the vote and the next frame; or a frame and the backup's.
		path := 2 * float64(row.LinkMS)
		model := map[string]float64{"reelect": 40 + 4*path, "standby": 40 + path, "hot": 40}[row.Strategy]
		if row.LongestGapMS < model-1 || row.LongestGapMS > model+8 {
			t.Errorf("%+v: the model gives %v ms", row, model)
		}
		if least := map[string]float64{"standby": 60, "hot": 85}[row.Strategy]; row.LinkMS == 40 && row.ShorterPct < least {
			t.Errorf("%+v: want at least %v%% shorter", row, least)
		}
	}
	if err := xml.Unmarshal([]byte(report.SVG()), new(struct{})); err != nil {
		t.Error(err)
	}
	if text := report.Text(); !strings.Contains(text, "71%") {
		t.Errorf("the table lacks the published figure:\n%s", text)
	}
}
