package wire

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/uplink"
)

// A Packet is encoded and ready to send, to a member or else to a key.
type Packet struct {
	To    Member
	Key   string
	Class uplink.Class
	Data  []byte
}

// An Outbox collects packets in memory that it reuses.
type Outbox struct {
	Header  Header
	Packets []Packet
	buffer  games.Writer
}

// Encode returns a packet's bytes, which are valid until Reset.
func (o *Outbox) Encode(m Message) []byte {
	start := len(o.buffer.Data)
	Append(&o.buffer, o.Header, m)
	return o.buffer.Data[start:len(o.buffer.Data):len(o.buffer.Data)]
}

// Send adds a packet for a member.
func (o *Outbox) Send(to Member, m Message) {
	o.Packets = append(o.Packets, Packet{To: to, Data: o.Encode(m)})
}

// SendKey adds a packet for a peer that need not be a member.
func (o *Outbox) SendKey(key string, m Message) {
	o.Packets = append(o.Packets, Packet{Key: key, Data: o.Encode(m)})
}

// SendBulk is SendKey for part of a parcel.
func (o *Outbox) SendBulk(key string, m Message) {
	o.Packets = append(o.Packets, Packet{Key: key, Class: uplink.Bulk, Data: o.Encode(m)})
}

// Reset forgets the packets, once they are sent.
func (o *Outbox) Reset() {
	clear(o.Packets)
	o.Packets = o.Packets[:0]
	o.buffer.Data = o.buffer.Data[:0]
	if cap(o.buffer.Data) > 1<<20 {
		o.buffer.Data = nil // It held large chunks.
	}
}
