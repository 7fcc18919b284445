package node

import (
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/seat"
)

// Status is all that a screen shows of a room besides the game. Its text is
// free of control characters.
type Status struct {
	Room     string        `json:"room"`
	Game     string        `json:"game"`
	Options  games.Options `json:"options"`
	Seats    int           `json:"seats"`
	MinSeats int           `json:"min_seats"`
	Bots     int           `json:"bots"`
	Failover string        `json:"failover"` // the strategy in force
	Locked   bool          `json:"locked"`
	Fork     bool          `json:"fork"`
	Epoch    uint32        `json:"epoch"`
	Tick     uint32        `json:"tick"` // confirmed

	Match   int  `json:"match"` // counts from 1; 0 before the first
	Playing bool `json:"playing"`
	Paused  bool `json:"paused"`
	// RealTime is false in a game of turns.
	RealTime bool   `json:"real_time"`
	Outcome  string `json:"outcome"` // of the last match
	// Unrated is why the current or last match is not rated, or "" if it is.
	Unrated string `json:"unrated"`
	// Pending counts this player's moves that a pause is holding back.
	Pending int `json:"pending"`
	// Waiting says what the next match waits for. Absence says whose seat is
	// kept and for how long, and who stands in for the owner. Either may be "".
	Waiting string      `json:"waiting"`
	Absence string      `json:"absence"`
	May     Permissions `json:"may"`
	// Removed are those whom the owner keeps out, the latest last.
	Removed []Removed `json:"removed"`
	// Knocks are the devices that wait for the owner, the first first.
	Knocks []Knock `json:"knocks"`

	// CutOff: nothing has been confirmed for a second. A fork follows in ForkIn.
	CutOff bool          `json:"cut_off"`
	ForkIn time.Duration `json:"fork_in_ns"`
	// Fragile warns that the room would not outlive its host. Notice says for a
	// while what the public network is told. Either may be "".
	Fragile string `json:"fragile"`
	Notice  string `json:"notice"`
	// Takeover is the latest change of coordinator.
	Takeover Takeover `json:"takeover"`
	Fetching Progress `json:"fetching"`

	// You is this player's Participant.ID, or 0 if it has lost its place.
	You     uint32        `json:"you"`
	Players []Participant `json:"players"` // seated by seat, then the queue, then watchers
	Peers   []Peer        `json:"peers"`   // in rank order
	Chat    []Chat        `json:"chat"`
}

// Permissions say what a screen should offer this player now.
type Permissions struct {
	// Start is set only while someone is holding the match up.
	Start   bool `json:"start"`
	End     bool `json:"end"`
	Choose  bool `json:"choose"`
	Readmit bool `json:"readmit"`
	LetIn   bool `json:"let_in"`
}

// Removed is someone whom the owner has put out of the room.
type Removed struct {
	ID   uint32 `json:"id"`
	Name string `json:"name"`
}

// A Knock is a guest's device that waits for the owner: it asks for an absent
// guest's seat, or has the address of one who was removed. It is an Event too.
type Knock struct {
	ID   uint32 `json:"id"`
	Name string `json:"name"`
	// Why follows Name in a sentence.
	Why string `json:"why"`
}

// Takeover is a notice for a screen to show briefly.
type Takeover struct {
	At   time.Time `json:"at"`
	Text string    `json:"text"`
}

// A Participant is a player, a guest, a bot or a watcher.
type Participant struct {
	ID     uint32 `json:"id"`
	Name   string `json:"name"`
	Peer   string `json:"peer"` // "" for a house bot
	Seat   int    `json:"seat"` // or games.Watcher
	Team   string `json:"team,omitempty"`
	Queue  int    `json:"queue"` // its place in the queue from 1, or 0
	Ready  bool   `json:"ready"`
	Away   bool   `json:"away"`
	Bot    bool   `json:"bot"`
	Guest  bool   `json:"guest"`
	Owner  bool   `json:"owner"` // or its stand-in, while the owner is away
	Wins   int    `json:"wins"`
	Played int    `json:"played"`
	// KeptFor is how much longer the place of one who is away is kept.
	KeptFor time.Duration `json:"kept_ns"`
	// Removable says that the player who asks may remove this one.
	Removable bool `json:"removable"`
}

// A Peer is a node in the room.
type Peer struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Self  bool   `json:"self"`
	Role  string `json:"role"` // coordinator, backup, head, participant or away
	Voter bool   `json:"voter"`
	// Browser says that it runs in a guest's page.
	Browser bool   `json:"browser"`
	Group   int    `json:"group"`  // from 1, or 0
	Reason  string `json:"reason"` // for its rank
	Path    string `json:"path"`   // from this peer: direct, relayed, tcp, or "" for none
	// RoundTrip and Loss are of its link to the coordinator.
	RoundTrip   time.Duration `json:"round_trip_ns"`
	Loss        float64       `json:"loss"`
	ClockOffset time.Duration `json:"clock_offset_ns"`
	SentKbps    int           `json:"sent_kbps"`
	Rollbacks   int           `json:"rollbacks"`
	GuestURL    string        `json:"guest_url"`
}

// Status describes the room as it stands. It is zero once the room has ended.
// It copies the roster and the chat, so in a large room call it a few times a
// second rather than on every frame.
func (r *Room) Status() Status {
	s := r.live.Status()
	return Status{
		Room: s.Room, Game: s.Game, Options: s.Options, Seats: s.Seats, MinSeats: s.MinSeats, Bots: s.Bots,
		Failover: s.Failover, Locked: s.Locked, Fork: s.Fork, Epoch: s.Epoch, Tick: s.Tick,
		Match: s.Match, Playing: s.Playing, Paused: s.Paused, RealTime: s.RealTime, Outcome: s.Outcome,
		Unrated: s.Unrated, Pending: s.Pending, Waiting: s.Waiting, Absence: s.Absence, May: Permissions(s.May),
		Removed: each(s.Removed, func(r seat.Removed) Removed { return Removed(r) }),
		Knocks:  each(s.Knocks, func(k seat.Knock) Knock { return Knock(k) }),
		CutOff:  s.CutOff, ForkIn: s.ForkIn, Takeover: Takeover(s.Takeover), Fetching: Progress(s.Fetching), You: s.You,
		Fragile: s.Fragile, Notice: s.Notice,
		Players: each(s.Players, func(p seat.PlayerStatus) Participant { return Participant(p) }),
		Peers:   each(s.Peers, func(p seat.PeerStatus) Peer { return Peer(p) }),
		Chat:    each(s.Chat, func(line seat.ChatLine) Chat { return Chat(line) }),
	}
}

// Me returns this player's entry, or that of a watcher if it has lost its place.
func (s Status) Me() Participant {
	for _, p := range s.Players {
		if p.ID == s.You {
			return p
		}
	}
	return Participant{Seat: games.Watcher}
}

// Peer returns the peer with an id, such as a Participant's, or zero if there is none.
func (s Status) Peer(id string) Peer {
	for _, p := range s.Peers {
		if p.ID == id {
			return p
		}
	}
	return Peer{}
}

func each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}
