// Package seat is the players' side of a peer: what each seat is told and when,
// what it may send, the guests that the peer carries, and the status that a
// screen shows.
//
// It is pure, so every driver offers the same to its users. A driver makes a
// [member.Member], hands it to [Carry], and calls [Carrier.Advance] after each of
// the peer's own Advance, before it carries out the peer's output.
package seat

import (
	"fmt"
	"time"

	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// A Driver answers for the machine and its network. No method may block.
type Driver interface {
	// PeerID returns the printable form of a key.
	PeerID(key string) string
	// Path returns how a key is reached now.
	Path(key string) Path
	// Via returns the key of the relay or member through which a key is reached, or "".
	Via(key string) string
	// Addrs returns where this peer can be reached.
	Addrs() []string
	// BytesSent counts what has been sent to the room's members.
	BytesSent() uint64
	// Date returns the time of day, which is only ever shown.
	Date() time.Time
}

// A Path is the kind of link to another peer.
type Path string

// The kinds of link.
const (
	NoPath  Path = ""
	Direct  Path = "direct"
	Relayed Path = "relayed"
	TCP     Path = "tcp"
)

// A Carrier holds the seats that one peer carries: its own, and its guests'.
// But for Advance, Entered and Own, its methods need the peer to have entered.
type Carrier struct {
	// Notice, unless nil, gives Status.Notice.
	Notice func() string
	// World is nil unless the room is a foyer.
	World World

	peer   *member.Member
	driver Driver
	own    *Seat
	guests []*Seat
	feeds  []*Feed
	// ended has the ids of the latest matches whose end this peer has seen.
	ended []uint64
	// greeting, unless nil, opens each feed of the own seat.
	greeting *Problem

	roles      Roles
	rolesStale bool
	takeover   Takeover
	cutOff     bool
	peerIDs    map[string]string // by key
	toldBranch uint32
	toldTick   wire.Tick
	// These count what has been published of the peer's current output.
	toldArrivals, toldEvents int

	upkeep
	promises map[string]promise // by key
}

// Carry starts to follow a peer that has just been made.
func Carry(p *member.Member, driver Driver) *Carrier {
	c := &Carrier{peer: p, driver: driver}
	c.own = &Seat{carrier: c, kind: room.Player, owner: p.Key()}
	p.AddListener((*listener)(c))
	if p.State() != nil {
		c.publishRoles()
	}
	return c
}

// Own returns the peer's own seat.
func (c *Carrier) Own() *Seat { return c.own }

// Visitor returns a new seat that belongs to nobody, for one who only reads.
func (c *Carrier) Visitor() *Seat { return &Seat{carrier: c, kind: room.Player} }

// Entered reports whether the peer has got into the room, rather than still asking.
func (c *Carrier) Entered() bool { return c.roles.Epoch != 0 }

// Advance tells the seats what the peer's output means for them, and sends what
// is due. The driver must carry out that output, and call Done, before the next.
func (c *Carrier) Advance(local time.Duration) {
	if c.Entered() {
		c.publishArrivals()
		if c.peer.Output().Foreseen {
			c.publish(KindForeseen, Foreseen{})
		}
		c.publishEvents()
		c.publishCutOff()
		c.keepUp(local)
	}
	c.toldArrivals, c.toldEvents = 0, 0
}

func errorf(code, format string, args ...any) error {
	return &member.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}
