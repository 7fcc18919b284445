package failover

import (
	"slices"
	"sort"
)

// voterSet is sorted, and replaced rather than changed.
type voterSet []Member

func (v voterSet) has(m Member) bool {
	_, found := slices.BinarySearch(v, m)
	return found
}

func (v voterSet) toggled(m Member) voterSet {
	if m == 0 {
		return v
	}
	i, found := slices.BinarySearch(v, m)
	if found {
		return slices.Delete(slices.Clone(v), i, i+1)
	}
	return slices.Insert(slices.Clone(v), i, m)
}

func (v voterSet) quorum() int { return len(v)/2 + 1 }

// majority reports whether a quorum of the voters pass the test.
func (v voterSet) majority(test func(Member) bool) bool { return v.count(test) >= v.quorum() }

func (v voterSet) count(test func(Member) bool) (count int) {
	for _, m := range v {
		if test(m) {
			count++
		}
	}
	return count
}

// position orders logs: the later epoch is better, then the later tick.
type position struct {
	epoch Epoch
	tick  Tick
}

func (p position) betterThan(q position) bool {
	return p.epoch > q.epoch || p.epoch == q.epoch && p.tick > q.tick
}

// log is an unbroken run of frames. base <= applied <= confirmed <= last().
type log struct {
	base      Tick // the tick before frames[0]
	baseEpoch Epoch
	frames    []Frame
	applied   Tick
	confirmed Tick
	keep      Tick // unless 0, frames after it are kept past the history

	appliedVoters voterSet
	voters        voterSet // as of last(): a change counts once it is logged
}

func (l *log) last() Tick { return l.base + Tick(len(l.frames)) }

func (l *log) end() position { return position{l.epochAt(l.last()), l.last()} }

func (l *log) at(t Tick) *Frame { return &l.frames[t-l.base-1] }

// run returns the frames from first to last, inclusive.
func (l *log) run(first, last Tick) []Frame { return l.frames[first-l.base-1 : last-l.base] }

func (l *log) epochAt(t Tick) Epoch {
	if t == l.base {
		return l.baseEpoch
	}
	return l.at(t).Epoch
}

func (l *log) append(f Frame) {
	l.frames = append(l.frames, f)
	l.voters = l.voters.toggled(f.Toggle)
}

// truncate drops the frames after a tick, and with them their voter changes.
func (l *log) truncate(after Tick) {
	for l.last() > after {
		l.voters = l.voters.toggled(l.at(l.last()).Toggle)
		l.frames = l.frames[:len(l.frames)-1]
	}
}

func (l *log) apply() Frame {
	l.applied++
	f := *l.at(l.applied)
	l.appliedVoters = l.appliedVoters.toggled(f.Toggle)
	// Trimming in bulk keeps the same array in use.
	kept := Tick(history)
	if l.keep != 0 && l.keep <= l.applied {
		kept = min(max(l.applied-l.keep, history), maxKept)
	}
	if l.applied-l.base >= kept+history/4 {
		l.forget(l.applied - kept)
	}
	return f
}

func (l *log) forget(through Tick) {
	l.baseEpoch = l.epochAt(through)
	l.frames = slices.Delete(l.frames, 0, int(through-l.base))
	l.base = through
}

func (l *log) restore(at Checkpoint) {
	// Frames after the snapshot have been acknowledged, so they stay unless they contradict it.
	agrees := at.Tick >= l.base && at.Tick <= l.last() && l.epochAt(at.Tick) == at.FrameEpoch
	if !agrees {
		*l = log{base: at.Tick, baseEpoch: at.FrameEpoch}
	}
	l.applied, l.confirmed = at.Tick, max(l.confirmed, at.Tick)
	l.appliedVoters = slices.Compact(slices.Sorted(slices.Values(at.Voters)))
	l.voters = l.appliedVoters
	for _, f := range l.run(at.Tick+1, l.last()) {
		l.voters = l.voters.toggled(f.Toggle)
	}
}

// pendingToggle returns the member that an unconfirmed voter change names.
func (l *log) pendingToggle() Member {
	for t := l.last(); t > l.confirmed; t-- {
		if m := l.at(t).Toggle; m != 0 {
			return m
		}
	}
	return 0
}

// earlyFrame is a frame that cannot join the log, yet or ever.
type earlyFrame struct {
	Frame
	official bool // from the current epoch's coordinator
}

// earlyFrames is sorted by tick.
type earlyFrames []earlyFrame

// maxEarly is how far past the log's end frames are kept.
const maxEarly = MaxSpares + window

func (e earlyFrames) search(t Tick) (int, bool) {
	i := sort.Search(len(e), func(i int) bool { return e[i].Tick >= t })
	return i, i < len(e) && e[i].Tick == t
}

func (e earlyFrames) last() Tick {
	if len(e) == 0 {
		return 0
	}
	return e[len(e)-1].Tick
}

func (e earlyFrames) find(t Tick) *earlyFrame {
	if i, found := e.search(t); found {
		return &e[i]
	}
	return nil
}

func (e *earlyFrames) put(f earlyFrame) {
	if i, found := e.search(f.Tick); found {
		(*e)[i] = f
	} else {
		*e = slices.Insert(*e, i, f)
	}
}

func (e *earlyFrames) dropThrough(t Tick) {
	i, _ := e.search(t + 1)
	*e = slices.Delete(*e, 0, i)
}

func (e earlyFrames) demote() {
	for i := range e {
		e[i].official = false
	}
}
