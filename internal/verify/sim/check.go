package sim

import (
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/results"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// checker is the one true history of each branch, which no peer sees.
type checker struct {
	branches map[uint32]*branch
	senders  []*Process // by the number in their inputs
	// Forks and Epochs count those opened, the first room and epoch excepted.
	Forks, Epochs int
	// Reunited is set by a soak that ended with one whole room.
	Reunited bool
}

type branch struct {
	base    wire.Tick // history[0] is the tick after it
	history []confirmation
	// epoch is the latest in which a frame is known to have been confirmed.
	epoch   wire.Epoch
	leaders map[wire.Epoch]*Process
	members map[wire.Member]*Process
	ended   []room.Record
	ledger
}

type confirmation struct {
	frame, state uint64
}

// record is what the checker keeps on each process.
type record struct {
	sender
	keeper results.Keeper
	// ConfirmedAt is when it last applied a frame.
	ConfirmedAt time.Duration

	branch, lastBranch *branch
	tick               wire.Tick
	voters             []wire.Member // as of its last step
	self               wire.Member
	led                wire.Epoch
	checkedOn          *branch
}

func digest(f *wire.Frame) uint64 {
	sum := uint64(f.Epoch)<<40 ^ uint64(f.Toggle)<<20 ^ uint64(f.Leader)<<1
	for _, in := range f.Inputs {
		sum = (sum^uint64(in.Member)<<32^uint64(in.Seq))*0x9e3779b97f4a7c15 ^ xxhash.Sum64(in.Data)
	}
	return sum
}

// Loaded implements member.Listener.
func (p *Process) Loaded(state *room.State) {
	w := p.Machine.world
	b := w.branches[state.Branch]
	if b == nil {
		b = p.openBranch(state)
	} else if i := int(state.Tick - b.base); i > len(b.history) || i > 0 && b.history[i-1].state != state.Hash() {
		w.Failf("%s loaded a state for tick %d that nobody confirmed", p.Machine.Name, state.Tick)
	}
	w.Logf("%s is at tick %d of branch %x", p.Machine.Name, state.Tick, state.Branch)
	p.lastBranch, p.branch, p.tick, p.led = p.branch, b, state.Tick, 0
	p.keeper.Key = p.Machine.Name
	p.Machine.store(p.keeper.Loaded(state))
}

func (p *Process) openBranch(state *room.State) *branch {
	w := p.Machine.world
	b := &branch{base: state.Tick, leaders: map[wire.Epoch]*Process{}, members: map[wire.Member]*Process{}}
	w.branches[state.Branch] = b
	if p.branch == nil {
		return b
	}
	w.Forks++
	w.Logf("%s forks", p.Machine.Name)
	if p.InMajority(state.Grace - time.Second/2) {
		w.Failf("%s forked though it was in a connected majority", p.Machine.Name)
	}
	b.ledger = p.branch.through(state.Tick)
	b.ended = slices.DeleteFunc(slices.Clone(p.branch.ended), func(r room.Record) bool { return r.EndedAt > state.Tick })
	return b
}

// InMajority reports whether, for the whole of a span up to now, the process
// has been one of a set that ran, all reached one another, and held a majority
// of the voters as each of them knows the voters.
func (p *Process) InMajority(span time.Duration) bool {
	w := p.Machine.world
	var set []*Process
	fit := func(q *Process) bool {
		if q.branch != p.branch || !q.active() || q.leaving || q.upSince > w.Now-span || q.Machine.UplinkKbps != 0 {
			return false
		}
		return !slices.ContainsFunc(set, func(r *Process) bool {
			there, back := q.Machine.linkTo(r.Machine), r.Machine.linkTo(q.Machine)
			return there.cut || back.cut || max(there.mendedAt, back.mendedAt) > w.Now-span
		})
	}
	for _, q := range append([]*Process{p}, w.Running()...) {
		if !slices.Contains(set, q) && fit(q) {
			set = append(set, q)
		}
	}
	if !slices.Contains(set, p) {
		return false
	}
	for _, q := range set {
		present := 0
		for _, r := range set {
			if slices.Contains(q.voters, r.self) {
				present++
			}
		}
		if 2*present <= len(q.voters) {
			return false
		}
	}
	return true
}

// Applied implements member.Listener.
func (p *Process) Applied(state *room.State, f *wire.Frame, applied *room.Applied) {
	w, b := p.Machine.world, p.branch
	if f.Tick != p.tick+1 {
		w.Failf("%s applied tick %d after %d", p.Machine.Name, f.Tick, p.tick)
		return
	}
	p.tick, p.ConfirmedAt = f.Tick, w.Now
	b.members[p.Self()] = p
	due := p.keeper.Applied(state, applied)
	p.Machine.store(due)
	if w.OnApplied != nil {
		w.OnApplied(p, applied)
	}
	mine := confirmation{digest(f), state.Hash()}
	if i := int(f.Tick - b.base - 1); i < len(b.history) {
		if theirs := b.history[i]; mine.frame != theirs.frame {
			w.Failf("%s confirmed another frame for tick %d than an earlier peer did", p.Machine.Name, f.Tick)
		} else if mine.state != theirs.state && !w.ExpectDesync {
			w.Failf("%s has another state after tick %d than an earlier peer had", p.Machine.Name, f.Tick)
		}
		return
	}
	b.history, b.epoch = append(b.history, mine), max(b.epoch, p.Node().Status().Epoch)
	for _, r := range due {
		b.ended = append(b.ended, r.Record)
	}
	if f.Toggle != 0 {
		w.Logf("tick %d: the voters are %v", f.Tick, state.Voters)
	}
	p.checkMajorityHolds(f, state)
	w.checkInputs(b, f.Tick, applied)
}

// checkMajorityHolds looks in the logs themselves, when a frame is first confirmed.
// The voters may have changed within this step, so any of the sets that it saw will do.
func (p *Process) checkMajorityHolds(f *wire.Frame, state *room.State) {
	holds := func(m wire.Member) bool {
		q := p.branch.members[m]
		if q == p || q == nil || q.branch != p.branch || q.Self() != m {
			return q != nil // One that has moved on cannot be asked.
		}
		log := q.Node().Status()
		return log.Applied >= f.Tick || log.Logged >= f.Tick && q.Node().Frame(f.Tick).Epoch == f.Epoch
	}
	for _, voters := range [][]wire.Member{p.voters, p.Node().Status().Voters, state.Voters} {
		count := 0
		for _, m := range voters {
			if holds(m) {
				count++
			}
		}
		if 2*count > len(voters) {
			return
		}
	}
	p.Machine.world.Failf("%s confirmed tick %d, which no majority of %v holds", p.Machine.Name, f.Tick, p.voters)
}

func (p *Process) onEvent(e member.Event) {
	w, name := p.Machine.world, p.Machine.Name
	e.State = nil
	p.Events = append(p.Events, e)
	switch {
	case e.Kind == member.Reset:
		w.Logf("%s yields: its ticks after %d are void", name, e.Tick)
		p.excuseVoid(e.Tick)
	case e.Dropped != nil:
		p.excuse(e.Dropped)
	case e.Kind == member.Desync && !w.ExpectDesync:
		w.Failf("%s: %s", name, e.Message)
	case e.Kind == member.Failed || e.Kind == member.Left:
		w.Logf("%s ends %s", name, e.Message)
		p.Machine.Process = nil
		if e.Kind == member.Failed && p.In() && e.Code != "removed" && e.Code != "unreachable" {
			w.Failf("%s stopped: %s", name, e.Message)
		}
	}
}

// check runs after every step of a process.
func (p *Process) check() {
	if !p.In() {
		return
	}
	w, b, log := p.Machine.world, p.branch, p.Node().Status()
	if p.self != p.Self() || b != p.checkedOn {
		b.members[p.Self()], p.checkedOn = p, b
	}
	p.voters, p.self = log.Voters, p.Self()
	if err := p.Node().Check(); err != nil {
		w.Failf("%s: %v", p.Machine.Name, err)
	}
	if leader := b.leaders[log.Epoch]; leader != nil && leader.branch == b && log.Coordinator != 0 && b.members[log.Coordinator] != leader {
		w.Failf("%s takes member %d for the coordinator of epoch %d", p.Machine.Name, log.Coordinator, log.Epoch)
	}
	if !log.Leading || p.led == log.Epoch {
		return
	}
	p.led = log.Epoch
	if other := b.leaders[p.led]; other != nil && other != p {
		w.Failf("%s and %s both coordinate epoch %d", other.Machine.Name, p.Machine.Name, p.led)
	}
	b.leaders[p.led] = p
	if len(b.leaders) > 1 {
		w.Epochs++
	}
	w.Logf("%s coordinates epoch %d, with voters %v", p.Machine.Name, p.led, p.voters)
	// Its log must hold all that an earlier epoch confirmed.
	if last := b.base + wire.Tick(len(b.history)); p.led > b.epoch && log.Applied < last {
		if f := p.Node().Frame(last); f == nil || f.Epoch >= p.led {
			w.Failf("%s won epoch %d without confirmed tick %d", p.Machine.Name, p.led, last)
		}
	}
}
