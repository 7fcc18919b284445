package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/internal/record/store"
	"github.com/understudy/understudy/internal/verify/cluster"
)

// serveAt starts a server, and returns its address.
func (w *world) serveAt(dataDir, listen string) (*standIn, string) {
	server := w.start([]string{"serve", "gomoku", "--json", "--listen", listen, "--data-dir", dataDir, "--password", "sesame"}, io.Discard)
	var ready struct{ Addr string }
	if err := json.NewDecoder(server).Decode(&ready); err != nil {
		w.t.Fatal(err)
	}
	return server, ready.Addr
}

func TestARestartedServerBringsAPlayerBackToItsSeat(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r, dir := w.emptyRig(), t.TempDir()
		server, addr := w.serveAt(dir, "127.0.0.1:0")
		join := []string{"join", addr + "/gomoku", "--password", "sesame"}
		stayer, crasher := r.add(join...), r.add(join...)
		r.saw(stayer, "MSG_TURN")
		stayer.Send(`{"op":"END"}`)
		r.saw(stayer, "no player can end a match")
		r.await("all three vote, and the bookmark has both players", func() bool {
			files, _ := filepath.Glob(filepath.Join(dir, "rooms", "*", "*.json"))
			data, _ := os.ReadFile(strings.Join(files, ""))
			return strings.Count(string(data), `"key"`) == 2 && len(stayer.State().Roles.Voters) == 3
		})
		dir, crashersDir := w.folderNow(dir), r.crash(crasher)
		server.kill()

		w.serveAt(dir, addr)
		back := r.addIn(crashersDir, join...)
		r.await("the server coordinates again", func() bool {
			peers := r.status(back).Peers
			return len(peers) == 3 && peers[0].Name == "server" && peers[0].Role == "coordinator"
		})
		if now := r.status(back); now.Room != "gomoku-1" || now.Match != 1 || !now.Playing || now.Me().Seat != 1 {
			t.Errorf("the player came back to %+v", now)
		}
		if room := r.status(r.add(join...)).Room; room != "gomoku-2" {
			t.Errorf("a newcomer is in %s", room)
		}
	})
}

// results waits until a peer has stored that many, and says which are rated, the oldest first.
func (r *rig) results(p *peer, count int) (rated string) {
	r.t.Helper()
	var report store.Report
	r.await(fmt.Sprintf("%v has %d results", p, count), func() bool {
		report, _ = store.ReadReport(r.t.Context(), store.File(filepath.Join(p.DataDir, "results.db")), "", 0)
		return len(report.Matches) == count
	})
	for _, m := range report.Matches {
		rated = fmt.Sprint(m.Rated, " ", rated)
	}
	return strings.TrimSpace(rated)
}

func TestTwoWhoResumeOneSaveGetNoRatedWin(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.emptyRig()
		host := r.add("host", "gomoku")
		players := []*peer{host, r.add("join", host.State().Addr)}
		for _, p := range players {
			r.await("it is saved", func() bool {
				report, _ := store.ReadReport(t.Context(), store.File(filepath.Join(p.DataDir, "results.db")), "", 0)
				return len(report.Saved) == 1
			})
		}
		for _, dir := range []string{r.crash(players[0]), r.crash(players[1])} {
			alone := r.addIn(dir, "host", "--resume", "--hold", "1s")
			r.saw(alone, "MSG_GAMEEND", "opponent left")
			if rated := r.results(alone, 1); rated != "false" {
				t.Errorf("%v's win is rated", alone)
			}
		}
	})
}

func TestAMatchAfterAReunionIsRated(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.emptyRig()
		host := r.add("host", "gomoku", "--grace", "1s", "--keep-seats")
		players := []*peer{host, r.add("join", host.State().Addr), r.add("join", host.State().Addr)}
		r.settle(3)
		for _, p := range players {
			p.SetFaults(cluster.Faults{Loss: 1})
		}
		for _, p := range players {
			r.saw(p, `"fork":true`)
		}
		for _, p := range players {
			p.SetFaults(cluster.Faults{})
		}
		r.must(r.AwaitRoles(t.Context(), func(now roles) bool { return len(now.Members) == 3 && len(now.Voters) == 3 }))
		host.Send(`{"op":"CMSG_RESIGN"}`)
		r.results(host, 1)
		host.Send(`{"op":"READY"}`)
		players[1].Send(`{"op":"READY"}`)
		r.await("the next match", func() bool { return r.status(host).Match == 2 })
		host.Send(`{"op":"CMSG_RESIGN"}`)
		if rated := r.results(host, 2); rated != "false true" {
			t.Errorf("rated: %s", rated)
		}
	})
}

func TestNoTerminalGivesPlainLines(t *testing.T) {
	virtually(t, func(t *testing.T, w *world) {
		r := w.botRig(options{Peers: 1, Players: 2, HostArgs: []string{"--bots=1"}})
		joiner := w.start([]string{"join", r.Peers()[0].State().Addr, "--listen=127.0.0.1:0", "--data-dir", t.TempDir()}, io.Discard)
		time.AfterFunc(2*time.Second, joiner.stop)
		if said, _ := io.ReadAll(joiner); !strings.Contains(string(said), "<peer 1> peer 1 #") {
			t.Errorf("it said %q", said)
		}
	})
}
