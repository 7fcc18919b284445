package seat

import (
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/games/dealer"
	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// cutOffAfter is how long nothing is confirmed before the players are told.
const cutOffAfter = time.Second

// listener turns changes of the confirmed state into events.
type listener Carrier

func (l *listener) Loaded(state *room.State) {
	c := (*Carrier)(l)
	c.rolesStale = true
	c.publishEvents() // A reset comes before what replaces the void ticks.
	c.publishRoles()
	if state.Coordinator == c.peer.Self() {
		return // A fork's host has missed nothing.
	}
	for _, f := range c.feeds {
		f.announceMatch(state, nil)
		f.brief(state)
	}
}

func (l *listener) Applied(state *room.State, _ *wire.Frame, applied *room.Applied) {
	c := (*Carrier)(l)
	c.publishArrivals()
	if state.Branch == c.toldBranch && state.Tick <= c.toldTick {
		return // A peer that rejoins may be given an older snapshot than the state that it had.
	}
	c.toldBranch, c.toldTick = state.Branch, state.Tick
	if c.rolesStale || applied.Reordered {
		c.rolesStale = true
		c.publishRoles()
	}
	if applied.Ended {
		c.ended = append(c.ended[max(len(c.ended)-keptMatches+1, 0):], state.Match.ID)
	}
	if len(c.feeds) == 0 {
		return
	}
	t, err := state.Type()
	if err != nil {
		t = &games.Type{} // Its module is on the way, and no match has started.
	}
	c.publishConfirmed(state, t, applied)
	c.publishChat(state, applied)
	for _, k := range applied.Knocked {
		c.publish(KindKnock, knockOf(k))
	}
	for _, f := range c.feeds {
		if f.kinds&KindGame != 0 {
			f.deliver(state, t, applied)
		}
		f.announceMatch(state, applied.Output.Result)
	}
}

func (c *Carrier) publish(kind Kind, e Event) {
	for _, f := range c.feeds {
		f.push(kind, e)
	}
}

// wanted saves making the events of every tick for nobody.
func (c *Carrier) wanted(kind Kind) bool {
	return slices.ContainsFunc(c.feeds, func(f *Feed) bool { return f.kinds&kind != 0 })
}

func (c *Carrier) publishConfirmed(state *room.State, t *games.Type, applied *room.Applied) {
	if !c.wanted(KindConfirmed) {
		return
	}
	confirmed := Confirmed{Tick: uint32(state.Tick), Hash: state.Hash()}
	for _, in := range applied.Accepted {
		ops := t.Inputs
		if in.Op < games.FirstOpcode {
			ops = room.Ops
		} else if move := dealer.ReadMove(t, in.Packet); move != nil {
			in.Data = move.Public
		}
		confirmed.Inputs = append(confirmed.Inputs, Input{c.peerID(in.Key), in.Seat, Describe(ops, in.Packet)})
	}
	c.publish(KindConfirmed, confirmed)
}

func (c *Carrier) publishChat(state *room.State, applied *room.Applied) {
	for _, in := range applied.Accepted {
		if in.Op != room.OpChat {
			continue
		}
		r := games.Reader{Data: in.Data}
		line := Chat{Tick: uint32(state.Tick), Text: plain.Text(r.Text(room.MaxChatBytes))}
		if x := state.Session(in.Session); x != nil {
			line.Name = plain.Text(x.Name)
		}
		c.publish(KindChat, line)
	}
}

func (c *Carrier) publishArrivals() {
	arrivals := c.peer.Output().Arrivals
	for _, a := range arrivals[c.toldArrivals:] {
		if c.wanted(KindFrame) {
			c.publish(KindFrame, Frame{uint32(a.Tick), c.memberID(a.From)})
		}
	}
	c.toldArrivals = len(arrivals)
}

func (c *Carrier) publishEvents() {
	events := c.peer.Output().Events
	for _, e := range events[c.toldEvents:] {
		switch e.Kind {
		case member.Reset:
			c.noteTakeover("back with the others; what was played apart is void")
			c.publish(KindReset, Reset{uint32(e.Tick)})
		case member.Problem, member.Desync:
			c.publishProblem(e)
		}
	}
	c.toldEvents = len(events)
}

// publishProblem tells the seat that it concerns or, if there is none, the peer's own.
func (c *Carrier) publishProblem(e member.Event) {
	concernsNoSeat := c.peer.State().Session(e.Session) == nil
	for _, f := range c.feeds {
		x := f.seat.session()
		if x != nil && x.ID == e.Session || f.seat == c.own && concernsNoSeat {
			f.push(KindProblem, Problem{e.Code, plain.Text(e.Message)})
		}
	}
}

// Warn shows this peer's user an error event.
func (c *Carrier) Warn(code, message string) {
	c.publishProblem(member.Event{Tick: c.peer.State().Tick, Code: code, Message: message})
}

// Greet is Warn for news from before the room was entered. Each later reader is told.
func (c *Carrier) Greet(code, message string) {
	c.greeting = &Problem{code, message}
}

func (c *Carrier) isCutOff() bool { return c.peer.Stalled() > cutOffAfter && !c.peer.Dozing() }

func (c *Carrier) publishCutOff() {
	state, stalled := c.peer.State(), c.peer.Stalled()
	wasCutOff := c.cutOff
	c.cutOff = c.isCutOff()
	switch {
	case c.cutOff && !wasCutOff:
		c.publish(KindCutOff, CutOff{max(state.Grace-stalled, 0)})
	case wasCutOff && !c.cutOff:
		c.publish(KindReconnected, Reconnected{})
	}
}
