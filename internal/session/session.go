// Package session speaks for one seat in lines of JSON: commands in; events,
// screens and live objects out. Stdin, the C library, a page's WebSocket and a
// page's own core all carry this one language, which docs/reference.md lists.
//
// It is pure. A driver calls [Session.Do] for each command, and [Session.Take]
// whenever [Session.Due] holds and its reader is ready for more.
package session

import (
	"math"
	"time"

	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/core/setup"
)

const (
	// batchBytes is about the most events that one Take returns.
	batchBytes = 32 << 10
	never      = time.Duration(math.MaxInt64)
)

// Options say what a session is told besides its seat's events.
type Options struct {
	// Frames adds a frame event for each tick.
	Frames bool
	// Objects makes the reader the seat's engine in a room of live objects.
	Objects bool
	// Page, unless nil, is the page at the other end. It decides the seat.
	Page *Hello
}

// A Session is one reader of one seat.
type Session struct {
	catalog setup.Catalog
	seat    *seat.Seat
	feed    *seat.Feed // nil while a guest has yet to get its place
	queue   seat.Queue
	// visitor reads the objects for one who may not act on them.
	visitor *seat.Seat
	engine  *engine // nil without Options.Objects
	page    *page   // nil without Options.Page
}

// Open starts a session at a peer that is in its room.
func Open(local time.Duration, c *seat.Carrier, catalog setup.Catalog, opts Options) (*Session, error) {
	s := &Session{catalog: catalog, seat: c.Own(), visitor: c.Visitor()}
	if opts.Page != nil {
		return s, s.openPage(local, *opts.Page)
	}
	if opts.Objects {
		s.engine = &engine{}
	}
	kinds := seat.AllKinds
	if !opts.Frames {
		kinds &^= seat.KindFrame
	}
	s.feed = s.seat.Follow(kinds, s.queue.Push)
	return s, nil
}

// Due reports whether Take may have something. It is cheap enough to ask after every packet.
func (s *Session) Due(local time.Duration) bool {
	return !s.queue.Empty() || local >= s.NextAt() || s.page != nil && s.page.screen.outdated(s.seat)
}

// NextAt returns when the session is Due even if nothing happens.
func (s *Session) NextAt() time.Duration {
	switch {
	case s.page != nil:
		return min(s.page.statusAt, s.page.screen.stepAt)
	case s.engine != nil:
		return s.engine.pollAt
	}
	return never
}

// Take adds the lines that are due. An error ends the session, though the room may go on.
func (s *Session) Take(dst []byte, local time.Duration) ([]byte, error) {
	var err error
	if s.page != nil {
		// A page learns how things stand before the events that a game's client will act on.
		dst, err = s.showPage(dst, local)
	}
	dst = s.TakeEvents(dst)
	if s.engine != nil {
		dst = s.appendObjects(dst, local)
	}
	return dst, err
}

// TakeEvents is the part of Take that works once the room has ended.
func (s *Session) TakeEvents(dst []byte) []byte {
	for limit := len(dst) + batchBytes; len(dst) < limit; {
		e := s.queue.Pop()
		if e == nil {
			break
		}
		dst = AppendEvent(dst, e)
		if m, ok := e.(seat.Message); ok && m.Refusal != "" && s.page != nil {
			dst = AppendObject(dst, "refusal", fields{"message": m.Refusal})
		}
	}
	return dst
}

// Close ends the session. A guest's place is kept for it.
func (s *Session) Close(local time.Duration) {
	if s.feed != nil {
		s.feed.Close()
	}
	s.visitor.Release(local, false)
	if s.page != nil && s.plays() {
		_ = s.move(local, s.page.keys.ReleaseAll()) // Nobody waits to hear.
	}
	if s.seat.IsGuest() {
		s.seat.Release(local, false)
	}
}

func (s *Session) summary(local time.Duration) seat.Summary { return s.seat.Carrier().Summary(local) }

func (s *Session) menu(local time.Duration) setup.Catalog {
	return s.catalog.Playing(s.summary(local).Digest)
}
