package netlab

import (
	"fmt"
	"strings"
)

// Nft loads an nftables script on the host.
func (h *Host) Nft(script string) {
	h.lab.t.Helper()
	cmd := h.Command("nft", "-f", "-")
	cmd.Stdin = strings.NewReader(script + "\n")
	h.lab.run(cmd)
}

// FilterInput adds an nftables rule for what the host receives, such as
// "udp dport 5353 drop". Its senders see no error, as on a real network.
func (h *Host) FilterInput(rule string) {
	h.lab.t.Helper()
	h.filter("input", rule)
}

// FilterOutput adds a rule for what the host sends, as its own firewall would.
func (h *Host) FilterOutput(rule string) {
	h.lab.t.Helper()
	h.filter("output", rule)
}

func (h *Host) filter(hook, rule string) {
	h.lab.t.Helper()
	h.Nft(fmt.Sprintf("table inet faults {\nchain %[1]s {\ntype filter hook %[1]s priority 0\n%[2]s\n}\n}", hook, rule))
}

// Lose drops a share, from 0 to 1, of the packets that reach the host from others.
func (h *Host) Lose(share float64) {
	h.lab.t.Helper()
	h.FilterInput(fmt.Sprintf(`iifname != "lo" numgen random mod 10001 < %d drop`, int(share*10000)))
}

// Heal removes the filters, losses and partitions of these hosts.
func (l *Lab) Heal(hosts ...*Host) {
	l.t.Helper()
	for _, h := range hosts {
		h.Nft("add table inet faults\ndelete table inet faults")
	}
}

// Partition drops every packet between the two sides.
func (l *Lab) Partition(left, right []*Host) {
	l.t.Helper()
	deafen := func(hosts, to []*Host) {
		var ips []string
		for _, h := range to {
			for _, k := range h.links {
				ips = append(ips, k.IP)
			}
		}
		for _, h := range hosts {
			h.FilterInput("ip saddr { " + strings.Join(ips, ", ") + " } drop")
		}
	}
	deafen(left, right)
	deafen(right, left)
}

// NATKind is how a router chooses outside ports.
type NATKind string

const (
	// PortPreserving keeps the inside port where it can, so holes can be punched.
	PortPreserving NATKind = "masquerade"
	// PortRandomising takes a new port for each destination, so they cannot.
	PortRandomising NATKind = "masquerade fully-random"
)

// Home is a LAN behind a router that lets in only replies.
type Home struct {
	*LAN
	// Router's IP is the home's address as the outside sees it.
	Router *Host
}

// NAT adds a home whose router is on this LAN.
func (n *LAN) NAT(kind NATKind) Home {
	n.lab.t.Helper()
	home := Home{LAN: n.lab.LAN(), Router: n.Host()}
	home.gateway = home.Router.Join(home.LAN).IP
	home.Router.Run("sh", "-c", "echo 1 > /proc/sys/net/ipv4/ip_forward")
	home.Router.Nft(`table ip router {
		chain translate {
			type nat hook postrouting priority 100
			oifname "eth0" ` + string(kind) + `
		}
		chain input {
			type filter hook input priority 0
			iifname "eth0" ct state new drop
		}
		chain forward {
			type filter hook forward priority 0
			ct status dnat accept
			iifname "eth0" ct state new drop
		}
	}`)
	return home
}
