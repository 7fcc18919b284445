package node

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/objects"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/regions"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/setup"
	"github.com/understudy/understudy/internal/net/transport"
	"github.com/understudy/understudy/topology"
)

// Config says how a node starts. Name the fields that you set: more may come.
type Config struct {
	// Games are those that the node can host or join.
	Games []*games.Type
	// Listen is the UDP address, as IP:PORT; port 0 picks a free one. On
	// loopback nothing leaves the machine. Default: every interface, on 4747 or
	// the next free port.
	Listen string
	// DataDir keeps the node's identity, with which it gets its seat back after
	// a restart. Default: a new identity, and nothing stored.
	DataDir string
	// Modules lets the node play WebAssembly games: it hosts one by its path, and
	// fetches a room's from the members. DataDir keeps them. Default: only Games.
	Modules bool
	// Log is where the node logs. Default: nowhere.
	Log zerolog.Logger

	// Relays are relays, as HOST:PORT, through which peers behind NATs can
	// reach this one. Default: none.
	Relays []string
	// RelayService has this node relay for others.
	RelayService bool
	// UPnP asks the router to forward the port.
	UPnP bool
	// Internet makes the node reachable from anywhere, by way of the public libp2p
	// network, whose nodes then learn its address. Beyond the LAN its rooms take
	// only their invite or password. Default: off.
	Internet bool
	// Bootstrap are the multiaddrs by which to enter that network. Default: those that IPFS uses.
	Bootstrap []string
	// UplinkKbps caps the estimate of this machine's uplink. Default: the interface's speed, if known.
	UplinkKbps int

	// Frames adds a Frame event for each tick, for measuring the network.
	Frames bool
	// NoQueue keeps no events for Room.Poll and Room.Next. It is for a node
	// whose rooms are read by Subscribe or Session, or not at all.
	NoQueue bool

	// Hooks are how the rest of this module stores, serves and tests. They may change in any release.
	Hooks Hooks
}

// Hooks may all be zero.
type Hooks struct {
	// Library keeps the modules, in place of the one that Config.Modules makes.
	Library setup.Modules
	// Journal gives each room a recorder of confirmed play.
	Journal func(*Room) Journal
	// Pool opens rooms for joiners who ask for a game.
	Pool Pool
	// Bookmarks keeps a file in DataDir for each room, by which Rejoin finds it after a restart.
	// PartyBookmarks is for a player: its rooms' browsers may draw it back, and a room that it reopens yields to the others'.
	Bookmarks, PartyBookmarks bool
	// OnTick is told how late each frame that this node makes was sent. It must not block.
	OnTick func(late time.Duration)
	// Transport replaces the sockets.
	Transport func(transport.Config) (Transport, error)
	// FlagTicks is for experiments. Default: three.
	FlagTicks int
}

// Player is who a node is in a room.
type Player struct {
	Name string
	// Bot lets the game's own AI play the seat.
	Bot bool
	// Watch takes no seat.
	Watch bool
	// Priority ranks this peer ahead of all with less, and lets it vote with no seat.
	Priority int
	// Password is the room's: Host sets it and Join gives it.
	Password string
	// AwaitsPage holds back the first match until the player opens the browser client, or is ready.
	AwaitsPage bool
}

// RoomConfig describes a new room.
type RoomConfig struct {
	// Game is the name of one of Config.Games, StateGame, or a module's path.
	Game string
	// Options are the game's, and "seed". Default: the game's defaults.
	Options map[string]string
	// Name is shown to others on the LAN. Default: the player's.
	Name string
	// Players is the number of seats. Default: the game's most.
	Players int
	// Bots is how many seats the game's own AI takes.
	Bots int
	// Failover is Hot, Standby or Reelect. Default: Hot.
	Failover string
	// Grace is how long peers with no majority wait before they fork. Default: DefaultGrace.
	Grace time.Duration
	// Hold is how long a lost player's seat is kept. Default: DefaultHold.
	Hold time.Duration
	// Private hides the room from the LAN, and lets in only those with its invite or password.
	Private bool
	// Public lets anyone who reaches a member's port join. Default: from beyond
	// this network, only those with the room's invite or password.
	Public bool
	// Internet turns on Config.Internet, for as long as the node runs.
	Internet bool
	// MaxMembers limits the peers, watchers included. Default: 300.
	MaxMembers int
	// Groups is how many groups the members form. Default: as many as the uplink needs.
	Groups int
	// KeepSeats lets players stay seated after a match. Default: they take turns with the queue.
	KeepSeats bool
	// Returning has the room yield to this peer's last of that name, if that turns out to be going on.
	Returning bool
	// Regions, as COLUMNSxROWS, opens a world of them, in a game that is Regional. Players is then each region's seats. Default: one room.
	Regions string
	// Pooled is for a server's rooms, in which no player may end a match or remove a rival.
	Pooled bool
	// Saved, unless nil, is a match to carry on, in place of Game and its settings.
	Saved *Saved
}

// Saved is a match that was stored.
type Saved struct {
	Plan    room.Plan
	Objects []objects.Saved
	World   *regions.Save
	// Restore puts the match in the new room's state.
	Restore func(*room.State) error
}

// The strategies of RoomConfig.Failover.
const (
	// Hot has a backup send every frame too, so a takeover costs no frame.
	Hot = "hot"
	// Standby has the backup send a frame only when the coordinator's is overdue.
	Standby = "standby"
	// Reelect has no backup, so frames stop until an election is won.
	Reelect = "reelect"
)

// Values of RoomConfig.Grace and Hold.
const (
	DefaultGrace = 5 * time.Second
	DefaultHold  = 90 * time.Second
	// NoHold frees a lost player's seat at once. It is less than the millisecond that a room counts in.
	NoHold = time.Nanosecond
)

const (
	minGrace    = 500 * time.Millisecond
	maxPriority = 1_000_000
	maxPassword = 1024
)

var shortEnough = fmt.Sprintf("at most %d bytes", room.MaxNameBytes)

// Choice returns the game and its settings.
func (c RoomConfig) Choice() Choice {
	return Choice{Game: c.Game, Options: c.Options, Players: c.Players, Bots: c.Bots, Regions: c.Regions}
}

// Check refuses a player whom no room would take.
func (p Player) Check() error {
	switch {
	case len(p.Name) > room.MaxNameBytes:
		return setup.Refuse("name", shortEnough, "the name has %d bytes", len(p.Name))
	case len(p.Password) > maxPassword:
		return errorf("option", "the password has more than %d bytes; use a shorter one", maxPassword)
	case p.Priority < -maxPriority || p.Priority > maxPriority:
		return setup.Refuse("priority", setup.Between(-maxPriority, maxPriority), "priority cannot be %d", p.Priority)
	}
	return nil
}

// settings checks the options and the host, and returns the settings but for those that are drawn at random.
func (c RoomConfig) settings(player Player) (room.Settings, error) {
	strategy := slices.IndexFunc(room.Strategies, func(s failover.Strategy) bool { return strings.EqualFold(s.String(), cmp.Or(c.Failover, "hot")) })
	s := room.Settings{
		Name:     plain.Cut(plain.Text(cmp.Or(strings.TrimSpace(c.Name), strings.TrimSpace(player.Name), "room")), room.MaxNameBytes),
		Strategy: failover.Strategy(max(strategy, 0)), Groups: c.Groups, Private: c.Private, Public: c.Public || c.Pooled, Pooled: c.Pooled, KeepSeats: c.KeepSeats,
		Grace: cmp.Or(c.Grace, DefaultGrace).Truncate(time.Millisecond), Hold: cmp.Or(c.Hold, DefaultHold).Truncate(time.Millisecond),
		MemberLimit: cmp.Or(c.MaxMembers, room.MaxMembers),
	}
	switch {
	case strategy < 0:
		return s, setup.Refuse("failover", "reelect, standby or hot", "unknown failover strategy %q", c.Failover)
	case c.Private && c.Public:
		return s, errorf("option", "a room cannot be both private and public; choose one")
	case len(c.Name) > room.MaxNameBytes:
		return s, setup.Refuse("room", shortEnough, "the room's name has %d bytes", len(c.Name))
	case s.Grace < minGrace || s.Grace > room.MaxGrace:
		return s, setup.Refuse("grace", setup.Between(minGrace, room.MaxGrace), "grace cannot be %v", c.Grace)
	case s.Hold < 0 || s.Hold > room.MaxHold:
		return s, setup.Refuse("hold", setup.Between(0, room.MaxHold), "hold cannot be %v", c.Hold)
	case s.Groups < 0 || s.Groups > topology.MaxGroups:
		return s, setup.Refuse("groups", setup.Between(0, topology.MaxGroups), "there cannot be %d groups", c.Groups)
	case s.MemberLimit < 1 || s.MemberLimit > room.MaxMembers:
		return s, setup.Refuse("max-members", setup.Between(1, room.MaxMembers), "the member limit cannot be %d", c.MaxMembers)
	}
	return s, player.Check()
}

// Check refuses what a host would, but for the choice of game.
func (c RoomConfig) Check(player Player) error {
	_, err := c.settings(player)
	return err
}
