package tui

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/session/controls"
)

const (
	widestForm = 96
	// hurryMillis is when the deadline turns red.
	hurryMillis = 5000
	// A card is white whatever the terminal's theme, or grey if others in its hand can be played.
	cardWhite, cardGrey, cardBack = "48;5;231", "48;5;247", "38;5;153;48;5;25"
)

// draw returns at most height lines, which start at row top. A form that is too
// tall is drawn with small cards and no gaps, and then scrolls to the item aimed at.
func (s *sheet) draw(f *games.Form, width, height, top int) []string {
	lines := s.layOut(f, width, false)
	if len(lines) > height {
		lines = s.layOut(f, width, true)
	}
	height = max(min(height, len(lines)), 0)
	first := max(min(s.spots[s.aimed()].Max.Y-height+1, len(lines)-height), 0)
	for id, spot := range s.spots {
		s.spots[id] = spot.Add(image.Pt(0, top-first))
	}
	return lines[first : first+height]
}

func (s *sheet) layOut(f *games.Form, width int, tight bool) (lines []string) {
	s.spots, width = map[string]image.Rectangle{}, max(min(width-2, widestForm), 1)
	gap := func() {
		if !tight {
			lines = append(lines, "")
		}
	}
	say := func(text string, style func(...string) string) {
		for _, line := range wrap(plain.Text(text), width) {
			lines = append(lines, " "+style(line))
		}
	}
	if gap(); f.Heading != "" {
		say(f.Heading, accent)
	}
	for _, line := range f.Lines {
		say(line.Text, func(text ...string) string { return paint(line.Colour, text[0]) })
	}
	if f.MillisAllowed > 0 {
		lines = append(lines, " "+countdown(f, min(width, 60)))
	}
	for _, group := range f.Groups {
		if gap(); group.Label != "" {
			say(group.Label, dim)
		}
		lines = s.flow(lines, group.Items, width, tight)
	}
	return lines
}

func countdown(f *games.Form, width int) string {
	left := max(min(f.MillisLeft, f.MillisAllowed), 0)
	label, style := fmt.Sprintf(" %d s", (left+999)/1000), good
	if left <= hurryMillis {
		style = bad
	}
	width = max(width-len(" 999 s"), 0)
	full := int(int64(width) * int64(left) / int64(f.MillisAllowed))
	return style(strings.Repeat("━", full)) + dim(strings.Repeat("─", width-full)) + style(label)
}

// flow adds a group's items. Cards and players stand side by side, and any other has lines of its own.
func (s *sheet) flow(lines []string, items []games.Item, width int, tight bool) []string {
	playable := slices.ContainsFunc(items, func(item games.Item) bool { return item.Send.Op != 0 })
	counted := slices.ContainsFunc(items, func(item games.Item) bool { return item.Count != 0 })
	row, x := len(lines), 1
	for _, item := range items {
		id := controls.ItemID(item)
		aimed, block := id != "" && id == s.aimed(), []string(nil)
		switch item.Kind {
		case games.Card:
			block = card(item, aimed, playable, tight)
		case games.Player:
			block = []string{player(item, aimed, counted)}
		default:
			block = s.entry(item, id, aimed, width)
		}
		wide := 0
		for _, line := range block {
			wide = max(wide, ansi.StringWidth(line))
		}
		if x > 1 && x+wide > width+1 {
			row, x = len(lines), 1
		}
		lines = append(lines[:row], beside(lines[row:], x, block)...)
		if id != "" {
			s.spots[id] = image.Rect(x, row, x+wide, row+len(block))
		}
		x += wide + 1
	}
	return lines
}

func card(item games.Item, aimed, othersPlayable, tight bool) []string {
	rank, suit := item.Face()
	rank, style := ansi.Truncate(plain.Text(rank), 3, ""), "38;5;16;"
	if suit == "♥" || suit == "♦" {
		style = "38;5;160;"
	}
	edges, caption := []rune("╭─╮│╰╯"), plain.Text(item.Note)
	switch {
	case item.Label == "":
		style = cardBack
	case othersPlayable && item.Send.Op == 0 && item.Count == 0:
		style += cardGrey
	default:
		style += cardWhite
	}
	if item.Marked || item.Send.Op != 0 {
		edges = []rune("┏━┓┃┗┛")
	}
	if item.Count != 0 {
		caption = strings.TrimSpace(fmt.Sprintf("×%d %s", item.Count, caption))
	}
	if tight {
		lead := map[bool]string{false: " ", true: dim("·")}[item.Send.Op != 0]
		if aimed {
			lead = accent(">")
		}
		return []string{strings.TrimSuffix(lead+styled(style, "["+cmp.Or(rank+suit, "░░")+"]")+" "+caption, " ")}
	}
	faces := []string{fit(rank, 3), " " + fit(suit, 2)}
	if item.Label == "" {
		faces = []string{"░░░", "░░░"}
	}
	rim, side := strings.Repeat(string(edges[1]), 3), string(edges[3])
	block := []string{string(edges[0]) + rim + string(edges[2]), side + faces[0] + side, side + faces[1] + side, string(edges[4]) + rim + string(edges[5])}
	for i := range block {
		block[i] = styled(style, block[i])
	}
	if aimed {
		caption = accent(cmp.Or(map[bool]string{true: "  ▲"}[caption == ""], "▲ "+caption))
	}
	if caption != "" || othersPlayable {
		block = append(block, caption)
	}
	return block
}

func player(item games.Item, aimed, counted bool) string {
	text := paint(item.Colour, "● "+ansi.Truncate(item.Label, 20, "…"))
	if item.Marked {
		text = styled("1;7", paint(item.Colour, "★ "+ansi.Truncate(item.Label, 20, "…")))
	}
	if counted {
		text += ": " + bold(strconv.Itoa(item.Count))
	}
	if item.Note != "" {
		text += " " + dim(plain.Text(item.Note))
	}
	if item.Send.Op != 0 {
		text = pointer(aimed) + text
	}
	return text + " "
}

// entry draws a button or a box, as wide as the form.
func (s *sheet) entry(item games.Item, id string, aimed bool, width int) (block []string) {
	text, inner := paint(item.Colour, item.Label), max(width-len(" > "), 1)
	switch {
	case item.Marked:
		text = accent("★ ") + bold(text)
	case aimed && !item.Kind.IsBox():
		text = bold(text)
	}
	if item.Kind == games.NumberBox {
		text += dim(fmt.Sprintf(" (%d to %d)", item.Min, item.Max))
	}
	if item.Count != 0 {
		text += " " + accent(strconv.Itoa(item.Count))
	}
	if item.Note != "" {
		text += "  " + dim(plain.Text(item.Note))
	}
	for i, line := range wrap(text, inner) {
		lead := pointer(aimed && i == 0)
		if id != "" && !aimed && i == 0 {
			lead = dim(" · ")
		}
		block = append(block, fit(lead+line, width))
	}
	if box := s.boxes[id]; box != nil {
		inner = min(inner-len("[]"), 60)
		block = append(block, "   "+dim("[")+fit(inputLine(box, inner), inner)+dim("]"))
	}
	return block
}

// FormText returns a form as plain lines, with no deadline. The form may be nil.
func FormText(f *games.Form) string {
	if f == nil {
		return ""
	}
	timeless, text := *f, ""
	timeless.MillisAllowed = 0
	for _, line := range new(sheet).layOut(&timeless, widestForm, true) {
		text += "|" + strings.TrimRight(ansi.Strip(line), " ") + "\n"
	}
	return text
}
