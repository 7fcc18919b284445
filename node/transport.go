package node

import (
	"context"
	"time"

	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/net/transport"
)

// Transport is what a node needs of a transport.Endpoint.
type Transport interface {
	Key() string
	Addr() string
	Addrs() []string
	Learn(key string, addrs []string)
	Forget(key string)
	Link(key string) transport.LinkInfo
	Probe(ctx context.Context, target string) (key string, err error)
	Discover(found func(key string)) error
	SendDatagram(key string, packet []byte)
	SendMessage(key string, packet []byte) bool
	AddRelay(target string) error
	Relays() []transport.RelayStatus
	AwaitRelays(ctx context.Context, limit time.Duration) []transport.RelayStatus
	Close() error
}

func sockets(cfg transport.Config) (Transport, error) { return transport.Listen(cfg) }

// sendAll lets the packets leave in one system call, where the transport can.
func (n *Node) sendAll(packets []wire.Packet) {
	batcher, can := n.endpoint().(interface{ Batch(send func()) })
	if can && len(packets) > 1 {
		batcher.Batch(func() { n.sendEach(packets) })
	} else {
		n.sendEach(packets)
	}
}

func (n *Node) sendEach(packets []wire.Packet) {
	for _, packet := range packets {
		n.send(packet.Key, packet.Data)
	}
}
