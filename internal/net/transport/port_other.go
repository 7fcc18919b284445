//go:build !linux

package transport

import (
	"net"

	"golang.org/x/net/ipv4"
)

// writeSome sends the first message. Only Linux takes several at once.
func (g *gamePort) writeSome(messages []ipv4.Message) int {
	if m := messages[0]; m.OOB == nil {
		_, _ = g.UDPConn.WriteTo(m.Buffers[0], m.Addr)
	} else {
		_, _, _ = g.UDPConn.WriteMsgUDP(m.Buffers[0], m.OOB, m.Addr.(*net.UDPAddr))
	}
	return 1
}
