// Package room is the state that every member holds alike: who is here, their
// seats and rank, the chat, and the game. Only confirmed frames change it.
package room

import (
	"errors"
	"slices"
	"time"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/ratelimit"
	"github.com/understudy/understudy/internal/core/rollback"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/topology"
)

// Limits on what a room holds.
const (
	MaxMembers   = 300
	MaxSessions  = 600
	MaxGuests    = 32 // carried by one member
	MaxSeats     = 256
	MaxNameBytes = 128
	MaxChatBytes = 500
	MaxOptions   = 32
	// MaxSeatLag bounds how far back, in milliseconds, an input may be dated.
	MaxSeatLag = 500

	keptChat      = 64
	keptBans      = 64
	keptAncestors = 16
	maxWaiting    = 1024 // game inputs held during a pause
)

// Settings are fixed when a room opens, but for Invitation.
type Settings struct {
	ID          uint64
	Name        string
	Strategy    failover.Strategy
	Grace, Hold time.Duration
	Groups      int // 0 is as many as the uplink needs
	MemberLimit int
	// HasPassword says only that there is one.
	HasPassword bool
	// Invitation is random. Passes, invites and the guests' link come from it.
	// A removal empties it, until the coordinator has drawn another.
	Invitation string
	// Kinship is random, and known only to members, past and present.
	Kinship string
	// Private hides the room's name, game and members from strangers.
	Private bool
	// Public lets an open room be found and joined from any network, with no invite.
	Public bool
	// Pooled rooms are a server's, where strangers meet: no player may spoil another's match.
	Pooled bool
}

// Strategies lists the failover strategies by their values.
var Strategies = []failover.Strategy{failover.Hot, failover.Standby, failover.Reelect}

// Tag returns the room's number in packet headers.
func Tag(id uint64) uint16 { return uint16(id) }

// GameRef names a game exactly.
type GameRef struct {
	Name   string
	Rules  int
	Digest string // of its module, or empty for a game that is linked in
}

// A Catalog finds games. Its error wraps ErrNoModule if a fetch would help.
type Catalog func(GameRef) (*games.Type, error)

// ErrNoModule says that a game's module is not on this machine yet.
var ErrNoModule = errors.New("the game's module has not been fetched")

// Plan is what the room plays next. It repeats what the lobby needs of the
// game's Type, so that a member can follow while it fetches the module.
type Plan struct {
	Game     GameRef
	Options  games.Options
	Seed     uint64
	MinSeats int
	Seats    int
	Bots     int
	Teams    []string
	DropIn   bool
	// AwaitAll makes bots, which are always ready, put off the first match for
	// as long as seats are still being taken.
	AwaitAll bool
	// NoLobby starts the first match with nobody ready, for an engine that has no screen to say so on.
	NoLobby bool
}

// A Member is one process.
type Member struct {
	ID wire.Member
	wire.Applicant
	topology.Measures
	Session SessionID // its own
	// GuestURL is where it serves browser guests, if it does.
	GuestURL string

	Away    bool
	Leaving Departure
	// Since is when its hold began, or when it was last a leaving voter.
	Since        wire.Tick
	StalledUntil wire.Tick
	// MaxLag and UsualLag are its delay in milliseconds, as the coordinator
	// judges it: the most, and the 95th percentile.
	MaxLag, UsualLag int
	// Refusals counts its inputs that had no effect, so that it learns of those that a snapshot skips.
	Refusals uint32
	Voting   bool // it should be a voter
	// Apart: it has not voted since the room forked, so it may be dead without being Away yet.
	Apart bool
	// Resting: its page is hidden, and may be frozen at any moment.
	Resting bool
}

// Departure is why a member is on its way out.
type Departure uint8

// The ways out.
const (
	Staying  Departure = iota
	Quit               // it asked to
	Lost               // it was away for longer than the hold
	Replaced           // its key joined again
	Removed            // by the owner
)

// Present reports whether the member is taking part.
func (m *Member) Present() bool { return !m.Away && m.Leaving == Staying }

// SessionID numbers a seat or watcher. Numbers start at 1 and are never reused.
type SessionID uint32

// SessionKind says what is behind a session.
type SessionKind uint8

const (
	// Player is a member's own session.
	Player SessionKind = iota
	// Guest is a browser that some member carries.
	Guest
	// HouseBot is played by whoever is coordinator.
	HouseBot
)

// A Session is a seat or a watcher.
type Session struct {
	ID   SessionID
	Kind SessionKind
	Name string
	// Owner is a player's key, or the hash of a guest's.
	Owner   string
	Carrier wire.Member // 0 for a house bot
	Bot     bool
	Seat    int    // or games.Watcher
	Queued  uint32 // its ticket for a seat, or 0
	Ready   bool
	ReadyAt wire.Tick
	Away    bool
	Since   wire.Tick // when it went away
	Wins    int
	Played  int
	// Address is the hash of a guest's IP address.
	Address string
	// overruled counts its pauses in this match that another player ended.
	overruled int
	chat      ratelimit.Bucket
}

// A Ban keeps out someone whom the owner has removed.
type Ban struct {
	// ID is that of the session which it had.
	ID                   SessionID
	Name, Owner, Address string
	// Key is that of a guest's own browser peer, if it had one.
	Key string
}

// A ChatLine is safe to show. A notice from the room has no Name.
type ChatLine struct {
	Tick       wire.Tick
	Name, Text string
}

// An Ancestor is a branch that this one forked from, and its last shared tick.
type Ancestor struct {
	Branch uint32
	Tick   wire.Tick
}

// A Match is the current one, or the last.
type Match struct {
	// ID tells it from every other match, and stays with it when it is resumed.
	ID     uint64
	Number int // counts the room's matches from 1
	Game   GameRef
	Setup  games.Setup
	Ticks  int
	Over   bool
	Paused bool
	// Resumed: it came from a save.
	Resumed bool
	// Stopped: it is over, and the game gave no result.
	Stopped bool
	// EndedAt is, before the first match, when a seat was last taken.
	EndedAt wire.Tick
	Outcome string // how it ended, in words
	// Entrants has the latest player of each seat, who may have left since.
	Entrants []Entrant
	// quitters started the match, and gave up their seats before its end.
	quitters []Placing
	// unrated is why the match can no longer be rated, or "".
	unrated  string
	pausedBy SessionID
	teams    int // how many the plan has
	// waiting inputs go to the game on its next step.
	waiting []games.Input
}

// An Entrant is who played a seat.
type Entrant struct {
	Name  string
	Kind  SessionKind
	Owner string
	Bot   bool
	// started: it was there when the match began.
	started bool
	// cutOff: it lost the room, with no majority to see that.
	cutOff bool
}

// State is a room after some tick.
type State struct {
	Settings
	Plan
	Tick        wire.Tick
	Branch      uint32
	Ancestors   []Ancestor
	Epoch       wire.Epoch
	Coordinator wire.Member
	Voters      []wire.Member
	Members     []*Member // in rank order
	Grouping    [][]uint32
	Sessions    []*Session // by ID
	Owner       SessionID
	// Runner may change the game and remove players. It is the owner or, while that is away, a stand-in.
	Runner SessionID
	Banned []Ban
	Knocks []Knock
	Chat   []ChatLine
	Match  Match
	// Records are the latest results, oldest first, for members who missed them.
	Records []Record
	// Played counts matches under the current plan.
	Played int
	// Unsound: the planned game has proved not to be deterministic, and starts no more.
	Unsound bool

	// former are the keys of past members, oldest first.
	former      []string
	nextMember  wire.Member
	nextSession SessionID
	nextTicket  uint32
	// outrankedSince is when measures first argued for another order, or 0.
	outrankedSince wire.Tick
	groupCount     int
	// idleAt is the last tick in which the room stood still.
	idleAt wire.Tick

	// The rest is derived.
	routes   topology.Routes
	catalog  Catalog
	gameType *games.Type
	timeline *rollback.Timeline // nil before the first match
	byMember map[wire.Member]*Member
	encoded  games.Writer
	metaHash uint64
	changed  bool // metaHash is out of date
	unsorted bool // seats, rank or votes may need to change
	starting bool // this frame has a START
	gameHash uint64
	applied  Applied
}

// Open returns a new room, at tick 0, whose only member is its coordinator.
func Open(settings Settings, plan Plan, host wire.Applicant, catalog Catalog) *State {
	s := &State{Settings: settings, catalog: catalog, byMember: map[wire.Member]*Member{}, Epoch: 1}
	s.Match.Over = true
	s.Coordinator = s.admit(host).ID
	s.Voters = []wire.Member{s.Coordinator}
	s.adopt(plan)
	s.arrange()
	return s
}

// Fork turns the state into a new branch, whose only voter is its host.
func (s *State) Fork(branch uint32, host wire.Member, epoch wire.Epoch) {
	s.Ancestors = lastOf(append(s.Ancestors, Ancestor{s.Branch, s.Tick}), keptAncestors)
	s.Branch, s.Voters = branch, []wire.Member{host}
	for _, m := range s.Members {
		m.Apart = m.ID != host
	}
	s.Unrate("it began before the room forked")
	s.takeOver(host, epoch)
	s.setAway(s.byMember[host], false)
	s.notice("%s carries on in a fork", s.byMember[host].Name)
	s.arrange()
}

// Descends reports whether a branch is this one, or one that it forked from.
func (s *State) Descends(branch uint32) bool {
	return branch == s.Branch || slices.ContainsFunc(s.Ancestors, func(a Ancestor) bool { return a.Branch == branch })
}

// SharedUntil returns the last tick at which two states of a room agree.
func (s *State) SharedUntil(other *State) wire.Tick {
	theirs := append(slices.Clone(other.Ancestors), Ancestor{other.Branch, other.Tick})
	for _, mine := range slices.Backward(append(slices.Clone(s.Ancestors), Ancestor{s.Branch, s.Tick})) {
		if i := slices.IndexFunc(theirs, func(a Ancestor) bool { return a.Branch == mine.Branch }); i >= 0 {
			return min(mine.Tick, theirs[i].Tick)
		}
	}
	return 0
}

// Member returns a member by number, or nil.
func (s *State) Member(id wire.Member) *Member { return s.byMember[id] }

// WasMember reports whether a number was given out and has ended.
func (s *State) WasMember(id wire.Member) bool {
	return id != 0 && id <= s.nextMember && s.byMember[id] == nil
}

// MemberByKey returns the newest member with a key, or nil.
func (s *State) MemberByKey(key string) *Member {
	var newest *Member
	for _, m := range s.Members {
		if m.Key == key && (newest == nil || m.ID > newest.ID) {
			newest = m
		}
	}
	return newest
}

// Session returns a session by number, or nil.
func (s *State) Session(id SessionID) *Session {
	i, found := slices.BinarySearchFunc(s.Sessions, id, func(x *Session, id SessionID) int { return int(int64(x.ID) - int64(id)) })
	if !found {
		return nil
	}
	return s.Sessions[i]
}

// SessionOf returns the session of a key or of a guest's key's hash, or nil.
func (s *State) SessionOf(kind SessionKind, owner string) *Session {
	for _, x := range s.Sessions {
		if x.Kind == kind && x.Owner == owner {
			return x
		}
	}
	return nil
}

// Carries reports whether a member may act for a session.
func (s *State) Carries(m wire.Member, x *Session) bool {
	return x.Carrier == m || x.Kind == HouseBot && m == s.Coordinator
}

// Present counts the members that are taking part.
func (s *State) Present() int { return count(s.Members, (*Member).Present) }

// Seated counts the seats that are taken.
func (s *State) Seated() int { return count(s.Sessions, func(x *Session) bool { return x.Seat >= 0 }) }

// Full reports whether a key would be turned away for lack of space.
func (s *State) Full(key string) bool {
	others := count(s.Members, func(m *Member) bool { return m.Leaving == Staying && m.Key != key })
	return others >= s.MemberLimit || len(s.Members) >= wire.MaxMembers ||
		len(s.Sessions) >= MaxSessions && s.SessionOf(Player, key) == nil
}

// Type returns the planned game.
func (s *State) Type() (*games.Type, error) {
	if s.gameType == nil {
		var err error
		if s.gameType, err = s.catalog(s.Game); err != nil {
			return nil, err
		}
	}
	return s.gameType, nil
}

// Timeline returns the current or last match's game, or nil if there is none.
func (s *State) Timeline() *rollback.Timeline { return s.timeline }

func count[T any](items []T, test func(T) bool) int {
	n := 0
	for _, item := range items {
		if test(item) {
			n++
		}
	}
	return n
}

func lastOf[T any](items []T, n int) []T { return slices.Delete(items, 0, max(0, len(items)-n)) }

func ticks(d time.Duration) wire.Tick { return wire.TickAt(d) }
