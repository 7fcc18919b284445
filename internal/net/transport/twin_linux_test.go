package transport

import (
	"context"
	"net"
	"testing"
	"time"
)

func TestOnlyAClosedPortIsRefused(t *testing.T) {
	socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	at := socket.LocalAddr().(*net.UDPAddr).AddrPort()
	asking, stop := context.WithCancel(t.Context())
	go func() {
		_, _ = socket.Read(make([]byte, 1))
		stop()
	}()
	whenRefused(asking, at, func() { t.Error("an open port was taken for a closed one") })

	// A socket that is connected elsewhere refuses as a closed one does, and keeps the port from other tests.
	deaf, err := net.DialUDP("udp", nil, socket.LocalAddr().(*net.UDPAddr))
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	defer deaf.Close()
	asking, stop = context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	refused := false
	whenRefused(asking, deaf.LocalAddr().(*net.UDPAddr).AddrPort(), func() { refused = true })
	if !refused {
		t.Error("a closed port was not noticed")
	}
}
