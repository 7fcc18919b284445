package netlab

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A Kubo is an IPFS node, which stands for the public libp2p network.
type Kubo struct {
	*Process
	// Addr is its multiaddr, with its id.
	Addr string
}

// PublicNetwork starts kubo nodes that know only of each other, and returns once
// the first can name the others. All but the first are relays, with kubo's own
// limits, so a relay can be found only by asking the DHT.
func (n *LAN) PublicNetwork(nodes int) []Kubo {
	n.lab.t.Helper()
	ipfs := n.lab.Program("ipfs")
	var network []Kubo
	var askFirst func() string
	for i := range nodes {
		h, repo := n.Host(), n.lab.t.TempDir()
		run := []string{"IPFS_PATH=" + repo, "IPFS_TELEMETRY=off", ipfs}
		h.Run("env", append(run, "init", "--empty-repo", "--profile=autoconf-off")...)
		quic := "/ip4/" + h.IP + "/udp/4001/quic-v1"
		settings := map[string]any{
			"Bootstrap": []string{}, "AutoTLS.Enabled": false, "Discovery.MDNS.Enabled": false, "Provide.Enabled": false,
			"Addresses.Swarm": []string{quic, "/ip4/" + h.IP + "/tcp/4001"}, "Addresses.Gateway": []string{},
			"Routing.Type": "dhtserver", "Internal.Libp2pForceReachability": "public",
			"Swarm.DisableNatPortMap": true, "Swarm.RelayService.Enabled": i > 0,
		}
		id := n.lab.configureKubo(filepath.Join(repo, "config"), settings)
		node := Kubo{h.Start("env", append(run, "daemon")...), quic + "/p2p/" + id}
		node.Await("Daemon is ready")
		if i == 0 {
			askFirst = func() string { return h.Run("env", append(run, "stats", "dht", "wan")...) }
		} else {
			h.Run("env", append(run, "swarm", "connect", network[0].Addr)...)
			n.lab.await("kubo knows its neighbour", func() bool { return strings.Contains(askFirst(), id) })
		}
		network = append(network, node)
	}
	return network
}

// configureKubo returns the node's id.
func (l *Lab) configureKubo(path string, settings map[string]any) string {
	l.t.Helper()
	var config map[string]any
	text, err := os.ReadFile(path)
	l.must(err)
	l.must(json.Unmarshal(text, &config))
	for name, value := range settings {
		section, parts := config, strings.Split(name, ".")
		for _, part := range parts[:len(parts)-1] {
			if section[part] == nil {
				section[part] = map[string]any{}
			}
			section = section[part].(map[string]any)
		}
		section[parts[len(parts)-1]] = value
	}
	text, err = json.Marshal(config)
	l.must(err)
	l.must(os.WriteFile(path, text, 0o600))
	return config["Identity"].(map[string]any)["PeerID"].(string)
}

// PortMapper starts miniupnpd on the home's router, with these further lines of its configuration.
func (h Home) PortMapper(config ...string) {
	l, router := h.lab, h.Router
	l.t.Helper()
	program, dir := l.Program("miniupnpd"), l.t.TempDir()
	router.Nft(`table inet filter {
		chain miniupnpd {
		}
		chain prerouting_miniupnpd {
			type nat hook prerouting priority -100
		}
		chain postrouting_miniupnpd {
		}
	}`)
	config = append([]string{"ext_ifname=eth0", "listening_ip=eth1", "http_port=5000", "secure_mode=yes", "uuid=00000000-0000-0000-0000-000000000001"}, config...)
	l.must(os.WriteFile(dir+"/config", fmt.Appendln(nil, strings.Join(config, "\n")), 0o600))
	daemon := router.Start(program, "-d", "-f", dir+"/config", "-P", dir+"/pid")
	l.await("miniupnpd listens", func() bool { return strings.Contains(daemon.Stderr(), "istening") })
}

// Forwards counts the ports that the port mapper forwards.
func (h Home) Forwards() int {
	h.lab.t.Helper()
	return strings.Count(h.Router.Run("nft", "list", "chain", "inet", "filter", "prerouting_miniupnpd"), "dnat")
}

func (l *Lab) must(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

func (l *Lab) await(what string, holds func() bool) {
	l.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			l.t.Fatal("gave up waiting until " + what)
		}
	}
}
