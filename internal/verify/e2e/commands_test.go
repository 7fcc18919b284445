package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/understudy/understudy/internal/net/netlab"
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

func needsSignals(t testing.TB) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot pause or interrupt another process")
	}
}

// outcome is how a command that ran to its end did.
type outcome struct {
	status         int
	stdout, stderr string
}

func command(t testing.TB, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 2*cluster.Patience)
	t.Cleanup(cancel)
	return exec.CommandContext(ctx, binary(), args...)
}

// failed demands an exit status, and one line on stderr that names the cause.
func (o outcome) failed(t testing.TB, status int, cause string) {
	t.Helper()
	if o.status != status || strings.Count(o.stderr, "\n") != 1 || !strings.Contains(o.stderr, cause) {
		t.Errorf("want status %d and one line with %q, got %+v", status, cause, o)
	}
}

// onLoopback makes a command line for a peer that is not part of a rig.
func onLoopback(args ...string) []string {
	return append([]string{args[0], "--json", "--listen", "127.0.0.1:0"}, args[1:]...)
}

// startRelay returns the address of a new relay.
func startRelay(h *netlab.Host) (string, *netlab.Process) {
	relay := h.Start(binary(), "serve", "--relay")
	relay.Await("Relaying at")
	return h.IP + ":4747", relay
}

func finish(t testing.TB, cmd *exec.Cmd) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(2*cluster.Patience, func() { _ = cmd.Process.Kill() }).Stop()
	_ = cmd.Wait()
	return outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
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
