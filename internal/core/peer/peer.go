// Package peer is one whole peer in one room: the tick protocol, the room's
// state, prediction, joining, catching up and forks.
//
// It is pure. A driver hands in packets and the local monotonic time, calls
// Advance after each and when Advance asks, and then carries out the Output.
package peer

import (
	"cmp"
	"math"
	"time"

	"github.com/understudy/understudy/clock"
	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/objects"
	"github.com/understudy/understudy/internal/core/ratelimit"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/uplink"
	"github.com/understudy/understudy/internal/core/wire"
	"github.com/understudy/understudy/topology/relay"
)

const (
	tick = wire.TickPeriod
	// stallAbove is a gap between calls that means the process did not run:
	// Advance never asks for more than a tick.
	stallAbove = 2*tick + tick/2
	// sleepAbove is a stall that room time leaves out, so that a machine that
	// wakes does not make hours of frames.
	sleepAbove  = 10 * time.Second
	choresEvery = tick * 3 / 4
	never       = -time.Duration(1 << 60)
)

// Config is fixed for the life of a peer.
type Config struct {
	// Applicant describes this process. Its Nonce is drawn by the peer.
	wire.Applicant
	Catalog room.Catalog
	// ModuleBytes, unless nil, returns a module that is ready, for members who lack it.
	ModuleBytes func(digest string) []byte
	// Seed must differ between processes.
	Seed uint64
	// Entropy is secret and random. New invitations are drawn from it.
	Entropy [32]byte
	// Far, unless nil, reports whether a key's packets come from another network.
	Far func(key string) bool
	// Password is setup.Secret of the room's, if this peer's user has typed it.
	Password string
	// Power goes to the rank table; 0 is unknown.
	Power int
	// UplinkKbps, unless 0, caps the estimate of the uplink.
	UplinkKbps int
	// FlagTicks is failover.Config's.
	FlagTicks int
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
	// pass is the latest that this peer has had, and openPass is for a room that is not locked.
	pass, openPass []byte
	done           bool
	// withdrawing: the game has failed here, and the peer only hands over.
	withdrawing bool

	local time.Duration
	now   failover.Now
	clock clock.Clock

	uplink   uplink.Budget
	sentKbps int
	relayed  bool

	// These are nil until the peer is first in the room.
	state *room.State
	node  *failover.Node
	relay *relay.Relay
	self  wire.Member

	frame     wire.Frame    // the one being applied
	behindOf  wire.Member   // it has frames that this peer can reach only by a snapshot
	suspended bool          // the state is wrong or unusable, so frames wait for a snapshot
	leaveBy   time.Duration // 0 unless leaving
	throttles map[room.SessionID]*throttle
	axes      []axis
	strangers ratelimit.Bucket
	objects   *objects.Replica

	joining
	fetching
	hosting
	serving
	agreement
	forks
	doze
	measuring
	prediction
	playing
}

func newPeer(cfg Config, listener Listener, local time.Duration) *Peer {
	p := &Peer{cfg: cfg, listener: listener, rand: games.Rand(cfg.Seed), local: local}
	p.uplink.CapKbps, p.objects = cfg.UplinkKbps, objects.NewReplica(objectsPeer{p})
	p.cfg.Nonce, p.cfg.Addrs = p.rand.Uint64(), room.FitAddrs(cfg.Addrs)
	return p
}

// Host opens a room. prepare, unless nil, may put a saved match in it.
func Host(cfg Config, listener Listener, local time.Duration, settings room.Settings, plan room.Plan, prepare func(*room.State) error) (*Peer, error) {
	p := newPeer(cfg, listener, local)
	settings.HasPassword, p.out.Header.Room, p.openPass = cfg.Password != "", room.Tag(settings.ID), room.OpenPass(settings.ID, cfg.Key)
	state := room.Open(settings, plan, p.cfg.Applicant, cfg.Catalog)
	if prepare != nil {
		if err := prepare(state); err != nil {
			return nil, err
		}
	}
	p.enter(state, state.Coordinator, failover.Checkpoint{Epoch: state.Epoch, Coordinator: state.Coordinator, Voters: state.Voters}, 0)
	return p, nil
}

// HostApart is Host for a room whose former members may be playing on. It opens
// as a fork, which yields to theirs when they are heard from.
func HostApart(cfg Config, listener Listener, local time.Duration, settings room.Settings, plan room.Plan, prepare func(*room.State) error, former []wire.Contact) (*Peer, error) {
	p, err := Host(cfg, listener, local, settings, plan, func(state *room.State) error {
		state.Branch = math.MaxUint32 // It loses every tie.
		return prepare(state)
	})
	if err == nil {
		p.known, p.out.Contacts = append(p.known, former...), append(p.out.Contacts, former...)
	}
	return p, err
}

// enter starts a membership, or moves it to another branch.
func (p *Peer) enter(state *room.State, self wire.Member, at failover.Checkpoint, roomTime time.Duration) {
	p.setBranch(state, self)
	p.setRoomTime(roomTime)
	p.measuring = measuring{links: map[wire.Member]*link{}}
	p.relay = relay.New(self)
	p.node = failover.New(failover.Config{Self: self, FlagTicks: p.cfg.FlagTicks, Delivery: p.relay, Prefix: p.logPrefix()}, at, state.Roster(), p.now)
	p.loaded()
}

// setBranch forgets all that belonged to the last branch.
func (p *Peer) setBranch(state *room.State, self wire.Member) {
	p.state, p.self = state, self
	p.out.Header.Branch, p.out.Header.Sender = state.Branch, self
	p.hosting, p.serving = hosting{}, serving{}
	p.claimed, p.behindOf, p.rivals, p.metTick = claim{}, 0, nil, 0
	p.visited = append(p.visited, state.Branch)
}

func (p *Peer) setRoomTime(roomTime time.Duration) {
	p.clock, p.now.Room = clock.Start(p.local, roomTime), roomTime
}

// roomTimeIsPast steps the clock forward to a time that is known to have come.
func (p *Peer) roomTimeIsPast(roomTime time.Duration) {
	p.clock.AtLeast(p.local, roomTime)
	p.now.Room = p.clock.Now(p.local)
}

func (p *Peer) logPrefix() []byte { return wire.Encode(p.out.Header, &wire.Log{}) }

// loaded follows every replacement of the state.
func (p *Peer) loaded() {
	p.suspended, p.attempt, p.shown = false, nil, nil
	clear(p.hashes[:])
	p.noteHash()
	p.reordered()
	p.objects.Follow(nil)
	p.listener.Loaded(p.state)
	p.noteUnsound()
}

func (p *Peer) reordered() {
	roster := p.state.Roster()
	p.node.SetRoster(roster)
	p.relay.SetRoutes(roster, p.state.Routes(), p.state.Coordinator)
	for _, m := range p.state.Members {
		p.remember(m)
		p.tellPath(m.ID)
	}
	for id := range p.links {
		if p.state.Member(id) == nil {
			delete(p.links, id)
			delete(p.reviewed, id)
		}
	}
}

func (p *Peer) setTime(local time.Duration) {
	gap := max(local-p.local, 0)
	p.local += gap
	if gap > sleepAbove {
		p.clock.Skip(gap - tick)
		if p.attempt != nil {
			p.attempt.welcomeAt += gap - tick
		}
	} else if p.dozing {
		p.clock.Skip(gap - gap/dozeSlowing)
	}
	if p.cfg.Browser && gap > nativeSilence {
		p.mendedAt = p.now.Ran + mendTime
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
	p.uplink.Charge(p.local, uplink.AckBytes)
	switch m := msg.(type) {
	case *wire.Join:
		p.onJoin(from, header, m)
	case *wire.Redirect:
		p.onRedirect(from, m)
	case *wire.Refusal:
		p.onRefusal(from, m)
	case *wire.Welcome:
		p.onWelcome(from, m)
	case *wire.Want:
		p.onWant(from, m)
	case *wire.Chunk:
		p.onChunk(from, m)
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
	if m, ok := msg.(*wire.Challenge); ok {
		p.onChallenge(from, m)
		return
	}
	sender := p.state.Member(header.Sender)
	if sender == nil || sender.Key != from {
		p.onUnknownSender(from, header, msg)
		return
	}
	if p.state.Shuns(sender) {
		p.tellGone(from, sender.ID)
		return
	}
	p.linkTo(sender.ID).heardAt = p.now.Ran
	switch m := msg.(type) {
	case *wire.Ping:
		p.onPing(sender, m)
	case *wire.Pong:
		p.onPong(sender, m)
	case *wire.TimeQuery:
		p.onTimeQuery(sender, m)
	case *wire.Gone:
		p.onGone(sender, m)
	case *wire.Log:
		p.onLog(sender, m)
	case *wire.Objects:
		p.objects.Receive(sender.ID, m.Body)
	}
}

func (p *Peer) onLog(from *room.Member, m *wire.Log) {
	p.node.Receive(p.now, from.ID, m.Message)
	work := p.node.Work()
	p.roomTimeIsPast(work.Reached.Due()) // We may have slept.
	p.behindOf = cmp.Or(work.SnapshotFrom, p.behindOf)
	if work.HashTick > p.claimed.tick {
		p.claimed = claim{work.HashTick, work.Hash}
	}
	p.applyConfirmed()
}

// Advance does what is due, and returns how long the driver may wait.
func (p *Peer) Advance(local time.Duration) time.Duration {
	if p.done {
		return tick
	}
	p.setTime(local)
	wait := p.pursueDownloads()
	p.pursueJoin()
	if p.state == nil || p.done {
		return wait
	}
	before := p.state.Tick
	if p.Leading() {
		p.clock.Lead()
		p.roomTimeIsPast(before.Due())
	}
	wait = min(wait, p.node.Advance(p.now))
	p.applyConfirmed()
	if p.done {
		return tick
	}
	wait = min(wait, p.sendAxes(), p.objects.Advance())
	if p.since(p.choresAt) >= choresEvery {
		p.choresAt = p.now.Ran
		p.chores()
	}
	if p.state.Tick != before {
		wait = 0 // The roster may have changed what is due.
	}
	return max(min(wait, p.serveParcels(wait)), 0)
}

// chores runs about once a tick.
func (p *Peer) chores() {
	if p.withdrawing {
		p.pursueWithdrawal()
		return
	}
	p.measure()
	if p.Leading() && p.Steady() {
		p.reviewMembers()
		p.renewInvitation()
	}
	p.readyGame()
	p.tidyShelf()
	if from := p.state.Member(p.behindOf); from != nil {
		p.reloadFrom(from)
	} else if from := p.state.Member(p.node.Status().Coordinator); p.suspended && from != nil {
		p.reloadFrom(from)
	}
	p.behindOf = 0
	p.reviewDoze()
	if p.leaveBy != 0 {
		p.pursueLeave()
	} else {
		p.considerForks()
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
