package transfer

import (
	"bytes"
	"compress/flate"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/wire"
)

// MaxSources is how many members a download draws on at once.
const MaxSources = 4

// Why a download fails.
var (
	ErrNoSource = errors.New("no member is sending it")
	ErrSpoilt   = errors.New("it arrived spoilt, or is too large")
)

type blockState uint8

const (
	missing blockState = iota
	asked
	held
)

// A Download fetches one parcel.
type Download struct {
	// Jittery says that chunks wait here to be read, as on a busy page, so a long round trip need not be a queue.
	Jittery bool

	id      string
	limit   int
	sources []*source
	spares  []string // members to turn to

	// These are set by the first chunk. A member that packed the parcel otherwise is of no use.
	sum    uint64
	packed []byte
	blocks []blockState
	first  int // no block before this is missing
	have   int

	unpacker io.Reader
	unpacked bytes.Buffer
}

// Start begins to fetch a parcel of at most limit bytes, from members in order of preference.
func Start(id string, limit int, members []string) *Download {
	return &Download{id: id, limit: limit, spares: members, blocks: make([]blockState, MaxSources*firstWindow/block)}
}

// ID returns the parcel's.
func (d *Download) ID() string { return d.id }

// Progress returns the packed bytes that have come, and their total, or 0 while that is unknown.
func (d *Download) Progress() (have, total int) { return d.have, len(d.packed) }

// Receive takes a chunk.
func (d *Download) Receive(now time.Duration, from string, chunk *wire.Chunk) {
	i := slices.IndexFunc(d.sources, func(s *source) bool { return s.key == from })
	if i < 0 || chunk.Parcel != d.id || chunk.Offset%block != 0 {
		return
	}
	if d.packed == nil && chunk.Total > 0 {
		d.sum, d.packed = chunk.Sum, make([]byte, chunk.Total)
		d.blocks = append(d.blocks, make([]blockState, chunk.Total/block+1)...)[:(chunk.Total+block-1)/block]
	}
	if chunk.Total == 0 || chunk.Sum != d.sum || chunk.Total != len(d.packed) {
		d.drop(i)
		return
	}
	defer d.release(d.sources[i].land(now, chunk.Offset)) // The answer may be short of what was asked.
	for at, data := chunk.Offset, chunk.Data; at < len(d.packed) && len(data) >= min(block, len(d.packed)-at); at += block {
		size := min(block, len(d.packed)-at)
		if d.blocks[at/block] != held {
			d.blocks[at/block], d.have = held, d.have+copy(d.packed[at:at+size], data)
		}
		data = data[size:]
	}
}

func (d *Download) drop(i int) {
	d.release(d.sources[i].flights)
	d.sources = slices.Delete(d.sources, i, i+1)
}

// release lets the blocks that requests did not bring be asked for again.
func (d *Download) release(lost []flight) {
	for _, f := range lost {
		for i := f.offset / block; i < min((f.offset+f.size)/block, len(d.blocks)); i++ {
			if d.blocks[i] == asked {
				d.blocks[i], d.first = missing, min(d.first, i)
			}
		}
	}
}

// Unpacking reports whether all has come, so that Advance should be called again at once.
func (d *Download) Unpacking() bool { return d.packed != nil && d.have == len(d.packed) }

// Advance asks for what is due, and returns the parcel once it is whole.
func (d *Download) Advance(now time.Duration, ask func(key string, want *wire.Want)) (parcel []byte, err error) {
	if d.Unpacking() {
		return d.unpack()
	}
	for i, s := range slices.Backward(d.sources) {
		d.release(s.giveUp(now))
		if s.owes && now-s.owesSince > sourceSilence {
			d.drop(i)
		}
	}
	for len(d.sources) < MaxSources && len(d.spares) > 0 {
		d.sources, d.spares = append(d.sources, &source{key: d.spares[0], window: firstWindow, jittery: d.Jittery}), d.spares[1:]
	}
	if len(d.sources) == 0 {
		return nil, ErrNoSource
	}
	for _, s := range d.sources {
		for d.request(now, s, ask) {
		}
	}
	return nil, nil
}

// request asks a source for the first blocks that are missing, if its window has room.
func (d *Download) request(now time.Duration, s *source, ask func(key string, want *wire.Want)) bool {
	for d.first < len(d.blocks) && d.blocks[d.first] != missing {
		d.first++
	}
	want := wire.Want{Parcel: d.id, Offset: d.first * block}
	for most := s.nextSize(wire.MaxChunk / block * block); want.Size < most && d.first < len(d.blocks) && d.blocks[d.first] == missing; d.first++ {
		d.blocks[d.first] = asked
		want.Size += block
	}
	if want.Size == 0 && d.first == len(d.blocks) && len(s.flights) == 0 {
		want = d.straggler(now)
	}
	if want.Size == 0 {
		return false
	}
	s.flights = append(s.flights, flight{want.Offset, want.Size, now})
	if !s.owes {
		s.owes, s.owesSince = true, now
	}
	ask(s.key, &want)
	return true
}

// straggler returns a request that another source is slow to answer, so that the
// end of a download does not wait for its slowest member, or for a dead one.
func (d *Download) straggler(now time.Duration) wire.Want {
	const slow = 100 * time.Millisecond
	for _, s := range d.sources {
		for _, f := range s.flights {
			// A member learns of a joiner a tick after the coordinator, and until then ignores it.
			isSlow := now-f.sentAt > slow || s.answered == 0 && d.packed != nil
			for i := f.offset / block; isSlow && i < min((f.offset+f.size)/block, len(d.blocks)); i++ {
				if d.blocks[i] == asked {
					return wire.Want{Parcel: d.id, Offset: i * block, Size: block}
				}
			}
		}
	}
	return wire.Want{}
}

func (d *Download) unpack() ([]byte, error) {
	if d.unpacker == nil {
		if checksum(d.packed) != d.sum {
			return nil, ErrSpoilt
		}
		d.unpacker = flate.NewReader(bytes.NewReader(d.packed))
	}
	_, err := io.CopyN(&d.unpacked, d.unpacker, 4*workStep)
	switch {
	case d.unpacked.Len() > d.limit:
		return nil, ErrSpoilt
	case err == nil:
		return nil, nil
	case errors.Is(err, io.EOF) && d.unpacked.Len() > 0:
		return d.unpacked.Bytes(), nil
	}
	return nil, ErrSpoilt
}
