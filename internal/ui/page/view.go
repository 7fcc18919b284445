package page

import (
	"encoding/json"
	"strconv"

	"github.com/understudy/understudy/games"
)

// These mirror the typedefs in ../web/static/types.js. IDs are text, since a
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
		Scene   *sceneJSON   `json:"scene,omitempty"`
	}
)

// Each never returns nil, which would be null in JSON.
func Each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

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

// EncodeView returns a view as JSON. run tells one match from the next.
func EncodeView(f *games.View, run int) []byte { return encodeView(f, run, nil) }

func encodeView(f *games.View, run int, scene *sceneJSON) []byte {
	data, _ := json.Marshal(viewJSON{ // It holds nothing that JSON lacks.
		Scene: scene, Run: run, Grid: encodeGrid(f.Grid), Left: f.Left, Top: f.Top, Status: f.Status, Minimap: encodeGrid(f.Minimap), Pick: f.Pick != 0,
		Sprites: Each(f.Sprites, func(s games.Sprite) spriteJSON {
			return spriteJSON{lookJSON(s.Cell), strconv.FormatUint(s.ID, 36), float64(s.X) / games.SubCells, float64(s.Y) / games.SubCells, s.Label, s.Focus}
		}),
		Panel: Each(f.Panel, func(l games.Line) lineJSON { return lineJSON(l) }),
		Keys:  Each(f.Keys, func(k games.Key) keyJSON { return keyJSON{k.Name, k.Help} }),
		Cues:  Each(f.Cues, func(c games.Cue) cueJSON { return cueJSON{strconv.FormatUint(c.ID, 36), c.Sound} }),
	})
	return data
}
