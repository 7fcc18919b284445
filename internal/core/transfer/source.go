package transfer

import (
	"slices"
	"time"
)

const (
	// block is the unit of a request. One fits a datagram.
	block = 1000
	// targetQueue is the delay that a transfer may add to its path, and so to play.
	targetQueue = 20 * time.Millisecond
	// A window is in bytes. A request is for at most a quarter of it, so only a
	// path that has proved wide is sent chunks large enough for a stream.
	firstWindow, mostWindow = 2 * block, 2 << 20
	streamWindow            = 12 * block
	// sourceSilence is how long a member may leave every request unanswered.
	sourceSilence = 5 * time.Second
)

// A source is one member that a download draws on. Its window follows LEDBAT
// (RFC 6817): it grows while the round trip stays near its least, and shrinks
// as that rises, so a transfer takes only what play leaves.
type source struct {
	key     string
	jittery bool
	flights []flight // oldest first
	// owes says that a request has gone unanswered since owesSince.
	owes      bool
	owesSince time.Duration

	window    int
	cautious  bool          // it has met a queue, and grows slowly now
	shrunkAt  time.Duration // requests from before this say nothing of the present window
	least     time.Duration
	recent    [3]time.Duration // round trips; their least sees through jitter
	answered  int
	overtaken time.Duration // when the latest request to be answered was sent
}

// A flight is a request that has not been answered.
type flight struct {
	offset, size int
	sentAt       time.Duration
}

func (s *source) inFlight() (bytes int) {
	for _, f := range s.flights {
		bytes += f.size
	}
	return bytes
}

// nextSize returns how many bytes to ask for now, or 0.
func (s *source) nextSize(most int) int {
	size := block
	if s.window >= streamWindow {
		size = min(s.window/4/block*block, most)
	}
	if len(s.flights) > 0 && s.inFlight()+size > s.window {
		return 0
	}
	return size
}

// land takes the answer to a request, and returns that if it was still awaited.
func (s *source) land(now time.Duration, offset int) []flight {
	s.owes = false
	i := slices.IndexFunc(s.flights, func(f flight) bool { return f.offset == offset })
	if i < 0 {
		return nil
	}
	f := s.flights[i]
	s.flights, s.overtaken = slices.Delete(s.flights, i, i+1), max(s.overtaken, f.sentAt)
	roundTrip := now - f.sentAt
	if s.answered == 0 || roundTrip < s.least {
		s.least = roundTrip
	}
	s.recent[s.answered%len(s.recent)] = roundTrip
	s.answered++

	current := slices.Min(s.recent[:min(s.answered, len(s.recent))])
	switch {
	case current-s.least > targetQueue:
		s.cautious = true
		s.shrink(now, f, int(int64(s.window)*int64(s.least+targetQueue)/int64(current)))
	case s.cautious:
		s.window += max(f.size/16, block*f.size/s.window/2)
	default:
		s.window += f.size / 2
	}
	s.window = min(s.window, mostWindow)
	return []flight{f}
}

// shrink acts once in a round trip.
func (s *source) shrink(now time.Duration, cause flight, window int) {
	if cause.sentAt >= s.shrunkAt {
		s.window, s.shrunkAt = max(window, s.window/2, s.leastWindow()), now
	}
}

// leastWindow keeps a jittery receiver from shrinking for a delay that is its own. A block has
// once crossed in s.least, so the path carries this many within targetQueue.
func (s *source) leastWindow() int {
	if !s.jittery || s.answered == 0 {
		return block
	}
	blocks := int(targetQueue / max(s.least, time.Microsecond))
	return min(max(blocks*block, block), streamWindow-block)
}

// giveUp removes the requests that seem lost, and returns them.
func (s *source) giveUp(now time.Duration) (lost []flight) {
	usual := slices.Max(s.recent[:])
	s.flights = slices.DeleteFunc(s.flights, func(f flight) bool {
		patience := 2*usual + 250*time.Millisecond
		switch {
		case s.answered == 0:
			patience = 500 * time.Millisecond
		case f.size > block:
			patience += time.Second // A stream does its own resending.
		case f.sentAt < s.overtaken:
			patience = usual + targetQueue
		}
		if now-f.sentAt > patience {
			lost = append(lost, f)
		}
		return now-f.sentAt > patience
	})
	if len(lost) > 0 {
		s.shrink(now, lost[0], s.window*3/4)
	}
	return lost
}
