package live

import (
	"context"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/objects"
	"github.com/understudy/understudy/internal/core/seat"
)

// A Seat is a seat.Seat behind its room's lock. Once the room has ended, its
// methods return zero values or the error "closed".
type Seat struct {
	room *Room
	seat *seat.Seat
}

// Send submits a packet of the game's or of room.Ops. It never blocks.
func (s *Seat) Send(packet games.Packet) error {
	return s.room.request(func(local time.Duration) error { return s.seat.Send(local, packet) })
}

// World lends the seat's view of a state room's objects, and returns the error of use.
func (s *Seat) World(use func(*objects.Engine) error) error {
	return s.room.request(func(local time.Duration) error {
		if !s.room.carrier.Entered() {
			return errClosed
		}
		return use(s.seat.World(local))
	})
}

// Chat says a line to the room.
func (s *Seat) Chat(text string) error { return s.Send(seat.ChatPacket(text)) }

// Choose changes the game or its options, between matches. It may block to
// compile a module.
func (s *Seat) Choose(c Choice) error {
	plan, err := s.room.node.Plan(c)
	if err != nil {
		return err
	}
	return s.Send(seat.ChoosePacket(plan))
}

// Summary returns the room in a few numbers.
func (s *Seat) Summary() (summary seat.Summary) {
	s.room.read(func(local time.Duration) { summary = s.room.carrier.Summary(local) })
	return summary
}

// Ops returns the packets that a seat may send now.
func (s *Seat) Ops() []games.Op { return get(s.room, s.seat.Ops) }

// Situation returns what a program that plays the seat needs to know.
func (s *Seat) Situation(spaces *games.Spaces) seat.Situation {
	return get(s.room, func() seat.Situation { return s.seat.Situation(spaces) })
}

// Status describes the room as this seat sees it.
func (s *Seat) Status() (status Status) {
	s.room.read(func(time.Duration) {
		status = s.seat.Status()
		status.Fetching, status.Notice = s.room.progress, s.room.node.notice()
	})
	return status
}

// View returns the seat's screen with its own pending inputs applied, and the
// tick that it shows. ok is false before the first match.
func (s *Seat) View() (view games.View, tick uint32, ok bool) {
	s.Draw(func(scene seat.Scene) { view, tick, ok = scene.View(), scene.Tick, true })
	return view, tick, ok
}

// Draw lends the predicted game to code that only calls the game, so that a
// panic is the game's. The tick waits meanwhile: be quick and keep nothing.
func (s *Seat) Draw(draw func(seat.Scene)) {
	s.room.read(func(local time.Duration) {
		if scene, ok := s.seat.Predicted(local); ok {
			draw(scene)
		}
	})
}

// Predicted is Draw for a caller's own code, whose panic is the caller's. It
// reports whether there was a game to lend.
func (s *Seat) Predicted(read func(seat.Scene)) bool { return s.lend(s.seat.Predicted, read) }

// Confirmed is Predicted for the confirmed game.
func (s *Seat) Confirmed(read func(seat.Scene)) bool {
	return s.lend(func(time.Duration) (seat.Scene, bool) { return s.seat.Confirmed() }, read)
}

func (s *Seat) lend(find func(local time.Duration) (seat.Scene, bool), read func(seat.Scene)) (ok bool) {
	r := s.room
	r.mu.Lock()
	defer r.mu.Unlock()
	var scene seat.Scene
	r.readLocked(func(local time.Duration) { scene, ok = find(local) })
	if ok {
		read(scene)
	}
	return ok
}

// Guest brings in a browser guest or, if the room knows its key, moves its
// seat to this peer. It blocks until that is confirmed, or the guest has had to knock.
func (r *Room) Guest(ctx context.Context, v seat.Visitor) (*Seat, error) {
	guest := &Seat{room: r}
	err := r.request(func(local time.Duration) (err error) {
		guest.seat, err = r.carrier.Guest(local, v)
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := r.Await(ctx, func() bool {
		waits, err := guest.Knocking()
		return waits || err != nil || guest.Present()
	}); err != nil {
		guest.Release(false)
		return nil, err
	}
	return guest, nil
}

// Present reports whether the room counts the seat as being here.
func (s *Seat) Present() bool { return get(s.room, s.seat.Present) }

// Knocking reports whether a guest waits for the owner, or has been turned away.
func (s *Seat) Knocking() (waits bool, err error) {
	s.room.read(func(time.Duration) { waits, err = s.seat.Knocking() })
	return waits, err
}

// Release ends a guest's connection to this peer. Its seat is kept, unless forGood.
func (s *Seat) Release(forGood bool) {
	s.room.drive(func(local time.Duration) { s.seat.Release(local, forGood) })
}
