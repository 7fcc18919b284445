package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/gomoku"
)

func runLine(t *testing.T, line string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	a := &app{games: []*games.Type{gomoku.Type()}, stdin: strings.NewReader(""), stdout: &out, stderr: &errs}
	status = a.run(t.Context(), append([]string{"--data-dir", t.TempDir()}, strings.Fields(line)...))
	return status, out.String(), errs.String()
}

func TestMistakesAreOneLineAndStatusTwo(t *testing.T) {
	const host = "host gomoku --listen 127.0.0.1:0 "
	for line, cause := range map[string]string{
		"":                                 "needs a terminal",
		"hots":                             "did you mean host?",
		"host":                             "one game: gomoku",
		"help hots":                        `no command "hots"`,
		"completion csh":                   "completion --help",
		"rooms now":                        "rooms --help",
		"host chess --listen 127.0.0.1:0":  `unknown game "chess"`,
		"host gomoku --listen here":        "IP:PORT",
		"doctor --listen here":             "IP:PORT",
		host + "--fast":                    "unknown flag: --fast",
		host + "--\x1b[2J":                 "␛[2J",
		host + "--grace soon":              "--grace",
		host + "--grace 0s":                "--grace",
		host + "--hold -1s":                "--hold",
		host + "--players 0":               "--players",
		host + "--players 3":               "--players 2",
		"new":                              "new takes one name",
		"arena gomoku":                     "a game and its players",
		host + "--bots 3":                  "--bots",
		host + "--max-members 999":         "member limit",
		host + "--failover warm":           "reelect, standby or hot",
		host + "--set size":                "KEY=VALUE",
		host + "--set size=2":              "option size",
		host + "--set colour=red":          `no option "colour"`,
		host + "--uplink -1":               "--uplink",
		host + "--relay 127.0.0.1:99999":   "relay",
		host + "--log-level loud":          "--log-level",
		"testnet chess":                    "unknown game",
		"testnet gomoku --peers 0":         "--peers",
		"testnet gomoku --loss 5":          "--loss",
		"testnet gomoku --set size=2":      "option size",
		"testnet gomoku --kill 9@1s":       "from 1 to 5",
		"testnet gomoku --kill backup":     "coordinator@5s",
		"testnet gomoku --kill backup@11s": "--duration",
		"testnet gomoku --pause 1@1s":      "coordinator@5s:3s",
	} {
		status, stdout, stderr := runLine(t, line)
		if status != 2 || stdout != "" || strings.Count(stderr, "\n") != 1 || !strings.Contains(stderr, cause) {
			t.Errorf("%q gave status %d, %q and %q; want %q", line, status, stdout, stderr, cause)
		}
	}
}

func TestUnwritableLogFileFails(t *testing.T) {
	status, _, stderr := runLine(t, "host gomoku --listen 127.0.0.1:0 --log-file "+filepath.Join(t.TempDir(), "no", "log"))
	if status != 1 || !strings.Contains(stderr, "--log-file") {
		t.Errorf("status %d: %s", status, stderr)
	}
}

func TestHelpVersionAndCompletion(t *testing.T) {
	for line, want := range map[string]string{
		"--help":          "testnet",
		"host --help":     "--set rule=freestyle",
		"help lab soak":   "--runs",
		"--version":       "protocol 3",
		"completion bash": "__start_understudy",
	} {
		if status, stdout, _ := runLine(t, line); status != 0 || !strings.Contains(stdout, want) {
			t.Errorf("%q gave status %d and no %q", line, status, want)
		}
	}
}
