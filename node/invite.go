package node

import (
	"context"
	"time"

	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/net/invite"
)

// renewalTime is how long an invite waits for the room to draw a new secret.
const renewalTime = 2 * time.Second

// Invite returns text that lets another peer join, even once this one has gone.
// Just after a removal it waits a moment, for the new one.
func (r *Room) Invite() string {
	if renewed := func() bool { return !get(r, r.carrier.Uninviting) }; !renewed() {
		ctx, cancel := context.WithTimeout(context.Background(), renewalTime)
		defer cancel()
		_ = r.Await(ctx, renewed) // An invite with no secret is refused in words.
	}
	endpoint := r.node.endpoint()
	inv := invite.Invite{Room: r.id, Members: []invite.Member{{Key: endpoint.Key(), Addrs: endpoint.Addrs()}}}
	for _, relay := range endpoint.Relays() {
		if relay.Addr != "" {
			inv.Relays = append(inv.Relays, relay.Addr)
		} else {
			inv.Relays = append(inv.Relays, relay.Target)
		}
	}
	var others []wire.Contact
	r.read(func(time.Duration) { others, inv.Secret = r.carrier.Invitation() })
	for _, contact := range others {
		inv.Members = append(inv.Members, invite.Member(contact))
	}
	return inv.String()
}
