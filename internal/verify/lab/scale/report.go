package scale

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/understudy/understudy/internal/core/room"
)

// Options shape an experiment.
type Options struct {
	Seed uint64
	// Players are the sizes of worlds to measure, and OneLog those of single rooms.
	Players, OneLog []int
	// Duration is the simulated time to measure, or 0 for the default.
	Duration time.Duration
}

// Check refuses what cannot be run.
func (o Options) Check() error {
	switch outside := func(most int) func(int) bool { return func(n int) bool { return n < 1 || n > most } }; {
	case slices.ContainsFunc(o.Players, outside(MaxPlayers)):
		return fmt.Errorf("a world cannot have %v players; use from 1 to %d", o.Players, MaxPlayers)
	case slices.ContainsFunc(o.OneLog, outside(room.MaxSeats)):
		return fmt.Errorf("one log cannot have %v players; use from 1 to %d", o.OneLog, room.MaxSeats)
	case o.Duration != 0 && (o.Duration < time.Second || o.Duration > time.Hour):
		return fmt.Errorf("the duration cannot be %v; use from 1s to 1h", o.Duration)
	}
	return nil
}

// A Report marshals as the command's JSON. Its own figures are those of the last world.
type Report struct {
	Row
	Rows []Row `json:"rows"`
}

// Run measures each size in turn.
func Run(ctx context.Context, o Options) (*Report, error) {
	report, lasting := &Report{}, cmp.Or(o.Duration, 5*time.Second)
	for i, players := range slices.Concat(o.OneLog, o.Players) {
		measure := World
		if i < len(o.OneLog) {
			measure = OneLog
		}
		row, err := measure(ctx, o.Seed, players, lasting)
		if err != nil {
			return nil, fmt.Errorf("with %d players: %w", players, err)
		}
		report.Row, report.Rows = row, append(report.Rows, row)
	}
	return report, nil
}

// Text returns the rows as a table.
func (r *Report) Text() string {
	var b strings.Builder
	b.WriteString("Relic's bots in the simulator, with 40 ms round trips. Bytes and steps are a player's, in a second.\n\n")
	b.WriteString("players  regions    bytes  steps  busiest kbit/s  directory kbit/s  crossings  median ms  p99 ms  lost  doubled\n")
	for _, row := range r.Rows {
		fmt.Fprintf(&b, "%7d  %7s  %7.0f  %5.1f  %14.0f", row.Players, cmp.Or(row.Regions, "one log"), row.BytesPerPlayer, row.StepsPerPlayer, row.BusiestPeerKbits)
		if row.Regions != "" {
			fmt.Fprintf(&b, "  %16.0f  %9d  %9.0f  %6.0f  %4d  %7d", row.DirectoryKbits, row.Crossings, row.CrossingMedianMS, row.CrossingP99MS,
				row.ObjectsLost+row.PlayersLost, row.ObjectsDoubled+row.PlayersDoubled)
		}
		b.WriteString("\n")
	}
	return b.String()
}

// SVG draws a player's bytes and the busiest peer's against the players, on scales of powers of ten.
func (r *Report) SVG() string {
	const panelWidth, left, plotWidth, bottom, plotHeight = 400, 70, 280, 290, 225
	var body strings.Builder
	for panel, title := range []string{"a player's bytes sent and received, kB/s", "the busiest peer, kbit/s"} {
		lowest := []float64{1, 100}[panel]
		x := func(players float64) float64 {
			return float64(panel*panelWidth+left) + (math.Log10(max(players, 10))-1)*plotWidth/3
		}
		y := func(value float64) float64 { return bottom - math.Log10(max(value/lowest, 1))*plotHeight/3 }
		fmt.Fprintf(&body, `<text x="%.0f" y="50" font-weight="bold">%s</text>`+"\n", x(10), title)
		for step := 1.0; step <= 1000; step *= 10 {
			fmt.Fprintf(&body, `<path d="M%.0f %.0fh%d" stroke="#ddd"/><text x="%.0f" y="%.0f" text-anchor="end">%.0f</text><text x="%.0f" y="%d" text-anchor="middle">%.0f</text>`+"\n",
				x(10), y(step*lowest), plotWidth, x(10)-8, y(step*lowest)+4, step*lowest, x(10*step), bottom+20, 10*step)
		}
		for line, name := range []string{"one log", "regions"} {
			var points strings.Builder
			var lastX, lastY float64
			for _, row := range r.Rows {
				if (row.Regions != "") == (line == 1) {
					lastX, lastY = x(float64(row.Players)), y([]float64{row.BytesPerPlayer / 1000, row.BusiestPeerKbits}[panel])
					fmt.Fprintf(&points, "%.1f,%.1f ", lastX, lastY)
				}
			}
			if colour := []string{"#d55e00", "#0072b2"}[line]; points.Len() > 0 {
				fmt.Fprintf(&body, `<polyline points="%s" fill="none" stroke="%s" stroke-width="2.5"/><text x="%.0f" y="%.0f" fill="%[2]s" text-anchor="middle">%[5]s</text>`+"\n",
					points.String(), colour, lastX, lastY+[]float64{16, -8}[line], name)
			}
		}
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 800 325" font-family="sans-serif" font-size="13">
<rect width="100%%" height="100%%" fill="white"/>
<text x="12" y="24" font-size="15">What a world costs, by its number of players</text>
%s</svg>
`, body.String())
}
