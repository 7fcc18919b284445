package transport

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"time"

	"github.com/quic-go/quic-go"
)

// SharedSocket returns the endpoint's IPv4 UDP port for a protocol whose packets
// start with two clear bits, as those of WebRTC do. Closing it leaves the port open.
func (e *Endpoint) SharedSocket() (net.PacketConn, error) {
	for i, udp := range e.stack.udp {
		if addrPort(udp.LocalAddr()).Addr().Is4() {
			ctx, cancel := context.WithCancel(e.ctx)
			return sharedSocket{e.stack.udpMuxes[i], ctx, cancel}, nil
		}
	}
	return nil, errors.New("this peer listens on no IPv4 address")
}

// SharedAddrs returns where that port can be reached.
func (e *Endpoint) SharedAddrs() (addrs []netip.AddrPort) {
	for _, a := range parseAddrs(e.Addrs()) {
		if a.relay == "" && a.at.Addr().Is4() {
			addrs = append(addrs, a.at)
		}
	}
	return addrs
}

type sharedSocket struct {
	*quic.Transport
	ctx    context.Context
	cancel context.CancelFunc
}

func (s sharedSocket) ReadFrom(b []byte) (int, net.Addr, error) { return s.ReadNonQUICPacket(s.ctx, b) }
func (s sharedSocket) LocalAddr() net.Addr                      { return s.Conn.LocalAddr() }
func (s sharedSocket) Close() error                             { s.cancel(); return nil }
func (sharedSocket) SetDeadline(time.Time) error                { return nil }
func (sharedSocket) SetReadDeadline(time.Time) error            { return nil }
func (sharedSocket) SetWriteDeadline(time.Time) error           { return nil }
