package sim

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/understudy/understudy/clock"
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/machine"
	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/seat"
	"github.com/understudy/understudy/internal/core/wire"
)

const (
	roomID      = 0x5151
	coarseTimer = 16 * time.Millisecond
)

// A Process is one run of the program on a machine.
type Process struct {
	*member.Member
	Machine *Machine
	Role    Role
	// Events are all that the peer has reported.
	Events []member.Event

	serial  int
	origin  time.Duration // what its monotonic clock reads at true time 0
	wakeAt  time.Duration
	spins   int
	stopped bool // paused or asleep
	asleep  bool
	sleptAt time.Duration
	upSince time.Duration
	leaving bool
	waiting []event // packets that came while it was paused
	timeAt  time.Duration
	engine  *Engine
	frozen  bool
	seating
	record
}

// Role is how a process asks to take part.
type Role struct {
	Watch, Bot bool
	// Browser has no seat until it brings in a guest.
	Browser  bool
	Priority int
	// Power and UplinkKbps are what it tells the rank table.
	Power, UplinkKbps int
	// Secret replaces the room's, to get the password wrong.
	Secret string
	// Invitation, unless empty, is shown in place of the password.
	Invitation string
}

// Room describes a room to open. Zero values get the defaults of a real one.
type Room struct {
	room.Settings
	// Secret is the password, if there is one.
	Secret      string
	Game        string
	Options     map[string]string
	Seats, Bots int
}

func (w *World) find(ref room.GameRef) (*games.Type, error) {
	if i := slices.IndexFunc(w.types, func(t *games.Type) bool { return t.Name == ref.Name }); i >= 0 {
		return w.types[i], nil
	}
	return nil, fmt.Errorf("unknown game %q", ref.Name)
}

// find is the machine's catalog, in which a module must have been fetched.
func (m *Machine) find(ref room.GameRef) (*games.Type, error) {
	if ref.Digest != "" && m.modules[ref.Digest] == nil {
		return nil, room.ErrNoModule
	}
	return m.world.find(ref)
}

func (m *Machine) addModule(game room.GameRef, module []byte) {
	if !bytes.Equal(module, m.world.modules[game.Name]) {
		m.world.Failf("%s fetched other bytes than those of %s", m.Name, game.Name)
	}
	m.modules = map[string][]byte{game.Digest: module}
}

// Plan returns the plan for a room's game.
func (w *World) Plan(r Room) room.Plan {
	t, err := w.find(room.GameRef{Name: r.Game})
	if err != nil {
		panic(err)
	}
	options, err := t.Resolve(r.Options)
	if err != nil {
		panic(err)
	}
	plan := room.Plan{
		Game: room.GameRef{Name: t.Name, Rules: t.Rules}, Options: options, Seed: w.rand.Uint64(),
		MinSeats: t.MinSeats, Seats: min(max(r.Seats, t.MinSeats), t.MaxSeats), Bots: r.Bots, Teams: t.Teams, DropIn: t.DropIn, AwaitAll: true,
		NoLobby: t.HasObjects,
	}
	if w.modules[t.Name] != nil {
		plan.Game.Digest = "digest of " + t.Name
	}
	if r.Seats == 0 {
		plan.Seats, plan.AwaitAll = t.MaxSeats, false
	}
	return plan
}

func (m *Machine) start(role Role) (*Process, member.Config) {
	w := m.world
	w.started++
	// Clocks start hours apart, and nothing may depend on that.
	p := &Process{Machine: m, Role: role, serial: w.started, origin: w.Between(0, 10*time.Hour), upSince: w.Now}
	m.Process = p
	return p, member.Config{
		Applicant: wire.Applicant{Contact: wire.Contact{Key: m.Name}, Name: m.Name, Priority: role.Priority, Watch: role.Watch, Bot: role.Bot, Browser: role.Browser},
		Catalog:   m.find, ModuleBytes: func(digest string) []byte { return m.modules[digest] },
		Seed: w.rand.Uint64(), FlagTicks: w.FlagTicks, Entropy: sha256.Sum256(fmt.Append(nil, p.origin, p.serial)), DeviceSeed: m.DeviceSeed(),
		Machine: machine.New(machine.Config{Key: m.Name, Power: role.Power, UplinkKbps: role.UplinkKbps}),
		Far: func(key string) bool {
			return slices.ContainsFunc(w.Machines, func(other *Machine) bool { return other.Name == key && other.Network != m.Network })
		},
	}
}

// Host starts a process that opens a room.
func (m *Machine) Host(r Room, role Role) *Process {
	r.ID, r.Name, r.Kinship, m.world.secret = roomID, m.Name, "kinship", r.Secret
	r.Invitation = "first invitation"
	if r.Grace == 0 {
		r.Grace = 5 * time.Second
	}
	if r.Hold == 0 {
		r.Hold = 90 * time.Second
	}
	if r.MemberLimit == 0 {
		r.MemberLimit = room.MaxMembers
	}
	p, cfg := m.start(role)
	cfg.Password = r.Secret
	plan := m.world.Plan(r)
	m.addModule(plan.Game, m.world.modules[r.Game])
	p.Member, _ = member.Host(cfg, p, p.Local(), r.Settings, plan, nil) // Only prepare can fail.
	m.world.Logf("%s hosts %s, %v", m.Name, r.Game, r.Strategy)
	p.step()
	return p
}

// Join starts a process that joins by way of other machines.
func (m *Machine) Join(role Role, via ...*Machine) *Process {
	contacts := make([]wire.Contact, len(via))
	for i, other := range via {
		contacts[i].Key = other.Name
	}
	p, cfg := m.start(role)
	var pass []byte
	if role.Invitation != "" {
		pass = room.Pass(role.Invitation, m.Name)
	} else {
		cfg.Password = cmp.Or(role.Secret, m.world.secret)
	}
	p.Member = member.Join(cfg, p, p.Local(), roomID, pass, contacts)
	m.world.Logf("%s joins by way of %s", m.Name, via[0].Name)
	p.step()
	return p
}

// In reports whether the process has got into the room.
func (p *Process) In() bool { return p.Member != nil && p.State() != nil }

// Local returns its monotonic clock.
func (p *Process) Local() time.Duration {
	now := p.Machine.world.Now
	return p.origin + now + now/1000*time.Duration(p.Machine.Drift)/1000
}

// Session returns its own session, or nil.
func (p *Process) Session() *room.Session {
	if !p.In() {
		return nil
	}
	if p.Role.Browser {
		return p.State().SessionOf(room.Guest, seat.GuestID(p.Machine.guestKey()))
	}
	return p.State().SessionOf(room.Player, p.Machine.Name)
}

func (p *Process) active() bool { return p.Machine.Process == p && !p.stopped }

// Input sends a packet for the process's own session.
func (p *Process) Input(packet games.Packet) error {
	x := p.Session()
	if x == nil || !p.active() {
		return fmt.Errorf("%s is not in the room", p.Machine.Name)
	}
	defer p.step()
	return p.Send(p.Local(), x.ID, packet)
}

// Crash ends the process with no word to anyone.
func (p *Process) Crash() {
	p.Machine.world.Logf("%s crashes", p.Machine.Name)
	p.Machine.Process = nil
}

// Quit starts a clean exit.
func (p *Process) Quit() {
	if p.active() {
		p.Machine.world.Logf("%s quits", p.Machine.Name)
		p.leaving = true
		p.Leave(p.Local())
		p.step()
	}
}

// Pause stops the process, as SIGSTOP does: its clock runs on and packets wait.
func (p *Process) Pause() {
	p.Machine.world.Logf("%s is paused", p.Machine.Name)
	p.stopped = true
}

// Sleep stops the machine: its monotonic clock too, and packets are lost.
func (p *Process) Sleep() {
	if !p.stopped {
		p.Machine.world.Logf("%s sleeps", p.Machine.Name)
		p.stopped, p.asleep, p.sleptAt = true, true, p.Local()
	}
}

// Freeze stops a page, as a phone that locks does: its clock runs on, and packets are lost.
func (p *Process) Freeze() {
	p.Machine.world.Logf("%s is frozen", p.Machine.Name)
	p.stopped, p.frozen = true, true
}

// Resume undoes Pause, Sleep or Freeze.
func (p *Process) Resume() {
	if !p.stopped || p.Machine.Process != p {
		return
	}
	p.Machine.world.Logf("%s resumes", p.Machine.Name)
	if p.asleep {
		p.origin -= p.Local() - p.sleptAt
	}
	waiting := p.waiting
	p.hidden = false
	p.stopped, p.asleep, p.frozen, p.waiting, p.upSince = false, false, false, nil, p.Machine.world.Now
	p.wake()
	for _, e := range waiting {
		p.Machine.receive(e.from, e.packet)
	}
}

// Jump moves its monotonic clock forward, as a virtual machine's can.
func (p *Process) Jump(by time.Duration) {
	p.Machine.world.Logf("%s's clock jumps by %v", p.Machine.Name, by)
	p.origin, p.upSince = p.origin+by, p.Machine.world.Now
}

func (m *Machine) receive(from *Machine, packet []byte) {
	switch p := m.Process; {
	case p == nil || p.asleep || p.frozen:
	case p.stopped:
		if len(p.waiting) < socketBuffer || len(packet) > wire.MaxDatagram {
			p.waiting = append(p.waiting, event{from: from, packet: packet})
		}
	default:
		p.Receive(p.Local(), from.Name, packet)
		p.step()
	}
}

// Inject hands the process a packet, as if from another machine.
func (p *Process) Inject(from *Machine, packet []byte) { p.Machine.receive(from, packet) }

func (p *Process) wake() {
	p.wakeAt = 0
	if !p.stopped {
		p.step()
	}
}

// step lets the peer do what is due, carries out its work, and checks it.
func (p *Process) step() {
	m, w := p.Machine, p.Machine.world
	wait := p.Advance(p.Local())
	if w.Bots {
		for _, thought := range p.Thoughts() {
			thought.Think()
			p.Act(p.Local(), thought)
		}
	}
	if w.Seats {
		p.tendSeat()
	}
	if w.OnStep != nil {
		w.OnStep(p)
	}
	out := p.Output()
	var kept, last []byte
	for _, packet := range out.Packets {
		if len(last) == 0 || &packet.Data[0] != &last[0] { // A broadcast shares its bytes.
			kept, last = w.keep(packet.Data), packet.Data
		}
		if to := w.byKey[packet.Key]; to != nil {
			w.send(m, to, kept)
		}
	}
	if w.OnFrame != nil {
		for _, a := range out.Arrivals {
			w.OnFrame(p, uint32(a.Tick))
		}
	}
	if out.TimeFrom != "" {
		p.askTime(w.byKey[out.TimeFrom])
	}
	if out.Needs.Digest != "" {
		p.Fetch(out.Needs)
	}
	if out.Fetched.Bytes != nil {
		m.addModule(out.Fetched.Game, out.Fetched.Bytes)
	}
	for _, e := range out.Events {
		p.onEvent(e)
	}
	p.Done()
	p.check()

	p.spins++
	if wait > 0 {
		p.spins = 0
	} else if p.spins > 10_000 {
		w.Failf("%s never waits", m.Name)
	}
	at := w.Now + wait + wait/1000 + time.Microsecond // Never early, whatever the drift.
	if m.CoarseTimers && wait > 0 {
		at += coarseTimer - at%coarseTimer
	}
	if p.wakeAt == 0 || at < p.wakeAt-100*time.Microsecond {
		p.wakeAt = at
		w.queue.push(event{at: at, to: m})
	}
}

// askTime plays out an NTP exchange, one at a time as the real driver does.
func (p *Process) askTime(server *Machine) {
	const ntpBytes, timeout = 55, 1500 * time.Millisecond
	w, header, sent := p.Machine.world, p.Header(), p.Local()
	if w.Now < p.timeAt {
		return
	}
	p.timeAt = w.Now + timeout
	up, ok := w.travel(p.Machine, server, ntpBytes)
	if !ok {
		return
	}
	w.After(up, func() {
		other := server.Process
		if other == nil || !other.active() || !other.In() || other.Header().Branch != header.Branch {
			return
		}
		told := other.RoomTime(other.Local())
		if down, ok := w.travel(server, p.Machine, ntpBytes); ok {
			w.After(down, func() {
				if p.active() {
					now := p.Local()
					p.timeAt = 0
					p.AddTimeSample(now, server.Name, header, clock.Sample{Offset: told - (sent+now)/2, RoundTrip: now - sent})
				}
			})
		}
	})
}
