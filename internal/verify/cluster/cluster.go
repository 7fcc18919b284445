// Package cluster runs real peers as processes on this machine, breaks them on
// request, and judges from their --json events whether the room kept its promises.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/understudy/understudy/internal/verify/cluster/control"
)

// MaxPeers limits a testnet.
const MaxPeers = 64

// Patience is the longest wait for anything that should happen.
const Patience = 45 * time.Second

// Faults spoil what a peer sends, so a round trip has twice the delay.
type Faults = control.Faults

// A Probe is a peer's clock and memory.
type Probe = control.Probe

// Options describe a testnet. New reads only the first group.
type Options struct {
	// Program is the understudy binary. Default: this process's.
	Program string
	// StandIn, unless nil, carries out each peer's command line in place of Program.
	StandIn func(args []string, stderr io.Writer) StandIn
	// Tmux, unless nil, shows each peer's screen.
	Tmux *Tmux
	// Faults apply to every peer once it is in the room.
	Faults Faults
	// FlagTicks is node.Config's.
	FlagTicks int
	// ChatEvery is the time between a peer's numbered CHATs. Default: 200 ms. Negative: none.
	ChatEvery time.Duration
	// OnEvent gets each peer's events in order, on a goroutine for each peer.
	OnEvent func(*Peer, *Event)
	// OnNote gets the timeline. It must not block, or call the Net.
	OnNote func(Note)

	Game  string
	Peers int
	// Players is the number of seats. Default: Peers.
	Players int
	// Regions, unless "", makes the room a world of them.
	Regions string
	// Idle is for a game with no bot: the peers are ready, and only chat.
	Idle bool
	// Hot says that HostArgs leave the room a hot backup, so that one kill must cost no tick.
	Hot bool
	// HostArgs are more flags for the host, such as "--failover=standby".
	HostArgs []string
	// Args, unless nil, gives more flags for a peer, by its number.
	Args func(number int) []string
}

// A Note is a line of the timeline.
type Note struct {
	// At counts from Begin, or before that from New.
	At   time.Duration
	Text string
}

func (n Note) String() string { return fmt.Sprintf("%7.2fs  %s", n.At.Seconds(), n.Text) }

// A Net is a set of peers. It is safe for concurrent use.
type Net struct {
	opts Options
	dir  string

	mu      sync.Mutex
	began   time.Time
	peers   []*Peer
	judge   *judge
	changed chan struct{} // closed by the next event; nil if nobody waits
	quiet   bool          // no more CHATs
	closed  bool
}

// New returns a net with no peers yet. Close it.
func New(opts Options) (*Net, error) {
	var err error
	if opts.Program == "" {
		if opts.Program, err = os.Executable(); err != nil {
			return nil, err
		}
	}
	opts.ChatEvery = cmp.Or(opts.ChatEvery, 200*time.Millisecond)
	n := &Net{opts: opts, began: time.Now()}
	n.judge = newJudge(n.note)
	if n.judge.hot = opts.Hot; opts.Regions != "" {
		n.judge.world = newWorld()
	}
	if n.dir, err = os.MkdirTemp("", "understudy-testnet-"); err != nil {
		return nil, err
	}
	go n.watchMachine()
	return n, nil
}

// Start returns once a room of bots is whole. Peer 1 hosts it.
func Start(ctx context.Context, opts Options) (*Net, error) {
	if opts.Peers < 1 || opts.Peers > MaxPeers {
		return nil, fmt.Errorf("a testnet cannot have %d peers; use from 1 to %d", opts.Peers, MaxPeers)
	}
	n, err := New(opts)
	if err != nil {
		return nil, err
	}
	if err := n.populate(ctx); err != nil {
		n.Close()
		return nil, err
	}
	n.Begin()
	return n, nil
}

func (n *Net) populate(ctx context.Context) error {
	o := n.opts
	players := cmp.Or(o.Players, o.Peers)
	launch := func(number int, args ...string) (*Peer, error) {
		if args = append(args, "--bot="+strconv.FormatBool(!o.Idle)); o.Args != nil {
			args = append(args, o.Args(number)...)
		}
		return n.Launch(Spec{Args: args})
	}
	size := "--players=" + strconv.Itoa(players)
	if o.Regions != "" {
		size = "--regions=" + o.Regions
	}
	host, err := launch(1, append([]string{"host", o.Game, size}, o.HostArgs...)...)
	if err == nil {
		err = host.AwaitReady(ctx)
	}
	if err != nil {
		return err
	}
	joining, unfailed := errgroup.WithContext(ctx)
	joining.SetLimit(2) // Handshakes are the costliest thing that a peer does.
	for number := 2; number <= o.Peers && err == nil && unfailed.Err() == nil; number++ {
		var p *Peer
		if p, err = launch(number, "join", host.State().Addr); err == nil {
			joining.Go(func() error { return p.AwaitReady(ctx) })
		}
	}
	if err := cmp.Or(err, joining.Wait()); err != nil {
		return err
	}
	for _, p := range n.Peers() {
		if o.Idle {
			p.Send(`{"op":"READY"}`)
		}
	}
	if o.Regions != "" {
		return n.awaitStewards(ctx)
	}
	return n.AwaitRoles(ctx, func(r Roles) bool {
		return len(r.Members) == o.Peers && len(r.Voters) >= min(max(players, 3), o.Peers)
	})
}

// Begin restarts the timeline's clock and the verdict's figures, but forgives nothing.
func (n *Net) Begin() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.began = time.Now()
	n.judge.begin()
}

// Elapsed is the time since Begin.
func (n *Net) Elapsed() time.Duration {
	n.mu.Lock()
	defer n.mu.Unlock()
	return time.Since(n.began)
}

// note is called with the lock held.
func (n *Net) note(format string, args ...any) {
	if n.opts.OnNote != nil && !n.closed {
		n.opts.OnNote(Note{time.Since(n.began), fmt.Sprintf(format, args...)})
	}
}

// change runs an update under the lock, and wakes those who wait.
func (n *Net) change(update func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if update(); n.changed != nil {
		close(n.changed)
		n.changed = nil
	}
}

// Await blocks until done is true, asking again after each event, for at most Patience.
func (n *Net) Await(ctx context.Context, done func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	for {
		n.mu.Lock()
		if n.changed == nil {
			n.changed = make(chan struct{})
		}
		changed := n.changed
		n.mu.Unlock()
		if done() {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// AwaitRoles blocks until the running peers agree on roles, under a running
// coordinator, that are as wanted.
func (n *Net) AwaitRoles(ctx context.Context, wanted func(Roles) bool) error {
	err := n.Await(ctx, func() bool {
		n.mu.Lock()
		roles, agreed := n.judge.agreedRoles()
		n.mu.Unlock()
		return agreed && wanted(roles)
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the peers did not settle on their roles: %w", err)
	}
	return err
}

// Peers lists every process so far, in the order of their starts, those that have ended too.
func (n *Net) Peers() []*Peer {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.peers)
}

// Running lists the peers that have not ended.
func (n *Net) Running() []*Peer {
	return slices.DeleteFunc(n.Peers(), func(p *Peer) bool { return p.State().Ended })
}

// Find returns the running peer that is "coordinator" or "backup", or that has a number or an id.
func (n *Net) Find(who string) (*Peer, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	id := who
	switch roles := n.judge.newestRoles(); strings.ToLower(who) {
	case "coordinator":
		id = roles.Coordinator
	case "backup":
		id = roles.Backup
	}
	for _, p := range n.peers {
		if !p.record.Ended && id != "" && (p.record.ID == id || strconv.Itoa(p.Number) == who) {
			return p, nil
		}
	}
	return nil, fmt.Errorf("no running peer is %s", who)
}

// Close kills the peers and removes their data.
func (n *Net) Close() {
	n.change(func() { n.closed = true })
	for _, p := range n.Peers() {
		p.Kill()
	}
	_ = os.RemoveAll(n.dir)
}
