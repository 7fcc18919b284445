package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/internal/ai/arena"
	"github.com/understudy/understudy/internal/net/netlab"
)

func lastTable(t testing.TB, cmd *exec.Cmd) (table arena.Table) {
	t.Helper()
	out, err := cmd.Output()
	lines := strings.Split(strings.TrimSpace(string(out)), "\n")
	if err != nil || json.Unmarshal([]byte(lines[len(lines)-1]), &table) != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return table
}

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
		"arena", "gomoku", "bot", fmt.Sprintf("name=brain turn=0 tolerance=1m %q brain", *binary),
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
	engine := fmt.Sprintf("turn=50ms tolerance=1m %q brain", *binary)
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

// BenchmarkArenaMove plays long games between two engines that take no time, and
// beside it asks such an engine directly. The arena's figure includes starting
// the engines and saving the records.
func BenchmarkArenaMove(b *testing.B) {
	// Each fills its own half of the board in pairs of columns, so neither makes five.
	const script = `i=0; while read l; do case $l in START*) echo OK;; BEGIN*|TURN*|DONE*) [ -z "$s" ] && { s=2; case $l in BEGIN*) s=0;; esac; }; ` +
		`y=$((i/10)); echo $(((i%10/2*4+i%2+s+y*2)%20)),$y; i=$((i+1));; esac; done`
	b.Run("arena", func(b *testing.B) {
		moves := 0
		for b.Loop() {
			engine := "sh -c '" + script + "'"
			table := lastTable(b, command(b, "arena", "gomoku", engine, engine, "--set=size=20", "--games=10", "--json", "--out", b.TempDir()))
			if moves += 10 * 400; table.Players[0].Draws != 10 {
				b.Fatal(table.Text())
			}
		}
		b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(moves), "µs/move")
	})
	b.Run("bare-pipe", func(b *testing.B) {
		ask := converse(b, exec.Command("sh", "-c", script))
		for b.Loop() {
			ask("TURN 1,1\n")
		}
		b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N), "µs/move")
	})
}

// converse starts a program, and returns a function that sends it a line and reads one.
func converse(b *testing.B, cmd *exec.Cmd) func(string) string {
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() {
		_ = in.Close()
		_ = cmd.Wait()
	})
	lines := bufio.NewReader(out)
	return func(line string) string {
		_, _ = io.WriteString(in, line)
		answer, err := lines.ReadString('\n')
		if err != nil {
			b.Fatal(err)
		}
		return answer
	}
}

// BenchmarkEnv steps bomber for 4 through a pipe, beside cat echoing the same requests.
func BenchmarkEnv(b *testing.B) {
	for name, cmd := range map[string]func() *exec.Cmd{
		"env": func() *exec.Cmd { return command(b, "env", "bomber", "--set=rounds=0") }, "cat": func() *exec.Cmd { return exec.Command("cat") },
	} {
		b.Run(name, func(b *testing.B) {
			ask := converse(b, cmd())
			ask(`{"op":"reset"}` + "\n")
			for i := 0; b.Loop(); i++ {
				dir := [...]string{"up", "left", "down", "right"}[i/7%4]
				if answer := ask(`{"op":"step","inputs":[[{"op":"CMSG_MOVE","dir":"` + dir + `"}],[],[],[]]}` + "\n"); strings.Contains(answer[:20], "error") {
					b.Fatal(answer)
				}
			}
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "steps/s")
		})
	}
}

// BenchmarkEnvBatch plays bomber for four with random actions, from Python and as the bare game.
func BenchmarkEnvBatch(b *testing.B) {
	b.Run("python", func(b *testing.B) {
		if exec.Command("python3", "-c", "import gymnasium").Run() != nil {
			b.Skip("python3 has no gymnasium")
		}
		for b.Loop() {
			script := exec.Command("python3", "../../../sdk/python/benchmark.py")
			script.Env = append(os.Environ(), "UNDERSTUDY="+command(b).Path)
			out, err := script.Output()
			var rate float64
			if _, scanErr := fmt.Sscan(string(out), &rate); err != nil || scanErr != nil {
				b.Fatal(err, scanErr)
			}
			b.ReportMetric(rate, "steps/s")
		}
	})
	b.Run("bare", func(b *testing.B) {
		kind, random := bomber.Type(), games.Rand(1)
		options, _ := kind.Resolve(nil)
		actions := kind.Spaces(options, 4).Actions
		var game games.Game
		var inputs []games.Input
		var out games.Output
		for b.Loop() {
			// As in a batch, an episode is a round.
			if game == nil || slices.ContainsFunc(out.Messages, func(m games.Message) bool { return m.Seat == games.Everyone }) {
				game, _ = kind.New(games.Setup{Players: []string{"a", "b", "c", "d"}, Options: options, Seed: random.Uint64()})
			}
			inputs, out.Messages = inputs[:0], out.Messages[:0]
			for seat := range 4 {
				for _, p := range actions[random.Below(len(actions))].Inputs {
					inputs = append(inputs, games.Input{Packet: p, Seat: seat})
				}
			}
			game.Step(inputs, &out)
		}
		b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "steps/s")
	})
}
