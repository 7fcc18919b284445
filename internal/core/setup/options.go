package setup

import (
	"cmp"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/internal/core/objects"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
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

// SecretSize is the bytes in what Secret returns.
const SecretSize = 16

const (
	minGrace    = 500 * time.Millisecond
	maxPriority = 1_000_000
	maxPassword = 1024
	// passwordRounds slows down a false host that guesses at a joiner's proof.
	passwordRounds = 100_000
)

var shortEnough = fmt.Sprintf("at most %d bytes", room.MaxNameBytes)

// Player is who this peer is in a room.
type Player struct {
	Name     string
	Bot      bool // the built-in AI plays the seat
	Watch    bool // take no seat
	Priority int
	Password string
	// AwaitsPage holds back the first match until the player opens the page, or is ready.
	AwaitsPage bool
	// OnProgress, unless nil, follows the fetch of a game module. It must not block.
	OnProgress func(Progress)
}

// Check refuses a player whom no room would take.
func (p Player) Check() error {
	switch {
	case len(p.Name) > room.MaxNameBytes:
		return refuse("name", shortEnough, "the name has %d bytes", len(p.Name))
	case len(p.Password) > maxPassword:
		return errorf("option", "the password has more than %d bytes; use a shorter one", maxPassword)
	case p.Priority < -maxPriority || p.Priority > maxPriority:
		return refuse("priority", between(-maxPriority, maxPriority), "priority cannot be %d", p.Priority)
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
	// Public lets anyone who reaches a member's port join, from any network.
	Public bool
	// Internet has the node enter the public network first, and stay in it.
	Internet bool
	// Pooled is for a server's rooms, in which no player may end a match or remove a rival.
	Pooled bool
	// Saved, unless nil, is the plan of a saved match, and replaces Choice.
	Saved *room.Plan
	// Objects are those of a saved state room.
	Objects []objects.Saved
	// Prepare, unless nil, may put a saved match in the new state.
	Prepare func(*room.State) error
}

// Settings checks the options and the host, and returns the settings but for those that are drawn at random.
func (o HostOptions) Settings(player Player) (room.Settings, error) {
	strategy := slices.IndexFunc(room.Strategies, func(s failover.Strategy) bool { return strings.EqualFold(s.String(), cmp.Or(o.Failover, "hot")) })
	s := room.Settings{
		Name:     plain.Cut(plain.Text(cmp.Or(strings.TrimSpace(o.Room), strings.TrimSpace(player.Name), "room")), room.MaxNameBytes),
		Strategy: failover.Strategy(max(strategy, 0)), Groups: o.Groups, Private: o.Private, Public: o.Public || o.Pooled, Pooled: o.Pooled,
		Grace: cmp.Or(o.Grace, DefaultGrace).Truncate(time.Millisecond), Hold: cmp.Or(o.Hold, DefaultHold).Truncate(time.Millisecond),
		MemberLimit: cmp.Or(o.MaxMembers, room.MaxMembers),
	}
	switch {
	case strategy < 0:
		return s, refuse("failover", "reelect, standby or hot", "unknown failover strategy %q", o.Failover)
	case o.Private && o.Public:
		return s, errorf("option", "a room cannot be both private and public; choose one")
	case len(o.Room) > room.MaxNameBytes:
		return s, refuse("room", shortEnough, "the room's name has %d bytes", len(o.Room))
	case s.Grace < minGrace || s.Grace > room.MaxGrace:
		return s, refuse("grace", between(minGrace, room.MaxGrace), "grace cannot be %v", o.Grace)
	case s.Hold < 0 || s.Hold > room.MaxHold:
		return s, refuse("hold", between(0, room.MaxHold), "hold cannot be %v", o.Hold)
	case s.Groups < 0 || s.Groups > topology.MaxGroups:
		return s, refuse("groups", between(0, topology.MaxGroups), "there cannot be %d groups", o.Groups)
	case s.MemberLimit < 1 || s.MemberLimit > room.MaxMembers:
		return s, refuse("max-members", between(1, room.MaxMembers), "the member limit cannot be %d", o.MaxMembers)
	}
	return s, player.Check()
}

// Check refuses what a host would, but for the choice of game.
func (o HostOptions) Check(player Player) error {
	_, err := o.Settings(player)
	return err
}

// Secret derives what peers prove to each other from a room's password, or returns "" for none.
func Secret(password string, roomID uint64) string {
	if password == "" {
		return ""
	}
	salt := binary.BigEndian.AppendUint64([]byte("understudy room "), roomID)
	secret, err := pbkdf2.Key(sha256.New, norm.NFC.String(password), salt, passwordRounds, SecretSize)
	if err != nil {
		panic(err) // Only the constants above could cause it.
	}
	return string(secret)
}
