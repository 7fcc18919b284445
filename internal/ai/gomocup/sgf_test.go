package gomocup

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gomoku"
)

const (
	sgfHead   = "(;FF[4]GM[4]SZ[15]"
	blackWins = ";B[aa];W[ab];B[ba];W[bb];B[ca];W[cb];B[da];W[db];B[ea]"
)

func sgfReading(text string, game int) string {
	r, err := ParseSGF(text, game, "")
	if err != nil {
		return err.Error()
	}
	return strings.TrimSpace(fmt.Sprint(r.Size, " ", len(r.Moves), " ", []string{"none", "first", "second"}[r.Winner], " ", r.Forfeit+r.Black))
}

var sgfCases = map[string]string{
	sgfHead + blackWins + ")": "15 9 first",
	"From: a friend (really)\r\n\r\n( ;GM[4]\r\n" + strings.ReplaceAll(blackWins, ";", "\r\n; ") + ")\x1a": "15 9 first",
	strings.ToLower(sgfHead+blackWins) + ")":                                "15 9 first",
	strings.ToUpper(sgfHead+blackWins) + ")":                                "15 9 first",
	"(;GaMe[4]SiZe[9:9];Black[aa]Comment[a \\] (;W[bb\\]) \\\\];White[cc])": "9 2 none",
	sgfHead + ";B[aa](;W[bb](;B[cc];W[dd])(;B[aa]))(;W[aa];B[zz]))":         "15 4 none",
	sgfHead + "AW[aa:da]AB[hh][ii];W[ea])":                                  "15 1 second",
	sgfHead + "AW[aa:da];B[hh];AE[ba];W[ea];B[];W[tt];B[ba])":               "15 3 none",
	sgfHead + "RU[Renju]AB[aa:ca][ea][fa];B[da])":                           "15 1 none forbidden: overline",
	sgfHead + "RU[1]AB[aa:ca][ea][fa];B[da])":                               "15 1 none",
	sgfHead + "AB[aa];W[aa])":                                               "15 1 none that point is taken",
	"(;SZ[15];B[hh])":                                                       "15 1 none",
	"(;GM[4]SZ[15];QPR[hh,ha,ih];QSLW[aa];B[jh];W[ca];B[kh];W[da];B[lh])":   "15 9 first",
	sgfHead + "PB[Al]EV[ab];QPR[hh][ha][ih];QSLB[];W[aa]CR[aa]XT[12 s])":    "15 4 none Al",

	sgfHead + ";QREP[hh,ha];B[aa])":     "line 1: the property QREP",
	sgfHead + "\n;Ab[h8];B[aa])":        "line 2: the property A ",
	sgfHead + ";QPR[hh,ha];QSLW[aa])":   "QSLW",
	sgfHead + ";QPR[hh]B[aa])":          "two moves",
	sgfHead + "(;B[aa])AB[hh])":         "AB follows a variation",
	"(;GM[1]SZ[19];B[pd])":              "line 1: this is a record of Go;",
	"(;KM[6.5];B[pd])":                  "line 1: this is a record of Go,",
	"\n(;GM[11])":                       "line 2: this is a record of Hex",
	"(;GM[4]SZ[15:9])":                  "rectangular",
	sgfHead + "RU[Pente])":              "--set rule=",
	sgfHead + "\n;B[aa]\n;W[zz])":       `line 3: "zz" is not a point`,
	sgfHead + ";B[aa]\n;W[aa]\n;B[bb])": "line 2: move 2: that point is taken",
	sgfHead + ";B[aa]\n;W[bb]\n":        "line 2: the file ends",
	sgfHead + "C[see [1] here])":        `"here" has no [value]`,
	"Piskvorky 15x15":                   "starts like",
}

func TestSGFAsPeopleHaveIt(t *testing.T) {
	for text, want := range sgfCases {
		got := sgfReading(text, 1)
		refusedSo := strings.HasPrefix(got, "line ") && strings.Contains(got, want)
		if got != want && !refusedSo {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	collection := "(;GM[1];B[pd](;W[dd])(;W[dp]))\n" + sgfHead + blackWins + ")\n(;GM[4]SZ[9])"
	for game, want := range map[int]string{2: "15 9 first", 3: "9 0 none", 4: "there is no game 4; the last is 3"} {
		if got := sgfReading(collection, game); got != want {
			t.Errorf("game %d: got %q, want %q", game, got, want)
		}
	}
}

// In the first three, the last byte of the name is that of "\".
func TestSGFInOtherEncodings(t *testing.T) {
	for charset, name := range map[string]string{"Shift_JIS": "ｱ表", "Big5": "許", "GBK": "誠", "ISO-8859-1": "José", "windows-1251": "Юрий"} {
		encoding, _ := htmlindex.Get(charset)
		body := "PB[" + name + "];B[hh]C[" + name + "];W[ii])"
		declared := sgfHead + "CA[" + charset + "]" + body
		encoded, _ := encoding.NewEncoder().String(declared)
		for _, text := range []string{encoded, declared} {
			if got := sgfReading(text, 1); got != "15 2 none "+name {
				t.Errorf("%s: got %q", charset, got)
			}
		}
	}
	if got := sgfReading(sgfHead+"PB[Jos\xe9];B[hh])", 1); got != "15 1 none José" {
		t.Errorf("with no CA: got %q", got)
	}
}

func TestSGFSaysHowAGameWasWon(t *testing.T) {
	kind := gomoku.Type()
	options, _ := kind.Resolve(nil)
	g, _ := kind.New(games.Setup{Players: []string{"a", "b"}, Options: options})
	var out games.Output
	g.Step([]games.Input{{Packet: games.Packet{Op: kind.Declared().Resign}}}, &out)
	for forfeit, want := range map[string]string{"": "RE[W+R]", "out of time": "RE[W+T]", "it crashed": "RE[W+F]"} {
		text, err := NewScribe(kind).Record(g.(games.Observer).Observe(0), []string{"a", "b"}, out.Result.Places, forfeit).SGF()
		if !strings.Contains(string(text), want) {
			t.Errorf("%s, %v; want %s", text, err, want)
		}
	}
}

func TestOnlyAlternatingStonesFitAPSQ(t *testing.T) {
	r, _ := ParseSGF(sgfHead+"AB[aa][bb]AW[cc];W[dd];B[ee])", 1, "")
	if flat, err := r.Alternating(); err != nil || !strings.Contains(string(flat.PSQ()), "1,1,0\r\n3,3,0\r\n2,2,0\r\n4,4,0\r\n5,5,0") {
		t.Errorf("%+v, %v", flat, err)
	}
	r, _ = ParseSGF(sgfHead+"AB[aa][bb];W[dd])", 1, "")
	if _, err := r.Alternating(); err == nil {
		t.Error("White's move became Black's")
	}
}

// FuzzSGF demands that whatever is read can be written, and reads the same again.
func FuzzSGF(f *testing.F) {
	for text := range sgfCases {
		f.Add(text)
	}
	f.Add(sgfHead + "CA[SJIS]C[\x95\\];B[aa])")
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = ParseSGF(text, 2, "renju")
		r, err := ParseSGF(text, 1, "")
		if err != nil {
			return
		}
		_, _ = r.Alternating()
		written, _ := r.SGF()
		again, err := ParseSGF(string(written), 1, "")
		gist := func(r *Record) string {
			return fmt.Sprint([]any{r.Size, r.Rule, r.Moves, r.Colours, r.Setup, r.Winner, r.Forfeit})
		}
		if err != nil || gist(again) != gist(r) {
			t.Errorf("%q was written as %q: %v", text, written, err)
		}
	})
}
