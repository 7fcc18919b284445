package env

import (
	"strings"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/games/gomoku"
)

func run(t testing.TB, game *games.Type, players, bots int, in string) []string {
	options, _ := game.Resolve(nil)
	var out strings.Builder
	if err := Serve(Config{Type: game, Options: options, Players: players, Bots: bots}, strings.NewReader(in), &out); err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(out.String()), "\n")
}

func TestASeedFixesTheEpisode(t *testing.T) {
	const steps = `{"op":"step","inputs":[{"op":"CMSG_MOVE","dir":"down"}],"ticks":300}` + "\n"
	reset := func(seed string) string { return `{"op":"reset","seed":` + seed + "}\r\n\n" }
	lines := run(t, bomber.Type(), 4, 3, reset("5")+steps+reset("6")+steps+reset("5")+steps)
	if len(lines) != 6 || lines[1] != lines[5] || lines[1] == lines[3] || !strings.Contains(lines[1], `"tick":300`) {
		t.Errorf("%q", lines)
	}
}

func TestBadLinesLoseNothingAndTheEndHasAResult(t *testing.T) {
	lines := run(t, gomoku.Type(), 2, 1, `{"op":"step"}
{"op":"reset"}
{"op":"step","inputs":[[{"op":"CMSG_TURN","x":1}]]}
{"op":"step","inputs":[[],[]]}
{"op":"step","inputs":[[{"op":"CMSG_TURN","x":1,"y":1}]]}
{"op":"step","inputs":[[{"op":"CMSG_RESIGN"}]]}
`)
	for i, want := range []string{"send reset", `"tick":0`, `"event":"error"`, "you play 1 seats", `"op":"MSG_PLAYED"`, `"places":[2,1]`} {
		if !strings.Contains(lines[i], want) {
			t.Errorf("line %d is %s, want %s", i+1, lines[i], want)
		}
	}
}

func FuzzServe(f *testing.F) {
	f.Add(`{"op":"step","inputs":[[{"op":"CMSG_PLANT"}],{"op":"CMSG_MOVE","dir":"up"}],"ticks":2}`)
	f.Add(`{"op":"batch_reset","envs":2}` + "\n" + `{"op":"batch_step","packed":"AAABAAIABQA="}`)
	f.Add(`{"op":"step","actions":[5,1],"arrays":true}` + "\n" + `{"op":"load","state":"AAAAAA=="}`)
	f.Fuzz(func(t *testing.T, line string) {
		options, _ := bomber.Type().Resolve(nil)
		s := newServer(Config{Type: bomber.Type(), Options: options, Players: 2})
		for line := range strings.Lines(`{"op":"reset"}` + "\n" + line) {
			if answer, err := s.handle([]byte(line)); err == nil && !strings.HasPrefix(string(answer), `{"event":"`) {
				t.Errorf("%.80s", answer)
			}
		}
	})
}

func BenchmarkStep(b *testing.B) {
	options, _ := bomber.Type().Resolve(map[string]string{"rounds": "0"})
	s := newServer(Config{Type: bomber.Type(), Options: options, Players: 4})
	_, _ = s.reset(request{})
	for b.Loop() {
		answer, err := s.handle([]byte(`{"op":"step","inputs":[[{"op":"CMSG_MOVE","dir":"up"}],[],[],[]]}`))
		if err != nil {
			b.Fatal(err)
		}
		b.SetBytes(int64(len(answer)))
	}
}
