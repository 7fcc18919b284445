package e2e

import (
	"testing"
	"time"

	"github.com/understudy/understudy/internal/net/netlab"
)

// publicNetwork is a closed lab in which kubo nodes stand for the public libp2p network.
type publicNetwork struct {
	*netlab.LAN
	nodes []netlab.Kubo
}

func newPublicNetwork(t testing.TB) publicNetwork {
	internet := netlab.New(t).PublicInternet()
	return publicNetwork{internet, internet.PublicNetwork(3)}
}

func (n publicNetwork) home() *netlab.Host { return n.NAT(netlab.PortPreserving).Host() }

func (n publicNetwork) host(args ...string) []string {
	return hostBomber(append(args, "--internet", "--bootstrap", n.nodes[0].Addr)...)
}

func (n publicNetwork) kill() {
	for _, node := range n.nodes {
		node.Kill()
	}
}

// BenchmarkTwoHomes times them from "host --internet" to play, and has them play on for five minutes with no public network.
func BenchmarkTwoHomes(b *testing.B) {
	network := newPublicNetwork(b)
	here, there, r := network.home(), network.home(), emptyRig(b)
	began := time.Now()
	host := r.addOn(here, network.host("--players=2")...)
	b.ReportMetric(time.Since(began).Seconds(), "s-to-invite")
	r.addOn(there, "join", host.State().Invite, "--bot")
	r.play(1)
	b.ReportMetric(time.Since(began).Seconds(), "s-to-play")
	network.kill()
	for range 5 * 60 {
		r.play(25)
	}
	r.settle(2)
	r.pass()
}
