package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/session"
	"github.com/understudy/understudy/internal/ui/web"
	"github.com/understudy/understudy/node"
)

// peerWeb lets the dashboard see a peer's game and status.
var peerWeb = []string{"--web", "127.0.0.1:0"}

// A Dashboard is the topology page of a testnet, with buttons that break it.
// It shows the game and the links as one sound peer, the witness, sees them, and each peer in the role that it gives itself.
type Dashboard struct {
	acting sync.Mutex

	mu       sync.Mutex
	net      *Net
	urls     map[*Peer]string
	ids      map[*Peer]string
	stances  map[string]*stance // by id
	cut      []*Peer
	witness  *Peer
	unfollow context.CancelFunc
	status   node.Status
	atlas    *node.Atlas
	frame    web.Frame
	pages    map[*dashboardPage]bool
}

// NewDashboard adds its page to a server, and what it needs to a net's options.
func NewDashboard(server *web.Server, opts *Options) *Dashboard {
	d := &Dashboard{urls: map[*Peer]string{}, ids: map[*Peer]string{}, stances: map[string]*stance{}, pages: map[*dashboardPage]bool{}, unfollow: func() {}}
	opts.OnEvent, opts.Args = d.onEvent, func(int) []string { return peerWeb }
	server.Handle("GET /{$}", web.StaticPage("topology.html"))
	server.AddSource("topology", func(_ context.Context, hello web.Hello) (web.Source, error) {
		page := &dashboardPage{Dashboard: d, owner: hello.Owner}
		d.mu.Lock()
		defer d.mu.Unlock()
		d.pages[page] = true
		return web.Watch(page), nil
	})
	return d
}

// Show starts showing a net. The function that it returns stops that, and
// undoes pauses and partitions so that a verdict can be reached.
func (d *Dashboard) Show(n *Net) (stop func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.net = n
	return func() {
		d.acting.Lock()
		defer d.acting.Unlock()
		d.mu.Lock()
		cut := d.cut
		d.net = nil
		d.unfollow()
		d.mu.Unlock()
		if len(cut) > 0 {
			n.Heal()
		}
		for _, p := range n.Running() {
			if p.State().Paused {
				n.must(p.Resume())
			}
		}
	}
}

func (d *Dashboard) onEvent(p *Peer, e *Event) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if e.Kind == "ready" {
		d.urls[p], d.ids[p], d.stances[e.Peer] = e.Web, e.Peer, &stance{}
	}
	var note string
	if id := d.ids[p]; id != "" {
		note = d.stances[id].hear(p.String(), id, e)
	}
	for page := range d.pages {
		if note != "" && d.status.Region == nil {
			page.arrivals.Note(e.At, note)
		}
		if e.Kind == "frame" && p == d.witness {
			page.arrivals.Add(e.At, e.Tick, e.From)
		}
	}
}

// chooseWitness prefers a peer on the larger side of a partition, and one that
// gets its frames over the network. The lock is held.
func (d *Dashboard) chooseWitness(spare *Peer) {
	best, bestScore := d.witness, 0
	mostAreCut := 2*len(d.cut) > len(d.net.Running())
	for _, p := range d.net.Running() {
		state, score := p.State(), 1
		for _, merit := range []bool{
			slices.Contains(d.cut, p) == mostAreCut, !state.Roles.Fork, p != spare, state.ID != state.Roles.Coordinator, state.ID != state.Roles.Backup, p == d.witness,
		} {
			if score *= 2; merit {
				score++
			}
		}
		if score >= bestScore && !state.Paused && d.urls[p] != "" {
			best, bestScore = p, score
		}
	}
	if best == d.witness {
		return
	}
	d.unfollow()
	ctx, cancel := context.WithCancel(context.Background())
	d.witness, d.unfollow = best, cancel
	go d.follow(ctx, d.urls[best])
	if d.net.opts.Regions != "" {
		go d.followAtlas(ctx, best)
	}
}

func (d *Dashboard) followAtlas(ctx context.Context, witness *Peer) {
	for ; ctx.Err() == nil; time.Sleep(time.Second / 2) {
		if probe, err := witness.Probe(ctx); err == nil && probe.Atlas != nil {
			d.mu.Lock()
			d.atlas = probe.Atlas
			d.mu.Unlock()
		}
	}
}

func (d *Dashboard) follow(ctx context.Context, url string) {
	for ctx.Err() == nil {
		_ = web.Follow(ctx, url, func(view []byte, status *node.Status) { // It fails whenever its peer is broken.
			d.mu.Lock()
			defer d.mu.Unlock()
			if view != nil {
				d.frame = web.Frame{Line: view, Tick: d.frame.Tick + 1}
			}
			if status != nil {
				d.status = *status
			}
		})
		time.Sleep(200 * time.Millisecond)
	}
}

type dashboardPage struct {
	*Dashboard
	owner    bool
	arrivals web.Arrivals
}

func (p *dashboardPage) Frame(shown int64) (web.Frame, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.frame, p.frame.Line != nil && p.frame.Tick != shown
}

func (p *dashboardPage) State() (any, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.net != nil {
		p.chooseWitness(nil)
	}
	if p.net == nil || p.status.Peers == nil {
		return nil, nil
	}
	state := p.arrivals.Take()
	state.Status, state.Atlas = new(p.status), p.atlas
	state.Control, state.Faults, state.Stances = p.owner, map[string]string{}, map[string]web.Stance{}
	state.Status.Peers = slices.Clone(state.Status.Peers)
	for _, peer := range p.net.Peers() { // A restarted peer comes after its dead self.
		now := peer.State()
		listed := slices.ContainsFunc(state.Status.Peers, func(row seat.Peer) bool { return row.ID == now.ID })
		if now.ID != "" && !listed { // The room has let it go, but it keeps its buttons.
			state.Status.Peers = append(state.Status.Peers, seat.Peer{ID: now.ID, Name: peer.String(), Role: "away"})
		}
		switch {
		case now.Ended:
			state.Faults[now.ID] = "killed"
		case now.Paused:
			state.Faults[now.ID] = "paused"
		case slices.Contains(p.cut, peer):
			state.Faults[now.ID] = "partitioned"
		default:
			delete(state.Faults, now.ID)
		}
	}
	for i, row := range state.Status.Peers {
		switch fault, own := state.Faults[row.ID], p.stances[row.ID]; {
		case fault == "killed": // No peer may be left to say so.
			state.Status.Peers[i].Role = "away"
		case fault != "paused" && own != nil && p.status.Region == nil: // In a world, peers are in many rooms.
			state.Stances[row.ID] = own.correct(&state.Status.Peers[i], fault == "partitioned")
		}
	}
	return state, nil
}

func (p *dashboardPage) Do(ctx context.Context, c session.Command) (any, error) {
	command := strings.ToLower(c.Op)
	var args struct{ Peer string }
	if !p.owner || c.Decode(&args) != nil {
		return nil, errors.New("faults need the address that understudy testnet printed")
	}
	p.acting.Lock()
	defer p.acting.Unlock()
	p.mu.Lock()
	n := p.net
	p.mu.Unlock()
	if n == nil {
		return nil, errors.New("the testnet is not running")
	}
	switch command {
	case "restart":
		return nil, p.restart(ctx, n, args.Peer)
	case "browser":
		return p.browserLink()
	}
	peer, err := n.Find(args.Peer)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	wasCut := slices.Contains(p.cut, peer)
	if command == "partition" || command == "heal" || command == "kill" {
		p.cut = slices.DeleteFunc(p.cut, func(other *Peer) bool { return other == peer })
	}
	if command == "partition" {
		p.cut = append(p.cut, peer)
	}
	p.chooseWitness(peer)
	cut := slices.Clone(p.cut)
	p.mu.Unlock()
	switch command {
	case "kill":
		peer.Kill()
		if wasCut || len(cut) > 0 {
			n.Partition(cut...) // Or its key would stay blocked when it restarts.
		}
	case "pause":
		err = peer.Pause()
	case "resume":
		err = peer.Resume()
	case "partition", "heal":
		n.Partition(cut...)
	default:
		err = fmt.Errorf("there is no fault named %q", command)
	}
	return nil, err
}

// restart brings a killed peer back with its key, and so to its seat.
func (d *Dashboard) restart(ctx context.Context, n *Net, id string) error {
	d.mu.Lock()
	witness, cut := d.witness, slices.Clone(d.cut)
	d.mu.Unlock()
	peers := n.Peers()
	i := slices.IndexFunc(peers, func(p *Peer) bool { return p.State().ID == id })
	if _, err := n.Find(id); err == nil || i < 0 || witness == nil || witness.State().Ended || witness.State().Paused {
		return errors.New("only a killed peer can restart, and only while another runs")
	}
	args := []string{"join", witness.State().Addr, fmt.Sprint("--bot=", !n.opts.Idle)}
	p, err := n.Launch(Spec{Args: append(args, peerWeb...), DataDir: peers[i].DataDir, Number: peers[i].Number})
	if err != nil {
		return err
	}
	p.MayEnd() // If it cannot get in, the page is told, and the room has broken no promise.
	if err := p.AwaitReady(ctx); err != nil {
		p.Kill()
		return err
	}
	n.change(func() { p.record.stopped = false })
	if slices.Contains(cut, witness) {
		cut = append(cut, p)
		d.mu.Lock()
		d.cut = slices.Clone(cut)
		d.mu.Unlock()
	}
	if len(cut) > 0 {
		n.Partition(cut...)
	}
	return nil
}

func (p *dashboardPage) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.pages, p)
}

// browserLink returns an address at which a page becomes a peer.
func (d *Dashboard) browserLink() (string, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	origin, _, _ := strings.Cut(d.urls[d.witness], "/#")
	if origin == "" {
		return "", errors.New("no peer is left to serve the page")
	}
	return origin + "/?join=browser", nil
}
