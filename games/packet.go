package games

// An Opcode says what a packet means. Those below FirstOpcode are the room's.
type Opcode uint16

// FirstOpcode is the lowest opcode that a game may define.
const FirstOpcode Opcode = 0x100

// The room sends a game these inputs about a seat. Players cannot.
const (
	// OpSeated: a player took an empty seat of a DropIn game. Data: the name, as Text.
	OpSeated Opcode = 0x01
	// OpAway: the player is out of reach, and the seat is being kept.
	OpAway Opcode = 0x02
	// OpBack: the player has returned.
	OpBack Opcode = 0x03
	// OpLeft: the player is gone for good, and the seat is empty.
	OpLeft Opcode = 0x04
	// OpDelay: the seat's lag was measured. Data: its maximum and its 95th
	// percentile in milliseconds, each as Int.
	OpDelay Opcode = 0x05
	// OpIdentity: who has the seat. Only a Type that KnowsPlayers is told, as a match
	// starts or resumes, before OpSeated, and when another runs the room. Data: an Identity.
	OpIdentity Opcode = 0x06
	// OpRevealed, whose seat is Watcher, answers Secrets.Reveal. Data: see ReadRevealed.
	OpRevealed Opcode = 0x07
	// OpNewDeal, whose seat is Watcher, says that every secret is lost, and that no more of them will be revealed. Deal again.
	OpNewDeal Opcode = 0x08
)

// MaxInputBytes limits the data of a packet that a player sends.
const MaxInputBytes = 512

// A Packet is an opcode and its data.
type Packet struct {
	Op   Opcode
	Data []byte
}

// NewPacket returns a packet whose data is the numbers, each written as Int.
func NewPacket(op Opcode, numbers ...int) Packet {
	var w Writer
	for _, n := range numbers {
		w.Int(n)
	}
	return Packet{Op: op, Data: w.Data}
}

// An Op names an opcode and its fields, so that programs can use it as JSON.
type Op struct {
	Code   Opcode
	Name   string
	Fields []Field
	// CoordinatorOnly inputs are taken only from whoever coordinates the room.
	// If that peer has no seat, Input.Seat is Watcher.
	CoordinatorOnly bool
	// OwnerOnly inputs are taken only from the room's owner, who needs no seat either. A module's cannot be.
	OwnerOnly bool
	// Analogue inputs, such as a mouse's place, replace one another. However
	// often a player sends one, the room carries one a step, and always the last.
	Analogue bool
	// Audience inputs are taken from watchers too. Read them with Input.Audience.
	Audience bool
	// Private outputs are made by Observe from a seat's secrets, which Step cannot read. A seat is sent one whenever it changes.
	Private bool
}

// MaxAudienceBytes limits the data of a watcher's packet, which the room puts a number before.
const MaxAudienceBytes = MaxInputBytes - 5

// FromAudience returns what a game gets when a watcher sends a packet of an Audience op.
func FromAudience(watcher int, p Packet) Input {
	return Input{Seat: Watcher, Packet: Packet{Op: p.Op, Data: append(NewPacket(0, watcher).Data, p.Data...)}}
}

// Audience returns the packet of an Audience op as it was sent, and who sent it: 0 for a seat,
// or else a number that is that watcher's for as long as it stays in the room. A watcher may send many.
func (in Input) Audience() (watcher int, p Packet) {
	if in.Seat != Watcher {
		return 0, in.Packet
	}
	r := Reader{Data: in.Data}
	watcher = r.Int()
	return watcher, Packet{Op: in.Op, Data: r.Data}
}

// A Field is one value in a packet's data. Fields are written in order.
type Field struct {
	Name string
	Kind Kind
	// Choices names the values of an Enum, from 0.
	Choices []string
	// Item describes an element of a List. One field with no name makes a
	// list of plain values; otherwise each element is an object.
	Item []Field
	// Sealed, on an input's Int, Enum or Text, hides it from everyone. Step gets it blank, and Input.Secret stands for it.
	Sealed bool
	// Held, on an input's Int or Enum, takes only the value of a secret that was shown to the
	// sender, as when a card is played. Input.Secret says which. An input has one Sealed or Held field at most.
	Held bool
}

// Skip passes over the values of some fields.
func (r *Reader) Skip(fields ...Field) {
	for _, f := range fields {
		switch f.Kind {
		case Int:
			r.Int()
		case Bool:
			r.Bool()
		case Text, JSON:
			r.Bytes(len(r.Data))
		case Enum:
			r.IntIn(0, len(f.Choices)-1)
		case List:
			for range r.Count(len(r.Data)) {
				r.Skip(f.Item...)
			}
		}
	}
}

// Kind is how a field is written.
type Kind uint8

// Each kind names the Writer method that writes it.
const (
	Int  Kind = iota // Writer.Int
	Bool             // Writer.Bool
	Text             // Writer.Text
	Enum             // Writer.Int, an index into Choices
	List             // Writer.Count, then the elements
	JSON             // Writer.Text, holding any JSON value. A module's fields cannot be of this kind.
)
