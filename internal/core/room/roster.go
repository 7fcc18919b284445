package room

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/ratelimit"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/topology"
)

// A Roster is who is in a room: its members and their rank, its sessions, its owner and its chat.
// It knows nothing of the game, and tells the Play only what seatNews lists.
type Roster struct {
	Settings
	Tick      wire.Tick
	Branch    uint32
	Ancestors []Ancestor
	// Sole: it forked only because its missing voters had reloaded their pages.
	Sole        bool
	Epoch       wire.Epoch
	Coordinator wire.Member
	Voters      []wire.Member
	Members     []*Member // in rank order
	Grouping    [][]uint32
	Sessions    []*Session // by ID
	Owner       SessionID
	// Runner may change the game and remove players. It is the leader, or else the owner or, while that is away, a stand-in.
	Runner SessionID
	// BotHost runs the house bots of a match with secrets, and so sees theirs. With 0, the coordinator does.
	BotHost wire.Member
	// Leader has been given the room to run, or is 0. Sofa: its owner is, or was last, only its screen.
	Leader SessionID
	Sofa   bool
	Banned []Ban
	Knocks []Knock
	Chat   []ChatLine

	// former are the keys of past members, oldest first.
	former      []string
	nextMember  wire.Member
	nextSession SessionID
	nextTicket  uint32
	// outrankedSince is when measures first argued for another order, or 0.
	outrankedSince wire.Tick
	groupCount     int

	// The rest is derived.
	play     seatNews
	routes   topology.Routes
	byMember map[wire.Member]*Member
	changed  bool // the state's hash is out of date
	unsorted bool // seats, rank or votes may need to change
	applied  Applied
}

// seatNews is what a roster tells the play about a session, which may have a seat.
type seatNews interface {
	stand(*Session)
	noteAway(*Session)
	noteReload(*Session)
	noteRemoval(*Session)
	namesBesides(*Session) []string
	rekey(x *Session, owner string)
}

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
	// KeepSeats lets players stay seated after a match while others queue.
	KeepSeats bool
	// Stewarded rooms are parts of a world. They never fork, and a seat gives no vote.
	Stewarded bool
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
	// HouseBot is played by the coordinator, or by BotHost.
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
	// Screen: it only shows the room to others.
	Screen bool
	// turns counts the matches that it has finished since it sat down.
	turns int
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

// Descends reports whether a branch is this one, or one that it forked from.
func (s *Roster) Descends(branch uint32) bool {
	return branch == s.Branch || slices.ContainsFunc(s.Ancestors, func(a Ancestor) bool { return a.Branch == branch })
}

// SharedUntil returns the last tick at which two states of a room agree.
func (s *Roster) SharedUntil(other *State) wire.Tick {
	theirs := append(slices.Clone(other.Ancestors), Ancestor{other.Branch, other.Tick})
	for _, mine := range slices.Backward(append(slices.Clone(s.Ancestors), Ancestor{s.Branch, s.Tick})) {
		if i := slices.IndexFunc(theirs, func(a Ancestor) bool { return a.Branch == mine.Branch }); i >= 0 {
			return min(mine.Tick, theirs[i].Tick)
		}
	}
	return 0
}

// Member returns a member by number, or nil.
func (s *Roster) Member(id wire.Member) *Member { return s.byMember[id] }

// WasMember reports whether a number was given out and has ended.
func (s *Roster) WasMember(id wire.Member) bool {
	return id != 0 && id <= s.nextMember && s.byMember[id] == nil
}

// MemberByKey returns the newest member with a key, or nil.
func (s *Roster) MemberByKey(key string) *Member {
	var newest *Member
	for _, m := range s.Members {
		if m.Key == key && (newest == nil || m.ID > newest.ID) {
			newest = m
		}
	}
	return newest
}

// Session returns a session by number, or nil.
func (s *Roster) Session(id SessionID) *Session {
	i, found := slices.BinarySearchFunc(s.Sessions, id, func(x *Session, id SessionID) int { return int(int64(x.ID) - int64(id)) })
	if !found {
		return nil
	}
	return s.Sessions[i]
}

// SessionOf returns the session of a key or of a guest's key's hash, or nil.
func (s *Roster) SessionOf(kind SessionKind, owner string) *Session {
	for _, x := range s.Sessions {
		if x.Kind == kind && x.Owner == owner {
			return x
		}
	}
	return nil
}

// Carries reports whether a member may act for a session.
func (s *Roster) Carries(m wire.Member, x *Session) bool {
	return x.Carrier == m || x.Kind == HouseBot && m == cmp.Or(s.BotHost, s.Coordinator)
}

// Present counts the members that are taking part.
func (s *Roster) Present() int { return count(s.Members, (*Member).Present) }

// Seated counts the seats that are taken.
func (s *Roster) Seated() int { return count(s.Sessions, func(x *Session) bool { return x.Seat >= 0 }) }

// Full reports whether a key would be turned away for lack of space.
func (s *Roster) Full(key string) bool {
	others := count(s.Members, func(m *Member) bool { return m.Leaving == Staying && m.Key != key })
	return others >= s.MemberLimit || len(s.Members) >= wire.MaxMembers ||
		len(s.Sessions) >= MaxSessions && s.SessionOf(Player, key) == nil
}

func (s *Roster) say(name, text string) {
	s.Chat = lastOf(append(s.Chat, ChatLine{s.Tick, name, plain.Text(text)}), keptChat)
	s.changed = true
}

func (s *Roster) notice(format string, args ...any) {
	if !s.Stewarded { // Nobody reads its chat.
		s.say("", plain.Cut(fmt.Sprintf(format, args...), MaxChatBytes))
	}
}
