package transport

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"math/big"
	"net"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/p2p/transport/quicreuse"
	"github.com/quic-go/quic-go"
)

// quicOf returns the QUIC connection under a libp2p one, or nil. libp2p calls
// As experimental, so this is its only use.
func quicOf(c network.Conn) *quic.Conn {
	var q *quic.Conn
	if !c.As(&q) {
		return nil
	}
	return q
}

// tunedQUIC is lent to libp2p, which offers no other way to change its settings.
type tunedQUIC struct{ *quic.Transport }

func (t tunedQUIC) Listen(tlsConf *tls.Config, conf *quic.Config) (quicreuse.QUICListener, error) {
	return t.Transport.Listen(tlsConf, tune(conf))
}

func (t tunedQUIC) Dial(ctx context.Context, to net.Addr, tlsConf *tls.Config, conf *quic.Config) (*quic.Conn, error) {
	return t.Transport.Dial(ctx, to, tlsConf, tune(conf))
}

func tune(conf *quic.Config) *quic.Config {
	conf = conf.Clone()
	// 1,200 B fits an MTU of 1,280, on any later route too.
	conf.InitialPacketSize = 1200
	conf.DisablePathMTUDiscovery = true
	conf.KeepAlivePeriod = 10 * time.Second
	conf.MaxIncomingStreams = maxStreams
	conf.MaxIncomingUniStreams = -1
	conf.MaxStreamReceiveWindow = 2 << 20
	conf.MaxConnectionReceiveWindow = 4 << 20
	return conf
}

// timelessCertificate is valid at any date. libp2p's own starts an hour ago, so
// a peer whose clock is further behind would refuse it.
func timelessCertificate() *x509.Certificate {
	return &x509.Certificate{
		SerialNumber: big.NewInt(1),
		Subject:      pkix.Name{SerialNumber: "1"},
		NotBefore:    time.Date(1950, 1, 1, 0, 0, 0, 0, time.UTC),
		NotAfter:     time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC),
	}
}

// wildcardConn reports a wildcard address for a socket, since libp2p borrows
// no other kind. The socket itself stays bound as it is.
type wildcardConn struct {
	net.PacketConn
	local *net.UDPAddr
}

func (c wildcardConn) LocalAddr() net.Addr { return c.local }
