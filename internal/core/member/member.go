// Package member is a machine's place in one room: its log, its copy of the
// room's state, prediction, joining, catching up and forks.
//
// It is pure. A driver hands in packets and the local monotonic time, calls
// Advance after each and when Advance asks, and then carries out the Output.
package member

import (
	"cmp"
	"time"

	"github.com/understudy/understudy/clock"
	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/machine"
	"github.com/understudy/understudy/internal/core/objects"
	"github.com/understudy/understudy/internal/core/ratelimit"
	"github.com/understudy/understudy/internal/core/room"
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

// Config is fixed for the life of a member.
type Config struct {
	Machine *machine.Machine
	// Applicant describes this member. Its Key is the machine's, and its Nonce is drawn.
	wire.Applicant
	Catalog room.Catalog
	// ModuleBytes, unless nil, returns a module that is ready, for members who lack it.
	ModuleBytes func(digest string) []byte
	// Seed must differ between processes.
	Seed uint64
	// Entropy is secret and random. New invitations are drawn from it.
	Entropy [32]byte
	// DeviceSeed is secret too, and the same after a restart or a reload. A hidden hand is read with it.
	DeviceSeed [32]byte
	// Far, unless nil, reports whether a key's packets come from another network.
	Far func(key string) bool
	// Password is setup.Secret of the room's, if this member's user has typed it.
	Password string
	// FlagTicks is failover.Config's.
	FlagTicks int
	// Divert takes what a session sends in a world's foyer, and reports whether the log is spared it.
	Divert func(x *room.Session, packet games.Packet) (bool, error)
}

// A Listener is told of each change to confirmed state, while it is current.
type Listener interface {
	// Loaded: the state is new, from opening, a snapshot or a fork.
	Loaded(*room.State)
	// Applied: the state has advanced by a frame.
	Applied(*room.State, *wire.Frame, *room.Applied)
}

// A Member is one machine's place in one room.
type Member struct {
	cfg      Config
	listener Listener
	out      Output
	decoder  wire.Decoder
	rand     games.Rand
	// pass is the latest that this member has had, and openPass is for a room that is not locked.
	pass, openPass []byte
	done           bool
	// withdrawing: the game has failed here, and the member only hands over.
	withdrawing bool

	local time.Duration
	now   failover.Now
	clock clock.Clock

	machine *machine.Machine

	// These are nil until the member is first in the room.
	state *room.State
	node  *failover.Node
	relay *relay.Relay
	self  wire.Member

	frame     wire.Frame    // the one being applied
	behindOf  wire.Member   // it has frames that this peer can reach only by a snapshot
	suspended bool          // the state is wrong or unusable, so frames wait for a snapshot
	leaveBy   time.Duration // 0 unless leaving
	strangers ratelimit.Bucket
	objects   *objects.Replica

	choresAt time.Duration

	// Each part has one job, and its own file or two.
	joiner    joiner
	fetcher   fetcher
	host      host
	server    server
	agreement agreement
	forks     forks
	surveyor  surveyor
	predictor predictor
	sender    sender
	bots      bots
	dealing   dealing
	patience  patience
}

func newMember(cfg Config, listener Listener, local time.Duration) *Member {
	p := &Member{cfg: cfg, machine: cfg.Machine, listener: listener, rand: games.Rand(cfg.Seed), local: local}
	p.cfg.Key, p.objects = cfg.Machine.Key, objects.NewReplica(objectsMember{p})
	p.joiner.Member, p.fetcher.Member, p.host.Member, p.server.Member, p.agreement.Member = p, p, p, p, p
	p.forks.Member, p.surveyor.Member, p.predictor.Member, p.sender.Member, p.bots.Member = p, p, p, p, p
	p.dealing.Member = p
	p.cfg.Nonce, p.cfg.Addrs = p.rand.Uint64(), room.FitAddrs(cfg.Addrs)
	return p
}

// Host opens a room. prepare, unless nil, may put a saved match in it.
func Host(cfg Config, listener Listener, local time.Duration, settings room.Settings, plan room.Plan, prepare func(*room.State) error) (*Member, error) {
	p := newMember(cfg, listener, local)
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
func HostApart(cfg Config, listener Listener, local time.Duration, settings room.Settings, plan room.Plan, prepare func(*room.State) error, former []wire.Contact) (*Member, error) {
	p, err := Host(cfg, listener, local, settings, plan, func(state *room.State) error {
		state.Branch = uint32(cfg.Seed) | room.Reopened
		return prepare(state)
	})
	if err == nil {
		p.forks.known, p.out.Contacts = append(p.forks.known, former...), append(p.out.Contacts, former...)
	}
	return p, err
}

// enter starts a membership, or moves it to another branch.
func (p *Member) enter(state *room.State, self wire.Member, at failover.Checkpoint, roomTime time.Duration) {
	p.setBranch(state, self)
	p.setRoomTime(roomTime)
	p.surveyor.links = map[wire.Member]*link{}
	p.relay = relay.New(self)
	p.node = failover.New(failover.Config{Self: self, FlagTicks: p.cfg.FlagTicks, Delivery: p.relay, Prefix: p.logPrefix()}, at, state.Places(), p.now)
	p.loaded()
}

// setBranch forgets all that belonged to the last branch.
func (p *Member) setBranch(state *room.State, self wire.Member) {
	p.state, p.self = state, self
	p.out.Header.Branch, p.out.Header.Sender = state.Branch, self
	p.host, p.server = host{Member: p}, server{Member: p}
	p.agreement.claimed, p.behindOf, p.forks.rivals, p.forks.metTick = claim{}, 0, nil, 0
	p.joiner.visited = append(p.joiner.visited, state.Branch)
}

func (p *Member) setRoomTime(roomTime time.Duration) {
	p.clock, p.now.Room = clock.Start(p.local, roomTime), roomTime
}

// roomTimeIsPast steps the clock forward to a time that is known to have come.
func (p *Member) roomTimeIsPast(roomTime time.Duration) {
	p.clock.AtLeast(p.local, roomTime)
	p.now.Room = p.clock.Now(p.local)
}

func (p *Member) logPrefix() []byte { return wire.Encode(p.out.Header, &wire.Log{}) }

// loaded follows every replacement of the state.
func (p *Member) loaded() {
	p.suspended, p.joiner.attempt, p.predictor.shown = false, nil, nil
	clear(p.agreement.hashes[:])
	p.agreement.noteHash()
	p.reordered()
	p.objects.Follow(nil)
	p.dealing.begin()
	p.listener.Loaded(p.state)
	p.agreement.noteUnsound()
}

func (p *Member) reordered() {
	roster := p.state.Places()
	// A server's uplink is shared by many rooms, whose players mostly think.
	if game, err := p.state.Type(); err == nil && !game.RealTime {
		roster.Restful = p.state.Pooled && roster.Strategy == failover.Hot && len(p.state.Grouping) == 0
	}
	p.node.SetRoster(roster)
	p.relay.SetRoutes(roster, p.state.Routes(), p.state.Coordinator)
	for _, m := range p.state.Members {
		p.forks.remember(m)
		p.surveyor.tellPath(m.ID)
	}
	for id := range p.surveyor.links {
		if p.state.Member(id) == nil {
			delete(p.surveyor.links, id)
			delete(p.host.reviewed, id)
		}
	}
}

func (p *Member) setTime(local time.Duration) {
	gap := max(local-p.local, 0)
	p.local += gap
	if gap > sleepAbove {
		p.clock.Skip(gap - tick)
		if p.joiner.attempt != nil {
			p.joiner.attempt.welcomeAt += gap - tick
		}
	} else if p.patience.dozing {
		p.clock.Skip(gap - gap/dozeSlowing)
	}
	if p.cfg.MayFreeze() && gap > nativeSilence {
		p.patience.noteThaw(p.now.Ran)
	}
	if gap > stallAbove {
		gap, p.surveyor.stalledAt = tick/2, p.local
	}
	p.now = failover.Now{Room: p.clock.Now(p.local), Ran: p.now.Ran + gap}
}

func (p *Member) since(t time.Duration) time.Duration { return p.now.Ran - t }

// Receive handles a packet from an authenticated key. It keeps the packet's memory.
func (p *Member) Receive(local time.Duration, from string, packet []byte) {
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
		p.host.onJoin(from, header, m)
	case *wire.Redirect:
		p.joiner.onRedirect(from, m)
	case *wire.Refusal:
		p.joiner.onRefusal(from, m)
	case *wire.Welcome:
		p.joiner.onWelcome(from, m)
	case *wire.Want:
		p.server.onWant(from, m)
	case *wire.Chunk:
		p.fetcher.onChunk(from, m)
	default:
		if p.state != nil {
			p.receiveAsMember(from, header, msg)
		}
	}
}

func (p *Member) receiveAsMember(from string, header wire.Header, msg wire.Message) {
	if header.Branch != p.state.Branch {
		p.forks.onOtherBranch(from, header.Branch, msg)
		return
	}
	if m, ok := msg.(*wire.Challenge); ok {
		p.forks.onChallenge(from, m)
		return
	}
	sender := p.state.Member(header.Sender)
	if sender == nil || sender.Key != from {
		p.forks.onUnknownSender(from, header, msg)
		return
	}
	if p.state.Shuns(sender) {
		p.forks.tellGone(from, sender.ID)
		return
	}
	p.surveyor.linkTo(sender.ID).heardAt = p.now.Ran
	switch m := msg.(type) {
	case *wire.Ping:
		p.surveyor.onPing(sender, m)
	case *wire.Pong:
		p.surveyor.onPong(sender, m)
	case *wire.TimeQuery:
		p.surveyor.onTimeQuery(sender, m)
	case *wire.Gone:
		p.joiner.onGone(sender, m)
	case *wire.Log:
		p.onLog(sender, m)
	case *wire.Objects:
		p.objects.Receive(sender.ID, m.Body)
	}
}

func (p *Member) onLog(from *room.Member, m *wire.Log) {
	p.node.Receive(p.now, from.ID, m.Message)
	work := p.node.Work()
	p.roomTimeIsPast(work.Reached.Due()) // We may have slept.
	p.behindOf = cmp.Or(work.SnapshotFrom, p.behindOf)
	if work.HashTick > p.agreement.claimed.tick {
		p.agreement.claimed = claim{work.HashTick, work.Hash}
	}
	p.applyConfirmed()
}

// Advance does what is due, and returns how long the driver may wait.
func (p *Member) Advance(local time.Duration) time.Duration {
	if p.done {
		return tick
	}
	p.setTime(local)
	wait := p.fetcher.pursueDownloads()
	p.joiner.pursueJoin()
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
	wait = min(wait, p.sender.sendAxes(), p.objects.Advance(), p.dealing.work())
	if p.since(p.choresAt) >= choresEvery {
		p.choresAt = p.now.Ran
		p.chores()
	}
	if p.state.Tick != before {
		wait = 0 // The roster may have changed what is due.
	}
	return max(min(wait, p.server.serveParcels(wait)), 0)
}

// chores runs about once a tick.
func (p *Member) chores() {
	if p.withdrawing {
		p.pursueWithdrawal()
		return
	}
	p.surveyor.measure()
	if p.Leading() && p.Steady() {
		p.host.reviewMembers()
		p.host.renewInvitation()
	}
	p.fetcher.readyGame()
	p.server.tidyShelf()
	if from := p.state.Member(p.behindOf); from != nil {
		p.joiner.reloadFrom(from)
	} else if from := p.state.Member(p.node.Status().Coordinator); p.suspended && from != nil {
		p.joiner.reloadFrom(from)
	}
	p.behindOf = 0
	if p.leaveBy != 0 {
		p.pursueLeave()
	} else if !p.state.Stewarded {
		p.forks.considerForks()
	}
}

func (p *Member) finish(last Event) {
	if !p.done {
		p.done = true
		p.emit(last)
	}
}

// State returns the confirmed state, or nil before the member is in. Do not change it.
func (p *Member) State() *room.State { return p.state }

// Node returns the tick protocol, for reading, or nil before the member is in.
func (p *Member) Node() *failover.Node { return p.node }

// Self returns this member's member number.
func (p *Member) Self() wire.Member { return p.self }

// Header returns what this member's packets start with.
func (p *Member) Header() wire.Header { return p.out.Header }

// RoomTime returns the room time.
func (p *Member) RoomTime(local time.Duration) time.Duration {
	p.setTime(local)
	return p.now.Room
}
