package peer

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/understudy/understudy/games"
	"github.com/understudy/understudy/internal/core/plain"
	"github.com/understudy/understudy/internal/core/room"
	"github.com/understudy/understudy/internal/core/wire"
)

const (
	askEvery = 3 * tick
	// joinSilence ends an attempt that nobody answers.
	joinSilence = 4 * time.Second
	// joinPatience ends one that is answered, but never let in. It outlasts the
	// default grace, so a joiner gets into the fork of a room that lost its majority.
	joinPatience = 30 * time.Second
	maxContacts  = 16
)

// joining is the state of this peer's own attempts to get a snapshot.
type joining struct {
	attempt  *attempt
	desynced bool
	// visited lists the branches that this peer has been in under its nonce. It
	// has forgotten its votes there, so it can return only as a new member.
	visited []uint32
	frame   wire.Frame
}

type attempt struct {
	contacts []wire.Contact // the best first
	nonce    uint64
	// branch is wanted if exact; otherwise any will do.
	branch uint32
	exact  bool
	// reload asks the first contact for a snapshot, as the member we are.
	reload bool
	needs  room.GameRef // a module without which the snapshot is of no use

	turn                        int
	startedAt, askedAt, heardAt time.Duration
}

// Join starts to join a room by way of any of its members.
func Join(cfg Config, listener Listener, local time.Duration, roomID uint64, secret string, members []wire.Contact) *Peer {
	p := newPeer(cfg, listener, local)
	p.secret, p.out.Header.Room = secret, room.Tag(roomID)
	p.try(attempt{contacts: members, nonce: p.cfg.Nonce})
	return p
}

func (p *Peer) try(a attempt) {
	a.startedAt, a.heardAt, a.askedAt = p.now.Ran, p.now.Ran, never
	p.attempt = &a
	p.out.Contacts = append(p.out.Contacts, a.contacts...)
}

func (p *Peer) reloadFrom(m *room.Member) {
	switch {
	case m.ID == p.self && p.desynced:
		// Elected meanwhile, so this state is now the one that counts.
		p.suspended, p.desynced, p.attempt = false, false, nil
	case m.ID == p.self:
		p.fail("game", "this peer became coordinator before it had fetched the game; join again")
	case p.attempt == nil:
		p.try(attempt{contacts: []wire.Contact{m.Contact}, nonce: p.cfg.Nonce, branch: p.state.Branch, exact: true, reload: true})
	case p.attempt.reload:
		p.attempt.contacts[0] = m.Contact
	}
}

// rejoin comes back as a new member, after the room has let this one go.
func (p *Peer) rejoin(via *room.Member) {
	switch a := p.attempt; {
	case via == nil || via.Key == p.cfg.Key:
	case a == nil || a.reload:
		p.try(attempt{contacts: []wire.Contact{via.Contact}, nonce: p.rand.Uint64(), branch: p.state.Branch, exact: true})
	case a.branch == p.state.Branch && !p.asked(via.Key) && len(a.contacts) < maxContacts:
		a.contacts = append(a.contacts, via.Contact)
	}
}

func (p *Peer) onGone(from *room.Member, m *wire.Gone) {
	switch {
	case m.Member != p.self:
	case p.leaveBy != 0:
		p.finish(Event{Kind: Left})
	default:
		p.rejoin(from)
	}
}

// proof shows that one key knows the secret, to one other key, for one nonce.
// The transport authenticates both keys, so no third can replay it.
func (p *Peer) proof(kind wire.Kind, from, to string, nonce uint64) []byte {
	if p.secret == "" {
		return nil
	}
	w := games.Writer{Data: binary.BigEndian.AppendUint64([]byte{byte(kind)}, nonce)}
	w.Text(from)
	w.Text(to)
	mac := hmac.New(sha256.New, []byte(p.secret))
	mac.Write(w.Data)
	return mac.Sum(nil)
}

func (p *Peer) proven(proof []byte, kind wire.Kind, from string, nonce uint64) bool {
	return p.secret == "" || hmac.Equal(proof, p.proof(kind, from, p.cfg.Key, nonce))
}

func (p *Peer) pursueJoin() {
	a := p.attempt
	if a == nil || p.since(a.askedAt) < askEvery {
		return
	}
	if a.needs.Name != "" {
		if _, err := p.cfg.Catalog(a.needs); errors.Is(err, room.ErrNoModule) && p.since(a.heardAt) < joinSilence/2 {
			return
		}
		a.needs, a.startedAt = room.GameRef{}, p.now.Ran
	}
	silent, overdue := p.since(a.heardAt) > joinSilence, p.since(a.startedAt) > joinPatience
	switch {
	case p.state != nil && (silent || overdue || p.since(a.heardAt) > joinSilence/4 && !a.reload):
		p.attempt = nil // Whatever prompted it will do so again.
	case silent:
		p.fail("unreachable", "no member of the room answers; check the address, or run understudy doctor")
	case overdue:
		p.fail("unreachable", "the room answers but its coordinator cannot be reached; run understudy doctor")
	default:
		a.askedAt = p.now.Ran
		p.ask(a.contacts[0].Key)
		// The others are asked in turn, in case the first has died.
		if a.turn++; len(a.contacts) > 1 {
			p.ask(a.contacts[1+a.turn%(len(a.contacts)-1)].Key)
		}
	}
}

func (p *Peer) ask(key string) {
	a, header := p.attempt, p.out.Header
	join := wire.Join{Version: wire.Version, Applicant: p.cfg.Applicant, Exact: a.exact, Proof: p.proof(wire.KindJoin, p.cfg.Key, key, a.nonce)}
	join.Nonce, join.Key = a.nonce, ""
	if p.out.Header.Branch = a.branch; !a.reload {
		p.out.Header.Sender = 0
	}
	p.out.SendKey(key, &join)
	p.out.Header = header
}

func (p *Peer) asked(key string) bool {
	return p.attempt != nil && slices.ContainsFunc(p.attempt.contacts, func(c wire.Contact) bool { return c.Key == key })
}

func (p *Peer) onRedirect(from string, m *wire.Redirect) {
	if !p.asked(from) || p.attempt.reload {
		return
	}
	a := p.attempt
	a.heardAt = p.now.Ran
	first := a.contacts[0].Key
	for _, c := range slices.Backward(m.Contacts) {
		if c.Key == p.cfg.Key {
			continue
		}
		if i := slices.IndexFunc(a.contacts, func(d wire.Contact) bool { return d.Key == c.Key }); i >= 0 {
			a.contacts = slices.Delete(slices.Clone(a.contacts), i, i+1)
		} else {
			p.out.Contacts = append(p.out.Contacts, c)
		}
		a.contacts = append([]wire.Contact{c}, a.contacts[:min(len(a.contacts), maxContacts-1)]...)
	}
	// Two members may each name the other for a while, so not at every turn.
	if a.contacts[0].Key != first && a.turn <= 1 {
		a.turn++
		p.ask(a.contacts[0].Key)
	}
}

// codeStale refuses a nonce whose membership has ended. The joiner draws another.
const codeStale = "stale"

func (p *Peer) onRefusal(from string, m *wire.Refusal) {
	switch {
	case !p.asked(from):
	case m.Code == codeStale && p.attempt.reload:
		p.rejoin(p.state.MemberByKey(from))
	case m.Code == codeStale:
		if m.Message == fmt.Sprint(p.attempt.nonce) {
			p.attempt.nonce = p.rand.Uint64()
		}
	case p.state != nil && p.attempt.branch != p.state.Branch && m.Code != "removed":
		p.attempt.askedAt = p.now.Ran + joinSilence // Better to stay on this branch than in none.
	default:
		p.fail(plain.Text(m.Code), plain.Text(m.Message))
	}
}

func (p *Peer) onWelcome(from string, m *wire.Welcome) {
	a := p.attempt
	if a == nil || m.Nonce != a.nonce || !p.proven(m.Proof, wire.KindWelcome, from, m.Nonce) {
		return
	}
	state, err := room.Load(m.State, p.cfg.Catalog)
	if err != nil && state != nil {
		p.lackGame(state, err)
		return
	}
	if err != nil {
		p.fail("snapshot", fmt.Sprintf("the room's state cannot be read (%v); check that every peer runs the same build", err))
		return
	}
	me := state.MemberByKey(p.cfg.Key)
	if me == nil || me.Nonce != a.nonce || state.Tick != m.Tick || a.exact && state.Branch != a.branch {
		return
	}
	if a.reload {
		p.reload(state, m, me.ID)
		return
	}
	old, oldSelf, oldNode := p.state, p.self, p.node
	if a.nonce != p.cfg.Nonce {
		p.cfg.Nonce, p.visited = a.nonce, nil
	}
	if old != nil && old.Branch != state.Branch {
		if shared := old.SharedUntil(state); shared < old.Tick {
			p.emit(Event{Kind: Reset, Tick: shared})
		}
	}
	if old != nil {
		p.Output() // Its member numbers mean nothing on another branch.
	}
	p.enter(state, me.ID, m.Checkpoint, max(m.RoomTime, m.Tick.Due()))
	if old != nil {
		p.carryOver(oldNode.Pending(), me.ID == oldSelf && old.Member(oldSelf) != nil && old.Member(oldSelf).Nonce == a.nonce, m.Cursors)
	}
}

func (p *Peer) reload(state *room.State, m *wire.Welcome, self wire.Member) {
	if m.Tick < p.node.Applied() || self != p.self || p.node.Leading() {
		return
	}
	if p.desynced {
		p.emit(Event{Kind: Healed, Tick: m.Tick, State: m.State})
	}
	p.state, p.desynced = state, false
	p.clock.AtLeast(p.local, m.RoomTime)
	p.now.Room = p.clock.Now(p.local)
	p.node.Restore(m.Checkpoint, state.Roster(), p.now)
	p.loaded()
	p.applyConfirmed()
}

// carryOver resubmits unconfirmed inputs if the new branch knows this member,
// and so which of them it already has. Otherwise they are reported as dropped.
func (p *Peer) carryOver(pending []wire.Pending, sameMember bool, cursors []wire.Cursor) {
	var next uint32
	if i := slices.IndexFunc(cursors, func(c wire.Cursor) bool { return c.Member == p.self }); i >= 0 {
		next = cursors[i].Next
	}
	lost := 0
	for _, in := range pending {
		session, _ := room.Split(in.Data)
		if sameMember && in.Seq >= next {
			p.submit(in.Data)
		} else if !sameMember && session != 0 {
			lost++
		}
	}
	if lost > 0 {
		p.emit(Event{Kind: Problem, Code: "dropped", Message: fmt.Sprintf("%d unconfirmed inputs were dropped on rejoining the room", lost)})
	}
	if p.leaveBy != 0 {
		p.submit(room.LeaveInput())
	}
}
