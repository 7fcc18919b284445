package wire

import (
	"github.com/understudy/understudy/games"
)

// Limits on the parcels that peers send each other: snapshots and game modules.
const (
	MaxModule   = 32 << 20
	MaxSnapshot = 63 << 20
	MaxChunk    = 256 << 10
	// maxPacked allows for a parcel that does not compress.
	maxPacked = MaxSnapshot + 1<<20
	// maxParcelID keeps a chunk of 1,000 bytes within a datagram.
	maxParcelID = 32
)

// Want asks a member for part of a packed parcel.
type Want struct {
	Parcel       string
	Offset, Size int
}

// Kind implements Message.
func (*Want) Kind() Kind { return KindWant }

func (m *Want) write(w *games.Writer) {
	w.Text(m.Parcel)
	w.Int(m.Offset)
	w.Int(m.Size)
}

func (m *Want) read(r *games.Reader) {
	*m = Want{Parcel: r.Text(maxParcelID), Offset: r.IntIn(0, maxPacked), Size: r.IntIn(1, MaxChunk)}
}

// Chunk answers Want.
type Chunk struct {
	Parcel string
	Offset int
	// Total and Sum are of the packed parcel. Total is 0 if the sender does not have it.
	Total int
	Sum   uint64
	Data  []byte
}

// Kind implements Message.
func (*Chunk) Kind() Kind { return KindChunk }

func (m *Chunk) write(w *games.Writer) {
	w.Text(m.Parcel)
	w.Int(m.Offset)
	w.Int(m.Total)
	w.Uint64(m.Sum)
	w.Bytes(m.Data)
}

func (m *Chunk) read(r *games.Reader) {
	*m = Chunk{Parcel: r.Text(maxParcelID), Offset: r.IntIn(0, maxPacked), Total: r.IntIn(0, maxPacked), Sum: r.Uint64(), Data: r.Bytes(MaxChunk)}
}
