package e2e

import (
	"bufio"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/understudy/understudy/internal/verify/cluster"
)

// startBare starts a command outside the rig, with no stdin, and reads up to a line with a text.
func startBare(r *rig, cmd *exec.Cmd, until string) (line string, stdout *os.File) {
	r.t.Helper()
	stdout, w, err := os.Pipe()
	r.must(err)
	cmd.Stdout = w
	r.must(cmd.Start())
	r.must(w.Close())
	r.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		_ = stdout.Close()
	})
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if strings.Contains(lines.Text(), until) {
			return lines.Text(), stdout
		}
	}
	r.t.Fatalf("%v never said %q", cmd, until)
	return "", nil
}

func TestPeerLeavesCleanlyWhenItsReaderStallsOrGoes(t *testing.T) {
	needsSignals(t)
	t.Parallel()
	r := botRig(t, options{Peers: 1, Players: 32, HostArgs: []string{"--bots=30"}})
	host := r.Peers()[0]
	for name, end := range map[string]func(*exec.Cmd, *os.File) error{
		"closed": func(_ *exec.Cmd, stdout *os.File) error { return stdout.Close() },
		"signalled twice, as by timeout(1)": func(cmd *exec.Cmd, _ *os.File) error {
			return errors.Join(cmd.Process.Signal(syscall.SIGTERM), cmd.Process.Signal(os.Interrupt))
		},
		"stalled": func(cmd *exec.Cmd, _ *os.File) error {
			r.play(50, host) // By now the pipe is full, and the host needs this peer's vote.
			return cmd.Process.Signal(os.Interrupt)
		},
	} {
		cmd := command(t, onLoopback("join", host.State().Addr, "--bot")...)
		_, stdout := startBare(r, cmd, `"ready"`)
		r.settle(2)
		r.must(end(cmd, stdout))
		if err := cmd.Wait(); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		r.settle(1)
		r.await("its seat is free", func() bool { return len(r.status(host).Players) == 31 })
	}
	r.pass()
}

func TestDefaultDataFolder(t *testing.T) {
	t.Parallel()
	r, home := emptyRig(t), t.TempDir()
	host := func(home string) (id string, cmd *exec.Cmd, stderr *strings.Builder) {
		cmd, stderr = command(t, onLoopback("host", "gomoku")...), &strings.Builder{}
		cmd.Env, cmd.Stderr = append(os.Environ(), "HOME="+home, "XDG_DATA_HOME="+home, "AppData="+home), stderr
		line, _ := startBare(r, cmd, `"ready"`)
		var ready event
		r.must(json.Unmarshal([]byte(line), &ready))
		return ready.Peer, cmd, stderr
	}
	kill := func(cmd *exec.Cmd) {
		r.must(cmd.Process.Kill())
		_ = cmd.Wait()
	}
	first, cmd, _ := host(home)
	second, _, _ := host(home)
	kill(cmd)
	if again, _, _ := host(home); first == second || again != first {
		t.Errorf("the ids are %s, beside it %s, and after it %s", first, second, again)
	}
	file := filepath.Join(home, "file")
	r.must(os.WriteFile(file, nil, 0o600))
	_, cmd, stderr := host(file)
	if kill(cmd); strings.Count(stderr.String(), "\n") != 1 || !strings.Contains(stderr.String(), "warning") {
		t.Errorf("with no usable folder it said %q", stderr)
	}
}

func TestNoTerminalGivesPlainLines(t *testing.T) {
	t.Parallel()
	r := botRig(t, options{Peers: 1, Players: 2, HostArgs: []string{"--bots=1"}})
	startBare(r, command(t, "join", r.Peers()[0].State().Addr, "--listen=127.0.0.1:0"), "<peer 1> peer 1 #")
}

func TestTestnetCommand(t *testing.T) {
	t.Parallel()
	run := func(args string) (v cluster.Verdict, got outcome) {
		got = finish(t, command(t, strings.Fields("testnet gomoku --json "+args)...))
		if err := json.Unmarshal([]byte(got.stdout), &v); err != nil {
			t.Fatalf("%v: %+v", err, got)
		}
		return v, got
	}
	onTime(t, func() bool {
		v, got := run("--peers 3 --duration 1s --kill coordinator@400ms --delay 5ms")
		onlyLate := v.TicksMissed > 0 && len(v.Problems) == 1
		if !onlyLate && (got.status != 0 || !v.OK) || v.Failovers == 0 || v.Peers != 3 || v.Ticks == 0 {
			t.Errorf("%+v", got)
		}
		return !onlyLate
	})
	v, got := run("--peers 2 --duration 200ms --kill 1@100ms --kill 2@100ms")
	if got.failed(t, 1, "no peer survived"); v.OK {
		t.Errorf("%+v", got)
	}
}

func TestTestnetInTmux(t *testing.T) {
	if _, err := exec.LookPath("tmux"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("tmux is not installed")
	}
	t.Parallel()
	r, cmd := emptyRig(t), command(t, "testnet", "bomber", "--tmux", "--peers=3", "--duration=1m", "--kill=coordinator@500ms",
		"--failover=standby") // Under hot, a tick that a busy machine made late would fail the run.
	_, stdout := startBare(r, cmd, "takeover")
	panes, err := exec.Command("tmux", "-L", "understudy-"+strconv.Itoa(cmd.Process.Pid), "capture-pane", "-p").Output()
	if err != nil || !strings.Contains(string(panes), "peer 2") {
		t.Errorf("the screen shows %s (%v)", panes, err)
	}
	r.must(cmd.Process.Signal(os.Interrupt))
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		t.Log(lines.Text())
	}
	r.must(cmd.Wait())
}

func TestPeersDieWithTheirTestnet(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it finds the peers in /proc")
	}
	t.Parallel()
	// The rig's own room only supplies events on which to look again.
	r, cmd := botRig(t, options{Game: "relic", Peers: 1}), command(t, "testnet", "gomoku", "--peers=3", "--duration=1m", "--pause=3@0s:50s")
	dir := t.TempDir()
	cmd.Env = append(os.Environ(), "TMPDIR="+dir)
	peers := func() (n int) {
		paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
		for _, path := range paths {
			if line, _ := os.ReadFile(path); strings.Contains(string(line), dir) {
				n++
			}
		}
		return n
	}
	if startBare(r, cmd, "is paused"); peers() != 3 {
		t.Fatalf("%d peers are running", peers())
	}
	r.must(cmd.Process.Kill())
	r.await("they have gone", func() bool { return peers() == 0 })
}
