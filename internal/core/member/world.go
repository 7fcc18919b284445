package member

import (
	"slices"
	"time"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// What a member does in a world: see package regions. A world's rooms share its id, and since
// they never fork, the branch in a packet's header tells them apart.

// JoinBranch is Join for one of those rooms.
func JoinBranch(cfg Config, listener Listener, local time.Duration, roomID uint64, branch uint32, pass []byte, members []wire.Contact) *Member {
	p := Join(cfg, listener, local, roomID, pass, members)
	p.out.Header.Branch, p.joiner.attempt.branch, p.joiner.attempt.exact = branch, branch, true
	return p
}

// Rush and Announce are failover's. They spare a parcel the waits that a move can afford.
func (p *Member) Rush()     { p.node.Rush() }
func (p *Member) Announce() { p.node.Announce() }

// Ushers returns the peers by way of which this member came into a foyer.
func (p *Member) Ushers() []wire.Contact { return p.joiner.ushers }

// usher answers one whom the door of a foyer admits.
func (p *host) usher(from string, m *wire.Join) {
	if m.Browser {
		p.out.SendKey(from, &wire.Refusal{Code: "game", Message: "in a world of regions a page is a plain guest"})
		return
	}
	if m.Key = from; !slices.Contains(p.ushered, from) {
		p.ushered = append(p.ushered[max(len(p.ushered)-room.MaxMembers, 0):], from)
	}
	if foyer, err := p.state.FoyerFor(m.Applicant); err == nil {
		p.out.SendKey(from, &wire.Welcome{
			Nonce: m.Nonce, State: foyer.Snapshot(),
			Checkpoint: failover.Checkpoint{Epoch: foyer.Epoch, Coordinator: foyer.Coordinator, Voters: foyer.Voters},
		})
	}
}

// noteUshers puts the one that has answered first.
func (p *joiner) noteUshers(from string) {
	p.ushers = slices.Clone(p.attempt.contacts)
	if i := slices.IndexFunc(p.ushers, func(c wire.Contact) bool { return c.Key == from }); i > 0 {
		p.ushers[0], p.ushers[i] = p.ushers[i], p.ushers[0]
	}
}

// queriesTime reports whether the driver is asked for the room time. A machine that is in many of a world's rooms goes by pongs.
func (p *surveyor) queriesTime() bool { return p.cfg.CanWait() && !p.state.Stewarded }

// passesThrough reports whether this member is one of the many in a region that will never lead it, and so need not measure the rest.
func (p *surveyor) passesThrough() bool {
	return p.state.Stewarded && len(p.state.Members) > DirectRoom && len(p.state.Grouping) == 0 && !p.inTopThree()
}
