package tui

import "fmt"

// A picture is how a cell's Art looks in 256 colours. With no small text it
// keeps the game's glyph, and with no big text that is centred.
type picture struct {
	small  string
	big    [2]string
	fg, bg int
}

const (
	ink       = 232 // Terminals turn a bold 16 grey.
	turf      = 22
	boardWood = 179
)

var pictures = map[string]picture{
	"point":            {small: "┼─", big: [2]string{"─┼──", " │  "}, fg: 137, bg: boardWood},
	"point-forbidden":  {small: "×─", big: [2]string{"─×──", " │  "}, fg: 124, bg: boardWood},
	"stone-black":      {small: "● ", big: [2]string{"▟█▙ ", "▝▀▘ "}, fg: ink, bg: boardWood},
	"stone-white":      {small: "● ", big: [2]string{"▟█▙ ", "▝▀▘ "}, fg: 231, bg: boardWood},
	"stone-black-last": {small: "●<", big: [2]string{"▟█▙<", "▝▀▘ "}, fg: ink, bg: 173},
	"stone-white-last": {small: "●<", big: [2]string{"▟█▙<", "▝▀▘ "}, fg: 231, bg: 173},
	"stone-black-win":  {small: "●*", big: [2]string{"▟█▙*", "▝▀▘ "}, fg: ink, bg: 167},
	"stone-white-win":  {small: "●*", big: [2]string{"▟█▙*", "▝▀▘ "}, fg: 231, bg: 167},

	"floor":         {bg: turf},
	"wall":          {small: "▁▁", big: [2]string{"    ", "▂▂▂▂"}, fg: 238, bg: 243},
	"block":         {small: "┴┬", big: [2]string{"─┴─┬", "─┬─┴"}, fg: 94, bg: 173},
	"block-burning": {small: "▒▒", big: [2]string{"▒▓▒░", "░▒▓▒"}, fg: 220, bg: 160},
	"bomb":          {small: "()", big: [2]string{"▟██▙", "▜██▛"}, fg: ink, bg: 108},
	"bomb-hot":      {small: "{}", big: [2]string{"▟██▙", "▜██▛"}, fg: 196, bg: 108},
	"flame":         {small: "░░", big: [2]string{"░▒▒░", "▒░░▒"}, fg: 202, bg: 220},
	"power-bomb":    {big: [2]string{" +1 ", "bomb"}, fg: ink, bg: 51},
	"power-range":   {big: [2]string{" +1 ", "fire"}, fg: ink, bg: 213},
	"power-speed":   {big: [2]string{" +1 ", "fast"}, fg: ink, bg: 120},
	"claimed":       {fg: 226, bg: turf},
	"warning":       {fg: 231, bg: 124},

	"grass":          {fg: 65, bg: turf},
	"tree":           {big: [2]string{"▗██▖", "▀▜▛▀"}, small: "▟▙", fg: 34, bg: turf},
	"water":          {big: [2]string{"~   ", "  ~ "}, fg: 117, bg: 25},
	"flower":         {fg: 71, bg: turf},
	"treasure":       {fg: 226, bg: turf},
	"treasure-gem":   {fg: 51, bg: turf},
	"treasure-relic": {big: [2]string{"\\**/", "/**\\"}, fg: ink, bg: 214},
	"shrine":         {fg: 231, bg: 61},
	"npc":            {big: [2]string{" oo ", "/\\/\\"}, fg: 231, bg: 90},
}

// shirts are the backgrounds of players, by games.Colour.
var shirts = [...]int{252, 245, 203, 75, 120, 227, 213, 87, 215, 231, 180}

func (p picture) style() string { return fmt.Sprintf("1;38;5;%d;48;5;%d", p.fg, p.bg) }
