package member

import (
	"fmt"
	"time"

	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// A game whose state differs from the coordinator's unsoundAfter times, each
// within relapseTime of the last, is not deterministic: reloading will not help.
const (
	unsoundAfter = 3
	relapseTime  = 30 * time.Second
)

// agreement is the state of comparing this member's hashes with the coordinator's.
type agreement struct {
	*Member
	hashes      [256]claim // recent, by tick
	claimed     claim      // the coordinator's latest, until it has been compared
	desynced    bool
	desyncs     int
	desyncAt    time.Duration
	toldUnsound bool
}

// A claim is the hash of the state after a tick.
type claim struct {
	tick wire.Tick
	hash uint32
}

func (p *agreement) ownClaim(t wire.Tick) *claim { return &p.hashes[t%wire.Tick(len(p.hashes))] }

func (p *agreement) noteHash() {
	own := p.ownClaim(p.state.Tick)
	*own = claim{p.state.Tick, uint32(p.state.Hash())}
	p.node.SetHash(own.hash)
}

// checkClaim compares the coordinator's hash with ours for the same tick.
func (p *agreement) checkClaim() {
	theirs := p.claimed
	if theirs.tick == 0 || theirs.tick > p.state.Tick || p.suspended {
		return
	}
	p.claimed = claim{}
	ours := *p.ownClaim(theirs.tick)
	if ours.tick != theirs.tick || ours == theirs || theirs.hash == noHash || p.Leading() {
		return
	}
	if p.since(p.desyncAt) > relapseTime {
		p.desyncs = 0
	}
	p.suspended, p.desynced, p.desyncs, p.desyncAt = true, true, p.desyncs+1, p.now.Ran
	p.emit(Event{
		Kind: Desync, Tick: theirs.tick, State: p.state.Snapshot(), Code: "desync",
		Message: fmt.Sprintf("this peer's state differs from the coordinator's at tick %d; reloading it", theirs.tick),
	})
	if p.desyncs >= unsoundAfter {
		p.submit(room.UnsoundInput(p.state.Match.Number))
	}
}

// noteUnsound tells the user, once, that the room has stopped its game.
func (p *agreement) noteUnsound() {
	if p.state.Unsound && !p.toldUnsound {
		p.emit(Event{Kind: Problem, Tick: p.state.Tick, Code: "nondeterministic", Message: p.state.Match.Outcome})
		p.desyncs = 0
	}
	p.toldUnsound = p.state.Unsound
}
