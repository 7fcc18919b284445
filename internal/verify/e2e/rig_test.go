package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/understudy/understudy/internal/net/netlab"
	"github.com/understudy/understudy/internal/record/store"
	"github.com/understudy/understudy/internal/session"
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
	// world is nil if the peers are real processes.
	world *world

	mu       sync.Mutex
	events   map[*peer][]*event
	timeline []string
}

func newRig(t testing.TB, opts options, open func(options) (*cluster.Net, error)) *rig {
	t.Helper()
	r := &rig{t: t, events: map[*peer][]*event{}}
	if opts.Program == "" && opts.StandIn == nil {
		opts.Program = binary()
	}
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
	if r.world != nil && !r.world.until(done) || r.world == nil && r.Await(r.t.Context(), done) != nil {
		r.t.Fatalf("gave up waiting until %s", what)
	}
}

// crash kills a peer, and returns its data folder as that leaves it.
func (r *rig) crash(p *peer) (dataDir string) {
	if dataDir = p.DataDir; r.world != nil {
		dataDir = r.world.folderNow(dataDir)
	}
	p.Kill()
	return dataDir
}

// finish runs a command to its end, where the rig's peers are.
func (r *rig) finish(args ...string) outcome {
	if r.world != nil {
		return r.world.finish(args...)
	}
	return finish(r.t, command(r.t, args...))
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

func (r *rig) status(p *peer) session.Status {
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

// noTickMissed demands that no tick reached a survivor over a tick late.
func (r *rig) noTickMissed() {
	r.t.Helper()
	if r.world == nil {
		r.t.Fatal("lateness is asserted only on a virtual clock")
	}
	if missed, _ := r.Missed(); missed > 0 {
		r.t.Errorf("%d ticks came over a tick late", missed)
	}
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

// undisturbed demands that the room kept its tick, its coordinator and its inputs.
func (r *rig) undisturbed() {
	r.t.Helper()
	if v := r.pass(); v.Failovers > 0 {
		r.t.Errorf("%d takeovers", v.Failovers)
	}
	r.noTickMissed()
}

// chats returns the lines with a prefix that a peer has confirmed.
func (r *rig) chats(p *peer, prefix string) (lines []string) {
	for _, e := range r.all(p) {
		for _, in := range e.Inputs {
			if text, _ := in.Text.(string); strings.HasPrefix(text, prefix) {
				lines = append(lines, text)
			}
		}
	}
	return lines
}

func hostBomber(args ...string) []string {
	return append([]string{"host", "bomber", "--set=rounds=0", "--bot"}, args...)
}

func (r *rig) stats(args ...string) (report store.Report) {
	r.t.Helper()
	got := r.finish(append([]string{"stats", "--json"}, args...)...)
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
