package cli

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/understudy/understudy/internal/live"
)

func (f *nodeFlags) addInternet(flags *pflag.FlagSet) {
	flags.BoolVar(&f.internet, "internet", false, "be reachable from anywhere, by way of the public libp2p network; beyond the LAN the room is then private")
	flags.StringArrayVar(&f.bootstrap, "bootstrap", nil, "enter the public network by the peer at this `MULTIADDR` in place of the usual ones; may be repeated")
}

// enterTelling enters a room, and says once what strangers learn if that takes the public network.
func (a *app) enterTelling(ctx context.Context, f *nodeFlags, node *live.Node, enter func(*live.Node) (*live.Room, error)) (*live.Room, error) {
	if f.internet {
		a.say("Entering the public network. %s.", live.ExposureNotice)
		node.EnterInternet(ctx)
	}
	if f.internet && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	room, err := enter(node)
	if err != nil {
		return nil, err
	}
	if f.internet || f.upnp {
		_, reach := node.Reach()
		a.say("%s", reach)
	}
	if !f.internet && node.Exposed() {
		a.say("This invite uses the public network. %s.", live.ExposureNotice)
	}
	return room, nil
}
