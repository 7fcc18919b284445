package seat

import (
	"time"

	"github.com/understudy/understudy/internal/core/room"
)

// upkeep is the state of what a carrier does once a second.
type upkeep struct {
	keptAt    time.Duration
	sentBytes uint64
	// unrivalledAt is when this peer last had no cause to give way to one reached directly.
	unrivalledAt time.Duration
	// independentAt is when it last needed the coordinator to reach nobody.
	independentAt time.Duration
}

// rivalTime is long enough for a newcomer to have said whether it is relayed.
const rivalTime = 4 * time.Second

func (c *Carrier) keepUp(local time.Duration) {
	elapsed := local - c.keptAt
	if elapsed < time.Second {
		return
	}
	sent := c.driver.BytesSent()
	kbps := min((sent-min(c.sentBytes, sent))*8/uint64(elapsed/time.Millisecond), room.MaxMeasure)
	c.keptAt, c.sentBytes = local, sent
	c.peer.SetNetwork(c.driver.Addrs(), c.ranksAsRelayed(local), int(kbps))
	c.noteDependence(local)
	c.reclaimGuests(local)
}

// ranksAsRelayed reports whether this peer should tell the rank table that it
// is behind a relay: at least half of its links go through one.
func (c *Carrier) ranksAsRelayed(local time.Duration) bool {
	connected, relayed, directRival := 0, 0, false
	for _, m := range c.peer.State().Members {
		path := c.driver.Path(m.Key)
		c.peer.SetRelayed(m.ID, path == Relayed)
		if m.ID == c.peer.Self() || !m.Present() || path == NoPath {
			continue
		}
		connected++
		directRival = directRival || !m.Relayed
		if path == Relayed {
			relayed++
		}
	}
	byRelay := relayed > 0 && 2*relayed >= connected
	if !byRelay || !directRival {
		c.unrivalledAt = local
	}
	// Where all are relayed, a coordinator that said so would hand over for nothing.
	keepsLead := c.peer.Leading() && local-c.unrivalledAt < rivalTime
	return byRelay && !keepsLead
}
