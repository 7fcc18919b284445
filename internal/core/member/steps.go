package member

import (
	"bytes"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// A moment is one step of one of the room's ticks.
type moment struct {
	tick wire.Tick
	step int
}

// An axis is one session's input of an analogue opcode, such as its mouse.
type axis struct {
	session room.SessionID
	match   int
	games.Packet
	sentIn  moment
	waiting bool // the packet has not been submitted
}

// stepsShown returns how many steps of a tick a screen should show now, and how
// far it is to the next. A match must be running.
func (p *sender) stepsShown(t wire.Tick) (steps int, fraction float64) {
	// A tick is first predicted when the report for the one before it leaves.
	elapsed := p.now.Room + p.Lead() - (t.Due() - tick)
	matchTick := p.state.Match.Ticks + max(int(t)-int(p.state.Tick)-1, 0)
	return p.state.Timeline().Rate().Shown(matchTick, elapsed)
}

// thisMoment returns where a move made now belongs: in the newest step on the screen.
func (p *sender) thisMoment() moment {
	now := moment{tick: p.Horizon()}
	if p.state.Match.Running() {
		shown, _ := p.stepsShown(now.tick)
		now.step = max(shown-1, 0)
	}
	return now
}

// Fraction returns how much has passed of the time for which the step that
// Predicted gave, with that tick, is the newest.
func (p *Member) Fraction(t wire.Tick) float64 {
	if !p.state.Match.Running() {
		return 1
	}
	_, fraction := p.sender.stepsShown(t)
	return fraction
}

func (p *sender) isAnalogue(op games.Opcode) bool {
	if p.state.Match.Over {
		return false
	}
	t, err := p.state.Type()
	return err == nil && slices.ContainsFunc(t.Inputs, func(o games.Op) bool { return o.Code == op && o.Analogue })
}

// steer sends an analogue input at once if it is this step's first. Otherwise it
// waits for the next step, unless a newer one replaces it.
func (p *sender) steer(session room.SessionID, packet games.Packet) {
	i := slices.IndexFunc(p.axes, func(a axis) bool { return a.session == session && a.Op == packet.Op })
	if i < 0 {
		i, p.axes = len(p.axes), append(p.axes, axis{session: session})
	}
	a := &p.axes[i]
	a.match, a.Op, a.Data, a.waiting = p.state.Match.Number, packet.Op, bytes.Clone(packet.Data), true
	p.sendAxes()
}

// sendAxes submits the analogue inputs that have waited for this step, and
// returns how soon to try the rest. A pause holds only the newest of each.
func (p *sender) sendAxes() time.Duration {
	p.axes = slices.DeleteFunc(p.axes, func(a axis) bool {
		x := p.state.Session(a.session)
		return p.state.Match.Over || a.match != p.state.Match.Number || x == nil || !p.state.Carries(p.self, x)
	})
	wait := tick
	if len(p.axes) == 0 || p.state.Match.Paused {
		return wait
	}
	now := p.thisMoment()
	for i := range p.axes {
		a := &p.axes[i]
		if a.waiting && (now.tick != a.sentIn.tick || now.step > a.sentIn.step) {
			p.sendAxis(a)
		}
		if a.waiting {
			restOfStep := (1 - p.Fraction(now.tick)) * float64(p.state.Timeline().Rate().Period())
			wait = max(time.Duration(restOfStep), time.Millisecond)
		}
	}
	return wait
}

// settleAxes keeps a session's inputs in order, so that a shot follows its aim.
func (p *sender) settleAxes(session room.SessionID) {
	p.sendAxes()
	for i := range p.axes {
		if a := &p.axes[i]; a.session == session && a.waiting {
			p.sendAxis(a)
		}
	}
}

// sendAxis leaves the input waiting if a limit refuses it.
func (p *sender) sendAxis(a *axis) {
	if p.submitPacket(a.session, a.Packet) == nil {
		a.sentIn, a.waiting = p.thisMoment(), false
		p.node.HurryWithReport()
	}
}
