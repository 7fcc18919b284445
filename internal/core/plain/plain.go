// Package plain makes users' text safe to show.
package plain

import (
	"strings"
	"unicode"
)

// Text replaces what a terminal would obey, or what would reorder a line, with
// visible marks. Escape becomes ␛.
func Text(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r < ' ':
			return '␀' + r
		case r >= 0x7f && r <= 0x9f, r == 0x2028, r == 0x2029,
			r >= 0x202a && r <= 0x202e, r >= 0x2066 && r <= 0x2069:
			return unicode.ReplacementChar
		}
		return r
	}, s)
}

// Cut returns at most limit bytes of s, ending between characters.
func Cut(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit], "")
}
