// Package wire encodes what peers say to each other. docs/protocol.md gives
// the bytes of each message. Every packet, datagram or stream message, is:
//
//	kind    1 byte, below 0xFE (the transport keeps the last two)
//	room    2 bytes, so that rooms can share a port
//	branch  varint: 0 in the original room, random in a fork
//	sender  varint: a member number, or 0 for one who is joining
//	body    by kind
package wire

import (
	"math"
	"time"

	"github.com/understudy/understudy/games"
)

// Version changes whenever peers of two builds could not share a room.
const Version = 1

// Limits on what a packet may hold.
const (
	MaxDatagram   = 1100
	MaxFrameBytes = 1000 // of inputs in one frame, or in one report
	MaxInputBytes = 900
	MaxMembers    = 512
	MaxFrames     = 1024 // in one message
	MaxLag        = 1000 // milliseconds
	MaxKey        = 64
	MaxAddrs      = 8
	MaxAddr       = 200
	MaxText       = 512
	MaxSnapshot   = 63 << 20
)

// TickPeriod is the room time between ticks.
const TickPeriod = games.TickMillis * time.Millisecond

// Member numbers a process in a room. Numbers start at 1 and are never reused.
type Member uint32

// Tick numbers the frames of a room.
type Tick uint32

// Due returns the room time of the tick.
func (t Tick) Due() time.Duration { return time.Duration(t) * TickPeriod }

// TickAt returns the last tick due at or before a room time.
func TickAt(room time.Duration) Tick { return Tick(max(room, 0) / TickPeriod) }

// Epoch numbers the elections of a room. An epoch has at most one coordinator.
type Epoch uint32

// Kind says what a packet's body is.
type Kind uint8

// Probe, Info, Join's first field and Refusal keep their form in every
// version, so that peers can tell each other that they differ.
const (
	KindProbe Kind = iota + 1
	KindInfo
	KindJoin
	KindRefusal
	KindRedirect
	KindWelcome
	KindBeacon
	KindGone
	KindPing
	KindPong
	KindTimeQuery
	KindTimeAnswer
	KindReport
	KindBatch
	KindFrames
	KindStatus
	KindPoll
	KindVoteRequest
	KindVote
	KindHandover
	KindModuleQuery
	KindModuleChunk
	kindEnd
)

// Header starts every packet.
type Header struct {
	Kind   Kind
	Room   uint16
	Branch uint32
	Sender Member
}

// A Message is the body of a packet.
type Message interface {
	Kind() Kind
	write(w *games.Writer)
	read(r *games.Reader)
}

// Append adds a packet to w. The header's kind is taken from the message.
func Append(w *games.Writer, h Header, m Message) {
	w.Data = append(w.Data, byte(m.Kind()), byte(h.Room>>8), byte(h.Room))
	Put(w, h.Branch)
	Put(w, h.Sender)
	m.write(w)
}

// Encode returns a packet.
func Encode(h Header, m Message) []byte {
	var w games.Writer
	Append(&w, h, m)
	return w.Data
}

// Split returns a packet's header and body.
func Split(packet []byte) (Header, []byte, error) {
	r := games.Reader{Data: packet}
	h := Header{Kind: Kind(r.Byte())}
	h.Room = uint16(r.Byte())<<8 | uint16(r.Byte())
	h.Branch = Get[uint32](&r)
	h.Sender = Get[Member](&r)
	if h.Kind == 0 || h.Kind >= kindEnd {
		r.Fail()
	}
	return h, r.Data, r.Err()
}

// A Decoder reads bodies into messages that it reuses, so a steady tick
// allocates nothing here. A message is valid until the next Decode; the inputs
// of frames, and all byte slices, stay valid while the body does.
type Decoder struct {
	reader   games.Reader
	messages [kindEnd]Message
}

// Decode reads the body of a packet whose header Split accepted.
func (d *Decoder) Decode(kind Kind, body []byte) (Message, error) {
	if d.messages[kind] == nil {
		d.messages[kind] = constructors[kind]()
	}
	d.reader = games.Reader{Data: body}
	d.messages[kind].read(&d.reader)
	return d.messages[kind], d.reader.End()
}

func construct[T any, P interface {
	*T
	Message
}]() Message {
	return P(new(T))
}

var constructors = [kindEnd]func() Message{
	KindProbe: construct[Probe], KindInfo: construct[Info],
	KindJoin: construct[Join], KindRefusal: construct[Refusal],
	KindRedirect: construct[Redirect], KindWelcome: construct[Welcome],
	KindBeacon: construct[Beacon], KindGone: construct[Gone],
	KindPing: construct[Ping], KindPong: construct[Pong],
	KindTimeQuery: construct[TimeQuery], KindTimeAnswer: construct[TimeAnswer],
	KindReport: construct[Report], KindBatch: construct[Batch],
	KindFrames: construct[Frames], KindStatus: construct[Status],
	KindPoll: construct[Poll], KindVoteRequest: construct[VoteRequest],
	KindVote: construct[Vote], KindHandover: construct[Handover],
	KindModuleQuery: construct[ModuleQuery], KindModuleChunk: construct[ModuleChunk],
}

// Put writes a 32-bit number as a varint.
func Put[T ~uint32](w *games.Writer, n T) { w.Uint64(uint64(n)) }

// Get reads what Put wrote.
func Get[T ~uint32](r *games.Reader) T {
	n := r.Uint64()
	if n > math.MaxUint32 {
		r.Fail()
		return 0
	}
	return T(n)
}

// PutList writes a count and each item.
func PutList[T any](w *games.Writer, items []T, put func(*games.Writer, T)) {
	w.Count(len(items))
	for _, item := range items {
		put(w, item)
	}
}

// GetList reads what PutList wrote, of at most limit items.
func GetList[T any](r *games.Reader, limit int, get func(*games.Reader) T) []T {
	n := r.Count(limit)
	if n == 0 {
		return nil
	}
	items := make([]T, n)
	for i := range items {
		items[i] = get(r)
	}
	return items
}

// Bits packs flags into a byte, the first in the lowest bit.
func Bits(flags ...bool) byte {
	var b byte
	for i, flag := range flags {
		if flag {
			b |= 1 << i
		}
	}
	return b
}

// GetBits reads what Bits packed, and refuses bits that it was not asked for.
func GetBits(r *games.Reader, flags ...*bool) {
	b := r.Byte()
	if b>>len(flags) != 0 {
		r.Fail()
	}
	for i, flag := range flags {
		*flag = b&(1<<i) != 0
	}
}

// putTime writes a time in microseconds.
func putTime(w *games.Writer, t time.Duration) { w.Uint64(uint64(max(t, 0) / time.Microsecond)) }

func getTime(r *games.Reader) time.Duration {
	micros := r.Uint64()
	if micros > uint64(lastTick.Due()/time.Microsecond) {
		r.Fail()
		return 0
	}
	return time.Duration(micros) * time.Microsecond
}

// lastTick leaves room for arithmetic on ticks. It is over two years away.
const lastTick Tick = math.MaxInt32

// GetTick reads a tick.
func GetTick(r *games.Reader) Tick { return checkedTick(r, int64(Get[uint32](r))) }

// putTickNear writes a tick in one byte, usually, as its distance from another.
func putTickNear(w *games.Writer, t, near Tick) { w.Int(int(int64(t) - int64(near))) }

func getTickNear(r *games.Reader, near Tick) Tick { return checkedTick(r, int64(near)+int64(r.Int())) }

func checkedTick(r *games.Reader, t int64) Tick {
	if t < 0 || t > int64(lastTick) {
		r.Fail()
		return 0
	}
	return Tick(t)
}

func varintSize[T ~uint32 | ~int](n T) int {
	size := 1
	for ; n >= 0x80; n >>= 7 {
		size++
	}
	return size
}
