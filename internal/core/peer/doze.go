package peer

import (
	"slices"
	"time"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

const (
	// dozeAfter is a stall that no election explains.
	dozeAfter = 900 * time.Millisecond
	// nativeSilence is longer than the pings between two members are apart.
	nativeSilence = 3 * time.Second
	// dozeSlowing is how many times slower room time runs in a doze, so that few
	// ticks are owed on waking. It cannot stop, since members report once a tick.
	dozeSlowing = 10
	// returnPatience is how long one who comes back waits for the others to wake too. A newcomer does not wait.
	returnPatience = 3 * time.Second
	// mendTime is how long a browser that has been frozen may need to make its links again.
	mendTime = 20 * time.Second
)

// A room dozes when phones lock between matches and take its majority with
// them. It waits for them without forking, until someone wants to go on.
type doze struct {
	dozing  bool
	dozedAt time.Duration
	// knockedAt is when someone last asked to join, and goOnAt when that is to end the doze.
	knockedAt, goOnAt time.Duration
	// mendedAt is when a browser that has been frozen will have had mendTime.
	mendedAt time.Duration
}

// Dozing reports whether the room is waiting for its browsers to wake.
func (p *Peer) Dozing() bool { return p.dozing }

func (p *Peer) reviewDoze() {
	p.dozing = p.state.Match.Over && p.Stalled() > dozeAfter && p.missesOnlyBrowsers() && !p.wantsToGoOn()
	if p.dozing {
		p.dozedAt = p.now.Ran
	}
}

func (p *Peer) silent(m wire.Member, span time.Duration) bool {
	return m != p.self && p.since(p.linkTo(m).heardAt) > span
}

// missesOnlyBrowsers reports whether voters are missing, and all of those are browsers.
func (p *Peer) missesOnlyBrowsers() bool {
	missed := false
	for _, id := range p.node.Status().Voters {
		switch m := p.state.Member(id); {
		case m == nil || !m.Browser && p.silent(id, nativeSilence):
			return false
		case m.Browser && m.Leaving == room.Staying && p.silent(id, dozeAfter): // One that has left will never wake.
			missed = true
		}
	}
	return missed
}

func (p *Peer) noteKnock(key string) {
	if !p.Knows(key) {
		p.goOnAt = p.now.Ran
	} else if !p.knocking() {
		p.goOnAt = p.now.Ran + returnPatience
	}
	p.knockedAt = p.now.Ran
}

func (p *Peer) knocking() bool {
	return p.knockedAt != 0 && p.since(p.knockedAt) < failover.VoterSilence
}

// wantsToGoOn reports whether someone is joining, or those awake would start a match.
func (p *Peer) wantsToGoOn() bool {
	if p.knocking() && p.now.Ran >= p.goOnAt {
		return true
	}
	var pending []wire.Input
	awake := slices.DeleteFunc(slices.Clone(p.state.Members), func(m *room.Member) bool { return p.silent(m.ID, nativeSilence) })
	for _, m := range awake {
		pending = append(pending, p.node.Member(m.ID).Inputs...)
	}
	return p.state.WouldGoOn(awake, pending)
}

// Rest tells the room that this browser's page is hidden, or shown again. A
// hidden one gives up its roles and its vote, if it has the time.
func (p *Peer) Rest(local time.Duration, resting bool) {
	p.setTime(local)
	if me := p.state.Member(p.self); me != nil && me.Resting != resting && p.Unconfirmed() == 0 {
		p.submit(room.RestingInput(resting))
	}
}
