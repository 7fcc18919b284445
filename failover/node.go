// Package failover is the tick protocol: reports go up, frames come down, and
// the log of frames outlives its coordinator.
//
// The log follows Raft with one entry per tick. To this package an input is
// bytes and the rank order a list. It is pure: the caller hands in messages and
// the time, sends what it finds in the outbox, and takes confirmed frames from
// NextConfirmed.
package failover

import (
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/wire"
)

// Strategy is what the backup does.
type Strategy uint8

const (
	// Hot sends the backup's own frame on every tick.
	Hot Strategy = iota
	// Standby sends it when the coordinator's is overdue.
	Standby
	// Reelect has no backup.
	Reelect
)

// StrategyNames is indexed by Strategy.
var StrategyNames = []string{"hot", "standby", "reelect"}

func (s Strategy) String() string { return StrategyNames[s] }

const (
	tick = wire.TickPeriod

	// DefaultFlagTicks is the silence that raises a departure flag. With one
	// tick, 5% loss would depose a coordinator dozens of times in ten minutes.
	DefaultFlagTicks = 3
	// VoterSilence is how long a voter may go unheard and still vote.
	VoterSilence = time.Second
	// Window is the most frames that a coordinator leaves unconfirmed.
	Window = 40
	// History is how many applied frames are kept to repair other members.
	History = 512
	// MaxPending is the most inputs that a member may have unconfirmed.
	MaxPending = 1024

	// slack covers timers that fire late.
	slack = 4 * time.Millisecond
	// never is long before any time that a node sees.
	never = -time.Duration(1 << 60)
)

// Now is the time, on two clocks.
type Now struct {
	// Room is shared by all members and says which tick is due.
	Room time.Duration
	// Ran stands still while this process does. Silence is measured on it.
	Ran time.Duration
}

// Config is fixed for the life of a node.
type Config struct {
	Self      wire.Member
	FlagTicks int
}

// A Place is one member's line in the roster.
type Place struct {
	Member wire.Member
	Voting bool // it should be a voter
	// Head, unless 0, stands between it and the coordinator, and Deputy between
	// it and the backup.
	Head, Deputy wire.Member
}

// Roster is what the replicated state tells the protocol.
type Roster struct {
	Strategy Strategy
	Places   []Place // every member, best rank first
	// Rounds is how many ticks the coordinator of a room in groups would need to
	// send every member a frame. Over 1, the room is narrow.
	Rounds int
	// FrameBytes is how large a frame that coordinator can send on every tick.
	FrameBytes int
}

// An Arrival is the first frame for a tick, from the network or made here.
type Arrival struct {
	Tick wire.Tick
	From wire.Member
}

// Output collects what a node has to say. The caller empties it.
type Output struct {
	wire.Outbox
	Arrivals []Arrival
	// Rollbacks counts frames that replaced a different one already shown.
	Rollbacks int
	// SnapshotFrom is a member whose frames start after this node's end.
	SnapshotFrom wire.Member
	// Claim is the coordinator's latest word on the state. Tick 0 is none.
	Claim Claim
}

// A Claim is the hash of the state after a tick.
type Claim struct {
	Tick wire.Tick
	Hash uint32
}

// remote is what a node knows of one member, itself included.
type remote struct {
	Place
	next  uint32         // its next input after the applied frames
	inbox []wire.Pending // by Seq, none below next
	// cursor is scratch space for buildFrame.
	cursor uint32

	rtt         time.Duration
	heard       time.Duration // anything, directly
	reported    time.Duration // a report, by any path
	direct      time.Duration // a report, directly
	forwardedAt time.Duration // it asked us to forward
	answered    time.Duration // we sent it a Status
	asked       time.Duration // we first sent it our current flag

	held       wire.Tick // in the current epoch
	repairedTo wire.Tick
	repairAt   time.Duration // before this, repairs up to repairedTo may be on their way

	forwarding bool          // its last direct report asked for help
	flagged    time.Duration // it flagged and named us
}

// A Node is one member's side of the protocol.
type Node struct {
	Config
	out *Output
	now Now

	strategy   Strategy
	ranked     []*remote
	remotes    map[wire.Member]*remote
	self       *remote
	grouped    bool
	narrow     bool
	rounds     wire.Tick // 0 unless narrow
	frameBytes int

	epoch       wire.Epoch
	votedFor    wire.Member // in epoch
	coordinator wire.Member // of epoch; 0 until known
	deposed     wire.Member // the last one known, until the roster reflects its successor

	log  log
	hash uint32 // of the state at log.applied
	// matched: the log equals that of epoch's coordinator up to here.
	// log.applied <= log.confirmed <= matched <= log.last().
	matched wire.Tick
	newest  wire.Tick // the latest official frame seen in epoch
	told    wire.Tick // the most that epoch's coordinator says is confirmed
	early   earlyFrames

	outgoing
	watch
	election
	leading

	spareTick wire.Tick // the last tick for which the backup's work is done
	// Messages are built here, so that sending allocates nothing.
	frames wire.Frames
	report wire.Report
	spare  [1]wire.Frame
}

// New returns a node at a checkpoint. If that names it as coordinator, it is
// opening a room or a fork.
func New(cfg Config, at wire.Checkpoint, roster Roster, now Now, out *Output) *Node {
	n := &Node{Config: cfg, out: out, now: now, remotes: map[wire.Member]*remote{}}
	n.progressAt, n.liveAt, n.deafAt = now.Ran, now.Ran, never
	n.Restore(at, roster, now)
	if at.Coordinator == cfg.Self {
		n.lead()
	}
	return n
}

// Restore jumps to a snapshot, which must not be older than Applied. Votes and
// acknowledgements stay binding, so the frames after it are kept.
func (n *Node) Restore(at wire.Checkpoint, roster Roster, now Now) {
	n.now = now
	n.enter(at.Epoch)
	if at.Epoch == n.epoch {
		n.follow(at.Coordinator)
	}
	n.log.restore(at)
	n.matched = max(min(n.matched, n.log.last()), n.log.confirmed)
	n.SetRoster(roster)
	for _, c := range at.Cursors {
		if r := n.remotes[c.Member]; r != nil {
			r.advanceTo(c.Next)
		}
	}
	n.nextSeq = max(n.nextSeq, n.self.next)
	n.progressAt = now.Ran
	n.extendLog()
}

// Checkpoint describes the log at Applied.
func (n *Node) Checkpoint() wire.Checkpoint {
	at := wire.Checkpoint{
		Tick: n.log.applied, FrameEpoch: n.log.epochAt(n.log.applied),
		Epoch: n.epoch, Coordinator: n.coordinator, Voters: slices.Clone(n.log.appliedVoters),
	}
	for _, r := range n.ranked {
		at.Cursors = append(at.Cursors, wire.Cursor{Member: r.Member, Next: r.next})
	}
	return at
}

// SetRoster takes the roster as of Applied.
func (n *Node) SetRoster(roster Roster) {
	known := n.remotes
	n.strategy, n.grouped, n.narrow, n.rounds = roster.Strategy, false, roster.Rounds > 1, 0
	if n.frameBytes = wire.MaxFrameBytes; n.narrow {
		n.rounds, n.frameBytes = wire.Tick(min(roster.Rounds, maxRounds)), min(roster.FrameBytes, n.frameBytes)
	}
	n.remotes = make(map[wire.Member]*remote, len(roster.Places))
	n.ranked = n.ranked[:0]
	for _, place := range roster.Places {
		r := known[place.Member]
		if r == nil {
			// A newcomer gets the benefit of the doubt for VoterSilence.
			r = &remote{heard: never, reported: n.now.Ran, direct: n.now.Ran,
				forwardedAt: never, answered: never, asked: never, flagged: never}
		}
		r.Place = place
		n.remotes[place.Member] = r
		n.ranked = append(n.ranked, r)
		n.grouped = n.grouped || place.Head != 0
	}
	if self := n.remotes[n.Self]; self != nil {
		n.self = self
	} else if n.self == nil {
		n.self = &remote{Place: Place{Member: n.Self}}
	}
}

// SetRoundTrip takes a measurement of the path to a member.
func (n *Node) SetRoundTrip(m wire.Member, rtt time.Duration) {
	if r := n.remotes[m]; r != nil {
		r.rtt = rtt
	}
}

// Receive handles a message from an authenticated member.
func (n *Node) Receive(now Now, from wire.Member, msg wire.Message) {
	n.now = now
	r := n.remotes[from]
	if r == nil || from == n.Self {
		return
	}
	r.heard = now.Ran
	switch m := msg.(type) {
	case *wire.Report:
		n.onReport(r, m)
	case *wire.Batch:
		n.onBatch(r, m)
	case *wire.Frames:
		n.onFrames(r, m)
	case *wire.Status:
		n.onStatus(r, m)
	case *wire.Poll:
		n.onPoll(r)
	case *wire.VoteRequest:
		n.onVoteRequest(r, m)
	case *wire.Vote:
		n.onVote(r, m)
	case *wire.Handover:
		n.onHandover(r, m)
	}
}

// Advance does what is due, and returns how long until something next is.
func (n *Node) Advance(now Now) time.Duration {
	n.now = now
	if n.Leading() {
		return min(n.makeFrames(), n.reportIfDue())
	}
	return min(n.watchCoordinator(), n.makeSpares(), n.reportIfDue())
}

// NextConfirmed returns the next confirmed frame, with each input that counts:
// the one that its member's cursor is waiting for. The caller applies it, then
// calls SetHash, and SetRoster if that changed.
func (n *Node) NextConfirmed() (wire.Frame, bool) {
	if n.log.applied == n.log.confirmed {
		return wire.Frame{}, false
	}
	f := n.log.apply()
	all := f.Inputs
	for i, in := range all {
		r := n.remotes[in.Member]
		counts := r != nil && in.Seq == r.next
		if counts {
			r.advanceTo(in.Seq + 1)
		}
		if intact := len(f.Inputs) == len(all); !counts && intact {
			f.Inputs = slices.Clone(all[:i]) // The log's copy must stay whole.
		} else if counts && !intact {
			f.Inputs = append(f.Inputs, in)
		}
	}
	if f.Epoch == n.epoch {
		n.deposed = 0
	}
	n.liveAt, n.appliedAt = n.now.Ran, n.now.Ran
	return f, true
}

// SetHash takes the hash of the state at Applied.
func (n *Node) SetHash(hash uint32) { n.hash = hash }

func (r *remote) advanceTo(next uint32) {
	r.next = next
	done := 0
	for done < len(r.inbox) && r.inbox[done].Seq < next {
		done++
	}
	r.inbox = slices.Delete(r.inbox, 0, done)
}

// enter moves to a later epoch, whose coordinator is not yet known.
func (n *Node) enter(epoch wire.Epoch) {
	if epoch <= n.epoch {
		return
	}
	if n.coordinator != 0 {
		n.deposed = n.coordinator
	}
	n.epoch, n.votedFor, n.coordinator = epoch, 0, 0
	n.matched, n.newest, n.told = n.log.confirmed, 0, 0
	n.early.demote()
	n.election, n.leading = election{}, leading{}
	for _, r := range n.ranked {
		r.held, r.repairedTo, r.flagged = 0, 0, never
	}
}

// follow notes who coordinates the current epoch. Only an election, or New,
// makes this node the coordinator.
func (n *Node) follow(coordinator wire.Member) {
	if n.coordinator != 0 || coordinator == 0 || coordinator == n.Self {
		return
	}
	n.coordinator, n.election = coordinator, election{}
	n.progressAt, n.flagging = n.now.Ran, false
}

func (n *Node) since(t time.Duration) time.Duration { return n.now.Ran - t }

// Leading reports whether this node is the coordinator.
func (n *Node) Leading() bool { return n.coordinator == n.Self }

// Coordinator returns the current epoch's coordinator, or 0 if unknown.
func (n *Node) Coordinator() wire.Member { return n.coordinator }

// Epoch returns the latest epoch heard of.
func (n *Node) Epoch() wire.Epoch { return n.epoch }

// Steady reports whether a frame of the current epoch has been applied.
func (n *Node) Steady() bool { return n.coordinator != 0 && n.log.epochAt(n.log.applied) == n.epoch }

// Backup returns the member next in line, or 0 if the strategy has none.
func (n *Node) Backup() wire.Member {
	if n.strategy == Reelect {
		return 0
	}
	for _, r := range n.ranked {
		if r.Member != n.coordinator && r.Member != n.deposed && r.Voting && n.log.appliedVoters.has(r.Member) {
			return r.Member
		}
	}
	return 0
}

// Applied returns the last tick that NextConfirmed gave.
func (n *Node) Applied() wire.Tick { return n.log.applied }

// Voters returns the voters as of the last frame held. Do not change them.
func (n *Node) Voters() []wire.Member { return n.log.voters }

// Stalled returns how long nothing has been confirmed, here or at any member
// that answers this node's flag.
func (n *Node) Stalled() time.Duration { return n.since(n.liveAt) }

// Unreported returns how long a member's reports have been missing. It means
// something at the coordinator only.
func (n *Node) Unreported(m wire.Member) time.Duration {
	if r := n.remotes[m]; r != nil && m != n.Self {
		return n.since(r.reported)
	}
	return 0
}

// Reported reports whether a member has acknowledged a frame in this epoch.
func (n *Node) Reported(m wire.Member) bool {
	r := n.remotes[m]
	return m == n.Self || r != nil && r.held > 0
}

// HeardWithin reports whether a member has spoken to this node lately.
func (n *Node) HeardWithin(m wire.Member, d time.Duration) bool {
	r := n.remotes[m]
	return m == n.Self || r != nil && n.since(r.heard) <= d
}

// Speculative returns the best guess at the frame for a tick after Applied.
func (n *Node) Speculative(t wire.Tick) *wire.Frame {
	if t > n.log.applied && t <= n.log.last() {
		return n.log.at(t)
	}
	if e := n.early.find(t); e != nil {
		return &e.Frame
	}
	return nil
}

// NextInput returns the number of a member's first input that is not yet applied.
func (n *Node) NextInput(m wire.Member) uint32 {
	if r := n.remotes[m]; r != nil {
		return r.next
	}
	return 0
}

// Footprint returns how many frames and inputs the node holds.
func (n *Node) Footprint() (frames, inputs int) {
	for _, r := range n.ranked {
		inputs = max(inputs, len(r.inbox))
	}
	return len(n.log.frames) + len(n.early), inputs
}
