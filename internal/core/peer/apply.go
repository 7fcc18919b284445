package peer

import (
	"errors"
	"fmt"
	"time"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/ratelimit"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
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
// Problem says that it was dropped.
func (p *Peer) Send(local time.Duration, session room.SessionID, packet games.Packet) error {
	p.setTime(local)
	if p.state == nil || p.done || p.leaveBy != 0 {
		return errorf("closed", "this peer is not in the room")
	}
	if x := p.state.Session(session); x == nil || !p.state.Carries(p.self, x) {
		return errorf("lost_seat", "this peer has no such seat")
	}
	if p.throttles[session] == nil {
		p.addThrottle(session)
	}
	bucket, rate, most := &p.throttles[session].other, inputRate, games.MaxInputBytes
	switch packet.Op {
	case room.OpChat:
		bucket, rate = &p.throttles[session].chat, chatRate
		if r := (games.Reader{Data: packet.Data}); r.Text(room.MaxChatBytes) == "" || r.End() != nil {
			return errorf("too_large", "a chat line must have from 1 to %d bytes", room.MaxChatBytes)
		}
	case room.OpPlan:
		most = wire.MaxInputBytes - 8
	}
	switch {
	case len(packet.Data) > most:
		return errorf("too_large", "an input of %d bytes is over the limit of %d", len(packet.Data), most)
	case len(p.node.Pending()) >= failover.MaxPending-reservedInputs:
		return errorf("rate", "input dropped: %d are already waiting to be confirmed", len(p.node.Pending()))
	case !bucket.Take(p.local, rate):
		return errorf("rate", "input dropped: the limit is %d a second, after a burst of %d", time.Second/rate.Every, rate.Burst)
	}
	if me := p.state.Member(p.self); me != nil && me.Session == session {
		session = room.Own
	}
	p.submit(room.Input(session, packet))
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
	if p.state == nil || p.done || len(input) > wire.MaxInputBytes || !p.submit(input) {
		return errorf("closed", "the room cannot take that now")
	}
	return nil
}

func (p *Peer) submit(input []byte) bool {
	p.predicted = false
	return p.node.Submit(p.now, input)
}

func (p *Peer) applyConfirmed() {
	for !p.suspended && !p.done {
		var ok bool
		if p.frame, ok = p.node.NextConfirmed(); !ok {
			break
		}
		p.predicted = false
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
			p.emit(Event{Kind: Problem, Tick: p.state.Tick, Session: r.Session, Code: r.Code, Message: r.Message})
		}
	}
	if p.node.Leading() {
		for _, id := range applied.Admitted {
			p.welcome(p.state.Member(id))
		}
	}
	switch me := p.state.Member(p.self); {
	case p.leaveBy != 0:
		p.pursueLeave()
	case me != nil && me.Leaving == room.Removed:
		// A coordinator first hands over, like any leaver.
		if !p.node.Leading() {
			p.fail("removed", "the room's owner removed you")
		}
	case me == nil || me.Leaving != room.Staying:
		p.rejoin(p.state.Member(p.state.Coordinator))
	}
}

func (p *Peer) noteHash() {
	claim := failover.Claim{Tick: p.state.Tick, Hash: uint32(p.state.Hash())}
	p.hashes[int(claim.Tick%wire.Tick(len(p.hashes)))] = claim
	p.node.SetHash(claim.Hash)
}

// checkClaim compares the coordinator's hash with ours for the same tick.
func (p *Peer) checkClaim() {
	claim := p.out.Claim
	if claim.Tick == 0 || claim.Hash == noHash || claim.Tick > p.state.Tick || p.suspended {
		return
	}
	p.out.Claim = failover.Claim{}
	if ours := p.hashes[int(claim.Tick%wire.Tick(len(p.hashes)))]; ours.Tick != claim.Tick || ours == claim || p.node.Leading() {
		return
	}
	p.suspended, p.desynced = true, true
	p.emit(Event{
		Kind: Desync, Tick: claim.Tick, State: p.state.Snapshot(), Code: "desync",
		Message: fmt.Sprintf("this peer's state differs from the coordinator's at tick %d; reloading it", claim.Tick),
	})
}

// fetchGame gets the planned game ready before its match starts.
func (p *Peer) fetchGame() {
	if _, err := p.state.Type(); err != nil {
		p.lackGame(p.state, err)
	}
}

func (p *Peer) lackGame(state *room.State, err error) {
	if !errors.Is(err, room.ErrNoModule) {
		p.fail("game", err.Error())
		return
	}
	if p.attempt != nil {
		p.attempt.heardAt, p.attempt.needs = p.now.Ran, state.Game
	}
	if p.since(p.fetchedAt) < time.Second {
		return
	}
	p.fetchedAt, p.out.Fetch = p.now.Ran, state.Game
	for _, m := range state.Members {
		if m.Present() && m.Key != p.cfg.Key {
			p.out.FetchFrom = append(p.out.FetchFrom, m.Key)
			p.out.Contacts = append(p.out.Contacts, m.Contact)
		}
	}
}
