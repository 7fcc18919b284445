package failover

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// The explorer runs the real Node through every interleaving of a small room.
// Any packet in flight may be delivered next. One that never is has been lost,
// and a node that takes no further step has crashed, so both are covered.
// Timers are replaced by free choice: any node may stand for election at any
// moment, and a coordinator may make any voter change that mayToggle allows.

type scope struct {
	peers, voters int // the first voters of the peers vote at the start
	ticks         Tick
	elections     int
	voterChanges  int
}

func TestEveryInterleavingIsSafe(t *testing.T) {
	explore(t, []scope{
		{peers: 3, voters: 3, ticks: 2, elections: 1, voterChanges: 1},
		{peers: 3, voters: 3, ticks: 1, elections: 2},
	})
}

func explore(t *testing.T, scopes []scope) {
	for _, s := range scopes {
		name := fmt.Sprintf("%d peers %d voters %d ticks %d elections %d changes", s.peers, s.voters, s.ticks, s.elections, s.voterChanges)
		t.Run(name, func(t *testing.T) {
			e := newExplorer(t, s)
			e.visit(e.start())
			t.Logf("%d states, %d of single nodes", len(e.seen), len(e.nodes))
			if !e.confirmedAfterElection || s.voterChanges > 0 && !e.confirmedChange {
				t.Error("the scope never reached a confirmed epoch change or voter change")
			}
		})
	}
}

// A world holds numbers of interned nodes and packets, so steps can be cached.
type world struct {
	nodes              [4]int32
	packets            []int32 // sorted
	elections, changes int
}

type packet struct {
	from, to Member
	epoch    Epoch
	data     string
}

// An action is a packet's number, or one of these. makeFrame-m toggles member m.
const (
	stand     = -1
	makeFrame = -2
)

type outcome struct {
	node int32
	sent []int32
}

type explorer struct {
	t *testing.T
	scope
	nodes    []*Node
	nodeIDs  map[string]int32
	packets  []packet
	packetID map[packet]int32
	steps    map[[2]int32]outcome
	checked  map[[4]int32]bool
	seen     map[uint64]struct{}
	path     [][2]int32

	confirmedAfterElection, confirmedChange bool
}

func newExplorer(t *testing.T, s scope) *explorer {
	return &explorer{
		t: t, scope: s, nodeIDs: map[string]int32{}, packetID: map[packet]int32{},
		steps: map[[2]int32]outcome{}, checked: map[[4]int32]bool{}, seen: map[uint64]struct{}{},
	}
}

func (e *explorer) start() (w world) {
	at := Checkpoint{Epoch: 1, FrameEpoch: 1, Coordinator: 1}
	roster := Roster{Strategy: Reelect}
	for m := Member(1); int(m) <= e.peers; m++ {
		roster.Places = append(roster.Places, Place{Member: m, Voting: true})
		if int(m) <= e.voters {
			at.Voters = append(at.Voters, m)
		}
	}
	for i := range e.peers {
		w.nodes[i] = e.intern(New(Config{Self: Member(i + 1)}, at, roster, Now{}))
	}
	return w
}

// intern keys a node by all that its next steps depend on while time stands still.
func (e *explorer) intern(n *Node) int32 {
	key := fmt.Sprint(n.cfg.Self, n.epoch, n.votedFor, n.coordinator, n.deposed, n.log, n.matched, n.newest, n.told,
		n.early, slices.Sorted(slices.Values(n.votes)), n.best)
	for _, r := range n.ranked {
		key += fmt.Sprint(" ", r.held)
	}
	if _, ok := e.nodeIDs[key]; !ok {
		e.nodeIDs[key] = int32(len(e.nodes))
		e.nodes = append(e.nodes, n)
	}
	return e.nodeIDs[key]
}

// fresh copies a node, with every throttle open.
func fresh(old *Node) *Node {
	n := *old
	n.outbox, n.decoder = outbox{}, decoder{}
	n.log.frames, n.early, n.votes = slices.Clone(n.log.frames), slices.Clone(n.early), slices.Clone(n.votes)
	n.ranked, n.remotes = nil, map[Member]*remote{}
	for _, r := range old.ranked {
		copied := *r
		copied.answered, copied.repairAt, copied.repairedTo = never, 0, 0
		n.ranked, n.remotes[r.Member] = append(n.ranked, &copied), &copied
	}
	n.self, n.leader, n.lacking = n.remotes[n.cfg.Self], n.remotes[n.coordinator], 0
	return &n
}

func (e *explorer) step(node, action int32) outcome {
	if known, ok := e.steps[[2]int32{node, action}]; ok {
		return known
	}
	n := fresh(e.nodes[node])
	switch {
	case action == stand:
		n.becomeCandidate()
	case action <= makeFrame:
		n.appendFrame(Member(makeFrame-action), false)
		n.applyAll()
		n.broadcast(0, 1)
	default:
		p := e.packets[action]
		held, gap := n.matched, n.newest > n.matched
		n.Receive(Now{}, p.from, []byte(p.data))
		if n.fillReport(); !n.Status().Leading && (n.matched > held || n.report.Gap > 0 && !gap) {
			n.send(n.coordinator, &n.report)
		}
	}
	n.applyAll()
	if err := n.Check(); err != nil {
		e.fail("%v", err)
	}
	result := outcome{node: e.intern(n)}
	for _, sent := range n.work.Messages {
		p := packet{n.cfg.Self, sent.To, n.epoch, string(sent.Data)}
		if _, ok := e.packetID[p]; !ok {
			e.packetID[p] = int32(len(e.packets))
			e.packets = append(e.packets, p)
		}
		result.sent = append(result.sent, e.packetID[p])
	}
	e.steps[[2]int32{node, action}] = result
	return result
}

func (n *Node) applyAll() {
	for ok := true; ok; {
		_, ok = n.NextConfirmed()
	}
}

func decode(t testing.TB, data []byte) message {
	msg, err := new(decoder).decode(data)
	if err != nil {
		t.Fatal(err)
	}
	return msg
}

func (e *explorer) visit(w world) {
	hash := uint64(w.elections<<8 | w.changes)
	for _, ids := range [][]int32{w.nodes[:], w.packets} {
		for _, id := range ids {
			hash = (hash ^ uint64(id)) * 0x9e3779b97f4a7c15
			hash ^= hash >> 29
			hash += 0x632be59bd9b4e019
		}
	}
	if _, ok := e.seen[hash]; ok {
		return
	}
	e.seen[hash] = struct{}{}
	if !e.checked[w.nodes] {
		e.checked[w.nodes] = true
		e.check(w)
	}
	for _, id := range w.packets {
		e.take(w, int(e.packets[id].to-1), id)
	}
	for i := range e.peers {
		n := e.nodes[w.nodes[i]]
		if !n.Status().Leading && w.elections < e.elections {
			next := w
			next.elections++
			e.take(next, i, stand)
		}
		// A later epoch gets one more tick, for the frame that confirms it.
		if !n.Status().Leading || n.log.last() >= e.ticks && n.log.end().epoch == n.epoch {
			continue
		}
		e.take(w, i, makeFrame)
		for m := 1; m <= e.peers && w.changes < e.voterChanges; m++ {
			if n.mayToggle(Member(m)) {
				next := w
				next.changes++
				e.take(next, i, makeFrame-int32(m))
			}
		}
	}
}

func (e *explorer) take(w world, i int, action int32) {
	result := e.step(w.nodes[i], action)
	if result.node == w.nodes[i] && len(result.sent) == 0 {
		return // The same as leaving the packet in flight.
	}
	w.nodes[i] = result.node
	// A packet of an earlier epoch than its receiver's changes nothing there, now or later.
	w.packets = slices.DeleteFunc(slices.Concat(w.packets, result.sent), func(id int32) bool {
		p := &e.packets[id]
		return id == action || p.epoch < e.nodes[w.nodes[p.to-1]].epoch
	})
	slices.Sort(w.packets)
	w.packets = slices.Compact(w.packets)
	e.path = append(e.path, [2]int32{int32(i + 1), action})
	e.visit(w)
	e.path = e.path[:len(e.path)-1]
}

func (e *explorer) check(w world) {
	for _, i := range w.nodes[:e.peers] {
		a := e.nodes[i]
		for _, f := range a.log.run(1, a.log.confirmed) {
			e.confirmedAfterElection = e.confirmedAfterElection || f.Epoch > 1
			e.confirmedChange = e.confirmedChange || f.Toggle != 0
		}
		for _, j := range w.nodes[:e.peers] {
			b := e.nodes[j]
			if a != b && a.Status().Leading && b.Status().Leading && a.epoch == b.epoch {
				e.fail("%d and %d both coordinate epoch %d", a.cfg.Self, b.cfg.Self, a.epoch)
			}
			through := min(a.log.confirmed, b.log.confirmed)
			if b.Status().Leading && b.epoch >= a.epoch {
				through = a.log.confirmed
			}
			for t := Tick(1); t <= through; t++ {
				if t > b.log.last() || a.log.at(t).Epoch != b.log.at(t).Epoch || a.log.at(t).Toggle != b.log.at(t).Toggle {
					e.fail("%d lacks the frame that %d confirmed for tick %d", b.cfg.Self, a.cfg.Self, t)
				}
			}
		}
	}
}

func (e *explorer) fail(format string, args ...any) {
	var trace strings.Builder
	for _, step := range e.path {
		switch action := step[1]; {
		case action == stand:
			fmt.Fprintf(&trace, "\n%d stands", step[0])
		case action <= makeFrame:
			fmt.Fprintf(&trace, "\n%d makes a frame, toggling %d", step[0], makeFrame-action)
		default:
			msg := decode(e.t, []byte(e.packets[action].data))
			fmt.Fprintf(&trace, "\n%d gets from %d %T%+v", step[0], e.packets[action].from, msg, msg)
		}
	}
	e.t.Fatalf("%s, after %d states:%s", fmt.Sprintf(format, args...), len(e.seen), trace.String())
}
