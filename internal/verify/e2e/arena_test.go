package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/bomber"
	"github.com/understudy/understudy/internal/ai/arena"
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
