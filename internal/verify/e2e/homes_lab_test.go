//go:build lab

package e2e

import (
	"strings"
	"testing"

	"github.com/understudy/understudy/internal/net/netlab"
)

// aroundReachableHost is a room of three homes and a host with a public address, and no relay.
func aroundReachableHost(r *rig, internet *netlab.LAN, kind netlab.NATKind) (host *peer) {
	host = r.addOn(internet.Host(), hostBomber("--players=5", "--priority=1")...)
	for range 3 {
		r.addOn(internet.NAT(kind).Host(), "join", host.State().Invite, "--bot")
	}
	r.settle(4)
	return host
}

// The cases share one network, which is slow to start, and the last one ends it.
func TestHomesWithNothingSetUp(t *testing.T) {
	t.Parallel()
	network := newPublicNetwork(t)
	run := func(name string, test func(*testing.T, *rig)) {
		t.Run(name, func(t *testing.T) { test(t, emptyRig(t)) })
	}
	run("routers that change ports are told what would work", func(t *testing.T, r *rig) {
		host := r.addOn(network.NAT(netlab.PortRandomising).Host(), network.host()...)
		friend := network.NAT(netlab.PortRandomising).Host()
		told := finish(t, friend.Command(binary(), "join", "--json", host.State().Invite))
		for _, words := range []string{"no direct path", "your router changes port numbers", "forward UDP port 4747", "mesh VPN", "serve --relay"} {
			told.failed(t, 1, words)
		}
		r.await("the host has been warned", func() bool { return strings.Contains(host.Stderr(), "your router changes port numbers") })
	})
	run("the room is private beyond the LAN", func(t *testing.T, r *rig) {
		home := network.NAT(netlab.PortRandomising)
		home.PortMapper("enable_natpmp=yes")
		host := r.addOn(home.Host(), network.host("--players=3")...)
		r.saw(host, `"invite_for":"anyone"`)
		far := network.NAT(netlab.PortRandomising).Host()
		finish(t, far.Command(binary(), "join", "--json", home.Router.IP)).failed(t, 1, "only those with its invite")
		friend := r.addOn(far, "join", host.State().Invite, "--bot")
		r.addOn(home.Host(), "join", "--bot")
		r.settle(3)
		for _, p := range []*peer{host, friend} {
			if strings.Count(p.Stderr(), "see your IP address") != 1 {
				t.Errorf("%v was not told once what strangers learn: %s", p, p.Stderr())
			}
		}
	})
	run("both homes move, with no multicast", func(_ *testing.T, r *rig) {
		laptops := []*netlab.Host{network.home(), network.home()}
		cafes := []netlab.Home{network.NAT(netlab.PortPreserving), network.NAT(netlab.PortPreserving)}
		for _, laptop := range laptops {
			laptop.FilterOutput("ip daddr 224.0.0.0/4 drop")
		}
		host := r.addOn(laptops[0], network.host("--players=2", "--grace=1m")...)
		friend := r.addOn(laptops[1], "join", host.State().Invite, "--bot")
		r.settle(2)
		for _, laptop := range laptops {
			laptop.Link().Down()
		}
		for i, laptop := range laptops {
			laptop.Join(cafes[i].LAN)
		}
		friend.Send(`{"op":"CHAT","text":"moved"}`)
		r.saw(host, `"text":"moved"`)
		r.settle(2)
	})
	run("four homes outlive the network and their host", func(_ *testing.T, r *rig) {
		host := r.addOn(network.home(), network.host("--players=4")...)
		for range 3 {
			r.addOn(network.home(), "join", host.State().Invite, "--bot")
		}
		r.settle(4)
		r.awaitPaths("direct", r.Peers()...)
		network.kill()
		r.play(50)
		r.find("coordinator").Kill()
		r.settle(3)
		r.pass()
	})
}

func TestHostIntroducesThoseWhoWillOutliveIt(t *testing.T) {
	lab, r := newLab(t)
	host := aroundReachableHost(r, lab.Internet(), netlab.PortPreserving)
	r.awaitPaths("direct", r.Peers()...)
	host.Kill()
	r.settle(3)
	r.pass()
}

func TestRoomSaysWhileItWouldNotOutliveItsHost(t *testing.T) {
	lab, r := newLab(t)
	internet := lab.Internet()
	host := aroundReachableHost(r, internet, netlab.PortRandomising)
	allSay := func(fragile bool) {
		for _, p := range r.Running() {
			for began := p.State().Tick; strings.Contains(r.status(p).Fragile, "would not outlive its host") != fragile; r.play(5, p) {
				if p.State().Tick > began+1000 {
					t.Fatalf("%v says %q", p, r.status(p).Fragile)
				}
			}
		}
	}
	allSay(true)
	r.addOn(internet.Host(), "join", host.State().Invite, "--bot")
	r.settle(5)
	allSay(false)
	host.Kill()
	r.settle(4)
	r.pass()
}

func TestInviteOfALANSaysSoAtBothEnds(t *testing.T) {
	lab, r := newLab(t)
	internet := lab.Internet()
	host := r.addOn(internet.NAT(netlab.PortPreserving).Host(), hostBomber()...)
	r.saw(host, `"invite_for":"this network"`)
	far := internet.NAT(netlab.PortPreserving).Host()
	finish(t, far.Command(binary(), "join", "--json", host.State().Invite)).failed(t, 1, "ask the host to use --internet")
}

func TestMembersAreIntroducedOnACampus(t *testing.T) {
	lab, r := newLab(t)
	host := aroundReachableHost(r, lab.LAN(), netlab.PortPreserving)
	r.awaitPaths("direct", r.Peers()...)
	host.Kill()
	r.settle(3)
	r.pass()
}

func TestAnOpenRoomIsClosedToOtherNetworksUnlessPublic(t *testing.T) {
	lab, r := newLab(t)
	internet := lab.Internet()
	here, there, stranger := internet.Host(), internet.Host(), internet.NAT(netlab.PortPreserving).Host()
	r.addOn(here, hostBomber()...)
	finish(t, stranger.Command(binary(), "join", "--json", here.IP)).failed(t, 1, "only those with its invite")
	r.addOn(there, hostBomber("--public")...)
	r.addOn(stranger, "join", there.IP)
}
