package takeover

import (
	"fmt"
	"strings"
)

// Text returns the rows as a table.
func (r *Report) Text() string {
	var b strings.Builder
	where := "simulated"
	if r.Real {
		where = "over real sockets"
	}
	fmt.Fprintf(&b, "Longest wait for a frame when the coordinator dies, %s; mean of %d crash phases.\n", where, r.Phases)
	b.WriteString("The paper flags after one missed frame, and live rooms after three.\n\n")
	b.WriteString("players   link  strategy  paper's rule  shorter  published  live rule\n")
	optional := func(format string, value float64) string {
		if value == 0 {
			return ""
		}
		return fmt.Sprintf(format, value)
	}
	for _, row := range r.Rows {
		line := fmt.Sprintf("%7d  %2d ms  %-8s  %9.0f ms  %7s  %9s  %9s", row.Players, row.LinkMS, row.Strategy, row.LongestGapMS,
			optional("%.0f%%", row.ShorterPct), optional("%.0f%%", row.PublishedPct), optional("%.0f ms", row.LiveGapMS))
		b.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return b.String()
}

// SVG returns a line chart of the wait against the link delay, for each size of room.
func (r *Report) SVG() string {
	const panelWidth, left, plotWidth, bottom, plotHeight = 400, 60, 240, 290, 230
	colours := map[string]string{"reelect": "#d55e00", "standby": "#0072b2", "hot": "#009e73"}
	top := 100.0
	for _, row := range r.Rows {
		for row.LongestGapMS > top {
			top += 100
		}
	}
	var body strings.Builder
	for panel, players := range []int{4, 8} {
		x := func(link int) int { return panel*panelWidth + left + (link-10)*plotWidth/30 }
		y := func(gap float64) float64 { return bottom - gap/top*plotHeight }
		fmt.Fprintf(&body, `<text x="%d" y="48" font-weight="bold">%d players</text>`+"\n", x(10), players)
		for gap := 0.0; gap <= top; gap += 100 {
			fmt.Fprintf(&body, `<path d="M%d %.0fH%d" stroke="#ddd"/><text x="%d" y="%.0f" text-anchor="end">%.0f</text>`+"\n", x(10), y(gap), x(40), x(10)-8, y(gap)+4, gap)
		}
		for link := 10; link <= 40; link += 10 {
			fmt.Fprintf(&body, `<text x="%d" y="%d" text-anchor="middle">%d ms</text>`+"\n", x(link), bottom+20, link)
		}
		for _, strategy := range strategies {
			var points strings.Builder
			var last Row
			for _, row := range r.Rows {
				if row.Players == players && row.Strategy == strategy.String() {
					fmt.Fprintf(&points, "%d,%.1f ", x(row.LinkMS), y(row.LongestGapMS))
					last = row
				}
			}
			colour := colours[last.Strategy]
			fmt.Fprintf(&body, `<polyline points="%s" fill="none" stroke="%s" stroke-width="2.5"/>`, points.String(), colour)
			fmt.Fprintf(&body, `<text x="%d" y="%.0f" fill="%s">%s %.0f</text>`+"\n", x(40)+8, y(last.LongestGapMS)+4, colour, last.Strategy, last.LongestGapMS)
		}
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 800 325" font-family="sans-serif" font-size="13">
<rect width="100%%" height="100%%" fill="white"/>
<text x="12" y="24" font-size="15">Longest wait for a frame when the coordinator dies, in ms, by each peer's link delay</text>
%s</svg>
`, body.String())
}
