package failover

import (
	"cmp"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
)

const (
	tick = TickPeriod

	// staleTicks is how far past the last confirmation play may still count. A
	// stall that lasts longer leaves the rest of its ticks idle.
	staleTicks = 25
	// window is the most frames that a coordinator leaves unconfirmed: a little
	// over VoterSilence, so that it drops a dead voter before it has to stop.
	window = 30
	// history is how many applied frames are kept to repair other members, and
	// maxKept how many when Keep asks for more: five minutes.
	history, maxKept = 512, 7500

	// slack covers timers that fire late.
	slack = 4 * time.Millisecond
	// never is long before any time that a node sees.
	never = -time.Duration(1 << 60)
)

// A role is a node's part in the current epoch. Each has one function that enters it.
type role uint8

const (
	following role = iota // becomeFollower; the coordinator may be unknown as yet
	standing              // becomeCandidate
	leading               // becomeCoordinator
)

// A Node is one member's side of the protocol. It is not safe for concurrent use.
type Node struct {
	cfg Config
	now Now
	outbox
	decoder decoder

	strategy       Strategy
	restful        bool
	brisk          bool
	frameBytes     int
	ranked         []*remote
	remotes        map[Member]*remote
	self           *remote
	leader, backup *remote // or nil; chooseBackup keeps them current

	role        role
	epoch       Epoch
	votedFor    Member // in epoch
	coordinator Member // of epoch; 0 until known
	deposed     Member // the last one known, until a frame of its successor is applied

	log       log
	early     earlyFrames
	hash      uint32 // of the state at log.applied
	matched   Tick   // the log equals that of epoch's coordinator up to here
	newest    Tick   // the latest official frame seen in epoch
	told      Tick   // the most that epoch's coordinator says is confirmed
	echoed    Tick   // up to here, epoch's frames repeat what members were shown before it
	spareTick Tick   // the last tick for which the work of a backup is done
	rollbacks int

	delivery Delivery
	pace     Pace

	reporting
	watching
	election
	coordinating
}

// New returns a node at a checkpoint. To open a room, give every first member
// Checkpoint{Epoch: 1, Coordinator: c, Voters: v}.
func New(cfg Config, at Checkpoint, roster Roster, now Now) *Node {
	n := &Node{cfg: cfg, now: now, outbox: outbox{prefix: cfg.Prefix}, delivery: cmp.Or[Delivery](cfg.Delivery, straight{})}
	n.detector = newDetector(cfg.FlagTicks, now.Ran)
	n.liveAt, n.appliedAt, n.deafAt = now.Ran, now.Ran, never
	n.Restore(at, roster, now)
	if at.Coordinator == cfg.Self {
		n.becomeCoordinator()
	}
	return n
}

// Restore jumps to a snapshot, which must not be older than Status.Applied.
// Votes and acknowledgements stay binding, so the frames after it are kept.
func (n *Node) Restore(at Checkpoint, roster Roster, now Now) {
	n.now = now
	n.enter(max(at.Epoch, at.FrameEpoch))
	if at.Epoch == n.epoch {
		n.follow(at.Coordinator)
	}
	n.log.restore(at)
	n.matched = max(min(n.matched, n.log.last()), n.log.confirmed)
	n.SetRoster(roster)
	for _, r := range n.ranked {
		r.advanceTo(at.NextInput[r.Member])
	}
	n.nextSeq = max(n.nextSeq, n.self.next)
	n.detector.restart(now.Ran)
	n.extendLog()
}

// Checkpoint describes the log at Status.Applied.
func (n *Node) Checkpoint() Checkpoint {
	at := Checkpoint{
		Tick: n.log.applied, FrameEpoch: n.log.epochAt(n.log.applied), Epoch: n.epoch, Coordinator: n.coordinator,
		Voters: slices.Clone(n.log.appliedVoters), NextInput: make(map[Member]uint32, len(n.ranked)),
	}
	for _, r := range n.ranked {
		at.NextInput[r.Member] = r.next
	}
	return at
}

// Keep holds on to the frames after a tick, for five minutes at most, so that a
// member can catch up from a snapshot that is slow to reach it. 0 lets them go.
func (n *Node) Keep(after Tick) { n.log.keep = after }

// SetRoster takes the roster as of Status.Applied.
func (n *Node) SetRoster(roster Roster) {
	known := n.remotes
	n.strategy, n.restful = roster.Strategy, roster.Restful
	n.brisk = roster.Brisk
	n.frameBytes = min(cmp.Or(roster.FrameBytes, MaxFrameBytes), MaxFrameBytes)
	n.remotes = make(map[Member]*remote, len(roster.Places))
	n.ranked = n.ranked[:0]
	for _, place := range roster.Places {
		r := known[place.Member]
		if r == nil {
			r = newRemote(n.now.Ran)
		}
		r.Place = place
		n.remotes[place.Member] = r
		n.ranked = append(n.ranked, r)
	}
	n.self = cmp.Or(n.remotes[n.cfg.Self], n.self, &remote{Place: Place{Member: n.cfg.Self}})
	n.chooseBackup()
}

// chooseBackup follows every change of the roster, the voters or the coordinator.
func (n *Node) chooseBackup() {
	n.leader, n.backup = n.remotes[n.coordinator], nil
	if n.strategy == Reelect {
		return
	}
	for _, r := range n.ranked {
		hasLed := r.Member == n.coordinator || r.Member == n.deposed
		if !hasLed && r.Voting && n.log.appliedVoters.has(r.Member) {
			n.backup = r
			return
		}
	}
}

// SetPath takes a measurement of the way to a member. Without any, members are
// taken to be on one LAN.
func (n *Node) SetPath(m Member, path Path) {
	if r := n.remotes[m]; r != nil {
		r.Path, r.shortest = path, min(cmp.Or(r.shortest, path.RoundTrip), path.RoundTrip)
	}
}

// SetHash takes a summary of the state at Status.Applied, for others to compare with theirs.
func (n *Node) SetHash(hash uint32) { n.hash = hash }

// Receive handles a message from a member, and keeps its memory. One that is
// malformed, or from outside the roster, is ignored.
func (n *Node) Receive(now Now, from Member, data []byte) {
	n.now = now
	r := n.remotes[from]
	if r == nil || r == n.self {
		return
	}
	if len(data) > 0 && kind(data[0]) == kindParcel {
		r.heard, n.decoder.reader = now.Ran, games.Reader{Data: data[1:]}
		n.delivery.Receive(Carrier{n}, from, &n.decoder.reader)
		return
	}
	msg, err := n.decoder.decode(data)
	if err != nil {
		return
	}
	r.heard = now.Ran
	switch m := msg.(type) {
	case *Report:
		n.onReport(r, m)
	case *hurried:
		n.onHurried(r, m)
	case *frames:
		n.onFrames(r, m)
	case *status:
		n.onStatus(r, m)
	case *poll:
		n.onPoll(r)
	case *pledge:
		n.onPledge(r, m)
	case *voteRequest:
		n.onVoteRequest(r, m)
	case *vote:
		n.onVote(r, m)
	case *handover:
		n.onHandover(r, m)
	}
}

// Advance does what is due, and returns how long until something next is.
func (n *Node) Advance(now Now) time.Duration {
	n.now = now
	n.sendHurried()
	if n.role == leading {
		return min(n.makeFrames(), n.makeSpares(), n.reportIfDue())
	}
	return min(n.watchCoordinator(), n.makeSpares(), n.reportIfDue())
}

// NextConfirmed returns the next confirmed frame, if there is one. Each input
// comes once, and a member's come in order. Apply the frame, then call SetHash,
// and SetRoster if that has changed.
func (n *Node) NextConfirmed() (Frame, bool) {
	if n.log.applied == n.log.confirmed {
		return Frame{}, false
	}
	f := n.log.apply()
	f.Inputs = n.countInputs(f.Inputs)
	tookOver := f.Epoch == n.epoch && n.deposed != 0
	if tookOver {
		n.deposed = 0
	}
	if tookOver || f.Toggle != 0 {
		n.chooseBackup()
	}
	n.liveAt, n.appliedAt = n.now.Ran, n.now.Ran
	return f, true
}

// countInputs returns the inputs that have their member's next number. A frame
// may hold others, since an election can propose an input a second time.
func (n *Node) countInputs(all []Input) []Input {
	counted := all
	for i, in := range all {
		r := n.remotes[in.Member]
		counts := r != nil && in.Seq == r.next
		if counts {
			r.advanceTo(in.Seq + 1)
		}
		if intact := len(counted) == len(all); !counts && intact {
			counted = slices.Clone(all[:i]) // The log's copy must stay whole.
		} else if counts && !intact {
			counted = append(counted, in)
		}
	}
	return counted
}

// enter moves to a later epoch, whose coordinator is not yet known.
func (n *Node) enter(epoch Epoch) {
	if epoch <= n.epoch {
		return
	}
	n.deposed = cmp.Or(n.coordinator, n.deposed)
	n.epoch, n.votedFor = epoch, 0
	n.matched, n.newest, n.told, n.echoed = n.log.confirmed, 0, 0, 0
	n.early.demote()
	for _, r := range n.ranked {
		r.held, r.repairedTo, r.flaggedUs = 0, 0, never
	}
	n.becomeFollower(0)
}

// follow notes who coordinates the current epoch. Hearsay never makes this node the coordinator.
func (n *Node) follow(coordinator Member) {
	if n.coordinator == 0 && coordinator != 0 && coordinator != n.cfg.Self {
		n.becomeFollower(coordinator)
		n.flagging = false
		n.detector.restart(n.now.Ran)
	}
}

func (n *Node) becomeFollower(coordinator Member) {
	n.role, n.coordinator = following, coordinator
	n.election, n.coordinating = election{}, coordinating{}
	n.chooseBackup()
}

func (n *Node) since(t time.Duration) time.Duration { return n.now.Ran - t }

// takesTurn spreads a chore that each member has every so many ticks over those ticks.
func takesTurn(m Member, t Tick, every uint32) bool { return (uint32(m)+uint32(t))%every == 0 }
