package node

import (
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/live"
)

// An Event is a Roles, Confirmed, Message, Reset or Problem. Later releases may
// add others, so ignore those that you do not know.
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
}

// Reset says that this peer's fork has yielded: what it confirmed after Tick is void.
type Reset struct {
	Tick uint32
}

// A Problem, such as a dropped input, does not end the room.
type Problem struct {
	Code, Message string
}

func (Roles) event()     {}
func (Confirmed) event() {}
func (Message) event()   {}
func (Reset) event()     {}
func (Problem) event()   {}

func message(p live.Packet) Message {
	return Message{Name: p.Op.Name, Packet: games.Packet{Op: p.Op.Code, Data: p.Data}}
}

func convert(e live.Event) Event {
	switch e.Kind {
	case live.KindRoles:
		r := e.Roles
		return Roles{r.Epoch, r.Coordinator, r.Backup, slices.Clone(r.Members), slices.Clone(r.Voters), r.Fork}
	case live.KindConfirmed:
		confirmed := Confirmed{Tick: e.Tick, Hash: e.Hash}
		for _, in := range e.Inputs {
			confirmed.Inputs = append(confirmed.Inputs, Input{in.Peer, in.Seat, message(in.Packet)})
		}
		return confirmed
	case live.KindGame:
		return message(e.Packet)
	case live.KindReset:
		return Reset{e.Tick}
	default:
		return Problem{e.Code, e.Message}
	}
}
