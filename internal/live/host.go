package live

import (
	"cmp"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/internal/core/peer"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/internal/net/invite"
	"github.com/understudy/understudy/topology"
)

// Defaults of HostOptions.
const (
	DefaultGrace = 5 * time.Second
	DefaultHold  = 90 * time.Second
	// NoHold, as Hold, frees a lost player's seat at once. It is less than the
	// millisecond that a room counts in.
	NoHold = time.Nanosecond
)

const (
	minGrace    = 500 * time.Millisecond
	maxPriority = 1_000_000
	maxPassword = 1024
	// passwordRounds slows down a false host that guesses at a joiner's proof.
	passwordRounds = 100_000
)

// Player is who this peer is in a room.
type Player struct {
	Name     string
	Bot      bool // the built-in AI plays the seat
	Watch    bool // take no seat
	Priority int
	Password string
	// OnProgress, unless nil, follows the fetch of a game module. It must not block.
	OnProgress func(Progress)
}

func (p Player) check() error {
	switch {
	case len(p.Name) > room.MaxNameBytes:
		return errorf("option", "the name has %d bytes; use --name with at most %d", len(p.Name), room.MaxNameBytes)
	case len(p.Password) > maxPassword:
		return errorf("option", "the password has more than %d bytes; use a shorter one", maxPassword)
	case p.Priority < -maxPriority || p.Priority > maxPriority:
		return errorf("option", "priority cannot be %d; use --priority from -%d to %d", p.Priority, maxPriority, maxPriority)
	}
	return nil
}

// HostOptions describe a new room.
type HostOptions struct {
	Choice
	// Room is its name. Default: the player's.
	Room string
	// Failover is hot, standby or reelect. Default: hot.
	Failover    string
	Grace, Hold time.Duration
	// Groups is how many groups to form. Default: as the uplink needs.
	Groups int
	// MaxMembers is the member limit. Default: room.MaxMembers.
	MaxMembers int
	// Private hides the room from those without its invite or password.
	Private bool
	// Saved, unless nil, is the plan of a saved match, and replaces Choice.
	Saved *room.Plan
	// Prepare, unless nil, may put a saved match in the new state.
	Prepare func(*room.State) error
}

func (o HostOptions) settings(player Player) (room.Settings, error) {
	strategy := slices.Index(failover.StrategyNames, strings.ToLower(cmp.Or(o.Failover, "hot")))
	s := room.Settings{
		Name:     plain.Cut(plain.Text(cmp.Or(strings.TrimSpace(o.Room), strings.TrimSpace(player.Name), "room")), room.MaxNameBytes),
		Strategy: failover.Strategy(max(strategy, 0)), Groups: o.Groups, Private: o.Private,
		Grace: cmp.Or(o.Grace, DefaultGrace).Truncate(time.Millisecond), Hold: cmp.Or(o.Hold, DefaultHold).Truncate(time.Millisecond),
		MemberLimit: cmp.Or(o.MaxMembers, room.MaxMembers),
	}
	switch {
	case strategy < 0:
		return s, errorf("option", "unknown failover strategy %q; use --failover reelect, standby or hot", o.Failover)
	case len(o.Room) > room.MaxNameBytes:
		return s, errorf("option", "the room's name has %d bytes; use --room with at most %d", len(o.Room), room.MaxNameBytes)
	case s.Grace < minGrace || s.Grace > room.MaxGrace:
		return s, errorf("option", "grace cannot be %v; use --grace from %v to %v", o.Grace, minGrace, room.MaxGrace)
	case s.Hold < 0 || s.Hold > room.MaxHold:
		return s, errorf("option", "hold cannot be %v; use --hold up to %v", o.Hold, room.MaxHold)
	case s.Groups < 0 || s.Groups > topology.MaxGroups:
		return s, errorf("option", "there cannot be %d groups; use --groups up to %d", o.Groups, topology.MaxGroups)
	case s.MemberLimit < 1 || s.MemberLimit > room.MaxMembers:
		return s, errorf("option", "the member limit cannot be %d; use --max-members from 1 to %d", o.MaxMembers, room.MaxMembers)
	}
	return s, player.check()
}

// Check refuses what Host would, but for the choice of game.
func (o HostOptions) Check(player Player) error {
	_, err := o.settings(player)
	return err
}

// Host opens a room.
func (n *Node) Host(options HostOptions, player Player) (*Room, error) {
	settings, err := options.settings(player)
	if err != nil {
		return nil, err
	}
	plan, err := n.planOf(options)
	if err != nil {
		return nil, err
	}
	if t, err := n.Find(plan.Game); err == nil && player.Bot && !player.Watch && t.NewBot == nil {
		return nil, errorf("option", "%s has no built-in bot; leave out --bot", t.Name)
	}
	settings.ID = n.freeID()
	if settings.Secret = secretOf(player.Password, settings.ID); settings.Secret == "" && settings.Private {
		settings.Secret = randomSecret()
	}
	return n.start(settings.ID, player, func(cfg peer.Config, r *Room) (*peer.Peer, error) {
		return peer.Host(cfg, (*listener)(r), n.local(), settings, plan, options.Prepare)
	})
}

func (n *Node) planOf(options HostOptions) (room.Plan, error) {
	if options.Saved == nil {
		return n.Plan(options.Choice)
	}
	_, err := n.Recorded(options.Saved.Game)
	return *options.Saved, err
}

func (n *Node) freeID() uint64 {
	n.mu.RLock()
	defer n.mu.RUnlock()
	for {
		if id := random64(); n.rooms[room.Tag(id)] == nil {
			return id
		}
	}
}

func randomSecret() string {
	secret := make([]byte, invite.SecretSize)
	_, _ = rand.Read(secret) // It never fails.
	return string(secret)
}

func secretOf(password string, roomID uint64) string {
	if password == "" {
		return ""
	}
	salt := binary.BigEndian.AppendUint64([]byte("understudy room "), roomID)
	secret, err := pbkdf2.Key(sha256.New, password, salt, passwordRounds, invite.SecretSize)
	if err != nil {
		panic(err) // Only the constants above could cause it.
	}
	return string(secret)
}

// start registers a room and sets its peer going.
func (n *Node) start(id uint64, player Player, begin func(peer.Config, *Room) (*peer.Peer, error)) (*Room, error) {
	r := newRoom(n, id, player)
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := n.register(r); err != nil {
		return nil, err
	}
	if n.cfg.Journal != nil {
		r.journal = n.cfg.Journal(r)
	}
	var err error
	r.peer, err = begin(peer.Config{
		Applicant: wire.Applicant{
			Contact: wire.Contact{Key: n.endpoint.Key(), Addrs: n.endpoint.Addrs()},
			Name:    player.Name, Priority: player.Priority, Watch: player.Watch, Bot: player.Bot,
		},
		Catalog: n.Find, Seed: random64(), FlagTicks: n.cfg.FlagTicks,
		Power: n.power, UplinkKbps: min(max(n.cfg.UplinkKbps, 0), room.MaxMeasure),
	}, r)
	if err != nil {
		r.end(err)
		return nil, err
	}
	if r.peer.State() != nil {
		r.publishRoles()
	}
	r.timer = time.AfterFunc(0, r.onTimer)
	go n.discover()
	return r, nil
}

func (n *Node) register(r *Room) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	other := n.rooms[room.Tag(r.id)]
	switch {
	case n.closed:
		return errorf("closed", "the node is closed")
	case other != nil && other.id == r.id:
		return errorf("joined", "this node is in that room already")
	case other != nil:
		return errorf("joined", "this node is in another room with the same number; join from a second node")
	case len(n.rooms) >= MaxRooms:
		return errorf("full", "this node is in %d rooms, which is the limit", MaxRooms)
	}
	n.rooms[room.Tag(r.id)] = r
	return nil
}
