package peer

import (
	"slices"
	"time"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/internal/core/room"
)

const (
	// leaveLogged is long enough for a coordinator's own leaving to be in its
	// log, so that its successor does not hand straight back.
	leaveLogged = 3 * tick
	// withdrawTime bounds a withdrawal. The game may have failed everywhere.
	withdrawTime = time.Second
	// noHash claims nothing about the state.
	noHash = 0
)

// Withdraw is Leave for a peer whose game has panicked, so that its state
// cannot be trusted. It applies no more frames and gives out no snapshot, but
// keeps the log going until another peer has its roles.
func (p *Peer) Withdraw(local time.Duration) {
	p.setTime(local)
	if p.state == nil || p.state.Present() <= 1 {
		p.finish(Event{Kind: Left})
		return
	}
	p.withdrawing, p.suspended, p.attempt = true, true, nil
	p.leaveBy = p.now.Ran + withdrawTime
	p.node.SetHash(noHash) // The frame that failed has none, and the others must not take that for a desync.
	p.submit(room.LeaveInput())
}

// pursueWithdrawal takes the place of the chores.
func (p *Peer) pursueWithdrawal() {
	p.attempt = nil
	released := !p.Leading() && !slices.Contains(p.node.Voters(), p.self)
	switch {
	case released || p.now.Ran >= p.leaveBy:
		p.finish(Event{Kind: Left})
	case p.Leading() && p.since(p.leaveBy-withdrawTime) >= leaveLogged:
		p.rankLast()
	}
}

// rankLast tells the log what the state would have, had it applied the leaving.
func (p *Peer) rankLast() {
	roster := p.state.Roster()
	if i := slices.IndexFunc(roster.Places, func(place failover.Place) bool { return place.Member == p.self }); i >= 0 {
		own := roster.Places[i]
		roster.Places = append(slices.Delete(roster.Places, i, i+1), own)
	}
	p.node.SetRoster(roster)
}
