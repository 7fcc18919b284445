//go:build linux

package main

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

// quantile is by nearest rank.
func quantile[T cmp.Ordered](samples []T, share float64) T {
	return slices.Sorted(slices.Values(samples))[max(int(math.Ceil(share*float64(len(samples))))-1, 0)]
}

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }

func figure(value float64) string {
	switch {
	case value < 1:
		return fmt.Sprintf("%.2f", value)
	case value < 20:
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.0f", value)
}

type table struct{ strings.Builder }

func newTable(headings ...string) *table {
	t := &table{}
	fmt.Fprintf(t, "| %s |\n%s|\n", strings.Join(headings, " | "), strings.Repeat("|---", len(headings)))
	return t
}

// row writes durations in milliseconds.
func (t *table) row(cells ...any) {
	for _, cell := range cells {
		if d, ok := cell.(time.Duration); ok {
			cell = figure(millis(d))
		}
		fmt.Fprintf(t, "| %v ", cell)
	}
	t.WriteString("|\n")
}

type bar struct {
	group, label string
	value        float64
}

// plot writes a bar chart, and returns the Markdown that shows it.
func (l *lab) plot(name, title string, bars []bar) string {
	const left, span, pitch = 270, 390, 22
	longest := slices.MaxFunc(bars, func(a, b bar) int { return cmp.Compare(a.value, b.value) }).value
	var body strings.Builder
	y := 30
	for i, b := range bars {
		if i == 0 || b.group != bars[i-1].group {
			y += pitch / 2
			fmt.Fprintf(&body, `<text x="12" y="%d" font-weight="bold">%s</text>`+"\n", y+13, html.EscapeString(b.group))
		}
		colour, width := "#9aa3ad", max(span*b.value/longest, 1)
		if strings.HasPrefix(b.label, "Understudy") {
			colour = "#0072b2"
		}
		fmt.Fprintf(&body, `<text x="%d" y="%d" text-anchor="end">%s</text><rect x="%d" y="%d" width="%.1f" height="16" fill="%s"/><text x="%.1f" y="%[2]d">%[9]s</text>`+"\n",
			left-8, y+13, html.EscapeString(b.label), left, y, width, colour, left+width+6, figure(b.value))
		y += pitch
	}
	file := "performance-" + name + ".svg"
	check(os.WriteFile(filepath.Join(l.docs, file), fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="720" height="%d" font-family="sans-serif" font-size="13" fill="#222">
<title>%s</title><rect width="100%%" height="100%%" fill="#fff"/><text x="12" y="22" font-size="15">%[2]s</text>
%s</svg>
`, y+10, html.EscapeString(title), body.String()), 0o644))
	return fmt.Sprintf("\n![%s](%s)\n", title, file)
}

// replaceBlock rewrites the text between a name's two markers, and nothing else.
func (l *lab) replaceBlock(name, text string) error {
	path := filepath.Join(l.docs, "performance.md")
	old, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	opening, closing := "<!-- "+name+" -->", "<!-- /"+name+" -->"
	before, rest, _ := strings.Cut(string(old), opening)
	_, after, found := strings.Cut(rest, closing)
	if !found {
		return fmt.Errorf("%s has no place for these figures: add %s and %s", path, opening, closing)
	}
	return os.WriteFile(path, []byte(before+opening+"\n"+text+closing+after), 0o644)
}

func loadAverage() string { return strings.Fields(string(must(os.ReadFile("/proc/loadavg"))))[0] }

func machine() string {
	model := runtime.GOARCH
	if match := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(must(os.ReadFile("/proc/cpuinfo"))); match != nil {
		model = string(match[1])
	}
	return fmt.Sprintf("%d cores of %s, %s, Node.js %s, TCP with %s", runtime.NumCPU(), model, runtime.Version(),
		output(command("node", "--version")), strings.TrimSpace(string(must(os.ReadFile("/proc/sys/net/ipv4/tcp_congestion_control")))))
}
