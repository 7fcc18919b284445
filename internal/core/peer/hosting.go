package peer

import (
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
	// snapshotRate counts snapshots in units of snapshotUnit bytes, so that
	// joiners cannot take the tick's time or the whole uplink.
	snapshotRate = ratelimit.Rate{Every: 4 * time.Millisecond, Burst: 256}
)

const (
	snapshotUnit = 16 << 10
	// stallSilence is how long a voter goes unheard before it ranks low.
	stallSilence = 6 * tick
	// delayStep is the least change in a member's delay worth replicating, in milliseconds.
	delayStep = 10
)

// hosting is what a peer does for others: letting them in and, as coordinator,
// telling the room how they fare.
type hosting struct {
	admitting  map[string]time.Duration // by key: when its admission was submitted
	admissions ratelimit.Bucket
	snapshots  ratelimit.Bucket
	reviewed   map[wire.Member]*review
}

type review struct {
	welcomeAt  time.Duration // before this, the last snapshot may be on its way
	presenceAt time.Duration
	presence   room.Presence
	delayAt    time.Duration
	restartAt  time.Duration // a new process with its key asked to join
}

func (p *Peer) reviewOf(m wire.Member) *review {
	if p.reviewed == nil {
		p.reviewed = map[wire.Member]*review{}
	}
	if p.reviewed[m] == nil {
		p.reviewed[m] = &review{welcomeAt: never, presenceAt: never, delayAt: never, restartAt: never}
	}
	return p.reviewed[m]
}

func (p *Peer) onJoin(from string, header wire.Header, m *wire.Join) {
	// A peer on its way to another branch lets nobody in, or two forks could swap members.
	moving := p.attempt != nil && !p.attempt.reload
	if p.state == nil || p.suspended || moving || !p.strangers.Take(p.local, strangerRate) {
		return
	}
	refuse := func(code, format string, args ...any) {
		p.out.SendKey(from, &wire.Refusal{Code: code, Message: fmt.Sprintf(format, args...)})
	}
	i := slices.IndexFunc(p.state.Members, func(x *room.Member) bool { return x.Key == from && x.Nonce == m.Nonce })
	switch {
	case m.Version != wire.Version:
		refuse("version", "the room speaks protocol version %d and this peer speaks %d; run the same release on both", wire.Version, m.Version)
	case !p.proven(m.Proof, wire.KindJoin, from, m.Nonce):
		refuse("password", "wrong password for this room")
	case slices.Contains(p.state.Banned, from):
		refuse("removed", "the room's owner removed you")
	case m.Exact && header.Branch != p.state.Branch:
		p.beacon(from)
	case i >= 0 && p.state.Members[i].Leaving != room.Staying, i < 0 && p.state.WasMember(header.Sender):
		refuse(codeStale, "%d", m.Nonce)
	case i >= 0 && (header.Sender != 0 || p.node.Leading()):
		p.redirect(from)
		p.welcome(p.state.Members[i])
	case header.Sender != 0:
	case i < 0 && p.state.Full(from):
		refuse("full", "the room is full, with %d members; try again when one leaves", p.state.MemberLimit)
	default:
		if old := p.state.MemberByKey(from); old != nil && i < 0 && !m.Exact {
			p.reviewOf(old.ID).restartAt = p.now.Ran
		}
		p.redirect(from)
		if p.node.Leading() && p.node.Steady() {
			m.Key = from
			p.admit(m.Applicant)
		}
	}
}

func (p *Peer) admit(a wire.Applicant) {
	if p.admitting == nil {
		p.admitting = map[string]time.Duration{}
	}
	for key, at := range p.admitting {
		if p.since(at) > time.Second {
			delete(p.admitting, key)
		}
	}
	if _, waiting := p.admitting[a.Key]; !waiting && len(p.node.Pending()) < failover.MaxPending/2 && p.admissions.Take(p.local, admitRate) {
		p.admitting[a.Key] = p.now.Ran
		p.submit(room.AdmitInput(a))
	}
}

// redirect names the coordinator and those most likely to succeed it.
func (p *Peer) redirect(to string) {
	var reply wire.Redirect
	if m := p.state.Member(p.node.Coordinator()); m != nil {
		reply.Contacts = append(reply.Contacts, m.Contact)
	}
	for _, m := range p.state.Members {
		if m.Present() && m.ID != p.node.Coordinator() && len(reply.Contacts) < wire.MaxRedirect {
			reply.Contacts = append(reply.Contacts, m.Contact)
		}
	}
	p.out.SendKey(to, &reply)
}

func (p *Peer) welcome(m *room.Member) {
	delete(p.admitting, m.Key)
	r := p.reviewOf(m.ID)
	if p.now.Ran < r.welcomeAt || !p.snapshots.Take(p.local, snapshotRate) {
		return
	}
	welcome := wire.Welcome{
		Nonce: m.Nonce, Proof: p.proof(wire.KindWelcome, p.cfg.Key, m.Key, m.Nonce),
		RoomTime: p.now.Room, Checkpoint: p.node.Checkpoint(), State: p.state.Snapshot(),
	}
	p.predicted = false
	p.out.SendKey(m.Key, &welcome)
	units := time.Duration(len(welcome.State) / snapshotUnit)
	p.snapshots += ratelimit.Bucket(units * snapshotRate.Every)
	// A large one takes a while to arrive: allow for 4 Mbit/s.
	r.welcomeAt = p.now.Ran + 8*tick + units*32*time.Millisecond
}

// onUnknownSender handles a packet of this branch whose sender is no member here.
func (p *Peer) onUnknownSender(from string, header wire.Header, msg wire.Message) {
	switch {
	case msg.Kind() == wire.KindGone && p.Knows(from) && p.node.Stalled() > time.Second && p.attempt == nil:
		p.try(attempt{contacts: []wire.Contact{{Key: from}}, nonce: p.rand.Uint64(), branch: p.state.Branch, exact: true})
	case msg.Kind() == wire.KindGone:
	case p.state.WasMember(header.Sender):
		if p.strangers.Take(p.local, strangerRate) {
			p.out.SendKey(from, &wire.Gone{Member: header.Sender})
		}
	case p.node.Stalled() > time.Second/2 && p.attempt == nil && !p.node.Leading() && (p.secret != "" || p.Knows(from) || msg.Kind() == wire.KindStatus):
		// All whom we knew may have gone while we were cut off; this one came since.
		p.try(attempt{contacts: []wire.Contact{{Key: from}}, nonce: p.cfg.Nonce, branch: p.state.Branch, exact: true, reload: true})
	}
}

// reviewMembers tells the room who has gone silent or come back, and how far
// back each member's inputs may be dated.
func (p *Peer) reviewMembers() {
	for _, m := range p.state.Members {
		if m.Leaving != room.Staying {
			continue
		}
		r := p.reviewOf(m.ID)
		if presence, changed := p.presenceOf(m); changed && (presence != r.presence || p.since(r.presenceAt) > time.Second) {
			r.presence, r.presenceAt = presence, p.now.Ran
			p.submit(room.PresenceInput(m.ID, presence))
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

func (p *Peer) presenceOf(m *room.Member) (presence room.Presence, changed bool) {
	switch silence := p.node.Unreported(m.ID); {
	case silence > failover.VoterSilence:
		return room.Away, !m.Away
	case m.Away:
		return room.Back, silence < stallSilence && p.node.Reported(m.ID)
	case p.node.Narrow(): // Silence may be the uplink's, and the news of it would add to the load.
	case silence > stallSilence+p.roundTrip(m.ID) && p.state.IsVoter(m.ID):
		return room.Stalled, m.StalledUntil < p.state.Tick+wire.TickAt(room.StallMemory-time.Second)
	}
	return room.Back, false
}

// delayOf returns the most milliseconds between a member's acting and the
// tick of its input, or 0 if unknown. Its own word on its lead is believed
// only as far as the measured round trips bear it out.
func (p *Peer) delayOf(m wire.Member) int {
	lead := p.node.Lead()
	if l := p.links[m]; l != nil && l.samples > 0 {
		lead = min(l.vitals.Lead, l.smoothed/2+p.roundTrip(p.node.Backup())/2+tick)
	} else if m != p.self {
		return 0
	}
	return min((int((lead+tick)/time.Millisecond)/delayStep+2)*delayStep, room.MaxSeatLag)
}
