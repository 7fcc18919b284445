package doctor

import (
	"context"
	"slices"

	"github.com/understudy/understudy/internal/net/transport"
)

func (c *checkup) relay() transport.RelayStatus {
	if relays := c.endpoint.Relays(); len(relays) > 0 {
		return relays[0]
	}
	return transport.RelayStatus{}
}

func (c *checkup) checkRelay(ctx context.Context) finding {
	if c.Relay == "" {
		return found(skipped, "Give --relay ADDRESS to check one. A LAN needs none.")
	}
	await(ctx, 2*answerTime, func() bool { r := c.relay(); return r.Reserved || r.Err != nil })
	switch r := c.relay(); {
	case r.Reserved:
		return found(ok, "%s keeps a slot for this machine.", c.Relay)
	case r.Err != nil:
		return found(fail, "Nobody can join through it: %v.", r.Err)
	}
	return found(fail, "Nobody can join through it: relay %s does not answer.", c.Relay)
}

func (c *checkup) checkNAT(ctx context.Context) finding {
	if !c.relay().Reserved {
		return found(skipped, "This needs a working relay, to look at this machine from outside.")
	}
	await(ctx, answerTime, func() bool { return c.endpoint.Reachability() != transport.ReachUnknown })
	outside := c.relay().SeenAs
	untranslated := slices.ContainsFunc(c.interfaces, func(i transport.Interface) bool { return i.Prefix.Addr() == outside.Addr() })
	switch {
	case !outside.IsValid():
		return found(warn, "UDP does not get out, so play goes over TCP, where a lost packet stalls it. Allow outgoing UDP if you can.")
	case c.endpoint.Reachability() == transport.ReachPublic:
		return found(ok, "Anyone can reach this machine directly, at %s.", outside)
	case untranslated:
		return found(ok, "There is no NAT, but a firewall turns strangers away. Play starts on the relay, and should then go direct.")
	case outside.Port() == c.own().Port():
		return found(ok, "The router keeps port numbers (%s). Play starts on the relay, and should then go direct.", outside)
	}
	return found(warn, "The router changes port numbers (%s), so play may stay on the relay. For a direct path, forward UDP port %d or turn on UPnP.", outside, c.own().Port())
}
