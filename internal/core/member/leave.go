package member

import (
	"slices"
	"time"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/internal/core/room"
)

// leaveStall is how long a leaver waits for the room to get over a dead voter.
const leaveStall = 8 * tick

// Leave hands over and ends this member with a Left event.
func (p *Member) Leave(local time.Duration) {
	p.setTime(local)
	if p.leaveBy != 0 || p.done {
		return
	}
	if p.state == nil || !p.node.Submit(p.now, room.LeaveInput()) {
		p.finish(Event{Kind: Left})
		return
	}
	// Voters leave one at a time, so a crowd needs longer.
	p.leaveBy = p.now.Ran + 2*time.Second + time.Duration(len(p.state.Voters))*3*tick
	p.pursueLeave()
}

func (p *Member) pursueLeave() {
	me, others := p.state.Member(p.self), 0
	for _, m := range p.state.Members {
		if m != me && m.Present() {
			others++
		}
	}
	released := me == nil || me.Leaving != room.Staying && !p.state.IsVoter(p.self)
	onlyTheLeavingIsLeft := len(p.state.Voters) == 1 && p.Unconfirmed() <= 1
	alone := others == 0 && (onlyTheLeavingIsLeft || me == nil || me.Leaving != room.Staying)
	nobodyAnswers := p.Stalled() > failover.VoterSilence+leaveStall
	if released || alone || nobodyAnswers || p.now.Ran >= p.leaveBy {
		p.finish(Event{Kind: Left})
	}
}

const (
	// leaveLogged is long enough for a coordinator's own leaving to be in its
	// log, so that its successor does not hand straight back.
	leaveLogged = 3 * tick
	// withdrawTime bounds a withdrawal. The game may have failed everywhere.
	withdrawTime = time.Second
	// noHash claims nothing about the state.
	noHash = 0
)

// Withdraw is Leave for a member whose game has panicked, so that its state
// cannot be trusted. It applies no more frames and gives out no snapshot, but
// keeps the log going until another peer has its roles.
func (p *Member) Withdraw(local time.Duration) {
	p.setTime(local)
	if p.state == nil || p.state.Present() <= 1 {
		p.finish(Event{Kind: Left})
		return
	}
	p.withdrawing, p.suspended, p.joiner.attempt = true, true, nil
	p.leaveBy = p.now.Ran + withdrawTime
	p.node.SetHash(noHash) // The frame that failed has none, and the others must not take that for a desync.
	p.submit(room.LeaveInput())
}

// pursueWithdrawal takes the place of the chores.
func (p *Member) pursueWithdrawal() {
	p.joiner.attempt = nil
	released := !p.Leading() && !slices.Contains(p.node.Status().Voters, p.self)
	switch {
	case released || p.now.Ran >= p.leaveBy:
		p.finish(Event{Kind: Left})
	case p.Leading() && p.since(p.leaveBy-withdrawTime) >= leaveLogged:
		p.rankLast()
	}
}

// rankLast tells the log what the state would have, had it applied why this member is unfit to lead.
func (p *Member) rankLast() {
	roster := p.state.Places()
	if i := slices.IndexFunc(roster.Places, func(place failover.Place) bool { return place.Member == p.self }); i >= 0 {
		own := roster.Places[i]
		roster.Places = append(slices.Delete(roster.Places, i, i+1), own)
	}
	p.node.SetRoster(roster)
}
