package member

import (
	"slices"
	"time"

	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// Dozing reports whether the room is waiting for its browsers to wake.
func (p *Member) Dozing() bool { return p.patience.dozing }

func (p *forks) silent(m wire.Member, span time.Duration) bool {
	return m != p.self && p.since(p.surveyor.linkTo(m).heardAt) > span
}

// missesOnlyBrowsers reports whether voters are missing, and all of those are browsers.
func (p *forks) missesOnlyBrowsers() bool {
	missed := false
	for _, id := range p.node.Status().Voters {
		switch m := p.state.Member(id); {
		case m == nil || !m.MayFreeze() && p.silent(id, nativeSilence):
			return false
		case m.MayFreeze() && m.Leaving == room.Staying && p.silent(id, dozeAfter): // One that has left will never wake.
			missed = true
		}
	}
	return missed
}

// wantsToGoOn reports whether those awake would start a match.
func (p *forks) wantsToGoOn() bool {
	var pending []wire.Input
	awake := slices.DeleteFunc(slices.Clone(p.state.Members), func(m *room.Member) bool { return p.silent(m.ID, nativeSilence) })
	for _, m := range awake {
		pending = append(pending, p.node.Member(m.ID).Inputs...)
	}
	return p.state.WouldGoOn(awake, pending)
}

// Rest tells the room that this browser's page is hidden, or shown again. A
// hidden one gives up its roles and its vote, if it has the time.
func (p *Member) Rest(local time.Duration, resting bool) {
	p.setTime(local)
	if me := p.state.Member(p.self); me != nil && me.Resting != resting && p.Unconfirmed() == 0 {
		p.submit(room.RestingInput(resting))
	}
}
