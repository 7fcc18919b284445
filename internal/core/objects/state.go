package objects

import (
	"bytes"
	"math"

	"github.com/understudy/understudy/games"
)

const (
	// smallObject is the size up to which a patch could save next to nothing.
	smallObject = 32
	// bridgedGap is the most unchanged bytes that cost less to send than a new run does.
	bridgedGap = 2
)

// A version orders an object's states: any of a later ownership beats all of an earlier one.
type version struct {
	grant uint32
	at    int64 // see Replica.stamp
}

func (v version) after(other version) bool {
	return v.grant > other.grant || v.grant == other.grant && v.at > other.at
}

// A state is an object's bytes. They are never changed in place, so readers may keep them.
//
// It remembers when each byte last changed, and a patch holds all bytes changed
// since some version. So a patch fits that version and every later one, whichever
// hub they came from, and no old states need be kept.
type state struct {
	version
	data []byte
	// wholeAt is when all of it last changed. changedAt has, for each byte, how much later that did.
	wholeAt   int64
	changedAt []uint32
	// written: a seat of this peer made it.
	written bool

	previous   []byte
	previousAt int64
}

func (s *state) held() bool { return s.at != 0 }

// patchable reports whether a patch can lead from a version to this one.
func (s *state) patchable(from version) bool {
	return from.grant == s.grant && s.grant != 0 && from.at >= s.wholeAt && s.changedAt != nil
}

// replace takes a whole state.
func (s *state) replace(v version, data []byte) {
	s.advance(v, data)
	s.wholeAt, s.changedAt = v.at, nil
}

func (s *state) advance(v version, data []byte) {
	if s.held() && v.at != s.at {
		s.previous, s.previousAt = s.data, s.at
	}
	s.version, s.data, s.written = v, data, false
}

// startMarking readies changedAt for a next state, and reports whether it is worth it.
func (s *state) startMarking(v version, size int) bool {
	if size <= smallObject || v.grant != s.grant || v.at-s.wholeAt > math.MaxUint32 {
		return false
	}
	kept := min(len(s.changedAt), size)
	s.changedAt = append(s.changedAt[:kept], make([]uint32, size-kept)...)
	return true
}

// write takes a state that was made here.
func (s *state) write(v version, data []byte) {
	if s.startMarking(v, len(data)) {
		for i, b := range data {
			if i >= len(s.data) || b != s.data[i] {
				s.changedAt[i] = uint32(v.at - s.wholeAt)
			}
		}
		s.advance(v, data)
	} else {
		s.replace(v, data)
	}
	s.written = true
}

// patch returns the size, then each run of changed bytes after its distance from the last.
func (s *state) patch(from version) []byte {
	var w games.Writer
	w.Int(len(s.data))
	since, written := uint32(from.at-s.wholeAt), 0
	for start := 0; start < len(s.data); start++ {
		if s.changedAt[start] <= since {
			continue
		}
		end := start + 1
		for i := end; i < len(s.data) && i <= end+bridgedGap; i++ {
			if s.changedAt[i] > since {
				end = i + 1
			}
		}
		w.Uint64(uint64(start - written))
		w.Bytes(s.data[start:end])
		start, written = end, end
	}
	return w.Data
}

// applyPatch leaves the state as it is if the patch is malformed.
func (s *state) applyPatch(v version, patch []byte) {
	type run struct{ start, end int }
	var runs []run
	r := games.Reader{Data: patch}
	data := make([]byte, r.IntIn(0, MaxObjectBytes))
	copy(data, s.data)
	for at := 0; len(r.Data) > 0; {
		skip, changed := r.Uint64(), r.Bytes(MaxObjectBytes)
		if skip > MaxObjectBytes || at+int(skip)+len(changed) > len(data) {
			return
		}
		start := at + int(skip)
		at = start + copy(data[start:], changed)
		runs = append(runs, run{start, at})
	}
	if r.Err() != nil {
		return
	}
	if !s.startMarking(v, len(data)) {
		s.replace(v, data)
		return
	}
	for _, run := range runs {
		for i := run.start; i < run.end; i++ {
			s.changedAt[i] = uint32(v.at - s.wholeAt)
		}
	}
	s.advance(v, data)
}

func (s *state) equals(data []byte) bool { return s.held() && bytes.Equal(s.data, data) }
