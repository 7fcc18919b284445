package node

import (
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/seat"
)

// An Event is a Roles, Confirmed, Message, Chat, MatchStarted, MatchEnded, CutOff,
// Reconnected, Knock, Reset, Problem or Frame. Later releases may add others,
// so ignore those that you do not know.
type Event interface{ event() }

// Roles says who does what, by peer id. It comes first, and on every change.
type Roles struct {
	Epoch uint32
	// Backup is "" if there is none.
	Coordinator, Backup string
	// Members is in rank order.
	Members, Voters []string
	// Fork is set in a room that carries on without a majority.
	Fork bool
	// Groups lists the members of each group of a large room, its head first.
	Groups [][]string
}

// Confirmed is a tick that a majority holds. Ticks come in order, once each;
// only loading a snapshot skips some.
type Confirmed struct {
	Tick uint32
	// Hash is of the whole state, and is the same at every peer.
	Hash   uint64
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
	Match int
	Game  string
}

// MatchEnded follows each MatchStarted, once that match is over.
type MatchEnded struct {
	Match int
	// Outcome is in words, such as "Ann won: five in a row".
	Outcome string
	// Result is nil if the match was stopped, or if this peer was away when it
	// ended. It is shared: do not change it.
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

// Frame says that a tick's first frame has come, unconfirmed. See Config.Frames.
type Frame struct {
	Tick uint32
	// From is the id of the peer that made it.
	From string
}

// Reset says that this peer's fork has yielded: what it confirmed after Tick is void.
type Reset struct {
	Tick uint32
}

// A Problem, such as a dropped input, does not end the room.
type Problem struct {
	Code, Message string
}

func (Roles) event()        {}
func (Confirmed) event()    {}
func (Message) event()      {}
func (Reset) event()        {}
func (Problem) event()      {}
func (Chat) event()         {}
func (MatchStarted) event() {}
func (MatchEnded) event()   {}
func (CutOff) event()       {}
func (Reconnected) event()  {}
func (Knock) event()        {}
func (Frame) event()        {}

func message(p seat.Packet, refusal string) Message {
	return Message{Name: p.Op.Name, Packet: games.Packet{Op: p.Op.Code, Data: p.Data}, Fields: p.Op.Fields, Refusal: refusal}
}

func convert(e seat.Event) Event {
	switch e.Kind {
	case seat.KindRoles:
		r := e.Roles
		return Roles{r.Epoch, r.Coordinator, r.Backup, slices.Clone(r.Members), slices.Clone(r.Voters), r.Fork, each(r.Groups, slices.Clone)}
	case seat.KindConfirmed:
		confirmed := Confirmed{Tick: e.Tick, Hash: e.Hash}
		for _, in := range e.Inputs {
			confirmed.Inputs = append(confirmed.Inputs, Input{in.Peer, in.Seat, message(in.Packet, "")})
		}
		return confirmed
	case seat.KindGame:
		return message(e.Packet, e.Refusal())
	case seat.KindChat:
		return Chat(*e.Chat)
	case seat.KindMatchStarted:
		return MatchStarted{e.Match.Number, e.Match.Game}
	case seat.KindMatchEnded:
		return MatchEnded{e.Match.Number, e.Match.Outcome, e.Match.Result, e.Match.Unrated}
	case seat.KindCutOff:
		return CutOff{e.ForkIn}
	case seat.KindReconnected:
		return Reconnected{}
	case seat.KindKnock:
		return Knock(*e.Knock)
	case seat.KindReset:
		return Reset{e.Tick}
	case seat.KindFrame:
		return Frame{e.Tick, e.From}
	default:
		return Problem{e.Code, e.Message}
	}
}
