package objects

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/codec"
)

const (
	// pieceBytes is the most of a change that one record holds. With every header it fits a datagram.
	pieceBytes = 1000
	maxPieces  = MaxObjectBytes/pieceBytes + 1
	// packetBytes leaves room in a datagram for the header of package wire.
	packetBytes = 1080
	maxStamp    = 1 << 48
)

// A header starts each packet. Records follow, to its end.
type header struct {
	match uint32
	// life is the sender's, and yourLife is the receiver's as the sender knows it.
	life, yourLife uint32
	acks           acks
	// number is 0 in a packet that only acknowledges.
	number uint64
	at     int64
}

// acks names the newest packet received. missing has a bit for each of the 64 before it.
type acks struct {
	newest, missing uint64
}

func (a acks) has(number uint64) bool {
	back := a.newest - number
	return number == a.newest || number < a.newest && back <= 64 && a.missing&(1<<(back-1)) == 0
}

func (a *acks) add(number uint64) {
	if number > a.newest {
		ahead := number - a.newest
		a.missing = a.missing<<ahead | (uint64(1)<<(ahead-1) - 1)
		a.newest = number
	} else if number < a.newest {
		a.missing &^= 1 << (a.newest - number - 1)
	}
}

func (h *header) write(w *games.Writer) {
	codec.Put(w, h.match)
	codec.Put(w, h.life)
	codec.Put(w, h.yourLife)
	w.Uint64(h.acks.newest)
	w.Uint64(h.acks.missing)
	w.Uint64(h.number)
	if h.number != 0 {
		w.Int64(h.at)
	}
}

func readHeader(r *games.Reader) header {
	h := header{match: codec.Get[uint32](r), life: codec.Get[uint32](r), yourLife: codec.Get[uint32](r)}
	h.acks, h.number = acks{r.Uint64(), r.Uint64()}, r.Uint64()
	if h.number != 0 {
		h.at = r.Int64()
	}
	return h
}

// A change leads an object to a version.
type change struct {
	handle uint32
	version
	// base dates the state that the change is a patch of, or is 0 if it is a whole state.
	base   int64
	pieces int
}

// A record is one piece of a change.
type record struct {
	change
	index int
	data  []byte
}

// The low bits of a record's grant.
const (
	isPatch = 1 << iota
	isPiece
	flagBits = iota
)

// write puts a record after one with another handle, in a packet sent at some time.
func (c *record) write(w *games.Writer, lastHandle uint32, at int64) {
	w.Int64(int64(c.handle) - int64(lastHandle))
	w.Uint64(uint64(c.grant)<<flagBits | uint64(codec.Bits(c.base != 0, c.pieces > 1)))
	w.Int64(at - c.at)
	if c.base != 0 {
		w.Int64(c.at - c.base)
	}
	if c.pieces > 1 {
		w.Int(c.pieces)
		w.Int(c.index)
	}
	w.Bytes(c.data)
}

func readRecord(r *games.Reader, lastHandle uint32, at int64) record {
	c := record{change: change{handle: uint32(int64(lastHandle) + r.Int64()), pieces: 1}}
	flags := r.Uint64()
	c.grant, c.at = uint32(flags>>flagBits), at-r.Int64()
	if flags&isPatch != 0 {
		c.base = c.at - r.Int64()
	}
	if flags&isPiece != 0 {
		c.pieces = r.IntIn(2, maxPieces)
		c.index = r.IntIn(0, c.pieces-1)
	}
	c.data = r.Bytes(pieceBytes)
	if c.at <= 0 || c.at > maxStamp || c.base < 0 || c.base >= c.at {
		r.Fail()
	}
	return c
}
