// Package transfer moves snapshots and modules between members without getting
// in the way of play. A parcel is compressed, comes in chunks from any members
// that hold it, and resumes from the others when one goes. The receiver asks for
// only as much at a time as keeps the queues on the way short. It is pure.
package transfer

import (
	"bytes"
	"compress/flate"
	"maps"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/understudy/understudy/internal/core/wire"
)

const (
	// workStep is how many bytes are packed or unpacked in one go: about a millisecond's work.
	workStep = 64 << 10
	// shelfLife is how long a parcel is kept after it was last asked for.
	shelfLife = 30 * time.Second
	// shelfBytes bounds what a shelf holds, and maxWants the requests that wait at it.
	shelfBytes, maxWants = 128 << 20, 512
	// wantLife is how long a request waits. A sender that still cares has asked again by then.
	wantLife = 2 * time.Second
)

// A Shelf holds the parcels that a peer gives out.
type Shelf struct {
	parcels map[string]*parcel
	wants   []request // oldest first
}

type parcel struct {
	size     int
	unpacked []byte // what is still to be packed
	packer   *flate.Writer
	packed   bytes.Buffer
	sum      uint64 // of packed, once that is whole
	usedAt   time.Duration
	asked    bool
}

type request struct {
	wire.Want
	from string
	at   time.Duration
}

// Put keeps data to give out, and reports whether there was space.
func (s *Shelf) Put(now time.Duration, id string, data []byte) bool {
	if s.parcels == nil {
		s.parcels = map[string]*parcel{}
	}
	held := len(data)
	for _, p := range s.parcels {
		held += p.size
	}
	if !s.Has(id) && held <= shelfBytes {
		s.parcels[id] = &parcel{size: len(data), unpacked: data, usedAt: now}
	}
	return s.Has(id)
}

// Has reports whether a parcel is on the shelf.
func (s *Shelf) Has(id string) bool { return s.parcels[id] != nil }

// Untouched reports whether a parcel is on the shelf, and nobody has asked for it.
func (s *Shelf) Untouched(id string) bool { return s.Has(id) && !s.parcels[id].asked }

// Ask queues a request from a key that may have the parcel.
func (s *Shelf) Ask(now time.Duration, from string, want wire.Want) {
	if i := slices.IndexFunc(s.wants, func(r request) bool { return r.from == from && r.Want == want }); i >= 0 {
		s.wants[i].at = now // It keeps its place in the queue.
	} else if len(s.wants) < maxWants {
		s.wants = append(s.wants, request{want, from, now})
	}
	if p := s.parcels[want.Parcel]; p != nil {
		p.usedAt, p.asked = now, true
	}
}

// Expire drops the parcels that nobody wants.
func (s *Shelf) Expire(now time.Duration) {
	maps.DeleteFunc(s.parcels, func(_ string, p *parcel) bool { return now-p.usedAt > shelfLife })
}

// Waiting reports whether Next has work to do.
func (s *Shelf) Waiting() bool { return len(s.wants) > 0 }

// Next answers the oldest request. If its parcel is not packed yet, it does a
// step of that instead, and returns nil.
func (s *Shelf) Next(now time.Duration) (to string, chunk *wire.Chunk) {
	r := s.wants[0]
	p := s.parcels[r.Parcel]
	if p != nil && p.sum == 0 {
		p.pack()
		return "", nil
	}
	s.wants = slices.Delete(s.wants, 0, 1)
	if now-r.at > wantLife {
		return "", nil
	}
	chunk = &wire.Chunk{Parcel: r.Parcel, Offset: r.Offset}
	if p != nil {
		all := p.packed.Bytes()
		chunk.Total, chunk.Sum, chunk.Data = len(all), p.sum, all[min(r.Offset, len(all)):min(r.Offset+r.Size, len(all))]
	}
	return r.from, chunk
}

// pack cannot fail: the level is valid, and it writes to memory.
func (p *parcel) pack() {
	if p.packer == nil {
		p.packer, _ = flate.NewWriter(&p.packed, flate.BestSpeed)
	}
	step := min(workStep, len(p.unpacked))
	_, _ = p.packer.Write(p.unpacked[:step])
	p.unpacked = p.unpacked[step:]
	if len(p.unpacked) == 0 {
		_ = p.packer.Close()
		p.packer, p.unpacked, p.sum = nil, nil, checksum(p.packed.Bytes())
	}
}

// checksum is never 0.
func checksum(data []byte) uint64 { return xxhash.Sum64(data) | 1 }
