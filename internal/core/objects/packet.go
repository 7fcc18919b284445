package objects

import (
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/codec"
	"github.com/understudy/understudy/internal/core/wire"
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
	// to matters since a restarted peer gets what was sent to the member that it last was.
	to wire.Member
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
	codec.Put(w, h.to)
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
	h := header{match: codec.Get[uint32](r), to: codec.Get[wire.Member](r), life: codec.Get[uint32](r), yourLife: codec.Get[uint32](r)}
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
	base int64
	// baseGrant is 0 unless the patch fits that one state alone: an earlier grant's, or the very one that it leads to.
	baseGrant uint32
	pieces    int
}

// A record is one piece of a change.
type record struct {
	change
	index int
	data  []byte
}

// The low bits of a record's first number, whose rest is the distance from the last record's handle.
const (
	isPatch = 1 << iota
	isPiece
	// isAlike: its version and size are the last record's, as is usual among one frame's small objects.
	isAlike
	flagBits = iota
)

// write puts a record after another. The first follows one that has only the packet's time.
func (c *record) write(w *games.Writer, last *record) {
	alike := c.version == last.version && len(c.data) == len(last.data)
	w.Int64((int64(c.handle)-int64(last.handle))<<flagBits | int64(codec.Bits(c.base != 0, c.pieces > 1, alike)))
	if !alike {
		codec.Put(w, c.grant)
		w.Int64(last.at - c.at)
		w.Count(len(c.data))
	}
	if c.baseGrant != 0 {
		w.Int64(0)
		codec.Put(w, c.baseGrant)
	}
	if c.base != 0 {
		w.Int64(c.at - c.base)
	}
	if c.pieces > 1 {
		w.Int(c.pieces)
		w.Int(c.index)
	}
	w.Data = append(w.Data, c.data...)
}

func readRecord(r *games.Reader, last *record) record {
	head := r.Int64()
	c, size := record{change: change{handle: last.handle + uint32(head>>flagBits), version: last.version, pieces: 1}}, len(last.data)
	if head&isAlike == 0 {
		c.grant, c.at, size = codec.Get[uint32](r), last.at-r.Int64(), r.Count(pieceBytes)
	}
	if head&isPatch != 0 {
		if c.base = c.at - r.Int64(); c.base == c.at {
			c.baseGrant, c.base = codec.Get[uint32](r), c.at-r.Int64()
		}
	}
	if head&isPiece != 0 {
		c.pieces = r.IntIn(2, maxPieces)
		c.index = r.IntIn(0, c.pieces-1)
	}
	baseFits := c.base >= 0 && c.base < c.at
	if c.baseGrant != 0 {
		baseFits = c.base > 0 && c.base <= c.at && (c.baseGrant < c.grant || c.version == version{c.baseGrant, c.base}) && c.pieces == 1
	}
	if size > len(r.Data) || c.at <= 0 || c.at > maxStamp || !baseFits {
		r.Fail()
		return c
	}
	c.data, r.Data = r.Data[:size], r.Data[size:]
	return c
}
