//go:build lab

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/internal/net/netlab"
)

func TestTournamentSurvivesItsEnginesAndAKill(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux finds a process that has left its group")
	}
	t.Parallel()
	dir := t.TempDir()
	// Every process of the hanging engine holds this open, so its end shows that none is left.
	alive := filepath.Join(dir, "alive")
	if err := exec.Command("mkfifo", alive).Run(); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"arena", "gomoku", "bot", fmt.Sprintf("name=brain turn=0 tolerance=1m %q brain", binary()),
		`name=cheat sh -c 'while read l; do case $l in START*) echo OK;; BEGIN*|TURN*|DONE*) echo 4,4;; esac; done'`,
		`name=crash sh -c 'read l; echo OK; exit 3'`,
		fmt.Sprintf(`name=hang turn=0 tolerance=30ms sh -c 'exec 9<>%s; trap "" TERM HUP; setsid sleep 600 & read l; echo OK; sleep 600'`, alive),
		"--games", "10", "--concurrency", "6", "--set", "size=9", "--start", "1m", "--json", "--data-dir", dir,
	}
	noneLeft := func() {
		held, err := os.OpenFile(alive, os.O_RDWR, 0) // So that opening it to read does not block.
		if err != nil {
			t.Fatal(err)
		}
		reader, _ := os.Open(alive)
		defer reader.Close()
		_ = held.Close()
		_ = reader.SetReadDeadline(time.Now().Add(time.Minute))
		if _, err := io.ReadAll(reader); err != nil {
			t.Fatal("an engine's process was left behind:", err)
		}
	}
	first := command(t, args...)
	out, _ := first.StdoutPipe()
	if err := first.Start(); err != nil {
		t.Fatal(err)
	}
	for lines, n := bufio.NewScanner(out), 0; n < 50 && lines.Scan(); n++ {
	}
	_ = first.Process.Kill()
	_ = first.Wait()
	noneLeft()

	table := lastTable(t, command(t, args...))
	noneLeft()
	got := map[string]string{}
	for _, p := range table.Players {
		got[p.Name] = fmt.Sprint(p.Score, p.Forfeits)
	}
	for name, want := range map[string]string{
		"cheat": "{20 0 20} map[illegal move, that point is taken:20]", "crash": "{5 0 35} map[crashed (exit status 3):35]", "hang": "{5 0 35} map[out of time:35]",
	} {
		if got[name] != want {
			t.Errorf("%s has %s, want %s", name, got[name], want)
		}
	}
	if results, _ := os.ReadFile(filepath.Join(table.Folder, "results.jsonl")); table.Players[0].Points+table.Players[1].Points != 70 ||
		strings.Count(string(results), "\n") != 101 || !strings.HasSuffix(table.Folder, "-1") {
		t.Errorf("want 100 games, each once, in the first folder:\n%s", table.Text())
	}
}

func TestEnginesInNamespacesOutliveTheirRoomsOpener(t *testing.T) {
	t.Parallel()
	lan, r := netlab.New(t).LAN(), emptyRig(t)
	opener := r.addOn(lan.Host(), "host", "gomoku", "--watch", "--priority", "1", "--set", "opening=swap2", "--set", "rule=renju", "--set", "moves=60")
	engine := fmt.Sprintf("turn=50ms tolerance=1m %q brain", binary())
	first := r.addOn(lan.Host(), "join", opener.State().Addr, "--engine", engine)
	second := r.addOn(lan.Host(), "join", opener.State().Addr, "--engine", engine)
	r.settle(3)
	r.saw(second, "MSG_PLAYED")
	opener.Kill()
	for _, p := range []*peer{first, second} {
		if end := string(r.saw(p, "MSG_GAMEEND").Line); !strings.Contains(end, "five in a row") && !strings.Contains(end, "move limit") {
			t.Error(end)
		}
	}
	r.settle(2)
	r.pass()
}

func TestEngineThatFailsInARoomResigns(t *testing.T) {
	needsSignals(t)
	t.Parallel()
	r := emptyRig(t)
	host := r.add("host", "gomoku", "--bot")
	broken := r.add("join", host.State().Addr, "--engine", `sh -c 'read l; echo OK; exit 3'`)
	r.saw(broken, `"code":"engine"`, "exit status 3")
	r.saw(host, "MSG_GAMEEND", `"win"`)
}

func TestPythonBots(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("it needs python3")
	}
	t.Parallel()
	for game, option := range map[string]string{"gomoku": "size=9", "bomber": "rounds=1", "relic": "time=10"} {
		script := "proto=json tolerance=1m python3 ../../../examples/bots/" + game + ".py"
		table := lastTable(t, command(t, "arena", game, "bot", script, "--set", option, "--json", "--out", t.TempDir()))
		if table.Played != 2 || len(table.Players[0].Forfeits)+len(table.Players[1].Forfeits) > 0 {
			t.Error(table.Text())
		}
	}
}
