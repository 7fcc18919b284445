package seat

import (
	"slices"
	"strings"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/objects"
	"github.com/understudy/understudy/internal/core/room"
)

// A Seat is a player or watcher that this peer carries: its own, or a guest.
type Seat struct {
	carrier *Carrier
	kind    room.SessionKind
	owner   string
	// caller is a guest's request, kept to repeat it.
	caller room.Caller
	engine *objects.Engine // nil until it is asked for
	// helmsman is the page whose client last used the engine, at helmAt.
	helmsman any
	helmAt   time.Duration
}

// Carrier returns what holds the seat.
func (s *Seat) Carrier() *Carrier { return s.carrier }

// IsGuest reports whether the seat is a browser's.
func (s *Seat) IsGuest() bool { return s.kind == room.Guest }

// IsVisitor reports whether the seat only reads.
func (s *Seat) IsVisitor() bool { return s.owner == "" }

// session finds the seat anew each time, since its number can change on rejoining.
func (s *Seat) session() *room.Session {
	p := s.carrier.peer
	if x := p.State().SessionOf(s.kind, s.owner); x != nil && x.Carrier == p.Self() {
		return x
	}
	return nil
}

func (s *Seat) place() int {
	if x := s.session(); x != nil {
		return x.Seat
	}
	return games.Watcher
}

// viewpoint is the seat from which the match is seen. Once that is over it is
// the one that this player had in it, whoever sits where now.
func (s *Seat) viewpoint() int {
	match := &s.carrier.peer.State().Match
	isOwn := func(e room.Entrant) bool { return e.Kind == s.kind && e.Owner == s.owner && !s.IsVisitor() }
	if place := s.place(); !match.Over || place >= 0 && place < len(match.Entrants) && isOwn(match.Entrants[place]) {
		return place
	}
	return max(slices.IndexFunc(match.Entrants, isOwn), games.Watcher)
}

// Present reports whether the room counts the seat as being here, at this peer.
func (s *Seat) Present() bool {
	x := s.session()
	return x != nil && !x.Away
}

// Send submits a packet of the game's or of room.Ops. The packet is confirmed
// once and in order, or an error event says that it was dropped.
func (s *Seat) Send(local time.Duration, packet games.Packet) error {
	var id room.SessionID
	if x := s.session(); x != nil {
		id = x.ID
	}
	return s.carrier.peer.Send(local, id, packet)
}

// World returns the seat's view of a state room's objects. From the first call
// on, the seat counts as having an engine for as long as that is used.
func (s *Seat) World(local time.Duration) *objects.Engine {
	s.carrier.peer.RoomTime(local)
	if s.engine == nil {
		s.engine = s.carrier.peer.Engine(s.session)
	}
	return s.engine
}

// TakeHelm reports whether a page may use the seat's one engine, as it may once no
// other has for a second. fresh says that another may have read the news meanwhile.
func (s *Seat) TakeHelm(local time.Duration, page any) (taken, fresh bool) {
	fresh = s.helmsman != page
	if fresh && s.helmsman != nil && local-s.helmAt < time.Second {
		return false, false
	}
	s.helmsman, s.helmAt = page, local
	return true, fresh
}

func (s *Seat) closeEngine() {
	if s.engine != nil {
		s.engine.Close()
	}
}

// ChatPacket returns the packet that says a line to the room.
func ChatPacket(text string) games.Packet {
	var w games.Writer
	w.Text(strings.ToValidUTF8(text, "\uFFFD"))
	return games.Packet{Op: room.OpChat, Data: w.Data}
}

// ChoosePacket returns the packet that changes the game between matches.
func ChoosePacket(plan room.Plan) games.Packet {
	plan.AwaitAll = false // Those who will play are here already.
	return room.PlanPacket(plan)
}

// Ops returns the packets that a seat may send now: the room's, then the game's.
func (s *Seat) Ops() []games.Op {
	ops := slices.Clone(room.Ops)
	if t, err := s.carrier.peer.State().Type(); err == nil {
		ops = append(ops, t.Inputs...)
	}
	return ops
}

// Type returns the room's game, or nil while that is being fetched.
func (s *Seat) Type() *games.Type {
	t, _ := s.carrier.peer.State().Type()
	return t
}

// A Scene is the game at some moment. Game is for reading, until the next call of the peer.
type Scene struct {
	Game games.Game
	Type *games.Type
	// Digest is of the game's module or package, if it is one.
	Digest string
	// Seat may be games.Watcher.
	Seat  int
	Match int
	Tick  uint32
	// Step counts the steps that the game has taken in this match.
	Step int64
	// Fraction is how much of the time for which Step is the newest has passed, from 0 to 1.
	Fraction float64

	match *room.Match
}

func (s *Scene) name(state *room.State) {
	s.Type, _ = state.Type() // It is here, since a match has been played.
	s.Digest = state.Game.Digest
}

// View is the game's own, but for what the game cannot know: that the room has
// paused or stopped it, and so takes no move.
func (s Scene) View() games.View {
	view := s.Game.View(s.Seat)
	if !s.match.Over {
		tellStanding(&view, standingIn(s.Game, s.Seat))
	}
	if !s.match.Running() {
		view.Pick = 0
	}
	if s.match.Over {
		view.Form = view.Form.Closed()
	}
	switch {
	case s.match.Paused:
		view.Status = "Paused"
	case s.match.Stopped:
		view.Status, view.Keys = s.match.Outcome, nil
	case s.match.Over:
		view.Keys = nil
	}
	return view
}

// Predicted returns the game as a screen should show it, with this peer's
// pending inputs applied. ok is false before the first match.
func (s *Seat) Predicted(local time.Duration) (scene Scene, ok bool) {
	p := s.carrier.peer
	p.RoomTime(local) // It says how many of the newest tick's steps are due.
	game, tick := p.Predicted()
	scene = Scene{Game: game, Seat: s.viewpoint(), Match: p.State().Match.Number, Tick: uint32(tick), Fraction: 1, match: &p.State().Match}
	if game != nil {
		scene.Step, scene.Fraction = p.State().Timeline().Steps(), p.Fraction(tick)
		scene.name(p.State())
	}
	return scene, game != nil
}

// Confirmed is Predicted for the state that no failure can undo.
func (s *Seat) Confirmed() (scene Scene, ok bool) {
	state := s.carrier.peer.State()
	if state.Timeline() == nil {
		return scene, false
	}
	scene = Scene{Game: state.Timeline().Confirmed(), Seat: s.viewpoint(), Match: state.Match.Number, Tick: uint32(state.Tick), Fraction: 1, match: &state.Match}
	scene.Step = state.Timeline().Steps()
	scene.name(state)
	return scene, true
}
