package transport

// To test its own firewall, a peer writes a token on a stream. The other sends
// that token to the address that the connection comes from, out of a new port,
// and then answers with one byte.

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"net"
	"net/netip"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/protocol"
)

const (
	callBackProtocol protocol.ID = "/understudy/callback/1"

	callBacksPerSecond = 4
	callBackCopies     = 3
	callBackWait       = time.Second
	tokenSize          = 16
)

// CallBack reports whether a packet that we did not invite gets from key to
// our UDP port. It needs a QUIC path, and must not run twice at once.
func (e *Endpoint) CallBack(ctx context.Context, key string) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTime+callBackWait)
	defer cancel()
	// quic-go passes on packets whose first two bits are clear.
	token := make([]byte, tokenSize)
	_, _ = rand.Read(token[1:])
	arrived := make(chan struct{}, len(e.stack.udpMuxes))
	for _, mux := range e.stack.udpMuxes {
		go func() {
			buf := make([]byte, tokenSize)
			for n, _, err := mux.ReadNonQUICPacket(ctx, buf); err == nil; n, _, err = mux.ReadNonQUICPacket(ctx, buf) {
				if bytes.Equal(buf[:n], token) {
					arrived <- struct{}{}
					return
				}
			}
		}()
	}
	stream, err := serviceHost{e.stack.host, e}.NewStream(ctx, peer.ID(key), callBackProtocol)
	if err != nil {
		return false, err
	}
	defer func() { _ = stream.Reset() }()
	_ = stream.SetDeadline(time.Now().Add(probeTime))
	if _, err := stream.Write(token); err != nil {
		return false, err
	}
	if _, err := io.ReadFull(stream, make([]byte, 1)); err != nil {
		return false, err
	}
	select {
	case <-arrived:
		return true, nil
	case <-time.After(callBackWait):
		return false, nil
	}
}

func (e *Endpoint) callBack(stream network.Stream) {
	defer stream.Close()
	_ = stream.SetDeadline(time.Now().Add(probeTime))
	token := make([]byte, tokenSize)
	p := e.pathOf(stream.Conn())
	if _, err := io.ReadFull(stream, token); err != nil || p == nil || p.quic == nil || token[0] != 0 || !e.callBacks.Allow() {
		return
	}
	var from *net.UDPAddr
	if !e.stack.ip.IsUnspecified() {
		from = net.UDPAddrFromAddrPort(netip.AddrPortFrom(e.stack.ip, 0))
	}
	conn, err := net.DialUDP("udp", from, net.UDPAddrFromAddrPort(addrPort(p.quic.RemoteAddr())))
	if err != nil {
		return
	}
	defer conn.Close()
	for range callBackCopies {
		_, _ = conn.Write(token)
		e.sleep(tickInterval)
	}
	_, _ = stream.Write([]byte{1})
}
