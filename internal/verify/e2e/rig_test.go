package e2e

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/understudy/understudy/internal/net/netlab"
	"github.com/understudy/understudy/internal/ui/jsonio"
	"github.com/understudy/understudy/internal/verify/cluster"
)

type (
	peer    = cluster.Peer
	event   = cluster.Event
	options = cluster.Options
	roles   = cluster.Roles
)

// A rig is a testnet that fails the test on any error, and keeps each peer's events.
type rig struct {
	*cluster.Net
	t testing.TB

	mu       sync.Mutex
	events   map[*peer][]*event
	timeline []string
}

func newRig(t testing.TB, opts options, open func(options) (*cluster.Net, error)) *rig {
	t.Helper()
	r := &rig{t: t, events: map[*peer][]*event{}}
	opts.Program = cmp.Or(opts.Program, *binary)
	if opts.OnEvent == nil {
		opts.OnEvent = r.keep
	}
	if opts.OnNote == nil {
		opts.OnNote = r.note
	}
	t.Cleanup(func() {
		if r.Net != nil {
			r.Close()
		}
		if t.Failed() {
			t.Log("timeline:\n" + strings.Join(r.timeline[max(0, len(r.timeline)-60):], "\n"))
		}
	})
	var err error
	r.Net, err = open(opts)
	r.must(err)
	return r
}

func (r *rig) keep(p *peer, e *event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if e.Op != "SMSG_UPDATE" {
		r.events[p] = append(r.events[p], e)
	}
}

func (r *rig) note(note cluster.Note) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.timeline = append(r.timeline, note.String())
}

// emptyRig has no peers yet.
func emptyRig(t testing.TB) *rig { return newRig(t, options{}, cluster.New) }

// botRig is a whole room of bots, of endless bomber unless opts say otherwise.
func botRig(t testing.TB, opts options) *rig {
	t.Helper()
	if opts.Game == "" {
		opts.Game, opts.HostArgs = "bomber", append(opts.HostArgs, "--set=rounds=0")
	}
	return newRig(t, opts, func(opts options) (*cluster.Net, error) { return cluster.Start(t.Context(), opts) })
}

func needsSignals(t testing.TB) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot pause or interrupt another process")
	}
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) launch(spec cluster.Spec) *peer {
	r.t.Helper()
	p, err := r.Launch(spec)
	r.must(err)
	return p
}

func (r *rig) ready(p *peer) *peer {
	r.t.Helper()
	r.must(p.AwaitReady(r.t.Context()))
	return p
}

func (r *rig) add(args ...string) *peer {
	r.t.Helper()
	return r.ready(r.launch(cluster.Spec{Args: args}))
}

func (r *rig) addOn(h *netlab.Host, args ...string) *peer {
	r.t.Helper()
	return r.ready(r.launch(cluster.Spec{Args: args, Command: h.Command}))
}

func (r *rig) find(who string) (p *peer) {
	r.t.Helper()
	r.await("a peer is "+who, func() bool {
		p, _ = r.Find(who)
		return p != nil
	})
	return p
}

// participant returns a running peer that is neither coordinator nor backup.
func (r *rig) participant() *peer {
	r.t.Helper()
	coordinator := r.find("coordinator")
	for _, p := range slices.Backward(r.Running()) {
		if p != coordinator && p.State().ID != coordinator.State().Roles.Backup {
			return p
		}
	}
	r.t.Fatal("there is no participant")
	return nil
}

func (r *rig) await(what string, done func() bool) {
	r.t.Helper()
	if err := r.Await(r.t.Context(), done); err != nil {
		r.t.Fatalf("waiting until %s: %v", what, err)
	}
}

// settle waits until all agree on an unforked room of that many members, who all vote.
func (r *rig) settle(members int) (agreed roles) {
	r.t.Helper()
	r.must(r.AwaitRoles(r.t.Context(), func(now roles) bool {
		agreed = now
		return len(now.Members) == members && len(now.Voters) == members && !now.Fork
	}))
	return agreed
}

// play waits until these peers, or with none all, have confirmed that many more ticks.
func (r *rig) play(ticks uint32, peers ...*peer) {
	r.t.Helper()
	if len(peers) == 0 {
		peers = r.Running()
	}
	until := make([]uint32, len(peers))
	for i, p := range peers {
		until[i] = p.State().Tick + ticks
	}
	for i, p := range peers {
		r.await(fmt.Sprintf("%v confirms tick %d", p, until[i]), func() bool { return p.State().Tick >= until[i] })
	}
}

func (r *rig) all(p *peer) []*event {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.events[p]
}

func (e lineWith) matches(event *event) bool {
	return !slices.ContainsFunc(e, func(text string) bool { return !bytes.Contains(event.Line, []byte(text)) })
}

// lineWith matches a line that has each of its texts.
type lineWith []string

func (r *rig) count(p *peer, texts ...string) (n int) {
	for _, e := range r.all(p) {
		if lineWith(texts).matches(e) {
			n++
		}
	}
	return n
}

// awaitLine returns the peer's first event since a time that has each of the texts.
func (r *rig) awaitLine(p *peer, since time.Time, texts ...string) (found *event) {
	r.t.Helper()
	next := 0
	r.await(fmt.Sprintf("%v says %q", p, texts), func() bool {
		for events := r.all(p); next < len(events) && found == nil; next++ {
			if e := events[next]; !e.At.Before(since) && lineWith(texts).matches(e) {
				found = e
			}
		}
		return found != nil
	})
	return found
}

func (r *rig) saw(p *peer, texts ...string) *event {
	r.t.Helper()
	return r.awaitLine(p, time.Time{}, texts...)
}

func (r *rig) status(p *peer) jsonio.Status {
	r.t.Helper()
	status, err := p.Status(r.t.Context())
	r.must(err)
	return status
}

func (r *rig) seatOf(p *peer) int {
	r.t.Helper()
	status := r.status(p)
	for _, player := range status.Players {
		if player.ID == status.You {
			return player.Seat
		}
	}
	return -1
}

// passWithDrops demands a good verdict, in which inputs may have been dropped with notice.
func (r *rig) passWithDrops() cluster.Verdict {
	r.t.Helper()
	v := r.Verdict(r.t.Context())
	if !v.OK || v.InputsSent == 0 {
		r.t.Fatalf("the verdict:\n%v", v)
	}
	return v
}

// pass demands equal hashes, agreed roles, and every survivor's CHAT confirmed once and in order.
func (r *rig) pass() cluster.Verdict {
	r.t.Helper()
	v := r.passWithDrops()
	if v.InputsDropped > 0 {
		r.t.Fatalf("inputs were dropped:\n%v", v)
	}
	return v
}

// noFrameMissed excuses only the ticks that were late while the machine itself stalled.
func (r *rig) noFrameMissed() bool {
	r.t.Helper()
	all, inStalls := r.Missed()
	if all > inStalls {
		r.t.Logf("%d ticks came over a tick late, and only %d of them in a stall of the machine", all, inStalls)
	}
	return all == inStalls
}

// onTime plays a scenario again while it reports a late tick. A busy machine can
// hold up one process unseen, now and then; a fault of ours is late every time.
func onTime(t *testing.T, scenario func() (punctual bool)) {
	t.Helper()
	const tries = 6
	for range tries {
		if scenario() || t.Failed() {
			return
		}
	}
	t.Errorf("ticks were missed in each of %d tries", tries)
}

// keptTicking is for tests that load the machine themselves, and so make a few
// ticks late. It demands that less than a second's worth were.
func (r *rig) keptTicking() {
	r.t.Helper()
	if all, inStalls := r.Missed(); all-inStalls >= 25 {
		r.t.Errorf("%d ticks came over a tick late, and only %d of them in a stall of the machine", all, inStalls)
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
	return exec.CommandContext(ctx, *binary, args...)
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
	relay := h.Start(*binary, "serve", "--relay")
	relay.Await("Relaying at")
	return h.IP + ":4747", relay
}

// awaitPaths waits until each peer reaches each other one by that kind of path.
func (r *rig) awaitPaths(path string, peers ...*peer) {
	r.t.Helper()
	for _, p := range peers {
		r.await(fmt.Sprintf("%v has %s paths", p, path), func() bool {
			right := 0
			for _, other := range r.status(p).Peers {
				if other.Path == path {
					right++
				}
			}
			if right == len(peers)-1 {
				return true
			}
			r.play(2, p) // Its answer is an event too, and would wake this at once.
			return false
		})
	}
}
