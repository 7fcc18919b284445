// Package games defines what a game is: a deterministic step over opcode
// packets, a saved form, and a view that any client can draw.
//
// Every peer runs its own copy of a game on the same inputs, so a game must
// give the same result everywhere. Use [Rand]; never the clock, goroutines, or
// the order of a map. Floating point is safe only in a game that is built as a
// module; one that is linked in can use package fixed. One goroutine calls a
// game at a time, so it needs no locks.
package games

// TickMillis is the time between a room's ticks. It is the game time that one
// Step covers, unless the Type has a Rate.
const TickMillis = 40

// A Game is one match in progress.
type Game interface {
	// Step advances one step. Inputs come from other machines: ignore or
	// refuse bad ones. Step must not keep inputs or their data.
	Step(inputs []Input, out *Output)
	// View describes the screen of a seat, or of a Watcher. It changes nothing.
	View(seat int) View
	// Save writes all the state that Step and View read. Package gametest demands
	// that Load brings back every field but those tagged `understudy:"cache"`.
	Save(w *Writer)
	// Load replaces the state with what Save wrote, on a game made from the
	// same Setup. After an error the game is discarded.
	Load(r *Reader) error
}

// An Observer is a Game that programs can play.
type Observer interface {
	// Observe returns all that a seat, or a Watcher, needs to know now. It
	// changes nothing.
	Observe(seat int) []Packet
}

// A Rewinder is a Game too large to save on every tick.
type Rewinder interface {
	// Mark remembers the current state, in place of any earlier mark.
	Mark()
	// Rewind returns to the marked state and forgets the mark. Steps made
	// with no mark need no undo record.
	Rewind()
	// Hash summarises all that Save would write.
	Hash() uint64
}

// A Bot plays one seat from what [Observer.Observe] returns. It runs beside
// the tick and may miss observations. Unless the game is RealTime, it is not
// asked again until its answer has taken effect. The same observations give the same answers.
type Bot interface {
	Act(observation []Packet) []Packet
}

// A Type describes a game and makes its matches.
type Type struct {
	// Name is what players type: lower-case letters, digits and hyphens.
	Name string
	// Summary is one line for the lobby.
	Summary string
	// Help is one line on how to play, for the game's card. A module has it in its package.
	Help string
	// Rules is raised by every change that alters the outcome of a Step or the
	// saved form. Peers with other rules are refused.
	Rules int
	// Earlier are the game as it was under each released version of its rules,
	// so that replays and saves made then still open.
	Earlier []*Type
	// MinSeats players are needed to start; MaxSeats is the most that fit.
	MinSeats, MaxSeats int
	// RealTime games move with no input: programs get an observation every
	// tick. In other games they get one on taking or regaining a seat.
	RealTime bool
	// Rate is the steps in a second, from 25 to MaxRate. Default: 25, one a tick.
	Rate int
	// Teams names from 2 to MaxTeams sides, or none. Seat n plays for
	// Teams[n%len(Teams)], and teammates share their place in a Result.
	Teams []string
	// DropIn games accept OpSeated during a match.
	DropIn bool
	// KnowsPlayers games get OpIdentity.
	KnowsPlayers bool
	// HasSecrets games embed Secrets. When a match ends all its secrets come out, so that its
	// replay can show them and prove the shuffles honest, unless it KeepsSecrets.
	HasSecrets, KeepsSecrets bool
	// Regional games can be played as a world of regions. They must be RealTime and DropIn, know their players, and have no secrets.
	Regional bool
	// HasObjects marks the game of a state room, which has live objects in place of rules. Leave it false.
	HasObjects bool
	// Options are what --set may change.
	Options []Option
	// Inputs are the packets that players send, and Outputs those they get.
	Inputs, Outputs []Op
	// Signals say which of those packets mean something outside the game. Read
	// them with Declared, which gives the default.
	Signals *Signals
	// New starts a match. It may refuse options that do not go together.
	New func(Setup) (Game, error)
	// NewBot is nil for a game with no built-in AI.
	NewBot func(seat int, seed uint64) Bot
	// Spaces, unless nil, lets programs learn the game. Its matches must then be
	// Perceivers.
	Spaces func(options Options, seats int) Spaces
}

// Under returns the game under a version of its rules, today's or one of
// Earlier, or nil if it has no such version.
func (t *Type) Under(rules int) *Type {
	if t.Rules == rules {
		return t
	}
	for _, earlier := range t.Earlier {
		if earlier.Rules == rules {
			return earlier
		}
	}
	return nil
}

// Setup is all that a match starts from.
type Setup struct {
	// Players has a name for each seat, or "" for an empty one.
	Players []string
	// Options has a valid value for each of the Type's options.
	Options Options
	// Seed is for the game's Rand.
	Seed uint64
	// Match counts the room's earlier matches of this game, so that players
	// can take turns to start.
	Match int
}

// Seats are numbered from 0. These stand in for one.
const (
	// Watcher is the seat of those who have none.
	Watcher = -1
	// Everyone addresses a packet to all seats and watchers.
	Everyone = -2
)

// An Input is a packet from a seat, or from the room about a seat.
type Input struct {
	Packet
	Seat int
	// Lag is how many milliseconds before this step the player acted. It is
	// never above the maximum in the seat's last OpDelay, or DefaultMaxLag
	// before the first.
	Lag int
	// Step is the room's note of which of its tick's steps gets the input. A
	// game always sees 0.
	Step int
	// Secret is that of a Sealed or Held field.
	Secret Secret
}

// DefaultMaxLag bounds Input.Lag until a seat's delay is measured.
const DefaultMaxLag = 2 * TickMillis

// Output collects what one Step produces.
type Output struct {
	// Messages are delivered once the tick is confirmed.
	Messages []Message
	// Result ends the match; there is no further Step.
	Result *Result
}

// A Message is a packet for a seat, for Watcher, or for Everyone.
type Message struct {
	Packet
	Seat int
}

// Send adds a message.
func (o *Output) Send(seat int, p Packet) {
	o.Messages = append(o.Messages, Message{Packet: p, Seat: seat})
}

// Result is how a match ended.
type Result struct {
	// Places has an entry for each seat: 1 is best, equal places are a draw,
	// and 0 took no part.
	Places []int
	// Scores has an entry for each seat, or is nil.
	Scores []int
	// Reason is a short phrase, such as "five in a row".
	Reason string
	// Failed says that the rules broke down, as Reason tells. The match is then
	// stopped, with no places. A module cannot say so.
	Failed bool
}
