package regions

import (
	"slices"
	"time"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/member"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

const (
	// lingerFor is how long a peer stays in a region that none of its players sees any more.
	lingerFor = 1500 * time.Millisecond
	// frozenAfter is how long a room confirms nothing before it counts as frozen.
	frozenAfter = time.Second
	// strandedAfter is how long a member is cut off from a region that lives before it joins afresh.
	strandedAfter = 6 * time.Second
	// memberHold is how long a room keeps a member that is out of reach.
	memberHold = 10 * time.Second
	// directorySeats leave room for stewards that come and go.
	directorySeats = 32
)

// An outpost is a peer's membership of one of the world's rooms.
type outpost struct {
	peer               *Peer
	region, generation int
	branch             uint32
	member             *member.Member
	// priority is above 0 while the directory has this peer for a steward.
	priority int
	// stamp is that of the address by which it joins.
	stamp time.Duration

	// officers are as last confirmed, the coordinator first. The directory's changed at officersAt.
	officers   []officer
	officersAt time.Duration
	// While it coordinates, it has one of these.
	steward   *steward
	registrar *registrar

	wakeAt, joinedAt, wantedAt, watchedAt, rankedAt, doubtedAt time.Duration
	// changed: a frame has been confirmed since it last advanced.
	changed, leaving, done bool
}

// stewardPriority puts a server, or any peer with --priority, ahead of other stewards.
func stewardPriority(own int) int { return 1 + min(max(own, 0), 1) }

func (p *Peer) outpost(region int) *outpost {
	for _, o := range p.outposts {
		if o.region == region && !o.done {
			return o
		}
	}
	return nil
}

func (p *Peer) newOutpost(region, generation, priority int) (*outpost, member.Config) {
	o := &outpost{
		peer: p, region: region, generation: generation, branch: uint32(generation*(p.shape.Count()+1) + region + 1), priority: priority,
		wakeAt: p.local, joinedAt: p.local, wantedAt: p.local, watchedAt: never, rankedAt: p.local, doubtedAt: never,
	}
	t := directoryType(p.shape, p.cfg.Plan.Seats)
	if region != theDirectory {
		t = regionType(p.cfg.Game, p.cfg.Plan, p.shape, region)
	}
	own := p.cfg.Member
	return o, member.Config{
		Machine: own.Machine, Seed: p.rand.Uint64(), FlagTicks: own.FlagTicks,
		Applicant: wire.Applicant{Contact: own.Contact, Name: own.Name, Priority: priority},
		Catalog:   func(room.GameRef) (*games.Type, error) { return t, nil },
	}
}

func (p *Peer) add(o *outpost) {
	if p.outposts = append(p.outposts, o); p.witness != nil {
		p.witness.Joined(o.region, o.member)
	}
}

func (p *Peer) host(region, generation, priority int, saved []byte) (err error) {
	o, cfg := p.newOutpost(region, generation, priority)
	world := p.cfg.Settings
	// A region has its own players as members, and those of its neighbours who see into it.
	plan := room.Plan{Game: room.GameRef{Name: p.cfg.Plan.Game.Name}, MinSeats: 1, Seats: min(4*p.cfg.Plan.Seats+directorySeats, room.MaxSeats), DropIn: true}
	settings := room.Settings{
		ID: world.ID, Strategy: world.Strategy, Groups: world.Groups, Grace: world.Grace, Hold: memberHold,
		Invitation: world.Kinship, Private: true, Stewarded: true,
	}
	if region == theDirectory {
		plan.Seats, settings.Strategy, settings.Groups = directorySeats, failover.Reelect, 0 // No screen waits for its frames.
	}
	settings.MemberLimit = plan.Seats
	o.member, err = member.Host(cfg, o, p.local, settings, plan, func(state *room.State) error {
		state.Branch = o.branch
		return state.BeginEmpty(saved)
	})
	if err == nil {
		p.add(o)
	}
	return err
}

func (p *Peer) join(a address, priority int) {
	contacts := slices.DeleteFunc(slices.Clone(a.Contacts), func(c wire.Contact) bool { return c.Key == p.key })
	if len(contacts) == 0 || p.parting != nil && !p.plays() {
		return
	}
	o, cfg := p.newOutpost(a.Region, a.Generation, priority)
	o.stamp, o.member = a.Stamp, member.JoinBranch(cfg, o, p.local, p.cfg.Settings.ID, o.branch, p.pass, contacts)
	p.add(o)
}

func (p *Peer) onCall(m *call) {
	if m.Region >= p.shape.Count() || p.parting != nil {
		return
	}
	p.learn(m.address, true)
	switch o := p.outpost(m.Region); {
	case o != nil && o.generation == m.Generation:
		o.priority, o.rankedAt = m.Priority, min(o.rankedAt, p.local-retryAfter/2)
	case o != nil || m.Priority == 0 || m.Generation < p.book.page(m.Region).Generation:
	case m.Host == 0:
		p.join(m.address, m.Priority)
	case m.Host == p.run && m.Region != theDirectory && p.hosted[m.Region] < m.Generation:
		var w games.Writer
		w.Bytes(m.Rest)
		p.hosted[m.Region] = m.Generation
		if err := p.host(m.Region, m.Generation, m.Priority, w.Data); err != nil {
			p.err = err
		}
	}
}

func (o *outpost) entered() bool {
	return o.member.State() != nil && o.member.State().Timeline() != nil
}
func (o *outpost) frozen() bool { return o.member.Stalled() > frozenAfter }

// ledger returns the region for all but its game, which may stand in a prediction.
func (o *outpost) ledger() *region    { return o.member.State().Timeline().Predicted().(*region) }
func (o *outpost) confirmed() *region { return o.member.State().Timeline().Confirmed().(*region) }

func (o *outpost) predicted() *region {
	o.member.RoomTime(o.peer.local)
	game, _ := o.member.Predicted()
	return game.(*region)
}

func (o *outpost) directory() *directory { return o.member.State().Timeline().Predicted().(*directory) }

func (o *outpost) isAheadOf(other *outpost) bool {
	return o.generation > other.generation || o.generation == other.generation && o.member.State().Tick > other.member.State().Tick
}

// submit sends the room's game an input. Whoever calls it repeats what has no effect, so a refusal is only a delay.
func (o *outpost) submit(op games.Opcode, f form) bool {
	me, packet := o.member.State().Member(o.member.Self()), games.Packet{Op: op}
	if o.wakeAt = o.peer.local; f != nil {
		packet.Data = encode(f)
	}
	if op == opMove && o.region != theDirectory {
		return me != nil && o.member.Send(o.peer.local, me.Session, packet) == nil
	}
	// No screen predicts the rest, so it is not sent ahead of its frame.
	return o.member.Unconfirmed() < maxBacklog && o.member.Submit(o.peer.local, room.Input(room.Own, packet)) == nil
}

// Loaded implements member.Listener.
func (o *outpost) Loaded(state *room.State) {
	o.changed = true
	o.noteOfficers(state)
}

// Applied implements member.Listener.
func (o *outpost) Applied(state *room.State, _ *wire.Frame, applied *room.Applied) {
	if o.changed = true; applied.Reordered || state.Tick%8 == 0 {
		o.noteOfficers(state)
	}
	if applied.Ended {
		o.peer.err = &room.Error{Code: "game", Message: state.Match.Outcome}
	}
	if o.region == theDirectory || !o.entered() {
		return
	}
	if r := o.ledger(); o.peer.greeted && lastLine(r.Lines) > o.peer.talk.heard {
		o.peer.hear(r.Lines)
	}
	if o.steward != nil && slices.ContainsFunc(applied.GameInputs, bringsTraveller) {
		o.member.Announce()
	}
	for _, player := range o.peer.players {
		player.onStep(o, applied.Output.Messages)
	}
}

func bringsTraveller(in games.Input) bool {
	var l letter
	return in.Op == opLetter && decode(in.Data, &l) && l.Parcel != nil && l.Parcel.Traveller != nil
}

func (o *outpost) noteOfficers(state *room.State) {
	var officers []officer
	for _, m := range state.Members {
		if is := (officer{m.Contact, state.IsVoter(m.ID), m.Priority > 0}); m.ID == state.Coordinator {
			officers = slices.Insert(officers, 0, is)
		} else if m.Present() && (is.Voter || is.Steward) {
			officers = append(officers, is)
		}
	}
	if officers = officers[:min(len(officers), maxContacts)]; sameOfficers(officers, o.officers) {
		return
	}
	if o.officers = officers; o.region == theDirectory && state.Timeline() != nil {
		o.officersAt = state.Timeline().Predicted().(*directory).Zero + state.Tick.Due() + 1
	}
}

func sameOfficers(a, b []officer) bool {
	return slices.EqualFunc(a, b, func(x, y officer) bool {
		return x.Key == y.Key && x.Voter == y.Voter && x.Steward == y.Steward && slices.Equal(x.Addrs, y.Addrs)
	})
}

func voters(officers []officer) (contacts []wire.Contact) {
	for _, o := range officers {
		if o.Voter {
			contacts = append(contacts, o.Contact)
		}
	}
	return contacts
}

func (o *outpost) advance() {
	p := o.peer
	if o.done {
		return
	}
	o.wakeAt = p.local + o.member.Advance(p.local)
	if o.changed && o.entered() {
		o.changed = false
		o.coordinate()
	}
	if p.witness != nil {
		p.witness.Advanced(p.local, o.region, o.member)
	}
	out := o.member.Output()
	for _, c := range out.Contacts {
		p.cfg.Driver.Learn(c)
	}
	if len(out.Packets) > 0 {
		p.cfg.Driver.Send(out.Packets)
	}
	for _, e := range out.Events {
		o.done = o.done || e.Kind == member.Left || e.Kind == member.Failed
	}
	o.member.Done()
}

// coordinate does a coordinator's work after a confirmation.
func (o *outpost) coordinate() {
	switch leads := o.member.Leading() && o.member.Steady(); {
	case !leads:
		o.steward, o.registrar = nil, nil
	case o.region == theDirectory:
		if o.registrar == nil {
			o.registrar = newRegistrar(o)
		}
		o.registrar.tend()
	default:
		if o.steward == nil {
			o.steward = newSteward(o)
		}
		o.steward.tend()
	}
}

func (o *outpost) leave() {
	if !o.leaving {
		o.leaving, o.wakeAt = true, o.peer.local
		o.member.Leave(o.peer.local)
	}
}

// review keeps the room told of this peer's standing, and leaves one in which it has no more part.
func (o *outpost) review() {
	p, page := o.peer, o.peer.book.page(o.region)
	wanted := p.local-o.wantedAt < lingerFor
	if !o.entered() {
		outdated := page.Stamp != o.stamp && p.local-o.joinedAt > 2*retryAfter && o.member.Progress().Total == 0
		o.done = o.done || outdated || !wanted && o.priority == 0
		return
	}
	state := o.member.State()
	if o.frozen() || !o.member.Leading() {
		o.steward, o.registrar = nil, nil
	}
	if me := state.Member(o.member.Self()); me != nil && me.Priority != o.priority && p.due(&o.rankedAt, retryAfter) {
		_ = o.member.Submit(p.local, room.PriorityInput(o.priority)) // It is tried again.
	}
	// Only the directory knows whether a silent room has ended, is frozen, or has left this member behind.
	idle := o.region != theDirectory && o.ledger().Phase != awake
	if (o.frozen() || idle) && p.due(&o.doubtedAt, time.Second) {
		p.toDirectory(&ask{Region: o.region})
	}
	lives := p.local-page.vouchedAt < time.Second && page.Phase == awake && !page.Frozen
	switch {
	case o.member.Stalled() > strandedAfter+p.helloEvery && lives:
		o.done = true
	case !wanted && o.priority == 0 && !state.IsVoter(o.member.Self()):
		o.leave()
	case wanted && !idle && o.region != theDirectory && o.ledger().Now-o.ledger().UsedAt > SleepAfter/2 && p.due(&o.watchedAt, time.Second):
		o.submit(opWatch, nil)
	}
}
