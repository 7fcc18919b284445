package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/understudy/understudy/internal/record/store"
	"github.com/understudy/understudy/internal/verify/cluster"
)

// copyOf is a peer's keys, as on a second machine.
func (r *rig) copyOf(p *peer) string {
	dir := r.t.TempDir()
	r.must(os.CopyFS(filepath.Join(dir, "keys"), os.DirFS(filepath.Join(p.DataDir, "keys"))))
	return dir
}

func (r *rig) tookANewKey(twin, original *peer, members int) {
	r.t.Helper()
	r.saw(twin, `"code":"new_key"`)
	if r.settle(members); twin.State().ID == original.State().ID {
		r.t.Error("both have one key")
	}
}

func TestACopiedDataFolderTakesANewKey(t *testing.T) {
	t.Parallel()
	r := emptyRig(t)
	host := r.add(hostBomber()...)
	other := r.add("join", host.State().Addr, "--bot")
	members := 2
	for _, original := range []*peer{host, other} {
		for _, target := range []string{host.State().Addr, host.State().Invite} {
			members++
			r.tookANewKey(r.ready(r.launch(cluster.Spec{Args: []string{"join", target, "--bot"}, DataDir: r.copyOf(original)})), original, members)
		}
	}
	r.pass()
}

func TestACopiedDataFolderTakesANewKeyOnTheLAN(t *testing.T) {
	lab, r := newLab(t)
	lan := lab.LAN()
	host := r.addOn(lan.Host(), hostBomber()...)
	r.tookANewKey(r.ready(r.launch(cluster.Spec{Args: []string{"join"}, DataDir: r.copyOf(host), Command: lan.Host().Command})), host, 2)
}

// serveAt starts a server, and returns its address.
func (r *rig) serveAt(dataDir, listen string) (*exec.Cmd, string) {
	cmd := command(r.t, "serve", "gomoku", "--json", "--listen", listen, "--data-dir", dataDir, "--password", "sesame")
	out, err := cmd.StdoutPipe()
	r.must(err)
	r.must(cmd.Start())
	r.t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	var ready struct{ Addr string }
	r.must(json.NewDecoder(bufio.NewReader(out)).Decode(&ready))
	return cmd, ready.Addr
}

func TestARestartedServerBringsAPlayerBackToItsSeat(t *testing.T) {
	t.Parallel()
	r, dir := emptyRig(t), t.TempDir()
	server, addr := r.serveAt(dir, "127.0.0.1:0")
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
	_, _ = server.Process.Kill(), server.Wait()
	crasher.Kill()

	r.serveAt(dir, addr)
	back := r.ready(r.launch(cluster.Spec{Args: join, DataDir: crasher.DataDir}))
	r.await("the server coordinates again", func() bool {
		peers := r.status(back).Peers
		r.play(2, back)
		return len(peers) == 3 && peers[0].Name == "server" && peers[0].Role == "coordinator"
	})
	if now := r.status(back); now.Room != "gomoku-1" || now.Match != 1 || !now.Playing || now.Me().Seat != 1 {
		t.Errorf("the player came back to %+v", now)
	}
	if room := r.status(r.add(join...)).Room; room != "gomoku-2" {
		t.Errorf("a newcomer is in %s", room)
	}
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
	t.Parallel()
	r := emptyRig(t)
	host := r.add("host", "gomoku")
	players := []*peer{host, r.add("join", host.State().Addr)}
	for _, p := range players {
		r.await("it is saved", func() bool {
			report, _ := store.ReadReport(t.Context(), store.File(filepath.Join(p.DataDir, "results.db")), "", 0)
			return len(report.Saved) == 1
		})
	}
	r.KillTogether(players...)
	for _, p := range players {
		alone := r.ready(r.launch(cluster.Spec{Args: []string{"host", "--resume", "--hold", "1s"}, DataDir: p.DataDir}))
		r.saw(alone, "MSG_GAMEEND", "opponent left")
		if rated := r.results(alone, 1); rated != "false" {
			t.Errorf("%v's win is rated", alone)
		}
	}
}

func TestAMatchAfterAReunionIsRated(t *testing.T) {
	t.Parallel()
	r := emptyRig(t)
	host := r.add("host", "gomoku", "--grace", "1s")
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
}
