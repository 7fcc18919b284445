package seat

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
)

// changeOfGame describes room.OpPlan, which only Choose can send.
var changeOfGame = games.Op{Code: room.OpPlan, Name: "CHOOSE"}

// A Feed is one reader's events of a seat.
type Feed struct {
	seat  *Seat
	kinds Kind
	tell  func(Event)

	place int // the seat number at the last briefing
	match int // the match that was under way at the last tick, or 0
	// announced is the match whose start was told and whose end was not, or nil.
	announced   *Match
	announcedID uint64
}

// Follow has tell called with the seat's events of the given kinds. They open
// with the roles, and with what the seat needs to know of a match under way.
// tell runs on the tick: it must not block, or call the Carrier.
func (s *Seat) Follow(kinds Kind, tell func(Event)) *Feed {
	c, f := s.carrier, &Feed{seat: s, kinds: kinds, tell: tell}
	state, roles := c.peer.State(), c.roles
	f.push(Event{Kind: KindRoles, Roles: &roles})
	if s == c.own && c.greeting != nil {
		f.push(*c.greeting)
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

func (f *Feed) push(e Event) {
	if f.kinds&e.Kind != 0 {
		f.tell(e)
	}
}

func (f *Feed) pushPacket(state *room.State, t *games.Type, p games.Packet) {
	f.push(Event{Kind: KindGame, Tick: uint32(state.Tick), Packet: describe(t.Outputs, p), Message: refusalIn(t, p)})
}

func (f *Feed) deliverMessages(state *room.State, t *games.Type, applied *room.Applied) {
	x := f.seat.session()
	for _, m := range applied.Messages {
		if x != nil && (m.Session == x.ID || m.Seat == games.Everyone || m.Seat == games.Watcher && x.Seat == games.Watcher) {
			f.push(Event{Kind: KindMessage, Tick: uint32(state.Tick), Packet: describe(t.Outputs, m.Packet)})
		}
	}
}

// tellQueued sends the game's own word for having to wait for a seat, if it has one.
func (f *Feed) tellQueued(state *room.State) {
	t, err := state.Type()
	if err != nil {
		return
	}
	if op := t.Output(t.Declared().RoomFull); op != nil {
		f.pushPacket(state, t, games.Packet{Op: op.Code})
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
		return "Refused: " + r.Text(len(p.Data))
	}
	return "That move is not allowed"
}

// announceMatch tells the end of the match that the reader knows of, and the
// start of one that it does not. It goes by the state, so a snapshot skips neither.
func (f *Feed) announceMatch(state *room.State, result *games.Result) {
	match, tick := &state.Match, uint32(state.Tick)
	same := f.announcedID == match.ID
	if f.announced != nil && (match.Over || !same) {
		ended := *f.announced
		if same {
			ended.Outcome, ended.Result, ended.Unrated = plain.Text(match.Outcome), cloneResult(result), plain.Text(state.Unrated())
		}
		f.announced = nil
		f.push(Event{Kind: KindMatchEnded, Tick: tick, Match: &ended})
	}
	if f.announced == nil && !match.Over {
		f.announced, f.announcedID = &Match{Number: match.Number, Game: plain.Text(match.Game.Name)}, match.ID
		f.push(Event{Kind: KindMatchStarted, Tick: tick, Match: f.announced})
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
	if f.kinds&KindGame == 0 || state.Timeline() == nil {
		return
	}
	if observer, ok := state.Timeline().Confirmed().(games.Observer); ok {
		for _, p := range observer.Observe(f.place) {
			f.pushPacket(state, t, p)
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
			f.pushPacket(state, t, m.Packet)
		}
	}
	f.noteMatch(state)
	if x.Seat != f.place && !state.Match.Over {
		f.brief(state)
	}
	f.place = x.Seat
	if t.RealTime && applied.Stepped {
		f.observe(state, t)
	}
}

func describe(ops []games.Op, p games.Packet) Packet {
	for i := range ops {
		if ops[i].Code == p.Op {
			return Packet{&ops[i], p.Data}
		}
	}
	if p.Op == room.OpPlan {
		return Packet{Op: &changeOfGame}
	}
	return Packet{Op: &games.Op{Code: p.Op, Name: fmt.Sprintf("0x%X", uint16(p.Op))}, Data: p.Data}
}
