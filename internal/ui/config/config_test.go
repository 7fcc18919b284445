package config

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func read(text string) string {
	settings, err := Parse([]byte(text))
	if err != nil {
		return err.Error()
	}
	var all strings.Builder
	for _, s := range settings {
		fmt.Fprintf(&all, "%d %s<%s> ", s.Line, s.Name, s.Value)
	}
	return all.String()
}

func TestFileOfVersionOneHoweverItIsSaved(t *testing.T) {
	data, err := os.ReadFile("testdata/v1.conf")
	if err != nil {
		t.Fatal(err)
	}
	clean := string(data)
	wide, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	const want = "4 name<Zoë's club> 5 listen<127.0.0.1:0> 6 max-rooms<40> 7 grace<5s> 8 log-level<warn,pool=info> " +
		"9 game<gomoku> 10 game<bomber> 11 set<gomoku.rule=renju> 12 serve.relay<true> "
	for _, text := range []string{
		clean, "\uFEFF" + clean, wide, strings.TrimSpace(clean), strings.ReplaceAll(clean, "\n", " \r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		strings.ReplaceAll(clean, ";", ""), strings.ReplaceAll(clean, " = ", "\t=\u00a0"), strings.ReplaceAll(clean, "max_rooms", "MAX-Rooms"),
	} {
		if got := read(text); got != want {
			t.Errorf("%q\nreads as %s", text, got)
		}
	}
}

func TestStatements(t *testing.T) {
	for text, want := range map[string]string{
		`a=1;b = two words ;; # c=3`:  "1 a<1> 1 b<two words> ",
		`a = x#y; b = "x; #y"; c = ;`: "1 a<x#y> 1 b<x; #y> 1 c<> ",
		`a = 'C:\new'`:                `1 a<C:\new> `,
		"\npassword = se;cret":        "line 2: expected name = value;",
		`password = "se"cret;`:        "line 1: the quotes",
		"a = Zo\xeb":                  "line 1: the value of a is not UTF-8",
		"# new\nversion = 2;\n[part]": "line 2: this program reads version 1",
	} {
		if got := read(text); !strings.HasPrefix(got, want) || strings.Contains(got, "cret") {
			t.Errorf("%q reads as %s", text, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("a = 1; b = 'x' # c\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		settings, _ := Parse([]byte(text))
		for _, s := range settings {
			if s.Name == "" || s.Line < 1 || strings.ContainsAny(s.Value, "\r\n") {
				t.Errorf("got %+v", s)
			}
		}
	})
}
