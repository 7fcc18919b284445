package games

import (
	"math"
	"strings"
	"testing"
)

func TestValuesSurviveAndEveryTruncationFails(t *testing.T) {
	var w Writer
	w.Int(math.MinInt32)
	w.Int(math.MaxInt32)
	w.Uint64(math.MaxUint64)
	w.Bool(true)
	w.Text("五目")
	w.Byte(7)
	read := func(data []byte) (same bool, err error) {
		r := Reader{Data: data}
		got := [...]any{r.Int(), r.Int(), r.Uint64(), r.Bool(), r.Text(6), r.Byte()}
		return got == [...]any{math.MinInt32, math.MaxInt32, uint64(math.MaxUint64), true, "五目", byte(7)}, r.End()
	}
	if same, err := read(w.Data); !same || err != nil {
		t.Fatalf("same = %v, error %v", same, err)
	}
	for n := range w.Data {
		if _, err := read(w.Data[:n]); err == nil {
			t.Errorf("%d bytes were accepted", n)
		}
	}
	if _, err := read(append(w.Data, 0)); err == nil {
		t.Error("a spare byte was accepted")
	}
}

func TestReaderLimits(t *testing.T) {
	for name, c := range map[string]struct {
		data []byte
		read func(*Reader)
	}{
		"int beyond 32 bits":    {[]byte{0x80, 0x80, 0x80, 0x80, 0x10}, func(r *Reader) { r.Int() }},
		"int out of range":      {[]byte{12}, func(r *Reader) { r.IntIn(0, 5) }},
		"count beyond the data": {[]byte{3, 0, 0}, func(r *Reader) { r.Count(10) }},
		"text beyond its limit": {[]byte{2, 'a', 'b'}, func(r *Reader) { r.Text(1) }},
		"bool of 2":             {[]byte{2}, func(r *Reader) { r.Bool() }},
	} {
		r := Reader{Data: c.data}
		if c.read(&r); r.Err() == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

func FuzzReader(f *testing.F) {
	f.Add([]byte{6, 2, 'h', 'i', 1})
	f.Fuzz(func(t *testing.T, data []byte) {
		r := Reader{Data: data}
		n, text, _ := r.IntIn(2, 9), r.Text(4), r.Bool()
		if n < 2 || n > 9 || len(text) > 4 {
			t.Fatalf("read %d and %q", n, text)
		}
	})
}

func TestResolve(t *testing.T) {
	kind := Type{Name: "demo", Options: []Option{
		{Name: "size", Default: "15", Min: 5, Max: 20},
		{Name: "rule", Default: "free", Choices: []string{"free", "renju"}},
	}}
	got, err := kind.Resolve(map[string]string{" Rule": "RENJU "})
	if err != nil || got["rule"] != "renju" || got.Int("size") != 15 {
		t.Errorf("got %v, %v", got, err)
	}
	for given, want := range map[[2]string]string{
		{"size", "21"}: "from 5 to 20", {"size", "big"}: "from 5 to 20", {"rule", "x"}: "use free, renju", {"speed", "1"}: "use size, rule",
	} {
		if _, err := kind.Resolve(map[string]string{given[0]: given[1]}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", given, err, want)
		}
	}
}

func TestRandIsSplitMix64(t *testing.T) {
	var r Rand
	if a, b := r.Uint64(), r.Uint64(); a != 0xe220a8397b1dcdaf || b != 0x6e789e6aa1b965f4 {
		t.Errorf("got %#x, %#x", a, b)
	}
	var counts [3]int
	for range 3000 {
		counts[r.Below(3)]++
	}
	if min(counts[0], counts[1], counts[2]) < 900 {
		t.Errorf("Below is uneven: %v", counts)
	}
}

func TestSignalsAreDeclaredOrFoundByName(t *testing.T) {
	kind := Type{
		Inputs:  []Op{{Code: 0x300, Name: "CMSG_RESIGN"}},
		Outputs: []Op{{Code: 0x110, Name: "MSG_TURN"}, {Code: 0x111, Name: "MSG_ILLEGAL"}, {Code: 0x105, Name: "SMSG_ROUND"}},
	}
	foul := &Result{Reason: "illegal move, twice"}
	got := kind.Declared()
	if want := (Signals{Turn: 0x110, Refusal: 0x111, Resign: 0x300, Forfeit: "illegal move", TimeUp: "time is up"}); got != want || !got.IsForfeit(foul) {
		t.Errorf("by name: got %+v, want %+v", got, want)
	}
	if op := kind.Output(got.RoomFull); op != nil {
		t.Errorf("a full room is told with %s", op.Name)
	}
	kind.Signals = &Signals{Turn: 0x105}
	if got := kind.Declared(); got != *kind.Signals || got.IsForfeit(foul) {
		t.Errorf("declared: got %+v", got)
	}
}

func TestAWideIntWrapsAsOnA32BitMachine(t *testing.T) {
	wide := int64(5_000_000_000)
	var w, narrow Writer
	w.Int(int(wide))
	narrow.Int(705_032_704)
	if string(w.Data) != string(narrow.Data) || narrow.Err() != nil || (w.Err() != nil) != (math.MaxInt > math.MaxInt32) {
		t.Errorf("wrote %x (%v), want %x (%v)", w.Data, w.Err(), narrow.Data, narrow.Err())
	}
	w.Int64(-wide)
	r := Reader{Data: w.Data}
	if a, b := r.Int(), r.Int64(); a != 705_032_704 || b != -wide || r.End() != nil {
		t.Errorf("read %d and %d, %v", a, b, r.Err())
	}
}

func TestBadRatesAndTeamsAreNamed(t *testing.T) {
	for want, kind := range map[string]Type{
		"Rate is 24": {Rate: 24}, "Rate is 121": {Rate: 121}, "1 Teams": {Teams: []string{"a"}}, "3 Teams": {Teams: []string{"a", "b", "c"}},
		`named "a"`: {Teams: []string{"a", "a"}}, `named "\x1b"`: {Teams: []string{"a", "\x1b"}}, `named ""`: {Teams: []string{"a", ""}},
	} {
		kind.MinSeats = 2
		if err := kind.CheckPlay(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
