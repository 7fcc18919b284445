// Package opjson turns packets into flat JSON and back, by their games.Op.
package opjson

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/understudy/understudy/games"
)

// key is a top-level field's name in JSON. One that an envelope uses gains an
// underscore, so that no object has a key twice.
func key(name string) string {
	switch name {
	case "event", "op", "peer", "from_seat", "raw":
		return name + "_"
	}
	return name
}

// Append adds a packet as members of an object that the caller opens and
// closes: "op":"NAME","x":1. Data that does not fit op is given as "raw", in hex.
func Append(dst []byte, op *games.Op, data []byte) []byte {
	dst = AppendString(append(dst, `"op":`...), op.Name)
	start, r := len(dst), games.Reader{Data: data}
	for i := range op.Fields {
		dst = append(AppendString(append(dst, ','), key(op.Fields[i].Name)), ':')
		dst = appendValue(dst, &op.Fields[i], &r)
	}
	if r.End() != nil {
		return append(hex.AppendEncode(append(dst[:start], `,"raw":"`...), data), '"')
	}
	return dst
}

func appendValue(dst []byte, f *games.Field, r *games.Reader) []byte {
	switch f.Kind {
	case games.Int:
		return strconv.AppendInt(dst, int64(r.Int()), 10)
	case games.Bool:
		return strconv.AppendBool(dst, r.Bool())
	case games.Text:
		return AppendString(dst, string(r.Bytes(math.MaxInt32)))
	case games.JSON:
		line := bytes.NewBuffer(dst)
		if json.Compact(line, bytes.ToValidUTF8(r.Bytes(math.MaxInt32), nil)) == nil {
			return line.Bytes()
		}
	case games.Enum:
		if i := r.IntIn(0, len(f.Choices)-1); r.Err() == nil {
			return AppendString(dst, f.Choices[i])
		}
	case games.List:
		dst = append(dst, '[')
		for i, n := 0, r.Count(math.MaxInt32); i < n && r.Err() == nil; i++ {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = appendItem(dst, f.Item, r)
		}
		return append(dst, ']')
	}
	r.Fail()
	return dst
}

func isPlain(item []games.Field) bool { return len(item) == 1 && item[0].Name == "" }

func appendItem(dst []byte, item []games.Field, r *games.Reader) []byte {
	if isPlain(item) {
		return appendValue(dst, &item[0], r)
	}
	dst = append(dst, '{')
	for i := range item {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendValue(append(AppendString(dst, item[i].Name), ':'), &item[i], r)
	}
	return append(dst, '}')
}

// escaped marks the bytes that cannot be copied without a look.
var escaped = func() (marks [256]bool) {
	for b := range marks {
		marks[b] = b < ' ' || b >= 0x7f || b == '"' || b == '\\'
	}
	return marks
}()

// AppendString adds a JSON string. It also escapes what a terminal would obey,
// and what some readers take for the end of a line.
func AppendString(dst []byte, s string) []byte {
	const digits = "0123456789abcdef"
	plain := 0
	for plain < len(s) && !escaped[s[plain]] {
		plain++
	}
	dst = append(append(dst, '"'), s[:plain]...)
	for _, r := range s[plain:] {
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r >= ' ' && r < 0x7f:
			dst = append(dst, byte(r))
		case r <= 0x9f, r >= 0x2028 && r <= 0x202e, r >= 0x2066 && r <= 0x2069:
			dst = append(dst, '\\', 'u', digits[r>>12], digits[r>>8&15], digits[r>>4&15], digits[r&15])
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return append(dst, '"')
}

// Fits reports whether data has just the fields of op.
func Fits(op *games.Op, data []byte) bool {
	r := games.Reader{Data: data}
	var scratch []byte
	for i := range op.Fields {
		scratch = appendValue(scratch[:0], &op.Fields[i], &r)
	}
	return r.End() == nil
}
