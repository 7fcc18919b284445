package member

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/understudy/understudy/failover"
	"github.com/understudy/understudy/internal/core/ratelimit"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

var (
	// strangerRate bounds the answers to peers that are not members, and so
	// guesses at the password.
	strangerRate = ratelimit.Rate{Every: 4 * time.Millisecond, Burst: 600}
	admitRate    = ratelimit.Rate{Every: tick, Burst: 64}
)

const (
	// stallSilence is how long a voter goes unheard before it ranks low.
	stallSilence = 6 * tick
	// delayStep is the least change in a member's delay worth replicating, in milliseconds.
	delayStep = 10
)

// host is what a member does for others: letting them in and, as coordinator,
// telling the room how they fare.
type host struct {
	*Member
	admitting  map[string]time.Duration // by key: when its admission was submitted
	admissions ratelimit.Bucket
	invitedAt  time.Duration // it last drew an invitation
	reviewed   map[wire.Member]*review
	ushered    []string // the latest keys that were given a foyer, which may fetch its module
}

type review struct {
	offer      *wire.Welcome // the last snapshot taken for it
	welcomedAt time.Duration
	loadingAt  time.Duration // it last asked for part of a parcel
	presenceAt time.Duration
	presence   room.Presence
	delayAt    time.Duration
	restartAt  time.Duration // a new process with its key asked to join
}

func (p *host) reviewOf(m wire.Member) *review {
	if p.reviewed == nil {
		p.reviewed = map[wire.Member]*review{}
	}
	if p.reviewed[m] == nil {
		p.reviewed[m] = &review{welcomedAt: never, loadingAt: never, presenceAt: never, delayAt: never, restartAt: never}
	}
	return p.reviewed[m]
}

func (p *host) onJoin(from string, header wire.Header, m *wire.Join) {
	// A member on its way to another branch lets nobody in, or two forks could swap members.
	moving := p.joiner.attempt != nil && !p.joiner.attempt.reload
	if p.state == nil || p.suspended || moving || !p.strangers.Take(p.local, strangerRate) {
		return
	}
	refuse := func(code, format string, args ...any) {
		p.out.SendKey(from, &wire.Refusal{Code: code, Message: fmt.Sprintf(format, args...)})
	}
	var admitted *room.Member // under this nonce
	if i := slices.IndexFunc(p.state.Members, func(x *room.Member) bool { return x.Key == from && x.Nonce == m.Nonce }); i >= 0 {
		admitted = p.state.Members[i]
	}
	wantsReload := header.Sender != 0
	hasEnded := admitted != nil && admitted.Leaving != room.Staying || admitted == nil && p.state.WasMember(header.Sender)
	switch {
	case m.Version != wire.Version:
		refuse("version", "the room speaks protocol version %d and this peer speaks %d; run the same release on both", wire.Version, m.Version)
	case p.state.Bars(from):
		refuse("removed", "the room's owner removed you")
	case len(m.Proof) > 0:
		p.sellPass(from, m)
	case !p.admits(from, m):
		refuse("password", "this room needs its password or its latest invite")
	case p.state.Game.Regions != "":
		p.usher(from, m)
	case m.Exact && header.Branch != p.state.Branch:
		p.forks.beacon(from)
	case hasEnded:
		refuse(codeStale, "%d", m.Nonce)
	case admitted != nil && (wantsReload || p.Leading()):
		p.redirect(from, m)
		p.server.welcome(admitted)
	case wantsReload:
	case admitted == nil && p.state.Full(from):
		refuse("full", "the room is full, with %d members; try again when one leaves", p.state.MemberLimit)
	default:
		if old := p.state.MemberByKey(from); old != nil && admitted == nil && !m.Exact {
			p.reviewOf(old.ID).restartAt = p.now.Ran
		}
		if admitted == nil {
			p.patience.noteKnock(p.now.Ran, p.Knows(from))
		}
		p.redirect(from, m)
		if p.Leading() && p.Steady() {
			m.Key = from
			p.admit(m.Applicant)
		}
	}
}

func (p *host) admit(a wire.Applicant) {
	if p.admitting == nil {
		p.admitting = map[string]time.Duration{}
	}
	for key, at := range p.admitting {
		if p.since(at) > time.Second {
			delete(p.admitting, key)
		}
	}
	_, waiting := p.admitting[a.Key]
	if !waiting && p.Unconfirmed() < failover.MaxPending/2 && p.admissions.Take(p.local, admitRate) {
		p.admitting[a.Key] = p.now.Ran
		if p.submit(room.AdmitInput(a)) && len(p.state.Members) <= DirectRoom {
			p.node.Expedite()
		}
	}
}

// redirect gives a pass with it in an open room, since the coordinator may be on another network.
func (p *host) redirect(to string, join *wire.Join) {
	reply := wire.Redirect{Contacts: p.leaders()}
	if !p.state.Locked() && !bytes.Equal(join.Pass, p.state.PassFor(to)) {
		reply.Pass = p.state.PassFor(to)
	}
	p.out.SendKey(to, &reply)
}

// leaders names the coordinator and those most likely to succeed it.
func (p *host) leaders() (contacts []wire.Contact) {
	if m := p.state.Member(p.node.Status().Coordinator); m != nil {
		contacts = append(contacts, m.Contact)
	}
	for _, m := range p.state.Members {
		if m.Present() && m.ID != p.node.Status().Coordinator && len(contacts) < wire.MaxRedirect {
			contacts = append(contacts, m.Contact)
		}
	}
	return contacts
}

// reviewMembers tells the room who has gone silent or come back, and how far
// back each member's inputs may be dated.
func (p *host) reviewMembers() {
	for _, m := range p.state.Members {
		if m.Leaving != room.Staying {
			continue
		}
		r := p.reviewOf(m.ID)
		presence, changed := p.presenceOf(m)
		if changed && (presence != r.presence || p.since(r.presenceAt) > time.Second) {
			r.presence, r.presenceAt = presence, p.now.Ran
			if p.submit(room.PresenceInput(m.ID, presence)); m.ID == p.self && presence == room.Stalled {
				p.stepAside(m)
			}
		}
		if p.since(r.delayAt) < 2*time.Second || m.Away {
			continue
		}
		if most := p.delayOf(m.ID); most != 0 && (most > m.MaxLag || most < m.MaxLag-2*delayStep) {
			r.delayAt = p.now.Ran
			p.submit(room.DelayInput(m.ID, most, most-delayStep))
		}
	}
}

// stepAside hands over from behind a full uplink, without waiting there for the room to confirm why.
func (p *host) stepAside(me *room.Member) {
	if backup := p.state.Member(p.Backup()); backup != nil && backup.StalledUntil == 0 && !backup.Resting && me.StalledUntil == 0 {
		p.rankLast()
	}
}

// presenceOf returns what the room should be told of a member, and whether that is news.
func (p *host) presenceOf(m *room.Member) (presence room.Presence, isNews bool) {
	member := p.node.Member(m.ID)
	loading := p.since(p.reviewOf(m.ID).loadingAt) < room.LoadingHold/2
	switch {
	case member.Unreported > failover.VoterSilence && loading:
		return room.Loading, !m.Away || m.Since < p.state.Tick+wire.TickAt(room.LoadingHold/2)
	case member.Unreported > failover.VoterSilence:
		return room.Away, !m.Away
	case m.Away:
		return room.Back, member.Unreported < stallSilence && member.Held > 0
	}
	unfit := member.Lagging || member.Unreported > stallSilence+p.surveyor.roundTrip(m.ID)
	if m.ID == p.self {
		unfit = p.machine.Clogged(p.local)
	}
	// In a large room a member's silence may be its head's, and the news of it would add to the load.
	leadsOthers := len(p.state.Grouping) == 0 || p.state.Leads(m.ID)
	markWearsOff := m.StalledUntil < p.state.Tick+wire.TickAt(room.StallMemory-time.Second)
	return room.Stalled, unfit && leadsOthers && p.state.IsVoter(m.ID) && markWearsOff
}

// delayOf returns the most milliseconds between a member's acting and the
// tick of its input, or 0 if unknown. Its own word on its lead is believed
// only as far as the measured round trips bear it out.
func (p *host) delayOf(m wire.Member) int {
	lead := p.Lead()
	if l := p.surveyor.links[m]; l != nil && l.vitals != (wire.Vitals{}) {
		lead = min(l.vitals.Lead, p.surveyor.roundTrip(m)/2+p.surveyor.roundTrip(p.Backup())/2+tick)
	} else if m != p.self {
		return 0
	}
	return min((int((lead+tick)/time.Millisecond)/delayStep+2)*delayStep, room.MaxSeatLag)
}
