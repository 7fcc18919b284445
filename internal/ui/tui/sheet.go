package tui

import (
	"cmp"
	"image"
	"slices"
	"time"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/session/controls"
)

// typingTime is the longest gap between two letters of one answer.
const typingTime = 1500 * time.Millisecond

// A sheet is a player's place in a game's form: the item aimed at, and what has been typed.
type sheet struct {
	// offered are the items that can be chosen, and at the index of the one aimed at.
	offered []games.Item
	at      int
	boxes   map[string]*textinput.Model // by item id
	typedAt time.Time
	// spots are where the last drawing put each item, by id.
	spots map[string]image.Rectangle
}

// follow keeps the aim on its item when the form changes, and forgets the boxes that have gone.
func (s *sheet) follow(form *games.Form) {
	aimed, boxes := s.aimed(), map[string]*textinput.Model{}
	s.offered = slices.DeleteFunc(form.Items(), func(item games.Item) bool { return item.Send.Op == 0 })
	s.at = max(s.index(aimed), 0)
	for _, item := range s.offered {
		if id := controls.ItemID(item); item.Kind.IsBox() {
			if boxes[id] = s.boxes[id]; boxes[id] == nil {
				boxes[id] = newInput("", item.TextLimit())
			}
		}
	}
	s.boxes = boxes
}

func (s *sheet) index(id string) int {
	return slices.IndexFunc(s.offered, func(item games.Item) bool { return controls.ItemID(item) == id })
}

// aimed returns an item's id, or "".
func (s *sheet) aimed() string {
	if s.at >= len(s.offered) {
		return ""
	}
	return controls.ItemID(s.offered[s.at])
}

// step moves the aim: sideways in order, and up or down to the nearest item that way.
func (s *sheet) step(way image.Point) {
	from, best, nearest := s.spots[s.aimed()].Min, s.at+way.X+way.Y, 0
	for i, item := range s.offered {
		gap := s.spots[controls.ItemID(item)].Min.Sub(from)
		if distance := 1000*gap.Y*way.Y + max(gap.X, -gap.X); gap.Y*way.Y > 0 && (nearest == 0 || distance < nearest) {
			best, nearest = i, distance
		}
	}
	if len(s.offered) > 0 {
		s.at = (best + len(s.offered)) % len(s.offered)
	}
}

// click aims at the item under a point, and reports whether that chooses it.
func (s *sheet) click(p image.Point) bool {
	for i, item := range s.offered {
		if p.In(s.spots[controls.ItemID(item)]) {
			s.at = i
			return !item.Kind.IsBox()
		}
	}
	return false
}

// write gives a key or a paste to the box aimed at, and reports whether it was typing.
func (s *sheet) write(msg tea.Msg, now time.Time) bool {
	key, pressed := msg.(tea.KeyPressMsg)
	_, pasted := msg.(tea.PasteMsg)
	box := s.boxes[s.aimed()]
	switch {
	case !pressed && !pasted, slices.Contains([]rune{tea.KeyUp, tea.KeyDown, tea.KeyTab, tea.KeyEscape}, key.Code):
		return false
	case box == nil:
		// The rest of an answer whose time has run out must not be played as keys.
		if now.Sub(s.typedAt) > typingTime || key.Text == "" && key.Code != tea.KeyEnter {
			return false
		}
	case key.Code == tea.KeyEnter:
		s.typedAt = time.Time{}
		return false
	default:
		*box, _ = box.Update(msg)
		if kept := plain.Cut(box.Value(), box.CharLimit); kept != box.Value() {
			box.SetValue(kept)
		}
	}
	s.typedAt = now
	return true
}

// legend returns pairs of key and meaning.
func (s *sheet) legend() (keys []string) {
	switch typing := s.boxes[s.aimed()] != nil; {
	case typing && len(s.offered) > 1:
		return []string{"enter", "send", "↑↓", "aim"}
	case typing:
		return []string{"enter", "send"}
	case len(s.offered) > 0:
		return []string{"←↑↓→", "aim", "enter", "choose"}
	}
	return nil
}

// chooseItem sends the item aimed at.
func (s *roomScreen) chooseItem() {
	sheet := &s.board.sheet
	box := cmp.Or(sheet.boxes[sheet.aimed()], newInput("", 0))
	packet, err := controls.Choose(s.view.Form, sheet.aimed(), box.Value())
	if s.status.Paused {
		err = errPaused
	}
	if s.report(err); err == nil {
		box.Reset()
		s.send(packet)
	}
}

// playForm reports whether a key was for the form.
func (s *roomScreen) playForm(key tea.Key) bool {
	sheet, name := &s.board.sheet, s.control(key)
	_, bound := controls.Find(&s.view, name)
	step, moves := steps[name]
	switch {
	case len(sheet.offered) == 0 || (bound || s.view.Pick != 0) && sheet.boxes[sheet.aimed()] == nil:
		return false
	case moves:
		sheet.step(step)
	case name != "action":
		return false
	case !key.IsRepeat:
		s.chooseItem()
	}
	return true
}
