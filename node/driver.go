package node

import (
	"time"

	"github.com/understudy/understudy/internal/core/seat"
)

// driver is a room as its carrier sees it. The lock is held.
type driver Room

func (d *driver) PeerID(key string) string { return PeerID(key) }
func (d *driver) Addrs() []string          { return d.node.endpoint().Addrs() }
func (d *driver) Date() time.Time          { return time.Now() }

func (d *driver) BytesSent() (sent uint64) {
	for key := range d.learnt {
		_, toBrowser := d.node.browsers.Load().Status(key)
		sent += d.node.endpoint().Link(key).BytesSent + toBrowser
	}
	return sent
}

func (d *driver) Via(key string) string { return d.node.endpoint().Link(key).Via }

func (d *driver) Path(key string) seat.Path {
	if alive, _ := d.node.browsers.Load().Status(key); alive {
		return seat.Direct
	}
	switch link := d.node.endpoint().Link(key); {
	case !link.Connected:
		return seat.NoPath
	case link.Relayed:
		return seat.Relayed
	case link.TCP:
		return seat.TCP
	}
	return seat.Direct
}
