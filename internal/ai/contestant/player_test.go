package contestant

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gomoku"
	"github.com/understudy/understudy/internal/ai/gomocup"
)

// scripted plays Black's first turn with a shell script, and returns its answer or error.
func scripted(t *testing.T, settings, script, opening string) (result, log string) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs a POSIX shell")
	}
	path := filepath.Join(t.TempDir(), "my engine")
	if err := os.WriteFile(path, []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	game := gomoku.Type()
	spec, err := Parse(fmt.Sprintf("turn=1m start=1m %s sh %q", settings, path), Defaults(), game)
	if err != nil {
		t.Fatal(err)
	}
	options, _ := game.Resolve(map[string]string{"rule": "renju", "opening": opening})
	match, _ := game.New(games.Setup{Players: []string{"a", "b"}, Options: options})
	var logged strings.Builder
	p, _, err := Start(t.Context(), spec, game, Seating{Options: options}, &logged)
	if err != nil {
		return err.Error(), logged.String()
	}
	answer, err := p.Act(t.Context(), Request{Observation: match.(games.Observer).Observe(0), Turn: spec.Turn})
	if p.Close(nil); err != nil {
		return err.Error(), logged.String()
	}
	for _, input := range answer.Inputs {
		stone, _ := gomocup.Placed(input)
		result += fmt.Sprint(stone)
	}
	return result, logged.String()
}

const untilAsked = `read l; echo OK; while read l; do case $l in BEGIN*|DONE*) break;; esac; done; `

func TestEngineHabitsAndFaults(t *testing.T) {
	for name, c := range map[string]struct{ settings, script, opening, want string }{
		"lone CR and any case": {"", `printf 'hello\rmessage 1,1\rok\r'; printf 'DEBUG 2,2\r\rUNKNOWN\r 3 , 4 good\r'; cat >/dev/null`, "none", "{3 4}"},
		"suggest":              {"", untilAsked + `echo SUGGEST 5,6; read l p; echo $p`, "none", "{5 6}"},
		"a very long line":     {"", untilAsked + `printf 'MESSAGE %0900000d\n1,2\n' 0`, "none", "{1 2}"},
		"swap2":                {"", untilAsked + `echo 7,7 8,8 9,7`, "swap2", "{7 7}{8 8}{9 7}"},
		"no swap2":             {"", untilAsked + `echo UNKNOWN`, "swap2", "{7 7}{8 7}{3 13}"},
		"error at start":       {"", `echo ERROR size`, "none", "at START: said ERROR size"},
		"error at first move":  {"", untilAsked + `echo error no renju`, "none", "said error no renju"},
		"crash":                {"", untilAsked + `echo oops >&2; exit 3`, "none", "crashed (exit status 3): oops"},
		"hang":                 {"turn=0 tolerance=20ms", untilAsked + `exec sleep 600`, "none", "no answer in time"},
		"flood":                {"", untilAsked + `yes MESSAGE spam`, "none", "flooded its output"},
		"flood with no end":    {"", untilAsked + `cat /dev/zero`, "none", "flooded its output"},
		"json":                 {"proto=json", `read l; read l; echo '{"op":"cmsg_turn","x":1,"y":2}'`, "none", "{1 2}"},
		"bad json":             {"proto=json", `read l; read l; echo 7,7`, "none", "gave a bad answer"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if got, _ := scripted(t, c.settings, c.script, c.opening); !strings.HasPrefix(got, c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestMemoryLimit(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("memory is measured on Linux only")
	}
	// sort holds its input until that ends.
	if got, _ := scripted(t, "memory=20MB", untilAsked+`{ head -c 80000000 /dev/zero; sleep 600; } | sort -S 200M`, "none"); got != "used more than its 20 MB of memory" {
		t.Error(got)
	}
}

func TestWhatAnEngineIsTold(t *testing.T) {
	_, log := scripted(t, "match=90 memory=350 info.thread_num=2", untilAsked+`echo thinking >&2; echo 7,7; cat >/dev/null`, "none")
	for _, want := range []string{
		"> START 15", "< OK", "> INFO timeout_turn 60000", "> INFO timeout_match 90000", "> INFO max_memory 367001600", "> INFO rule 4",
		"> INFO thread_num 2", "> INFO time_left", "> BEGIN", "! thinking", "< 7,7", "> END",
	} {
		if !strings.Contains(log, want) {
			t.Errorf("%q is not in\n%s", want, log)
		}
	}
}

func TestParse(t *testing.T) {
	spec, err := Parse(`name='a b' turn=0.5 bot`, Defaults(), gomoku.Type())
	if err != nil || spec.Name != "a b" || spec.Turn != time.Second/2 || spec.Kind != BuiltIn {
		t.Errorf("%+v, %v", spec, err)
	}
	for text, want := range map[string]string{
		"": "no command", "turn=soon bot": "turn cannot be", "colour=red bot": "not a setting", `"open`: "quote", "./no-such-engine": "cannot be run",
	} {
		if _, err := Parse(text, Defaults(), nil); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`name="a b" info.x=1 memory=1 bot`)
	f.Add(`[{"op":"CMSG_TURN","x":1,"y":2}]`)
	f.Fuzz(func(t *testing.T, text string) {
		if spec, err := Parse(text, Defaults(), nil); err == nil && spec.Kind == "" && len(spec.Args) == 0 {
			t.Errorf("%+v cannot play", spec)
		}
		if inputs, _ := ParseInputs(gomoku.Type().Inputs, []byte(text)); len(inputs) > MaxInputs {
			t.Errorf("%d inputs", len(inputs))
		}
	})
}
