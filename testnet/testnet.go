// Package testnet plays a game on a simulated network, for that game's own tests.
//
// The peers are the real ones, and the network and the clock are not, so a
// minute of play takes a fraction of a second and one seed replays it exactly.
// After every step it checks that all peers have confirmed the same inputs and
// reached the same state. A broken promise ends the test, with a trace.
//
// For real processes on real sockets, see run.sh in this folder.
package testnet

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/verify/sim"
)

// T is the part of testing.TB that a Net needs. Fatalf must not return.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Config describes a room and its network. Name the fields that you set: more may come.
type Config struct {
	// Game is the one to play, with its Options. Default options: the game's.
	Game    *games.Type
	Options map[string]string
	// Peers is how many join, up to 64. Those beyond the game's seats watch. Default: 3.
	Peers int
	// Manual leaves every seat to Peer.Send. Default: the game's bot plays them, if it has one.
	Manual bool
	// Delay is one way between two peers, give or take Jitter. Default: none.
	Delay, Jitter time.Duration
	// Loss is the share of packets lost, from 0 to 1.
	Loss float64
	// Seed picks the run.
	Seed uint64
}

const (
	maxPeers = 64
	// patience bounds a wait for the room to form, or to agree.
	patience = time.Minute
)

// A Net is a room on a simulated network. It is not safe for concurrent use.
type Net struct {
	t     T
	world *sim.World
	peers []*Peer
}

// Start returns a room in which every peer is in, and the first match has begun.
func Start(t T, cfg Config) *Net {
	t.Helper()
	size := cmp.Or(cfg.Peers, 3)
	switch {
	case cfg.Game == nil:
		t.Fatalf("testnet: Config.Game is nil")
	case size < max(cfg.Game.MinSeats, 1) || size > maxPeers:
		t.Fatalf("testnet: %s needs from %d to %d peers, not %d", cfg.Game.Name, max(cfg.Game.MinSeats, 1), maxPeers, size)
	case cfg.Loss < 0 || cfg.Loss >= 1 || cfg.Delay < 0 || cfg.Jitter < 0:
		t.Fatalf("testnet: loss must be from 0 to under 1, and delay and jitter not negative")
	}
	choice := setup.Choice{Game: cfg.Game.Name, Options: cfg.Options, Players: min(size, cfg.Game.MaxSeats)}
	if _, err := (setup.Catalog{Linked: []*games.Type{cfg.Game}}).Plan(choice, cfg.Seed); err != nil {
		t.Fatalf("testnet: %v", err)
	}

	n := &Net{t: t, world: sim.New(cfg.Seed, cfg.Game)}
	w, role := n.world, sim.Role{Bot: !cfg.Manual && cfg.Game.NewBot != nil}
	w.OnApplied = n.noteResult
	for i := range size {
		machine := w.Add(fmt.Sprint("peer ", i), cfg.Delay/2)
		n.peers = append(n.peers, &Peer{net: n, machine: machine, role: role, results: map[int]games.Result{}})
		if i == 0 {
			machine.Host(sim.Room{Game: cfg.Game.Name, Options: cfg.Options, Seats: choice.Players}, role)
		} else {
			n.await("a peer to join", machine.Join(role, w.Machines[0]).In)
		}
	}
	n.await("the match to begin", func() bool { return w.Settled() && w.Coordinator().State().Match.Number > 0 })
	w.Loss, w.Jitter = cfg.Loss, cfg.Jitter
	return n
}

func (n *Net) noteResult(p *sim.Process, applied *room.Applied) {
	for _, peer := range n.peers {
		if peer.machine == p.Machine && applied.Output.Result != nil {
			peer.results[p.State().Match.Number] = *applied.Output.Result
		}
	}
}

func (n *Net) verify() {
	n.t.Helper()
	if err := n.world.Err(); err != nil {
		n.t.Fatalf("testnet: %v\n%s", err, strings.Join(n.world.Trace(), "\n"))
	}
}

func (n *Net) await(what string, done func() bool) {
	n.t.Helper()
	if !n.world.RunUntil(patience, done) {
		n.world.Failf("gave up waiting for %s", what)
	}
	n.verify()
}

// Run lets so much simulated time pass.
func (n *Net) Run(d time.Duration) {
	n.t.Helper()
	n.world.Run(d)
	n.verify()
}

// Peer returns a peer by the order of joining, from 0. That is also its first seat.
func (n *Net) Peer(i int) *Peer { return n.peers[i] }

// Coordinator returns the peer that leads the room, and waits if there is none.
func (n *Net) Coordinator() *Peer {
	n.t.Helper()
	n.await("a coordinator", func() bool { return n.world.Coordinator() != nil })
	for _, p := range n.peers {
		if p.machine == n.world.Coordinator().Machine {
			return p
		}
	}
	return nil
}

// Partition cuts these peers off from the rest, until Heal.
func (n *Net) Partition(side ...*Peer) {
	var machines []*sim.Machine
	for _, p := range side {
		machines = append(machines, p.machine)
	}
	n.world.Partition(machines...)
}

// Heal ends every partition.
func (n *Net) Heal() { n.world.Heal() }

// Finish plays the current match to its end, for at most limit, and returns its
// result once every living peer has the same.
func (n *Net) Finish(limit time.Duration) games.Result {
	n.t.Helper()
	match := n.Coordinator().machine.Process.State().Match.Number
	var results []games.Result
	finished := n.world.RunUntil(limit, func() bool {
		results = results[:0]
		for _, p := range n.peers {
			if result, ok := p.results[match]; ok {
				results = append(results, result)
			} else if p.machine.Process != nil {
				return false
			}
		}
		return len(results) > 0
	})
	if !finished {
		n.world.Failf("match %d has no result at every peer after %v", match, limit)
	}
	for _, other := range results {
		if !reflect.DeepEqual(other, results[0]) {
			n.world.Failf("one peer has the result %v, and another %v", results[0], other)
		}
	}
	n.verify()
	return results[0]
}

// Status is how a run has gone so far.
type Status struct {
	// Elapsed is simulated time.
	Elapsed time.Duration
	// Takeovers counts changes of coordinator, and Forks the times that peers with no majority went on alone.
	Takeovers, Forks int
}

// Status returns how the run has gone so far.
func (n *Net) Status() Status {
	return Status{Elapsed: n.world.Now, Takeovers: n.world.Epochs, Forks: n.world.Forks}
}
