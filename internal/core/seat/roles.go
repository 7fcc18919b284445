package seat

import (
	"slices"

	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// publishRoles waits until the confirmed state has caught up with an election,
// so that all members tell the same story.
func (c *Carrier) publishRoles() {
	state, first := c.peer.State(), !c.Entered()
	if !first && c.peer.ElectionUnconfirmed() {
		return
	}
	c.rolesStale = false
	roles := Roles{
		Epoch: uint32(state.Epoch), Coordinator: c.memberID(state.Coordinator), Backup: c.memberID(c.peer.Backup()),
		Members: []string{}, Voters: []string{}, Groups: [][]string{}, Fork: state.Forked(),
	}
	for _, m := range state.Members {
		if m.Present() {
			roles.Members = append(roles.Members, c.peerID(m.Key))
		}
		if state.IsVoter(m.ID) && m.Leaving != room.Replaced {
			roles.Voters = append(roles.Voters, c.peerID(m.Key))
		}
	}
	for i, group := range state.Grouping {
		roles.Groups = append(roles.Groups, nil)
		for _, id := range group {
			roles.Groups[i] = append(roles.Groups[i], c.memberID(wire.Member(id)))
		}
	}
	if roles.equal(&c.roles) {
		return
	}
	if coordinator := state.Member(state.Coordinator); coordinator != nil && !first {
		switch {
		case roles.Fork && !c.roles.Fork:
			c.noteTakeover(coordinator.Name + " carries on in a fork")
		case roles.Fork == c.roles.Fork && roles.Coordinator != c.roles.Coordinator:
			c.noteTakeover(coordinator.Name + " took over as coordinator")
		}
	}
	c.roles = roles
	for _, f := range c.feeds {
		f.push(KindRoles, roles.clone())
	}
}

func (r Roles) clone() Roles {
	r.Members, r.Voters, r.Groups = slices.Clone(r.Members), slices.Clone(r.Voters), slices.Clone(r.Groups)
	for i, group := range r.Groups {
		r.Groups[i] = slices.Clone(group)
	}
	return r
}

func (r Roles) equal(b *Roles) bool {
	return r.Epoch == b.Epoch && r.Coordinator == b.Coordinator && r.Backup == b.Backup && r.Fork == b.Fork &&
		slices.Equal(r.Members, b.Members) && slices.Equal(r.Voters, b.Voters) && slices.EqualFunc(r.Groups, b.Groups, slices.Equal)
}

func (c *Carrier) noteTakeover(text string) {
	c.takeover = Takeover{At: c.driver.Date(), Text: plain.Text(text)}
}

func (c *Carrier) memberID(id wire.Member) string {
	if m := c.peer.State().Member(id); m != nil {
		return c.peerID(m.Key)
	}
	return ""
}

// peerID is the driver's, with a cache: base 58 is too slow for every tick.
func (c *Carrier) peerID(key string) string {
	id, ok := c.peerIDs[key]
	if !ok {
		if c.peerIDs == nil || len(c.peerIDs) > 2*wire.MaxMembers {
			c.peerIDs = map[string]string{}
		}
		id = c.driver.PeerID(key)
		c.peerIDs[key] = id
	}
	return id
}
