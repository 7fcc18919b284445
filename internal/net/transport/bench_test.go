package transport

import (
	"fmt"
	"testing"
	"time"
)

// BenchmarkWireBytes counts what one end sends in a 40 ms tick, all headers
// included, when both send 20 B and its own datagram leaves some time after the
// other's has arrived. Bare quic-go on the same connection is the baseline.
func BenchmarkWireBytes(b *testing.B) {
	const tick = 40 * time.Millisecond
	payload := make([]byte, 20)
	for _, after := range []time.Duration{5 * time.Millisecond, 20 * time.Millisecond, 35 * time.Millisecond} {
		for _, sender := range []string{"quic-go", "transport"} {
			b.Run(fmt.Sprintf("after=%v/%s", after, sender), func(b *testing.B) {
				ours, theirs := pair(b)
				awaitLanes(b, ours, theirs)
				send := func() { ours.SendDatagram(theirs.Key(), payload) }
				if sender == "quic-go" {
					conn := quicOf(ours.stack.swarm.Conns()[0])
					send = func() { _ = conn.SendDatagram(payload) }
				}
				time.Sleep(5 * tick) // The handshake's last packets are not counted.
				before := ours.Link(theirs.Key()).BytesSent
				for b.Loop() {
					theirs.SendDatagram(ours.Key(), payload)
					time.Sleep(after)
					send()
					time.Sleep(tick - after)
				}
				b.ReportMetric(float64(ours.Link(theirs.Key()).BytesSent-before)/float64(b.N), "wire-B/tick")
			})
		}
	}
}

// BenchmarkOneWay sends a datagram and waits for it; allocations are of both ends.
func BenchmarkOneWay(b *testing.B) {
	payload := make([]byte, 100)
	for _, sender := range []string{"quic-go", "transport"} {
		b.Run(sender, func(b *testing.B) {
			from, to := pair(b)
			to.remote(from.Key()).datagramRate.SetLimit(1e9)
			awaitLanes(b, from, to)
			conn := quicOf(from.stack.swarm.Conns()[0])
			b.ReportAllocs()
			for b.Loop() {
				if sender == "quic-go" {
					_ = conn.SendDatagram(payload)
				} else {
					from.SendDatagram(to.Key(), payload)
				}
				<-to.datagrams
			}
		})
	}
}

func BenchmarkListenAndClose(b *testing.B) {
	for b.Loop() {
		e, err := Listen(Config{Listen: "127.0.0.1:0"})
		if err != nil {
			b.Fatal(err)
		}
		_ = e.Close()
	}
}
