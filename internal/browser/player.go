package browser

import (
	"fmt"
	"time"

	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/session"
)

// maxQueued is how many commands may wait for the seat to move here.
const maxQueued = 256

// A player carries the session of the page's guest, once the peer is in the room.
type player struct {
	core    *Core
	session *session.Session // nil until the seat is claimed
	queued  []session.Command
	lines   []byte
	// frameAt is when the last frame came, and longestWait is since the last status.
	frameAt, longestWait time.Duration
}

func (p *player) queue(line []byte) {
	if c, err := session.Parse(line); err == nil && len(p.queued) < maxQueued {
		p.queued = append(p.queued, c)
	}
}

// act claims the seat, and then carries out the page's commands.
func (p *player) act(local time.Duration) {
	if p.session == nil {
		p.claim(local)
	}
	if p.session == nil || !p.session.Seated() {
		return
	}
	for _, c := range p.queued {
		answer, err := p.session.Do(local, c)
		if err == nil {
			answer, err = answer.Finish(p)
		}
		p.lines = session.AppendReply(p.lines, c, answer.Fields, err)
	}
	p.queued = p.queued[:0]
}

func (p *player) claim(local time.Duration) {
	c := p.core
	hello := session.Hello{Guest: c.guest.Guest, Name: c.guest.Name, Origin: c.guest.Origin, Local: true}
	claimed, err := session.Open(local, c.carrier, c.catalog, session.Options{Page: &hello})
	if err != nil {
		c.leave(err)
		return
	}
	c.cfg.Page.order(0, order{Claiming: true})
	p.session = claimed
	c.carrier.Visitor().Follow(seat.KindFrame, func(seat.Event) {
		if p.frameAt != 0 {
			p.longestWait = max(p.longestWait, c.mesh.local-p.frameAt)
		}
		p.frameAt = c.mesh.local
	})
	claimed.Amend(func(status *session.PageStatus) {
		status.Peer, status.Hash = true, fmt.Sprintf("%016x", c.peer.State().Hash())
		status.LongestWait, p.longestWait = p.longestWait, 0
	})
}

// show tells the page what is due, and returns how soon there may be more.
func (p *player) show(local time.Duration) (wait time.Duration) {
	var err error
	if p.session.Hide(p.core.hidden); p.session.Due(local) {
		p.lines, err = p.session.Take(p.lines, local)
	}
	if len(p.lines) > 0 {
		p.core.cfg.Page(Events, 0, p.lines)
		p.lines = p.lines[:0]
	}
	if err != nil {
		p.core.leave(err)
	}
	return max(p.session.NextAt()-local, 0)
}

// Choose implements session.Driver.
func (p *player) Choose(s *seat.Seat, choice setup.Choice) error {
	plan, err := p.core.catalog.Plan(choice, p.core.mesh.rand.Uint64())
	if err != nil {
		return err
	}
	return s.Send(p.core.mesh.local, seat.ChoosePacket(plan))
}

// Invite implements session.Driver. Nobody can dial a page.
func (*player) Invite() string { return "" }
