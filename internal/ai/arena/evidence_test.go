package arena

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/games/gomoku/rules"
	"github.com/understudy/understudy/internal/ai/elo"
)

func TestOpeningsVaryByDefault(t *testing.T) {
	tour := tournament(t, 24, "name=a bot", "name=b bot")
	dir := t.TempDir()
	play(t, tour, dir)
	played := map[string]bool{}
	for number := 0; number < 24; number += 2 {
		record, _ := os.ReadFile(tour.folder.gamePath(number, ".sgf"))
		swapped, _ := os.ReadFile(tour.folder.gamePath(number+1, ".sgf"))
		_, moves, _ := strings.Cut(string(record), "\n")
		if played[moves] = true; !strings.HasSuffix(string(swapped), moves) {
			t.Errorf("game %d has another opening than its pair", number+1)
		}
	}
	if len(played) != 12 {
		t.Errorf("12 pairs have %d openings", len(played))
	}
}

func TestEqualGamesCountOnce(t *testing.T) {
	dir := t.TempDir()
	for range 2 { // The second reads them back.
		tour := tournament(t, 100_000, "name=a bot", "name=b bot")
		tour.Openings, tour.SPRT = [][]rules.Point{{{X: 3, Y: 3}}}, &elo.SPRT{Elo1: 100, Alpha: 0.05, Beta: 0.05}
		table := play(t, tour, dir)
		if a := table.Players[0]; table.SPRT.Verdict != "" || table.Played > 50 || a.Games != 2 || a.Pairs != (elo.Pairs{2: 1}) || !strings.Contains(table.Text(), "repeated") {
			t.Fatal(table.Text())
		}
	}
}

func TestEqualGamesOfAnEarlierReleaseCountOnce(t *testing.T) {
	dir := t.TempDir()
	tour := tournament(t, 6, "name=a bot", "name=b bot")
	tour.Openings = [][]rules.Point{{{X: 3, Y: 3}}}
	play(t, tour, dir)
	path := filepath.Join(dir, resultsName)
	text, _ := os.ReadFile(path)
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(string(text), `"course"`, `"unknown"`)), 0o600); err != nil {
		t.Fatal(err)
	}
	if table := play(t, tour, dir); table.Played != 6 || table.Players[0].Games != 2 {
		t.Error(table.Text())
	}
}

func TestAChangedProgramIsAnotherPlayer(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("its engine is a shell script")
	}
	home := t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(home, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const engine = `echo played >>"$2"`
	write("engine.sh", engine)
	write("weights", "1")
	write("log", "")
	start := func(games int) *Tournament {
		tour := tournament(t, games, "bot", fmt.Sprintf("sh %[1]s/engine.sh %[1]s/weights %[1]s/log", home))
		tour.Concurrency = 1
		return tour
	}
	dir := t.TempDir()
	play(t, start(2), dir)
	write("log", "what it writes itself is no part of it")
	write("engine.sh", engine) // Nor is a file's date.
	play(t, start(4), dir)
	for name, was := range map[string]string{"engine.sh": engine, "weights": "1"} {
		write(name, was+"\n")
		if err := start(6).Open(dir); !strings.Contains(fmt.Sprint(err), name+" has changed") {
			t.Errorf("%s: %v", name, err)
		}
		write(name, was)
	}

	during := start(8)
	during.OnGame = func(Outcome) { write("engine.sh", engine+"\n") }
	if err := during.Open(dir); err != nil {
		t.Fatal(err)
	}
	err := during.Run(context.Background())
	if during.Close(); !strings.Contains(fmt.Sprint(err), "has changed") || during.Table().Played != 5 {
		t.Errorf("rebuilt after game 5: %v, with %d played", err, during.Table().Played)
	}

	// An earlier release kept no hashes, so dates must tell.
	long := time.Now().Add(-time.Hour)
	if err := errors.Join(os.Remove(filepath.Join(dir, "programs.json")), os.Chtimes(filepath.Join(dir, resultsName), long, long)); err != nil {
		t.Fatal(err)
	}
	if err := start(8).Open(dir); !strings.Contains(fmt.Sprint(err), "has changed") {
		t.Errorf("in an old folder: %v", err)
	}
}

func TestAnotherFileOfTheSameNameIsNotOverwritten(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, resultsName), []byte(`{"mine":1}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := tournament(t, 2, "name=a bot", "name=b bot").Open(dir); err == nil {
		t.Error("it was taken for a header that a crash had cut")
	}
}

func TestFromAnotherNetworkARemotePlayerNeedsAPassword(t *testing.T) {
	for password, admitted := range map[string]bool{"": false, "sesame": true} {
		tour := tournament(t, 2, "bot", "name=far remote")
		err := tour.Open(t.TempDir())
		lobby, lobbyErr := tour.OpenLobby("127.0.0.1:0", password, []string{"far"}, func(string) {})
		if err = errors.Join(err, lobbyErr); err != nil {
			t.Fatal(err)
		}
		const key = "a peer with no link on this network"
		lobby.take(lobby.endpoint, key, note{Version: remoteVersion, Type: "hello", Name: "far", Proof: proof(lobby.secret(), key), Game: "gomoku", Rules: tour.Type.Rules, Seats: 2})
		if (lobby.guests["far"].key == key) != admitted {
			t.Errorf("with the password %q, admitted should be %v", password, admitted)
		}
		lobby.Close()
		tour.Close()
	}
}
