package seat

import (
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// RegionKinds are the events that, in a world, are of the player's region and not of this peer's foyer.
const RegionKinds = KindRoles | KindFrame | KindConfirmed | KindCutOff | KindReconnected

// A World is what a foyer shows its seats in place of its own state: see package regions.
type World interface {
	// Amend completes a status. me may be nil.
	Amend(status *Status, me *room.Session)
	// Horizon is that of the region on this peer's screen, or 0.
	Horizon() uint32
	// Others are some of the world's other peers.
	Others() []wire.Contact
	// Opening returns the events with which a new feed opens.
	Opening() (roles *Roles, region *Crossed)
}

// A Region is a square of a world, counted from 0 at the top left.
type Region struct {
	Column int `json:"column"`
	Row    int `json:"row"`
}

// Crossed says which region this peer's player is in now. The roles and ticks that follow are that region's.
type Crossed struct {
	Region
	// Millis is how long the hand-over took, or 0.
	Millis int64 `json:"took_ms"`
}

func (Crossed) event() {}

// WorldStatus is what a status says of a world of regions.
type WorldStatus struct {
	Columns int `json:"columns"`
	Rows    int `json:"rows"`
	// Frozen: this seat's region has lost most of its stewards.
	Frozen  bool     `json:"frozen"`
	Leaders []Leader `json:"leaders"`
}

// A Leader is a line of a world's leaderboard.
type Leader struct {
	Name   string `json:"name"`
	Points int    `json:"points"`
}

// Relay tells every seat of an event of the world's.
func (c *Carrier) Relay(kind Kind, e Event) {
	for _, f := range c.feeds {
		f.relay(kind, e)
	}
}

func (f *Feed) relay(kind Kind, e Event) {
	if f.kinds&kind != 0 {
		f.tell(e)
	}
}

func (f *Feed) openWorld(w World) {
	roles, region := w.Opening()
	if region != nil {
		f.relay(KindRoles, *region)
	}
	if roles != nil {
		f.relay(KindRoles, roles.clone())
	}
}
