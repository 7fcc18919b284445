package failover

import "time"

// gather picks the inputs for a tick. Coordinator and backup pick alike from
// the same reports: members take turns, one input each, until the frame is full.
func (n *Node) gather(t Tick) []Input {
	if !n.placeCursors(t) {
		return nil
	}
	var inputs []Input
	space, first := n.frameBytes, int(t%Tick(len(n.ranked)))
	for took := true; took; {
		took = false
		for i := range n.ranked {
			r := n.ranked[(first+i)%len(n.ranked)]
			if in, ok := r.inputFor(t); ok && (in.size() <= space || inputs == nil && !n.overdrawn(t)) {
				inputs = append(inputs, in)
				space -= in.size()
				r.cursor++
				took = true
			}
		}
	}
	return inputs
}

// overdrawn reports whether the frames before a tick have been larger than the roster allows,
// taken together. An input that fits no frame goes alone, but only once the last such is paid for.
func (n *Node) overdrawn(t Tick) bool {
	const memory = 16
	debt := 0
	for earlier := max(t-min(t, memory), n.log.base+1); earlier < t; earlier++ {
		f := n.Frame(earlier)
		if earlier <= n.log.applied {
			f = n.log.at(earlier)
		}
		if debt -= n.frameBytes; f != nil {
			debt += f.inputBytes()
		}
		debt = max(debt, 0)
	}
	return debt > 0
}

// placeCursors points each member's cursor at its first input that is in no
// frame before t. It returns false if no input is waiting at all.
func (n *Node) placeCursors(t Tick) (waiting bool) {
	for _, r := range n.ranked {
		r.cursor = r.next
		waiting = waiting || len(r.inbox) > 0
	}
	for earlier := n.log.applied + 1; waiting && earlier < t; earlier++ {
		f := n.Frame(earlier)
		if f == nil {
			continue
		}
		for _, in := range f.Inputs {
			if r := n.remotes[in.Member]; r != nil && in.Seq == r.cursor {
				r.cursor++
			}
		}
	}
	return waiting
}

// inputFor returns the input at the cursor, if it has come and its tick has.
func (r *remote) inputFor(t Tick) (Input, bool) {
	for _, in := range r.inbox {
		if in.Seq == r.cursor && in.Tick <= t {
			late := uint32(min(t-in.Tick, staleTicks).Due() / time.Millisecond)
			in.Tick, in.Lag = 0, min(in.Lag+late, maxLag)
			return in, true
		}
		if in.Seq >= r.cursor {
			break
		}
	}
	return Input{}, false
}
