package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/games/gomoku"
)

// runConfigured runs a line with a default file. A command that would go on is told to stop at once.
func runConfigured(t *testing.T, file, line string) (status int, output string) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, configName), []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("UNDERSTUDY_DATA_DIR", dir)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var out strings.Builder
	a := &app{games: []*games.Type{gomoku.Type(), bomber.Type()}, stdin: strings.NewReader(""), stdout: &out, stderr: &out}
	return a.run(ctx, strings.Fields(line)), out.String()
}

func TestFlagsOverEnvironmentOverFile(t *testing.T) {
	file, err := os.ReadFile("../config/testdata/v1.conf")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ variable, flags, want string }{
		{"", "", `"games":["bomber","gomoku"],"relay":true`},
		{"gomoku", "--relay=false", `"games":["gomoku"],"relay":false`},
		{"gomoku", "--game bomber --set rounds=1", `"games":["bomber"]`},
	} {
		t.Setenv("UNDERSTUDY_GAME", c.variable)
		if status, out := runConfigured(t, string(file), "serve --json "+c.flags); status != 0 || !strings.Contains(out, c.want) {
			t.Errorf("%+v: status %d: %s", c, status, out)
		}
	}
}

func TestBadSettingsAreNamedWithTheirLine(t *testing.T) {
	for setting, want := range map[string]string{
		"pasword = s3cret": "did you mean password?", "colour = red": `unknown setting "colour"`, "join.players = 2": "a flag of join",
		"players = many": "a whole number", "players = 7": "--players 2", "players = 0": "cannot be 0", "bot = maybe": "true or false",
		"grace = 5": "with its unit", "grace = 1ms": "--grace", "failover = fast": "standby", "max_members = 999": "member limit",
		"log_level = loud": "log level", "log_level = disk=info": "component", "set = size=99": "size", "set = shape=round": "shape",
		"db = ann:s3cret@db/games": "--db", "metrics = 9747": "--metrics", "web = here": "--web", "name = Bo": "on line 1 too",
		"version = 2": "version 1", "relay = a:b:c": "relay", "uplink = -1": "uplink",
	} {
		status, out := runConfigured(t, "name = Ann;\n\n"+setting+";", "host gomoku --listen 127.0.0.1:0")
		if status != 2 || !strings.Contains(out, configName+", line 3: ") || !strings.Contains(out, want) || strings.Contains(out, "s3cret") {
			t.Errorf("%s: status %d: %s", setting, status, out)
		}
	}
}

func TestLogLevelsByComponent(t *testing.T) {
	var out strings.Builder
	l := logs{level: "error, Pool=debug"}
	if err := l.open(&out); err != nil {
		t.Fatal(err)
	}
	l.Debug().Str("component", "pool").Msg("kept")
	l.Warn().Str("component", "room").Msg("dropped")
	l.Error().Msg("kept")
	l.close()
	if <-l.drained; strings.Count(out.String(), "kept") != 2 || strings.Contains(out.String(), "dropped") {
		t.Errorf("got %s", &out)
	}
}

func TestCellsAreNeverFormulas(t *testing.T) {
	for text, want := range map[string]string{"=1+1": "'=1+1", " @A1": "' @A1", "-2": "'-2", "a=b": "a=b", "\u00a0+1": "'\u00a0+1", "a;=1": "a;'=1", "": ""} {
		if got := cell(text); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}
