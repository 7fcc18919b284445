//go:build !linux

package transport

import (
	"net"

	"golang.org/x/net/ipv4"
)

// A batchConn moves one packet at a time, of either family. Only Linux takes several at once.
type batchConn struct {
	*ipv4.PacketConn
	udp *net.UDPConn
}

func newBatchConn(udp *net.UDPConn) batchConn { return batchConn{ipv4.NewPacketConn(udp), udp} }

func (b batchConn) writeSome(messages []ipv4.Message) int {
	if m := messages[0]; m.OOB == nil {
		_, _ = b.udp.WriteTo(m.Buffers[0], m.Addr)
	} else {
		_, _, _ = b.udp.WriteMsgUDP(m.Buffers[0], m.OOB, m.Addr.(*net.UDPAddr))
	}
	return 1
}

// nap would gain nothing where packets are read one by one.
func nap() {}
