package member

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

// sender is the way of a session's packets into the log.
type sender struct {
	*Member
	throttles map[room.SessionID]*throttle
	axes      []axis
}

type throttle struct{ chat, other ratelimit.Bucket }

// Send submits a session's packet. It is confirmed once and in order, or a
// Problem says that it was dropped. Only an analogue input may give way to a newer one.
func (p *Member) Send(local time.Duration, session room.SessionID, packet games.Packet) error {
	p.setTime(local)
	if p.state == nil || p.done || p.leaveBy != 0 {
		return errorf("closed", "this peer is not in the room")
	}
	x := p.state.Session(session)
	if x == nil || !p.state.Carries(p.self, x) {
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
		return p.sender.submitPacket(session, packet)
	case p.sender.isAnalogue(packet.Op):
		p.sender.steer(session, packet)
		return nil
	}
	packet, err := p.dealing.prepare(x, packet)
	if err != nil {
		return err
	}
	p.sender.settleAxes(session)
	if err = p.sender.submitPacket(session, packet); err == nil {
		p.node.Hurry()
	}
	return err
}

// submitPacket submits a session's packet, if its limits allow.
func (p *sender) submitPacket(session room.SessionID, packet games.Packet) error {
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
	if p.state.Game.Regions != "" && p.cfg.Divert != nil {
		if taken, err := p.cfg.Divert(p.state.Session(session), packet); taken {
			return err
		}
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

func (p *sender) addThrottle(session room.SessionID) {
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
func (p *Member) Submit(local time.Duration, input []byte) error {
	p.setTime(local)
	if p.state == nil || p.done || !p.submit(input) {
		return errorf("closed", "the room cannot take that now")
	}
	return nil
}

func (p *Member) submit(input []byte) bool {
	return p.node.Submit(p.now, input)
}
