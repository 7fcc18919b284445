package opjson

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/understudy/understudy/games"
)

var ops = []games.Op{
	{Code: 0x100, Name: "READY"},
	{Code: 0x101, Name: "MOVE", Fields: []games.Field{{Name: "x"}, {Name: "dir", Kind: games.Enum, Choices: []string{"up", "down"}}}},
	{Code: 0x102, Name: "ALL", Fields: []games.Field{
		{Name: "peer", Kind: games.Text}, {Name: "on", Kind: games.Bool},
		{Name: "ns", Kind: games.List, Item: []games.Field{{}}},
		{Name: "at", Kind: games.List, Item: []games.Field{{Name: "x"}, {Name: "op"}}},
	}},
}

const all = `{"op":"ALL","peer_":"é\"\u001b\u009b\u2028","on":true,"ns":[1,-2147483648],"at":[{"x":1,"op":2},{"x":3,"op":4}]}`

func encode(p games.Packet) []byte { return append(Append([]byte{'{'}, &ops[p.Op-0x100], p.Data), '}') }

func TestInputsComeBackInStandardForm(t *testing.T) {
	for given, want := range map[string]string{
		`{"op":"ready"}`:                       `{"op":"READY"}`,
		` {"Dir":"DOWN","OP":"Move","x":7.0} `: `{"op":"MOVE","x":7,"dir":"down"}`,
		all:                                    all,
	} {
		if p, err := Decode(ops, []byte(given)); err != nil || string(encode(p)) != want {
			t.Errorf("%s gave %v, %v; want %s", given, p, err, want)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for given, want := range map[string]string{
		`hello`:                                   "not a JSON object",
		`null`:                                    "not a JSON object",
		`{"op":3}`:                                `needs an "op"`,
		`{"op":"FLY"}`:                            `unknown op "FLY"; use READY, MOVE, ALL`,
		`{"op":"READY","x":1}`:                    "it takes none",
		`{"op":"MOVE","x":1}`:                     `MOVE needs the field "dir"`,
		`{"op":"MOVE","x":1,"X":2}`:               "twice",
		`{"op":"MOVE","x":1,"way":"up"}`:          `no field "way"; use x, dir`,
		`{"op":"MOVE","x":"1","dir":"up"}`:        `"x" must be a whole number`,
		`{"op":"MOVE","x":null,"dir":"up"}`:       `"x" must be a whole number`,
		`{"op":"MOVE","x":1.5,"dir":"up"}`:        `"x" must be a whole number`,
		`{"op":"MOVE","x":2147483648,"dir":"up"}`: "32 bits",
		`{"op":"MOVE","x":1,"dir":"left"}`:        "one of up, down",
		strings.Replace(all, `"x":3,`, "", 1):     `"at" item 1 needs the field "x"`,
	} {
		if _, err := Decode(ops, []byte(given)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v; want %s", given, err, want)
		}
	}
}

func TestDataThatDoesNotFitIsRaw(t *testing.T) {
	if got := encode(games.NewPacket(0x101, 1, 2)); string(got) != `{"op":"MOVE","raw":"0204"}` {
		t.Errorf("got %s", got)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(all))
	f.Fuzz(func(t *testing.T, text []byte) {
		p, err := Decode(ops, text)
		if err != nil {
			return
		}
		if again, err := Decode(ops, encode(p)); err != nil || again.Op != p.Op || !bytes.Equal(again.Data, p.Data) {
			t.Fatalf("%v came back as %v, %v", p, again, err)
		}
	})
}

func FuzzAppend(f *testing.F) {
	p, _ := Decode(ops, []byte(all))
	f.Add(p.Data)
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, op := range ops {
			if text := encode(games.Packet{Op: op.Code, Data: data}); !json.Valid(text) {
				t.Fatalf("invalid JSON: %s", text)
			}
		}
	})
}

func BenchmarkAppend(b *testing.B) {
	b.Run("opjson", func(b *testing.B) {
		p, _ := Decode(ops, []byte(all))
		var text []byte
		for b.Loop() {
			text = Append(text[:0], &ops[2], p.Data)
		}
	})
	b.Run("encoding-json", func(b *testing.B) {
		var value any
		_ = json.Unmarshal([]byte(all), &value)
		for b.Loop() {
			_, _ = json.Marshal(value)
		}
	})
}
