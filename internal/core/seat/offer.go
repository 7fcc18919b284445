package seat

import (
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/wire"
)

// offers are inputs of which only the latest matters.
type offers struct {
	offered   [2][]games.Packet
	offeredAt wire.Tick
}

// Slots of Offer.
const (
	SeatSlot = iota
	SharedSlot
)

// Offer replaces what waits in a slot. Slots are sent at most once a tick, and
// only while frames have space, so a busy room lowers the rate and not the freshness.
func (c *Carrier) Offer(slot int, packets ...games.Packet) {
	c.offered[slot] = packets
}

func (c *Carrier) sendOffers(local time.Duration) {
	if c.offered[SeatSlot] == nil && c.offered[SharedSlot] == nil {
		return
	}
	x, horizon := c.own.session(), c.peer.Horizon()
	sentThisTick := horizon == c.offeredAt
	if x == nil || sentThisTick || c.peer.Backlogged() || !c.peer.State().Match.Running() {
		return
	}
	allowed := [...]bool{SeatSlot: x.Seat >= 0, SharedSlot: c.peer.Leading()}
	for slot, packets := range c.offered {
		for _, p := range packets {
			if !allowed[slot] || c.peer.Send(local, x.ID, p) != nil {
				break // A newer one is on its way.
			}
		}
	}
	c.offers = offers{offeredAt: horizon}
}
