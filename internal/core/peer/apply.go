package peer

import (
	"time"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/ratelimit"
	"github.com/understudy/understudy/internal/core/room"
)

// What one session may send.
var (
	chatRate  = ratelimit.Rate{Every: 50 * time.Millisecond, Burst: 100}
	inputRate = ratelimit.Rate{Every: 5 * time.Millisecond, Burst: 200}
)

// reservedInputs of failover.MaxPending are kept for the room's own use.
const reservedInputs = 256

type throttle struct{ chat, other ratelimit.Bucket }

// Send submits a session's packet. It is confirmed once and in order, or a
// Problem says that it was dropped. Only an analogue input may give way to a newer one.
func (p *Peer) Send(local time.Duration, session room.SessionID, packet games.Packet) error {
	p.setTime(local)
	if p.state == nil || p.done || p.leaveBy != 0 {
		return errorf("closed", "this peer is not in the room")
	}
	if x := p.state.Session(session); x == nil || !p.state.Carries(p.self, x) {
		return errorf("lost_seat", "this peer has no such seat")
	}
	most := games.MaxInputBytes
	switch packet.Op {
	case room.OpChat:
		r := games.Reader{Data: packet.Data}
		if text := r.Text(room.MaxChatBytes); text == "" || r.End() != nil {
			return errorf("too_large", "a chat line must have from 1 to %d bytes", room.MaxChatBytes)
		}
	case room.OpPlan:
		most = failover.MaxInputBytes - 8
	}
	switch {
	case len(packet.Data) > most:
		return errorf("too_large", "an input of %d bytes is over the limit of %d", len(packet.Data), most)
	case packet.Op < games.FirstOpcode:
		return p.submitPacket(session, packet)
	case p.isAnalogue(packet.Op):
		p.steer(session, packet)
		return nil
	}
	p.settleAxes(session)
	err := p.submitPacket(session, packet)
	if err == nil {
		p.node.Hurry()
	}
	return err
}

// submitPacket submits a session's packet, if its limits allow.
func (p *Peer) submitPacket(session room.SessionID, packet games.Packet) error {
	if p.throttles[session] == nil {
		p.addThrottle(session)
	}
	bucket, rate := &p.throttles[session].other, inputRate
	if packet.Op == room.OpChat {
		bucket, rate = &p.throttles[session].chat, chatRate
	}
	switch {
	case p.Unconfirmed() >= failover.MaxPending-reservedInputs:
		return errorf("rate", "input dropped: %d are already waiting to be confirmed", p.Unconfirmed())
	case !bucket.Take(p.local, rate):
		return errorf("rate", "input dropped: the limit is %d a second, after a burst of %d", time.Second/rate.Every, rate.Burst)
	}
	if me := p.state.Member(p.self); me != nil && me.Session == session {
		session = room.Own
	}
	input := room.Input(session, packet)
	if packet.Op >= games.FirstOpcode {
		now := p.thisMoment()
		input = room.InStep(input, now.tick, now.step)
	}
	p.submit(input)
	return nil
}

func (p *Peer) addThrottle(session room.SessionID) {
	if p.throttles == nil {
		p.throttles = map[room.SessionID]*throttle{}
	}
	for id := range p.throttles {
		if p.state.Session(id) == nil {
			delete(p.throttles, id)
		}
	}
	p.throttles[session] = &throttle{}
}

// Submit sends an input of the member's own, made by package room.
func (p *Peer) Submit(local time.Duration, input []byte) error {
	p.setTime(local)
	if p.state == nil || p.done || !p.submit(input) {
		return errorf("closed", "the room cannot take that now")
	}
	return nil
}

func (p *Peer) submit(input []byte) bool {
	return p.node.Submit(p.now, input)
}

func (p *Peer) applyConfirmed() {
	for !p.suspended && !p.done {
		frame, ok := p.node.NextConfirmed()
		if !ok {
			break
		}
		p.frame = frame
		applied, err := p.state.Apply(&p.frame)
		if err != nil {
			p.lackGame(p.state, err)
			p.suspended = true
			return
		}
		p.noteHash()
		if applied.Reordered {
			p.reordered()
		}
		p.objects.Follow(applied)
		p.listener.Applied(p.state, &p.frame, applied)
		p.follow(applied)
		p.checkClaim()
	}
	p.checkClaim()
}

// follow acts on what a frame means for this peer.
func (p *Peer) follow(applied *room.Applied) {
	for _, r := range applied.Refused {
		if r.Member == p.self {
			p.emit(Event{Kind: Problem, Tick: p.state.Tick, Session: r.Session, Code: r.Code, Message: r.Message, Dropped: [][]byte{r.Input}})
		}
	}
	for _, id := range applied.Admitted {
		p.onAdmitted(p.state.Member(id))
	}
	p.noteUnsound()
	switch me := p.state.Member(p.self); {
	case p.leaveBy != 0:
		p.pursueLeave()
	case me != nil && me.Leaving == room.Removed:
		// A coordinator first hands over, like any leaver, if there is anyone to take it.
		if !p.Leading() || p.state.Present() == 0 {
			p.fail("removed", "the room's owner removed you")
		}
	case me == nil || me.Leaving != room.Staying:
		p.rejoin(p.state.Member(p.state.Coordinator))
	}
}
