package transport

import (
	"errors"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// listenMDNS binds to the group's own address. Go would bind to every address,
// and so take the unicast queries that are meant for Avahi.
func listenMDNS() (net.PacketConn, error) {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	socket := os.NewFile(uintptr(fd), "mdns")
	defer socket.Close()
	err = errors.Join(
		unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1),
		unix.Bind(fd, &unix.SockaddrInet4{Port: mdnsGroup.Port, Addr: [4]byte(mdnsGroup.IP.To4())}),
	)
	if err != nil {
		return nil, err
	}
	return net.FilePacketConn(socket)
}
