package seat

import (
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/secrets"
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
	// Sofa says that the owner only shows the screen, and another leads.
	Sofa bool `json:"sofa"`
	// Scoreboard has the best of the evening, and Podium says that it has been called.
	Scoreboard []Tally `json:"scoreboard"`
	Podium     bool    `json:"podium"`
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
	// Secrets is there during a match that has them.
	Secrets *secrets.Standing `json:"secrets,omitempty"`
	// Takeover is the latest change of coordinator.
	Takeover Takeover        `json:"takeover"`
	Fetching member.Progress `json:"fetching"`

	// Region and World are nil but in a world of regions. Peers, and Players, are then those of the seat's region.
	Region *Region      `json:"region,omitempty"`
	World  *WorldStatus `json:"world,omitempty"`

	// You is the asking seat's Player.ID, or 0 if it has lost its place.
	You     uint32        `json:"you"`
	Players []Participant `json:"players"` // seated by seat, then the queue, then watchers
	Peers   []Peer        `json:"peers"`   // in rank order
	Chat    []Chat        `json:"chat"`
}

// Permissions say what a screen should offer this player now.
type Permissions struct {
	// Start is set only while someone is holding the match up, or on a sofa.
	Start   bool `json:"start"`
	End     bool `json:"end"`
	Choose  bool `json:"choose"`
	Readmit bool `json:"readmit"`
	LetIn   bool `json:"let_in"`
	// Pause is also for resuming, and Scores for SCOREBOARD.
	Pause  bool `json:"pause"`
	Scores bool `json:"scores"`
}

// Removed is someone whom the owner has put out of the room.
type Removed struct {
	ID   uint32 `json:"id"`
	Name string `json:"name"`
}

// Takeover is a notice for a screen to show briefly.
type Takeover struct {
	At   time.Time `json:"at"`
	Text string    `json:"text"`
}

// A Participant is a player, a guest, a bot or a watcher.
type Participant struct {
	ID   uint32 `json:"id"`
	Name string `json:"name"`
	// Identity outlasts a reload, a return and a change of game or room.
	Identity string `json:"identity"`
	Peer     string `json:"peer"` // "" for a house bot
	Seat     int    `json:"seat"` // or -1
	Team     string `json:"team,omitempty"`
	Queue    int    `json:"queue"` // its place in the queue from 1, or 0
	Ready    bool   `json:"ready"`
	Away     bool   `json:"away"`
	Bot      bool   `json:"bot"`
	Guest    bool   `json:"guest"`
	Owner    bool   `json:"owner"` // or whoever runs the room in its place
	Screen   bool   `json:"screen"`
	Points   int    `json:"points"`
	Wins     int    `json:"wins"`
	Played   int    `json:"played"`
	// KeptFor is how much longer the place of one who is away is kept.
	KeptFor time.Duration `json:"kept_ns"`
	// Removable says that the player who asks may remove this one.
	Removable bool `json:"removable"`
	// MayLead says that it may pass the lead to this one.
	MayLead bool `json:"may_lead"`
}

// A Peer is a node or a browser in the room.
type Peer struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Self    bool   `json:"self"`
	Role    string `json:"role"` // coordinator, backup, head, participant or away
	Voter   bool   `json:"voter"`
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

// Me returns the asking seat's entry, or that of a watcher if it has lost its place.
func (s Status) Me() Participant {
	if i := slices.IndexFunc(s.Players, func(p Participant) bool { return p.ID == s.You }); i >= 0 {
		return s.Players[i]
	}
	return Participant{Seat: games.Watcher}
}

// Peer returns the peer with an id, such as a Participant's, or zero if there is none.
func (s Status) Peer(id string) Peer {
	if i := slices.IndexFunc(s.Peers, func(p Peer) bool { return p.ID == id }); i >= 0 {
		return s.Peers[i]
	}
	return Peer{}
}

// Status describes the room as this seat sees it. One who has no place there has no part in its talk.
func (s *Seat) Status() Status {
	me := s.session()
	status := s.carrier.status(me)
	if s.carrier.World != nil {
		s.carrier.World.Amend(&status, me)
	}
	if state := s.carrier.peer.State(); !state.Match.Over {
		status.Secrets = standingIn(state.Timeline().Predicted(), s.place())
	}
	if me == nil && s != s.carrier.own {
		status.Chat, status.Removed, status.Knocks = []Chat{}, []Removed{}, []Knock{}
	}
	return status
}

func (c *Carrier) status(me *room.Session) Status {
	state, stalled := c.peer.State(), c.peer.Stalled()
	status := Status{
		Room: plain.Text(state.Name), Game: plain.Text(state.Game.Name), Options: games.Options{},
		Seats: state.Seats, MinSeats: state.MinSeats, Bots: state.Bots,
		Failover: state.Running().String(), Locked: state.Locked(), Fork: state.Forked(),
		Epoch: uint32(state.Epoch), Tick: uint32(state.Tick),
		Match: state.Match.Number, Playing: !state.Match.Over, Paused: state.Match.Paused, Outcome: plain.Text(state.Match.Outcome),
		CutOff: c.isCutOff(), ForkIn: max(state.Grace-stalled, 0), Takeover: c.takeover, Fragile: c.fragility(state),
		Unrated: plain.Text(state.Unrated()), Absence: absence(state), Removed: make([]Removed, len(state.Banned)),
		Sofa: state.Sofa, Scoreboard: scoreboard(state), Podium: state.Scoreboard.Podium,
		Players: c.players(state, me), Peers: c.peers(), Knocks: knocks(state), Chat: make([]Chat, len(state.Chat)),
	}
	if status.Fetching = c.peer.Progress(); c.Notice != nil {
		status.Notice = c.Notice()
	}
	for name, value := range state.Options {
		status.Options[plain.Text(name)] = plain.Text(value)
	}
	for i, line := range state.Chat {
		status.Chat[i] = Chat{uint32(line.Tick), plain.Text(line.Name), plain.Text(line.Text)}
	}
	for i, ban := range state.Banned {
		status.Removed[i] = Removed{uint32(ban.ID), plain.Text(ban.Name)}
	}
	if me != nil {
		status.You, status.May = uint32(me.ID), permissions(state, me)
	}
	// In a real-time game they are keys that were let go.
	if status.RealTime = isRealTime(state); !status.RealTime && me != nil {
		status.Pending = state.Match.Held(me.Seat)
	}
	if status.Waiting = waiting(state, me); c.peer.Dozing() {
		status.Waiting = "Waiting for phones to wake"
	}
	return status
}

// isRealTime takes a game that has yet to be fetched for one.
func isRealTime(state *room.State) bool {
	t, err := state.Type()
	return err != nil || t.RealTime
}

func knockOf(k room.Knock) Knock { return Knock{uint32(k.ID), plain.Text(k.Name), plain.Text(k.Why)} }

func knocks(state *room.State) []Knock {
	waiting := []Knock{}
	for _, k := range state.Knocks {
		if !k.Refused {
			waiting = append(waiting, knockOf(k))
		}
	}
	return waiting
}

func (c *Carrier) players(state *room.State, me *room.Session) []Participant {
	queue := state.Queue()
	order := append(slices.DeleteFunc(state.Seating(), func(x *room.Session) bool { return x == nil }), queue...)
	for _, x := range state.Sessions {
		if x.Seat < 0 && x.Queued == 0 {
			order = append(order, x)
		}
	}
	players := make([]Participant, len(order))
	for i, x := range order {
		players[i] = Participant{
			ID: uint32(x.ID), Name: plain.Text(x.Name), Identity: x.Identity(), Peer: c.memberID(x.Carrier), Seat: x.Seat, Team: plain.Text(state.TeamOf(x.Seat)), Queue: slices.Index(queue, x) + 1,
			Ready: x.Ready || x.Bot, Away: x.Away, Bot: x.Bot, Guest: x.Kind == room.Guest, Owner: x.ID == state.Runner,
			Screen: x.Screen, KeptFor: state.KeptFor(x), Removable: me != nil && state.RemoveProblem(me, x) == "", MayLead: me != nil && state.LeadProblem(me, x) == "",
		}
		if t := state.Scoreboard.Of(players[i].Identity); t != nil {
			players[i].Points, players[i].Wins, players[i].Played = t.Points, t.Wins, t.Played
		}
	}
	return players
}

func (c *Carrier) peers() []Peer {
	p := c.peer
	state, table := p.State(), p.State().Table()
	peers := make([]Peer, 0, len(state.Members))
	for i, m := range state.Members {
		if m.Leaving != room.Staying {
			continue
		}
		vitals := p.Vitals(m.ID)
		status := Peer{
			ID: c.peerID(m.Key), Name: plain.Text(m.Name), Self: m.ID == p.Self(), Role: "participant", Voter: state.IsVoter(m.ID), Browser: m.Browser,
			Group:  1 + slices.IndexFunc(state.Grouping, func(group []uint32) bool { return slices.Contains(group, uint32(m.ID)) }),
			Reason: table[i].Reason(), GuestURL: plain.Text(m.GuestURL), Path: string(c.driver.Path(m.Key)),
			RoundTrip: vitals.RoundTrip, Loss: float64(vitals.Loss) / 1000, ClockOffset: vitals.ClockOffset,
			SentKbps: vitals.SentKbps, Rollbacks: vitals.Rollbacks,
		}
		switch {
		case m.Away:
			status.Role = "away"
		case m.ID == state.Coordinator:
			status.Role = "coordinator"
		case status.ID == c.roles.Backup:
			status.Role = "backup"
		case status.Group > 0 && state.Grouping[status.Group-1][0] == uint32(m.ID):
			status.Role = "head"
		}
		peers = append(peers, status)
	}
	return peers
}
