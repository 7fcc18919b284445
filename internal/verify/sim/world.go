// Package sim runs real peers on a simulated network and clock, and checks the
// protocol's promises after every step. One seed replays one run exactly.
package sim

import (
	"fmt"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
)

// A World is machines, the network between them, and true time.
type World struct {
	Now time.Duration
	Network
	// FlagTicks is for processes started from now on; 0 is the default.
	FlagTicks int
	// ExpectDesync lets states differ, for a game that is broken on purpose.
	ExpectDesync bool
	// Bots plays the seats of processes that ask for the built-in AI.
	Bots bool
	// Seats gives each process a seat.Carrier, as a driver does, and checks what its seat is told.
	Seats bool
	// Relayed names the machines whose links, as seats are told, all go through a relay.
	Relayed map[string]bool
	// OnFrame, OnApplied and OnSend, unless nil, watch the run.
	OnFrame   func(p *Process, tick uint32)
	OnApplied func(p *Process, applied *room.Applied)
	OnSend    func(from, to *Machine, packet []byte)
	// OnStep, unless nil, is called after a peer has advanced, before its output is carried out.
	OnStep func(p *Process)

	Machines []*Machine
	rand     games.Rand
	types    []*games.Type
	modules  map[string][]byte // by game
	byKey    map[string]*Machine
	queue    queue
	started  int // processes so far
	secret   string
	checker
	engines
	trace []string
	err   error
}

// New returns an empty world whose machines have the given games.
func New(seed uint64, types ...*games.Type) *World {
	w := &World{rand: games.Rand(seed), types: types, byKey: map[string]*Machine{}, modules: map[string][]byte{}, Bots: true}
	w.branches = map[uint32]*branch{}
	return w
}

// AsModule makes a game one that joiners must fetch, as these bytes.
func (w *World) AsModule(game string, module []byte) { w.modules[game] = module }

// Err returns the first broken promise, or nil.
func (w *World) Err() error { return w.err }

// Trace returns the latest notable events, oldest first.
func (w *World) Trace() []string { return w.trace }

const keptTrace = 400

// Logf adds a line to the trace.
func (w *World) Logf(format string, args ...any) {
	if len(w.trace) == 2*keptTrace {
		w.trace = append(w.trace[:0], w.trace[keptTrace:]...)
	}
	w.trace = append(w.trace, fmt.Sprintf("%9.3fs  ", w.Now.Seconds())+fmt.Sprintf(format, args...))
}

// Failf ends the run with a broken promise.
func (w *World) Failf(format string, args ...any) {
	if w.err == nil {
		w.err = fmt.Errorf("at %v: %s", w.Now.Round(time.Millisecond), fmt.Sprintf(format, args...))
		w.Logf("FAILED: "+format, args...)
	}
}

// After schedules a function.
func (w *World) After(d time.Duration, do func()) { w.queue.push(event{at: w.Now + d, do: do}) }

// Run advances the world, stopping early at a broken promise.
func (w *World) Run(d time.Duration) {
	end := w.Now + d
	for w.err == nil && w.queue.due(end) {
		e := w.queue.pop()
		if w.Now = e.at; e.packet != nil {
			e.to.ReceivedBytes += int64(len(e.packet) + WireOverhead)
		}
		switch {
		case e.do != nil:
			e.do()
		case e.to.Settler != nil:
			e.to.Settler.handle(e)
		case e.packet != nil:
			e.to.receive(e.from, e.packet)
		case e.to.Process != nil && e.to.Process.wakeAt == e.at:
			e.to.Process.wake()
		}
	}
	if w.err == nil {
		w.Now = end
	}
}

// RunUntil advances until done holds, for at most limit, and reports whether it does.
func (w *World) RunUntil(limit time.Duration, done func() bool) bool {
	for end := w.Now + limit; w.err == nil && !done(); {
		if w.Now >= end {
			return false
		}
		w.Run(min(10*time.Millisecond, end-w.Now))
	}
	return w.err == nil
}

// Between returns a random duration from low to high.
func (w *World) Between(low, high time.Duration) time.Duration {
	return low + time.Duration(w.rand.Uint64()%uint64(high-low+1))
}

// Below returns a random number under n.
func (w *World) Below(n int) int { return w.rand.Below(n) }

// Chance returns true with the given probability.
func (w *World) Chance(p float64) bool {
	return p > 0 && float64(w.rand.Uint64()>>11) < p*(1<<53)
}

// Running returns the processes that exist, paused ones included.
func (w *World) Running() []*Process {
	var running []*Process
	for _, m := range w.Machines {
		if m.Process != nil {
			running = append(running, m.Process)
		}
	}
	return running
}

// Coordinator returns the process that leads the latest epoch, or nil.
func (w *World) Coordinator() *Process {
	var leader *Process
	for _, p := range w.Running() {
		if p.In() && p.Leading() && (leader == nil || p.Node().Status().Epoch > leader.Node().Status().Epoch) {
			leader = p
		}
	}
	return leader
}

// Backup returns the coordinator's backup, or nil.
func (w *World) Backup() *Process {
	leader := w.Coordinator()
	if leader == nil {
		return nil
	}
	if m := leader.State().Member(leader.Backup()); m != nil {
		return w.byKey[m.Key].Process
	}
	return nil
}

// Settled reports whether every process is in one room, with the right voters,
// under a coordinator that ranks first.
func (w *World) Settled() bool {
	leader := w.Coordinator()
	if leader == nil || leader.State().Members[0].ID != leader.Self() {
		return false
	}
	running := w.Running()
	for _, p := range running {
		if !p.In() || p.State().Branch != leader.State().Branch || p.State().Epoch != leader.Node().Status().Epoch ||
			p.State().Present() != len(running) || len(p.State().Voters) != len(leader.Node().Status().Voters) {
			return false
		}
	}
	for _, m := range leader.State().Members {
		if m.Voting != leader.State().IsVoter(m.ID) && m.ID != leader.Self() {
			return false
		}
	}
	return true
}
