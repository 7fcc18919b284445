package e2e

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/understudy/understudy/internal/verify/cluster"
)

func TestATakeoverOnTheLastTickCountsOnce(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r, db := w.emptyRig(), "--db="+filepath.Join(t.TempDir(), "shared.db")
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
	})
}

func TestPlayersWhoStopOneByOneKeepTheirSeats(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		before := w.emptyRig()
		ann := before.add("host", "relic", "--players=2", "--name=Ann")
		bo := before.add("join", ann.State().Addr, "--name=Bo")
		before.play(5)
		ann.Send(`{"op":"READY"}`)
		before.saw(ann, `"confirmed"`, "READY")
		ann.Stop(syscall.SIGTERM)
		bo.Stop(syscall.SIGTERM)
		for _, p := range []*peer{ann, bo} {
			r := w.emptyRig()
			players := r.status(r.addIn(p.DataDir, "host", "relic", "--resume")).Players
			if len(players) != 2 || players[0].Away != (p == bo) || players[1].Away != (p == ann) {
				t.Errorf("at %v: %+v", p, players)
			}
		}
	})
}

func TestADatabaseThatIsDownGivesOneWarning(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.emptyRig()
		p := r.add("host", "bomber", "--players=2", "--bots=1", "--db=ann:s3cret@unix("+filepath.Join(t.TempDir(), "none")+")/games")
		r.play(75)
		r.noTickMissed()
		if status := p.Stop(syscall.SIGTERM); status != 0 || strings.Count(strings.TrimSpace(p.Stderr()), "\n") != 0 || !strings.Contains(p.Stderr(), "database") || strings.Contains(p.Stderr(), "s3cret") {
			t.Errorf("status %d: %s", status, p.Stderr())
		}
	})
}

func TestAStateRoomResumesWithItsNewestBytes(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		before := w.emptyRig()
		ann := before.add("host", "state")
		ann.Send(`{"op":"SET","id":"ball","data":"AQID"}`)
		before.saw(ann, `"objects"`, "AQID")
		ann.Send(`{"op":"SET","id":"ball","data":"BAUG"}`)
		before.status(ann)
		ann.Stop(syscall.SIGTERM)

		r := w.emptyRig()
		ann = r.addIn(ann.DataDir, "host", "--resume")
		r.saw(ann, `"gained":["ball"]`, "BAUG")
		r.saw(r.add("join", ann.State().Addr), `"objects"`, "BAUG")
	})
}
