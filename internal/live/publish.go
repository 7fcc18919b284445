package live

import (
	"fmt"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/peer"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// serverFull is paper C's word to a player who must wait for a seat.
var serverFull = games.Op{Code: 0x105, Name: "MSG_SERVERFULL"}

// changeOfGame describes room.OpPlan, which only Choose can send.
var changeOfGame = games.Op{Code: room.OpPlan, Name: "CHOOSE"}

// Subscribe starts a queue of the seat's events. It opens with the roles, and
// with what the seat needs to know of a match under way.
func (s *Seat) Subscribe(kinds Kind) *Subscription {
	sub := &Subscription{seat: s, kinds: kinds, wake: make(chan struct{}, 1), finished: true}
	r := s.room
	r.Inspect(func(p *peer.Peer) {
		sub.finished = false
		r.subscriptions = append(r.subscriptions, sub)
		roles := r.roles
		sub.push(Event{Kind: KindRoles, Roles: &roles})
		if x := s.session(); x != nil && x.Queued != 0 {
			sub.push(Event{Kind: KindGame, Tick: uint32(p.State().Tick), Packet: Packet{Op: &serverFull}})
		}
		sub.brief(p.State())
	})
	return sub
}

// brief tells a seat that has missed part of a match where it stands.
func (s *Subscription) brief(state *room.State) {
	missedEnd := s.match == state.Match.Number
	s.place = s.seat.place()
	// A match's first step tells everyone itself.
	if t, err := state.Type(); err == nil && !t.RealTime && state.Match.Ticks > 0 && (!state.Match.Over || missedEnd) {
		s.observe(state, t)
	}
	s.noteMatch(state)
}

func (s *Subscription) noteMatch(state *room.State) {
	if s.match = state.Match.Number; state.Match.Over {
		s.match = 0
	}
}

func (s *Subscription) observe(state *room.State, t *games.Type) {
	if s.kinds&KindGame == 0 || state.Timeline() == nil {
		return
	}
	if observer, ok := state.Timeline().Confirmed().(games.Observer); ok {
		for _, p := range observer.Observe(s.place) {
			s.push(Event{Kind: KindGame, Tick: uint32(state.Tick), Packet: describe(t.Outputs, p)})
		}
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
	return Packet{Op: &games.Op{Code: p.Op, Name: fmt.Sprintf("0x%X", uint16(p.Op))}}
}

// listener turns changes of the confirmed state into events. The room's lock is held.
type listener Room

func (l *listener) Loaded(state *room.State) {
	r := (*Room)(l)
	if r.journal != nil {
		r.journal.Loaded(state)
	}
	r.log.Debug().Uint32("tick", uint32(state.Tick)).Uint32("branch", state.Branch).Msg("state loaded")
	r.rolesStale = true
	if r.peer == nil {
		return // It is being made; start publishes the roles.
	}
	r.publishEvents() // A reset comes before what replaces the void ticks.
	r.publishRoles()
	// A fork's host has missed nothing.
	if hosting := state.Coordinator == r.peer.Self(); !hosting {
		for _, s := range r.subscriptions {
			s.brief(state)
		}
	}
}

func (l *listener) Applied(state *room.State, frame *wire.Frame, applied *room.Applied) {
	r := (*Room)(l)
	if r.journal != nil {
		r.journal.Applied(state, frame, applied)
	}
	r.publishArrivals()
	if r.rolesStale = r.rolesStale || applied.Reordered; r.rolesStale {
		r.publishRoles()
	}
	if len(r.subscriptions) == 0 {
		return
	}
	t, err := state.Type()
	if err != nil {
		t = &games.Type{} // Its module is on the way, and no match has started.
	}
	confirmed := Event{Kind: KindConfirmed, Tick: uint32(state.Tick), Hash: state.Hash()}
	for _, in := range applied.Accepted {
		ops := t.Inputs
		if in.Op < games.FirstOpcode {
			ops = room.Ops
		}
		confirmed.Inputs = append(confirmed.Inputs, Input{r.peerID(in.Key), uint32(in.Session), in.Seat, describe(ops, in.Packet)})
	}
	for _, s := range r.subscriptions {
		s.push(confirmed)
		if s.kinds&KindGame != 0 {
			s.deliver(state, t, applied)
		}
	}
}

func (s *Subscription) deliver(state *room.State, t *games.Type, applied *room.Applied) {
	x := s.seat.session()
	if x == nil {
		return
	}
	for _, m := range applied.Messages {
		if m.Session == x.ID || m.Seat == games.Everyone || m.Seat == games.Watcher && s.place == games.Watcher {
			packet := describe(t.Outputs, m.Packet)
			packet.Data = append([]byte(nil), packet.Data...) // The game may reuse its memory.
			s.push(Event{Kind: KindGame, Tick: uint32(state.Tick), Packet: packet})
		}
	}
	if s.noteMatch(state); x.Seat != s.place && !state.Match.Over {
		s.brief(state)
	}
	if s.place = x.Seat; t.RealTime && applied.Stepped {
		s.observe(state, t)
	}
}

func (r *Room) publish(e Event) {
	for _, s := range r.subscriptions {
		s.push(e)
	}
}

func (r *Room) publishArrivals() {
	out := r.peer.Output()
	for _, a := range out.Arrivals {
		if onTick := r.node.cfg.OnTick; onTick != nil && a.From == r.peer.Self() {
			onTick(r.peer.RoomTime(r.node.local()) - a.Tick.Due())
		}
		r.publish(Event{Kind: KindFrame, Tick: uint32(a.Tick), From: r.memberID(a.From)})
	}
	out.Arrivals = out.Arrivals[:0]
}

func (r *Room) publishEvents() {
	out := r.peer.Output()
	events := out.Events
	out.Events = out.Events[:0]
	for _, e := range events {
		switch e.Kind {
		case peer.Reset:
			r.takeover = Takeover{At: time.Now(), Text: "back with the others; what was played apart is void"}
			r.publish(Event{Kind: KindReset, Tick: uint32(e.Tick)})
		case peer.Problem:
			r.publishProblem(e)
		case peer.Desync:
			r.log.Warn().Uint32("tick", uint32(e.Tick)).Msg("desync")
			r.publishProblem(e)
			go r.saveState(e.Tick, "ours", e.State)
		case peer.Healed:
			go r.saveState(e.Tick, "coordinator", e.State)
		case peer.Failed:
			r.end(&Error{Code: e.Code, Message: e.Message})
		case peer.Left:
			r.end(nil)
		}
	}
}

func (r *Room) publishProblem(e peer.Event) {
	for _, s := range r.subscriptions {
		x := s.seat.session()
		if x != nil && x.ID == e.Session || s.seat == r.Seat && (e.Session == 0 || r.peer.State().Session(e.Session) == nil) {
			s.push(Event{Kind: KindError, Tick: uint32(e.Tick), Code: e.Code, Message: e.Message})
		}
	}
}

// publishRoles waits until the confirmed state has caught up with an election,
// so that all members tell the same story.
func (r *Room) publishRoles() {
	state, node := r.peer.State(), r.peer.Node()
	first := r.roles.Epoch == 0
	if !first && (node.Epoch() != state.Epoch || node.Coordinator() != state.Coordinator) {
		return
	}
	r.rolesStale = false
	roles := Roles{
		Epoch: uint32(state.Epoch), Coordinator: r.memberID(state.Coordinator), Backup: r.memberID(node.Backup()),
		Members: []string{}, Voters: []string{}, Groups: [][]string{}, Fork: state.Branch != 0,
	}
	for _, m := range state.Members {
		if m.Present() {
			roles.Members = append(roles.Members, r.peerID(m.Key))
		}
		if state.IsVoter(m.ID) && m.Leaving != room.Replaced {
			roles.Voters = append(roles.Voters, r.peerID(m.Key))
		}
	}
	for i, group := range state.Grouping {
		roles.Groups = append(roles.Groups, nil)
		for _, id := range group {
			roles.Groups[i] = append(roles.Groups[i], r.memberID(wire.Member(id)))
		}
	}
	if roles.equal(&r.roles) {
		return
	}
	if m := state.Member(state.Coordinator); !first && m != nil && roles.Coordinator != r.roles.Coordinator && roles.Fork == r.roles.Fork {
		r.takeover = Takeover{At: time.Now(), Text: m.Name + " took over as coordinator"}
	} else if m != nil && !first && roles.Fork && !r.roles.Fork {
		r.takeover = Takeover{At: time.Now(), Text: m.Name + " carries on in a fork"}
	}
	r.log.Debug().Uint32("epoch", roles.Epoch).Str("coordinator", roles.Coordinator).Int("voters", len(roles.Voters)).Msg("roles")
	r.roles = roles
	r.publish(Event{Kind: KindRoles, Tick: uint32(state.Tick), Roles: &roles})
	if first {
		close(r.entered)
	}
}

func (r *Room) memberID(id wire.Member) string {
	if m := r.peer.State().Member(id); m != nil {
		return r.peerID(m.Key)
	}
	return ""
}

// peerID is PeerID with a cache: base 58 is too slow for every tick.
func (r *Room) peerID(key string) string {
	id, ok := r.peerIDs[key]
	if !ok {
		if r.peerIDs == nil || len(r.peerIDs) > 2*wire.MaxMembers {
			r.peerIDs = map[string]string{}
		}
		id = PeerID(key)
		r.peerIDs[key] = id
	}
	return id
}
