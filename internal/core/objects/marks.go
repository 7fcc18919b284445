package objects

import (
	"math"
	"slices"
)

const pageBytes = 256

// marks says when each byte of a state last changed, for the latest 127 changes
// or more. It takes memory only for the pages in which something has.
type marks struct {
	// A byte's mark is 0 if it has not changed, or else its place in times, from 1.
	pages []*[pageBytes]uint8
	times []int64
}

// begin starts a change, and returns the time up to which it has had to forget, or 0.
func (m *marks) begin(at int64, size int) (forgotten int64) {
	const half = math.MaxUint8/2 + 1
	if len(m.times) == math.MaxUint8 {
		forgotten, m.times = m.times[half-1], slices.Delete(m.times, 0, half)
		for i, page := range m.pages {
			for j := 0; page != nil && j < pageBytes; j++ {
				page[j] -= min(page[j], half)
			}
			if page != nil && *page == [pageBytes]uint8{} {
				m.pages[i] = nil
			}
		}
	}
	m.times = append(m.times, at)
	for len(m.pages)*pageBytes < size {
		m.pages = append(m.pages, nil)
	}
	return forgotten
}

// mark notes that a byte is part of the change that has begun.
func (m *marks) mark(i int) {
	if m.pages[i/pageBytes] == nil {
		m.pages[i/pageBytes] = new([pageBytes]uint8)
	}
	m.pages[i/pageBytes][i%pageBytes] = uint8(len(m.times))
}

// upTo returns the highest mark of a change at or before a time.
func (m *marks) upTo(at int64) uint8 {
	count, _ := slices.BinarySearch(m.times, at+1)
	return uint8(count)
}

// next returns the first byte from one up to another whose mark is over a limit, or else that end.
func (m *marks) next(from, end int, limit uint8) int {
	for i := from; i < min(end, len(m.pages)*pageBytes); i++ {
		if page := m.pages[i/pageBytes]; page == nil {
			i |= pageBytes - 1
		} else if page[i%pageBytes] > limit {
			return i
		}
	}
	return end
}
