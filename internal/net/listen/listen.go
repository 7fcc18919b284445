// Package listen opens the TCP sockets on which HTTP is served.
package listen

import (
	"net"
	"net/netip"
)

// TCP listens on HOST:PORT. An IPv4 address means IPv4, where Go would take 0.0.0.0 for every IPv6 address too.
func TCP(addr string) (net.Listener, error) {
	if at, err := netip.ParseAddrPort(addr); err == nil && at.Addr().Unmap().Is4() {
		return net.Listen("tcp4", addr)
	}
	return net.Listen("tcp", addr)
}
