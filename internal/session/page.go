package session

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/understudy/understudy/internal/core/objects"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/session/controls"
)

const (
	// StatusEvery is how often a page is told all but the screen.
	StatusEvery = 125 * time.Millisecond
	// lostAfter is how long a guest may be without its place, as it is while its peer rejoins.
	lostAfter = 3 * time.Second
	// seatingTime outlasts the wait for a fork, which is how a room of two goes on.
	seatingTime = 30 * time.Second
	claimEvery  = 200 * time.Millisecond

	// pageKinds leave out what comes on every tick, for which a page has the screen.
	pageKinds = seat.AllKinds &^ (seat.KindFrame | seat.KindConfirmed | seat.KindObservation)
)

// Refusals that a page knows by their codes.
var (
	ErrGarbled    = Refusal("garbled", "this page's message was not understood; reload it")
	ErrLost       = Refusal("lost", "your seat is open on another page, or has lapsed")
	ErrLinkedGame = Refusal("game", "this game is part of its host's program, and cannot run in a browser")
	ErrCommand    = Refusal("command", "this page may not do that")
	ErrVisitor    = Refusal("visitor", "join the room first")
	errLeft       = Refusal("left", "you have left the room")
)

// page is the state of a session whose reader is the browser client.
type page struct {
	Hello
	screen   screen
	statusAt time.Duration
	amend    func(*PageStatus)
	clients  clients
	keys     controls.Holder
	picker   controls.Picker
	// world is the engine that the page's client last heard from.
	world *objects.Engine

	// A guest has been without its place for absent, as of tendedAt. Time that the page spent frozen does not count.
	absent, tendedAt, claimedAt time.Duration
	left                        bool
}

// PageStatus is what a page needs to know besides the status.
type PageStatus struct {
	// Role is owner, for the peer's own seat; guest; or visitor.
	Role   string `json:"role"`
	RoomID string `json:"room_id,omitempty"`
	Games  []Game `json:"games"`
	// Card is nil while the room's game is being fetched.
	Card *Card `json:"card,omitempty"`
	// Serving lists the origins at which members take guests.
	Serving   []string `json:"serving"`
	GuestLink string   `json:"guest_link"`
	// Client is the digest of the game's package, if that has a client.
	Client string `json:"client,omitempty"`
	// Known is what the room remembers of a visitor, who may be Knocking.
	Known    *seat.Recollection `json:"known,omitempty"`
	Knocking bool               `json:"knocking,omitempty"`

	// The rest are of a page that is a peer. Hash is of the confirmed tick, and LongestWait for a frame since the last status.
	Peer        bool          `json:"peer,omitempty"`
	Hash        string        `json:"hash,omitempty"`
	LongestWait time.Duration `json:"longest_wait_ns,omitempty"`
}

// Amend has a page's driver add to each status.
func (s *Session) Amend(amend func(*PageStatus)) { s.page.amend = amend }

// Hide stops, or starts again, the screens of a page that is not on show.
func (s *Session) Hide(hidden bool) { s.page.screen.hidden = hidden }

// Seated reports whether a guest has got its place, so that its commands count.
func (s *Session) Seated() bool { return s.feed != nil && s.seat.Present() }

func (s *Session) openPage(local time.Duration, h Hello) (err error) {
	c := s.seat.Carrier()
	s.page = &page{Hello: h, screen: screen{stale: true, stepAt: never}, tendedAt: local, claimedAt: local}
	isGuest := !h.Owner && !h.Visits && h.Guest != ""
	switch {
	case isGuest && len(h.Guest) < MinGuestKey:
		return ErrGarbled
	case isGuest && h.Room != "" && h.Room != RoomID(s.summary(local).Room) && !c.HasGuest(h.Guest):
		return Refusal("room_closed", "your room has closed; this is another")
	}
	if err := h.Admit(c); err != nil {
		return err
	}
	switch {
	case isGuest:
		s.seat, err = c.Guest(local, seat.Device{Key: h.Guest, Address: h.Address, Claims: h.Claims, Name: cmp.Or(strings.TrimSpace(h.Name), "guest")})
		return err
	case h.Owner && !h.Visits:
		// A screen that only reconnects must not forfeit a match that its owner plays on another page.
		if h.Screen && !s.summary(local).Playing {
			_ = s.seat.Send(local, room.ScreenPacket(true)) // The page still has its button.
		}
		c.PageOpened(local)
	default:
		s.seat = s.visitor
	}
	s.followForPage()
	return nil
}

func (s *Session) followForPage() {
	s.feed = s.seat.Follow(pageKinds, func(e seat.Event) {
		switch e.(type) {
		case seat.MatchStarted, seat.MatchEnded:
			s.page.statusAt = 0
		}
		s.queue.Push(e)
	})
}

// plays is false for a visitor, and for a guest that is not in yet or has been replaced.
func (s *Session) plays() bool { return !s.seat.IsVisitor() && s.feed != nil && !s.seat.Released() }

// runsClients is false for a visitor, who runs no player's code before choosing to join or to be the screen.
func (s *Session) runsClients() bool { return s.plays() || s.page.Screen }

func (s *Session) showPage(dst []byte, local time.Duration) (_ []byte, err error) {
	p, knocking := s.page, false
	if s.seat.IsGuest() {
		knocking, err = s.tendGuest(local)
	}
	if err == nil && !s.plays() {
		err = p.Admit(s.seat.Carrier()) // A removal changes the link.
	}
	if err != nil {
		return dst, err
	}
	if s.feed == nil && !knocking {
		p.statusAt, p.screen.stale, p.screen.horizon = local+wire.TickPeriod, false, s.seat.Carrier().Horizon()
		return dst, nil
	}
	if dst = s.appendScreen(dst, local); local >= p.statusAt {
		p.statusAt = local + StatusEvery
		dst = AppendObject(dst, "status", s.pageStatus(local, knocking))
	}
	return dst, nil
}

// tendGuest sees a guest into its place, keeps it there, and says when it has lost it.
func (s *Session) tendGuest(local time.Duration) (knocking bool, err error) {
	p, arrived := s.page, s.feed != nil
	elapsed := min(local-p.tendedAt, 2*StatusEvery)
	p.tendedAt = local
	knocking, err = s.seat.Knocking()
	switch {
	case p.left:
		return false, errLeft
	case s.seat.Removed():
		return false, seat.ErrRemoved
	case s.seat.Released():
		return false, ErrLost
	case s.seat.Present() && !arrived:
		s.followForPage()
		s.takeOverKeys(local)
		p.absent, p.statusAt, p.screen.stale = 0, 0, true
	case s.seat.Present():
		p.absent = 0
	case knocking || err != nil:
		return knocking, err
	case arrived && s.seat.Displaced():
		if p.absent += elapsed; p.absent > lostAfter {
			return false, ErrLost
		}
	case !arrived && p.absent > seatingTime:
		return false, Refusal("failed", "the room did not answer; try again")
	default:
		if !arrived {
			p.absent += elapsed
		}
		if local-p.claimedAt >= claimEvery {
			p.claimedAt = local
			s.seat.Reclaim(local)
		}
	}
	return false, nil
}

func (s *Session) pageStatus(local time.Duration, knocking bool) Status {
	p, c, status, now := s.page, s.seat.Carrier(), s.seat.Status(), s.summary(local)
	doors := c.GuestDoors()
	extra := &PageStatus{Role: "owner", RoomID: RoomID(now.Room), Games: []Game{}, Serving: serving(&status), GuestLink: GuestLink(doors.Own, doors)}
	if slices.Contains(extra.Serving, p.Origin) {
		extra.GuestLink = GuestLink(p.Origin, doors)
	}
	switch {
	case !s.plays():
		extra.Role, extra.Known, extra.Knocking = "visitor", new(c.Recall(p.Device)), knocking
	case s.seat.IsGuest():
		extra.Role = "guest"
	}
	if s.plays() {
		extra.Games = Games(s.menu(local))
	}
	if t := s.seat.Type(); t != nil {
		extra.Card = cardOf(t, status.Options)
	}
	if s.hasClient(now.Digest) {
		extra.Client = now.Digest
	}
	if p.amend != nil {
		p.amend(extra)
	}
	return Status{Status: status, Page: extra}
}

// AppendReply is AppendAnswer for a page, which numbers the commands that it wants answered as "ask".
func AppendReply(dst []byte, c Command, answer any, err error) []byte {
	ask, _ := strconv.Atoi(string(c.Fields["ask"]))
	switch {
	case err != nil:
		problem := Describe("failed", err)
		return AppendObject(dst, "error", fields{"ask": ask, "code": problem.Code, "message": problem.Message})
	case ask == 0:
		return dst
	}
	return AppendObject(dst, "answer", fields{"ask": ask, "answer": answer})
}
