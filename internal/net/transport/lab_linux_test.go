//go:build lab

package transport

import (
	"net/netip"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/understudy/understudy/internal/net/netlab"
)

func discoverOn(t *testing.T, h *netlab.Host) labPeer {
	p := startOn(t, h, "{}")
	p.Send("discover")
	return p
}

func TestLabDiscoveryPastADeadEndInterface(t *testing.T) {
	lab := newLab(t)
	lan, host := lab.LAN(), lab.LAN().Host()
	host.Join(lan)
	a, b := discoverOn(t, host), discoverOn(t, lan.Host())
	flows(t, "after discovery", a, b)
	late := discoverOn(t, lan.Host())
	flows(t, "to a later peer", a, late)
	eventually(t, "each has found the other", func() bool { return a.from(late).Found && late.from(a).Found })
}

func TestLabDiscoveryWhenTheLinkComesUpLater(t *testing.T) {
	lan := newLab(t).LAN()
	host := lan.Host()
	host.Link().Down()
	a, b, sameMachine := discoverOn(t, host), discoverOn(t, lan.Host()), discoverOn(t, host)
	flows(t, "on a machine with no network", a, sameMachine)
	host.Link().Up()
	flows(t, "after the link came up", a, b)
}

func TestLabNothingLeavesTheLANUnasked(t *testing.T) {
	internet := newLab(t).Internet()
	home := internet.NAT(netlab.PortPreserving)
	home.Router.Nft(`table inet watch {
		chain seen {
			type filter hook prerouting priority -300
			iifname "eth1" meta pkttype host meta l4proto { tcp, udp } counter
		}
	}`)
	quiet := func() bool {
		return strings.Contains(home.Router.Run("nft", "list", "table", "inet", "watch"), "packets 0 ")
	}
	a, b := discoverOn(t, home.Host()), discoverOn(t, home.Host())
	eventually(t, "they have played for a while", func() bool { return a.from(b).Datagrams > 50 })
	if !quiet() {
		t.Fatal("packets went to the router")
	}
	far := startOn(t, internet.Host(), "{}")
	a.talkTo(far)
	flows(t, "when asked", a, far)
	if quiet() {
		t.Fatal("the counter sees nothing")
	}
}

func TestLabNarrowLinkCarriesFullDatagrams(t *testing.T) {
	lan := newLab(t).LAN()
	narrow := lan.Host()
	narrow.Link().SetMTU(1280)
	a, b := startOn(t, lan.Host(), "{}"), startOn(t, narrow, "{}")
	a.talkTo(b)
	flows(t, "at an MTU of 1,280", a, b)
	awaitLinks(t, "QUIC", a, b, overQUIC)
}

func TestLabSealedPacketsLeaveFromTheAddressThatWasDialled(t *testing.T) {
	lan := newLab(t).LAN()
	server, client := lan.Host(), lan.Host()
	second := server.IP[:strings.LastIndex(server.IP, ".")] + ".200"
	server.Run("ip", "addr", "add", second+"/24", "dev", "eth0")
	client.FilterInput("ip saddr " + server.IP + " drop")
	client.FilterInput("ip saddr " + second + " @th,64,8 4 counter")
	a, b := startOn(t, client, "{}"), startOn(t, server, "{}")
	a.Send("talk " + b.id + " " + quicText(netip.AddrPortFrom(netip.MustParseAddr(second), DefaultPort)))
	flows(t, "to the second address", a, b)
	eventually(t, "sealed packets come from it", func() bool { return !strings.Contains(client.Run("nft", "list", "ruleset"), "packets 0 ") })
}

func TestLabOutages(t *testing.T) {
	lab := newLab(t)
	lan := lab.LAN()
	left, right := lan.Host(), lan.Host()
	a, b := startOn(t, left, "{}"), startOn(t, right, "{}")
	a.talkTo(b)
	flows(t, "at first", a, b)
	// The outage lasts until a has tried for a while, by its own count of bytes.
	outage := func() {
		eventually(t, "a notices", func() bool { return !a.from(b).Link.Connected })
		sent := a.from(b).Link.BytesSent
		eventually(t, "a keeps trying", func() bool { return a.from(b).Link.BytesSent > sent+5000 })
	}
	lab.Partition([]*netlab.Host{left}, []*netlab.Host{right})
	outage()
	lab.Heal(left, right)
	flows(t, "after a partition", a, b)

	b.Signal(syscall.SIGSTOP)
	outage()
	b.Signal(syscall.SIGCONT)
	flows(t, "after a pause", a, b)

	left.Lose(0.2)
	flows(t, "at 20% loss", a, b)
	awaitLinks(t, "QUIC", a, b, overQUIC)
}

func TestLabTCPWhileUDPIsBlocked(t *testing.T) {
	lab := newLab(t)
	lan := lab.LAN()
	strict := lan.Host()
	strict.FilterInput("meta l4proto udp drop")
	a, b := startOn(t, strict, "{}"), startOn(t, lan.Host(), "{}")
	a.talkTo(b)
	flows(t, "with UDP blocked", a, b)
	awaitLinks(t, "TCP", a, b, func(l LinkInfo) bool { return l.TCP })
	lab.Heal(strict)
	awaitLinks(t, "QUIC", a, b, overQUIC)
	flows(t, "over QUIC", a, b)
}

func TestLabPunchedPathsOutliveTheRelay(t *testing.T) {
	internet := newLab(t).Internet()
	relay, config := startRelay(t, internet)
	var peers [3]labPeer
	for i := range peers {
		peers[i] = startOn(t, internet.NAT(netlab.PortPreserving).Host(), config).awaitSlot()
	}
	for i, p := range peers {
		p.talkTo(peers[(i+1)%3])
	}
	for i, p := range peers {
		awaitLinks(t, "direct", p, peers[(i+1)%3], overQUIC)
	}
	public := startOn(t, internet.Host(), config)
	eventually(t, "AutoNAT tells them apart", func() bool {
		return peers[0].status().Reach == ReachPrivate && public.status().Reach == ReachPublic
	})
	relay.Kill()
	for i, p := range peers {
		flows(t, "without the relay", p, peers[(i+1)%3])
	}
}

func TestLabRandomisingNATsStayRelayed(t *testing.T) {
	internet := newLab(t).Internet()
	_, config := startRelay(t, internet)
	a := startOn(t, internet.NAT(netlab.PortRandomising).Host(), config)
	b := startOn(t, internet.NAT(netlab.PortRandomising).Host(), config).awaitSlot()
	a.talkTo(b)
	const libp2pLimit = 128 << 10
	eventually(t, "more than libp2p's limit has passed", func() bool { return b.from(a).Datagrams*MaxDatagram > libp2pLimit+10_000 })
	awaitLinks(t, "relayed", a, b, func(l LinkInfo) bool { return l.Relayed })
	flows(t, "through the relay", a, b)
}

func TestLabTwelvePeersBehindOneNAT(t *testing.T) {
	internet := newLab(t).Internet()
	_, config := startRelay(t, internet)
	host, dorm := startOn(t, internet.Host(), "{}"), internet.NAT(netlab.PortPreserving).Host()
	var guests [12]labPeer
	for i := range guests {
		guests[i] = startOn(t, dorm, config)
		guests[i].talkTo(host)
	}
	for _, guest := range guests {
		flows(t, "from behind the NAT", guest.awaitSlot(), host)
	}
}

func TestLabRelayOverTCP(t *testing.T) {
	internet := newLab(t).Internet()
	_, config := startRelay(t, internet)
	strict := internet.NAT(netlab.PortPreserving).Host()
	strict.FilterOutput("meta l4proto udp drop")
	a := startOn(t, internet.NAT(netlab.PortPreserving).Host(), config)
	b := startOn(t, strict, config).awaitSlot()
	a.talkTo(b)
	flows(t, "to a peer with no UDP", a, b)
}

func TestLabAddressChange(t *testing.T) {
	for name, kind := range map[string]netlab.NATKind{"direct": netlab.PortPreserving, "relayed": netlab.PortRandomising} {
		t.Run(name, func(t *testing.T) {
			internet := newLab(t).Internet()
			_, config := startRelay(t, internet)
			laptop, cafe := internet.NAT(kind).Host(), internet.NAT(kind)
			a, b := startOn(t, laptop, config).awaitSlot(), startOn(t, internet.NAT(kind).Host(), config).awaitSlot()
			a.talkTo(b)
			settled := func(l LinkInfo) bool { return l.Relayed == (name == "relayed") }
			awaitLinks(t, name, a, b, settled)
			laptop.Link().Down()
			laptop.Join(cafe.LAN)
			flows(t, "after the move", a, b)
			awaitLinks(t, name, a, b, settled)
		})
	}
}

func TestLabFailedSendsAreLostPackets(t *testing.T) {
	keepsConnection := func(t *testing.T, a, b labPeer) {
		conns, before := b.status().Conns, b.from(a).Datagrams
		eventually(t, "many more have arrived", func() bool { return b.from(a).Datagrams > before+60 })
		if now := b.status().Conns; !slices.Equal(slices.Sorted(slices.Values(now)), slices.Sorted(slices.Values(conns))) {
			t.Errorf("the connections were %v, and are %v", conns, now)
		}
	}
	t.Run("ENOBUFS", func(t *testing.T) {
		a, b := floodedPair(t, newLab(t), "report-full-queues")
		keepsConnection(t, a, b)
	})
	t.Run("EPERM", func(t *testing.T) {
		lan := newLab(t).LAN()
		flaky := lan.Host()
		a, b := startOn(t, flaky, "{}"), startOn(t, lan.Host(), "{}")
		a.talkTo(b)
		flows(t, "at first", a, b)
		flaky.FilterOutput("meta l4proto udp numgen inc mod 20 == 19 drop")
		keepsConnection(t, a, b)
	})
}
