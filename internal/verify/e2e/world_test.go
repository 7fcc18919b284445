package e2e

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/understudy/understudy/games/builtin"
	"github.com/understudy/understudy/internal/net/identity"
	"github.com/understudy/understudy/internal/net/transport"
	"github.com/understudy/understudy/internal/ui/cli"
	"github.com/understudy/understudy/internal/verify/cluster"
	"github.com/understudy/understudy/internal/verify/memnet"
)

// oneWay is the delay of every link in a world.
const oneWay = 10 * time.Millisecond

// A world runs whole nodes on a virtual clock and an in-memory network.
type world struct {
	memnet.Network
	t       *testing.T
	rigs    []*rig
	nodes   []*standIn
	running sync.WaitGroup
}

// virtually runs a test in a world of its own, beside the other tests.
func virtually(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		w := &world{t: t}
		w.Delay = oneWay
		t.Cleanup(func() { time.Sleep(time.Minute) }) // The clock stops with the test, and some timers have yet to fire.
		defer w.end()
		test(t, w)
	})
}

// end waits for the nodes, since one that has been killed still winds down in its folder.
func (w *world) end() {
	for _, r := range w.rigs {
		r.KillTogether(r.Running()...)
	}
	for _, n := range w.nodes {
		n.kill()
	}
	w.running.Wait()
}

func (w *world) own(r *rig) *rig {
	r.world, w.rigs = w, append(w.rigs, r)
	return r
}

func (w *world) emptyRig() *rig {
	return w.own(newRig(w.t, options{StandIn: w.standIn}, cluster.New))
}

func (w *world) botRig(opts options) *rig {
	w.t.Helper()
	opts.StandIn = w.standIn
	return w.own(botRig(w.t, opts))
}

func (w *world) standIn(args []string, stderr io.Writer) cluster.StandIn {
	return w.start(args, stderr)
}

// start carries out a command line on a goroutine.
func (w *world) start(args []string, stderr io.Writer) *standIn {
	ctx, stop := context.WithCancel(context.Background())
	n := &standIn{network: &w.Network, stop: stop, stdin: newPipe(), stdout: newPipe()}
	program := cli.Embedded{
		Games: append(builtin.Games(), driftType(args)),
		Stdin: n.stdin, Stdout: n.stdout, Stderr: stderr, Transport: n.listen,
	}
	w.nodes = append(w.nodes, n)
	w.running.Go(func() { n.exit(program.Run(ctx, args)) })
	return n
}

// finish runs a command to its end.
func (w *world) finish(args ...string) outcome {
	if !slices.Contains(args, "--data-dir") {
		args = append(args, "--data-dir", w.t.TempDir())
	}
	var stderr strings.Builder
	n := w.start(args, &stderr)
	defer time.AfterFunc(2*cluster.Patience, n.kill).Stop()
	stdout, _ := io.ReadAll(n)
	return outcome{n.Wait(), string(stdout), stderr.String()}
}

// port opens a bare transport, with a key of its own.
func (w *world) port(receive func(from string, packet []byte)) *memnet.Port {
	id, err := identity.Open("")
	if err != nil {
		w.t.Fatal(err)
	}
	p := w.Open(transport.Config{Identity: id, OnDatagram: receive})
	w.t.Cleanup(func() { _ = p.Close() })
	return p
}

// until moves the clock until done holds, and reports whether it came to.
func (w *world) until(done func() bool) bool {
	for began := time.Now(); time.Since(began) < cluster.Patience; time.Sleep(oneWay) {
		if synctest.Wait(); done() {
			return true
		}
	}
	return false
}

// folderNow copies a data folder as a kill at this moment would leave it. A
// killed node cannot be kept from tidying up its own.
func (w *world) folderNow(dir string) string {
	synctest.Wait()
	copied := filepath.Join(w.t.TempDir(), "data")
	if err := os.CopyFS(copied, os.DirFS(dir)); err != nil {
		w.t.Fatal(err)
	}
	return copied
}

// A tape has every packet that was sent in a world, as its receiver would read it.
type tape struct {
	mu      sync.Mutex
	packets []taped
}

type taped struct {
	from, to string // peer ids
	data     []byte
}

func (w *world) record() *tape {
	t := &tape{}
	w.Tap(func(from, to string, data []byte) {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.packets = append(t.packets, taped{transport.KeyText(from), transport.KeyText(to), data})
	})
	return t
}

func (t *tape) where(wanted func(taped) bool) []taped {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(t.packets), func(p taped) bool { return !wanted(p) })
}

func (t *tape) holding(text string) []taped {
	return t.where(func(p taped) bool { return bytes.Contains(p.data, []byte(text)) })
}
