package sim

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/machine"
	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/regions"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

// thinkEvery is how often a settler's bot looks.
const thinkEvery = 2 * wire.TickPeriod

// A Realm is a world of regions, on a World's machines.
type Realm struct {
	*World
	Plan  room.Plan
	Tally *regions.Tally
	// Counting counts the objects and players at every step that any region confirms, and in every save.
	Counting bool
	// Counts and Saves say how often that was done.
	Counts, Saves int
	// Saved is the latest save at any peer.
	Saved *regions.Save
	// MailDelay, unless 0, is the least time that mail between regions takes.
	MailDelay time.Duration
	// Steer, unless nil, may change what a bot observes.
	Steer func(*Settler, []games.Packet) []games.Packet
	// These, unless nil, watch the players.
	OnMessage          func(*Settler, games.Packet)
	OnCrossing, OnLook func(*Settler)

	game     *games.Type
	settings room.Settings
	// peers has those that have ended too, since one may have been the last to know what was confirmed.
	peers []*regions.Peer
}

// A Settler is one run of the program in a realm.
type Settler struct {
	*regions.Peer
	// Player is nil for one that only serves.
	Player  *regions.Player
	Machine *Machine
	// Steps counts the ticks that it has confirmed in all its rooms.
	Steps int
	// Heard has the world's chat.
	Heard []regions.Line
	// Rooms has its members, by region. The directory is -1.
	Rooms map[int]*member.Member
	// Still is set for a player whose bot does nothing.
	Still bool

	realm           *Realm
	bot             games.Bot
	ticks           map[*member.Member]wire.Tick
	origin          time.Duration
	wakeAt, thinkAt time.Duration
	crossings       int
	confirmed       bool
}

// NewRealm plans a world of a game. Settle opens it.
func (w *World) NewRealm(r Room, shape games.Regions) *Realm {
	realm := &Realm{World: w, Plan: w.Plan(r), settings: r.Settings}
	realm.settings.ID, realm.settings.Kinship = roomID, "kinship"
	realm.Plan.Game.Regions = shape.String()
	realm.game, _ = w.find(realm.Plan.Game)
	var err error
	if realm.Tally, err = regions.NewTally(realm.game, realm.Plan); err != nil {
		panic(err)
	}
	return realm
}

// AddSettler makes a machine whose key and address are as long as real ones.
func (r *Realm) AddSettler(delay time.Duration) *Machine {
	return r.Add(fmt.Sprintf("peer %-33d", len(r.Machines)+1), delay)
}

// Settlers returns those that are running.
func (r *Realm) Settlers() (running []*Settler) {
	for _, m := range r.Machines {
		if m.Settler != nil {
			running = append(running, m.Settler)
		}
	}
	return running
}

// Settle starts a process that joins by way of another or, with none, opens the world from its last save, if any.
func (r *Realm) Settle(m *Machine, role Role, via *Machine) *Settler {
	s := &Settler{Machine: m, realm: r, origin: r.Between(0, 10*time.Hour), Rooms: map[int]*member.Member{}, ticks: map[*member.Member]wire.Tick{}}
	cfg := regions.Config{
		Member: member.Config{
			Applicant: wire.Applicant{
				Contact: wire.Contact{Key: m.Name, Addrs: []string{"/ip4/198.51.100.100/udp/4747/quic-v1"}}, Name: fmt.Sprint("peer ", m.index+1), Priority: role.Priority,
			},
			Machine: machine.New(machine.Config{Key: m.Name, UplinkKbps: role.UplinkKbps}), Seed: r.rand.Uint64(),
		},
		Settings: r.settings, Plan: r.Plan, Game: r.game, Driver: s,
	}
	var err error
	if via == nil {
		r.peers = nil
		s.Peer, err = regions.Found(cfg, s.Local(), r.Saved)
	} else {
		s.Peer, err = regions.Enter(cfg, s.Local(), []wire.Contact{{Key: via.Name}})
	}
	if err != nil {
		panic(err)
	}
	if m.Settler, r.peers = s, append(r.peers, s.Peer); !role.Watch {
		s.Player = s.Play(s.ID(), cfg.Member.Name)
		s.bot = r.game.NewBot(0, r.rand.Uint64())
	}
	r.Logf("%s settles", s)
	s.step()
	return s
}

func (s *Settler) String() string { return fmt.Sprint("peer ", s.Machine.index+1) }

// ID returns its player's.
func (s *Settler) ID() string { return (&room.Session{Owner: s.Machine.Name}).Identity() }

// Local returns its monotonic clock.
func (s *Settler) Local() time.Duration {
	now := s.realm.Now
	return s.origin + now + now/1000*time.Duration(s.Machine.Drift)/1000
}

// Playing reports whether its player has a seat in a region that is not frozen.
func (s *Settler) Playing() bool { return s.Player != nil && s.Player.Trouble() == "" }

// Crash ends the process with no word to anyone.
func (s *Settler) Crash() {
	s.realm.Logf("%s crashes", s)
	s.Machine.Settler = nil
}

// Quit starts a clean exit.
func (s *Settler) Quit() {
	s.realm.Logf("%s quits", s)
	s.Leave(s.Local())
	s.step()
}

// Send implements regions.Driver.
func (s *Settler) Send(packets []wire.Packet) {
	var kept, last []byte
	for _, packet := range packets {
		if len(last) == 0 || &packet.Data[0] != &last[0] { // A broadcast shares its bytes.
			kept, last = s.realm.keep(packet.Data), packet.Data
		}
		switch r, to, data := s.realm, s.realm.byKey[packet.Key], kept; {
		case to == nil:
		case r.MailDelay > 0 && regions.IsMail(data):
			r.After(max(r.MailDelay-s.Machine.OneWay(to), 0), func() { r.send(s.Machine, to, data) })
		default:
			r.send(s.Machine, to, data)
		}
	}
}

// Learn implements regions.Driver.
func (*Settler) Learn(wire.Contact) {}

// Joined implements regions.Witness.
func (s *Settler) Joined(region int, m *member.Member) { s.Rooms[region] = m }

// Left implements regions.Witness.
func (s *Settler) Left(region int, m *member.Member) {
	if delete(s.ticks, m); s.Rooms[region] == m {
		delete(s.Rooms, region)
	}
}

// Advanced implements regions.Witness.
func (s *Settler) Advanced(_ time.Duration, region int, m *member.Member) {
	for _, e := range m.Output().Events {
		if e.Kind == member.Desync || e.Kind == member.Reset {
			s.realm.Failf("%s fell out of step in region %d at tick %d", s, region, e.Tick)
		}
	}
	if m.State() == nil || m.State().Tick == s.ticks[m] {
		return
	}
	if last, known := s.ticks[m]; known {
		s.Steps += int(m.State().Tick - last)
	}
	s.ticks[m], s.confirmed = m.State().Tick, s.confirmed || m.Leading()
}

func (s *Settler) handle(e event) {
	switch {
	case e.packet != nil:
		s.Receive(s.Local(), e.from.Name, e.packet)
	case e.at == s.wakeAt:
		s.wakeAt = 0
	default:
		return
	}
	s.step()
}

func (s *Settler) step() {
	r := s.realm
	if s.Player != nil && r.Now >= s.thinkAt {
		s.thinkAt = r.Now + thinkEvery
		s.think()
	}
	wait := s.Advance(s.Local())
	if s.Heard = append(s.Heard, s.Peer.Heard()...); s.Player != nil && s.Player.Crossings != s.crossings {
		if s.crossings = s.Player.Crossings; r.OnCrossing != nil {
			r.OnCrossing(s)
		}
	}
	if s.confirmed {
		s.confirmed = false
		r.count(s)
	}
	if err := (*room.Error)(nil); s.Err() != nil && (!errors.As(s.Err(), &err) || err.Code != "unreachable") {
		r.Failf("%s failed: %v", s, s.Err())
	} else if s.Done() || s.Err() != nil {
		s.Machine.Settler = nil
	}
	if at := r.Now + wait + wait/1000 + time.Microsecond; s.wakeAt == 0 || at < s.wakeAt-100*time.Microsecond {
		s.wakeAt = at
		r.queue.push(event{at: at, to: s.Machine})
	}
}

func (s *Settler) think() {
	for _, m := range s.Player.Messages() {
		if s.realm.OnMessage != nil {
			s.realm.OnMessage(s, m)
		}
	}
	if s.realm.OnLook != nil {
		s.realm.OnLook(s)
	}
	if s.Still {
		return
	}
	seen := s.Player.Observe(s.Local(), true)
	if s.realm.Steer != nil && len(seen) > 0 {
		seen = s.realm.Steer(s, seen)
	}
	for _, move := range s.bot.Act(seen) {
		_ = s.Player.Send(s.Local(), move) // It sees that nothing happened.
	}
}

// count follows a confirmation by one of a settler's rooms.
func (r *Realm) count(s *Settler) {
	if save := s.Saved(); save != nil && (r.Saved == nil || save.Cut > r.Saved.Cut) {
		r.Saved, r.Saves = new(*save), r.Saves+1
		r.Saved.Parts = slices.Clone(save.Parts)
		if r.Counting {
			if census, err := r.Tally.OfSave(save); err != nil || !census.Sound() {
				r.Failf("save %d is no cut: %+v, %v", save.Cut, census, err)
			}
		}
	}
	if !r.Counting {
		return
	}
	if census, ok := r.Census(); ok {
		if r.Counts++; !census.Sound() {
			r.Failf("not everything has one owner: %+v", census)
		}
	}
}

// Census counts the world as it stands. ok is false if that cannot be told.
func (r *Realm) Census() (census regions.Census, ok bool) { return r.Tally.OfPeers(r.peers) }
