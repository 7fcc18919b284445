package failover

import (
	"time"

	"github.com/understudy/understudy/games"
)

// A Delivery has some members pass on reports and frames for others. The log only sends
// up, down and to the voters; with no Delivery it does all three straight.
// Package topology/relay has one.
type Delivery interface {
	// Via returns the member through which another should get the coordinator's frames, or 0 for straight.
	Via(m Member) Member
	// Tends reports whether a member's usual way leads through this node.
	Tends(m Member) bool
	// Trusts reports whether one member may speak for another, and pass frames to it.
	Trusts(via, m Member) bool
	// Up may change a report, and send it. It returns false to have the node send it straight.
	Up(Carrier, *Report) bool
	// Take is offered a report that asks to be passed on, and says whether it will. Flush is its time to, once a tick.
	Take(Carrier, Member, *Report) bool
	Flush(Carrier)
	// Down says whether a member gets a kind of frame from this node, and at what cost to others.
	Down(c Carrier, to Member, kind Passing) (Urgency, bool)
	// Receive takes what another member's Delivery gave to Carrier.Post.
	Receive(c Carrier, from Member, body *games.Reader)
}

// Passing is a kind of frame on its way down.
type Passing uint8

// A node makes frames as coordinator or as backup, and may pass on those that it gets from either.
const (
	OwnFrame Passing = iota
	OwnSpare
	PassedFrame
	PassedSpare
)

// Pace is what a node is told of the time that its sending takes. The zero value is no time at all.
type Pace struct {
	// Asking is how long one question takes to leave.
	Asking time.Duration
	// RepairBytes, unless 0, is the most old frames to send one member at a time.
	RepairBytes int
}

// SetPace slows what the node would otherwise do once a tick.
func (n *Node) SetPace(pace Pace) { n.pace = pace }

// timeToAskAll is how long a question to every voter takes to leave.
func (n *Node) timeToAskAll() time.Duration {
	return min(time.Duration(len(n.log.voters))*n.pace.Asking, time.Second)
}

// A Carrier is a node as its Delivery sees it. It is valid during the call that it is given to.
type Carrier struct{ n *Node }

// A Situation is what a Delivery goes by.
type Situation struct {
	Now                 time.Duration // as Now.Ran
	Tick                Tick          // of the latest report
	Coordinator, Backup Member        // or 0
	Leading             bool
	// Flagging: the node has given up on its frames. Deaf: the coordinator says that it misses the node's reports.
	Flagging, Deaf bool
	// FrameLate: none has come by the usual way for longer than chance explains.
	FrameLate bool
	// Unapplied is how long no frame has been confirmed here, and Waiting how much of that it has flagged.
	Unapplied, Waiting time.Duration
	// AskingAll is how long a question to every voter takes.
	AskingAll time.Duration
}

// Situation returns how the node stands.
func (c Carrier) Situation() Situation {
	n := c.n
	return Situation{
		Now: n.now.Ran, Tick: n.reportTick, Coordinator: n.coordinator, Backup: n.backup.member(), Leading: n.role == leading,
		Flagging: n.flagging, Deaf: n.since(n.deafAt) < VoterSilence, FrameLate: n.since(n.usualAt) > n.detector.patience(),
		Unapplied: n.since(n.appliedAt), Waiting: n.since(max(n.flagAt, n.appliedAt)), AskingAll: n.timeToAskAll(),
	}
}

// Heard reports whether a member has spoken since the frames stopped, and Declines whether it has refused to pass reports on.
func (c Carrier) Heard(m Member) bool    { return c.n.heardLately(c.n.remotes[m]) }
func (c Carrier) Declines(m Member) bool { return c.n.remotes[m] != nil && c.n.remotes[m].declines }

// Asked returns how long ago a member's last report came straight here, and whether that asked to be passed on.
func (c Carrier) Asked(m Member) (ago time.Duration, forward bool) {
	r := c.n.remotes[m]
	return c.n.since(r.direct), r.wantsHelp
}

// Choice returns whom the node's flag names, or 0.
func (c Carrier) Choice() Member { return c.n.report.Choice }

// Send sends a report of this node's. 0 and the node itself are skipped, here and in Post.
func (c Carrier) Send(to Member, report *Report) { c.n.send(to, report) }

// Post sends a message for other members' Deliveries.
func (c Carrier) Post(write func(*games.Writer), to ...Member) {
	data := c.n.encode(parcel(write))
	for _, m := range to {
		c.n.post(m, Control, data)
	}
}

// Deliver gives the node a member's report that has come in another's message.
func (c Carrier) Deliver(via, from Member, report *Report) {
	n := c.n
	switch r := n.remotes[from]; {
	case from == via:
		n.onReport(r, report)
	case r != nil && r != n.self && n.delivery.Trusts(via, from):
		n.takeReport(r, report)
		if report.Flag {
			n.takeFlag(r, report, n.flagIsFresh(n.remotes[via]))
		}
	}
}

// A parcel is a message of the Delivery's.
type parcel func(*games.Writer)

func (parcel) kind() kind              { return kindParcel }
func (p parcel) write(w *games.Writer) { p(w) }

// straight is the Delivery of a node that was given none.
type straight struct{}

func (straight) Via(Member) Member                      { return 0 }
func (straight) Tends(Member) bool                      { return false }
func (straight) Trusts(_, _ Member) bool                { return false }
func (straight) Up(Carrier, *Report) bool               { return false }
func (straight) Take(Carrier, Member, *Report) bool     { return false }
func (straight) Flush(Carrier)                          {}
func (straight) Receive(Carrier, Member, *games.Reader) {}

func (straight) Down(c Carrier, to Member, kind Passing) (Urgency, bool) {
	ago, _ := c.Asked(to)
	return Newest, ago <= VoterSilence && (kind == OwnFrame || kind == OwnSpare)
}
