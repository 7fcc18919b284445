package transport

import (
	"context"
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"time"

	"github.com/libp2p/go-libp2p/core/crypto"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/sec"
	p2ptransport "github.com/libp2p/go-libp2p/core/transport"
	blankhost "github.com/libp2p/go-libp2p/p2p/host/blank"
	"github.com/libp2p/go-libp2p/p2p/host/eventbus"
	"github.com/libp2p/go-libp2p/p2p/host/peerstore/pstoremem"
	"github.com/libp2p/go-libp2p/p2p/muxer/yamux"
	"github.com/libp2p/go-libp2p/p2p/net/swarm"
	"github.com/libp2p/go-libp2p/p2p/net/upgrader"
	"github.com/libp2p/go-libp2p/p2p/security/noise"
	p2ptls "github.com/libp2p/go-libp2p/p2p/security/tls"
	p2pquic "github.com/libp2p/go-libp2p/p2p/transport/quic"
	"github.com/libp2p/go-libp2p/p2p/transport/quicreuse"
	ma "github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"
	"github.com/quic-go/quic-go"
)

const (
	maxStreams    = 512 // on one connection; each circuit through a relay takes one
	negotiateTime = 10 * time.Second
)

// stack is the few parts of libp2p that we use, on sockets that we own.
type stack struct {
	*sockets
	host     *blankhost.BlankHost
	swarm    *swarm.Swarm
	quic     p2ptransport.Transport
	upgrader p2ptransport.Upgrader
	inlet    *inlet
	faults   *faultInjector
	quicAt   []ma.Multiaddr
	ports    []*gamePort       // one for each of udp
	udpMuxes []*quic.Transport // likewise
	closers  []io.Closer
}

func newStack(private ed25519.PrivateKey, socks *sockets, faults *faultInjector, receive func(arrival)) (*stack, error) {
	silenceLibraries()
	s := &stack{sockets: socks, faults: faults, inlet: newInlet()}
	for _, udp := range socks.udp {
		s.ports = append(s.ports, newGamePort(udp, faults, receive))
	}
	if err := s.build(private); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start the network: %w", err), s.close())
	}
	return s, nil
}

func (s *stack) build(private ed25519.PrivateKey) error {
	key, err := crypto.UnmarshalEd25519PrivateKey(private)
	if err != nil {
		return err
	}
	id, err := peer.IDFromPrivateKey(key)
	if err != nil {
		return err
	}
	store, err := pstoremem.NewPeerstore()
	if err != nil {
		return err
	}
	s.closers = append(s.closers, store)
	if err := errors.Join(store.AddPrivKey(id, key), store.AddPubKey(id, key.GetPublic())); err != nil {
		return err
	}
	bus := eventbus.NewBus()
	s.swarm, err = swarm.NewSwarm(id, store, bus,
		swarm.WithUDPBlackHoleSuccessCounter(nil), swarm.WithIPv6BlackHoleSuccessCounter(nil))
	if err != nil {
		return err
	}
	if s.host = blankhost.NewBlankHost(s.swarm, blankhost.WithEventBus(bus)); s.host == nil {
		return errors.New("libp2p refused the key")
	}
	s.swarm.SetStreamHandler(s.negotiate)

	muxer := *yamux.DefaultTransport
	muxer.MaxIncomingStreams = maxStreams
	muxer.MaxStreamWindowSize = 1 << 20
	muxers := []upgrader.StreamMuxer{{ID: yamux.ID, Muxer: &muxer}}
	security, err := noise.New(noise.ID, key, muxers) // Unlike TLS, it reads no clock.
	if err != nil {
		return err
	}
	if s.upgrader, err = upgrader.New([]sec.SecureTransport{security}, muxers, nil, nil, nil); err != nil {
		return err
	}
	manager, err := s.lendSockets(private)
	if err != nil {
		return err
	}
	timeless := p2pquic.WithTLSIdentityOption(p2ptls.WithCertTemplate(timelessCertificate()))
	if s.quic, err = p2pquic.NewTransport(key, manager, nil, nil, nil, timeless); err != nil {
		return err
	}
	return errors.Join(s.swarm.AddTransport(s.quic), s.swarm.AddTransport(s.inlet))
}

func (s *stack) lendSockets(private ed25519.PrivateKey) (*quicreuse.ConnManager, error) {
	// With the same reset key, a restarted peer ends its old connections at their first packet.
	secret, err := hkdf.Key(sha256.New, private.Seed(), nil, "understudy stateless reset", len(quic.StatelessResetKey{}))
	if err != nil {
		return nil, err
	}
	resetKey := quic.StatelessResetKey(secret)
	manager, err := quicreuse.NewConnManager(resetKey, quic.TokenGeneratorKey{},
		quicreuse.OverrideListenUDP(func(string, *net.UDPAddr) (net.PacketConn, error) {
			return nil, errors.New("not listening on that address family")
		}))
	if err != nil {
		return nil, err
	}
	s.closers = append(s.closers, manager)
	for i, udp := range s.udp {
		wildcard := netip.AddrPortFrom(netip.IPv6Unspecified(), s.port)
		if addrPort(udp.LocalAddr()).Addr().Is4() {
			wildcard = netip.AddrPortFrom(netip.IPv4Unspecified(), s.port)
		}
		t := &quic.Transport{Conn: s.ports[i], StatelessResetKey: &resetKey}
		s.udpMuxes = append(s.udpMuxes, t)
		lent := wildcardConn{PacketConn: udp, local: net.UDPAddrFromAddrPort(wildcard)}
		if _, err := manager.LendTransport("udp"+family(wildcard.Addr()), tunedQUIC{t}, lent); err != nil {
			return nil, err
		}
		s.quicAt = append(s.quicAt, ma.StringCast(quicText(wildcard)))
	}
	return manager, nil
}

func (s *stack) listen() error {
	for _, at := range append(s.quicAt, s.inlet.Multiaddr()) {
		if err := s.swarm.Listen(at); err != nil {
			return err
		}
	}
	for _, tcp := range s.tcp {
		wrapped, err := manet.WrapNetListener(tcp)
		if err != nil {
			return err
		}
		listener := s.upgrader.UpgradeGatedMaListener(s.inlet, s.upgrader.GateMaListener(wrapped))
		s.closers = append(s.closers, listener)
		go func() {
			for c, err := listener.Accept(); err == nil; c, err = listener.Accept() {
				s.inlet.add(c)
			}
		}()
	}
	return nil
}

// negotiate hands an incoming stream to its handler, which the blank host
// would do with no deadline.
func (s *stack) negotiate(stream network.Stream) {
	_ = stream.SetDeadline(time.Now().Add(negotiateTime))
	name, handle, err := s.host.Mux().Negotiate(stream)
	if err != nil || stream.SetDeadline(time.Time{}) != nil || stream.SetProtocol(name) != nil {
		_ = stream.Reset()
		return
	}
	_ = handle(name, stream)
}

// dial makes a new connection, which the caller must close or add to the inlet.
func (s *stack) dial(ctx context.Context, id peer.ID, to address, tcp bool) (p2ptransport.CapableConn, error) {
	if !s.canReach(to.at.Addr()) {
		return nil, fmt.Errorf("%s cannot be reached from %s", to.at, s.ip)
	}
	if to.relay != "" {
		return s.swarm.TransportForDialing(to.multi).Dial(ctx, to.multi, id)
	}
	if !tcp {
		return s.quic.Dial(ctx, to.multi, id)
	}
	var dialer net.Dialer
	if !s.ip.IsUnspecified() {
		dialer.LocalAddr = net.TCPAddrFromAddrPort(netip.AddrPortFrom(s.ip, 0))
	}
	raw, err := dialer.DialContext(ctx, "tcp", to.at.String())
	if err != nil {
		return nil, err
	}
	wrapped, err := manet.WrapNetConn(raw)
	if err != nil {
		return nil, errors.Join(err, raw.Close())
	}
	return s.upgrader.Upgrade(ctx, s.inlet, wrapped, network.DirOutbound, id, &network.NullScope{})
}

func (s *stack) close() error {
	var err error
	if s.swarm != nil {
		err = s.swarm.Close()
	}
	s.faults.drain(flushTime)
	for _, c := range s.closers {
		_ = c.Close()
	}
	s.sockets.close()
	for _, mux := range s.udpMuxes {
		go mux.Close() // It waits for its reader, which may be in OnDatagram.
	}
	return err
}
