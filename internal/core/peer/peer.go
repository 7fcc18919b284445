// Package peer is one whole peer in one room: the tick protocol, the room's
// state, prediction, joining, catching up and forks.
//
// It is pure. A driver hands in packets and the local monotonic time, calls
// Advance after each and when Advance asks, and then carries out the Output.
package peer

import (
	"time"

	"github.com/understudy/understudy/clock"
	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/ratelimit"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

const (
	tick = wire.TickPeriod
	// stallAbove is a gap between calls that means the process did not run:
	// Advance never asks for more than a tick.
	stallAbove = 2*tick + tick/2
	// sleepAbove is a stall that room time leaves out, so that a machine that
	// wakes does not make hours of frames.
	sleepAbove = 10 * time.Second
	never      = -time.Duration(1 << 60)
)

// Config is fixed for the life of a peer.
type Config struct {
	// Applicant describes this process. Its Nonce is drawn by the peer.
	wire.Applicant
	Catalog room.Catalog
	// Seed must differ between processes.
	Seed uint64
	// Power and UplinkKbps go to the rank table; 0 is unknown.
	Power, UplinkKbps int
	// FlagTicks is failover.DefaultFlagTicks if 0.
	FlagTicks int
}

// Output is the work that a peer leaves for its driver.
type Output struct {
	// Packets all have their Key set.
	failover.Output
	Events []Event
	// Contacts are new or changed addresses.
	Contacts []wire.Contact
	// TimeFrom is a key to ask for the room time; answer with AddTimeSample.
	TimeFrom string
	// Fetch is a module to get from one of FetchFrom.
	Fetch     room.GameRef
	FetchFrom []string
}

// A Listener is told of each change to confirmed state, while it is current.
type Listener interface {
	// Loaded: the state is new, from opening, a snapshot or a fork.
	Loaded(*room.State)
	// Applied: the state has advanced by a frame.
	Applied(*room.State, *wire.Frame, *room.Applied)
}

// A Peer is one process's part in one room.
type Peer struct {
	cfg      Config
	listener Listener
	out      Output
	decoder  wire.Decoder
	rand     games.Rand
	secret   string
	done     bool
	// withdrawing: the game has failed here, and the peer only hands over.
	withdrawing bool

	local time.Duration
	now   failover.Now
	clock clock.Room

	// These are nil until the peer is first in the room.
	state *room.State
	node  *failover.Node
	self  wire.Member

	hashes    [256]failover.Claim // recent, by tick
	suspended bool                // the state is wrong or unusable, so frames wait for a snapshot
	leaveBy   time.Duration       // 0 unless leaving
	fetchedAt time.Duration
	throttles map[room.SessionID]*throttle
	strangers ratelimit.Bucket

	joining
	hosting
	forks
	measuring
	prediction
}

func newPeer(cfg Config, listener Listener, local time.Duration) *Peer {
	if cfg.FlagTicks == 0 {
		cfg.FlagTicks = failover.DefaultFlagTicks
	}
	p := &Peer{cfg: cfg, listener: listener, rand: games.Rand(cfg.Seed), local: local, fetchedAt: never}
	p.cfg.Nonce, p.cfg.Addrs = p.rand.Uint64(), room.FitAddrs(cfg.Addrs)
	return p
}

// Host opens a room. prepare, unless nil, may put a saved match in it.
func Host(cfg Config, listener Listener, local time.Duration, settings room.Settings, plan room.Plan, prepare func(*room.State) error) (*Peer, error) {
	p := newPeer(cfg, listener, local)
	p.secret, p.out.Header.Room = settings.Secret, room.Tag(settings.ID)
	state := room.Open(settings, plan, p.cfg.Applicant, cfg.Catalog)
	if prepare != nil {
		if err := prepare(state); err != nil {
			return nil, err
		}
	}
	p.enter(state, state.Coordinator, wire.Checkpoint{Epoch: state.Epoch, Coordinator: state.Coordinator, Voters: state.Voters}, 0)
	return p, nil
}

// enter starts a membership, or moves it to another branch.
func (p *Peer) enter(state *room.State, self wire.Member, at wire.Checkpoint, roomTime time.Duration) {
	p.state, p.self = state, self
	p.out.Header.Branch, p.out.Header.Sender = state.Branch, self
	p.clock = clock.Start(p.local, roomTime)
	p.now.Room = roomTime
	p.out.Claim, p.out.SnapshotFrom = failover.Claim{}, 0
	p.hosting, p.rivals, p.metTick = hosting{}, nil, 0
	p.measuring = measuring{links: map[wire.Member]*link{}, sentKbps: p.sentKbps, relayed: p.relayed}
	p.visited = append(p.visited, state.Branch)
	p.node = failover.New(failover.Config{Self: self, FlagTicks: p.cfg.FlagTicks}, at, state.Roster(), p.now, &p.out.Output)
	p.loaded()
}

// loaded follows every replacement of the state.
func (p *Peer) loaded() {
	p.suspended, p.attempt, p.predicted = false, nil, false
	p.hashes = [len(p.hashes)]failover.Claim{}
	p.noteHash()
	p.reordered()
	p.listener.Loaded(p.state)
}

func (p *Peer) reordered() {
	p.node.SetRoster(p.state.Roster())
	for _, m := range p.state.Members {
		p.remember(m)
	}
	for id := range p.links {
		if p.state.Member(id) == nil {
			delete(p.links, id)
			delete(p.reviewed, id)
		}
	}
}

// Output returns the work so far. Call Done once it is carried out.
func (p *Peer) Output() *Output {
	kept := p.out.Packets[:0]
	for _, packet := range p.out.Packets {
		if packet.Key == "" {
			m := p.state.Member(packet.To)
			if m == nil || m.Leaving == room.Replaced {
				continue // Its key now belongs to another member.
			}
			packet.Key = m.Key
		}
		kept = append(kept, packet)
	}
	p.out.Packets = kept
	return &p.out
}

// Done empties the output.
func (p *Peer) Done() {
	p.out.Reset()
	p.out.Arrivals, p.out.Events, p.out.Contacts = p.out.Arrivals[:0], p.out.Events[:0], p.out.Contacts[:0]
	p.out.TimeFrom, p.out.Fetch, p.out.FetchFrom = "", room.GameRef{}, nil
}

func (p *Peer) setTime(local time.Duration) {
	gap := max(local-p.local, 0)
	p.local += gap
	if gap > sleepAbove {
		p.clock.Skip(gap - tick)
	}
	if gap > stallAbove {
		gap, p.stalledAt = tick/2, p.local
	}
	p.now = failover.Now{Room: p.clock.Now(p.local), Ran: p.now.Ran + gap}
}

func (p *Peer) since(t time.Duration) time.Duration { return p.now.Ran - t }

// Receive handles a packet from an authenticated key. It keeps the packet's memory.
func (p *Peer) Receive(local time.Duration, from string, packet []byte) {
	header, body, err := wire.Split(packet)
	if err != nil || p.done || header.Room != p.out.Header.Room || from == p.cfg.Key {
		return
	}
	msg, err := p.decoder.Decode(header.Kind, body)
	if err != nil {
		return
	}
	p.setTime(local)
	switch m := msg.(type) {
	case *wire.Join:
		p.onJoin(from, header, m)
	case *wire.Redirect:
		p.onRedirect(from, m)
	case *wire.Refusal:
		p.onRefusal(from, m)
	case *wire.Welcome:
		p.onWelcome(from, m)
	default:
		if p.state != nil {
			p.receiveAsMember(from, header, msg)
		}
	}
}

func (p *Peer) receiveAsMember(from string, header wire.Header, msg wire.Message) {
	if header.Branch != p.state.Branch {
		p.onOtherBranch(from, header.Branch, msg)
		return
	}
	sender := p.state.Member(header.Sender)
	if sender == nil || sender.Key != from {
		p.onUnknownSender(from, header, msg)
		return
	}
	switch m := msg.(type) {
	case *wire.Ping:
		p.pongOut = wire.Pong{Serial: m.Serial, RoomTime: p.now.Room, Vitals: p.Vitals(p.self)}
		p.out.Send(sender.ID, &p.pongOut)
	case *wire.Pong:
		p.onPong(sender, m)
	case *wire.Gone:
		p.onGone(sender, m)
	case *wire.Frames:
		// The coordinator's frame proves that its tick has come: we may have slept.
		if m.Source == wire.Official && sender.ID == p.node.Coordinator() && len(m.Run) > 0 {
			p.clock.AtLeast(p.local, m.Run[len(m.Run)-1].Tick.Due())
			p.now.Room = p.clock.Now(p.local)
		}
		p.predicted = false
	}
	p.node.Receive(p.now, sender.ID, msg)
	p.applyConfirmed()
}

// Advance does what is due, and returns how long the driver may wait.
func (p *Peer) Advance(local time.Duration) time.Duration {
	if p.done {
		return tick
	}
	p.setTime(local)
	p.pursueJoin()
	if p.state == nil || p.done {
		return tick
	}
	if p.node.Leading() {
		p.clock.Lead()
		p.clock.AtLeast(p.local, p.node.Applied().Due())
		p.now.Room = p.clock.Now(p.local)
	}
	before := p.node.Applied()
	wait := p.node.Advance(p.now)
	if len(p.out.Arrivals) > 0 {
		p.predicted = false
	}
	if p.applyConfirmed(); p.done {
		return tick
	}
	if p.node.Applied() != before {
		wait = 0 // The roster may have changed what is due.
	}
	if p.since(p.choresAt) >= tick/2+tick/4 {
		p.choresAt = p.now.Ran
		p.chores()
	}
	return min(max(wait, 0), tick)
}

// chores runs about once a tick.
func (p *Peer) chores() {
	if p.withdrawing {
		p.pursueWithdrawal()
		return
	}
	p.measure()
	if p.node.Leading() && p.node.Steady() {
		p.reviewMembers()
	}
	p.fetchGame()
	if from := p.state.Member(p.out.SnapshotFrom); from != nil {
		p.reloadFrom(from)
	} else if from := p.state.Member(p.node.Coordinator()); p.suspended && from != nil {
		p.reloadFrom(from)
	}
	p.out.SnapshotFrom = 0
	if p.leaveBy != 0 {
		p.pursueLeave()
	} else {
		p.considerForks()
	}
}

// Leave hands over and ends this peer with a Left event.
func (p *Peer) Leave(local time.Duration) {
	p.setTime(local)
	if p.leaveBy != 0 || p.done {
		return
	}
	if p.state == nil || !p.node.Submit(p.now, room.LeaveInput()) {
		p.finish(Event{Kind: Left})
		return
	}
	// Voters leave one at a time, so a crowd needs longer.
	p.leaveBy = p.now.Ran + 2*time.Second + time.Duration(len(p.state.Voters))*3*tick
	p.pursueLeave()
}

func (p *Peer) pursueLeave() {
	me, others := p.state.Member(p.self), 0
	for _, m := range p.state.Members {
		if m != me && m.Present() {
			others++
		}
	}
	released := me == nil || me.Leaving != room.Staying && !p.state.IsVoter(p.self)
	alone := others == 0 && (len(p.state.Voters) == 1 && len(p.node.Pending()) <= 1 || me == nil || me.Leaving != room.Staying)
	if released || alone || p.now.Ran >= p.leaveBy || p.node.Stalled() > failover.VoterSilence+8*tick {
		p.finish(Event{Kind: Left})
	}
}

func (p *Peer) finish(last Event) {
	if !p.done {
		p.done = true
		p.emit(last)
	}
}

// State returns the confirmed state, or nil before the peer is in. Do not change it.
func (p *Peer) State() *room.State { return p.state }

// Node returns the tick protocol, for reading, or nil before the peer is in.
func (p *Peer) Node() *failover.Node { return p.node }

// Self returns this peer's member number.
func (p *Peer) Self() wire.Member { return p.self }

// Header returns what this peer's packets start with.
func (p *Peer) Header() wire.Header { return p.out.Header }

// RoomTime returns the room time.
func (p *Peer) RoomTime(local time.Duration) time.Duration {
	p.setTime(local)
	return p.now.Room
}
