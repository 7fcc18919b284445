package opjson

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
)

// An Object is an input that has been read as far as its op.
type Object struct {
	// Op is in upper case.
	Op string
	// Fields has the other members, by lower-case name.
	Fields map[string]json.RawMessage
}

// Decode reads one input, which must be of one of ops.
func Decode(ops []games.Op, text []byte) (games.Packet, error) {
	o, err := Parse(text)
	if err != nil {
		return games.Packet{}, err
	}
	return o.Packet(ops)
}

// Parse reads a JSON object that has an "op".
func Parse(text []byte) (Object, error) {
	fields, err := members(text)
	if err != nil {
		return Object{}, fmt.Errorf(`the input %w; write one such as {"op":"CHAT","text":"hi"}`, err)
	}
	var op string
	if json.Unmarshal(fields["op"], &op) != nil || op == "" {
		return Object{}, errors.New(`the input needs an "op" with a name, as in {"op":"READY"}`)
	}
	delete(fields, "op")
	return Object{strings.ToUpper(strings.TrimSpace(op)), fields}, nil
}

func members(text []byte) (map[string]json.RawMessage, error) {
	var given map[string]json.RawMessage
	if json.Unmarshal(text, &given) != nil || given == nil {
		return nil, errors.New("is not a JSON object")
	}
	folded := make(map[string]json.RawMessage, len(given))
	for name, value := range given {
		folded[strings.ToLower(name)] = value
	}
	if len(folded) != len(given) {
		return nil, errors.New("names a field twice")
	}
	return folded, nil
}

// Packet encodes the object as one of ops.
func (o Object) Packet(ops []games.Op) (games.Packet, error) {
	i := slices.IndexFunc(ops, func(op games.Op) bool { return strings.EqualFold(op.Name, o.Op) })
	if i < 0 {
		names := make([]string, len(ops))
		for i, op := range ops {
			names[i] = op.Name
		}
		return games.Packet{}, fmt.Errorf("unknown op %s; use %s", excerpt(o.Op), strings.Join(names, ", "))
	}
	var w games.Writer
	if err := writeFields(&w, ops[i].Fields, o.Fields, key); err != nil {
		return games.Packet{}, fmt.Errorf("%s %w", ops[i].Name, err)
	}
	return games.Packet{Op: ops[i].Code, Data: w.Data}, nil
}

func excerpt(s string) string { return strconv.Quote(plain.Cut(s, 40)) }

func writeFields(w *games.Writer, fields []games.Field, given map[string]json.RawMessage, rename func(string) string) error {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = strings.ToLower(rename(f.Name))
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if len(names) == 0 {
			return fmt.Errorf("has no field %s; it takes none", excerpt(name))
		}
		if !slices.Contains(names, name) {
			return fmt.Errorf("has no field %s; use %s", excerpt(name), strings.Join(names, ", "))
		}
	}
	for i, name := range names {
		value, ok := given[name]
		if !ok {
			return fmt.Errorf("needs the field %q", name)
		}
		if err := writeValue(w, &fields[i], value); err != nil {
			return fmt.Errorf("field %q %w", name, err)
		}
	}
	return nil
}

func writeValue(w *games.Writer, f *games.Field, value json.RawMessage) error {
	is := func(into any) bool { return string(value) != "null" && json.Unmarshal(value, into) == nil }
	var text string
	switch f.Kind {
	case games.Int:
		// 7.0 is taken too: many languages write whole numbers so.
		var n float64
		if !is(&n) || n != math.Trunc(n) || n < math.MinInt32 || n > math.MaxInt32 {
			return errors.New("must be a whole number within 32 bits")
		}
		w.Int(int(n))
	case games.Bool:
		var b bool
		if !is(&b) {
			return errors.New("must be true or false")
		}
		w.Bool(b)
	case games.Text:
		if !is(&text) {
			return errors.New("must be a string")
		}
		w.Text(text)
	case games.JSON:
		w.Bytes(value)
	case games.Enum:
		ok := is(&text)
		i := slices.IndexFunc(f.Choices, func(choice string) bool { return strings.EqualFold(choice, text) })
		if !ok || i < 0 {
			return fmt.Errorf("must be one of %s", strings.Join(f.Choices, ", "))
		}
		w.Int(i)
	case games.List:
		var items []json.RawMessage
		if !is(&items) {
			return errors.New("must be a list")
		}
		w.Count(len(items))
		for i, item := range items {
			if err := writeItem(w, f.Item, item); err != nil {
				return fmt.Errorf("item %d %w", i, err)
			}
		}
	default:
		return errors.New("is of a kind that this release does not know")
	}
	return nil
}

func writeItem(w *games.Writer, item []games.Field, value json.RawMessage) error {
	if isPlain(item) {
		return writeValue(w, &item[0], value)
	}
	given, err := members(value)
	if err != nil {
		return err
	}
	return writeFields(w, item, given, func(name string) string { return name })
}
