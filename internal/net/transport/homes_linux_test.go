//go:build lab

package transport

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/understudy/understudy/internal/net/netlab"
)

func TestLabRouterForwardsThePort(t *testing.T) {
	for name, protocols := range map[string]string{"UPnP": "enable_upnp=yes\nenable_natpmp=no", "NAT-PMP": "enable_upnp=no\nenable_natpmp=yes"} {
		t.Run(name, func(t *testing.T) {
			internet := newLab(t).PublicInternet()
			home := internet.NAT(netlab.PortRandomising)
			home.PortMapper(protocols)
			for range 2 { // The second finds its port taken.
				p, far := startOn(t, home.Host(), `{"UPnP":true}`), startOn(t, internet.Host(), "{}")
				if first := p.status(); !slices.ContainsFunc(first.Addrs, func(a string) bool { return strings.Contains(a, home.Router.IP) }) {
					t.Fatalf("its first addresses lack the router's: %+v", first)
				}
				far.talkTo(p)
				flows(t, "from outside", far, p)
				defer func() {
					before := home.Forwards()
					p.Send("close")
					p.Await("closed")
					if before-home.Forwards() != 2 {
						t.Errorf("of %d forwards, %d are left", before, home.Forwards())
					}
				}()
			}
		})
	}
}

func TestLabRouterThatRefusesOrIsSilent(t *testing.T) {
	internet := newLab(t).PublicInternet()
	strict, silent := internet.NAT(netlab.PortPreserving), internet.NAT(netlab.PortPreserving)
	strict.PortMapper("enable_upnp=yes", "enable_natpmp=yes", "deny 0-65535 0.0.0.0/0 0-65535")
	silent.Router.FilterInput("meta l4proto udp drop")
	for want, home := range map[string]netlab.Home{"refused to forward port 4747": strict, "no router answers": silent} {
		if got := startOn(t, home.Host(), `{"UPnP":true}`).status().MappingErr; !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLabMembersIntroduceAndCarry(t *testing.T) {
	internet := newLab(t).Internet()
	home := func(kind netlab.NATKind) labPeer { return startOn(t, internet.NAT(kind).Host(), "{}") }
	host, other := startOn(t, internet.Host(), "{}"), startOn(t, internet.Host(), "{}")
	a, b, strict := home(netlab.PortPreserving), home(netlab.PortPreserving), home(netlab.PortRandomising)
	introduce := func(x, y labPeer) {
		x.talkTo(y)
		y.talkTo(x)
	}
	for _, p := range []labPeer{a, b, strict} {
		introduce(p, host)
	}
	introduce(a, b)
	introduce(a, strict)
	awaitLinks(t, "punched", a, b, overQUIC)
	awaitLinks(t, "carried", a, strict, func(l LinkInfo) bool { return l.Relayed })
	flows(t, "through the host", a, strict)

	introduce(a, other)
	introduce(strict, other)
	host.Kill()
	flows(t, "with no host", a, b)
	flows(t, "through another member", a, strict)
}

func TestLabPublicRelaysCarryNoPlay(t *testing.T) {
	lab := newLab(t)
	internet := lab.PublicInternet()
	network := internet.PublicNetwork(2)
	config := fmt.Sprintf(`{"Bootstrap":[%q]}`, network[0].Addr)
	home := func(kind netlab.NATKind) labPeer { return startOn(t, internet.NAT(kind).Host(), config) }
	a, b := home(netlab.PortRandomising), home(netlab.PortRandomising)
	a.talkTo(b)
	eventually(t, "they have met at the relay", func() bool { return a.from(b).Link.BytesReceived > 0 })

	// With IPv6 at both ends as well as holes in IPv4, IPv6 is used.
	var dual [2]labPeer
	sixes := lab.LAN()
	for i := range dual {
		h := internet.NAT(netlab.PortPreserving).Host()
		h.Run("ip", "addr", "add", fmt.Sprintf("2001:db8::%d/64", i+1), "dev", h.Join(sixes).Name, "nodad")
		h.Run("ip", "-4", "addr", "flush", "dev", "eth1")
		dual[i] = startOn(t, h, config)
	}
	dual[0].talkTo(dual[1])
	flows(t, "between two homes with IPv6", dual[0], dual[1])
	awaitLinks(t, "IPv6", dual[0], dual[1], func(l LinkInfo) bool { return strings.HasPrefix(l.Addr, "/ip6/") })

	if got := b.from(a); got.Datagrams+got.Messages > 0 || a.from(b).Link.Connected {
		t.Errorf("play went through a public relay: %+v", got)
	}
}

func TestLabMDNSAnswersOneShotsAndLeavesAvahiItsQueries(t *testing.T) {
	lan := newLab(t).LAN()
	here, there := lan.Host(), lan.Host()
	there.Run("ip", "route", "add", "default", "dev", "eth0")
	p, asker := startOn(t, here, "{}"), startOn(t, there, "{}")
	p.Send("avahi")
	p.Send("discover") // Of two sockets on every address, Linux gives unicast to the later.
	witness := discoverOn(t, lan.Host())
	eventually(t, "it has announced itself", func() bool { return witness.from(p).Found })
	witness.Kill()

	asker.Send("ask " + mdnsGroup.String())
	asker.Await("answer 77 " + p.id + " 10s")
	asker.Send("ask " + here.IP + ":5353")
	p.Await("avahi got a query to " + here.IP)
}
