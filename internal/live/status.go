package live

import (
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/peer"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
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

	Match   int    `json:"match"` // counts from 1; 0 before the first
	Playing bool   `json:"playing"`
	Paused  bool   `json:"paused"`
	Outcome string `json:"outcome"` // of the last match

	// CutOff: nothing has been confirmed for a second. A fork follows in ForkIn.
	CutOff bool          `json:"cut_off"`
	ForkIn time.Duration `json:"fork_in_ns"`
	// Takeover is the latest change of coordinator.
	Takeover Takeover `json:"takeover"`
	Fetching Progress `json:"fetching"`

	// You is the asking seat's Player.ID, or 0 if it has lost its place.
	You     uint32         `json:"you"`
	Players []PlayerStatus `json:"players"` // seated by seat, then the queue, then watchers
	Peers   []PeerStatus   `json:"peers"`   // in rank order
	Chat    []ChatLine     `json:"chat"`
}

// Takeover is a notice for a screen to show briefly.
type Takeover struct {
	At   time.Time `json:"at"`
	Text string    `json:"text"`
}

// PlayerStatus is a seat or a watcher.
type PlayerStatus struct {
	ID     uint32 `json:"id"`
	Name   string `json:"name"`
	Peer   string `json:"peer"`  // "" for a house bot
	Seat   int    `json:"seat"`  // or -1
	Queue  int    `json:"queue"` // its place in the queue from 1, or 0
	Ready  bool   `json:"ready"`
	Away   bool   `json:"away"`
	Bot    bool   `json:"bot"`
	Guest  bool   `json:"guest"`
	Owner  bool   `json:"owner"`
	Wins   int    `json:"wins"`
	Played int    `json:"played"`
}

// PeerStatus is a member.
type PeerStatus struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Self   bool   `json:"self"`
	Role   string `json:"role"` // coordinator, backup, head, participant or away
	Voter  bool   `json:"voter"`
	Group  int    `json:"group"`  // from 1, or 0
	Reason string `json:"reason"` // for its rank
	Path   string `json:"path"`   // from this peer: direct, relayed, tcp, or "" for none
	// RoundTrip and Loss are of its link to the coordinator.
	RoundTrip   time.Duration `json:"round_trip_ns"`
	Loss        float64       `json:"loss"`
	ClockOffset time.Duration `json:"clock_offset_ns"`
	SentKbps    int           `json:"sent_kbps"`
	Rollbacks   int           `json:"rollbacks"`
	GuestURL    string        `json:"guest_url"`
}

// ChatLine is a line of chat or, with no name, a notice from the room.
type ChatLine struct {
	Tick uint32 `json:"tick"`
	Name string `json:"name"`
	Text string `json:"text"`
}

// Status describes the room as this seat sees it. It is zero once the room has ended.
func (s *Seat) Status() (status Status) {
	r := s.room
	r.Inspect(func(p *peer.Peer) {
		state, stalled := p.State(), p.Node().Stalled()
		status = Status{
			Room: plain.Text(state.Name), Game: plain.Text(state.Game.Name), Options: games.Options{},
			Seats: state.Seats, MinSeats: state.MinSeats, Bots: state.Bots,
			Failover: state.Running().String(), Locked: state.Secret != "", Fork: state.Branch != 0,
			Epoch: uint32(state.Epoch), Tick: uint32(state.Tick),
			Match: state.Match.Number, Playing: !state.Match.Over, Paused: state.Match.Paused, Outcome: plain.Text(state.Match.Outcome),
			CutOff: stalled > time.Second, ForkIn: max(state.Grace-stalled, 0), Takeover: r.takeover, Fetching: r.progress,
			Players: r.players(state), Peers: r.peers(p), Chat: make([]ChatLine, len(state.Chat)),
		}
		for name, value := range state.Options {
			status.Options[plain.Text(name)] = plain.Text(value)
		}
		for i, line := range state.Chat {
			status.Chat[i] = ChatLine{uint32(line.Tick), plain.Text(line.Name), plain.Text(line.Text)}
		}
		if x := s.session(); x != nil {
			status.You = uint32(x.ID)
		}
	})
	return status
}

func (r *Room) players(state *room.State) []PlayerStatus {
	queue := state.Queue()
	order := append(slices.DeleteFunc(state.Seating(), func(x *room.Session) bool { return x == nil }), queue...)
	for _, x := range state.Sessions {
		if x.Seat < 0 && x.Queued == 0 {
			order = append(order, x)
		}
	}
	players := make([]PlayerStatus, len(order))
	for i, x := range order {
		players[i] = PlayerStatus{
			ID: uint32(x.ID), Name: plain.Text(x.Name), Peer: r.memberID(x.Carrier), Seat: x.Seat, Queue: slices.Index(queue, x) + 1,
			Ready: x.Ready || x.Bot, Away: x.Away, Bot: x.Bot, Guest: x.Kind == room.Guest, Owner: x.ID == state.Owner,
			Wins: x.Wins, Played: x.Played,
		}
	}
	return players
}

func (r *Room) peers(p *peer.Peer) []PeerStatus {
	state, table := p.State(), p.State().Table()
	peers := make([]PeerStatus, 0, len(state.Members))
	for i, m := range state.Members {
		if m.Leaving != room.Staying {
			continue
		}
		vitals := p.Vitals(m.ID)
		status := PeerStatus{
			ID: r.peerID(m.Key), Name: plain.Text(m.Name), Self: m.ID == p.Self(), Role: "participant", Voter: state.IsVoter(m.ID),
			Group:  1 + slices.IndexFunc(state.Grouping, func(group []uint32) bool { return slices.Contains(group, uint32(m.ID)) }),
			Reason: table[i].Reason(), GuestURL: plain.Text(m.GuestURL),
			RoundTrip: vitals.RoundTrip, Loss: float64(vitals.Loss) / 1000, ClockOffset: vitals.ClockOffset,
			SentKbps: vitals.SentKbps, Rollbacks: vitals.Rollbacks,
		}
		switch {
		case m.Away:
			status.Role = "away"
		case m.ID == state.Coordinator:
			status.Role = "coordinator"
		case status.ID == r.roles.Backup:
			status.Role = "backup"
		case status.Group > 0 && state.Grouping[status.Group-1][0] == uint32(m.ID):
			status.Role = "head"
		}
		switch link := r.node.endpoint.Link(m.Key); {
		case !link.Connected:
		case link.Relayed:
			status.Path = "relayed"
		case link.TCP:
			status.Path = "tcp"
		default:
			status.Path = "direct"
		}
		peers = append(peers, status)
	}
	return peers
}
