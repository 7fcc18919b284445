package member

import (
	"cmp"
	"slices"
	"time"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

const (
	// rivalMemory is how long a beacon is believed.
	rivalMemory = 1500 * time.Millisecond
	// meetingTime is the longest gap in one run of beacons.
	meetingTime = 10 * time.Second
	// maxKnown bounds the past members that a member remembers.
	maxKnown = room.MaxMembers + 64
)

// forks is what a member knows of other branches of its room.
type forks struct {
	*Member
	// known lists members past and present, oldest first. A fork looks among
	// them for the room that it left, and only they are heeded about branches.
	known  []wire.Contact
	rivals []rival // one for each key that has spoken from another branch
	// metTick is the confirmed tick when a run of beacons began, whose latest was at beaconAt.
	metTick  wire.Tick
	beaconAt time.Duration
}

type rival struct {
	key    string
	branch uint32
	wire.Beacon
	at time.Duration
}

func (p *forks) knownIndex(key string) int {
	return slices.IndexFunc(p.known, func(c wire.Contact) bool { return c.Key == key })
}

// Knows reports whether a key is, or lately was, a member's.
func (p *Member) Knows(key string) bool { return p.forks.knownIndex(key) >= 0 }

func (p *forks) remember(m *room.Member) {
	l := p.surveyor.linkTo(m.ID)
	if m.Key == p.cfg.Key || m.Leaving == room.Replaced || l.remembered && slices.Equal(l.addrs, m.Addrs) {
		return
	}
	l.remembered, l.addrs = true, m.Addrs
	if i := p.knownIndex(m.Key); i >= 0 {
		p.known = slices.Delete(p.known, i, i+1)
	} else if len(p.known) >= maxKnown {
		oldest := slices.IndexFunc(p.known, func(c wire.Contact) bool { return p.state.MemberByKey(c.Key) == nil })
		p.known = slices.Delete(p.known, max(oldest, 0), max(oldest, 0)+1)
	}
	p.known = append(p.known, m.Contact)
	p.out.Contacts = append(p.out.Contacts, m.Contact)
}

// beacon claims life only after a confirmation made since the branches met. A
// machine that has just woken feels alive, and may be all that is left.
func (p *forks) beacon(to string) {
	if p.since(p.beaconAt) > meetingTime || p.metTick == 0 {
		p.metTick = p.state.Tick
	}
	p.beaconAt = p.now.Ran
	confirming := p.state.Tick > p.metTick && p.Stalled() < failover.VoterSilence/2 && p.Steady()
	staying := p.joiner.attempt == nil && p.leaveBy == 0
	// A survivor that is about to fork has more of the match than a save has.
	tooNew := p.state.Branch&room.Reopened != 0 && p.state.Tick.Due() < p.state.Grace+turnTime
	p.out.SendKey(to, p.beaconOf(confirming && staying && !tooNew))
}

func (p *forks) beaconOf(live bool) *wire.Beacon {
	b := &wire.Beacon{Live: live, Members: p.state.Present()}
	if n := len(p.state.Ancestors); p.state.Sole && n > 0 {
		b.Sole, b.Parent = true, p.state.Ancestors[n-1].Branch
	}
	return b
}

// callOnPastMembers is a fork's search for other branches: any answer from one is a beacon.
// One that has answered is called on in every round, however many others there are to try.
func (p *forks) callOnPastMembers(round int) {
	if p.state.Branch == 0 || p.state.Stewarded || len(p.known) == 0 {
		return
	}
	key := p.known[round%len(p.known)].Key
	if m := p.state.MemberByKey(key); m == nil || m.Away {
		p.out.SendKey(key, &wire.Ping{})
	}
	if n := len(p.rivals); n > 0 && p.rivals[n-1].key != key && p.since(p.rivals[n-1].at) < meetingTime {
		p.out.SendKey(p.rivals[n-1].key, &wire.Ping{})
	}
}

func (p *forks) onOtherBranch(from string, branch uint32, msg wire.Message) {
	if !p.Knows(from) {
		return
	}
	b, ok := msg.(*wire.Beacon)
	if !ok {
		if p.strangers.Take(p.local, strangerRate) {
			p.beacon(from)
		}
		return
	}
	if !p.trusts(from) {
		return
	}
	p.rivals = slices.DeleteFunc(p.rivals, func(r rival) bool { return r.key == from || p.since(r.at) > rivalMemory })
	p.rivals = append(p.rivals, rival{from, branch, *b, p.now.Ran})
}

// beats orders branches: the original, then more members, then the lower number.
func (r rival) beats(branch uint32, members int) bool {
	if r.branch == 0 || branch == 0 {
		return r.branch == 0 && branch != 0
	}
	return r.Members > members || r.Members == members && r.branch < branch
}

func (p *forks) bestRival() *rival {
	var best *rival
	for i, r := range p.rivals {
		if r.Live && p.since(r.at) <= rivalMemory && (best == nil || r.beats(best.branch, best.Members)) {
			best = &p.rivals[i]
		}
	}
	return best
}

// deserted reports whether so many voters have gone for good, to other branches
// or by restarting, that this branch can never elect. Then the grace is not waited out.
func (p *forks) deserted() bool {
	voters, left := p.node.Status().Voters, 0
	for _, id := range voters {
		m := p.state.Member(id)
		elsewhere := m != nil && slices.ContainsFunc(p.rivals, func(r rival) bool { return r.key == m.Key && p.since(r.at) <= rivalMemory })
		if elsewhere || p.restarted(id) {
			left++
		}
	}
	return p.Stalled() > 4*tick && 2*left >= len(voters)
}

// restarted reports whether a member's key has lately been asking to join afresh.
func (p *forks) restarted(id wire.Member) bool {
	r := p.host.reviewed[id]
	return r != nil && p.since(r.restartAt) <= 3*askEvery && p.node.Member(id).Unheard > 8*tick
}

func (p *forks) considerForks() {
	impatient := p.patience.isOver(p.now.Ran, p.stall())
	switch r := p.bestRival(); {
	case p.joiner.attempt != nil && !p.joiner.attempt.reload:
	case r != nil:
		replaced := r.Sole && r.Parent == p.state.Branch && p.Stalled() > 4*tick
		if p.Stalled() >= p.state.Grace || p.deserted() || replaced || r.beats(p.state.Branch, p.state.Present()) {
			p.moveTo(*r)
		}
	case p.suspended:
	case p.Leading() && p.lostOnlyToReloads():
		p.fork(p.state.ForkAsSoleHeir)
	case impatient:
		p.fork(p.state.Fork)
	}
}

// lostOnlyToReloads reports whether the majority has gone, and every missing voter is a page that has been loaded again.
func (p *forks) lostOnlyToReloads() bool {
	if p.Stalled() <= stallSilence || len(p.rivals) > 0 {
		return false
	}
	var pending []wire.Input
	for _, m := range p.state.Members {
		pending = append(pending, p.node.Member(m.ID).Inputs...)
	}
	reloaded, voters, missing := p.state.Reloaded(pending), p.node.Status().Voters, 0
	for _, id := range voters {
		switch gone := slices.Contains(reloaded, id); {
		case gone && p.silent(id, stallSilence):
			missing++
		case !gone && p.silent(id, stallSilence):
			return false
		}
	}
	return 2*missing >= len(voters)
}

func (p *forks) stall() stall {
	s := stall{lasted: p.Stalled(), grace: p.state.Grace}
	if s.lasted <= 2*tick {
		return s
	}
	s.outOfSpares = wire.TickAt(p.now.Room)+1 >= p.state.Tick+failover.MaxSpares
	// A coordinator has no need to give up: it drops such voters and goes on.
	s.hopeless = !p.Leading() && len(p.rivals) == 0 && p.deserted()
	s.hearsMajority, s.bestSurvivor = p.hearsMajority(), p.bestSurvivor() == p.self
	s.soleHeir = p.isSoleHeir()
	s.onlyAsleep = p.state.Match.Over && p.missesOnlyBrowsers() && !p.wantsToGoOn()
	return s
}

func (p *forks) isSoleHeir() bool {
	log := p.node.Status()
	host := cmp.Or(log.Coordinator, p.state.Coordinator)
	silent := host != p.self && p.node.Member(host).Unheard > hostSilence+p.surveyor.roundTrip(host)
	return silent && len(log.Voters) == 2 && p.state.Present() == 2 && p.objects.WouldInheritFrom(host)
}

// hearsMajority reports whether most of the voters have spoken lately. In groups
// only the coordinator hears them all, so one that it still leads leaves this to it.
func (p *forks) hearsMajority() bool {
	log, heard := p.node.Status(), 0
	for _, id := range log.Voters {
		m := p.node.Member(id)
		if m.Unheard <= failover.VoterSilence || log.Leading && m.Unreported <= failover.VoterSilence {
			heard++
		}
	}
	return 2*heard > len(log.Voters) || !log.Leading && log.Unled <= failover.VoterSilence
}

func (p *forks) bestSurvivor() wire.Member {
	for _, m := range p.state.Members {
		if m.ID == p.self || m.Leaving == room.Staying && p.node.Member(m.ID).Unheard <= failover.VoterSilence && !p.restarted(m.ID) {
			return m.ID
		}
	}
	return p.self
}

func (p *forks) moveTo(r rival) {
	nonce := p.cfg.Nonce
	if slices.Contains(p.joiner.visited, r.branch) || len(p.joiner.visited) >= 64 {
		nonce = p.rand.Uint64()
	}
	p.joiner.try(attempt{contacts: []wire.Contact{{Key: r.key}}, nonce: nonce, branch: r.branch, exact: true})
}

// fork carries on from what screens show, with this member as the only voter.
func (p *forks) fork(branchOff func(uint32, wire.Member, wire.Epoch)) {
	me := p.state.Member(p.self)
	if me == nil || me.Leaving != room.Staying {
		p.fail("unreachable", "this peer's place in the room has ended and no member answers; join again")
		return
	}
	p.Output()
	branchOff(uint32(p.rand.Uint64())&^room.Reopened|1, p.self, p.node.Status().Epoch+1)
	p.node.SetRoster(p.state.Places())
	p.setBranch(p.state, p.self)
	p.setRoomTime(p.node.Fork(p.now, p.logPrefix()))
	p.loaded()
	p.applyConfirmed()
	for _, m := range p.state.Members {
		if m.ID != p.self {
			first := p.beaconOf(true)
			first.Members = 1
			p.out.Send(m.ID, first)
		}
	}
}
