package node

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/session"
)

// SessionOptions say what a Session is told besides its seat's events.
type SessionOptions = session.Options

// A Session is a seat as lines of JSON, in the language of --json. One goroutine
// may take its lines while another gives it commands.
type Session struct {
	room *Room
	// inner and lines are used under the room's lock.
	inner *session.Session
	lines []byte
	wake  chan struct{}
}

// Session opens one for this peer's player or, given a page, for the guest or visitor there.
func (r *Room) Session(opts SessionOptions) (*Session, error) {
	s := &Session{room: r, wake: make(chan struct{}, 1)}
	err := r.inRoom(func(local time.Duration) (err error) {
		if s.inner, err = session.Open(local, r.carrier, r.node.catalog, opts); err == nil {
			r.sessions = append(r.sessions, s)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// inRoom is request for what needs the room's state.
func (r *Room) inRoom(event func(local time.Duration) error) error {
	return r.request(func(local time.Duration) error {
		if !r.carrier.Entered() || r.fault != nil {
			return errClosed
		}
		return event(local)
	})
}

func (r *Room) wakeSessions(local time.Duration) {
	for _, s := range r.sessions {
		if s.inner.Due(local) {
			signal(s.wake)
		}
	}
}

// Do carries out a command. Only CHOOSE, STATUS and DESCRIBE may block: to compile a module, or for a new invite.
func (s *Session) Do(c session.Command) (answer session.Answer, err error) {
	err = s.room.inRoom(func(local time.Duration) (err error) {
		answer, err = s.inner.Do(local, c)
		return err
	})
	if err != nil {
		return answer, err
	}
	return answer.Finish(sessionDriver{s.room})
}

type sessionDriver struct{ *Room }

func (d sessionDriver) Choose(s *seat.Seat, c Choice) error { return d.choose(s, c) }

// EndInput says that no command will follow, so that the seat's live objects pass to another.
func (s *Session) EndInput() { s.room.read(func(time.Duration) { s.inner.EndInput() }) }

// Poll returns the lines that are due, if any, which last until the next call.
// With an error they are the last: that is io.EOF after Leave.
func (s *Session) Poll() ([]byte, error) {
	lines, _, err := s.take()
	return lines, err
}

// Next is Poll that waits for lines. When ctx ends it returns none, and no error.
func (s *Session) Next(ctx context.Context) ([]byte, error) {
	for {
		lines, wait, err := s.take()
		if len(lines) > 0 || err != nil {
			return lines, err
		}
		select {
		case <-s.wake:
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, nil
		}
	}
}

func (s *Session) take() (lines []byte, wait time.Duration, err error) {
	r := s.room
	r.mu.Lock()
	defer r.mu.Unlock()
	wait = time.Second
	if !r.readLocked(func(local time.Duration) {
		s.lines, err = s.inner.Take(s.lines[:0], local)
		wait = min(wait, s.inner.NextAt()-local)
	}) {
		if s.lines = s.inner.TakeEvents(s.lines[:0]); len(s.lines) == 0 && r.ended {
			err = cmp.Or(r.err, io.EOF)
		}
	}
	return s.lines, wait, err
}

// Close ends the session. A guest's seat is kept for it.
func (s *Session) Close() {
	r := s.room
	r.drive(func(local time.Duration) {
		if i := slices.Index(r.sessions, s); i >= 0 {
			r.sessions = slices.Delete(r.sessions, i, i+1)
			s.inner.Close(local)
		}
	})
}

// Arrival is the fields of the ready event, with which --json and the C library begin.
type Arrival struct {
	Peer   string `json:"peer"`
	Addr   string `json:"addr"`
	Invite string `json:"invite"`
	// InviteFor is "anyone" or "this network".
	InviteFor string `json:"invite_for"`
	// Web is the browser client's address, if it is served.
	Web string `json:"web,omitempty"`
	// PackagePort is then the TCP port on which packages' clients are served.
	PackagePort int `json:"package_port,omitempty"`
}

// Arrival says how others can join.
func (r *Room) Arrival() Arrival {
	arrival := Arrival{Peer: r.node.ID(), Addr: r.node.Addr(), Invite: r.Invite(), InviteFor: "this network"}
	if anyone, _ := r.node.Reach(); anyone {
		arrival.InviteFor = "anyone"
	}
	return arrival
}
