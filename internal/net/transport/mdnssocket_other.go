//go:build !linux

package transport

import "net"

// listenMDNS shares the port with other responders, as Go does for any multicast address.
func listenMDNS() (net.PacketConn, error) { return net.ListenPacket("udp4", mdnsGroup.String()) }
