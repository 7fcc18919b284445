package gomocup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/understudy/understudy/games/gomoku/rules"
)

func reading(text string, rule rules.Rule) string {
	r, err := ParsePSQ(text, rule, 1)
	if err != nil {
		return err.Error()
	}
	return strings.TrimSpace(fmt.Sprint(r.Size, " ", len(r.Moves), " ", []string{"none", "first", "second"}[r.Winner], " ", r.Forfeit))
}

func TestOwnRecordsAndTheirVariants(t *testing.T) {
	readVariants(t, "../../../games/gomoku/rules/testdata/psq")
}

func TestRealRecordsAndTheirVariants(t *testing.T) {
	const shared = "../../../../shared"
	if _, err := os.Stat(shared); errors.Is(err, fs.ErrNotExist) {
		t.Skip("the real records are not beside the checkout")
	}
	readVariants(t, shared+"/gomoku/psq")
}

func readVariants(t *testing.T, dir string) {
	table, err := os.ReadFile(filepath.Join(dir, "expected.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		fields := strings.Fields(row)
		text, err := ReadText(filepath.Join(dir, fields[0]))
		rule, _ := ParseRule(fields[2])
		if err != nil {
			t.Fatal(err)
		}
		lf := strings.ReplaceAll(text, "\r\n", "\n")
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ToValidUTF8(text, "?"))
		for i, variant := range []string{
			text, "\uFEFF" + text, strings.ReplaceAll(lf, "\n", "\r"), strings.ReplaceAll(lf, "\n", " \r\r\n\n"),
			strings.ToUpper(text), strings.TrimSpace(text), "\n" + strings.ReplaceAll(text, ",", " , ") + "\x1a", wide,
		} {
			path := filepath.Join(t.TempDir(), "v.psq")
			if err := os.WriteFile(path, []byte(variant), 0o600); err != nil {
				t.Fatal(err)
			}
			read, _ := ReadText(path)
			if got, want := reading(read, rule), fmt.Sprint(fields[1], " ", fields[3], " ", fields[4]); got != want {
				t.Errorf("%s, variant %d: %s, want %s", fields[0], i, got, want)
			}
		}
	}
}

const (
	head        = "Piskvorky 15x15, 11:11, 0\n"
	doubleThree = head + "7,8,0\n1,1,0\n6,8,0\n1,3,0\n8,7,0\n1,5,0\n8,6,0\n1,7,0\n8,8,0\n"
	five        = head + "1,1\n1,2\n2,1\n2,2\n3,1\n3,2\n4,1\n4,2\n5,1\n"
)

func TestForfeitsAndDamage(t *testing.T) {
	for text, want := range map[string]string{
		doubleThree + "a\nb\n-1\n2,Renju\n":   "15 9 none forbidden: double three",
		head + "8,8,0\n8,8,5\n-1\n":           "15 2 none that point is taken",
		five + "5,2\n9,9\n":                   "15 11 first",
		doubleThree + "9,9,0\n":               "line 10: forbidden: double three",
		head + "8,8,0\n8,8,0\n9,9,0\n":        "line 3: that point is taken",
		head + "8,8,0\n\n16,1,0\n":            "line 4: 16,1 is off",
		head + "8,8,0\n0,1,0\n":               "line 3: 0,1 is off the board, where points count from 1",
		head + "8,8,0\nnonsense\n9,9,0\n":     "line 3: this is not a move",
		head + "8,8,0\n2,x,0\n":               `line 3: "2,x,0" is not a move`,
		head + "8,8,0\n9,":                    "line 3",
		head + "8,8,0\n99999999999999999,1,0": "line 3",
		"Piskvorky 15x20, 0:0, 0\n":           "line 1: the board is 15x20",
		"Piskvorky 4000x4000, 0:0, 0\n":       "line 1: a board cannot",
		"8,8,0\n":                             "line 1: a .psq record starts",
		"":                                    "line 1: a .psq record starts",
	} {
		if got := reading(text, rules.Renju); !strings.HasPrefix(got, want) {
			t.Errorf("%q: %s, want %s", text, got, want)
		}
	}
}

func TestWriting(t *testing.T) {
	r := &Record{Size: 15, Rule: rules.Renju, Black: `a]\`, White: "1,2", Winner: rules.White, Moves: []Move{{rules.Point{X: 7, Y: 8}, 30}, {}}}
	if got := string(r.PSQ()); got != "Piskvorky 15x15, 11:11, 0\r\n8,9,30\r\n1,1,0\r\na]\\\r\n_1_2\r\n0\r\n" {
		t.Errorf("%q", got)
	}
	if got, _ := r.SGF(); string(got) != "(;FF[4]GM[4]CA[UTF-8]SZ[15]RU[4]PB[a\\]\\\\]PW[1,2]RE[W+1]\n;B[hi]\n;W[aa])\n" {
		t.Errorf("%q", got)
	}
}

func TestOpenings(t *testing.T) {
	got, err := ParseOpenings("\uFEFF0,0, 1 , -1\r\n\r\n# letters\r\nH8i7\r\n", 15, rules.Freestyle)
	if want := "[[{7 7} {8 6}] [{7 7} {8 6}]]"; err != nil || fmt.Sprint(got) != want {
		t.Errorf("%v, %v", got, err)
	}
	for text, want := range map[string]string{"0,0\n1,1,2": "line 2: the count", "9,0": "line 1: stone 1", "h8h8": "line 1: stone 2", "0,0,one": "line 1:", "\n": "there is no"} {
		if _, err := ParseOpenings(text, 15, rules.Freestyle); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestBrain(t *testing.T) {
	const four = "3,3,%d\n4,3,%[1]d\n5,3,%[1]d\n6,3,%[1]d\n2,3,%d\n"
	for in, want := range map[string]string{
		"start 15\rINFO anything 1\r\rbegin\rEND\rBEGIN\r":                         "OK\n7,7\n",
		"START 20\nBOARD\n" + fmt.Sprintf(four, 1, 2) + "DONE\n":                   "OK\n7,3\n",
		"START 20\r\nBOARD\r\n" + fmt.Sprintf(four, 2, 1) + "DONE\nTAKEBACK 7,3\n": "OK\n7,3\nOK\n",
		"START 15\nINFO rule 2\nBEGIN\nINFO rule 4\nRESTART\nBEGIN\n":              "OK\nERROR continuous games are not supported\nOK\n7,7\n",
		"RECTSTART 15,20\nSTART 3\nBEGIN\nYXSTOP\n":                                "ERROR rectangular boards are not supported\nERROR the board's side must be from 5 to 120\nERROR START must come first\nUNKNOWN command\n",
		"START 15\nSWAP2BOARD\nDONE\nTURN 15,0\n":                                  "OK\n7,7 8,7 3,13\nERROR \"15,0\" is not a point of the board\n",
	} {
		var out strings.Builder
		if err := Brain(strings.NewReader(in), &out, 1); err != nil || out.String() != want {
			t.Errorf("%q gives %q, %v", in, out.String(), err)
		}
	}
}

func FuzzPSQ(f *testing.F) {
	f.Add(doubleThree + "a\nb\n-1\n")
	f.Add(five)
	f.Fuzz(func(t *testing.T, text string) {
		r, err := ParsePSQ(text, rules.Renju, 1)
		if err != nil {
			return
		}
		if again, err := ParsePSQ(string(r.PSQ()), rules.Renju, 1); err != nil || !reflect.DeepEqual(again.Moves, r.Moves) || again.Winner != r.Winner {
			t.Errorf("it does not survive writing: %v", err)
		}
	})
}

func FuzzOpenings(f *testing.F) {
	f.Add("0,0, 1,1\nh8i9\n")
	f.Fuzz(func(t *testing.T, text string) {
		openings, _ := ParseOpenings(text, 15, rules.Renju)
		for _, moves := range openings {
			if err := checkOpening(moves, 15, rules.Renju); err != nil {
				t.Error(err)
			}
		}
	})
}

func FuzzBrain(f *testing.F) {
	f.Add("START 7\nINFO rule 4\nBOARD\n1,1,2\nDONE\nTURN 3,3\nSWAP2BOARD\n1,1\n2,2\n3,1\nDONE\n")
	f.Fuzz(func(t *testing.T, text string) {
		var out strings.Builder
		text = text[:min(len(text), 300)]
		if _ = Brain(strings.NewReader("INFO timeout_turn 0\n"+text), &out, 1); strings.Count(out.String(), "\n") > 1+strings.Count(text, "\n")+strings.Count(text, "\r") {
			t.Errorf("more answers than requests: %q", out.String())
		}
	})
}
