package session

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/session/controls"
)

// clockStep is what a page's deadline is rounded up to, so that a form at rest is not sent on every tick.
const clockStep = 200

type (
	formJSON struct {
		Heading string      `json:"heading"`
		Lines   []lineJSON  `json:"lines"`
		Left    int         `json:"left_ms"`
		Allowed int         `json:"allowed_ms"`
		Groups  []groupJSON `json:"groups"`
	}
	groupJSON struct {
		Label string     `json:"label"`
		Items []itemJSON `json:"items"`
	}
	itemJSON struct {
		// ID is "" unless it can be chosen.
		ID     string       `json:"id"`
		Kind   string       `json:"kind"`
		Label  string       `json:"label"`
		Note   string       `json:"note"`
		Colour games.Colour `json:"colour"`
		Count  int          `json:"count"`
		Marked bool         `json:"marked"`
		Min    int          `json:"min"`
		Max    int          `json:"max"`
		// Send is for programs.
		Send json.RawMessage `json:"send,omitempty"`
	}
)

// encodeForm is given the game's inputs for a program, and nil for a page.
func encodeForm(f *games.Form, inputs []games.Op) *formJSON {
	if f == nil {
		return nil
	}
	item := func(i games.Item) itemJSON {
		out := itemJSON{controls.ItemID(i), i.Kind.String(), i.Label, i.Note, i.Colour, i.Count, i.Marked, i.Min, i.Max, nil}
		if i.Kind == games.TextBox {
			out.Max = i.TextLimit()
		}
		if inputs != nil {
			out.Send = encodePacket(inputs, i.With("", i.Min))
		}
		return out
	}
	left := f.MillisLeft
	if inputs == nil {
		left = (left + clockStep - 1) / clockStep * clockStep
	}
	return &formJSON{
		Heading: f.Heading, Lines: Each(f.Lines, func(l games.Line) lineJSON { return lineJSON(l) }), Left: max(min(left, f.MillisAllowed), 0), Allowed: f.MillisAllowed,
		Groups: Each(f.Groups, func(g games.Group) groupJSON { return groupJSON{g.Label, Each(g.Items, item)} }),
	}
}

// chooseItem is the command ITEM.
func (s *Session) chooseItem(local time.Duration, c Command) error {
	var given struct {
		ID, Text string
		Number   json.Number
	}
	if err := c.Decode(&given); err != nil {
		return err
	}
	if s.summary(local).Paused {
		return errPaused
	}
	packet, err := controls.Choose(s.predictedView(local).Form, given.ID, cmp.Or(given.Text, string(given.Number)))
	if err != nil {
		return Refusal("input", err.Error())
	}
	return s.seat.Send(local, packet)
}
