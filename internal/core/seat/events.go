package seat

import (
	"time"

	"github.com/understudy/understudy/games"
)

// Kind is a set of kinds of event.
type Kind uint16

// The kinds of event.
const (
	KindRoles Kind = 1 << iota
	KindFrame
	KindConfirmed
	// KindMessage is what a step of the game sent, and KindObservation what it says of its state. Each is a Message.
	KindMessage
	KindObservation
	KindReset
	KindProblem
	KindChat
	KindMatchStarted
	KindMatchEnded
	KindCutOff
	KindReconnected
	KindKnock
	// KindForeseen is not in AllKinds.
	KindForeseen

	KindGame = KindMessage | KindObservation
	AllKinds = KindForeseen - 1
	// visitorKinds leave out all that is said and done in the room.
	visitorKinds = KindRoles | KindFrame | KindMatchStarted | KindMatchEnded | KindCutOff | KindReconnected
)

// An Event is one of the types below. Later releases may add others.
type Event interface{ event() }

// Roles says who does what, by peer id. It comes first, and on every change.
type Roles struct {
	Epoch       uint32 `json:"epoch"`
	Coordinator string `json:"coordinator"`
	// Backup is "" if there is none.
	Backup string `json:"backup"`
	// Members is in rank order.
	Members []string `json:"members"`
	Voters  []string `json:"voters"`
	// Fork is set in a room that carries on without a majority.
	Fork bool `json:"fork"`
	// Groups lists the members of each group of a large room, its head first.
	Groups [][]string `json:"groups"`
}

// Confirmed is a tick that a majority holds. Ticks come in order, once each;
// only loading a snapshot skips some.
type Confirmed struct {
	Tick uint32
	// Hash is of the whole state, and is the same at every peer.
	Hash uint64
	// Inputs is shared: do not change it.
	Inputs []Input
}

// An Input is what a player did in a tick.
type Input struct {
	Peer string
	// Seat is games.Watcher for a player who has none.
	Seat int
	Message
}

// A Message is a packet that the game sent this player, from confirmed state.
type Message struct {
	// Name is the opcode's, such as "MSG_TURN" or "CHAT".
	Name string
	// Packet's data is shared: do not change it.
	games.Packet
	// Fields describes the data, if the game declares the opcode. It is shared too.
	Fields []games.Field
	// Refusal is set if this is the game's refusal of a move: words to show the player.
	Refusal string
}

// Chat is a line that someone said, free of control characters. In
// Status.Chat, a line with no name is a notice from the room.
type Chat struct {
	Tick uint32 `json:"tick"`
	Name string `json:"name"`
	Text string `json:"text"`
}

// MatchStarted comes before a match's messages, also for a player who joins in the middle.
type MatchStarted struct {
	// Match counts the room's matches from 1.
	Match int    `json:"match"`
	Game  string `json:"game"`
}

// MatchEnded follows each MatchStarted, once that match is over.
type MatchEnded struct {
	Match int
	// Outcome is in words, such as "Ann won: five in a row".
	Outcome string
	// Result is nil if the match was stopped, or if this peer was away when it ended.
	Result *games.Result
	// Unrated is why the result does not count towards ratings, or "" if it does.
	Unrated string
}

// CutOff says that nothing has been confirmed for a second. Unless the others
// come back within ForkIn, the room goes on without them, in a fork.
type CutOff struct {
	ForkIn time.Duration
}

// Reconnected ends a CutOff. Roles says whether this is now a fork.
type Reconnected struct{}

// A Knock is a guest's device that waits for the owner: it asks for an absent
// guest's seat, or has the address of one who was removed.
type Knock struct {
	ID   uint32 `json:"id"`
	Name string `json:"name"`
	// Why follows Name in a sentence.
	Why string `json:"why"`
}

// Frame says that a tick's first frame has come, unconfirmed.
type Frame struct {
	Tick uint32
	// From is the id of the peer that made it.
	From string
}

// Foreseen says that another player's move has come ahead of its frame.
type Foreseen struct{}

// Reset says that this peer's fork has yielded: what it confirmed after Tick is void.
type Reset struct {
	Tick uint32 `json:"tick"`
}

// A Problem, such as a dropped input, does not end the room.
type Problem struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (Roles) event()        {}
func (Confirmed) event()    {}
func (Message) event()      {}
func (Chat) event()         {}
func (MatchStarted) event() {}
func (MatchEnded) event()   {}
func (CutOff) event()       {}
func (Reconnected) event()  {}
func (Knock) event()        {}
func (Frame) event()        {}
func (Foreseen) event()     {}
func (Reset) event()        {}
func (Problem) event()      {}
