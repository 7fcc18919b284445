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
	"time"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/codec"
)

// Version changes whenever peers of two builds could not share a room.
const Version = 3

// Limits on what a packet may hold.
const (
	MaxDatagram = 1100
	MaxMembers  = failover.MaxMembers
	MaxKey      = 64
	MaxAddrs    = 8
	MaxAddr     = 200
	MaxText     = 512
	// MaxPacket is the largest packet of all: a vote with its log.
	MaxPacket = 1025 * MaxDatagram
)

// TickPeriod is the room time between ticks.
const TickPeriod = failover.TickPeriod

// The log's words, which the whole core shares.
type (
	Member = failover.Member
	Tick   = failover.Tick
	Epoch  = failover.Epoch
	Frame  = failover.Frame
	Input  = failover.Input
)

// TickAt returns the last tick due at or before a room time.
func TickAt(room time.Duration) Tick { return failover.TickAt(room) }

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
	KindLog
	KindWant
	KindChunk
	KindChallenge
	KindVouch
	KindSignal
	KindObjects
	KindWorld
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
	codec.Put(w, h.Branch)
	codec.Put(w, h.Sender)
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
	h.Branch = codec.Get[uint32](&r)
	h.Sender = codec.Get[Member](&r)
	if h.Kind == 0 || h.Kind >= kindEnd {
		r.Fail()
	}
	return h, r.Data, r.Err()
}

// A Decoder reads bodies into messages that it reuses, so a steady tick
// allocates nothing here. A message is valid until the next Decode; its byte
// slices stay valid while the body does.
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
	KindLog: construct[Log], KindWant: construct[Want], KindChunk: construct[Chunk],
	KindChallenge: construct[Challenge], KindVouch: construct[Vouch], KindSignal: construct[Signal],
	KindObjects: construct[Objects], KindWorld: construct[World],
}

// putTime writes a time in microseconds.
func putTime(w *games.Writer, t time.Duration) { w.Uint64(uint64(max(t, 0) / time.Microsecond)) }

func getTime(r *games.Reader) time.Duration {
	micros := r.Uint64()
	if micros > uint64(Tick(codec.LastTick).Due()/time.Microsecond) {
		r.Fail()
		return 0
	}
	return time.Duration(micros) * time.Microsecond
}
