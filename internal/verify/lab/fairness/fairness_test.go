package fairness

import (
	"context"
	"encoding/xml"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/games/contest"
)

func run(t *testing.T, o Options) *Report {
	t.Helper()
	report, err := Run(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestResultsHaveThePublishedShape(t *testing.T) {
	paper, faults, _ := settings(defaultTurn.Microseconds())
	rows := measure(t.Context(), paper, 0, 1500)
	for i := 0; i < len(rows); i += 4 {
		first, fixed, predict, reach := rows[i], rows[i+1], rows[i+2], rows[i+3]
		if reach.MeanMS >= predict.MeanMS || predict.MeanMS >= first.MeanMS || first.MeanMS >= fixed.MeanMS {
			t.Errorf("means out of order: %+v", rows[i:i+4])
		}
		if limit := published[reach.Network+" 5 predict"].MeanMS; reach.MeanMS >= limit {
			t.Errorf("reach takes %v ms, above the best published %v", reach.MeanMS, limit)
		}
		for _, row := range rows[i : i+4] {
			exact := row.UnfairPct+row.InconsistentPct == 0 && row.UncontestedErrors == 0
			if exact != (row == fixed || row == reach) {
				t.Errorf("only fixed and reach should never err: %+v", row)
			}
		}
	}
	if row := measure(t.Context(), faults[3:4], 0, 1500)[0]; row.UnfairPct == 0 {
		t.Errorf("clock error did no harm: %+v", row)
	}
}

func TestReportRepeatsAndRenders(t *testing.T) {
	report := run(t, Options{Runs: 20, Seed: 3})
	if !reflect.DeepEqual(report, run(t, Options{Runs: 20, Seed: 3})) {
		t.Error("the same seed gave another report")
	}
	if text := report.Text(); !strings.Contains(text, "119 1.35% 1.01%") || !strings.Contains(text, "5% loss") {
		t.Errorf("the table lacks the published figures or the faults:\n%s", text)
	}
	var chart struct {
		Bars []struct{} `xml:"rect"`
	}
	if err := xml.Unmarshal([]byte(report.SVG()), &chart); err != nil || len(chart.Bars) != 1+16+12 {
		t.Errorf("the chart has %d rectangles, error %v", len(chart.Bars), err)
	}
}

func TestRefusals(t *testing.T) {
	for _, o := range []Options{{Runs: -1}, {Runs: 5000, Real: true}, {Turn: time.Microsecond}} {
		if _, err := Run(t.Context(), o); err == nil {
			t.Errorf("%+v was accepted", o)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, real := range []bool{false, true} {
		if _, err := Run(ctx, Options{Real: real}); err == nil {
			t.Error("a cancelled run gave a report")
		}
	}
}

// A loaded machine may delay any message, so this asks only for what holds
// however late they are.
func TestRealServersDecideNoSoonerThanTheNetworkAllows(t *testing.T) {
	s := setting{network: networks[0], aoi: 10, method: contest.Fixed, turn: 200 * millisecond}
	races := []*race{newRace(s, 1), newRace(s, 2), newRace(s, 3)}
	verdicts, err := playReal(t.Context(), races)
	if err != nil {
		t.Fatal(err)
	}
	for i, pair := range verdicts {
		for id, v := range pair {
			if !v.decided || v.at-races[i].first.Made < s.link {
				t.Errorf("race %d, server %d: %+v, after a claim at %d", i, id, v, races[i].first.Made)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(encode(event{race: 1, message: message{kind: claim, user: 3, stamp: -5}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		if e, ok := decode(data, 2); ok {
			if again, _ := decode(encode(e), 2); again != e {
				t.Fatalf("%+v became %+v", e, again)
			}
		}
	})
}
