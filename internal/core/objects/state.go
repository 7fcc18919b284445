package objects

import (
	"bytes"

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
	// wholeAt is the oldest time from which marks has every change.
	wholeAt int64
	marks   marks
	// heirOf, unless zero, is a version of an earlier grant that had the bytes of wholeAt.
	heirOf version
	// written: a seat of this peer made it.
	written bool

	previous   []byte
	previousAt int64
}

func (s *state) held() bool { return s.at != 0 }

// resting reports whether a state is worth naming in place of sending. Peers seldom differ over one that has stayed the same.
func (s *state) resting(now int64) bool {
	const millis = 500
	return len(s.data) > smallObject && now-s.at > millis
}

// patchable reports whether a patch can lead from a version to this one.
func (s *state) patchable(from version) bool {
	return from.grant != 0 && (from == s.heirOf || from.grant == s.grant && from.at >= s.wholeAt)
}

// replace takes a whole state.
func (s *state) replace(v version, data []byte) {
	s.advance(v, data)
	s.wholeAt, s.marks, s.heirOf = v.at, marks{}, version{}
}

// inherit puts the same bytes under a later grant. Whoever has them need not be sent them again.
func (s *state) inherit(grant uint32) {
	earlier := s.version
	s.replace(version{grant, s.at}, s.data)
	if earlier.grant != 0 {
		s.heirOf = earlier
	}
}

func (s *state) advance(v version, data []byte) {
	if s.held() && v.at != s.at {
		s.previous, s.previousAt = s.data, s.at
	}
	s.version, s.data, s.written = v, data, false
}

// startMarking readies the marks for a next state, and reports whether that is worth it.
func (s *state) startMarking(v version, size int) bool {
	if size <= smallObject || v.grant != s.grant {
		return false
	}
	if forgotten := s.marks.begin(v.at, size); forgotten != 0 {
		s.wholeAt, s.heirOf = forgotten, version{}
	}
	return true
}

// write takes a state that was made here.
func (s *state) write(v version, data []byte) {
	if s.startMarking(v, len(data)) {
		for i, b := range data {
			if i >= len(s.data) || b != s.data[i] {
				s.marks.mark(i)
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
	since, size := s.marks.upTo(from.at), len(s.data)
	for start, written := s.marks.next(0, size, since), 0; start < size; {
		end := start + 1
		next := s.marks.next(end, size, since)
		for ; next < size && next <= end+bridgedGap; next = s.marks.next(end, size, since) {
			end = next + 1
		}
		w.Uint64(uint64(start - written))
		w.Bytes(s.data[start:end])
		start, written = next, end
	}
	return w.Data
}

// applyPatch leaves the state as it is if the patch is malformed.
func (s *state) applyPatch(v version, patch []byte) {
	type run struct{ start, end int }
	var runs []run
	r := games.Reader{Data: patch}
	data, size := s.data, r.IntIn(0, MaxObjectBytes)
	if size != len(data) || len(r.Data) > 0 {
		data = make([]byte, size)
		copy(data, s.data)
	}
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
	if v.grant != s.grant {
		if s.inherit(v.grant); v.at == s.at {
			return
		}
	}
	if !s.startMarking(v, len(data)) {
		s.replace(v, data)
		return
	}
	for _, run := range runs {
		for i := run.start; i < run.end; i++ {
			s.marks.mark(i)
		}
	}
	s.advance(v, data)
}

func (s *state) equals(data []byte) bool { return s.held() && bytes.Equal(s.data, data) }
