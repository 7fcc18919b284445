package sim

import (
	"fmt"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/peer"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// checker is the one true history of each branch, which no peer sees.
type checker struct {
	branches map[uint32]*branch
	speakers []*Process // by the number in their chat lines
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
	lines   []line
	heard   map[int]int // by speaker: its last line
}

type confirmation struct {
	frame, state uint64
}

// A line is a numbered chat line, confirmed at a tick.
type line struct {
	tick            wire.Tick
	speaker, number int
}

// record is what the checker keeps on each process.
type record struct {
	speaker int // from 1, once it has spoken
	said    int
	// excused is the last line that it was told may have been dropped.
	excused int
	// ConfirmedAt is when it last applied a frame.
	ConfirmedAt time.Duration

	branch *branch
	tick   wire.Tick
	voters []wire.Member // as of its last step
	self   wire.Member
	led    wire.Epoch
}

// Say sends the process's next numbered chat line, whose fate is checked.
// Filler makes it longer.
func (p *Process) Say(filler int) bool {
	w := p.Machine.world
	if p.speaker == 0 {
		w.speakers = append(w.speakers, p)
		p.speaker = len(w.speakers)
	}
	var text games.Writer
	text.Text(fmt.Sprintf("#%c%c%c%*s", rune(0x100+p.speaker), rune(0x100+(p.said+1)>>12), rune(0x100+(p.said+1)&0xfff), filler, ""))
	p.said++
	if p.Input(games.Packet{Op: room.OpChat, Data: text.Data}) != nil {
		p.said--
		return false
	}
	return true
}

func parseLine(data []byte) (speaker, number int, ok bool) {
	r := games.Reader{Data: data}
	text := r.Text(room.MaxChatBytes)
	runes := []rune(text[:min(len(text), 12)])
	if len(runes) < 4 || runes[0] != '#' {
		return 0, 0, false
	}
	return int(runes[1] - 0x100), int(runes[2]-0x100)<<12 | int(runes[3]-0x100), true
}

// Unconfirmed returns how many of its lines are neither confirmed on its branch
// nor reported to it as dropped.
func (p *Process) Unconfirmed() int {
	if p.branch == nil {
		return 0
	}
	return p.said - max(p.branch.heard[p.speaker], p.excused)
}

// Dropped reports whether it was ever told of dropped or void inputs.
func (p *Process) Dropped() bool { return p.excused > 0 }

func digest(f *wire.Frame) uint64 {
	sum := uint64(f.Epoch)<<40 ^ uint64(f.Toggle)<<20 ^ uint64(f.Leader)<<1
	for _, in := range f.Inputs {
		sum = (sum^uint64(in.Member)<<32^uint64(in.Seq))*0x9e3779b97f4a7c15 ^ xxhash.Sum64(in.Data)
	}
	return sum
}

// Loaded implements peer.Listener.
func (p *Process) Loaded(state *room.State) {
	w := p.Machine.world
	b := w.branches[state.Branch]
	if b == nil {
		b = p.openBranch(state)
	} else if i := int(state.Tick - b.base); i > len(b.history) || i > 0 && b.history[i-1].state != state.Hash() {
		w.Failf("%s loaded a state for tick %d that nobody confirmed", p.Machine.Name, state.Tick)
	}
	w.Logf("%s is at tick %d of branch %x", p.Machine.Name, state.Tick, state.Branch)
	p.branch, p.tick, p.led = b, state.Tick, 0
}

func (p *Process) openBranch(state *room.State) *branch {
	w := p.Machine.world
	b := &branch{base: state.Tick, leaders: map[wire.Epoch]*Process{}, heard: map[int]int{}}
	w.branches[state.Branch] = b
	if p.branch == nil {
		return b
	}
	w.Forks++
	w.Logf("%s forks", p.Machine.Name)
	if p.InMajority(state.Grace) {
		w.Failf("%s forked though it was in a connected majority", p.Machine.Name)
	}
	for _, l := range p.branch.lines {
		if l.tick <= state.Tick {
			b.lines, b.heard[l.speaker] = append(b.lines, l), l.number
		}
	}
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

// Applied implements peer.Listener.
func (p *Process) Applied(state *room.State, f *wire.Frame, applied *room.Applied) {
	w, b := p.Machine.world, p.branch
	if f.Tick != p.tick+1 {
		w.Failf("%s applied tick %d after %d", p.Machine.Name, f.Tick, p.tick)
		return
	}
	p.tick, p.ConfirmedAt = f.Tick, w.Now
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
	b.history, b.epoch = append(b.history, mine), max(b.epoch, p.Node().Epoch())
	if f.Toggle != 0 {
		w.Logf("tick %d: the voters are %v", f.Tick, state.Voters)
	}
	for _, in := range applied.Accepted {
		if speaker, number, ok := parseLine(in.Data); ok && in.Op == room.OpChat {
			w.checkLine(b, line{f.Tick, speaker, number})
		}
	}
}

func (w *World) checkLine(b *branch, l line) {
	speaker, last := w.speakers[l.speaker-1], b.heard[l.speaker]
	if l.number <= last {
		w.Failf("%s's input %d was confirmed after its input %d", speaker.Machine.Name, l.number, last)
	} else if l.number > max(last, speaker.excused)+1 {
		w.Failf("%s's input %d was lost, and nobody said so", speaker.Machine.Name, l.number-1)
	}
	b.lines, b.heard[l.speaker] = append(b.lines, l), l.number
}

func (p *Process) onEvent(e peer.Event) {
	w, name := p.Machine.world, p.Machine.Name
	e.State = nil
	p.Events = append(p.Events, e)
	switch {
	case e.Kind == peer.Reset:
		w.Logf("%s yields: its ticks after %d are void", name, e.Tick)
		p.excused = p.said
	case e.Code == "dropped" || e.Code == "lost_seat":
		w.Logf("%s: %s", name, e.Message)
		p.excused = p.said
	case e.Kind == peer.Desync && !w.ExpectDesync:
		w.Failf("%s: %s", name, e.Message)
	case e.Kind == peer.Failed || e.Kind == peer.Left:
		w.Logf("%s ends %s", name, e.Message)
		p.Machine.Process = nil
		if e.Kind == peer.Failed && p.In() && e.Code != "removed" && e.Code != "unreachable" {
			w.Failf("%s stopped: %s", name, e.Message)
		}
	}
}

// check runs after every step of a process.
func (p *Process) check() {
	if !p.In() {
		return
	}
	w, node := p.Machine.world, p.Node()
	p.voters, p.self = node.Voters(), p.Self()
	if frames, inputs := node.Footprint(); frames > 3*failover.History+wire.MaxFrames || inputs > failover.MaxPending {
		w.Failf("%s holds %d frames and %d inputs of one member", p.Machine.Name, frames, inputs)
	}
	if !node.Leading() || p.led == node.Epoch() {
		return
	}
	b := p.branch
	p.led = node.Epoch()
	if other := b.leaders[p.led]; other != nil && other != p {
		w.Failf("%s and %s both coordinate epoch %d", other.Machine.Name, p.Machine.Name, p.led)
	}
	if b.leaders[p.led] = p; len(b.leaders) > 1 {
		w.Epochs++
	}
	w.Logf("%s coordinates epoch %d, with voters %v", p.Machine.Name, p.led, p.voters)
	// Its log must hold all that an earlier epoch confirmed.
	if last := b.base + wire.Tick(len(b.history)); p.led > b.epoch && node.Applied() < last {
		if f := node.Speculative(last); f == nil || f.Epoch >= p.led {
			w.Failf("%s won epoch %d without confirmed tick %d", p.Machine.Name, p.led, last)
		}
	}
}
