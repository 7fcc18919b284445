package session

import (
	"bytes"
	"encoding/json"
	"strconv"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/rollback"
	"github.com/understudy/understudy/internal/core/seat"
)

// screen is what a page was last given to draw.
type screen struct {
	horizon uint32
	// stale: the game may have changed within its tick.
	stale, hidden bool
	// stepAt is when the next step is due, for a game's own client, which is shown every one.
	stepAt time.Duration
	last   []byte
}

func (c *screen) outdated(s *seat.Seat) bool {
	return !c.hidden && (c.stale || c.horizon != s.Carrier().Horizon())
}

// appendScreen adds the predicted game, if it looks different.
func (s *Session) appendScreen(dst []byte, local time.Duration) []byte {
	c := &s.page.screen
	if !c.outdated(s.seat) && local < c.stepAt {
		return dst
	}
	c.horizon, c.stale, c.stepAt = s.seat.Carrier().Horizon(), false, never
	viewer := s.seat
	if s.page.Screen {
		viewer = s.visitor // Nobody's hand is shown to the room.
	}
	scene, ok := viewer.Predicted(local)
	if !ok || c.hidden {
		return dst
	}
	start, view := len(dst), scene.View()
	if s.hasClient(scene.Digest) {
		dst = appendScene(dst, scene, &view)
		if scene.Fraction < 1 { // Otherwise the game stands still.
			c.stepAt = local + max(time.Duration((1-scene.Fraction)*float64(rollback.RateOf(scene.Type).Period())), time.Millisecond)
		}
	} else {
		dst = AppendObject(dst, "screen", encodeView(&view, scene.Match, scene.Type.Declared().Resign))
	}
	if bytes.Equal(dst[start:], c.last) {
		return dst[:start]
	}
	c.last = append(c.last[:0], dst[start:]...)
	return dst
}

// appendScene is for a game with its own client. The page still shows the view's words.
func appendScene(dst []byte, s seat.Scene, view *games.View) []byte {
	words := encodeView(&games.View{Status: view.Status, Panel: view.Panel, Cues: view.Cues}, s.Match, 0)
	if s.Type.HasObjects {
		words.Status = "" // It only says that something else draws the game.
	}
	words.Scene = &sceneJSON{Digest: s.Digest, Seat: s.Seat, Step: s.Step, Rate: rollback.RateOf(s.Type), Fraction: s.Fraction, State: observe(s)}
	return AppendObject(dst, "screen", words)
}

// AppendView adds the screen of a game that nobody plays. run tells one match from the next.
func AppendView(dst []byte, view *games.View, run int) []byte {
	return AppendObject(dst, "screen", encodeView(view, run, 0))
}

// These mirror the typedefs in types.js of package web. IDs are text, since a
// browser's numbers have only 53 bits.
type (
	lookJSON struct {
		Glyph  string       `json:"glyph"`
		Colour games.Colour `json:"colour"`
		Art    string       `json:"art"`
	}
	gridJSON struct {
		Width  int        `json:"width"`
		Height int        `json:"height"`
		Looks  []lookJSON `json:"looks"`
		Cells  []int      `json:"cells"` // indexes into Looks
	}
	spriteJSON struct {
		lookJSON
		ID    string  `json:"id"`
		X     float64 `json:"x"` // in cells
		Y     float64 `json:"y"`
		Label string  `json:"label"`
		Focus bool    `json:"focus"`
	}
	lineJSON struct {
		Text   string       `json:"text"`
		Colour games.Colour `json:"colour"`
	}
	keyJSON struct {
		Name string `json:"name"`
		Help string `json:"help"`
		// Resigns has the page ask first.
		Resigns bool `json:"resigns,omitempty"`
	}
	// sceneJSON is what a game's own client draws from, in place of a grid.
	sceneJSON struct {
		Digest   string            `json:"digest"`
		Seat     int               `json:"seat"`
		Step     int64             `json:"step"`
		Rate     rollback.Rate     `json:"rate"`
		Fraction float64           `json:"fraction"`
		State    []json.RawMessage `json:"state"`
	}
	cueJSON struct {
		ID    string `json:"id"`
		Sound string `json:"sound"`
	}
	viewJSON struct {
		Run     int          `json:"run"`
		Grid    gridJSON     `json:"grid"`
		Left    int          `json:"left"`
		Top     int          `json:"top"`
		Sprites []spriteJSON `json:"sprites"`
		Status  string       `json:"status"`
		Panel   []lineJSON   `json:"panel"`
		Minimap gridJSON     `json:"minimap"`
		Keys    []keyJSON    `json:"keys"`
		Pick    bool         `json:"pick"`
		Cues    []cueJSON    `json:"cues"`
		Form    *formJSON    `json:"form,omitempty"`
		Scene   *sceneJSON   `json:"scene,omitempty"`
	}
)

func encodeGrid(g games.Grid) gridJSON {
	if g.Width <= 0 || g.Height <= 0 || len(g.Cells)/g.Width < g.Height {
		g = games.Grid{}
	}
	out, known := gridJSON{Width: g.Width, Height: g.Height, Looks: []lookJSON{}}, map[games.Cell]int{}
	out.Cells = Each(g.Cells[:g.Width*g.Height], func(c games.Cell) int {
		i, ok := known[c]
		if !ok {
			i, known[c] = len(out.Looks), len(out.Looks)
			out.Looks = append(out.Looks, lookJSON(c))
		}
		return i
	})
	return out
}

func encodeView(f *games.View, run int, resign games.Opcode) viewJSON {
	return viewJSON{
		Run: run, Grid: encodeGrid(f.Grid), Left: f.Left, Top: f.Top, Status: f.Status, Minimap: encodeGrid(f.Minimap), Pick: f.Pick != 0, Form: encodeForm(f.Form, nil),
		Sprites: Each(f.Sprites, func(s games.Sprite) spriteJSON {
			return spriteJSON{lookJSON(s.Cell), strconv.FormatUint(s.ID, 36), float64(s.X) / games.SubCells, float64(s.Y) / games.SubCells, s.Label, s.Focus}
		}),
		Panel: Each(f.Panel, func(l games.Line) lineJSON { return lineJSON(l) }),
		Keys:  Each(f.Keys, func(k games.Key) keyJSON { return keyJSON{k.Name, k.Help, resign != 0 && k.Press.Op == resign} }),
		Cues:  Each(f.Cues, func(c games.Cue) cueJSON { return cueJSON{strconv.FormatUint(c.ID, 36), c.Sound} }),
	}
}
