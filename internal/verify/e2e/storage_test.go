package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/understudy/understudy/internal/record/store"
	"github.com/understudy/understudy/internal/verify/cluster"
)

func (r *rig) stats(args ...string) (report store.Report) {
	r.t.Helper()
	got := finish(r.t, command(r.t, append([]string{"stats", "--json"}, args...)...))
	if err := json.Unmarshal([]byte(got.stdout), &report); err != nil {
		r.t.Fatalf("%v: %+v", err, got)
	}
	return report
}

func (r *rig) addIn(dir string, args ...string) *peer {
	r.t.Helper()
	return r.ready(r.launch(cluster.Spec{Args: args, DataDir: dir}))
}

func (r *rig) move(p, opponent *peer, x, y int) {
	r.t.Helper()
	p.Send(fmt.Sprintf(`{"op":"CMSG_TURN","x":%d,"y":%d}`, x, y))
	r.saw(opponent, "MSG_PLAYED", fmt.Sprintf(`"x":%d,"y":%d`, x, y))
}

func get(t testing.TB, url string) string {
	t.Helper()
	response, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

type served struct{ Peer, Addr, Web, Metrics string }

func (r *rig) serve(args ...string) (ready served, process *os.Process) {
	cmd := command(r.t, onLoopback(append([]string{"serve", "--data-dir", r.t.TempDir(), "--metrics=127.0.0.1:0"}, args...)...)...)
	line, _ := startBare(r, cmd, `"ready"`)
	r.must(json.Unmarshal([]byte(line), &ready))
	return ready, cmd.Process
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

func TestATakeoverOnTheLastTickCountsOnce(t *testing.T) {
	needsSignals(t)
	t.Parallel()
	r, db := emptyRig(t), "--db="+filepath.Join(t.TempDir(), "shared.db")
	host := r.add("host", "gomoku", "--watch", "--priority=1", db)
	ann := r.add("join", host.State().Addr, db)
	bo := r.add("join", host.State().Addr, db)
	r.settle(3)
	r.saw(ann, "MSG_TURN")
	// The coordinator dies having confirmed the end, and before the others can hear that it has.
	host.SetFaults(cluster.Faults{Delay: 60 * time.Millisecond})
	ann.Send(`{"op":"CMSG_RESIGN"}`)
	r.saw(host, `"confirmed"`, "CMSG_RESIGN")
	host.Kill()
	for _, p := range []*peer{ann, bo} {
		r.saw(p, "MSG_GAMEEND")
	}
	ann.Stop(syscall.SIGTERM)
	bo.Stop(syscall.SIGTERM)
	if got := r.stats(db); len(got.Matches) != 1 || len(got.Saved) != 0 || got.Leaderboard[0].Player != bo.State().ID || got.Leaderboard[0].Played != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestPlayersWhoStopOneByOneKeepTheirSeats(t *testing.T) {
	needsSignals(t)
	t.Parallel()
	before := emptyRig(t)
	ann := before.add("host", "relic", "--players=2", "--name=Ann")
	bo := before.add("join", ann.State().Addr, "--name=Bo")
	before.play(5)
	ann.Send(`{"op":"READY"}`)
	before.saw(ann, `"confirmed"`, "READY")
	ann.Stop(syscall.SIGTERM)
	bo.Stop(syscall.SIGTERM)
	for _, p := range []*peer{ann, bo} {
		r := emptyRig(t)
		players := r.status(r.addIn(p.DataDir, "host", "relic", "--resume")).Players
		if len(players) != 2 || players[0].Away != (p == bo) || players[1].Away != (p == ann) {
			t.Errorf("at %v: %+v", p, players)
		}
	}
}

func TestPooledRoomsOutliveTheirServer(t *testing.T) {
	t.Parallel()
	r := emptyRig(t)
	server, process := r.serve("gomoku", "--web=127.0.0.1:0")
	ann := r.add("join", server.Addr, "--name=<i>Ann")
	bo := r.add("join", server.Addr, "--game=gomoku")
	r.await("the server ranks first of three voters", func() bool {
		return !slices.ContainsFunc(r.Running(), func(p *peer) bool {
			roles := p.State().Roles
			return len(roles.Voters) != 3 || roles.Coordinator != server.Peer
		})
	})
	r.saw(ann, "MSG_TURN")
	ann.Send(`{"op":"CMSG_RESIGN"}`)
	r.await("the page has the match", func() bool { return strings.Contains(get(t, server.Web), "&lt;i&gt;Ann") })
	if metrics := get(t, server.Metrics); !strings.Contains(metrics, "understudy_seats_taken 2\n") || get(t, strings.Replace(server.Metrics, "metrics", "healthz", 1)) != "ok\n" {
		t.Errorf("got %s", metrics)
	}
	r.must(process.Kill())
	r.settle(2)
	ann.Send(`{"op":"READY"}`)
	bo.Send(`{"op":"READY"}`)
	r.saw(bo, "MSG_TURN")
	r.move(bo, ann, 1, 2)
}

func TestADatabaseThatIsDownGivesOneWarning(t *testing.T) {
	needsSignals(t)
	t.Parallel()
	onTime(t, func() bool {
		r := emptyRig(t)
		defer r.Close()
		p := r.add("host", "bomber", "--players=2", "--bots=1", "--db=ann:s3cret@unix("+filepath.Join(t.TempDir(), "none")+")/games")
		r.play(75)
		punctual := r.noFrameMissed()
		if status := p.Stop(syscall.SIGTERM); status != 0 || strings.Count(strings.TrimSpace(p.Stderr()), "\n") != 0 || !strings.Contains(p.Stderr(), "database") || strings.Contains(p.Stderr(), "s3cret") {
			t.Errorf("status %d: %s", status, p.Stderr())
		}
		return punctual
	})
}

func TestAStateRoomResumesWithItsNewestBytes(t *testing.T) {
	needsSignals(t)
	t.Parallel()
	before := emptyRig(t)
	ann := before.add("host", "state")
	ann.Send(`{"op":"SET","id":"ball","data":"AQID"}`)
	before.saw(ann, `"objects"`, "AQID")
	ann.Send(`{"op":"SET","id":"ball","data":"BAUG"}`)
	before.status(ann)
	ann.Stop(syscall.SIGTERM)

	r := emptyRig(t)
	ann = r.addIn(ann.DataDir, "host", "--resume")
	r.saw(ann, `"gained":["ball"]`, "BAUG")
	r.saw(r.add("join", ann.State().Addr), `"objects"`, "BAUG")
}
