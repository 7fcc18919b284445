//go:build lab

package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/libp2p/go-libp2p/core/crypto"
	p2ppeer "github.com/libp2p/go-libp2p/core/peer"
	p2pquic "github.com/libp2p/go-libp2p/p2p/transport/quic"
	"github.com/libp2p/go-libp2p/p2p/transport/quicreuse"
	"github.com/multiformats/go-multiaddr"
	"github.com/multiformats/go-multistream"
	"github.com/quic-go/quic-go"

	"github.com/understudy/understudy/internal/net/transport"
)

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

// dialStreams opens message streams to a peer without our transport, which would end each message.
func dialStreams(r *rig, target *peer, count int) (streams []io.Writer) {
	key, _, err := crypto.GenerateEd25519Key(nil)
	r.must(err)
	manager, err := quicreuse.NewConnManager(quic.StatelessResetKey{}, quic.TokenGeneratorKey{})
	r.must(err)
	r.t.Cleanup(func() { _ = manager.Close() })
	dialer, err := p2pquic.NewTransport(key, manager, nil, nil, nil)
	r.must(err)
	id, err := p2ppeer.Decode(target.State().ID)
	r.must(err)
	at := netip.MustParseAddrPort(target.State().Addr)
	conn, err := dialer.Dial(r.t.Context(), multiaddr.StringCast(fmt.Sprintf("/ip4/%s/udp/%d/quic-v1", at.Addr(), at.Port())), id)
	r.must(err)
	r.t.Cleanup(func() { _ = conn.Close() })
	for range count {
		stream, err := conn.OpenStream(r.t.Context())
		r.must(err)
		r.must(multistream.SelectProtoOrFail("/understudy/messages/1", stream))
		streams = append(streams, stream)
	}
	return streams
}

func TestEndlessStreamLeavesTheRoomTicking(t *testing.T) {
	t.Parallel()
	r := botRig(t, options{Peers: 3})
	coordinator := r.find("coordinator")
	streams := dialStreams(r, coordinator, 2)
	// After a session and a sequence number, one promises 256 B and stalls, and one the most that a message may have.
	_, err := streams[0].Write(append(make([]byte, 16), 0, 0, 1, 0, 'x'))
	r.must(err)
	_, err = streams[1].Write(append(make([]byte, 16), transport.MaxMessageSize>>24, 0, 0, 0))
	r.must(err)
	megabyte := make([]byte, 1<<20)
	for range 48 {
		_, err := streams[1].Write(megabyte)
		r.must(err)
		r.play(1, coordinator)
	}
	if probe, err := coordinator.Probe(t.Context()); err != nil || probe.HeapBytes > 24<<20 {
		t.Errorf("it kept the stream: %+v, %v", probe, err)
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

func TestSocketsRefusalsAreOneLine(t *testing.T) {
	t.Parallel()
	r := botRig(t, options{Game: "relic", Peers: 1})
	for _, c := range socketRefusals(r) {
		c.check(r)
	}
}

func TestAnEndlessLineIsNotKept(t *testing.T) {
	t.Parallel()
	r := botRig(t, options{Game: "relic", Peers: 1})
	p := r.Peers()[0]
	p.Send(strings.Repeat("x", 100<<20))
	r.saw(p, `"code":"too_large"`)
	if probe, err := p.Probe(t.Context()); err != nil || probe.HeapBytes > 32<<20 {
		t.Errorf("it kept the line: %+v, %v", probe, err)
	}
}
