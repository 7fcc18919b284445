package member

import "github.com/understudy/understudy/internal/core/room"

func (p *Member) applyConfirmed() {
	for !p.suspended && !p.done {
		frame, ok := p.node.NextConfirmed()
		if !ok {
			break
		}
		p.frame = frame
		applied, err := p.state.Apply(&p.frame)
		if err != nil {
			p.fetcher.lackGame(p.state, err)
			p.suspended = true
			return
		}
		p.agreement.noteHash()
		if applied.Reordered {
			p.reordered()
		}
		p.objects.Follow(applied)
		p.dealing.follow(applied)
		p.listener.Applied(p.state, &p.frame, applied)
		p.follow(applied)
		p.agreement.checkClaim()
	}
	p.agreement.checkClaim()
}

// follow acts on what a frame means for this member.
func (p *Member) follow(applied *room.Applied) {
	for _, r := range applied.Refused {
		if r.Member == p.self {
			p.emit(Event{Kind: Problem, Tick: p.state.Tick, Session: r.Session, Code: r.Code, Message: r.Message, Dropped: [][]byte{r.Input}})
		}
	}
	for _, id := range applied.Admitted {
		p.server.onAdmitted(p.state.Member(id))
	}
	p.agreement.noteUnsound()
	switch me := p.state.Member(p.self); {
	case p.leaveBy != 0:
		p.pursueLeave()
	case me != nil && me.Leaving == room.Removed:
		// A coordinator first hands over, like any leaver, if there is anyone to take it.
		if !p.Leading() || p.state.Present() == 0 {
			p.fail("removed", "the room's owner removed you")
		}
	case me == nil || me.Leaving != room.Staying:
		p.joiner.rejoin(p.state.Member(p.state.Coordinator))
	}
}
