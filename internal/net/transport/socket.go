package transport

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"syscall"
)

const portsToTry = 256

// sockets are the UDP and TCP sockets of an endpoint, all on one port number.
type sockets struct {
	ip   netip.Addr // what they are bound to; "::" means every interface, both families
	port uint16
	udp  []*net.UDPConn // one for each family
	tcp  []*net.TCPListener
}

func bind(listen string) (*sockets, error) {
	if listen == "" {
		for port := uint16(DefaultPort); port < DefaultPort+portsToTry; port++ {
			if s, err := bindPort(netip.IPv6Unspecified(), port); err == nil {
				return s, nil
			}
		}
		listen = ":0"
	}
	at, err := parseListen(listen)
	if err != nil {
		return nil, err
	}
	s, err := bindPort(at.Addr(), at.Port())
	// A port that is free for UDP may be taken for TCP.
	for try := 0; at.Port() == 0 && unavailable(err) && try < portsToTry; try++ {
		s, err = bindPort(at.Addr(), 0)
	}
	if inUse(err) {
		return nil, fmt.Errorf("port in use: %s is taken by another program; stop it or choose another port", listen)
	}
	if err != nil {
		var cause syscall.Errno
		if errors.As(err, &cause) {
			err = cause
		}
		return nil, fmt.Errorf("cannot listen on %s (%w): use an address of this machine and a port above 1023", listen, err)
	}
	return s, nil
}

func inUse(err error) bool {
	const windowsAddrInUse = syscall.Errno(10048)
	return errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, windowsAddrInUse)
}

// unavailable also covers the ranges that Windows reserves, which differ between UDP and TCP.
func unavailable(err error) bool {
	const windowsAccessDenied = syscall.Errno(10013)
	return inUse(err) || errors.Is(err, windowsAccessDenied)
}

// isLoss reports whether a failed send should count as a lost packet. quic-go
// closes the connection at any error that it is shown.
func isLoss(err error, packet []byte) bool {
	const windowsNoBuffers, windowsTooLarge = syscall.Errno(10055), syscall.Errno(10040)
	var cause syscall.Errno
	if !errors.As(err, &cause) {
		return false // The socket is closed.
	}
	switch cause {
	case syscall.ENOBUFS, syscall.ENOMEM, syscall.EAGAIN, windowsNoBuffers:
		return true
	case syscall.EIO, syscall.EMSGSIZE, windowsTooLarge:
		return false // quic-go learns from these how to send.
	}
	// A route or a firewall may be back in a moment. A dial fails at once, to name the cause.
	isHandshake := len(packet) > 0 && packet[0]&0x80 != 0
	return !isHandshake
}

func parseListen(listen string) (netip.AddrPort, error) {
	host, portText, splitErr := net.SplitHostPort(listen)
	switch host {
	case "":
		host = "::"
	case "localhost":
		host = "127.0.0.1"
	}
	ip, ipErr := netip.ParseAddr(host)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if splitErr != nil || ipErr != nil || portErr != nil {
		return netip.AddrPort{}, fmt.Errorf("bad listen address %q: write IP:PORT, such as 0.0.0.0:%d", listen, DefaultPort)
	}
	return netip.AddrPortFrom(ip.Unmap(), uint16(port)), nil
}

func bindPort(ip netip.Addr, port uint16) (*sockets, error) {
	s := &sockets{ip: ip, port: port}
	both := ip == netip.IPv6Unspecified()
	if both {
		ip = netip.IPv4Unspecified()
	}
	err := s.add(ip)
	if err == nil && both {
		// A machine may have no IPv6 at all.
		if err6 := s.add(netip.IPv6Unspecified()); unavailable(err6) {
			err = err6
		}
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *sockets) add(ip netip.Addr) error {
	udp, err := net.ListenUDP("udp"+family(ip), net.UDPAddrFromAddrPort(netip.AddrPortFrom(ip, s.port)))
	if err != nil {
		return err
	}
	s.udp = append(s.udp, udp)
	s.port = addrPort(udp.LocalAddr()).Port()
	tcp, err := net.ListenTCP("tcp"+family(ip), net.TCPAddrFromAddrPort(netip.AddrPortFrom(ip, s.port)))
	if err != nil {
		return err
	}
	s.tcp = append(s.tcp, tcp)
	return nil
}

// canReach reports whether these sockets may send to ip. Bound to loopback,
// they send nowhere else.
func (s *sockets) canReach(ip netip.Addr) bool {
	if s.ip.IsLoopback() && !ip.IsLoopback() {
		return false
	}
	return len(s.udp) == 2 || addrPort(s.udp[0].LocalAddr()).Addr().Is4() == ip.Is4()
}

func (s *sockets) close() {
	for _, c := range s.udp {
		_ = c.Close()
	}
	for _, l := range s.tcp {
		_ = l.Close()
	}
}

func family(ip netip.Addr) string {
	if ip.Is4() {
		return "4"
	}
	return "6"
}

func addrPort(a net.Addr) netip.AddrPort {
	udp, ok := a.(*net.UDPAddr)
	if !ok {
		return netip.AddrPort{}
	}
	at := udp.AddrPort()
	return netip.AddrPortFrom(at.Addr().Unmap(), at.Port())
}

// CheckAddresses reports a mistake in how Config.Listen or a relay is written.
func CheckAddresses(listen string, relays ...string) error {
	for _, relay := range relays {
		if _, _, err := splitTarget(relay); err != nil {
			return fmt.Errorf("relay: %w", err)
		}
	}
	if len(relays) > maxRelays {
		return fmt.Errorf("too many relays: name at most %d", maxRelays)
	}
	if listen == "" {
		return nil
	}
	_, err := parseListen(listen)
	return err
}
