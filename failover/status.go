package failover

import "time"

// Status is how a node stands. Do not change its slices.
type Status struct {
	// Epoch is the latest heard of, and Coordinator is its coordinator, or 0 if unknown.
	Epoch       Epoch
	Coordinator Member
	// Backup is next in line, or 0 if there is none.
	Backup Member
	// Voters is as of the last frame held.
	Voters []Member
	// Leading: this node is the coordinator. Steady: a frame of Epoch has been applied.
	Leading, Steady bool

	// Applied is the last tick that NextConfirmed gave.
	Applied Tick
	// Logged is the last tick in this node's log, and Newest the last for which it has any frame.
	Logged, Newest Tick
	// Horizon is the tick that an input made now asks for.
	Horizon Tick
	// Pending is this node's inputs that are not yet applied.
	Pending []Input
	// Stalled is how long nothing has been confirmed, here or at any member that answers.
	Stalled time.Duration
	// Unled is how long no coordinator has been elected, or has brought this node a frame. It is 0 while Leading.
	Unled time.Duration

	// Lead is how long before its tick a report leaves.
	Lead time.Duration
	// Loss is the share of the coordinator's frames lost lately.
	Loss float64
	// Rollbacks counts the frames that replaced a different one already shown.
	Rollbacks int
	// Frames counts those held.
	Frames int
}

// Status returns how the node stands. It is cheap, and changes nothing.
func (n *Node) Status() Status {
	return Status{
		Epoch: n.epoch, Coordinator: n.coordinator, Backup: n.backup.member(), Voters: n.log.voters,
		Leading: n.role == leading, Steady: n.steady(),
		Applied: n.log.applied, Logged: n.log.last(), Newest: max(n.log.last(), n.early.last()), Horizon: n.horizon(), Pending: n.self.inbox, Stalled: n.stalled(), Unled: n.unled(),
		Lead: n.reportLead, Loss: n.detector.loss, Rollbacks: n.rollbacks, Frames: len(n.log.frames) + len(n.early),
	}
}

// MemberStatus is what a node knows of one member.
type MemberStatus struct {
	// NextInput is the number of its first input that is not yet applied.
	NextInput uint32
	// Inputs are those of its unapplied inputs that have reached this node. Do not change them.
	Inputs []Input
	// Unheard is how long it has said nothing to this node.
	Unheard time.Duration

	// The rest mean something at the coordinator only.

	// Held is the last frame that it has acknowledged in this epoch.
	Held Tick
	// Unreported is how long its reports have been missing.
	Unreported time.Duration
	// Lagging: its reports have for some time been scarce, or far later than its path explains.
	Lagging bool
}

// Member returns what the node knows of a member of the roster.
func (n *Node) Member(m Member) MemberStatus {
	switch r := n.remotes[m]; r {
	case nil:
		return MemberStatus{Unheard: n.since(never)}
	case n.self:
		return MemberStatus{NextInput: r.next, Inputs: r.inbox, Held: n.matched}
	default:
		return MemberStatus{
			NextInput: r.next, Inputs: r.inbox, Unheard: n.since(r.heard),
			Held: r.held, Unreported: n.since(r.reported), Lagging: r.punctuality.lagging(),
		}
	}
}

// Frame returns the best guess at the frame for a tick after Status.Applied, or
// nil. It is valid until the next call that changes the node.
func (n *Node) Frame(t Tick) *Frame {
	if t > n.log.applied && t <= n.log.last() {
		return n.log.at(t)
	}
	if e := n.early.find(t); e != nil {
		return &e.Frame
	}
	return nil
}

func (n *Node) steady() bool { return n.coordinator != 0 && n.log.epochAt(n.log.applied) == n.epoch }

func (n *Node) stalled() time.Duration { return n.since(n.liveAt) }

func (n *Node) unled() time.Duration {
	if n.role == leading {
		return 0
	}
	return n.since(n.detector.frameAt)
}
