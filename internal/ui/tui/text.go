package tui

import (
	"fmt"
	"strings"

	"charm.land/bubbles/v2/textinput"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/skip2/go-qrcode"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/node"
)

// Text uses the terminal's own sixteen colours, so that it suits light themes too.
var (
	bold    = lipgloss.NewStyle().Bold(true).Render
	dim     = lipgloss.NewStyle().Faint(true).Render
	accent  = lipgloss.NewStyle().Bold(true).Foreground(lipgloss.Yellow).Render
	good    = lipgloss.NewStyle().Foreground(lipgloss.Green).Render
	bad     = lipgloss.NewStyle().Bold(true).Foreground(lipgloss.Red).Render
	banner  = lipgloss.NewStyle().Bold(true).Reverse(true).Padding(0, 1).Foreground(lipgloss.Yellow).Render
	alarm   = lipgloss.NewStyle().Bold(true).Reverse(true).Padding(0, 1).Foreground(lipgloss.Red).Render
	palette = [...]string{
		games.Plain: "", games.Dim: "2", games.Red: "91", games.Blue: "94", games.Green: "32", games.Yellow: "33",
		games.Magenta: "95", games.Cyan: "36", games.Orange: "38;5;208", games.White: "1", games.Brown: "38;5;137",
	}
)

func sgr(colour games.Colour) string {
	if int(colour) < len(palette) {
		return palette[colour]
	}
	return ""
}

func styled(style, text string) string {
	if style == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + ansi.ResetStyle
}

// paint shows a game's or a user's text in one of the palette's colours.
func paint(colour games.Colour, text string) string { return styled(sgr(colour), plain.Text(text)) }

// fit cuts or pads text to a width.
func fit(text string, width int) string {
	text = ansi.Truncate(text, max(width, 0), "…")
	return text + strings.Repeat(" ", max(width-ansi.StringWidth(text), 0))
}

func clip(lines []string, width, height int) string {
	lines = lines[:min(len(lines), height)]
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, width, "")
	}
	return strings.Join(lines, "\n")
}

func wrap(text string, width int) []string {
	return strings.Split(lipgloss.Wrap(text, max(width, 1), ""), "\n")
}

// beside sets two columns side by side; the left one is that wide.
func beside(left []string, width int, right []string) []string {
	lines := make([]string, max(len(left), len(right)))
	copy(lines, left)
	for i, line := range right {
		lines[i] = fit(lines[i], width) + line
	}
	return lines
}

// frame fills the height with a body and, at the bottom, a foot. Of a body
// that is too long it shows the part around the line at keep.
func frame(body []string, keep int, foot []string, height int) []string {
	foot = foot[:min(len(foot), max(height-1, 0))]
	space := height - len(foot)
	lines := make([]string, space, height)
	copy(lines, body[max(min(keep-space+2, keep, len(body)-space), 0):])
	return append(lines, foot...)
}

// legend lays out pairs of key and meaning, on as many lines as they need.
func legend(width int, pairs ...string) []string {
	lines := []string{""}
	for i := 0; i+1 < len(pairs); i += 2 {
		item := " " + accent(pairs[i]) + " " + dim(pairs[i+1]) + " "
		if last := lines[len(lines)-1]; last != "" && ansi.StringWidth(last+item) > width+1 {
			lines = append(lines, "")
		}
		lines[len(lines)-1] += item
	}
	return lines
}

func pointer(chosen bool) string {
	if chosen {
		return accent(" > ")
	}
	return "   "
}

func problem(err error, width int) []string {
	if err == nil {
		return nil
	}
	lines := wrap(plain.Text(err.Error()), width-2)
	for i := range lines {
		lines[i] = " " + bad(lines[i])
	}
	return lines
}

func progressBar(p node.Progress) string {
	const width = 24
	done := int(int64(min(p.Have, p.Total)) * width / int64(max(p.Total, 1)))
	return fmt.Sprintf(" Fetching %s %s%s %d of %d kB", plain.Text(p.Game),
		good(strings.Repeat("█", done)), dim(strings.Repeat("░", width-done)), p.Have/1000, p.Total/1000)
}

func newInput(value string, limit int) *textinput.Model {
	input := textinput.New()
	input.Prompt, input.CharLimit = "", limit
	styles := textinput.Styles{}
	styles.Cursor.Color = lipgloss.Yellow
	input.SetStyles(styles)
	input.KeyMap.Paste.SetEnabled(false) // The terminal's own paste needs no other program.
	input.SetValue(value)
	input.Focus()
	return &input
}

func inputLine(input *textinput.Model, width int) string {
	input.SetWidth(max(width-1, 1))
	return input.View()
}

// QR draws a link as a QR code, two rows to a line. Its blocks are the light
// squares, so it scans on a dark terminal with no colours too.
func QR(link string) []string {
	code, err := qrcode.New(link, qrcode.Low)
	if err != nil {
		return nil
	}
	const trim = 2 // of the four squares of margin, to fit 24 lines
	dark := code.Bitmap()
	var lines []string
	for y := trim; y < len(dark)-trim; y += 2 {
		var line strings.Builder
		for x := trim; x < len(dark)-trim; x++ {
			switch top, bottom := dark[y][x], dark[y+1][x]; {
			case top && bottom:
				line.WriteString(" ")
			case top:
				line.WriteString("▄")
			case bottom:
				line.WriteString("▀")
			default:
				line.WriteString("█")
			}
		}
		lines = append(lines, styled("97;40", line.String()))
	}
	return lines
}
