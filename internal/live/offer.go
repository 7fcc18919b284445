package live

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
func (r *Room) Offer(slot int, packets ...games.Packet) {
	r.drive(func(time.Duration) { r.offered[slot] = packets })
}

func (r *Room) sendOffers(local time.Duration) {
	if r.offered[SeatSlot] == nil && r.offered[SharedSlot] == nil {
		return
	}
	node, x := r.peer.Node(), r.session()
	backlog := len(node.Pending()) > 0 && node.Pending()[0].Tick <= node.Applied()
	if x == nil || backlog || node.Horizon() == r.offeredAt || !r.peer.State().Match.Running() {
		return
	}
	allowed := [...]bool{SeatSlot: x.Seat >= 0, SharedSlot: node.Leading()}
	for slot, packets := range r.offered {
		for _, p := range packets {
			if !allowed[slot] || r.peer.Send(local, x.ID, p) != nil {
				break // A newer one is on its way.
			}
		}
	}
	r.offers = offers{offeredAt: node.Horizon()}
}
