package failover

import (
	"time"
)

// TickPeriod is the room time between ticks.
const TickPeriod = 40 * time.Millisecond

// Limits.
const (
	// MaxInputBytes limits the data of one input.
	MaxInputBytes = 900
	// MaxFrameBytes limits the inputs of one frame, so that it fits a datagram.
	MaxFrameBytes = 1000
	// MaxPending is the most inputs that a member may have unconfirmed.
	MaxPending = 1024
	// MaxMembers limits a roster.
	MaxMembers = 512
	// MaxSpares is how many ticks spare frames may run past the confirmed one.
	MaxSpares = 125
	// VoterSilence is how long a voter may go unheard and still vote.
	VoterSilence = time.Second
)

// Member numbers one run of a process. Numbers start at 1 and are never reused:
// a process that restarts has forgotten its votes, so it must be a new member.
type Member uint32

// Tick numbers the frames of a log, from 1.
type Tick uint32

// Due returns the room time of the tick.
func (t Tick) Due() time.Duration { return time.Duration(t) * TickPeriod }

// TickAt returns the last tick due at or before a room time.
func TickAt(room time.Duration) Tick { return Tick(max(room, 0) / TickPeriod) }

// Epoch numbers the elections. An epoch has at most one coordinator.
type Epoch uint32

// Now is the time, on two clocks.
type Now struct {
	// Room is shared by all members, and says which tick is due. See package clock.
	Room time.Duration
	// Ran stands still while this process does. Silence is measured on it.
	Ran time.Duration
}

// Strategy is what the backup does.
type Strategy uint8

const (
	// Hot sends a spare frame on every tick.
	Hot Strategy = iota
	// Standby sends one when the coordinator's frame is overdue.
	Standby
	// Reelect has no backup.
	Reelect
)

func (s Strategy) String() string { return [...]string{"hot", "standby", "reelect"}[s] }

// Config is fixed for the life of a node.
type Config struct {
	Self Member
	// FlagTicks, unless 0, gives up on a coordinator after so many silent ticks.
	// Default: a wait that is learnt from the link.
	FlagTicks int
	// Delivery, unless nil, has members pass messages on for one another.
	Delivery Delivery
	// Prefix starts every message, for a transport that carries other traffic
	// too. Take it off before Receive.
	Prefix []byte
}

// A Roster is who is in the room. Every member must derive the same one from
// the confirmed frames. Package topology can choose its order.
type Roster struct {
	Strategy Strategy
	// Places lists every member, best rank first. The first coordinates, by
	// handover, and the next voter is the backup.
	Places []Place
	// FrameBytes limits a frame's inputs. Default: MaxFrameBytes.
	FrameBytes int
	// Restful lets the coordinator send frames two at a time while no inputs come.
	// Only a hot backup keeps screens moving on the ticks between.
	Restful bool
	// Brisk has the voters acknowledge every frame at once, which confirms it up to a tick sooner. It suits few voters.
	Brisk bool
}

// A Place is one member's line in the roster.
type Place struct {
	Member Member
	// Voting says that it should be a voter. The coordinator brings that about.
	Voting bool
}

// A Path is what the driver has measured of the way to a member.
type Path struct {
	RoundTrip time.Duration
	// Direct paths get the inputs that Hurry sends.
	Direct bool
}

// A Checkpoint is where a log stands. With the application's state at Tick, it
// is all that a new member needs.
type Checkpoint struct {
	Tick       Tick
	FrameEpoch Epoch // of the frame at Tick
	// Epoch and Coordinator are the latest known.
	Epoch       Epoch
	Coordinator Member
	Voters      []Member
	// NextInput has the number of each member's first input that is not yet applied.
	NextInput map[Member]uint32
}

// An Input is something that a member did.
type Input struct {
	Member Member
	// Seq counts the member's inputs from 0.
	Seq uint32
	// Tick is the one that it asks for. It is 0 once the input is in a frame.
	Tick Tick
	// Lag is the milliseconds from its making to its tick, up to a second.
	Lag  uint32
	Data []byte
}

// A Frame is the log's entry for one tick. Do not change its inputs.
type Frame struct {
	Tick  Tick
	Epoch Epoch
	// Leader is set in an epoch's first frame, to its coordinator.
	Leader Member
	// Toggle, unless 0, becomes a voter or stops being one.
	Toggle Member
	// Idle marks a tick that passed while the room was stalled: a game stands still in it.
	Idle   bool
	Inputs []Input
}

// Urgency says what to drop when not all can be sent: the higher, the sooner.
type Urgency uint8

const (
	// Control is acknowledgements, flags and votes.
	Control Urgency = iota
	// Newest is a tick's frame.
	Newest
	// Repeat is what is being sent again.
	Repeat
	// Early is an input that a frame will bring anyway.
	Early
)

// A Message is for the driver to send. Most fit a datagram of 1,100 bytes; a
// longer one should go by a reliable stream.
type Message struct {
	To      Member
	Urgency Urgency
	Data    []byte
}

// An Arrival is the first frame for a tick, spare or not, and who made it.
type Arrival struct {
	Tick Tick
	From Member
}

// Work is what a node leaves for its driver. It is valid until Done.
type Work struct {
	Messages []Message
	Arrivals []Arrival
	// Foreseen says that another member's input has come ahead of its frame.
	Foreseen bool
	// Reached is a tick that the coordinator has made, so room time is at least there.
	Reached Tick
	// SnapshotFrom, unless 0, is a member whose frames start after this node's
	// end. Get its state and checkpoint, and call Restore.
	SnapshotFrom Member
	// Hash is what the coordinator gave SetHash after HashTick, unless that is 0.
	HashTick Tick
	Hash     uint32
}
