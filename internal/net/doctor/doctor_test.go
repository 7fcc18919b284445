package doctor

import (
	"encoding/binary"
	"net"
	"net/netip"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestRoutingErrorOnMacNamesThePermission(t *testing.T) {
	err := &net.OpError{Op: "dial", Err: syscall.EHOSTUNREACH}
	c := contact{at: netip.MustParseAddrPort("192.168.1.2:4747"), onLAN: true, udpErr: err, tcpErr: err}
	for system, want := range map[string]bool{"darwin": true, "linux": false} {
		if f := c.explain(system); f.verdict != fail || strings.Contains(f.text, "Local Network") != want {
			t.Errorf("%s: %v", system, f)
		}
	}
}

func TestSlowClock(t *testing.T) {
	server, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	go func() {
		packet := make([]byte, 48)
		_, from, err := server.ReadFrom(packet)
		if err != nil {
			return
		}
		const from1900 = 2208988800
		now := uint64(time.Now().Add(3*time.Hour).Unix()+from1900) << 32
		packet[0], packet[1], packet[3] = 4<<3|4, 1, 0xEC // version 4, a server, stratum 1, microseconds
		copy(packet[24:32], packet[40:])
		for _, field := range []int{16, 32, 40} {
			binary.BigEndian.PutUint64(packet[field:], now)
		}
		_, _ = server.WriteTo(packet, from)
	}()
	c := checkup{Options: Options{NTP: server.LocalAddr().String()}}
	if f := c.checkClock(); f.verdict != warn || !strings.Contains(f.text, "3h0m0s slow") {
		t.Error(f)
	}
}
