package fairness

import (
	"fmt"
	"strings"
)

// Text returns the results as tables, beside the published figures.
func (r *Report) Text() string {
	var b strings.Builder
	where := "simulated"
	if r.Real {
		where = "on loopback sockets"
	}
	fmt.Fprintf(&b, "%d races a row, %s, with turns of %d ms. Delays are in ms.\n", r.Rows[0].Runs, where, r.Rows[0].TurnMS)
	fmt.Fprintf(&b, "Percentages are of the %d contested races; \"other\" counts wrong verdicts in the rest.\n", r.Rows[0].Contested)
	table(&b, "", "published", r.Rows, func(row Row) string {
		if p := row.Published; p != nil {
			return fmt.Sprintf("%3.0f %4.2f%% %4.2f%%", p.MeanMS, p.UnfairPct, p.InconsistentPct)
		}
		return "-"
	})
	table(&b, "With faults", "fault", r.Faults, func(row Row) string {
		if row.LossPct > 0 {
			return fmt.Sprintf("%d%% loss", row.LossPct)
		}
		return fmt.Sprintf("clocks off by up to %d ms", row.ClockErrorMS)
	})
	table(&b, "With other turns", "turn", r.Turns, func(row Row) string { return fmt.Sprintf("%d ms", row.TurnMS) })
	return b.String()
}

func table(b *strings.Builder, title, lastHeading string, rows []Row, last func(Row) string) {
	if len(rows) == 0 {
		return
	}
	if title != "" {
		fmt.Fprintf(b, "\n%s", title)
	}
	fmt.Fprintf(b, "\nnetwork aoi arbiter mean  max contested uncontested unfair inconsistent other  %s\n", lastHeading)
	for _, r := range rows {
		fmt.Fprintf(b, "%-7s %3d %-7s %4.0f %4.0f %9.0f %11.0f %5.2f%% %11.2f%% %5d  %s\n", r.Network, r.AOI, r.Arbiter,
			r.MeanMS, r.MaxMS, r.ContestedMS, r.UncontestedMS, r.UnfairPct, r.InconsistentPct, r.UncontestedErrors, last(r))
	}
}

// SVG returns a bar chart of each arbiter's mean delay, with its error rate
// and a mark at the published mean.
func (r *Report) SVG() string {
	const left, barSpace, rowHeight, groupGap = 80, 440, 20, 28
	colours := map[string]string{"first": "#d55e00", "fixed": "#999999", "predict": "#56b4e9", "reach": "#009e73"}
	most := 1.0
	for _, row := range r.Rows {
		if most = max(most, row.MeanMS); row.Published != nil {
			most = max(most, row.Published.MeanMS)
		}
	}
	var body strings.Builder
	y, group := 36, ""
	for _, row := range r.Rows {
		if name := fmt.Sprintf("%s, AOI %d", row.Network, row.AOI); name != group {
			y, group = y+groupGap, name
			fmt.Fprintf(&body, `<text x="12" y="%d" font-weight="bold">%s</text>`+"\n", y-6, name)
		}
		fmt.Fprintf(&body, `<text x="24" y="%d">%s</text>`, y+13, row.Arbiter)
		fmt.Fprintf(&body, `<rect x="%d" y="%d" width="%.1f" height="16" fill="%s"/>`, left, y, row.MeanMS/most*barSpace, colours[row.Arbiter])
		if p := row.Published; p != nil {
			fmt.Fprintf(&body, `<rect x="%.1f" y="%d" width="2" height="18"/>`, left+p.MeanMS/most*barSpace-1, y-1)
		}
		fmt.Fprintf(&body, `<text x="%d" y="%d">%.0f ms, %.1f%% unfair, %.1f%% inconsistent</text>`+"\n",
			left+barSpace+12, y+13, row.MeanMS, row.UnfairPct, row.InconsistentPct)
		y += rowHeight
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 820 %d" font-family="sans-serif" font-size="13">
<rect width="100%%" height="100%%" fill="white"/>
<text x="12" y="24" font-size="15">Mean time to a verdict over %d races. Black marks are the published means.</text>
%s</svg>
`, y+12, r.Rows[0].Runs, body.String())
}
