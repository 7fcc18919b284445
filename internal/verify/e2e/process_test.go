package e2e

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/understudy/understudy/internal/record/store"
	"github.com/understudy/understudy/internal/verify/cluster"
)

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

func TestTestnetCommand(t *testing.T) {
	t.Parallel()
	run := func(args string) (v cluster.Verdict, got outcome) {
		got = finish(t, command(t, strings.Fields("testnet gomoku --json "+args)...))
		if err := json.Unmarshal([]byte(got.stdout), &v); err != nil {
			t.Fatalf("%v: %+v", err, got)
		}
		return v, got
	}
	// Under hot, the command itself would assert that no tick is late.
	if v, got := run("--peers 3 --duration 1s --kill coordinator@400ms --delay 5ms --failover standby"); got.status != 0 || !v.OK || v.Failovers == 0 || v.Peers != 3 || v.Ticks == 0 {
		t.Errorf("%+v", got)
	}
	v, got := run("--peers 2 --duration 200ms --kill 1@100ms --kill 2@100ms")
	if got.failed(t, 1, "no peer survived"); v.OK {
		t.Errorf("%+v", got)
	}
}

func TestAKilledMatchIsResumedAndCountedOnce(t *testing.T) {
	needsSignals(t)
	t.Parallel()
	before, db := emptyRig(t), "--db="+filepath.Join(t.TempDir(), "shared.db")
	ann := before.add("host", "gomoku", "--name=Ann", db)
	bo := before.add("join", ann.State().Addr, "--name=Bo", db)
	before.saw(ann, "MSG_TURN")
	before.move(ann, bo, 7, 7)
	before.move(bo, ann, 3, 4)
	var moved store.Report
	played := int(bo.State().Tick) // A match's ticks are fewer than its room's.
	before.await("the moves are saved", func() bool {
		moved = before.stats(db)
		return len(moved.Saved) == 1 && moved.Saved[0].Ticks > played
	})
	ann.Kill()
	bo.Kill()

	r := emptyRig(t)
	bo = r.addIn(bo.DataDir, "host", "--resume", "--name=Bo", db)
	ann = r.addIn(ann.DataDir, "join", bo.State().Addr, "--name=Ann", db)
	r.saw(ann, "MSG_GAMEBEGIN", `{"x":7,"y":7},{"x":3,"y":4}`)
	if r.seatOf(ann) != 0 || r.seatOf(bo) != 1 {
		t.Fatal("the seats have changed hands")
	}
	ann.Send(`{"op":"CMSG_RESIGN"}`)
	for _, p := range []*peer{ann, bo} {
		r.saw(p, "MSG_GAMEEND")
	}
	ann.Stop(syscall.SIGTERM)
	bo.Stop(syscall.SIGTERM)
	got := r.stats(db)
	if len(got.Matches) != 1 || got.Matches[0].ID != moved.Saved[0].ID || len(got.Saved) != 0 || got.Leaderboard[0].Player != bo.State().ID || got.Leaderboard[0].Played != 1 {
		t.Errorf("got %+v", got)
	}
	finish(t, command(t, onLoopback("host", "--resume", db)...)).failed(t, 1, "no such saved match")

	if got := finish(t, command(t, "replay", "last", "--verify", "--data-dir", bo.DataDir)); got.status != 0 || !strings.Contains(got.stdout, "Bo won") {
		t.Errorf("got %+v", got)
	}
	files, _ := filepath.Glob(filepath.Join(bo.DataDir, "replays", "*"))
	data, err := os.ReadFile(files[1])
	r.must(err)
	data[len(data)-20] ^= 4
	r.must(os.WriteFile(files[1], data, 0o600))
	finish(t, command(t, "replay", files[1], "--verify")).failed(t, 1, "damaged at byte")
}

func TestProcessesAreKilledRestartedFrozenAndInterrupted(t *testing.T) {
	needsSignals(t)
	t.Parallel()
	r := botRig(t, options{Peers: 3})
	restart(r, r.find("coordinator"))
	r.settle(3)

	sleeper := r.find("coordinator")
	r.must(sleeper.Pause())
	r.play(25, slices.DeleteFunc(r.Running(), func(p *peer) bool { return p == sleeper })...)
	r.must(sleeper.Resume())
	r.settle(3)

	leaver := r.find("coordinator")
	if status := leaver.Stop(os.Interrupt); status != 0 {
		t.Errorf("it left with status %d: %s", status, leaver.Stderr())
	}
	r.settle(2)
	r.pass()
}
