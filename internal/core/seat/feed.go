package seat

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
)

// A Feed is one reader's events of a seat.
type Feed struct {
	seat  *Seat
	kinds Kind
	tell  func(Event)

	place int // the seat number at the last briefing
	match int // the match that was under way at the last tick, or 0
	// announced is the match whose start was told and whose end was not, or nil.
	announced   *MatchStarted
	announcedID uint64
	private     private
}

// Follow has tell called with the seat's events of the given kinds. They open
// with the roles, and with what the seat needs to know of a match under way.
// tell runs on the tick: it must not block, or call the Carrier.
func (s *Seat) Follow(kinds Kind, tell func(Event)) *Feed {
	c, f := s.carrier, &Feed{seat: s, kinds: kinds, tell: tell}
	if s.IsVisitor() {
		f.kinds &= visitorKinds
	}
	state := c.peer.State()
	if f.push(KindRoles, c.roles.clone()); c.World != nil {
		f.openWorld(c.World)
	}
	if s == c.own && c.greeting != nil {
		f.push(KindProblem, *c.greeting)
	}
	f.announceMatch(state, nil)
	if x := s.session(); x != nil && x.Queued != 0 {
		f.tellQueued(state)
	}
	f.brief(state)
	c.feeds = append(c.feeds, f)
	return f
}

// Close ends the feed.
func (f *Feed) Close() {
	c := f.seat.carrier
	c.feeds = slices.DeleteFunc(c.feeds, func(other *Feed) bool { return other == f })
}

func (f *Feed) push(kind Kind, e Event) {
	if f.seat.carrier.World == nil || kind&RegionKinds == 0 {
		f.relay(kind, e)
	}
}

func (f *Feed) pushPacket(kind Kind, t *games.Type, p games.Packet) {
	m := Describe(t.Outputs, p)
	m.Refusal = refusalIn(t, p)
	f.push(kind, m)
}

// tellQueued sends the game's own word for having to wait for a seat, if it has one.
func (f *Feed) tellQueued(state *room.State) {
	t, err := state.Type()
	if err != nil {
		return
	}
	if op := t.Output(t.Declared().RoomFull); op != nil {
		f.pushPacket(KindMessage, t, games.Packet{Op: op.Code})
	}
}

// refusalIn returns why a game's packet refuses a move, or "" if it does not.
func refusalIn(t *games.Type, p games.Packet) string {
	op := t.Output(p.Op)
	if op == nil || p.Op != t.Declared().Refusal {
		return ""
	}
	if len(op.Fields) > 0 && op.Fields[0].Kind == games.Text {
		r := games.Reader{Data: p.Data}
		return "Refused: " + plain.Text(r.Text(len(p.Data)))
	}
	return "That move is not allowed"
}

// announceMatch tells the end of the match that the reader knows of, and the
// start of one that it does not. It goes by the state, so a snapshot skips neither.
func (f *Feed) announceMatch(state *room.State, result *games.Result) {
	match := &state.Match
	same := f.announcedID == match.ID
	if f.announced != nil && (match.Over || !same) {
		ended := MatchEnded{Match: f.announced.Match}
		if same {
			ended.Outcome, ended.Result, ended.Unrated = plain.Text(match.Outcome), cloneResult(result), plain.Text(state.Unrated())
		}
		f.announced = nil
		f.push(KindMatchEnded, ended)
	}
	if f.announced == nil && !match.Over {
		f.announced, f.announcedID = &MatchStarted{Match: match.Number, Game: plain.Text(match.Game.Name)}, match.ID
		f.push(KindMatchStarted, *f.announced)
	}
}

func cloneResult(r *games.Result) *games.Result {
	if r == nil {
		return nil
	}
	clone := *r
	clone.Places, clone.Scores = slices.Clone(r.Places), slices.Clone(r.Scores)
	return &clone
}

// brief tells a seat that has missed part of a match where it stands. A
// real-time game tells it on every tick, and so does any match's first step.
func (f *Feed) brief(state *room.State) {
	match := &state.Match
	underWay, missedEnd := !match.Over, f.match == match.Number
	f.place = f.seat.place()
	if t, err := state.Type(); err == nil && !t.RealTime && match.Ticks > 0 && (underWay || missedEnd) {
		f.observe(state, t)
	}
	f.noteMatch(state)
}

func (f *Feed) noteMatch(state *room.State) {
	f.match = state.Match.Number
	if state.Match.Over {
		f.match = 0
	}
}

func (f *Feed) observe(state *room.State, t *games.Type) {
	if f.kinds&KindObservation == 0 || state.Timeline() == nil {
		return
	}
	if observer, ok := state.Timeline().Confirmed().(games.Observer); ok {
		observation := observer.Observe(f.place)
		if t.HasSecrets {
			f.private.packets = privateOf(t, observation)
		}
		for _, p := range observation {
			f.pushPacket(KindObservation, t, p)
		}
	}
}

// deliver passes on what the game sent the seat in a tick.
func (f *Feed) deliver(state *room.State, t *games.Type, applied *room.Applied) {
	x := f.seat.session()
	if x == nil {
		return
	}
	for _, m := range applied.Messages {
		asWatcher := m.Seat == games.Watcher && f.place == games.Watcher
		if m.Session == x.ID || m.Seat == games.Everyone || asWatcher {
			m.Data = bytes.Clone(m.Data) // The game may reuse its memory.
			f.pushPacket(KindMessage, t, m.Packet)
		}
	}
	f.noteMatch(state)
	if x.Seat != f.place && !state.Match.Over {
		f.brief(state)
	}
	f.place = x.Seat
	f.tellPrivate(state, t, applied)
	if t.RealTime && applied.Stepped {
		f.observe(state, t)
	}
}

// Describe names a packet by one of ops.
func Describe(ops []games.Op, p games.Packet) Message {
	for i := range ops {
		if ops[i].Code == p.Op {
			return Message{Name: ops[i].Name, Packet: p, Fields: ops[i].Fields}
		}
	}
	if p.Op == room.OpPlan {
		return Message{Name: "CHOOSE", Packet: games.Packet{Op: p.Op}}
	}
	return Message{Name: fmt.Sprintf("0x%X", uint16(p.Op)), Packet: p}
}
