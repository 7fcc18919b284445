// Package netlab builds networks for tests out of Linux namespaces, veth
// pairs, bridges and nftables. Every part, bridges included, lives in a
// namespace that the test creates, so no packet can leave the lab.
package netlab

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"
)

// Lab is one test's network, removed when the test ends. Its methods fail the
// test on any error, so call them from the test's goroutine.
type Lab struct {
	t        testing.TB
	prefix   string
	hosts    int
	lans     int
	backbone *Host // holds the bridges
	ports    int
}

// New skips the test where namespaces cannot be made, or fails it if CI=true.
func New(t testing.TB) *Lab {
	t.Helper()
	l := &Lab{t: t, prefix: fmt.Sprintf("understudy-%d-%08x", os.Getpid(), rand.Uint32())}
	if reason := l.obstacle(); reason != "" {
		if os.Getenv("CI") == "true" {
			t.Fatal("the network lab needs " + reason)
		}
		t.Skip("the network lab needs " + reason)
	}
	l.backbone = l.Host()
	return l
}

func (l *Lab) obstacle() string {
	if runtime.GOOS != "linux" || os.Geteuid() != 0 {
		return "root on Linux"
	}
	for tool, pkg := range map[string]string{"ip": "iproute2", "nft": "nftables"} {
		if _, err := exec.LookPath(tool); err != nil {
			return pkg
		}
	}
	if out, err := exec.Command("ip", "netns", "add", l.prefix).CombinedOutput(); err != nil {
		return "network namespaces: " + strings.TrimSpace(string(out))
	}
	_ = exec.Command("ip", "netns", "delete", l.prefix).Run()
	return ""
}

// Host is a machine: a namespace with its own loopback.
type Host struct {
	// IP is its address on the first LAN that it joined.
	IP string

	lab       *Lab
	namespace string
	links     []*Link
}

// Host adds a machine that is on no network yet.
func (l *Lab) Host() *Host {
	l.t.Helper()
	l.hosts++
	h := &Host{lab: l, namespace: fmt.Sprintf("%s-%d", l.prefix, l.hosts)}
	l.run(exec.Command("ip", "netns", "add", h.namespace))
	l.t.Cleanup(func() { l.run(exec.Command("ip", "netns", "delete", h.namespace)) })
	h.ip("link set lo up")
	return h
}

// Command prepares a program to run on the host. Start also reads and ends it.
func (h *Host) Command(program string, args ...string) *exec.Cmd {
	return exec.Command("ip", append([]string{"netns", "exec", h.namespace, program}, args...)...)
}

// Run runs a program on the host to its end, and returns what it printed.
func (h *Host) Run(program string, args ...string) string {
	h.lab.t.Helper()
	return h.lab.run(h.Command(program, args...))
}

func (l *Lab) run(cmd *exec.Cmd) string {
	l.t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		l.t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// ip runs lines of the ip command.
func (h *Host) ip(format string, args ...any) {
	h.lab.t.Helper()
	cmd := exec.Command("ip", "-netns", h.namespace, "-batch", "-")
	cmd.Stdin = strings.NewReader(fmt.Sprintf(format+"\n", args...))
	h.lab.run(cmd)
}

// LAN is a bridge and its /24.
type LAN struct {
	lab     *Lab
	bridge  string
	last    netip.Addr
	gateway string
}

// LAN adds a network with private addresses and no way out.
func (l *Lab) LAN() *LAN {
	l.t.Helper()
	return l.newLAN([4]byte{10, 77, byte(l.lans), 0})
}

// Internet adds a network for relays and routers, with addresses reserved for documentation.
func (l *Lab) Internet() *LAN {
	l.t.Helper()
	return l.newLAN([4]byte{198, 51, 100, 0})
}

// PublicInternet is Internet for other people's programs, which refuse reserved
// addresses. Its addresses only look public: like every LAN here, it has no way out.
func (l *Lab) PublicInternet() *LAN {
	l.t.Helper()
	return l.newLAN([4]byte{11, 77, 0, 0})
}

// Program finds a program that a test needs. Without it the test is skipped, or fails if CI=true.
func (l *Lab) Program(name string) string {
	l.t.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") != "true" {
		l.t.Skip(name + " is not installed")
	} else if err != nil {
		l.t.Fatal(err)
	}
	return path
}

func (l *Lab) newLAN(base [4]byte) *LAN {
	l.t.Helper()
	n := &LAN{lab: l, bridge: fmt.Sprint("lan", l.lans), last: netip.AddrFrom4(base)}
	l.lans++
	l.backbone.ip("link add %[1]s type bridge mcast_snooping 0\nlink set %[1]s up", n.bridge)
	return n
}

func (n *LAN) nextIP() string {
	n.last = n.last.Next()
	return n.last.String()
}

// Host adds a machine on this LAN.
func (n *LAN) Host() *Host {
	n.lab.t.Helper()
	h := n.lab.Host()
	h.Join(n)
	return h
}

// Link is a host's cable to a LAN.
type Link struct {
	// Name is the interface's name on the host, and IP its address.
	Name, IP string

	host *Host
	lan  *LAN
	port string
}

// Join plugs the host into a LAN, with a default route if that is behind a NAT.
func (h *Host) Join(n *LAN) *Link {
	l := h.lab
	l.t.Helper()
	l.ports++
	k := &Link{Name: fmt.Sprint("eth", len(h.links)), IP: n.nextIP(), host: h, lan: n, port: fmt.Sprint("port", l.ports)}
	l.backbone.ip("link add %[1]s type veth peer name %[2]s netns %[3]s\nlink set %[1]s master %[4]s up", k.port, k.Name, h.namespace, n.bridge)
	h.ip("addr add %s/24 dev %s", k.IP, k.Name)
	k.Up()
	if h.links = append(h.links, k); len(h.links) == 1 {
		h.IP = k.IP
	}
	return k
}

// FullTunnel adds an interface as a VPN does, and routes everything into it.
func (h *Host) FullTunnel(n *LAN) {
	h.lab.t.Helper()
	k := h.Join(n)
	h.ip("link set %[1]s down\nlink set %[1]s name vpn0\nlink set vpn0 up\nroute replace default dev vpn0", k.Name)
}

// Link is the host's first link.
func (h *Host) Link() *Link { return h.links[0] }

// Up turns the interface on.
func (k *Link) Up() {
	k.host.lab.t.Helper()
	k.host.ip("link set %s up", k.Name)
	if k.lan.gateway != "" {
		k.host.ip("route replace default via %s dev %s", k.lan.gateway, k.Name)
	}
}

// Down turns the interface off.
func (k *Link) Down() {
	k.host.lab.t.Helper()
	k.host.ip("link set %s down", k.Name)
}

// SetMTU narrows the link at the bridge's end too, where large packets vanish without a word.
func (k *Link) SetMTU(mtu int) {
	k.host.lab.t.Helper()
	k.host.ip("link set %s mtu %d", k.Name, mtu)
	k.host.lab.backbone.ip("link set %s mtu %d", k.port, mtu)
}

// Throttle limits what the link sends, behind a queue that holds so much.
func (k *Link) Throttle(kbps int, queue time.Duration) {
	k.host.lab.t.Helper()
	k.host.Run("tc", "qdisc", "replace", "dev", k.Name, "root", "tbf",
		"rate", fmt.Sprint(kbps, "kbit"), "burst", "1600", "latency", fmt.Sprint(queue.Milliseconds(), "ms"))
}

// Isolate cuts the link off from the other isolated links of its LAN, as guest Wi-Fi does.
func (k *Link) Isolate() {
	k.host.lab.t.Helper()
	k.host.lab.backbone.ip("link set %s type bridge_slave isolated on", k.port)
}
