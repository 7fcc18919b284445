//go:build lab

package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/understudy/understudy/internal/net/netlab"
	"github.com/understudy/understudy/internal/net/transport"
)

func TestMain(m *testing.M) {
	netlab.Main(m, func(args []string) {
		if args[0] == "doctor" {
			var opts Options
			_ = json.Unmarshal([]byte(args[1]), &opts)
			fmt.Println("result:", Run(context.Background(), opts, os.Stdout))
			return
		}
		e, err := transport.Listen(transport.Config{RelayService: args[0] == "relay"})
		if err == nil {
			err = e.Discover(nil)
		}
		fmt.Println("listening", err)
		_, _ = io.Copy(io.Discard, os.Stdin)
	})
}

// TestCauses starts every doctor before it reads any, since they mostly wait.
func TestCauses(t *testing.T) {
	lab := netlab.New(t)
	var checks []func()
	examine := func(name string, h *netlab.Host, opts Options, want ...string) {
		text, _ := json.Marshal(opts)
		doctor := h.StartSelf("doctor", string(text))
		checks = append(checks, func() {
			result := doctor.Await("result:")
			out := strings.Join(strings.Fields(strings.Join(doctor.Lines(), " ")), " ")
			t.Logf("%s:\n%s", name, strings.Join(doctor.Lines(), "\n"))
			for _, phrase := range want {
				if !strings.Contains(out, phrase) {
					t.Errorf("%s: no %q", name, phrase)
				}
			}
			failures := strings.Count(strings.Join(want, " "), "FAIL")
			if got := strings.Count(strings.TrimSuffix(out, result), "FAIL"); got != failures || strings.Contains(result, "<nil>") != (failures == 0) {
				t.Errorf("%s: %d failures, want %d; %s", name, got, failures, result)
			}
		})
	}
	serve := func(h *netlab.Host, role string) *netlab.Host {
		h.StartSelf(role).Await("listening <nil>")
		return h
	}
	onLAN := func(name string, spoil func(here, there *netlab.Host), want ...string) {
		lan := lab.LAN()
		here, there := lan.Host(), lan.Host()
		spoil(here, there)
		examine(name, here, Options{Target: serve(there, "peer").IP}, want...)
	}
	const uninvited = `iifname "eth0" ct state new udp dport != 5353 drop` + "\n" + `iifname "eth0" ct state new meta l4proto tcp drop`

	onLAN("healthy", func(_, _ *netlab.Host) {}, "ok outgoing", "ok incoming", "ok multicast")
	onLAN("network drops multicast", func(here, there *netlab.Host) { here.FilterInput("ip saddr " + there.IP + " udp dport 5353 drop") },
		"FAIL multicast The network")
	onLAN("we drop multicast", func(here, _ *netlab.Host) { here.FilterInput("udp dport 5353 drop") }, "FAIL multicast This machine")
	onLAN("our firewall, inwards", func(here, _ *netlab.Host) { here.FilterInput(uninvited) }, "ok outgoing", "FAIL incoming This machine's firewall")
	onLAN("our firewall, opened for play", func(here, _ *netlab.Host) { here.FilterInput("udp dport 4747 accept\n" + uninvited) }, "ok incoming")
	onLAN("our firewall, outwards", func(here, there *netlab.Host) { here.FilterOutput("ip daddr " + there.IP + " drop") }, "FAIL outgoing This machine's firewall")
	onLAN("their firewall", func(_, there *netlab.Host) { there.FilterInput(uninvited) }, "FAIL outgoing The firewall on")
	onLAN("no UDP", func(_, there *netlab.Host) { there.FilterInput("udp dport 4747 drop") }, "over TCP only")
	onLAN("isolation", func(here, there *netlab.Host) { here.Link().Isolate(); there.Link().Isolate() }, "FAIL outgoing", "client isolation")
	alone := lab.LAN().Host()
	examine("no target", alone, Options{}, "Others should join "+alone.IP+". ")
	tunnelled := lab.LAN().Host()
	tunnelled.FullTunnel(lab.LAN())
	examine("VPN", tunnelled, Options{}, "Others should join "+tunnelled.IP+". ", "a VPN")
	empty := lab.LAN()
	examine("no room", empty.Host(), Options{Target: empty.Host().IP}, "FAIL outgoing", "refuses port 4747")
	examine("no network", lab.Host(), Options{}, "FAIL interfaces")

	internet := lab.Internet()
	relay := Options{Relay: serve(internet.Host(), "relay").IP}
	examine("public", internet.Host(), relay, "ok relay", "Anyone can reach")
	examine("easy NAT", internet.NAT(netlab.PortPreserving).Host(), relay, "keeps port numbers")
	examine("hard NAT", internet.NAT(netlab.PortRandomising).Host(), relay, "changes port numbers")
	examine("dead relay", internet.Host(), Options{Relay: internet.Host().IP}, "FAIL relay", "does not answer")
	examine("not a relay", internet.Host(), Options{Relay: serve(internet.Host(), "peer").IP}, "FAIL relay", "serve --relay")
	for _, check := range checks {
		check()
	}
}
