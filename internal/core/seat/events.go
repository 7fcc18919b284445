package seat

import (
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
)

// Kind says what an event is. Kinds are bits, so a subscription can name several.
type Kind uint16

// The kinds of event.
const (
	KindRoles Kind = 1 << iota
	KindFrame
	KindConfirmed
	KindGame
	KindReset
	KindError
	KindChat
	KindMatchStarted
	KindMatchEnded
	KindCutOff
	KindReconnected
	KindKnock
	AllKinds = KindKnock<<1 - 1

	// KindForeseen says that another player's move has come ahead of its frame. Only those who ask get it.
	KindForeseen = AllKinds + 1
	// KindMessage is KindGame without the observations: only what a step sent. Only those who ask get it.
	KindMessage = KindForeseen << 1
)

// An Event is one thing that happened. Its slices are shared: do not change them.
type Event struct {
	Kind Kind
	Tick uint32
	// From is the peer id of a frame's maker.
	From string
	// Hash and Inputs are of a confirmed tick.
	Hash   uint64
	Inputs []Input
	Roles  *Roles
	// Packet is what the game sent the seat.
	Packet
	// Code and Message are of an error. Message is also why a game's packet refuses a move.
	Code, Message string
	Chat          *ChatLine
	Match         *Match
	Knock         *Knock
	// ForkIn is how long a peer that is cut off will wait for the others.
	ForkIn time.Duration
}

// A Match is one that has started or ended.
type Match struct {
	Number int
	Game   string
	// Outcome is in words. Result is nil if the match was stopped, or its end was missed.
	Outcome string
	Result  *games.Result
	// Unrated is why an ended match is not rated, or "".
	Unrated string
}

// Refusal returns what to tell a player whose input was refused or dropped, or "".
func (e *Event) Refusal() string {
	if e.Code == codeLagged {
		return ""
	}
	return plain.Text(e.Message)
}

// A Packet comes with its description. That of an unknown opcode has only a name.
type Packet struct {
	Op   *games.Op
	Data []byte
}

// An Input is what a player did.
type Input struct {
	Peer   string // the id of the peer that carried it
	Player uint32 // Status.Players has its name
	Seat   int
	Packet
}

// Roles says who does what, by peer id.
type Roles struct {
	Epoch       uint32
	Coordinator string
	Backup      string
	Members     []string
	Voters      []string
	Groups      [][]string
	Fork        bool
}

func (a *Roles) equal(b *Roles) bool {
	return a.Epoch == b.Epoch && a.Coordinator == b.Coordinator && a.Backup == b.Backup && a.Fork == b.Fork &&
		slices.Equal(a.Members, b.Members) && slices.Equal(a.Voters, b.Voters) && slices.EqualFunc(a.Groups, b.Groups, slices.Equal)
}
