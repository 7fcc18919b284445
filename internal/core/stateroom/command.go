package stateroom

import (
	"fmt"
	"unicode/utf8"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/codec"
	"github.com/understudy/understudy/internal/core/plain"
)

// A Verb says what a Command does.
type Verb uint8

// The verbs, with what they read of a Command.
const (
	Attend     Verb = iota // an engine runs at this seat, and owns the seat's objects anew
	Rest                   // it has stopped
	Stock                  // Number is how much of the world its peer holds
	Remove                 // ID
	Spawn                  // ID; Number is the size
	Resize                 // ID; Number is the size
	MarkBlank              // ID; Number is 1 if no state of it has come, and 0 if one has after all
	Prioritise             // ID; Number is the priority
	Take                   // ID; Number is the grant that the taker saw
	Give                   // ID, Seat; Number dates the giver's state
	Tell                   // Seat, Data
	Finish                 // Data has each seat's score
)

// A Command is one thing that a seat asks of the directory.
type Command struct {
	Verb   Verb
	ID     string
	Number int64
	Seat   int
	Data   []byte
}

func (v Verb) hasID() bool     { return v >= Remove && v <= Give }
func (v Verb) hasNumber() bool { return v == Stock || v >= Spawn && v <= Give }
func (v Verb) hasSeat() bool   { return v == Give || v == Tell }
func (v Verb) hasData() bool   { return v >= Tell }

// ValidID reports whether text may name an object. It is safe to show if so.
func ValidID(id string) bool {
	return id != "" && len(id) <= MaxIDBytes && utf8.ValidString(id) && plain.Text(id) == id
}

// Batch returns a packet with the leading commands, and how many it holds: at
// least one. first is how many the seat has sent before, so that a batch which
// is sent twice is carried out once.
func Batch(first uint64, commands []Command) (games.Packet, int) {
	var w games.Writer
	w.Uint64(first)
	count := 0
	for ; count < len(commands); count++ {
		before := len(w.Data)
		if putCommand(&w, commands[count]); len(w.Data) > HalfFrame && count > 0 {
			w.Data = w.Data[:before]
			break
		}
	}
	return games.Packet{Op: opCommands, Data: w.Data}, count
}

// Pass returns the coordinator's packet that gives every orphan to an heir.
// silent has a bit for each seat whose objects become orphans first.
func Pass(heir int, silent uint32) games.Packet {
	w := games.Writer{}
	w.Int(heir)
	w.Uint64(uint64(silent))
	return games.Packet{Op: opPass, Data: w.Data}
}

func putCommand(w *games.Writer, c Command) {
	w.Byte(byte(c.Verb))
	if c.Verb.hasID() {
		w.Text(c.ID)
	}
	if c.Verb.hasNumber() {
		w.Int64(c.Number)
	}
	if c.Verb.hasSeat() {
		w.Int(c.Seat)
	}
	if c.Verb.hasData() {
		w.Bytes(c.Data)
	}
}

func getCommand(r *games.Reader) Command {
	c := Command{Verb: Verb(r.Byte())}
	if c.Verb.hasID() {
		c.ID = r.Text(MaxIDBytes)
	}
	if c.Verb.hasNumber() {
		c.Number = r.Int64()
	}
	if c.Verb.hasSeat() {
		c.Seat = r.Int()
	}
	if c.Verb.hasData() {
		c.Data = r.Bytes(MaxMessageBytes)
	}
	if c.Verb > Finish {
		r.Fail()
	}
	return c
}

// Finishing returns the command that ends the match. Its scores are by seat.
func Finishing(scores []int) (Command, error) {
	var w games.Writer
	codec.PutList(&w, scores, (*games.Writer).Int)
	if w.Err() != nil || len(scores) > maxSeats {
		return Command{}, fmt.Errorf("give up to %d scores, each of which fits 32 bits", maxSeats)
	}
	return Command{Verb: Finish, Data: w.Data}, nil
}

// resultOf takes a seat with no score to have taken no part, and no scores at all for a draw.
func resultOf(c Command, seats int) *games.Result {
	r := games.Reader{Data: c.Data}
	scores := codec.GetList(&r, maxSeats, (*games.Reader).Int)
	if r.End() != nil {
		return nil
	}
	players := make([]string, seats)
	for seat := range players {
		if seat < len(scores) || len(scores) == 0 {
			players[seat] = "someone" // The room passes over empty seats.
		}
	}
	return games.ByScore(players, append(scores, make([]int, seats)...)[:seats], "the highest score")
}
