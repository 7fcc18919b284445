package transport

import (
	"cmp"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/libp2p/go-netroute"
)

const (
	maxOwnAddrs   = 8
	addrsInterval = 500 * time.Millisecond
)

// localAddrs is an immutable view of where this endpoint can be reached.
type localAddrs struct {
	interfaces []Interface
	best       netip.AddrPort
	texts      []string
}

// Interface is one address of a network interface that is up.
type Interface struct {
	Name      string
	Index     int
	Prefix    netip.Prefix
	Multicast bool
	// Tunnel is true of a VPN, which phones on the Wi-Fi cannot reach.
	Tunnel bool
}

// Addr is the best "IP:PORT" to tell a user.
func (e *Endpoint) Addr() string { return e.local.Load().best.String() }

// Addrs lists at most 8 addresses of this endpoint, best first. They change as
// interfaces and relays come and go.
func (e *Endpoint) Addrs() []string { return slices.Clone(e.local.Load().texts) }

func (e *Endpoint) refreshAddrs() {
	e.nat.refreshing.Lock()
	defer e.nat.refreshing.Unlock()
	s, next := e.stack, &localAddrs{}
	if !s.ip.IsLoopback() {
		next.interfaces = slices.DeleteFunc(Interfaces(), func(i Interface) bool {
			return !s.canReach(i.Prefix.Addr()) || !s.ip.IsUnspecified() && i.Prefix.Addr() != s.ip
		})
	}
	var direct []netip.AddrPort
	for _, i := range next.interfaces {
		direct = append(direct, netip.AddrPortFrom(i.Prefix.Addr(), s.port))
	}
	if len(direct) == 0 {
		ip := s.ip
		if ip.IsUnspecified() {
			ip = netip.AddrFrom4([4]byte{127, 0, 0, 1})
		}
		direct = append(direct, netip.AddrPortFrom(ip, s.port))
	}
	next.best = direct[0]

	// Invites cut this list short, so a way in from outside comes before further interfaces.
	all := append([]string{quicText(next.best)}, e.outsideAddrs()...)
	for _, at := range direct[1:] {
		all = append(all, quicText(at))
	}
	for _, text := range all {
		if len(next.texts) < maxOwnAddrs && !slices.Contains(next.texts, text) {
			next.texts = append(next.texts, text)
		}
	}
	if old := e.local.Load(); old == nil || !slices.Equal(old.texts, next.texts) || !slices.Equal(old.interfaces, next.interfaces) {
		e.local.Store(next)
		if old != nil && !slices.Equal(old.interfaces, next.interfaces) {
			e.lookAgain()
		}
	}
}

// Interfaces lists the addresses at which another machine might reach this
// one, the likeliest first.
func Interfaces() []Interface {
	nics, _ := net.Interfaces()
	var list []Interface
	for _, nic := range nics {
		if nic.Flags&net.FlagUp == 0 || nic.Flags&net.FlagRunning == 0 || nic.Flags&net.FlagLoopback != 0 {
			continue
		}
		addrs, _ := nic.Addrs()
		for _, a := range addrs {
			prefix, err := netip.ParsePrefix(a.String())
			if err == nil && dialable(netip.AddrPortFrom(prefix.Addr(), DefaultPort)) {
				list = append(list, Interface{nic.Name, nic.Index, prefix, nic.Flags&net.FlagMulticast != 0, isTunnel(nic)})
			}
		}
	}
	if len(list) > 1 {
		routed, _ := defaultRoute()
		slices.SortStableFunc(list, func(a, b Interface) int { return cmp.Compare(a.penalty(routed), b.penalty(routed)) })
	}
	return list
}

func isTunnel(nic net.Interface) bool {
	name := strings.ToLower(nic.Name)
	namedSo := strings.HasPrefix(name, "tap") || strings.HasPrefix(name, "zt") || strings.Contains(name, "vpn")
	return nic.Flags&net.FlagPointToPoint != 0 || len(nic.HardwareAddr) == 0 || namedSo
}

func (i Interface) penalty(routed int) int {
	penalty := 0
	if i.Index != routed {
		penalty++
	}
	if i.Prefix.Addr().Is6() {
		penalty += 2
	}
	if i.Tunnel {
		penalty += 4
	}
	if i.Prefix.Addr().IsLinkLocalUnicast() {
		penalty += 7
	}
	for _, virtual := range []string{"docker", "br-", "virbr", "vboxnet", "vmnet", "vEthernet", "podman", "lxc"} {
		if i.Index != routed && strings.HasPrefix(i.Name, virtual) {
			penalty += 8
		}
	}
	return penalty
}

// defaultRoute reads the routing table; it sends nothing. It asks for an address
// reserved for documentation, since the library refuses to route 0.0.0.0.
func defaultRoute() (index int, gateway netip.Addr) {
	routes, err := netroute.New()
	if err != nil {
		return 0, gateway
	}
	nic, router, _, err := routes.Route(net.IPv4(192, 0, 2, 1))
	if err != nil || nic == nil {
		return 0, gateway
	}
	gateway, _ = netip.AddrFromSlice(router)
	return nic.Index, gateway.Unmap()
}
