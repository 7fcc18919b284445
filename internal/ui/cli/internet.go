package cli

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/understudy/understudy/node"
)

func (f *nodeFlags) addInternet(flags *pflag.FlagSet) {
	flags.BoolVar(&f.internet, "internet", false, "be reachable from anywhere, by way of the public libp2p network; beyond the LAN the room is then private")
	flags.StringArrayVar(&f.bootstrap, "bootstrap", nil, "enter the public network by the peer at this `MULTIADDR` in place of the usual ones; may be repeated")
}

// enterTelling enters a room, and says once what strangers learn if that takes the public network.
func (a *app) enterTelling(ctx context.Context, f *nodeFlags, n *node.Node, enter func(*node.Node) (*node.Room, error)) (*node.Room, error) {
	if f.internet {
		a.say("Entering the public network. %s.", node.ExposureNotice)
		n.EnterInternet(ctx)
	}
	if f.internet && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	room, err := enter(n)
	if err != nil {
		return nil, err
	}
	if f.internet || f.upnp {
		_, reach := n.Reach()
		a.say("%s", reach)
	}
	if !f.internet && n.Exposed() {
		a.say("This invite uses the public network. %s.", node.ExposureNotice)
	}
	return room, nil
}
